// Package store opens the place where runs are kept: Redis if there is an
// address for it, else one SQLite file.
package store

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"

	"dossier/research"
	"dossier/store/redis"
	"dossier/store/sqlite"
)

// FileName is the SQLite file's name within the data folder.
const FileName = "dossier.db"

// Config says where the store is.
type Config struct {
	RedisURL    string       // empty for SQLite
	RedisPrefix string       // empty for "dossier"
	DataDir     string       // holds the SQLite file, and is made if need be
	Log         *slog.Logger // receives the Redis client's messages; nil drops them
}

// A Store is a research.Store with what its operator needs.
type Store interface {
	research.Store
	// Ping returns an error if the store cannot take a write: it is out of reach, full or in a newer format.
	Ping(ctx context.Context) error
	// Warnings lists the server's settings that can lose work, each with its remedy.
	Warnings(ctx context.Context) []string
	Close() error
}

// Open connects to the store, and sets it up if it is new. A store of an earlier format is stamped with
// research.FormatVersion, so that earlier releases refuse it. One of a later format gives research.ErrNewerFormat.
func Open(ctx context.Context, cfg Config) (Store, error) {
	switch {
	case cfg.RedisURL != "":
		redis.LogTo(cfg.Log)
		return opened(redis.Open(ctx, cfg.RedisURL, cfg.RedisPrefix, research.FormatVersion))
	case cfg.DataDir != "":
		return opened(sqlite.Open(ctx, filepath.Join(cfg.DataDir, FileName), research.FormatVersion))
	default:
		return nil, errors.New("there is nowhere to keep runs: set DOSSIER_DATA_DIR or REDIS_URL")
	}
}

// opened keeps a nil pointer from becoming a Store that is not nil.
func opened(s Store, err error) (Store, error) {
	if err != nil {
		return nil, err
	}
	return s, nil
}

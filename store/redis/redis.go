// Package redis keeps runs in Redis 6.2 or later, which any number of
// processes may share. Reads are plain commands; every write is in store.lua.
package redis

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"

	"dossier/research"
)

//go:embed store.lua
var operations string

// refusals are the script's error replies.
var refusals = map[string]error{
	"DOSSIER not found":    research.ErrNotFound,
	"DOSSIER busy":         research.ErrBusy,
	"DOSSIER lease lost":   research.ErrLeaseLost,
	"DOSSIER newer format": research.ErrNewerFormat,
}

// A Store is a research.Store in Redis.
type Store struct {
	client *redis.Client
	script *redis.Script
	prefix string
	// reading is held, shared, by reads of the stream, which may outlast their Next.
	reading sync.RWMutex
}

// Open connects to the server or the Sentinels at url. All keys start with
// prefix, or with "dossier" if that is empty, and a colon.
func Open(ctx context.Context, url, prefix string) (*Store, error) {
	client, address, err := newClient(url)
	if err != nil {
		return nil, err
	}
	s := &Store{client: client, script: redis.NewScript(operations), prefix: cmp.Or(strings.TrimSuffix(prefix, ":"), "dossier") + ":"}
	if err := s.Ping(ctx); err != nil {
		_ = client.Close() // the reason that it never worked is the one to tell
		return nil, fmt.Errorf("cannot use Redis at %s: %w; %s", address, err, remedy(err))
	}
	return s, nil
}

func remedy(err error) string {
	switch {
	case errors.Is(err, research.ErrNewerFormat):
		return "upgrade Dossier"
	case redis.IsAuthError(err), redis.IsPermissionError(err):
		return "check the user and password in REDIS_URL"
	default:
		return "check REDIS_URL, and that the server is running"
	}
}

// Ping returns an error if Redis is out of reach, or has moved to a newer format.
func (s *Store) Ping(ctx context.Context) error {
	return s.do(ctx, "ping").Err()
}

// Close passes on any wake-up that a cancelled Next still receives, and disconnects.
func (s *Store) Close() error {
	s.reading.Lock()
	defer s.reading.Unlock()
	if err := s.client.Close(); !errors.Is(err, redis.ErrClosed) {
		return err
	}
	return nil
}

// do runs an operation of store.lua, and sends the script again if the server has forgotten it.
func (s *Store) do(ctx context.Context, operation string, args ...any) *redis.Cmd {
	cmd := s.script.Run(ctx, s.client, nil, append([]any{s.prefix, research.FormatVersion, operation}, args...)...)
	if err := cmd.Err(); err != nil {
		cmd.SetErr(cmp.Or(refusals[err.Error()], err))
	}
	return cmd
}

// doAs runs an operation that only the run's owner may.
func (s *Store) doAs(ctx context.Context, lease research.Lease, operation string, args ...any) error {
	return s.do(ctx, operation, append([]any{lease.Run, lease.Fence}, args...)...).Err()
}

// readRun sends the commands that read queues up, and returns ErrNotFound if there is no such run.
func (s *Store) readRun(ctx context.Context, run string, read func(redis.Pipeliner)) error {
	pipe := s.client.Pipeline() // not a transaction, which a full Redis refuses
	read(pipe)
	exists := pipe.Exists(ctx, s.key("run", run))
	if _, err := pipe.Exec(ctx); err != nil {
		return err
	}
	if exists.Val() == 0 {
		return research.ErrNotFound
	}
	return nil
}

func (s *Store) key(kind, id string) string { return s.prefix + kind + ":" + id }

func nilIsNotFound(err error) error {
	if errors.Is(err, redis.Nil) {
		return research.ErrNotFound
	}
	return err
}

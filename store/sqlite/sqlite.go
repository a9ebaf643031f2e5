// Package sqlite keeps runs in one file, which several processes on one machine may share.
package sqlite

import (
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"dossier/research"
	"dossier/research/wait"
)

//go:embed schema.sql
var schema string

const (
	// lockTimeout is how long to wait while another process writes.
	lockTimeout = 5 * time.Second
	// maxReaders bounds memory: each connection has a page cache of 2 MB.
	maxReaders = 4
)

// A Store is a research.Store in a SQLite file.
type Store struct {
	path    string
	format  int
	readers *sql.DB
	writer  *sql.DB

	urgent, routine chan *change
	woken           wait.Signal // tells one Next in this process to look now

	// full is true from a write that found no room until a Ping that finds some.
	full atomic.Bool

	closed <-chan struct{}
	stop   context.CancelFunc
	loops  sync.WaitGroup
}

// Open opens the file at path, and stamps it with format unless it has a higher one.
// A new file, and its folder, are readable by their owner alone.
func Open(ctx context.Context, path string, format int) (*Store, error) {
	s, err := connect(path, format)
	if err == nil {
		if err = s.withReserve(func() error { return asFull(s.setUp(ctx)) }); err != nil {
			err = errors.Join(err, s.readers.Close(), s.writer.Close())
		}
	}
	if errors.Is(err, research.ErrNewerFormat) {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w; mend that, or set DOSSIER_DATA_DIR to another folder", path, err)
	}
	s.fillReserve()
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	s.closed = life.Done()
	s.stop = stop
	s.loops.Go(func() { s.commitChanges(life) })
	s.loops.Go(func() { s.keepCleaning(life) })
	return s, nil
}

func connect(path string, format int) (*Store, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := createPrivate(path); err != nil {
		return nil, err
	}
	file := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	address := fmt.Sprintf("%s?_pragma=busy_timeout(%d)", &file, lockTimeout.Milliseconds())
	readers, err := sql.Open("sqlite", address+"&_pragma=query_only(1)")
	if err != nil {
		return nil, err
	}
	writer, err := sql.Open("sqlite", address+"&_txlock=immediate&_pragma=synchronous(FULL)&_pragma=foreign_keys(1)"+
		"&_pragma=secure_delete(1)&_pragma=temp_store(MEMORY)")
	if err != nil {
		return nil, errors.Join(err, readers.Close())
	}
	readers.SetMaxOpenConns(maxReaders)
	readers.SetMaxIdleConns(maxReaders)
	writer.SetMaxOpenConns(1)
	return &Store{
		path: path, format: format, readers: readers, writer: writer,
		urgent: make(chan *change), routine: make(chan *change), woken: wait.NewSignal(),
	}, nil
}

// createPrivate makes the file before SQLite can, which gives its side files the same permissions.
// It never opens one that exists: closing that would drop this process's locks on it.
func createPrivate(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}

// setUp makes the tables of a new file, and stamps the format. It writes nothing to a file of a newer format.
func (s *Store) setUp(ctx context.Context) error {
	stored, err := s.storedFormat(ctx, s.writer)
	if err != nil {
		return err
	}
	if err := s.useWAL(ctx); err != nil || stored == s.format {
		return err
	}
	tx, err := s.writer.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer rollBack(tx)
	stored, err = s.storedFormat(ctx, tx) // another process may have been first
	if err != nil {
		return err
	}
	statements := fmt.Sprint("PRAGMA user_version = ", s.format)
	if stored == 0 {
		statements = schema + statements
	}
	if _, err := tx.ExecContext(ctx, statements); err != nil {
		return err
	}
	return tx.Commit()
}

// useWAL tries again by itself, because SQLite does not wait when two processes switch at once.
func (s *Store) useWAL(ctx context.Context) error {
	for start := time.Now(); ; time.Sleep(5 * time.Millisecond) {
		_, err := s.writer.ExecContext(ctx, "PRAGMA journal_mode = WAL")
		if resultCode(err)&0xff != codes.SQLITE_BUSY || time.Since(start) > lockTimeout {
			return err
		}
	}
}

type querier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// storedFormat returns the file's format version, which is 0 for a new one. A newer one than ours is an error.
func (s *Store) storedFormat(ctx context.Context, db querier) (version int, err error) {
	if err := db.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); err != nil {
		return 0, err
	}
	if version > s.format {
		return 0, fmt.Errorf("%w (format %d, and this release reads %d): upgrade Dossier", research.ErrNewerFormat, version, s.format)
	}
	return version, nil
}

// resultCode returns SQLite's extended code for an error, or 0 if the error is not SQLite's.
func resultCode(err error) int {
	if failure, ok := errors.AsType[*driver.Error](err); ok {
		return failure.Code()
	}
	return 0
}

// Warnings has nothing to report: no setting of the file is left to the operator.
func (s *Store) Warnings(context.Context) []string { return nil }

// Close finishes the write in hand and closes the file.
func (s *Store) Close() error {
	s.stop()
	s.loops.Wait()
	return errors.Join(s.readers.Close(), s.writer.Close())
}

// eachRow calls scan for every row of a query.
func (s *Store) eachRow(ctx context.Context, scan func(*sql.Rows) error, query string, args ...any) error {
	rows, err := s.readers.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }() // rows.Err reports what matters
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// noRowsIs gives a query that found nothing its meaning in the contract.
func noRowsIs(meaning, err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return meaning
	}
	return err
}

// nonNil keeps an empty value apart from a missing one, which the driver does not.
func nonNil(value []byte) []byte {
	if value == nil {
		return []byte{}
	}
	return value
}

func now() int64 { return time.Now().UnixMicro() }

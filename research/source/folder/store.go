package folder

import (
	"context"
	"database/sql"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"dossier/research"
	"dossier/research/evidence"
)

// indexVersion is part of the file's name. Raise it with any change to the
// schema, or to how documents are read, cut into passages or tokenised.
const indexVersion = 5

//go:embed schema.sql
var schema string

// A store is the index's SQLite file. It holds nothing that the folder cannot give again.
type store struct {
	stem    string // the path, less its version
	path    string
	limit   workLimit
	damaged atomic.Bool
	writing sync.Mutex // queues this process's writers, where SQLite would have them poll

	mu sync.RWMutex // read-locked while db is in use
	db *sql.DB
}

func newStore(dataDir, dir string) *store {
	s := &store{stem: filepath.Join(dataDir, "folders", evidence.Hash(dir)), limit: usualLimit}
	s.path = s.pathOf(indexVersion)
	return s
}

func (s *store) pathOf(version int) string { return fmt.Sprintf("%s.v%d.db", s.stem, version) }

// removeOlder deletes the indexes that earlier releases made, which may hold files that are no longer to be read.
func (s *store) removeOlder() {
	for version := range indexVersion {
		removeDatabase(s.pathOf(version))
	}
}

func removeDatabase(path string) {
	for _, suffix := range []string{"", "-wal", "-shm"} {
		_ = os.Remove(path + suffix) // most do not exist, and an index that cannot be removed fails when it is opened
	}
}

// open makes sure that the file exists and is open. It starts anew if the file was damaged or deleted.
func (s *store) open(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, missing := os.Stat(s.path)
	damaged := s.damaged.Swap(false)
	if s.db != nil && missing == nil && !damaged {
		return nil
	}
	if s.db != nil {
		s.db.Close()
		s.db = nil
	}
	if damaged {
		removeDatabase(s.path)
	}
	path, err := filepath.Abs(s.path)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o700) // the index holds private text
	}
	if err != nil {
		return s.unwritable()
	}
	s.removeOlder()
	db, err := sql.Open("sqlite", "file:"+(&url.URL{Path: filepath.ToSlash(path)}).EscapedPath()+
		"?_txlock=immediate&_pragma=busy_timeout(60000)&_pragma=journal_mode(WAL)&"+
		"_pragma=synchronous(NORMAL)&_pragma=secure_delete(FAST)")
	if err != nil {
		return err
	}
	db.SetMaxOpenConns(4)
	db.SetMaxIdleConns(4)
	// Of two processes that turn a new file to WAL at once, one is refused with no wait.
	for _, err = db.ExecContext(ctx, schema); code(err) == sqlite3.SQLITE_BUSY; _, err = db.ExecContext(ctx, schema) {
		time.Sleep(10 * time.Millisecond)
	}
	if err != nil {
		db.Close()
		if code(err) == sqlite3.SQLITE_CANTOPEN || code(err) == sqlite3.SQLITE_READONLY {
			return s.unwritable()
		}
		return fmt.Errorf("open the folder's index: %w", err)
	}
	s.db = db
	return nil
}

func (s *store) unwritable() error {
	return inputProblem("The index of the documents folder cannot be written in %s. "+
		"Set DOSSIER_DATA_DIR to a folder that this user may write in.", filepath.Dir(s.path))
}

// suspect has the next open start anew.
func (s *store) suspect() { s.damaged.Store(true) }

func (s *store) close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.db == nil {
		return nil
	}
	return s.db.Close()
}

// code returns SQLite's primary result code, or 0 for other errors.
func code(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code() & 0xFF
	}
	return 0
}

func isDamage(err error) bool {
	return code(err) == sqlite3.SQLITE_CORRUPT || code(err) == sqlite3.SQLITE_NOTADB
}

// transact runs do in one transaction, which sees one state of the index.
func (s *store) transact(ctx context.Context, readOnly bool, do func(*sql.Tx) error) error {
	if !readOnly {
		s.writing.Lock()
		defer s.writing.Unlock()
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.db == nil {
		return s.unwritable()
	}
	tx, err := s.db.BeginTx(ctx, &sql.TxOptions{ReadOnly: readOnly})
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // fails only after Commit
	if err := do(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// each scans every row of a query into fields, and calls visit.
func each(tx *sql.Tx, query string, args, fields []any, visit func() error) error {
	rows, err := tx.Query(query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return rows.Err()
}

// stamps returns the stamp of every indexed file, by path.
func (s *store) stamps(ctx context.Context) (map[string]string, error) {
	stamps := map[string]string{}
	return stamps, s.transact(ctx, true, func(tx *sql.Tx) error {
		var f file
		return each(tx, `SELECT path, stamp FROM files`, nil, []any{&f.path, &f.stamp}, func() error {
			stamps[f.path] = f.stamp
			return nil
		})
	})
}

// unread returns the files that were opened and gave no document.
func (s *store) unread(ctx context.Context) (files []file, err error) {
	err = s.transact(ctx, true, func(tx *sql.Tx) error {
		var f file
		const query = `SELECT path, problem, skipped FROM files WHERE problem != '' OR skipped != ''`
		return each(tx, query, nil, []any{&f.path, &f.problem, &f.skipped}, func() error {
			files = append(files, f)
			return nil
		})
	})
	return files, err
}

func (s *store) headings(ctx context.Context, path string) (headings []string, err error) {
	err = s.transact(ctx, true, func(tx *sql.Tx) error {
		var data []byte
		if err := tx.QueryRow(`SELECT headings FROM files WHERE path = ?`, path).Scan(&data); errors.Is(err, sql.ErrNoRows) {
			return research.ErrGone
		} else if err != nil {
			return err
		}
		return json.Unmarshal(data, &headings)
	})
	return headings, err
}

package sqlite

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"

	"dossier/research"
)

// Put implements research.Store.
func (s *Store) Put(ctx context.Context, lease research.Lease, facts map[string][]byte) error {
	return s.writeAs(ctx, s.routine, lease, func(t transaction) error {
		for key, value := range facts {
			if err := t.put(lease.Run, key, value); err != nil {
				return err
			}
		}
		if entry, ok := facts[research.EntryKey]; ok {
			return t.setEntry(lease.Run, entry)
		}
		return nil
	})
}

func (t transaction) put(run, key string, value []byte) error {
	if value == nil {
		return t.exec("DELETE FROM facts WHERE run = ? AND key = ?", run, key)
	}
	return t.exec("INSERT INTO facts VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET value = excluded.value", run, key, value)
}

// setEntry moves the run to the catalogue's end. A nil entry says that it is gone.
func (t transaction) setEntry(run string, entry []byte) error {
	if entry == nil {
		return t.exec("REPLACE INTO catalogue (run) SELECT run FROM catalogue WHERE run = ?", run)
	}
	return t.exec("REPLACE INTO catalogue (run, entry) VALUES (?, ?)", run, entry)
}

// Facts implements research.Store.
func (s *Store) Facts(ctx context.Context, run string, keys ...string) (map[string][]byte, error) {
	const query = "SELECT key, value FROM runs LEFT JOIN facts ON run = id %s WHERE id = ?1"
	filter := ""
	args := []any{run}
	if len(keys) > 0 {
		list, err := json.Marshal(keys)
		if err != nil {
			return nil, err
		}
		filter = "AND key IN (SELECT value FROM json_each(?2))"
		args = append(args, string(list))
	}
	facts := map[string][]byte{}
	exists := false
	err := s.eachRow(ctx, func(rows *sql.Rows) error {
		var key sql.NullString
		var value []byte
		exists = true
		err := rows.Scan(&key, &value)
		if key.Valid {
			facts[key.String] = nonNil(value)
		}
		return err
	}, fmt.Sprintf(query, filter), args...)
	if err != nil {
		return nil, err
	}
	if !exists {
		return nil, research.ErrNotFound
	}
	return facts, nil
}

// Link implements research.Store.
func (s *Store) Link(ctx context.Context, lease research.Lease, name string) error {
	return s.writeAs(ctx, s.routine, lease, func(t transaction) error {
		return t.exec("REPLACE INTO names VALUES (?, ?)", name, lease.Run)
	})
}

// Lookup implements research.Store.
func (s *Store) Lookup(ctx context.Context, name string) (run string, err error) {
	err = s.readers.QueryRowContext(ctx, "SELECT run FROM names WHERE name = ?", name).Scan(&run)
	return run, noRowsIs(research.ErrNotFound, err)
}

// Delete implements research.Store. It overwrites the run's bytes on disk, and works on a full one.
func (s *Store) Delete(ctx context.Context, lease research.Lease) error {
	return s.withReserve(func() error {
		err := s.writeAs(ctx, s.routine, lease, func(t transaction) error {
			if err := t.exec("DELETE FROM runs WHERE id = ?", lease.Run); err != nil {
				return err
			}
			return t.setEntry(lease.Run, nil)
		})
		if err == nil {
			s.rebuild(ctx)
			s.emptyLog(ctx)
		}
		return err
	})
}

// Catalogue implements research.Store.
func (s *Store) Catalogue(ctx context.Context, cursor int64) (map[string][]byte, int64, error) {
	entries := map[string][]byte{}
	next := cursor
	var run string
	var entry sql.Null[[]byte]
	err := s.eachRow(ctx, func(rows *sql.Rows) error {
		err := rows.Scan(&next, &run, &entry)
		entries[run] = nil
		if entry.Valid {
			entries[run] = nonNil(entry.V)
		}
		return err
	}, "SELECT change, run, entry FROM catalogue WHERE change > ? ORDER BY change", cursor)
	if err != nil {
		return nil, cursor, err
	}
	return entries, next, nil
}

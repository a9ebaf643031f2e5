package sqlite

import (
	"context"
	"database/sql"

	"dossier/research"
)

// Create implements research.Store.
func (s *Store) Create(ctx context.Context, run string, queued bool, eventID string, event []byte) error {
	defer s.woken.Send()
	return s.write(ctx, s.urgent, func(t transaction) error {
		err := t.row("INSERT INTO runs VALUES (?, ?, 0, NULL) ON CONFLICT DO NOTHING RETURNING 1", run, queued).Scan(new(int))
		if err != nil {
			return noRowsIs(nil, err)
		}
		return t.deliver(run, eventID, event)
	})
}

// Append implements research.Store.
func (s *Store) Append(ctx context.Context, run, eventID string, event []byte) error {
	defer s.woken.Send()
	return s.write(ctx, s.urgent, func(t transaction) error {
		if err := t.row("SELECT 1 FROM runs WHERE id = ?", run).Scan(new(int)); err != nil {
			return noRowsIs(research.ErrNotFound, err)
		}
		return t.deliver(run, eventID, event)
	})
}

func (t transaction) deliver(run, eventID string, event []byte) error {
	err := t.row(`INSERT INTO inbox SELECT ?1, coalesce(max(position), 0) + 1, ?2, ?3 FROM inbox WHERE run = ?1
		ON CONFLICT (run, id) DO NOTHING RETURNING 1`, run, eventID, event).Scan(new(int))
	if err != nil {
		return noRowsIs(nil, err)
	}
	return t.exec("UPDATE runs SET due = ? WHERE id = ? AND due IS NULL", now(), run)
}

// Inbox implements research.Store.
func (s *Store) Inbox(ctx context.Context, run string, skip int) (events [][]byte, err error) {
	missing := research.ErrNotFound
	err = s.eachRow(ctx, func(rows *sql.Rows) error {
		var position sql.NullInt64
		var event []byte
		missing = nil
		err := rows.Scan(&position, &event)
		if position.Valid {
			events = append(events, nonNil(event))
		}
		return err
	}, `SELECT position, event FROM runs LEFT JOIN inbox ON run = runs.id AND position > ?
		WHERE runs.id = ? ORDER BY position`, skip, run)
	if err != nil {
		return nil, err
	}
	return events, missing
}

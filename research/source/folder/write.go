package folder

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"

	"dossier/research/evidence"
)

// remove takes files out of the index.
func (s *store) remove(ctx context.Context, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	return s.transact(ctx, false, func(tx *sql.Tx) error {
		for _, path := range paths {
			if err := removeFile(tx, path); err != nil {
				return err
			}
		}
		return nil
	})
}

func removeFile(tx *sql.Tx, path string) error {
	var id int64
	if err := tx.QueryRow(`DELETE FROM files WHERE path = ? RETURNING id`, path).Scan(&id); errors.Is(err, sql.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	if _, err := tx.Exec(`DELETE FROM search WHERE rowid IN (SELECT id FROM passages WHERE file = ?)`, id); err != nil {
		return err
	}
	_, err := tx.Exec(`DELETE FROM passages WHERE file = ?`, id)
	return err
}

// put replaces what the index holds of each entry's file, unless another process got there first.
func (s *store) put(ctx context.Context, entries []entry) error {
	if len(entries) == 0 {
		return nil
	}
	return s.transact(ctx, false, func(tx *sql.Tx) error {
		// All removals come first: each makes FTS5 write out the terms that it has gathered in memory.
		var changed []entry
		for _, e := range entries {
			var stored bool
			err := tx.QueryRow(`SELECT count(*) FROM files WHERE path = ? AND stamp = ? AND stamp != ''`, e.path, e.stamp).Scan(&stored)
			if err != nil {
				return err
			}
			if stored {
				continue
			}
			if err := removeFile(tx, e.path); err != nil {
				return err
			}
			changed = append(changed, e)
		}
		addPassage, err := tx.Prepare(`INSERT INTO passages (file, passage) VALUES (?, ?)`)
		if err != nil {
			return err
		}
		defer addPassage.Close()
		addTerms, err := tx.Prepare(`INSERT INTO search (rowid, terms) VALUES (?, ?)`)
		if err != nil {
			return err
		}
		defer addTerms.Close()
		for _, e := range changed {
			fileID, err := insertedID(tx.Exec(
				`INSERT INTO files (path, stamp, problem, skipped, title, date, headings) VALUES (?, ?, ?, ?, ?, ?, ?)`,
				e.path, e.stamp, e.problem, e.skipped, e.source.Title, e.source.Date, asJSON(e.headings)))
			if err != nil {
				return err
			}
			for i, p := range e.passages {
				p.Source = evidence.Source{}
				id, err := insertedID(addPassage.Exec(fileID, asJSON(p)))
				if err != nil {
					return err
				}
				if _, err := addTerms.Exec(id, e.terms[i]); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func insertedID(result sql.Result, err error) (int64, error) {
	if err != nil {
		return 0, err
	}
	return result.LastInsertId()
}

func asJSON[T evidence.Passage | []string | []int64](value T) string {
	data, _ := json.Marshal(value) // strings and numbers cannot fail
	return string(data)
}

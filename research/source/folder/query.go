package folder

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"strings"

	"dossier/research/evidence"
)

const (
	// maxTerms is more than any question has. It bounds the work that a pasted page can ask for.
	maxTerms = 128
	// fineWeight is what a single kanji is worth beside a token, as in evidence's own ranking.
	fineWeight = 0.5
)

// search ranks passages by BM25. Of passages with the same text, as copies of a file have, it keeps one.
func (s *store) search(ctx context.Context, query string, limit int) (hits []evidence.Hit, err error) {
	tokens := evidence.Tokens(query)
	if len(tokens) == 0 || limit <= 0 {
		return nil, nil
	}
	fine := slices.DeleteFunc(evidence.IndexTokens(query)[len(tokens):], func(term string) bool {
		return slices.Contains(tokens[:min(len(tokens), maxTerms)], term)
	})
	err = s.transact(ctx, true, func(tx *sql.Tx) error {
		var ids []int64
		if hits, ids, err = candidates(tx, tokens, 2*limit+20); err != nil || len(hits) == 0 || len(fine) == 0 {
			return err
		}
		// Single kanji are in most passages, too many to score, so they only reorder the candidates.
		// The + has SQLite filter one pass over the matches, rather than search again for each id.
		var id int64
		var score float64
		return each(tx, `SELECT rowid, -bm25(search) FROM search WHERE search MATCH ? AND +rowid IN (SELECT value FROM json_each(?))`,
			[]any{anyOf(fine), asJSON(ids)}, []any{&id, &score}, func() error {
				hits[slices.Index(ids, id)].Score += fineWeight * score
				return nil
			})
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(hits, func(a, b evidence.Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), strings.Compare(a.ID, b.ID)) })
	seen := map[string]bool{}
	hits = slices.DeleteFunc(hits, func(h evidence.Hit) bool {
		copied := seen[h.Text]
		seen[h.Text] = true
		return copied
	})
	return hits[:min(len(hits), limit)], nil
}

// candidates returns the best passages that hold any of the terms, and their ids in the index.
func candidates(tx *sql.Tx, terms []string, limit int) (hits []evidence.Hit, ids []int64, err error) {
	source := evidence.Source{Provider: Provider, Private: true}
	var id int64
	var data []byte
	var score float64
	err = each(tx, `
		SELECT passages.id, path, title, date, passage, score
		FROM (SELECT rowid, -bm25(search) AS score FROM search WHERE search MATCH ? ORDER BY score DESC LIMIT ?) AS best
		JOIN passages ON passages.id = best.rowid JOIN files ON files.id = passages.file`,
		[]any{anyOf(terms), limit}, []any{&id, &source.URL, &source.Title, &source.Date, &data, &score}, func() error {
			hit := evidence.Hit{Score: score}
			err := json.Unmarshal(data, &hit.Passage)
			hit.Source = source
			hits, ids = append(hits, hit), append(ids, id)
			return err
		})
	return hits, ids, err
}

// whole returns every passage, or none if there are more than limit.
func (s *store) whole(ctx context.Context, limit int) (passages []evidence.Passage, err error) {
	err = s.transact(ctx, true, func(tx *sql.Tx) error {
		var tooMany bool
		err := tx.QueryRow(`SELECT EXISTS (SELECT 1 FROM passages LIMIT 1 OFFSET ?)`, limit).Scan(&tooMany)
		if err != nil || tooMany {
			return err
		}
		source := evidence.Source{Provider: Provider, Private: true}
		var data []byte
		return each(tx, `SELECT path, title, date, passage FROM passages JOIN files ON files.id = passages.file ORDER BY path, passages.id`,
			nil, []any{&source.URL, &source.Title, &source.Date, &data}, func() error {
				var p evidence.Passage
				err := json.Unmarshal(data, &p)
				p.Source = source
				passages = append(passages, p)
				return err
			})
	})
	return passages, err
}

// anyOf quotes each distinct term, so that none is taken for FTS5's syntax.
func anyOf(terms []string) string {
	var quoted []string
	for _, term := range terms {
		if term = `"` + strings.ReplaceAll(term, `"`, `""`) + `"`; len(quoted) < maxTerms && !slices.Contains(quoted, term) {
			quoted = append(quoted, term)
		}
	}
	return strings.Join(quoted, " OR ")
}

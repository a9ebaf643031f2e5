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
		hits, ids, err = s.candidates(tx, tokens, 2*limit+20)
		if err != nil || len(hits) == 0 {
			return err
		}
		return s.addKanjiScores(tx, fine, hits, ids)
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

// addKanjiScores reorders the candidates by single kanji, which are in too many passages to search by.
func (s *store) addKanjiScores(tx *sql.Tx, kanji []string, hits []evidence.Hit, ids []int64) error {
	terms, err := countTerms(tx, kanji, s.limit.scored)
	terms = slices.DeleteFunc(terms, func(t term) bool { return t.passages == s.limit.scored })
	if err != nil || len(terms) == 0 {
		return err
	}
	var id int64
	var score float64
	return each(tx, scoreQuery, []any{anyOf(terms...), asJSON(ids)}, []any{&id, &score}, func() error {
		hits[slices.Index(ids, id)].Score += fineWeight * score
		return nil
	})
}

// scoreQuery scores the passages that match ?1 and are in the JSON list ?2, or all that match if that is null.
// The + has SQLite filter one pass over the matches, rather than search again for each id.
const scoreQuery = `SELECT rowid, -bm25(search) AS score FROM search
	WHERE search MATCH ?1 AND (?2 = 'null' OR +rowid IN (SELECT value FROM json_each(?2)))`

// candidates returns the best passages that hold any of the words, and their ids in the index.
func (s *store) candidates(tx *sql.Tx, words []string, limit int) (hits []evidence.Hit, ids []int64, err error) {
	terms, err := countTerms(tx, words, s.limit.passedOver)
	if err != nil || len(terms) == 0 {
		return nil, nil, err
	}
	terms = s.limit.rarest(terms)
	shortlist, err := s.limit.shortlist(tx, terms)
	if err != nil {
		return nil, nil, err
	}
	source := evidence.Source{Provider: Provider, Private: true}
	var id int64
	var data []byte
	var score float64
	err = each(tx, `
		SELECT passages.id, path, title, date, passage, score
		FROM (`+scoreQuery+` ORDER BY score DESC LIMIT ?3) AS best
		JOIN passages ON passages.id = best.rowid JOIN files ON files.id = passages.file`,
		[]any{anyOf(terms...), asJSON(shortlist), limit}, []any{&id, &source.URL, &source.Title, &source.Date, &data, &score}, func() error {
			hit := evidence.Hit{Score: score}
			err := json.Unmarshal(data, &hit.Passage)
			hit.Source = source
			hits = append(hits, hit)
			ids = append(ids, id)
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

// anyOf quotes each term, so that none is taken for FTS5's syntax.
func anyOf(terms ...term) string {
	var quoted []string
	for _, t := range terms {
		quoted = append(quoted, `"`+strings.ReplaceAll(t.text, `"`, `""`)+`"`)
	}
	return strings.Join(quoted, " OR ")
}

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

// maxTerms is more than any question has. It bounds the work that a pasted page can ask for.
const maxTerms = 128

// search ranks passages by BM25. Of passages with the same text, as copies of a file have, it keeps one.
func (s *store) search(ctx context.Context, tokens []string, limit int) (hits []evidence.Hit, err error) {
	var terms []string
	for _, token := range tokens {
		if len(terms) < maxTerms && !slices.Contains(terms, token) {
			terms = append(terms, token)
		}
	}
	if len(terms) == 0 || limit <= 0 {
		return nil, nil
	}
	err = s.transact(ctx, true, func(tx *sql.Tx) error {
		source := evidence.Source{Provider: Provider, Private: true}
		var data []byte
		var score float64
		return each(tx, `
			SELECT path, title, date, passage, score
			FROM (SELECT rowid, -bm25(search) AS score FROM search WHERE search MATCH ? ORDER BY score DESC LIMIT ?) AS best
			JOIN passages ON passages.id = best.rowid JOIN files ON files.id = passages.file`,
			[]any{anyOf(terms), 2*limit + 20}, []any{&source.URL, &source.Title, &source.Date, &data, &score}, func() error {
				hit := evidence.Hit{Score: score}
				err := json.Unmarshal(data, &hit.Passage)
				hit.Source = source
				hits = append(hits, hit)
				return err
			})
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(hits, func(a, b evidence.Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), strings.Compare(a.ID, b.ID)) })
	seen := map[string]bool{}
	hits = slices.DeleteFunc(hits, func(h evidence.Hit) bool {
		defer func() { seen[h.Text] = true }()
		return seen[h.Text]
	})
	return hits[:min(len(hits), limit)], nil
}

// anyOf quotes each term, so that none is taken for FTS5's syntax.
func anyOf(terms []string) string {
	quoted := make([]string, len(terms))
	for i, term := range terms {
		quoted[i] = `"` + strings.ReplaceAll(term, `"`, `""`) + `"`
	}
	return strings.Join(quoted, " OR ")
}

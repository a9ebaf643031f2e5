package evidence

import (
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
)

// Distinct joins lists of passages, and keeps the first of those that share an ID.
func Distinct(lists ...[]Passage) []Passage {
	return lo.UniqBy(slices.Concat(lists...), func(p Passage) string { return p.ID })
}

// Except returns the passages that are not among the unwanted.
func Except(passages, unwanted []Passage) []Passage {
	ids := lo.Keyify(IDs(unwanted))
	return lo.Reject(passages, func(p Passage, _ int) bool { return lo.HasKey(ids, p.ID) })
}

// IDs returns the passages' IDs, in order.
func IDs(passages []Passage) []string {
	return lo.Map(passages, func(p Passage, _ int) string { return p.ID })
}

// PassagesOf returns the hits without their scores.
func PassagesOf(hits []Hit) []Passage {
	return lo.Map(hits, func(h Hit, _ int) Passage { return h.Passage })
}

// AnyPrivate reports whether any of the passages is from a private source.
func AnyPrivate(passages []Passage) bool {
	return slices.ContainsFunc(passages, func(p Passage) bool { return p.Source.Private })
}

// Fitting returns as many of the first passages as fit into a number of bytes, and at least one.
func Fitting(passages []Passage, bytes int) []Passage {
	for i, p := range passages {
		bytes -= len(p.Text)
		if bytes < 0 && i > 0 {
			return passages[:i:i]
		}
	}
	return passages
}

// Nearest returns the indexes of the texts that match a query, best first.
func Nearest(texts []string, query string, limit int) []int {
	passages := make([]Passage, len(texts))
	for i, text := range texts {
		passages[i] = Passage{ID: strconv.Itoa(i), Position: i, Text: text}
	}
	return lo.Map(Rank(query, limit, NewIndex(passages)), func(h Hit, _ int) int { return h.Position })
}

// Context returns what a passage's words are read under: its source's title, its headings and its table's header.
func (p Passage) Context() string {
	return p.Source.Title + "\n" + strings.Join(p.Headings, "\n") + "\n" + p.Columns
}

// Coverage returns the share of a text's distinct terms that another text has too, from 0 to 1.
func Coverage(text, other string) float64 {
	wanted := lo.Uniq(Tokens(text))
	have := lo.Keyify(Tokens(other))
	found := lo.CountBy(wanted, func(term string) bool { return lo.HasKey(have, term) })
	return float64(found) / float64(max(len(wanted), 1))
}

package grid

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/gather"
	"dossier/research/stage"
)

// searchPassages is how many passages a search brings: most of the one page that is about a row, and the best of some others.
const searchPassages = 160

// A finder makes the searches of one row, and remembers what they found.
type finder struct {
	Researcher
	found []evidence.Passage
}

// A query is one search, in two wordings.
type query struct {
	// planned is made of the outline's words.
	planned string
	// written is a model's, after it read what the finder had found. It may be empty.
	written string
}

// look makes one search, and returns what is most worth reading on each of the wanted points of a thing, best first.
func (f *finder) look(ctx context.Context, q query, thing string, wanted []string) ([]evidence.Passage, error) {
	latest, err := f.search(ctx, q, strings.Join(wanted, "\n"))
	if err != nil {
		return nil, err
	}
	f.found = evidence.Distinct(f.found, latest.Passages, latest.Around)
	pool := evidence.NewPool(f.found...)
	rankings := [][]evidence.Passage{latest.Passages}
	for _, point := range wanted {
		// Other things' pages match a column's words as well as this one's does.
		named, others := lo.FilterReject(pool.Search(words(thing, point), searchPassages), func(h evidence.Hit, _ int) bool {
			return contains(h.Context()+"\n"+h.Text, thing)
		})
		rankings = append(rankings, evidence.PassagesOf(append(named, others...)))
	}
	// The page that is about a row states things without the words that a column has for them, so it gets a large share.
	page := f.pageAbout(pool, thing)
	var asked []evidence.Passage
	if q.written != "" {
		asked = evidence.PassagesOf(pool.Search(q.written, searchPassages))
	}
	return evidence.Distinct(lo.Interleave(page, asked, evidence.Distinct(lo.Interleave(rankings...)))), nil
}

// search asks each kind of source in the words that it may be sent.
func (f *finder) search(ctx context.Context, q query, focus string) (research.Results, error) {
	ask := func(view gather.View, text string) (research.Results, error) {
		return view.Search(ctx, gather.Search{Queries: []string{text}, Focus: focus, Limit: searchPassages, Around: true})
	}
	best := cmp.Or(q.written, q.planned)
	outward := best
	if f.Sources.Mixed() && evidence.AnyPrivate(f.found) { // the reader may have seen those, so its words must stay inside
		outward = q.planned
	}
	var outside, inside research.Results
	err := stage.Together(
		func() (err error) {
			outside, err = ask(f.Sources.After(f.ReadPrivate), outward)
			return err
		},
		func() (err error) {
			if f.Sources.Mixed() && !f.ReadPrivate {
				inside, err = ask(f.Sources.Private(), best)
			}
			return err
		})
	found := gather.Merge(inside, outside)
	f.Kit.Gaps.Add(found.Gaps...)
	if err == nil && slices.ContainsFunc(found.Gaps, func(g research.Gap) bool { return g.Kind == research.GapBudget }) {
		err = &research.Problem{Cause: research.CauseBudget, Subject: "searches"} // the cell was not looked for
	}
	return found, err
}

// pageAbout returns what is in hand of the document that is most about a query, in reading order.
func (f *finder) pageAbout(pool *evidence.Pool, query string) []evidence.Passage {
	const counted = 10
	hits := pool.Search(query, counted)
	scores := map[evidence.Source]float64{}
	for _, h := range hits {
		scores[h.Source] += h.Score * (1 + evidence.Coverage(query, h.Source.Title))
	}
	best := lo.MaxBy(hits, func(a, b evidence.Hit) bool { return scores[a.Source] > scores[b.Source] })
	page := lo.Filter(f.found, func(p evidence.Passage, _ int) bool { return p.Source == best.Source })
	slices.SortStableFunc(page, func(a, b evidence.Passage) int { return cmp.Compare(a.Position, b.Position) })
	return page
}

// words joins the parts of a query.
func words(parts ...string) string { return strings.Join(lo.Compact(parts), " ") }

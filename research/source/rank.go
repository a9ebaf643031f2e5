package source

import (
	"cmp"
	"context"
	"slices"

	"dossier/research"
	"dossier/research/evidence"
)

// rank chooses among the passages of the answers' pages. It depends on the answers alone, not on the order in which they came.
func (l *Library) rank(ctx context.Context, r request, answers []answer) (results research.Results) {
	headings := map[evidence.Source][]string{}
	for _, p := range pagesOf(answers) {
		headings[p.source] = p.headings
	}
	if len(headings) == 0 {
		return results
	}
	results.Passages = l.choose(ctx, r, rankPages(r, answers))
	if r.Around {
		results.Around = around(results.Passages, answers)
	}
	results.Layouts = layouts(results.Passages, func(s evidence.Source) []string { return headings[s] })
	return results
}

// choose returns the best of the hits, by words and by meaning, with no source crowding out the rest.
func (l *Library) choose(ctx context.Context, r request, hits []evidence.Hit) []evidence.Passage {
	hits = slices.DeleteFunc(hits, func(h evidence.Hit) bool { return !r.isRecent(h.Source) })
	if l.vectors != nil {
		byMeaning, err := l.vectors.rank(ctx, r.wanted(), hits)
		if err != nil {
			l.log.Warn("ranking without embeddings", "cause", research.ProblemOf(err).Cause)
		}
		hits = evidence.Fuse(hits, byMeaning)
	}
	return evidence.Spread(hits, r.Limit)
}

// rankPages ranks the passages of all pages by BM25. A page counts for more the
// higher, and the more often, the providers placed it: they know of links and synonyms.
func rankPages(r request, answers []answer) []evidence.Hit {
	pages := pagesOf(answers)
	indexes := make([]*evidence.Index, len(pages))
	for i, p := range pages {
		indexes[i] = p.index
	}
	hits := evidence.Rank(r.wanted(), r.candidates(), indexes...)
	if len(hits) == 0 {
		hits = evidence.Rank(titles(r, answers), r.candidates(), indexes...)
	}

	favour := map[string]float64{}
	for _, a := range answers {
		for place, p := range a.pages {
			if !a.reused {
				favour[p.source.URL] += 1 / float64(place+3)
			}
		}
	}
	for i, h := range hits {
		weight := 1 + favour[h.Source.URL]
		if r.Entity && h.Position == 0 {
			weight *= 1.5 // a page opens by saying who or what it is about
		}
		hits[i].Score *= weight
	}
	return byScore(hits)
}

func byScore(hits []evidence.Hit) []evidence.Hit {
	slices.SortStableFunc(hits, func(a, b evidence.Hit) int { return cmp.Compare(b.Score, a.Score) })
	return hits
}

// titles stands in for a query that shares no word with its results, because
// they are in another language or it is another name for their subject.
func titles(r request, answers []answer) (titles string) {
	asked, _ := evidence.GuessLanguage(r.Text)
	for _, a := range answers {
		for _, p := range a.pages {
			language, _ := evidence.GuessLanguage(p.source.Title)
			if !a.reused && (language != asked || r.Entity && len(a.pages) == 1) {
				titles += p.source.Title + "\n"
			}
		}
	}
	return titles
}

func pagesOf(answers []answer) (pages []*page) {
	for _, a := range answers {
		pages = append(pages, a.pages...)
	}
	return longest(pages)
}

// around returns the neighbours of the best passages, which often hold a condition or an exception in other words than the query's.
func around(passages []evidence.Passage, answers []answer) (neighbours []evidence.Passage) {
	const best = 25
	for _, page := range pagesOf(answers) {
		for _, p := range passages[:min(len(passages), best)] {
			neighbours = append(neighbours, page.index.Around(p)...)
		}
	}
	return evidence.Except(evidence.Distinct(neighbours), passages)
}

// layouts returns the headings of the sources of the best passages.
func layouts(passages []evidence.Passage, headingsOf func(evidence.Source) []string) (layouts []research.Layout) {
	const most, mostHeadings = 5, 40
	seen := map[evidence.Source]bool{}
	for _, p := range passages {
		if seen[p.Source] || len(layouts) == most {
			continue
		}
		seen[p.Source] = true
		found := headingsOf(p.Source)
		if len(found) > 0 {
			layouts = append(layouts, research.Layout{Title: p.Source.Title, Headings: slices.Clone(found[:min(len(found), mostHeadings)])})
		}
	}
	return layouts
}

package source

import (
	"cmp"
	"context"
	"slices"

	"dossier/research"
	"dossier/research/evidence"
)

// rank chooses the passages to return. It depends on the answers alone, not on the order in which they came.
func (l *Library) rank(ctx context.Context, r request, answers []answer) []evidence.Passage {
	hits := rankPages(r, answers)
	for _, a := range answers {
		if len(a.hits) > 0 {
			hits = evidence.Fuse(hits, rankFiles(r, a.hits))
		}
	}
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
			if !a.shelved {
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

// rankFiles keeps the folder's scores, which know how rare a word is in all its
// files, and collapses near-duplicates and copies as among pages.
func rankFiles(r request, hits []evidence.Hit) []evidence.Hit {
	passages := make([]evidence.Passage, len(hits))
	for i, h := range hits {
		passages[i] = h.Passage
	}
	distinct := map[string]bool{}
	for _, h := range evidence.Rank(r.wanted(), len(hits), evidence.NewIndex(passages)) {
		distinct[h.ID] = true
	}
	return slices.DeleteFunc(hits, func(h evidence.Hit) bool { return !distinct[h.ID] })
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
			if !a.shelved && (language != asked || r.Entity && len(a.pages) == 1) {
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
func (l *Library) layouts(ctx context.Context, passages []evidence.Passage, answers []answer) (layouts []research.Layout) {
	const most, mostHeadings = 5, 40
	headings := map[evidence.Source][]string{}
	for _, p := range pagesOf(answers) {
		headings[p.source] = p.headings
	}
	seen := map[evidence.Source]bool{}
	for _, p := range passages {
		if seen[p.Source] || len(layouts) == most {
			continue
		}
		seen[p.Source] = true
		found := headings[p.Source]
		if p.Source.Private {
			found, _ = l.folder.Layout(ctx, p.Source.URL) // a file that has just gone has none
		}
		if len(found) > 0 {
			layouts = append(layouts, research.Layout{Title: p.Source.Title, Headings: slices.Clone(found[:min(len(found), mostHeadings)])})
		}
	}
	return layouts
}

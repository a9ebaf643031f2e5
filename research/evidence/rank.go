package evidence

import (
	"cmp"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// Fuse merges rankings by reciprocal rank: their scores need not be comparable.
func Fuse(rankings ...[]Hit) []Hit {
	const damping = 60 // the usual constant, from Cormack et al. 2009
	var fused []Hit
	places := map[string]int{}
	for _, ranking := range rankings {
		for rank, h := range ranking {
			place, seen := places[h.ID]
			if !seen {
				place = len(fused)
				places[h.ID] = len(fused)
				fused = append(fused, Hit{Passage: h.Passage})
			}
			fused[place].Score += 1 / float64(damping+rank+1)
		}
	}
	slices.SortFunc(fused, func(a, b Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.ID, b.ID)) })
	return fused
}

// Spread chooses up to limit of the hits, which come best first. A passage
// moves down for each better one from its source, and up a little if its
// source is primary or recent. The best hit stays first.
//
// It goes by rank alone, so it treats scores of BM25 and of Fuse alike.
func Spread(hits []Hit, limit int) []Passage {
	const (
		lead     = 4.0 // added to each rank, so that the first few may change places too
		crowding = 1.5 // multiplies the rank, for each better passage of the same source
		favour   = 0.85
		// In a longer list than this, crowding counts for less in proportion: the one page that holds the answer may fill much of it.
		shortList = 12
	)
	newest := 0
	for _, h := range hits {
		newest = max(newest, h.Source.year())
	}
	order := make([]int, len(hits))
	costs := make([]float64, len(hits))
	taken := map[sourceKey]float64{}
	for i, h := range hits {
		cost := (lead + float64(i)) * math.Pow(crowding, taken[h.Source.key()]*shortList/float64(max(limit, shortList)))
		taken[h.Source.key()]++
		if h.Source.primary() {
			cost *= favour
		}
		if year := h.Source.year(); year > 0 && newest-year > 2 {
			cost /= favour
		}
		order[i] = i
		if i > 0 {
			costs[i] = cost
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(costs[a], costs[b]) })
	var passages []Passage
	for _, i := range order[:max(0, min(limit, len(order)))] {
		passages = append(passages, hits[i].Passage)
	}
	return passages
}

// year is 0 if the date is unknown.
func (s Source) year() int {
	if len(s.Date) < 4 {
		return 0
	}
	year, _ := strconv.Atoi(s.Date[:4])
	return year
}

// primary guesses from its address whether a source speaks at first hand: a
// team's own document, a public body, a university, a paper or a product's manual.
func (s Source) primary() bool {
	if s.Private {
		return true
	}
	u, err := url.Parse(s.URL)
	if err != nil {
		return false
	}
	labels := strings.Split(strings.ToLower(u.Hostname()), ".")
	if len(labels) < 2 {
		return false
	}
	top := labels[len(labels)-1]
	second := labels[len(labels)-2]
	return slices.Contains([]string{"gov", "edu", "int", "mil"}, top) ||
		len(top) == 2 && slices.Contains([]string{"gov", "go", "gouv", "lg", "ac", "edu", "europa"}, second) ||
		top == "org" && (second == "arxiv" || second == "doi") ||
		labels[0] == "docs" || strings.HasPrefix(u.Path, "/docs/")
}

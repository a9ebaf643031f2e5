package evidence

import (
	"cmp"
	"math"
	"slices"
)

// A Hit is a passage with its score, which means something only beside the others of its ranking.
type Hit struct {
	Passage
	Score float64
}

// Rank returns up to limit passages of the indexes that match the query, by
// BM25 over title, headings and text. The order of the indexes does not matter.
// Near-duplicates of a better passage are left out, and so are sources that copy another.
func Rank(query string, limit int, indexes ...*Index) []Hit {
	var sources []*sourceIndex
	for _, x := range indexes {
		sources = append(sources, x.sources...)
	}
	matches := score(query, sources)
	slices.SortFunc(matches, func(a, b match) int {
		if a.score != b.score {
			return cmp.Compare(b.score, a.score)
		}
		return cmp.Compare(a.ID, b.ID)
	})
	var hits []Hit
	var shown []wording
	copied := map[*sourceIndex]bool{}
	for _, m := range matches {
		if len(hits) >= limit {
			break
		}
		if _, known := copied[m.source]; !known {
			copied[m.source] = slices.ContainsFunc(sources, m.source.copies)
		}
		if copied[m.source] {
			continue
		}
		if w := wordingOf(m.terms[:m.tokens]); !slices.ContainsFunc(shown, w.repeats) {
			shown = append(shown, w)
			hits = append(hits, Hit{m.Passage, m.score})
		}
	}
	return hits
}

type match struct {
	*entry
	source *sourceIndex
	score  float64
}

// BM25's k1 and b. In a passage this short a repeated word means little, so k1 is below the usual 1.2.
const (
	saturation = 0.9
	lengthNorm = 0.75
)

// kanjiWeight is what a term from scanKanji is worth beside a token. Such terms
// only reorder the passages that hold a token of the query.
const kanjiWeight = 0.5

// score returns the entries that hold any of the query's tokens.
func score(query string, sources []*sourceIndex) []match {
	wanted := appendTerms(nil, query, scan)
	slices.Sort(wanted)
	wanted = slices.Compact(wanted)
	tokens := len(wanted)
	wanted = appendTerms(wanted, query, scanKanji)
	places := make(map[term]int, len(wanted))
	var maybe [1 << 12]bool // spares nearly every term the map
	for i, t := range slices.Backward(wanted) {
		places[t] = i
		maybe[t>>20] = true
	}

	type count struct{ match, place, times int32 }
	var matches []match
	var counts []count
	var entries, terms float64
	holders := make([]float64, len(wanted))
	times := make([]int32, len(wanted))
	for _, s := range sources {
		for _, e := range s.entries {
			entries++
			terms += float64(len(e.terms))
			best := len(wanted)
			for _, t := range e.terms {
				if maybe[t>>20] {
					if place, ok := places[t]; ok {
						times[place]++
						best = min(best, place)
					}
				}
			}
			if best == len(wanted) {
				continue
			}
			for place, n := range times {
				if n > 0 {
					holders[place]++
					if best < tokens {
						counts = append(counts, count{int32(len(matches)), int32(place), n})
					}
				}
			}
			if best < tokens {
				matches = append(matches, match{entry: e, source: s})
			}
			clear(times)
		}
	}

	weights := make([]float64, len(wanted))
	for place, n := range holders {
		weights[place] = math.Log(1 + (entries-n+0.5)/(n+0.5))
		if place >= tokens {
			weights[place] *= kanjiWeight
		}
	}
	for _, c := range counts {
		m := &matches[c.match]
		times := float64(c.times)
		length := 1 - lengthNorm + lengthNorm*float64(len(m.terms))*entries/terms
		m.score += weights[c.place] * times * (saturation + 1) / (times + saturation*length)
	}
	return matches
}

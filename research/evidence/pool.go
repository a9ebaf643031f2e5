package evidence

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sync"
)

// A Pool ranks passages by BM25 over their titles, headings and text. It is
// safe for concurrent use.
//
// Most pools answer a few queries and are thrown away, so there is no inverted
// index to build: a search reads through every passage's terms, four bytes each.
type Pool struct {
	mu      sync.Mutex
	entries []*entry
	byID    map[string]*entry
	sources map[sourceKey]*holding
	terms   int // in all entries
}

// A Hit is a passage with its score, which means something only beside the others of its ranking.
type Hit struct {
	Passage
	Score float64
}

type entry struct {
	Passage
	holding *holding
	// terms holds the text's tokens in order, then its single kanji, then the terms of its title and headings.
	terms  []term
	tokens int // how many are the text's tokens
}

// A term is a token's hash. The lowest bit marks a figure.
type term uint32

func termOf(token string) term {
	t := term(hashToken(token)) &^ 1
	if isDigit(token[0]) {
		t |= 1
	}
	return t
}

func appendTerms(terms []term, text string, scanner func(string, func(string))) []term {
	scanner(text, func(token string) { terms = append(terms, termOf(token)) })
	return terms
}

// NewPool returns a pool of the passages.
func NewPool(passages ...Passage) *Pool {
	p := &Pool{byID: make(map[string]*entry, len(passages)), sources: map[sourceKey]*holding{}}
	p.Add(passages...)
	return p
}

// Add puts passages in the pool, unless their IDs are already there.
func (p *Pool) Add(passages ...Passage) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var terms []term
	for _, passage := range passages {
		if p.byID[passage.ID] != nil {
			continue
		}
		terms = appendTerms(terms[:0], passage.Text, scan)
		e := &entry{Passage: passage, tokens: len(terms)}
		terms = appendTerms(terms, passage.Text, scanKanji)
		for _, label := range passage.labels() {
			terms = appendTerms(appendTerms(terms, label, scan), label, scanKanji)
		}
		e.terms = slices.Clone(terms)
		p.byID[e.ID] = e
		p.entries = append(p.entries, e)
		p.terms += len(terms)
		p.hold(e)
	}
}

// labels returns what says where a passage stands. A first heading that repeats the title counts once.
func (p Passage) labels() []string {
	return slices.Compact(slices.Concat([]string{p.Source.Title}, p.Headings, []string{p.Columns}))
}

// Get returns the passage with this ID.
func (p *Pool) Get(id string) (Passage, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if e := p.byID[id]; e != nil {
		return e.Passage, true
	}
	return Passage{}, false
}

// All returns every passage, by ID.
func (p *Pool) All() []Passage {
	p.mu.Lock()
	defer p.mu.Unlock()
	all := make([]Passage, 0, len(p.byID))
	for _, id := range slices.Sorted(maps.Keys(p.byID)) {
		all = append(all, p.byID[id].Passage)
	}
	return all
}

// Sources returns how many sources the passages come from.
func (p *Pool) Sources() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.sources)
}

// Search returns up to limit passages that match the query, best first,
// whatever the order in which they were added. Near-duplicates of a better
// passage are left out, and so are sources that copy another.
func (p *Pool) Search(query string, limit int) []Hit {
	p.mu.Lock()
	defer p.mu.Unlock()
	matches := p.score(query)
	slices.SortFunc(matches, func(a, b match) int {
		if a.score != b.score {
			return cmp.Compare(b.score, a.score)
		}
		return cmp.Compare(a.ID, b.ID)
	})
	var hits []Hit
	var shown []wording
	for _, m := range matches {
		if len(hits) >= limit {
			break
		}
		if p.isCopy(m.holding) {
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
	score float64
}

// The usual constants of BM25.
const (
	saturation = 1.2
	lengthNorm = 0.75
)

// kanjiWeight is what a single kanji of a longer word in the query is worth. It
// finds 茶道 for 茶会, but it only reorders passages that match in earnest.
const kanjiWeight = 0.3

// score returns the entries that hold any of the query's tokens.
func (p *Pool) score(query string) []match {
	wanted := appendTerms(nil, query, scan)
	slices.Sort(wanted)
	wanted = slices.Compact(wanted)
	tokens := len(wanted)
	wanted = appendTerms(wanted, query, scanKanji)
	places := make(map[term]int, len(wanted))
	var maybe [1 << 12]bool // spares nearly every term the map
	for i, t := range slices.Backward(wanted) {
		places[t], maybe[t>>20] = i, true
	}

	type count struct{ entry, place, times int32 }
	var counts []count
	holders := make([]int, len(wanted))
	latest := make([]int, len(wanted)) // each term's newest count, from 1
	for i, e := range p.entries {
		first := len(counts)
		for _, t := range e.terms {
			if !maybe[t>>20] {
				continue
			}
			place, ok := places[t]
			if !ok {
				continue
			}
			if latest[place] <= first {
				counts = append(counts, count{int32(i), int32(place), 0})
				latest[place] = len(counts)
				holders[place]++
			}
			counts[latest[place]-1].times++
		}
		if !slices.ContainsFunc(counts[first:], func(c count) bool { return int(c.place) < tokens }) {
			for _, c := range counts[first:] {
				latest[c.place] = 0
			}
			counts = counts[:first]
		}
	}

	total := float64(len(p.entries))
	weights := make([]float64, len(wanted))
	for place, n := range holders {
		weights[place] = math.Log(1 + (total-float64(n)+0.5)/(float64(n)+0.5))
		if place >= tokens {
			weights[place] *= kanjiWeight
		}
	}
	var matches []match
	for _, c := range counts {
		e, times := p.entries[c.entry], float64(c.times)
		if len(matches) == 0 || matches[len(matches)-1].entry != e {
			matches = append(matches, match{entry: e})
		}
		length := 1 - lengthNorm + lengthNorm*float64(len(e.terms))*total/float64(p.terms)
		matches[len(matches)-1].score += weights[c.place] * times * (saturation + 1) / (times + saturation*length)
	}
	return matches
}

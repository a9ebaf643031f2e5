package evidence

import (
	"cmp"
	"slices"
	"sync"
)

// An Index is passages made ready for Rank. It never changes, so one page's
// index can serve many searches at once.
//
// Most passages meet a few queries and are thrown away, so nothing is inverted:
// a search reads through every passage's terms, which take four bytes each.
type Index struct{ sources []*sourceIndex }

// A sourceIndex holds the passages of one source.
type sourceIndex struct {
	Source
	primary bool
	entries []*entry
	phrases int // runs of three tokens, in all entries
	sketch  func() sketch
}

type entry struct {
	Passage
	// terms holds the text's tokens in order, then its kanji, then the terms of its labels.
	terms  []term
	tokens int // how many are the text's tokens
}

// NewIndex returns an index of the passages. Of those that share an ID, it keeps the first.
func NewIndex(passages []Passage) *Index {
	return new(Index).with(newEntries(passages, map[string]*entry{}))
}

// Passages returns all that are in the index, source by source.
func (x *Index) Passages() (passages []Passage) {
	for _, s := range x.sources {
		for _, e := range s.entries {
			passages = append(passages, e.Passage)
		}
	}
	return passages
}

// Size returns about how many bytes the index keeps alive, its passages included.
func (x *Index) Size() (bytes int) {
	const entrySize = 240
	for _, s := range x.sources {
		bytes += 2 * s.phrases
		for _, e := range s.entries {
			bytes += entrySize + len(e.Text) + 4*len(e.terms)
		}
	}
	return bytes
}

// Around returns the passages of the index that stand just before and just after one in its document.
func (x *Index) Around(p Passage) (around []Passage) {
	for _, s := range x.sources {
		if s.key() != p.Source.key() {
			continue
		}
		for _, e := range s.entries {
			if e.Position == p.Position-1 || e.Position == p.Position+1 {
				around = append(around, e.Passage)
			}
		}
	}
	slices.SortFunc(around, func(a, b Passage) int { return cmp.Or(cmp.Compare(a.Position, b.Position), cmp.Compare(a.ID, b.ID)) })
	return around
}

// newEntries returns entries for the passages that are not yet known by ID, and makes them known.
func newEntries(passages []Passage, known map[string]*entry) (entries []*entry) {
	var terms, labelTerms []term
	var labels []string
	for _, p := range passages {
		if known[p.ID] != nil {
			continue
		}
		// A first heading that repeats the title counts once.
		if next := slices.Compact(slices.Concat([]string{p.Source.Title}, p.Headings, []string{p.Columns})); !slices.Equal(next, labels) {
			labels = next
			labelTerms = labelTerms[:0]
			for _, label := range labels {
				labelTerms = appendTerms(appendTerms(labelTerms, label, scan), label, scanKanji)
			}
		}
		terms = appendTerms(terms[:0], p.Text, scan)
		e := &entry{Passage: p, tokens: len(terms)}
		terms = appendTerms(terms, p.Text, scanKanji)
		e.terms = slices.Concat(terms, labelTerms)
		known[p.ID] = e
		entries = append(entries, e)
	}
	return entries
}

// with returns an index of x's entries and these. Shelves that gain nothing are shared with x.
func (x *Index) with(entries []*entry) *Index {
	added := map[sourceKey][]*entry{}
	for _, e := range entries {
		added[e.Source.key()] = append(added[e.Source.key()], e)
	}
	sources := slices.Clone(x.sources)
	for i, s := range sources {
		if more := added[s.key()]; more != nil {
			sources[i] = newSourceIndex(slices.Concat(s.entries, more))
			delete(added, s.key())
		}
	}
	for _, entries := range added {
		sources = append(sources, newSourceIndex(entries))
	}
	return &Index{sources}
}

func newSourceIndex(entries []*entry) *sourceIndex {
	s := &sourceIndex{Source: entries[0].Source, primary: entries[0].Source.primary(), entries: entries}
	for _, e := range entries {
		s.phrases += max(0, e.tokens-2)
	}
	s.sketch = sync.OnceValue(s.newSketch)
	return s
}

// A sourceKey tells sources apart as Source.ID does, without hashing.
type sourceKey struct {
	url, provider string
	private       bool
}

func (s Source) key() sourceKey {
	if s.Private {
		return sourceKey{s.URL, s.Provider, true}
	}
	return sourceKey{url: s.URL}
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

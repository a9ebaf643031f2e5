package evidence

import (
	"cmp"
	"math"
	"math/bits"
)

// A sourceKey tells sources apart as Source.ID does, without hashing.
type sourceKey struct{ url, privateProvider string }

func (s Source) key() sourceKey {
	if s.Private {
		return sourceKey{s.URL, "private " + s.Provider}
	}
	return sourceKey{url: s.URL}
}

// A holding is all that a pool has of one source.
type holding struct {
	Source
	primary bool
	entries []*entry
	phrases int // runs of three terms, in all entries

	// These are made when first needed, and again after the source has grown.
	filter []uint64 // a Bloom filter of the phrases
	sample []term   // the phrases with the lowest hashes
	// copied is the answer of isCopy for a pool of checkedAt entries.
	copied    bool
	checkedAt int
}

const (
	// copiedShare of a page in another makes it a copy: the rest is a site's own lead-in and footer.
	copiedShare = 0.7
	// fewestPhrases keeps a page from being called a copy on the strength of one stock sentence.
	fewestPhrases = 12
	sampleSize    = 64
)

func (p *Pool) hold(e *entry) {
	h := p.sources[e.Source.key()]
	if h == nil {
		h = &holding{Source: e.Source, primary: e.Source.primary()}
		p.sources[e.Source.key()] = h
	}
	e.holding = h
	h.entries = append(h.entries, e)
	h.phrases += max(0, e.tokens-2)
	h.filter, h.sample = nil, nil
}

// isCopy reports whether a source that is to be preferred carries h's text.
func (p *Pool) isCopy(h *holding) bool {
	if h.checkedAt != len(p.entries) && h.phrases >= fewestPhrases {
		h.copied, h.checkedAt = false, len(p.entries)
		for _, other := range p.sources {
			if other.Private == h.Private && other.precedes(h) && other.carries(h) {
				h.copied = true
				break
			}
		}
	}
	return h.copied
}

// precedes is a total order, so of several copies one always remains.
func (h *holding) precedes(other *holding) bool {
	switch {
	case h.primary != other.primary:
		return h.primary
	case h.phrases != other.phrases:
		return h.phrases > other.phrases
	}
	return cmp.Or(cmp.Compare(h.URL, other.URL), cmp.Compare(h.Provider, other.Provider)) < 0
}

func (h *holding) carries(other *holding) bool {
	h.sketch()
	other.sketch()
	spare := int((1 - copiedShare) * float64(len(other.sample)))
	for _, phrase := range other.sample {
		if !h.has(phrase) {
			if spare--; spare < 0 {
				return false
			}
		}
	}
	whole := len(other.sample) > 0
	if other.Private { // two drafts of a contract differ in just the clause that matters
		other.eachPhrase(func(phrase term) { whole = whole && h.has(phrase) })
	}
	return whole
}

func (h *holding) sketch() {
	if h.filter != nil {
		return
	}
	h.filter = make([]uint64, h.phrases/4+1)
	lowest := term(min(math.MaxUint32, sampleSize*math.MaxUint32/uint64(max(1, h.phrases))))
	h.eachPhrase(func(phrase term) {
		word, mask := h.place(phrase)
		*word |= mask
		if phrase <= lowest {
			h.sample = append(h.sample, phrase)
		}
	})
}

func (h *holding) has(phrase term) bool {
	word, mask := h.place(phrase)
	return *word&mask == mask
}

// place returns a phrase's three bits in the filter.
func (h *holding) place(phrase term) (word *uint64, mask uint64) {
	x := uint64(phrase) * 0x9e3779b97f4a7c15
	i, _ := bits.Mul64(x, uint64(len(h.filter)))
	return &h.filter[i], 1<<(x>>20&63) | 1<<(x>>26&63) | 1<<(x>>32&63)
}

func (h *holding) eachPhrase(do func(term)) {
	for _, e := range h.entries {
		for i := 2; i < e.tokens; i++ {
			do(chain(chain(e.terms[i-2], e.terms[i-1]), e.terms[i]))
		}
	}
}

package evidence

import (
	"cmp"
	"math"
	"math/bits"
)

const (
	// copiedShare of a page in another makes it a copy: the rest is a site's own lead-in and footer.
	copiedShare = 0.7
	// fewestPhrases keeps a page from being called a copy on the strength of one stock sentence.
	fewestPhrases = 12
	sampleSize    = 64
)

// copies reports whether s adds nothing to a source that is to be preferred.
func (s *sourceIndex) copies(original *sourceIndex) bool {
	if s.phrases < fewestPhrases || s.Private != original.Private || !original.precedes(s) {
		return false
	}
	sample := s.sketch().sample
	known := original.sketch()
	spare := int((1 - copiedShare) * float64(len(sample)))
	for _, phrase := range sample {
		if !known.has(phrase) {
			if spare--; spare < 0 {
				return false
			}
		}
	}
	copied := len(sample) > 0
	if s.Private { // two drafts of a contract differ in just the clause that matters
		s.eachPhrase(func(phrase term) { copied = copied && known.has(phrase) })
	}
	return copied
}

// precedes is a total order, so of several copies one always remains.
func (s *sourceIndex) precedes(other *sourceIndex) bool {
	switch {
	case s.primary != other.primary:
		return s.primary
	case s.phrases != other.phrases:
		return s.phrases > other.phrases
	}
	return cmp.Or(cmp.Compare(s.URL, other.URL), cmp.Compare(s.key().provider, other.key().provider)) < 0
}

// A sketch stands for a source's phrases, so that two sources compare in a few steps however long they are.
type sketch struct {
	filter []uint64 // a Bloom filter of them all
	sample []term   // those with the lowest hashes
}

func (s *sourceIndex) newSketch() sketch {
	k := sketch{filter: make([]uint64, s.phrases/4+1)}
	lowest := term(min(math.MaxUint32, sampleSize*math.MaxUint32/uint64(max(1, s.phrases))))
	s.eachPhrase(func(phrase term) {
		word, mask := k.place(phrase)
		*word |= mask
		if phrase <= lowest {
			k.sample = append(k.sample, phrase)
		}
	})
	return k
}

func (k sketch) has(phrase term) bool {
	word, mask := k.place(phrase)
	return *word&mask == mask
}

// place returns a phrase's three bits in the filter.
func (k sketch) place(phrase term) (word *uint64, mask uint64) {
	x := uint64(phrase) * 0x9e3779b97f4a7c15
	i, _ := bits.Mul64(x, uint64(len(k.filter)))
	return &k.filter[i], 1<<(x>>20&63) | 1<<(x>>26&63) | 1<<(x>>32&63)
}

func (s *sourceIndex) eachPhrase(do func(term)) {
	for _, e := range s.entries {
		for i := 2; i < e.tokens; i++ {
			do(chain(chain(e.terms[i-2], e.terms[i-1]), e.terms[i]))
		}
	}
}

package evidence

import (
	"slices"
	"strings"
)

// Fingerprints is a sorted set of sentences. A set of passages would not do, since one
// edit to a page can move all their boundaries.
type Fingerprints []string

func fingerprint(sentence string) string {
	return Hash(strings.Fields(sentence)...)[:8]
}

// With returns the set with the sentences of these passages added.
func (f Fingerprints) With(passages ...Passage) Fingerprints {
	f = slices.Clone(f)
	for _, p := range passages {
		for _, sentence := range Sentences(p.Text) {
			f = append(f, fingerprint(sentence))
		}
	}
	slices.Sort(f)
	return slices.Compact(f)
}

// Unseen returns the sentences of a passage that are not in the set.
func (f Fingerprints) Unseen(p Passage) []string {
	return slices.DeleteFunc(Sentences(p.Text), func(sentence string) bool {
		_, seen := slices.BinarySearch(f, fingerprint(sentence))
		return seen
	})
}

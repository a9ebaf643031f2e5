package evidence

import "slices"

// A wording is the sorted set of a text's terms and of its pairs of neighbouring terms.
type wording []term

func wordingOf(terms []term) wording {
	w := append(make(wording, 0, 2*len(terms)), terms...)
	for i := 1; i < len(terms); i++ {
		w = append(w, chain(terms[i-1], terms[i])&^1)
	}
	slices.Sort(w)
	return slices.Compact(w)
}

// chain hashes two terms in order.
func chain(a, b term) term { return ((a<<13 | a>>19) ^ b) * 0x9e3779b1 }

// repeats reports whether w adds nothing to an earlier text. One word of its own, another figure
// or another order may be a disagreement ("reduced" for "increased"), which readers must see.
func (w wording) repeats(earlier wording) bool {
	return !slices.ContainsFunc(w, func(t term) bool { return !earlier.has(t) })
}

func (w wording) has(t term) bool {
	_, found := slices.BinarySearch(w, t)
	return found
}

package evidence

import "slices"

// nearDuplicate is the similarity above which two texts say the same.
const nearDuplicate = 0.8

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

// similarity is Dice's coefficient.
func (w wording) similarity(other wording) float64 {
	shared := 0
	for i, j := 0, 0; i < len(w) && j < len(other); {
		switch {
		case w[i] < other[j]:
			i++
		case w[i] > other[j]:
			j++
		default:
			shared, i, j = shared+1, i+1, j+1
		}
	}
	return 2 * float64(shared) / float64(max(1, len(w)+len(other)))
}

// repeats reports whether w adds nothing to an earlier text. The same words
// around a different figure are a disagreement, which readers must see.
func (w wording) repeats(earlier wording) bool {
	// Between near-duplicates, a dozen terms in a row cannot all be missing but by rare chance.
	if !slices.ContainsFunc(w[:min(len(w), 12)], earlier.has) {
		return false
	}
	return w.similarity(earlier) > nearDuplicate &&
		!slices.ContainsFunc(w, func(t term) bool { return t&1 == 1 && !earlier.has(t) })
}

func (w wording) has(t term) bool {
	_, found := slices.BinarySearch(w, t)
	return found
}

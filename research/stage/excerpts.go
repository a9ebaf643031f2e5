package stage

import (
	"cmp"
	"slices"

	"dossier/research/evidence"
)

// Excerpts are passages laid out for a model to read.
type Excerpts struct {
	// Passages are by document, and within one in reading order. A passage's label is its place here.
	// One that a small window has no room for is left empty, so that the others keep their labels.
	Passages []evidence.Passage
	// Rank holds the indexes of the Passages, best first.
	Rank []int
}

// Arrange lays out passages that come best first. The document with the best passage comes first.
func Arrange(ranked []evidence.Passage) Excerpts {
	ranked = evidence.Distinct(ranked)
	documents := map[evidence.Source]int{}
	for i, p := range slices.Backward(ranked) {
		documents[p.Source] = i
	}
	e := Excerpts{Passages: slices.Clone(ranked)}
	slices.SortStableFunc(e.Passages, func(a, b evidence.Passage) int {
		return cmp.Or(cmp.Compare(documents[a.Source], documents[b.Source]), cmp.Compare(a.Position, b.Position))
	})
	return e.Favouring(ranked)
}

// Ranked returns the passages, best first.
func (e Excerpts) Ranked() (ranked []evidence.Passage) {
	for _, i := range e.Rank {
		ranked = append(ranked, e.Passages[i])
	}
	return ranked
}

// Favouring returns the same excerpts with these passages ranked first. No label changes.
func (e Excerpts) Favouring(first []evidence.Passage) Excerpts {
	places := map[string]int{}
	for i, p := range e.Passages {
		places[p.ID] = i
	}
	ranked := evidence.Distinct(first, e.Ranked())
	e.Rank = nil
	for _, p := range ranked {
		if place, shown := places[p.ID]; shown {
			e.Rank = append(e.Rank, place)
		}
	}
	return e
}

// Best returns the excerpts with all but the best n left empty.
func (e Excerpts) Best(n int) Excerpts {
	best := Excerpts{Passages: make([]evidence.Passage, len(e.Passages)), Rank: e.Rank[:min(n, len(e.Rank))]}
	for _, i := range best.Rank {
		best.Passages[i] = e.Passages[i]
	}
	return best
}

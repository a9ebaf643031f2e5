package gather

import (
	"github.com/samber/lo"

	"dossier/research/evidence"
)

const (
	// aloneBytes is how much a run keeps of its only link or attachment, in memory and in the store. It holds a file of the largest size.
	aloneBytes = 32 << 20
	// sharedBytes is how much it keeps of several. It is less, because they stay in memory while the next is parsed.
	sharedBytes = 16 << 20
	// passageOverhead is about what a passage's ID, source and place take.
	passageOverhead = 250
	// keptMatches is more passages than a model is shown of one document.
	keptMatches = 300
)

// shareOf returns how many bytes a run keeps of each of so many documents.
func shareOf(documents int) int {
	if documents <= 1 {
		return aloneBytes
	}
	return sharedBytes / documents
}

// excerpt returns as many of a document's passages as fit in room bytes, in their order:
// those that match the request best, and then those from the start.
func excerpt(passages []evidence.Passage, request string, room int) []evidence.Passage {
	if lo.SumBy(passages, weight) <= room {
		return passages
	}
	kept := map[int]bool{} // by position
	keep := func(candidates []evidence.Passage) {
		for _, p := range candidates {
			if kept[p.Position] {
				continue
			}
			if weight(p) > room {
				return
			}
			kept[p.Position] = true
			room -= weight(p)
		}
	}
	keep(evidence.PassagesOf(evidence.Rank(request, keptMatches, evidence.NewIndex(passages))))
	keep(passages)
	// Unlike lo.Filter's, this slice has no spare room the size of the whole document.
	excerpted := make([]evidence.Passage, 0, len(kept))
	for _, p := range passages {
		if kept[p.Position] {
			excerpted = append(excerpted, p)
		}
	}
	return excerpted
}

func weight(p evidence.Passage) int { return passageOverhead + len(p.Context()) + len(p.Text) }

package research

import (
	"slices"
	"strings"

	"dossier/research/check"
	"dossier/research/evidence"
)

// fingerprints is a sorted set of sentences. Passages would not do, since one
// edit to a page can move all their boundaries.
type fingerprints []string

func fingerprint(sentence string) string {
	return evidence.Hash(strings.Fields(sentence)...)[:8]
}

// with returns the set with the sentences of these passages added.
func (f fingerprints) with(passages ...evidence.Passage) fingerprints {
	f = slices.Clone(f)
	for _, p := range passages {
		for _, sentence := range evidence.Sentences(p.Text) {
			f = append(f, fingerprint(sentence))
		}
	}
	slices.Sort(f)
	return slices.Compact(f)
}

// unseen returns the passages that have sentences outside the set, each cut down to those and what they lean on.
func (f fingerprints) unseen(passages []evidence.Passage) (news []evidence.Passage) {
	for _, p := range passages {
		fresh := slices.DeleteFunc(evidence.Sentences(p.Text), func(sentence string) bool {
			_, seen := slices.BinarySearch(f, fingerprint(sentence))
			return seen
		})
		if len(fresh) > 0 {
			news = append(news, narrowed(p, check.QuoteFor(strings.Join(fresh, " "), p)))
		}
	}
	return distinct(news)
}

// narrowed makes a quote from p a passage of its own.
func narrowed(p evidence.Passage, q check.Quote) evidence.Passage {
	p.ID, p.Text = quoteKey(q), q.Text
	return p
}

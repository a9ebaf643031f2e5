package check

import (
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"dossier/research/evidence"
)

// properName matches a capitalised word that does not open a sentence, or a code span.
var properName = regexp.MustCompile(" (\\p{Lu}\\p{Ll}{2,})|`([^`]+)`")

// withContext adds the passages that a fact's own need in order to be understood by somebody who sees no others: the one that a passage
// opening in "These…" refers to, and one for each name that the writer took from elsewhere. The judge is shown them too.
func (g *Grounds) withContext(text string, cited []int) []int {
	if len(cited) == 0 {
		return nil
	}
	all := slices.Clone(cited)
	for _, p := range g.at(cited...) {
		precedes := func(other evidence.Passage) bool { return other.Source == p.Source && other.Position == p.Position-1 }
		before := slices.IndexFunc(g.shown, precedes)
		if before >= 0 && refersBack(p.Text) {
			all = append(all, before)
		}
	}
	for _, m := range properName.FindAllStringSubmatch(text, -1) {
		hasName := mentions(m[1] + m[2])
		if slices.ContainsFunc(g.at(all...), hasName) {
			continue
		}
		if p, found := lo.Find(g.Nearest(text, namePassages), hasName); found {
			all = append(all, indexOf(citation(p), g.shown))
		}
	}
	return lo.Uniq(all)
}

// namePassages is how far down the passages nearest to a claim one is looked for that has its name. Further ones are about something else.
const namePassages = 8

// mentions returns a test of whether a passage, or what it is read under, has a name in any case.
func mentions(name string) func(evidence.Passage) bool {
	name = strings.ToLower(name)
	return func(p evidence.Passage) bool { return strings.Contains(lowerCased(p), name) }
}

func lowerCased(p evidence.Passage) string { return strings.ToLower(p.Context() + "\n" + p.Text) }

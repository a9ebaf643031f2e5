package folder

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"dossier/research"
	"dossier/research/evidence"
)

// maxNamed is how many unreadable files one search may name.
const maxNamed = 3

// Unread is what a scan found in the folder and did not read.
type Unread struct {
	// Failed names the files that people would expect to be read, with the cause, in order of path.
	Failed []research.Gap
	// Skipped counts all the files by kind, the commonest first.
	Skipped []research.Skipped
}

func unreadOf(files []file) (u Unread) {
	counts := map[research.SkipKind]int{}
	for _, f := range files {
		counts[cmp.Or(f.skipped, research.SkipUnreadable)]++
		if f.problem != "" {
			u.Failed = append(u.Failed, research.Gap{Kind: research.GapUnreadable, Subject: f.path, Detail: f.problem})
		}
	}
	for kind, count := range counts {
		u.Skipped = append(u.Skipped, research.Skipped{Kind: kind, Count: count})
	}
	slices.SortFunc(u.Failed, func(a, b research.Gap) int { return cmp.Compare(a.Subject, b.Subject) })
	slices.SortFunc(u.Skipped, func(a, b research.Skipped) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Kind, b.Kind)) })
	return u
}

// Matching returns the failed files that may have answered a query: those with at least half the words of their name in it.
// The others are the operator's business, and even their names may not be for every reader.
func (u Unread) Matching(query string) (gaps []research.Gap) {
	asked := evidence.Tokens(query)
	for _, gap := range u.Failed {
		name := strings.TrimSuffix(path.Base(gap.Subject), path.Ext(gap.Subject))
		shared := 0
		words := 0
		for _, word := range evidence.Tokens(strings.NewReplacer("_", " ", ".", " ").Replace(name)) {
			if strings.ContainsAny(word, "0123456789") {
				continue // dates and version numbers say nothing of the subject
			}
			words++
			if slices.Contains(asked, word) {
				shared++
			}
		}
		if shared > 0 && 2*shared >= words {
			gaps = append(gaps, gap)
		}
		if len(gaps) == maxNamed {
			break
		}
	}
	return gaps
}

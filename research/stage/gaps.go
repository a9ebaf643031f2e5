package stage

import (
	"cmp"
	"slices"
	"sync"

	"dossier/research"
)

// Gaps collects the ways in which a result falls short. It is safe for concurrent use, and its zero value is empty.
type Gaps struct {
	mu   sync.Mutex
	gaps []research.Gap
}

// Add notes gaps.
func (g *Gaps) Add(gaps ...research.Gap) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.gaps = research.MergeGaps(g.gaps, gaps)
}

// List returns the gaps in an order that does not depend on timing.
func (g *Gaps) List() []research.Gap {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.SortedFunc(slices.Values(g.gaps), func(a, b research.Gap) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Subject, b.Subject))
	})
}

// IsSoft reports whether a failure costs the result a part but need not end the run: a cap, a stop,
// or a model that cannot do one task. An outage is not soft, because a retry can mend it.
func IsSoft(err error) bool {
	return research.HasCause(err, research.CauseBudget, research.CauseStopped, research.CauseBadReply)
}

// IgnoreSoft returns nil for a soft failure, and notes the gap if it was a cap.
func (g *Gaps) IgnoreSoft(err error) error {
	if research.HasCause(err, research.CauseBudget) {
		g.Add(research.Gap{Kind: research.GapBudget})
	}
	if IsSoft(err) {
		return nil
	}
	return err
}

package method

import (
	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/compose"
	"dossier/research/investigate"
)

// Overrides replace the depths' own numbers. A nil field leaves the depth's.
type Overrides struct {
	Perspectives, Turns *int
	Queries             *int // sent to a public provider for each question
	GapRounds           *int
}

// Prices are for estimates, and for fitting a report to a cap in dollars. A model's is zero if it is unknown.
type Prices struct {
	Writer, Fast research.Price
	Search       float64 // dollars for one public query
}

func (p Prices) known() bool { return p.Writer != research.Price{} && p.Fast != research.Price{} }

// A workload is how much of each stage a run gets.
type workload struct {
	investigate.Effort
	minSections, maxSections int
	words                    int
	// storyline is false if the outline stands in for one.
	storyline bool
	// capped is true if a cap has cut the reading down.
	capped bool
	// tight is true if the caps may not pay for every part.
	tight bool
	// searchingReviews is how many reviews may send questions back to be searched for. There is always one review.
	searchingReviews int
	partWords        int
	// grid is the size of the outline's grid, if it has one.
	grid gridSize

	// allowances are the rate limits that it is made to fit. slowed and readsLess are as in research.Estimate.
	allowances        research.Allowances
	slowed, readsLess bool
}

var workloads = map[research.Depth]workload{
	research.Quick: {
		// Its one round of interviews runs beside the plan, so it takes next to no time, and finds what a section's one search misses.
		Effort:      investigate.Effort{Perspectives: 4, Turns: 1, SectionTurns: 1, Queries: 1, Reading: 30_000, Notebook: 60_000},
		minSections: 5, maxSections: 6, words: 1200, searchingReviews: 1,
	},
	research.Standard: {
		Effort:      investigate.Effort{Perspectives: 4, Turns: 3, SectionTurns: 2, Queries: 1, Reading: 26_000, Notebook: 85_000},
		minSections: 4, maxSections: 6, words: 2200, storyline: true, searchingReviews: 1,
	},
	research.Deep: {
		Effort: investigate.Effort{
			Perspectives: 6, Turns: 5, SectionTurns: 3, Queries: 1, Reading: 26_000, Notebook: 150_000, FollowLinks: true,
		},
		minSections: 7, maxSections: 10, words: 4500, storyline: true, searchingReviews: 2,
	},
}

// fullWorkload returns the depth's, with the operator's overrides.
func (m Method) fullWorkload(depth research.Depth) workload {
	w := workloads[depth]
	w.partWords = compose.PartWords
	w.Perspectives = lo.FromPtrOr(m.Overrides.Perspectives, w.Perspectives)
	w.Turns = lo.FromPtrOr(m.Overrides.Turns, w.Turns)
	w.Queries = max(lo.FromPtrOr(m.Overrides.Queries, w.Queries), 1)
	w.searchingReviews = lo.FromPtrOr(m.Overrides.GapRounds, w.searchingReviews)
	if w.Turns == 0 {
		w.Perspectives = 0
	}
	return w
}

// workload is the full one, cut down to the rate limits and to what the assignment may spend.
// It is among the inputs of stored steps, so it depends on nothing that can change under one outline:
// the rate limits are learnt until the first outline is made, and then stay as it recorded them.
func (m Method) workload(a research.Assignment, outline research.Outline) workload {
	allowances := m.allowances(a.Run)
	w := m.fullWorkload(a.Run.Request.Depth)
	w.grid = gridSizeOf(outline)
	w = w.within(allowances, a.Time)
	w.allowances = allowances
	return m.withinCaps(w, a)
}

package research

import (
	"context"
	"slices"

	"dossier/research/check"
	"dossier/research/evidence"
)

const (
	// wordsPerPassage is how much prose one passage can carry without padding.
	wordsPerPassage = 36
	// candidates is how far down its ranking a part may have to go for passages that no other took.
	candidates = 40
	// relevanceFloor is the share of the best score below which a passage is about something else.
	relevanceFloor = 0.25
	// reusePenalty is how many places a passage falls for each one that its source has already supplied.
	reusePenalty = 6
)

// A part is one writer's assignment: a subsection, or a section that has none.
type part struct {
	Section  string             `json:"section"`
	Heading  string             `json:"heading,omitempty"`
	Words    int                `json:"words"`
	Table    bool               `json:"table,omitempty"`
	Passages []evidence.Passage `json:"passages"`
}

// deal gives each passage to one part, so that no section can repeat another.
func (j *job) deal(ctx context.Context, sections []refined) ([]part, error) {
	parts, err := step(context.WithoutCancel(ctx), j, "deal", func(context.Context) ([]part, error) {
		var (
			parts    []part
			rankings [][]evidence.Passage
		)
		for _, s := range sections {
			subsections := s.subsections
			if len(subsections) == 0 {
				subsections = []Subsection{{Query: s.Description}}
			}
			for _, sub := range subsections {
				parts = append(parts, part{Section: s.ID, Heading: sub.Title, Words: s.words / len(subsections), Table: s.table})
				rankings = append(rankings, j.rank(sub.Title+" "+sub.Query+" "+s.Title, s.leads))
			}
		}
		j.dealOut(parts, rankings)
		return slices.DeleteFunc(parts, func(p part) bool { return len(p.Passages) == 0 }), nil
	})
	for _, p := range parts {
		j.admit(p.Passages)
	}
	return parts, err
}

// rank orders the pool for a query. Leads lift the passages that match, and stand in when too few do.
func (j *job) rank(query string, leads []evidence.Passage) []evidence.Passage {
	hits := j.pool.Search(query, candidates)
	if len(hits) > 0 {
		floor := hits[0].Score * relevanceFloor
		hits = slices.DeleteFunc(hits, func(h evidence.Hit) bool { return h.Score < floor })
	}
	matching := passagesOf(hits)
	var led []evidence.Hit
	for _, p := range except(leads, except(leads, matching)) {
		led = append(led, evidence.Hit{Passage: p})
	}
	ranked := passagesOf(evidence.Fuse(hits, hits, led)) // the query counts double: it tells a section's parts apart
	if len(ranked) < candidates/4 {
		ranked = distinct(append(ranked, first(leads, candidates/2)...))
	}
	// Listings and table rows make poor prose, so they come after the sentences near them in rank.
	slices.SortStableFunc(ranked[:min(len(ranked), candidates)], func(a, b evidence.Passage) int {
		return boolOrder(a.Kind == evidence.Code) - boolOrder(b.Kind == evidence.Code)
	})
	return ranked
}

func boolOrder(b bool) int {
	if b {
		return 1
	}
	return 0
}

// dealOut lets the parts take turns at the best passage left. Unused sources are preferred.
func (j *job) dealOut(parts []part, rankings [][]evidence.Passage) {
	appetite, penalty := j.workload().appetite, reusePenalty
	if j.config.Author.Verbatim() {
		penalty = 0 // quotes read best beside their neighbours
	}
	taken, supplied := map[string]bool{}, map[string]int{}
	for dealt := true; dealt; {
		dealt = false
		for i := range parts {
			if len(parts[i].Passages) >= appetite*parts[i].passagesWanted() {
				continue
			}
			best, bestCost := -1, 0
			for place, p := range rankings[i] {
				cost := place + penalty*min(supplied[p.Source.URL], 3)
				if !taken[p.ID] && (best < 0 || cost < bestCost) {
					best, bestCost = place, cost
				}
			}
			if best >= 0 {
				p := rankings[i][best]
				parts[i].Passages = append(parts[i].Passages, p)
				taken[p.ID], dealt = true, true
				supplied[p.Source.URL]++
			}
		}
	}
}

func (p part) passagesWanted() int {
	if p.Table {
		return 12 // a few for each thing compared
	}
	return passagesFor(p.Words)
}

func passagesFor(words int) int { return min(max((words+wordsPerPassage/2)/wordsPerPassage, 3), 16) }

// alsoFound returns the interviews' findings that fit no section and whose passages went to none.
func alsoFound(g groundwork, parts []part, topic string) (blocks []check.Block) {
	const most = 3
	var planned []string
	for _, s := range g.sections {
		planned = append(planned, termsOf(s.Title+" "+s.Description)...)
	}
	general := termsOf(topic)
	for _, finding := range findingsOf(g.interviews) {
		terms := termsOf(finding.Text)
		onTopic := slices.ContainsFunc(terms, func(t string) bool { return slices.Contains(general, t) })
		fits := slices.ContainsFunc(terms, func(t string) bool { return slices.Contains(planned, t) && !slices.Contains(general, t) })
		dealt := slices.ContainsFunc(parts, func(p part) bool {
			return slices.ContainsFunc(p.Passages, func(p evidence.Passage) bool { return cites(finding, p) })
		})
		if onTopic && !fits && !dealt {
			blocks = append(blocks, check.Block{Kind: check.Item, Claims: []check.Claim{finding}})
		}
	}
	return first(blocks, most)
}

func cites(c check.Claim, p evidence.Passage) bool {
	return slices.ContainsFunc(c.Quotes, func(q check.Quote) bool { return q.Passage == p.ID })
}

package research

import (
	"context"
	"slices"

	"dossier/research/check"
	"dossier/research/evidence"
)

const (
	// wordsPerPassage is how much prose one passage can carry without padding.
	wordsPerPassage = 30
	// candidates is how far down its ranking a part may have to go for passages that no other took.
	candidates = 60
	// fewMatches suggests that the passages are in other words, or another language, than the query.
	fewMatches = 10
	// relevanceFloor is the share of the best score below which a passage is about something else.
	relevanceFloor = 0.25
	// bestFits is how many passages a part takes for their fit alone, before it looks for new voices.
	bestFits = 3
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
func (j *job) deal(ctx context.Context, g groundwork) ([]part, error) {
	parts, err := step(context.WithoutCancel(ctx), j, "deal", func(ctx context.Context) ([]part, error) {
		var (
			parts    []part
			rankings [][]evidence.Passage
		)
		answers := j.citedBy(findingsOf(g.interviews))
		for _, s := range g.sections {
			subsections := s.subsections
			if len(subsections) == 0 {
				subsections = []Subsection{{Query: s.Description}}
			}
			for i, sub := range subsections {
				leads := distinct(interleave(merge(pick(s.found, []int{i})...).Passages, s.leads))
				parts = append(parts, part{Section: s.ID, Heading: sub.Title, Words: s.words / len(subsections), Table: s.table})
				rankings = append(rankings, j.rank(sub.Title+" "+sub.Query+" "+s.Title, leads, answers...))
			}
		}
		if j.config.Author.Verbatim() {
			j.dealToQuote(ctx, g.sections, parts, rankings)
		} else {
			j.dealOut(parts, rankings)
		}
		return slices.DeleteFunc(parts, func(p part) bool { return len(p.Passages) == 0 }), nil
	})
	for _, p := range parts {
		j.stock(p.Passages)
	}
	return parts, err
}

// rank orders the pool for a query. Of the passages that match, leads rise, and so do those
// that answered an interview's question. Leads also stand in when too few match.
func (j *job) rank(query string, leads []evidence.Passage, answers ...evidence.Passage) []evidence.Passage {
	hits := j.pool.Search(query, candidates)
	if len(hits) > 0 {
		floor := hits[0].Score * relevanceFloor
		hits = slices.DeleteFunc(hits, func(h evidence.Hit) bool { return h.Score < floor })
	}
	among := func(passages []evidence.Passage) []evidence.Hit {
		return slices.DeleteFunc(slices.Clone(hits), func(h evidence.Hit) bool {
			return !slices.ContainsFunc(passages, func(p evidence.Passage) bool { return p.ID == h.ID })
		})
	}
	ranked := passagesOf(evidence.Fuse(hits, hits, hits, among(leads), among(answers))) // the query counts most: it tells parts apart
	if len(ranked) < fewMatches {
		ranked = distinct(append(ranked, first(leads, 2*fewMatches)...))
	}
	// A listing makes poor prose, so it comes last.
	prose := slices.DeleteFunc(slices.Clone(ranked), func(p evidence.Passage) bool { return p.Kind == evidence.Code })
	return j.current(distinct(append(prose, ranked...)))
}

// dealOut lets the parts take turns at the best passage left. Once a part has its best fits, it prefers unused sources.
func (j *job) dealOut(parts []part, rankings [][]evidence.Passage) {
	taken, used := map[string]bool{}, map[string]bool{}
	for dealt := true; dealt; {
		dealt = false
		for i := range parts {
			hand := &parts[i].Passages
			next := slices.IndexFunc(rankings[i], func(p evidence.Passage) bool { return !taken[p.ID] })
			if next < 0 || len(*hand) >= parts[i].passagesWanted() {
				continue
			}
			fresh := slices.IndexFunc(rankings[i], func(p evidence.Passage) bool { return !used[p.Source.URL] })
			if fresh >= 0 && len(*hand) >= bestFits {
				next = fresh
			}
			p := rankings[i][next]
			*hand, taken[p.ID], used[p.Source.URL], dealt = append(*hand, p), true, true, true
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

package gather

import (
	"cmp"
	"context"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/language"
	"dossier/research/stage"
)

const (
	// maxQueryChars is under every provider's limit.
	maxQueryChars = 380
	defaultLimit  = 12
)

// A Search is some queries, whose results are merged. Focus, Entity, Optional, Fresh and Around are as in research.Query.
type Search struct {
	Queries []string
	Focus   string
	Limit   int // passages for each query; 0 means 12
	// Vital makes the failure of every provider an error rather than a gap.
	Vital                           bool
	Entity, Optional, Fresh, Around bool
}

// search is the only way to a search provider. It also searches the links and attachments that people gave.
func (s *Sources) search(ctx context.Context, search Search, to reach) (research.Results, error) {
	var searches []func() (research.Results, error)
	for _, text := range search.Queries {
		q := s.query(text, search)
		searches = append(searches, func() (research.Results, error) { return s.searchDocuments(ctx, q, to.private) })
		if q.Text == "" {
			continue
		}
		if to.public && s.hasPublic {
			outward := q
			outward.Public = true
			searches = append(searches, func() (research.Results, error) { return s.ask(ctx, outward, search.Vital) })
		}
		if to.private && s.hasPrivate {
			inward := q
			inward.Private = true
			searches = append(searches, func() (research.Results, error) { return s.ask(ctx, inward, search.Vital) })
		}
	}
	found, err := stage.Each(searches, func(_ int, do func() (research.Results, error)) (research.Results, error) { return do() })
	merged := Merge(found...)
	merged.Passages = s.assignment.Memory.Current(merged.Passages)
	merged.Around = s.assignment.Memory.Current(merged.Around)
	return merged, err
}

func (s *Sources) query(text string, search Search) research.Query {
	run := s.assignment.Run
	q := research.Query{
		Text: queryText(text), Language: run.Language, Focus: search.Focus, Sites: run.Request.Sites,
		Entity: search.Entity, Optional: search.Optional, Around: search.Around, Limit: cmp.Or(search.Limit, defaultLimit),
		Fresh: search.Fresh || run.Failures > 0, // a retry must not be served the emptiness that it failed on
	}
	if !language.Fits(q.Text, q.Language) {
		q.Language, _ = evidence.GuessLanguage(q.Text)
	}
	return q
}

// ask is one stored query, so a run makes no search twice.
func (s *Sources) ask(ctx context.Context, q research.Query, vital bool) (research.Results, error) {
	journal := s.assignment.Journal
	// The language is settled, and a run is retried, after some searches are stored. Neither is a reason to pay again.
	inputs := q
	inputs.Language = ""
	inputs.Fresh = false
	found, err := stage.Step(ctx, journal, "search", inputs, func(ctx context.Context) (research.Results, error) {
		settle, err := research.AccountOf(ctx).Reserve(ctx, research.Usage{Searches: 1})
		if err != nil {
			return research.Results{}, err
		}
		defer settle(research.Usage{Searches: 1})
		if q.Public {
			journal.NoteQuery(q.Text)
		}
		found, err := s.library.Search(ctx, q)
		if !vital && ctx.Err() == nil && isProviderFailure(err) {
			p := research.ProblemOf(err)
			return research.Results{Gaps: []research.Gap{{Kind: research.GapProvider, Subject: p.Subject, Detail: p.Detail}}}, nil
		}
		return found, err
	})
	if !vital && research.HasCause(err, research.CauseBudget) {
		return research.Results{Gaps: []research.Gap{{Kind: research.GapBudget}}}, nil
	}
	if len(found.Skipped) > 0 {
		s.skipped.Store(&found.Skipped)
	}
	if q.Private && len(found.Passages)+len(found.Layouts) > 0 {
		journal.MarkPrivate()
	}
	return found, err
}

// isProviderFailure tells what a provider did wrong from a cap or a fault of our own.
func isProviderFailure(err error) bool {
	cause := research.ProblemOf(err).Cause
	return cause != research.CauseInternal && cause != research.CauseBudget && cause != research.CauseDailyCap
}

func queryText(text string) string {
	return lo.Substring(research.WithoutLinks(text), 0, maxQueryChars)
}

// Merge takes from each result in turn, so that every query's best comes first.
func Merge(all ...research.Results) (merged research.Results) {
	var passages [][]evidence.Passage
	var layouts [][]research.Layout
	for _, r := range all {
		passages = append(passages, r.Passages)
		layouts = append(layouts, r.Layouts)
		merged.Around = evidence.Distinct(merged.Around, r.Around)
		merged.Gaps = research.MergeGaps(merged.Gaps, r.Gaps)
	}
	merged.Passages = evidence.Distinct(lo.Interleave(passages...))
	merged.Layouts = lo.UniqBy(lo.Interleave(layouts...), func(l research.Layout) string { return l.Title })
	return merged
}

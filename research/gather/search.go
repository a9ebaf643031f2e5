package gather

import (
	"cmp"
	"context"
	"slices"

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

// A Search is some queries, whose results are merged. The fields that research.Query has too are as there.
type Search struct {
	Queries []string
	Focus   string
	Limit   int // passages for each query; 0 means 12
	// PublicSince is research.Query's Since, for public providers alone.
	PublicSince string
	// Vital makes the failure of every provider an error rather than a gap.
	Vital                                        bool
	Entity, Optional, Fresh, Around, FollowLinks bool
}

// search is the only way to a search provider. It also searches the links and attachments that people gave.
func (s *Sources) search(ctx context.Context, search Search, to reach) (research.Results, error) {
	var searches []func() (research.Results, error)
	recipients := s.recipients(to)
	local := to.private && to.only == ""
	for _, text := range search.Queries {
		q := s.query(text, search)
		searches = append(searches, func() (research.Results, error) { return s.searchDocuments(ctx, q, local) })
		if q.Text == "" {
			continue
		}
		if to.public && s.hasPublic {
			outward := q
			outward.Public = true
			outward.FollowLinks = search.FollowLinks
			outward.Since = max(q.Since, search.PublicSince)
			searches = append(searches, func() (research.Results, error) { return s.ask(ctx, outward, search.Vital) })
		}
		for _, channel := range s.scope.channels {
			if local {
				searches = append(searches, func() (research.Results, error) { return s.searchChannel(ctx, channel, q) })
			}
		}
		if len(recipients) > 0 {
			inward := s.addressed(q, recipients)
			searches = append(searches, func() (research.Results, error) { return s.ask(ctx, inward, search.Vital) })
		}
	}
	found, err := stage.Each(searches, func(_ int, do func() (research.Results, error)) (research.Results, error) { return do() })
	merged := Merge(found...)
	merged.Gaps = research.MergeGaps(merged.Gaps, s.closedGaps(), s.assignment.Clearance.Gaps)
	merged.Passages = s.assignment.Memory.Current(merged.Passages)
	merged.Around = s.assignment.Memory.Current(merged.Around)
	return merged, err
}

// addressed returns a query that of the private providers only these may see.
func (s *Sources) addressed(q research.Query, recipients []string) research.Query {
	q.Private = true
	q.Withheld = slices.Concat(s.scope.withheld, lo.Without(s.scope.private, recipients...))
	return q
}

func (s *Sources) query(text string, search Search) research.Query {
	run := s.assignment.Run
	q := research.Query{
		Text: queryText(text), Language: run.Language, Focus: search.Focus, Sites: run.Request.Sites, Since: run.Request.Since,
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
func Merge(all ...research.Results) research.Results { return research.MergeResults(all...) }

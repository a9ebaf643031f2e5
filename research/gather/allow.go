package gather

import (
	"context"
	"strings"
	"unicode/utf8"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/stage"
)

// allowedPassages is how many passages each approved query brings. Nobody may ask again, so it takes in most of the best page.
const allowedPassages = 60

// Allow asks for approval to send out queries that were written from private text. Until somebody has decided, its error is a
// *research.Proposal, which the caller passes up. The method is then called again, so the queries must come from a stored step.
//
// It returns the queries as the person left them, and none if they declined or nobody is there to ask. Typed accepts
// each of them, and what they find is searched by the private view as a link that somebody gave would be.
func (s *Sources) Allow(_ context.Context, queries []string) ([]string, error) {
	message := s.assignment.Run.Message()
	proposal := research.Proposal{Message: message.ID, For: message.By}
	room := research.MaxProposalChars
	for _, query := range research.QueriesIn(strings.Join(lo.Map(queries, func(q string, _ int) string { return queryText(q) }), "\n")) {
		room -= utf8.RuneCountInString(query) + 1
		if room >= 0 {
			proposal.Queries = append(proposal.Queries, query)
		}
	}
	proposal.ID = research.NewID(append([]string{message.ID}, proposal.Queries...)...)
	earlier, _ := lo.Find(s.assignment.Run.Proposals, func(p research.Proposal) bool { return p.ID == proposal.ID })
	if earlier.Decided || len(proposal.Queries) == 0 || !s.hasPublic || !s.assignment.Attended || s.assignment.Stopping {
		return earlier.Allowed, nil
	}
	return nil, &proposal
}

// allowed returns the queries that were approved for the request in hand.
func (s *Sources) allowed() (queries []string) {
	message := s.assignment.Run.Message()
	for _, p := range s.assignment.Run.Proposals {
		if p.Message == message.ID && s.hasPublic {
			queries = append(queries, p.Allowed...)
		}
	}
	return lo.Uniq(queries)
}

// openAllowed returns what an approved query finds in public, as one document.
func (s *Sources) openAllowed(ctx context.Context, query string) (document, error) {
	q := s.query(query, Search{Limit: allowedPassages, Around: true})
	q.Public = true
	found, err := s.ask(ctx, q, false)
	return document{found, evidence.NewIndex(found.Passages)}, err
}

// Found returns what the approved queries find in public.
func (s *Sources) Found(ctx context.Context) (research.Results, error) {
	all, err := stage.Each(s.allowed(), func(_ int, query string) (research.Results, error) {
		found, err := s.openAllowed(ctx, query)
		return found.Results, err
	})
	return Merge(all...), err
}

// Unsaid returns those of the queries with a word that nobody addressed to the run, and that may therefore be private.
func (s *Sources) Unsaid(queries []string) []string {
	said := evidence.Tokens(strings.Join(append(s.typed(), s.adopted...), "\n"))
	return lo.Reject(queries, func(query string, _ int) bool { return lo.Every(said, evidence.Tokens(query)) })
}

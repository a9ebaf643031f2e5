package research

import (
	"slices"
	"strings"

	"github.com/samber/lo"
)

// MaxProposalChars is what the queries of one Proposal may come to. It is the most that a form in Slack can hold.
const MaxProposalChars = 3000

// A Proposal is searches that were written from private text, and so may go to a public provider only once a person has approved them.
// It is also the error by which a Method asks for that. The engine then waits for the decision, and calls the method again.
type Proposal struct {
	ID string `json:"id"`
	// Message is the ID of the exchange that needs the searches. It is empty for the run's own request.
	Message string `json:"message,omitempty"`
	// For is who made that request. Nobody else may decide.
	For     string   `json:"for,omitempty"`
	Queries []string `json:"queries"`
	// Allowed holds the queries as that person left them, once it is Decided. There are none if they declined.
	Decided bool     `json:"decided,omitempty"`
	Allowed []string `json:"allowed,omitempty"`
}

func (*Proposal) Error() string { return "the searches are waiting for approval" }

// OpenProposal returns the proposal that the work is waiting on, or nil.
func (r Run) OpenProposal() *Proposal {
	i := slices.IndexFunc(r.Proposals, func(p Proposal) bool { return !p.Decided })
	if i < 0 {
		return nil
	}
	return &r.Proposals[i]
}

// QueriesIn returns the distinct lines of a text that have words, without their links, which are never sent.
func QueriesIn(text string) []string {
	return lo.Uniq(lo.Compact(lo.Map(strings.Split(text, "\n"), func(line string, _ int) string { return WithoutLinks(line) })))
}

// An Attendant is a Frontend that can put a Proposal to a person. With any other, such searches are never made.
type Attendant interface {
	// Attended reports whether somebody is there to decide.
	Attended(Run) bool
}

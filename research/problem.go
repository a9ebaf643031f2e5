package research

import (
	"errors"
	"slices"
)

// A Cause is a kind of failure that people can do something about.
type Cause string

// The causes, each with what a Problem's Subject is.
const (
	CauseInput       Cause = "input"       // none; Detail is a whole sentence with the next step
	CauseEmpty       Cause = "empty"       // none: there is no topic
	CauseTooLong     Cause = "too-long"    // the limit, in characters
	CauseLargeGrid   Cause = "large-grid"  // the table's size, as rows × columns
	CauseNoEvidence  Cause = "no-evidence" // the sources searched; Detail lists the queries tried
	CauseAudience    Cause = "audience"    // none: every source is private, and none may be used where the run is
	CauseNoClaims    Cause = "no-claims"   // the document that has nothing to check
	CauseNeedsModel  Cause = "needs-model" // none: a document cannot be checked without a model
	CauseUnverified  Cause = "unverified"  // none: there was evidence, but no claim passed the check
	CauseKey         Cause = "key"         // the service that refused the key
	CauseQuota       Cause = "quota"       // the service whose account is empty
	CauseUnreachable Cause = "unreachable" // the service that is down, or keeps failing
	CauseBlocked     Cause = "blocked"     // the service that blocks or throttles us
	CauseNoModel     Cause = "no-model"    // the model that the server does not have
	CauseBadReply    Cause = "bad-reply"   // the model that refused, or whose replies cannot be used
	CauseUnreadable  Cause = "unreadable"  // the link or file
	CauseBudget      Cause = "budget"      // "tokens", "searches", "time" or "dollars": the run's cap
	CauseDailyCap    Cause = "daily-cap"   // "person" or "workspace"
	CauseNoPrice     Cause = "no-price"    // none: a dollar budget needs the model's price
	CauseCurrency    Cause = "currency"    // the words that set a cap in another currency than US dollars
	CauseCapUnread   Cause = "cap-unread"  // none: a reply limits spending, in words that code cannot read
	CauseStopped     Cause = "stopped"     // none: somebody stopped an exchange
	CauseNoReport    Cause = "no-report"   // none: there is no report to change
	CauseUnchecked   Cause = "unchecked"   // none: a refresh could read none of the sources
	CauseCrashed     Cause = "crashed"     // none: the run kept killing its worker
	CauseStore       Cause = "store"       // none: the store is down
	CauseFull        Cause = "full"        // none: the store's disk or memory is full
	CauseLost        Cause = "lost"        // none: the store came back without the run
	CauseInternal    Cause = "internal"    // none; the log has the error
)

// A Problem is an error that is safe to store and to show: it holds no secret.
type Problem struct {
	Cause   Cause  `json:"cause"`
	Subject string `json:"subject,omitempty"`
	Detail  string `json:"detail,omitempty"`
	// Skipped counts the files that were not read in the documents folder, with CauseNoEvidence.
	Skipped []Skipped `json:"skipped,omitempty"`
}

func (p *Problem) Error() string {
	text := string(p.Cause)
	for _, part := range []string{p.Subject, p.Detail} {
		if part != "" {
			text += ": " + part
		}
	}
	return text
}

// ProblemOf returns the Problem in err's chain. Any other error is internal, and its words are left out.
func ProblemOf(err error) *Problem {
	if p, ok := errors.AsType[*Problem](err); ok {
		return p
	}
	return &Problem{Cause: CauseInternal}
}

// HasCause reports whether err's chain holds a Problem with one of these causes.
func HasCause(err error, causes ...Cause) bool {
	p, ok := errors.AsType[*Problem](err)
	return ok && slices.Contains(causes, p.Cause)
}

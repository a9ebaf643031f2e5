package research

import (
	"time"

	"github.com/samber/lo"

	"dossier/research/check"
)

// An Exchange is a request made under a report, and what came of it.
// Exchanges are worked through in order, once the report is finished.
type Exchange struct {
	ID   string    `json:"id"`
	By   string    `json:"by,omitempty"`
	At   time.Time `json:"at,omitzero"`
	Text string    `json:"text,omitempty"`
	// Language is that of Text, and so of the reply, if it is not the run's.
	Language string `json:"language,omitempty"`
	// Refresh marks a refresh, which has no Text.
	Refresh bool `json:"refresh,omitempty"`
	// Scheduled marks what a watch did by itself: a refresh, or the Reply that it has paused.
	Scheduled bool `json:"scheduled,omitempty"`
	// Zone is its author's time zone, if that is known.
	Zone string `json:"zone,omitempty"`
	// Early is true if it arrived while the report was being written, and so had to wait.
	Early bool `json:"early,omitempty"`
	// Saw holds the sections as its author saw them numbered.
	Saw         []PlannedSection `json:"saw,omitempty"`
	Attachments []Attachment     `json:"attachments,omitempty"`

	// Once it is Settled, exactly one of Reply, Answer, Patch and Problem is set.
	Reply   *Reply   `json:"reply,omitempty"`
	Answer  *Answer  `json:"answer,omitempty"`
	Patch   *Patch   `json:"patch,omitempty"`
	Problem *Problem `json:"problem,omitempty"`
	Usage   Usage    `json:"usage,omitzero"`
}

// Settled reports whether the exchange has its outcome.
func (e Exchange) Settled() bool {
	return e.Reply != nil || e.Answer != nil || e.Patch != nil || e.Problem != nil
}

// A Patch says what a change, a challenge or a refresh did to the report.
// Its quotes resolve in the report's Sources.
type Patch struct {
	// Version is the report's new version, or 0 if nothing changed.
	Version  int             `json:"version,omitempty"`
	Sections []SectionChange `json:"sections,omitempty"`
	Claims   []ClaimChange   `json:"claims,omitempty"`
	// Restored is the version whose text an undo brought back.
	Restored int `json:"restored,omitempty"`
	// Gaps names what could not be read or found.
	Gaps []Gap `json:"gaps,omitempty"`

	// Reread counts the sources that a refresh read again, and Moved those of them that it found under another name.
	Reread int `json:"reread,omitempty"`
	Moved  int `json:"moved,omitempty"`
	// If a model's refresh changed anything, it says either that the report's answer changed or that only details did.
	AnswerStands  bool `json:"answer_stands,omitempty"`
	AnswerChanged bool `json:"answer_changed,omitempty"`
	// Quiet is true if none of the changes is one that a watch's owner asked to be told of.
	Quiet bool `json:"quiet,omitempty"`
}

// A Change is what happened to a section or a claim.
type Change string

// The changes.
const (
	Added   Change = "added"
	Changed Change = "changed"
	Removed Change = "removed" // of a claim: it is no longer supported
	Upheld  Change = "upheld"  // of a challenged claim: it stands
	// Unconfirmed is of a claim that stays in the report with a check.Doubt.
	Unconfirmed Change = "unconfirmed"
)

// A SectionChange is a section that was added, rewritten or removed.
type SectionChange struct {
	Change Change `json:"change"`
	ID     string `json:"id"`
	Title  string `json:"title,omitempty"`
}

// A ClaimChange is one claim as it was and as it is. Added has no Before; only it and Changed have an After.
type ClaimChange struct {
	Change Change      `json:"change"`
	Before check.Claim `json:"before,omitzero"`
	After  check.Claim `json:"after,omitzero"`
	// IsAnswer marks the sentence that opens the report, if the answer has changed.
	IsAnswer bool `json:"is_answer,omitempty"`
	// Follows is true of a change that has no quote of its own to show, because it only follows from others.
	Follows bool `json:"follows,omitempty"`
	// Against holds the new quotes for which the claim was removed or is unconfirmed, if there are any.
	Against []check.Quote `json:"against,omitempty"`
}

// Quotes returns those that show why a claim changed: the ones that it gained and the ones that it lost. With none gained, it is all.
func (c ClaimChange) Quotes() (now, was []check.Quote) {
	if c.Follows {
		return nil, nil
	}
	now, was = lo.Difference(c.After.Quotes, c.Before.Quotes)
	if c.Change != Changed || len(now) == 0 {
		return c.Claim().Quotes, nil
	}
	return now, was
}

// Claim returns the claim as it is, or as it last was.
func (c ClaimChange) Claim() check.Claim {
	if c.After.Text == "" {
		return c.Before
	}
	return c.After
}

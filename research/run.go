package research

import (
	"cmp"
	"slices"
	"time"

	"dossier/research/check"
)

// A Status is where a run stands.
type Status string

// The statuses.
const (
	Planning  Status = "planning" // the first outline, or a revision, is being made
	Reviewing Status = "reviewing"
	Working   Status = "working"
	Done      Status = "done"
	Stopped   Status = "stopped"   // while working; the Report holds what was checked, if anything
	Cancelled Status = "cancelled" // before approval
	Failed    Status = "failed"    // see Problem; EventRetry goes on
	Deleted   Status = "deleted"   // shown once, so that the frontend can clear up, then erased
)

// A Run is all that people may see of one request. It is a snapshot: the
// engine never changes one that it has handed out, and nor may its callers.
type Run struct {
	ID      string  `json:"id"`
	Request Request `json:"request"`
	Status  Status  `json:"status"`
	// Language is the script's best guess until the first outline settles it.
	Language string `json:"language"`
	// Digest is true if the method quotes rather than writes.
	Digest bool `json:"digest,omitempty"`
	// ReadPrivate is true once the run has read private text.
	ReadPrivate bool `json:"tainted,omitempty"`
	// Searched names the sources that the run searches.
	Searched []string  `json:"searched,omitempty"`
	Created  time.Time `json:"created"`
	Approved time.Time `json:"approved,omitzero"`
	Finished time.Time `json:"finished,omitzero"`
	// ApprovedBy and StoppedBy are empty if nobody had to, or did.
	ApprovedBy string `json:"approved_by,omitempty"`
	StoppedBy  string `json:"stopped_by,omitempty"`

	// Attachments are those of the request and of every later message.
	Attachments []Attachment `json:"attachments,omitempty"`
	// Outlines holds every version. Feedback[i] led, or will lead, to Outlines[i+1].
	Outlines     []Outline     `json:"outlines,omitempty"`
	Feedback     []Feedback    `json:"feedback,omitempty"`
	Perspectives []Perspective `json:"perspectives,omitempty"`
	Interviews   []Interview   `json:"interviews,omitempty"` // filled in when the report is finished

	// Report gains sections while the run is Working, and is finished once its Version is above 0.
	Report Report `json:"report,omitzero"`
	// Answer is the result of a KindAsk run, and Verdict of a KindCheck one.
	Answer  *Answer  `json:"answer,omitempty"`
	Verdict *Verdict `json:"verdict,omitempty"`
	// Reply stands in for the Answer of a conversational request that was no question.
	Reply *Reply `json:"reply,omitempty"`

	// Problem says why the run Failed, and Failures how often it has.
	Problem  *Problem `json:"problem,omitempty"`
	Failures int      `json:"failures,omitempty"`

	Watch     *Watch     `json:"watch,omitempty"`
	Exchanges []Exchange `json:"exchanges,omitempty"`
	Proposals []Proposal `json:"proposals,omitempty"`
	Shares    []Share    `json:"shares,omitempty"`

	// Receipt is what the first result cost. Usage goes on counting through later exchanges.
	Receipt Usage `json:"receipt,omitzero"`
	Usage   Usage `json:"-"`
	// Queries lists what was sent to public search providers.
	Queries []string `json:"-"`
	// Progress is known only to the run's owner.
	Progress Progress `json:"-"`
}

// Outline returns the newest outline, which is empty before the first is made.
func (r Run) Outline() Outline {
	if len(r.Outlines) == 0 {
		return Outline{}
	}
	return r.Outlines[len(r.Outlines)-1]
}

// Title is the report's, or until there is one the outline's.
func (r Run) Title() string { return cmp.Or(r.Report.Title, r.Outline().Title) }

// PendingExchange returns the index of the first exchange without an outcome, or -1.
func (r Run) PendingExchange() int {
	return slices.IndexFunc(r.Exchanges, func(e Exchange) bool { return !e.Settled() })
}

// Message returns the message that is to be dealt with next: the request itself, or under a result the pending exchange.
func (r Run) Message() Exchange {
	pending := r.PendingExchange()
	if pending >= 0 && !r.Finished.IsZero() {
		return r.Exchanges[pending]
	}
	return Exchange{By: r.Request.Requester, At: r.Created, Text: r.Request.Topic, Attachments: r.Request.Attachments}
}

// Private reports whether the run is in a private place or drew on private sources.
func (r Run) Private() bool {
	return r.Request.Place.Private || r.ReadPrivate || len(r.Attachments) > 0
}

// Progress is how far the work has come.
type Progress struct {
	Queued          int // the run's place in the queue, from 1; 0 once it is being worked on
	Turns, AllTurns int // rounds of research
	Sources         int // read so far
	Parts, AllParts int // written and checked
	// LimitedBy names the service whose rate limit holds the run up, until PausedUntil.
	LimitedBy   string
	PausedUntil time.Time
	// Unanswered names a service that has been silent for long.
	Unanswered string
	Finishing  bool // the whole report is being reviewed
}

// Feedback is one person's wish for the outline.
type Feedback struct {
	By   string `json:"by,omitempty"`
	Text string `json:"text"`
	// Meant is Text with titles for numbers, if its author saw another outline than the one that it is applied to.
	Meant string `json:"meant,omitempty"`
	// Applied is when its outline was made.
	Applied time.Time `json:"applied,omitzero"`
	// Undone marks feedback that was taken back, and the request to do so.
	Undone bool `json:"undone,omitempty"`
}

// Wish returns the words to plan by, which are none once the feedback is undone.
func (f Feedback) Wish() string {
	if f.Undone {
		return ""
	}
	return cmp.Or(f.Meant, f.Text)
}

// A Shape is the form of report that a request calls for.
type Shape string

// The shapes.
const (
	Article    Shape = "article"
	Comparison Shape = "comparison" // it has a table, and its summary is a recommendation
	Briefing   Shape = "brief"      // short
)

// An Outline is a report's plan. The summary is not in it: every report gets one.
type Outline struct {
	Version  int              `json:"version"` // from 1
	Title    string           `json:"title"`
	Shape    Shape            `json:"shape"`
	Words    int              `json:"words"` // of the whole report
	Sections []PlannedSection `json:"sections"`
	// Assumptions say how the planner read the request, and Questions what it would like to know. Neither holds up the work.
	Assumptions []string `json:"assumptions,omitempty"`
	Questions   []string `json:"questions,omitempty"`
	// Refused says why the latest feedback could not be followed, if it could not.
	Refused *Problem `json:"refused,omitempty"`
	// Vague is true if the request says too little to plan by. The Questions then come first, and no research runs ahead.
	Vague bool `json:"vague,omitempty"`
	// ReadPrivate is true if the planner saw private text. Its words then go to no public provider.
	ReadPrivate bool     `json:"tainted,omitempty"`
	Estimate    Estimate `json:"estimate"`
}

// A PlannedSection is one entry of an outline.
type PlannedSection struct {
	// ID lasts through revisions for as long as the section is unchanged.
	ID    string `json:"id"`
	Title string `json:"title"`
	// Description is the question that the section must answer.
	Description string `json:"description"`
	// Research is false for a section that needs only what is found for the others.
	Research bool `json:"research"`
	// Grid is set if the section is a table that is researched cell by cell.
	Grid *Grid `json:"grid,omitempty"`
}

// An Estimate is a rough forecast of the work after approval. USD is 0 if no price is known.
type Estimate struct {
	Time   time.Duration `json:"time"`
	Tokens int           `json:"tokens"`
	USD    float64       `json:"usd,omitempty"`
	// Allowances are the rate limits that were reckoned with. Slowed is true if
	// they set the time, and ReadsLess if the report will rest on less reading for their sake.
	Allowances Allowances `json:"allowances,omitzero"`
	Slowed     bool       `json:"slowed,omitempty"`
	ReadsLess  bool       `json:"reads_less,omitempty"`
}

// A Perspective is one interviewer's angle on the topic.
type Perspective struct {
	Name  string `json:"name"`
	Focus string `json:"focus"`
	// Private marks the interview that a mixed run holds with its private
	// sources. It has no focus, and a name only if it is with one server alone.
	Private bool `json:"private,omitempty"`
}

// An Interview is one perspective's questions and their cited answers.
type Interview struct {
	Perspective Perspective `json:"perspective"`
	Turns       []Turn      `json:"turns"`
	// Failed is true if an error ended it early.
	Failed bool `json:"failed,omitempty"`
}

// A Turn is a question and its answer, which has had the mechanical check only and is never evidence.
type Turn struct {
	Question string        `json:"question"`
	Answer   []check.Claim `json:"answer"`
}

// A Share is the report posted into another channel.
type Share struct {
	ID      string    `json:"id"`
	By      string    `json:"by"`
	At      time.Time `json:"at"`
	Channel string    `json:"channel"`
	Note    string    `json:"note,omitempty"`
	// Report is the version that was shared. Later patches do not reach it.
	Report Report `json:"report"`
}

// Spent is what the first result cost, or what has been spent toward one.
func (r Run) Spent() Usage { return cmp.Or(r.Receipt, r.Usage) }

// CapUnread reports whether the outline answers a cap on spending that could not be read. Only a person may approve such a one.
func (o Outline) CapUnread() bool { return o.Refused != nil && o.Refused.Cause == CauseCapUnread }

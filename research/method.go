package research

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/samber/lo"

	"dossier/research/check"
	"dossier/research/evidence"
)

// A Method is a way to research. The engine calls it with one Assignment for each stretch of work,
// and after a crash or a retry calls it again from the start: whatever costs money must go through Journal.Step.
type Method interface {
	// Accept returns a *Problem if the method cannot do what a request asks.
	Accept(Request) error
	// Approach says how a new run will be worked on. It is given only the Request and the Clearance.
	Approach(Assignment) Approach
	// Plan makes the next outline: the first, or the one that the oldest unheard feedback calls for.
	Plan(context.Context, Assignment) (Plan, error)
	// Prepare does whatever may come before prose while people read the outline, or before there is one.
	Prepare(context.Context, Assignment) error
	// Report takes an approved outline to a report. If the Assignment is Stopping, it returns what is checked already.
	Report(context.Context, Assignment) (Outcome, error)
	// Answer answers the run's question, and Verdict rules on its claim.
	Answer(context.Context, Assignment) (Outcome, error)
	Verdict(context.Context, Assignment) (Outcome, error)
	// Amend deals with the run's PendingExchange. Its outcome is an Answer, a Reply, or a Patch with the Report that results.
	Amend(context.Context, Assignment) (Outcome, error)
}

// A Rationed method knows how many reports its models' rate limits have room for.
type Rationed interface {
	// ReportsAtOnce returns how many can be written side by side within the cap on time, or 0 for any number. The rest queue.
	ReportsAtOnce(timeCap time.Duration) int
}

// A Listener is a Method that understands stops and caps in words that Recognise and CapIn do not know.
type Listener interface {
	// IntentOf is asked about feedback, and about each message that would otherwise wait for the work under way.
	IntentOf(ctx context.Context, a Assignment, message string) (Intent, error)
	// CapIn is as the function, for the topic of a request that MayNameCap.
	CapIn(context.Context, Assignment) (SpokenCap, error)
}

// An Approach is what people are told of a run before any work is done.
type Approach struct {
	Sources []string // the names of those that will be searched
	Digest  bool     // the result will be quotes
}

// An Assignment is all that a Method is given.
type Assignment struct {
	Run     Run // as it stood when the work began
	Memory  Memory
	Journal Journal
	// Clearance says which private sources the run's place may read.
	Clearance Clearance
	// Tokens, USD and Time are the most that the work may spend, so that a method can fit itself to them.
	Tokens int
	USD    float64
	Time   time.Duration
	// Stopping is true after somebody pressed Stop. Every step that is not stored yet then fails with CauseStopped.
	Stopping bool
	// Attended is true if a person can be asked to approve a Proposal.
	Attended bool
	// Open reads one of the run's attachments.
	Open func(context.Context, Attachment) (evidence.Document, error)
	// Shared returns the shared report that a Card names, and whether its run read private text.
	Shared func(context.Context, Card) (report Report, private bool, err error)
	// Earlier returns the runs that the request follows, less any that have been deleted or have no answer.
	// With wait, it first gives those that are still at work some time to finish.
	Earlier func(ctx context.Context, wait bool) ([]Run, error)
}

// A Plan is an outline, with the language that its planner settled on, if it did.
type Plan struct {
	Outline  Outline
	Language string
}

// An Outcome is what a stretch of work came to. The engine stores it in one write.
type Outcome struct {
	Report     *Report
	Interviews []Interview
	Answer     *Answer
	Verdict    *Verdict
	Patch      *Patch
	Reply      *Reply
	Memory     Memory // the whole of it, as it is from now on
}

// A Journal is how a Method stores its work and tells of its progress. It is safe for concurrent use.
type Journal interface {
	// Step returns the JSON stored for a stage and these inputs, or else calls do and stores its result.
	// Callers that ask at the same time share one attempt.
	Step(ctx context.Context, stage string, inputs any, do func(context.Context) (any, error)) ([]byte, error)
	// Release shows the checked sections of a report that is not finished yet.
	Release(Report, Memory) error
	// Introduce shows who will hold the interviews.
	Introduce([]Perspective) error
	// Advance changes the progress that people see.
	Advance(func(*Progress))

	// MarkPrivate must be called before private text is handed to anyone,
	// so that the mark is stored no later than anything made from that text.
	MarkPrivate()
	ReadPrivate() bool
	// NoteQuery records what is sent to a public provider, and Queries lists all of that.
	NoteQuery(text string)
	Queries() []string
}

// ErrNotApproved holds back work that can wait until the outline is approved. A Method just returns it.
var ErrNotApproved = errors.New("the allowance before approval is spent")

// Memory is what outlasts a run's steps, for the requests that people make under its result.
type Memory struct {
	// Passages are those that stored claims cite.
	Passages []evidence.Passage
	// Seen holds the sentences that the sources had when the report was written or refreshed, so that a refresh knows what is new.
	Seen evidence.Fingerprints
	// SeenInPart is true if Seen lacks much of what the cited sources said, as it does for a report of the first release.
	SeenInPart bool
	// Retired holds the IDs of passages that a correction superseded. No model is shown them again.
	Retired []string
	// Retried holds the IDs of new passages whose edits failed the check. The next refresh tries them once more, and no later one.
	Retried []string
}

// Keeping returns the memory with those of the passages that the claims cite.
func (m Memory) Keeping(claims []check.Claim, passages []evidence.Passage) Memory {
	m.Passages = evidence.Distinct(m.Passages, check.Cited(claims, passages))
	return m
}

// Current leaves out the passages that are retired.
func (m Memory) Current(passages []evidence.Passage) []evidence.Passage {
	return lo.Reject(passages, func(p evidence.Passage, _ int) bool { return slices.Contains(m.Retired, p.ID) })
}

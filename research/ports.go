package research

import (
	"context"
	"errors"
	"time"

	"github.com/samber/lo"

	"dossier/research/evidence"
)

// A Library is all the sources that the operator has configured, as one Source. It asks those that a query may reach,
// and one provider's failure is only a gap while another answers.
type Library interface {
	Source
	// Providers names the public providers, and the private ones.
	Providers() (public, private []string)
	// Access returns the rules on a private provider.
	Access(provider string) Access
	// Read fetches a link that a person gave.
	Read(ctx context.Context, url string) (evidence.Document, error)
	// Recall returns all the passages of a source that a search has just found, if they can be had without asking any service.
	Recall(ctx context.Context, s evidence.Source) []evidence.Passage
	// ChangedSince returns the files of the documents folder that were written after a time, newest first.
	ChangedSince(ctx context.Context, since time.Time) ([]evidence.Source, error)
}

// ErrGone means that a source no longer exists, as opposed to being out of reach.
var ErrGone = errors.New("the source is gone")

// ErrNoSuchPage means that nothing is at an address today. Its page may have moved, or may come back.
var ErrNoSuchPage = errors.New("no such page")

// A Query is one search.
type Query struct {
	Text     string
	Language string // of Text
	// Focus is what is wanted of the pages found. It ranks their passages, and goes to no provider.
	Focus string
	Sites []string
	// Since, if it is set, leaves out sources that are dated before this day (YYYY-MM-DD).
	Since string `json:",omitempty"`
	// Public and Private say which providers may see the query.
	Public, Private bool
	// Withheld names the private providers that may not see it even so.
	Withheld []string `json:",omitempty"`
	// Entity says that Text probably names one thing, which an encyclopaedia has a page for.
	Entity bool
	// Optional lets a rationed provider answer from what it has already read, rather than wait.
	Optional bool
	// Fresh passes over cached results and pages.
	Fresh bool
	// Whole has a small private provider read whole: one whose whole contents are no more than Limit
	// passages returns all of them (matches first, the rest in document order). A larger one answers as usual.
	// If public providers are asked too, their passages come on top of these.
	Whole bool
	// Around also asks for the passages that stand next to the best ones in their documents.
	Around bool
	// FollowLinks also reads a few pages that the best ones link to.
	FollowLinks bool `json:",omitempty"`
	Limit       int  // of passages
}

// A Layout is how a page is organised.
type Layout struct {
	Title    string   `json:"title"`
	Headings []string `json:"headings"`
}

// Results are what a search found.
type Results struct {
	Passages []evidence.Passage `json:"passages,omitempty"` // best first, with no source crowding out the rest
	Around   []evidence.Passage `json:"around,omitempty"`   // the neighbours of the best, if the query asked for them
	Layouts  []Layout           `json:"layouts,omitempty"`  // of the best documents
	Gaps     []Gap              `json:"gaps,omitempty"`     // providers that failed, files that could not be read
	// Skipped counts what was not read in the documents folder. It is worth telling only if nothing is found.
	Skipped []Skipped `json:"skipped,omitempty"`
}

// MergeResults takes from each result in turn, so that the best of each comes first.
func MergeResults(all ...Results) (merged Results) {
	var passages [][]evidence.Passage
	var layouts [][]Layout
	for _, r := range all {
		passages = append(passages, r.Passages)
		layouts = append(layouts, r.Layouts)
		merged.Around = evidence.Distinct(merged.Around, r.Around)
		merged.Skipped = lo.Ternary(r.Skipped != nil, r.Skipped, merged.Skipped)
		merged.Gaps = MergeGaps(merged.Gaps, r.Gaps)
	}
	merged.Passages = evidence.Distinct(lo.Interleave(passages...))
	merged.Layouts = lo.UniqBy(lo.Interleave(layouts...), func(l Layout) string { return l.Title })
	return merged
}

// A Frontend is how people see a run and act on it: Slack, or a terminal.
// Only a run's owner calls it about that run.
type Frontend interface {
	// Name is what a Request calls this frontend. It is stored, and so must never change.
	Name() string
	// Admit vets an event before it is applied, and may complete it (a
	// Request's Place). If it refuses, it tells the sender why. run is empty
	// but for its ID at EventStart, whose refusal erases the run. After an
	// error the event is offered again.
	Admit(ctx context.Context, run Run, event *Event) (bool, error)
	// Show brings what people see into line with run. Calls never overlap, and
	// states in between may be skipped. It is called again after an error,
	// and after the time that it returns, if that is not 0: work that it put off.
	Show(ctx context.Context, run Run, ledger Ledger) (again time.Duration, err error)
	// Open reads an attachment.
	Open(ctx context.Context, a Attachment) (evidence.Document, error)
}

// A Gatekeeper is a Frontend whose runs have a Place. Without one, such a run reads only what is for everyone.
type Gatekeeper interface {
	// Clear says what a run may read now. It is asked before every task, since audiences and memberships change.
	Clear(ctx context.Context, run Run) (Clearance, error)
}

// An Alerter is a Frontend that can tell a run's people of a problem while the store takes no writes.
// Its run waits for a full store to have room. The run of any other Frontend ends with ErrFull.
type Alerter interface {
	// Alert writes nothing to the store or the ledger, and may overlap with Show. run is empty but for its ID if it has not begun.
	Alert(ctx context.Context, run Run, ledger Ledger, problem *Problem)
}

// A Ledger is a frontend's own record of one run. It is stored with the run and fenced like it.
type Ledger interface {
	// Get returns nil for a key that was never Put.
	Get(key string) []byte
	Put(ctx context.Context, key string, value []byte) error
	// Link makes Store.Lookup find the run by a name, such as its thread's.
	Link(ctx context.Context, name string) error
	// Held asks the store whether this worker still owns the run, and returns ErrLeaseLost if not.
	Held(ctx context.Context) error
}

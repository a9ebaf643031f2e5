package engine

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/journal"
)

// A Refusal says why a run's state does not allow an event. A frontend words it for the sender.
type Refusal string

// The refusals.
const (
	Allowed         Refusal = ""
	UnknownEvent    Refusal = "unknown-event"
	WasCancelled    Refusal = "cancelled"
	AlreadyApproved Refusal = "already-approved"
	NeedsRetry      Refusal = "needs-retry"
	OutlineComing   Refusal = "outline-coming"
	OutlineOld      Refusal = "outline-old"
	TooLateToCancel Refusal = "too-late-to-cancel"
	NotRunning      Refusal = "not-running"
	NotFailed       Refusal = "not-failed"
	NoReportYet     Refusal = "no-report-yet"
	Refreshing      Refusal = "refreshing"
	AlreadyDecided  Refusal = "already-decided"
	NotYourSearches Refusal = "not-your-searches"
	NotDue          Refusal = "not-due"
	NoWatch         Refusal = "no-watch"
	NotTheWatcher   Refusal = "not-the-watcher"
	NotTheRequester Refusal = "not-the-requester"
)

// A transition is what one kind of event needs of a run, and what it does to it.
type transition struct {
	// refuse is nil if every state allows the event.
	refuse func(research.Run, research.Event) Refusal
	apply  func(r *journal.Record, e research.Event, spent research.Usage)
}

// transitions is the one table of states. The only other changes of status are the ends of tasks, in tasks.go.
var transitions = map[research.EventKind]transition{
	research.EventStart:   {nil, begin},
	research.EventRevise:  {nil, revise},
	research.EventApprove: {refuseApproval, approve},
	research.EventMessage: {nil, addExchange},
	research.EventRefresh: {refuseRefresh, addExchange},
	research.EventAllow:   {refuseAllowing, allow},
	research.EventStop:    {refuseStop, stop},
	research.EventRetry:   {refuseRetry, retry},
	research.EventShare:   {refuseWithoutReport, share},
	research.EventExport:  {refuseWithoutReport, export},
	research.EventDelete:  {refuseDeletion, erase},
	research.EventWatch:   {refuseOrder, followButton},
	research.EventDue:     {refuseDue, fire},
	research.EventLook:    {},
}

// Interpret says what typed words mean in a run's present state: feedback, approval, a stop, a request, or nothing.
func Interpret(run research.Run, e research.Event) research.Event {
	isReport := run.Request.Kind == research.KindResearch
	underReview := isReport && run.Approved.IsZero() && run.Status != research.Cancelled
	empty := strings.TrimSpace(e.Text) == "" && len(e.Attachments) == 0
	intent := research.Recognise(e.Text)
	switch {
	case e.Kind == research.EventRevise && !underReview: // the form was open while somebody else approved
		e.Kind = research.EventMessage
		e.Addressed = true
	case e.Kind != research.EventMessage:
	case empty || !e.Addressed && !overhears(run, e):
		e.Kind = research.EventLook
	case intent == research.IntentStop:
		e.Kind = research.EventStop
	case intent == research.IntentNothing && len(e.Attachments) == 0 && (!underReview || !research.IsApproval(e.Text)):
		e.Kind = research.EventLook
	case isReport && research.IsApproval(e.Text) && run.Finished.IsZero():
		e.Kind = research.EventApprove
		e.Version = len(run.Outlines)
	case underReview:
		e.Kind = research.EventRevise
	}
	return e
}

// overhears reports whether a reply in a run's thread counts although it does not address the bot. Under an outline all do. While
// the work goes on a stop does, and so does feedback that was being typed when somebody approved.
func overhears(run research.Run, e research.Event) bool {
	underWay := run.Finished.IsZero() || run.PendingExchange() >= 0
	switch {
	case underWay && research.Recognise(e.Text) == research.IntentStop:
		return true
	case run.Request.Kind != research.KindResearch || run.Request.AutoApprove || run.Status == research.Cancelled:
		return false
	}
	return run.Approved.IsZero() || e.At.Before(run.Approved.Add(typingTime)) && (run.Finished.IsZero() || e.At.Before(run.Finished))
}

// Refuse says why a run does not allow an event that has been through Interpret, or returns Allowed.
func Refuse(run research.Run, e research.Event) Refusal {
	t, known := transitions[e.Kind]
	switch {
	case !known:
		return UnknownEvent
	case e.Kind == research.EventLook:
		return Allowed
	case run.Status == research.Deleted, run.Status == research.Cancelled && e.Kind != research.EventDelete:
		return WasCancelled
	case t.refuse == nil:
		return Allowed
	}
	return t.refuse(run, e)
}

func when(condition bool, r Refusal) Refusal {
	if condition {
		return r
	}
	return Allowed
}

func refuseApproval(run research.Run, e research.Event) Refusal {
	return cmp.Or(
		when(!run.Approved.IsZero(), AlreadyApproved),
		when(run.Status == research.Failed, NeedsRetry),
		when(run.Status != research.Reviewing, OutlineComing),
		when(e.Version != len(run.Outlines), OutlineOld))
}

// refuseStop tells an outline's Cancel button, which carries its version, from a plain stop.
func refuseStop(run research.Run, e research.Event) Refusal {
	return cmp.Or(
		when(e.Version > 0 && !run.Approved.IsZero(), TooLateToCancel),
		when(!run.Finished.IsZero() && run.PendingExchange() < 0, NotRunning))
}

func refuseRetry(run research.Run, _ research.Event) Refusal {
	return when(run.Status != research.Failed, NotFailed)
}

func refuseWithoutReport(run research.Run, _ research.Event) Refusal {
	return when(run.Report.Version == 0, NoReportYet)
}

func refuseRefresh(run research.Run, e research.Event) Refusal {
	underWay := slices.ContainsFunc(run.Exchanges, func(x research.Exchange) bool { return x.Refresh && !x.Scheduled && !x.Settled() })
	return cmp.Or(refuseWithoutReport(run, e), when(underWay, Refreshing))
}

func refuseDeletion(run research.Run, e research.Event) Refusal {
	return when(e.By != run.Request.Requester && run.Request.Kind != research.KindNote, NotTheRequester)
}

func begin(r *journal.Record, e research.Event, _ research.Usage) {
	r.Request = *e.Request
	r.Created = e.At
	r.Attachments = r.Request.Attachments
	guess, _ := evidence.GuessLanguage(research.WithoutLinks(r.Request.Topic))
	r.Language = cmp.Or(r.Request.Language, guess)
	switch r.Request.Kind {
	case research.KindResearch:
		r.Status = research.Planning
	case research.KindNote:
		conclude(r, research.Usage{})
	default:
		r.Status = research.Working
	}
}

func revise(r *journal.Record, e research.Event, _ research.Usage) {
	r.Feedback = append(r.Feedback, feedbackOf(r, e))
	r.Status = research.Planning
	r.Problem = nil
}

func approve(r *journal.Record, e research.Event, _ research.Usage) {
	r.Status = research.Working
	r.Approved = e.At
	r.ApprovedBy = e.By
}

func addExchange(r *journal.Record, e research.Event, _ research.Usage) {
	if !r.Finished.IsZero() { // Searches that nobody decides on must not hold up the thread for good.
		declineSearches(r)
	}
	if e.Kind == research.EventRefresh || strings.TrimSpace(e.Text) != "" {
		r.Exchanges = append(r.Exchanges, exchangeOf(r, e))
	}
}

func stop(r *journal.Record, e research.Event, spent research.Usage) {
	declineSearches(r)
	for i, exchange := range r.Exchanges {
		switch {
		case exchange.Settled():
		case stopID(exchange) == e.ID:
			r.Exchanges[i].Reply = &research.Reply{Intent: research.IntentStop}
		default:
			r.Exchanges[i].Problem = &research.Problem{Cause: research.CauseStopped}
		}
	}
	if !r.Finished.IsZero() {
		r.Baseline = spent
		return
	}
	r.StoppedBy = e.By
	r.Problem = nil
	if r.Request.Kind == research.KindResearch && r.Approved.IsZero() {
		r.Status = research.Cancelled
		return
	}
	// The method runs once more, unable to pay for anything, and so gathers what is already checked.
	r.Status = research.Working
	r.Stopping = true
}

func retry(r *journal.Record, _ research.Event, spent research.Usage) {
	r.Problem = nil
	r.Baseline = spent
	switch {
	case r.Request.Kind != research.KindResearch || !r.Approved.IsZero():
		r.Status = research.Working
	case len(r.Outlines) > len(r.Feedback):
		r.Status = research.Reviewing
	default:
		r.Status = research.Planning
	}
	if len(r.Report.Sections) == 0 {
		r.Report = research.Report{}
	}
}

func share(r *journal.Record, e research.Event, _ research.Usage) {
	r.Shares = append(r.Shares, research.Share{ID: e.ID, By: e.By, At: e.At, Channel: e.Channel, Note: e.Text, Report: r.Report})
}

// export needs no work, so its exchange is settled at once. The frontend makes the files.
func export(r *journal.Record, e research.Event, _ research.Usage) {
	r.Exchanges = append(r.Exchanges, research.Exchange{ID: e.ID, By: e.By, At: e.At, Reply: &research.Reply{Intent: research.IntentExport}})
}

func erase(r *journal.Record, _ research.Event, _ research.Usage) { r.Status = research.Deleted }

// conclude marks the end of the run's first result.
func conclude(r *journal.Record, spent research.Usage) {
	r.Status = research.Done
	if r.Stopping {
		r.Status = research.Stopped
	}
	r.Stopping = false
	r.Finished = time.Now()
	r.Receipt = spent
	r.Baseline = spent
}

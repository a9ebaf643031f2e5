package engine

import (
	"errors"
	"time"

	"dossier/research"
	"dossier/research/journal"
	"dossier/research/stage"
)

// admitPatience is how long an event that the frontend cannot vet may hold up those behind it. It outlasts most outages of Slack.
const admitPatience = 10 * time.Minute

// errTryLater marks an event that is not at fault, and must be offered again.
var errTryLater = errors.New("the event cannot be applied yet")

func frontendOf(inbox [][]byte) string {
	if len(inbox) == 0 {
		return ""
	}
	start, err := journal.DecodeEvent(inbox[0])
	if err != nil || start.Request == nil {
		return ""
	}
	return start.Request.Frontend
}

// readInbox applies the new events in order, and reports whether it got through them all.
// An event that can never be applied is skipped, so that it cannot keep a stop or a deletion from the run.
func (o *owner) readInbox() bool {
	ctx := o.journal.Context()
	inbox, err := o.engine.config.Store.Inbox(ctx, o.lease.Run, o.journal.Record().Applied)
	for i := 0; err == nil && i < len(inbox) && !o.refused; i++ {
		err = o.receive(inbox[i])
		holdsUpOthers := i+1 < len(inbox) && o.journal.Record().Status != "" && time.Since(o.failingSince) > admitPatience
		if err != nil && ctx.Err() == nil && (!errors.Is(err, errTryLater) || holdsUpOthers) {
			o.log.Error("skipped an event that cannot be applied", "error", err)
			err = o.skip()
		}
	}
	if err != nil && ctx.Err() == nil {
		o.log.Warn("cannot apply an event yet", "error", err)
	}
	return err == nil
}

// skip passes over the next event. If that is the request itself, there is no run.
func (o *owner) skip() error {
	o.failingSince = time.Time{}
	if o.journal.Record().Status == "" {
		o.refused = true
		return nil
	}
	return o.update(func(r *journal.Record) { r.Applied++ }, nil)
}

func (o *owner) receive(data []byte) (err error) {
	defer stage.Recover(&err)
	event, err := journal.DecodeEvent(data)
	if err != nil {
		return err
	}
	event = o.engine.timed(event)
	before := o.journal.Record()
	if (before.Status == "") != (event.Kind == research.EventStart && event.Request != nil) {
		return errors.New("a run's first event, and no other, must carry its request")
	}
	admitted, err := o.frontend.Admit(o.journal.Context(), o.display.snapshot(), &event)
	var approach research.Approach
	if err == nil && admitted && event.Kind == research.EventStart {
		approach, err = o.approach(*event.Request)
	}
	if err != nil {
		if o.failingSince.IsZero() {
			o.failingSince = time.Now()
		}
		return errors.Join(errTryLater, err)
	}
	if !admitted {
		return o.skip()
	}
	o.failingSince = time.Time{}

	run := o.journal.Run() // a task may have moved it on while the frontend was asked
	event = Interpret(run, event)
	if Refuse(run, event) != Allowed {
		event.Kind = research.EventLook
	}
	notes, err := o.engine.notesFor(o.journal.Context(), run.Request, event)
	if err != nil {
		return errors.Join(errTryLater, err)
	}
	if err := o.makeWayFor(event, run); err != nil {
		return err
	}
	return o.update(func(r *journal.Record) {
		r.Applied++
		if event.Kind == research.EventLook {
			r.Dormant = before.Dormant
			return
		}
		r.Attachments = append(r.Attachments, event.Attachments...)
		if o.takeCap(r, &event) {
			transitions[event.Kind].apply(r, event, o.journal.Spending().Usage)
		}
		if event.Kind == research.EventStart || event.Kind == research.EventApprove {
			r.Request.Notes = notes
		}
		if event.Kind == research.EventStart {
			r.Searched = approach.Sources
			r.Digest = approach.Digest
		}
	}, nil)
}

// makeWayFor ends the work that an event overtakes.
func (o *owner) makeWayFor(event research.Event, run research.Run) error {
	ends := event.Kind == research.EventStop || event.Kind == research.EventDelete
	if ends || run.Status == research.Failed && event.Kind != research.EventLook {
		o.haltTasks()
	}
	foundNothing := run.Problem != nil &&
		research.HasCause(run.Problem, research.CauseNoEvidence, research.CauseAudience, research.CauseUnverified, research.CauseUnreadable)
	if event.Kind == research.EventRetry && foundNothing {
		return o.journal.DeleteSteps() // going on from stored emptiness would only fail again
	}
	return nil
}

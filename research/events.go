package research

import (
	"cmp"
	"slices"
	"strings"

	"dossier/research/evidence"
)

// readInbox applies the new events in order, and reports whether it got through them all.
func (j *job) readInbox() bool {
	inbox, err := j.config.Store.Inbox(j.ctx, j.lease.Run, j.record().Applied)
	for i := 0; err == nil && i < len(inbox) && !j.refused; i++ {
		err = j.receive(inbox[i])
	}
	if err != nil && j.ctx.Err() == nil {
		j.log.Warn("cannot apply an event yet", "error", err)
	}
	return err == nil
}

func (j *job) receive(data []byte) (err error) {
	defer recovered(&err)
	var event Event
	if err := decode(data, &event); err != nil {
		return err
	}
	admitted, err := j.face.Admit(j.ctx, j.snapshot(), &event)
	if err != nil {
		return err
	}
	if !admitted {
		if j.refused = event.Kind == EventStart; j.refused {
			return nil
		}
		event.Kind = EventLook
	}
	rec := j.record()
	event = rec.interpret(event)
	if event.Kind == EventStop || event.Kind == EventDelete || rec.Status == Failed && event.Kind != EventLook {
		j.halt()
	}
	if event.Kind == EventRetry && isCause(rec.Problem, CauseNoEvidence, CauseUnverified, CauseUnreadable) {
		// Going on from stored emptiness would only fail again.
		j.given.opened.Clear()
		if err := j.put(j.sweep()); err != nil {
			return err
		}
	}
	return j.update(func(r *record) {
		r.Applied++
		r.Dormant = rec.Dormant && event.Kind == EventLook
		j.apply(r, event)
	})
}

// interpret says what an event means in the run's present state. One that means nothing becomes EventLook.
func (r *record) interpret(e Event) Event {
	underReview := r.Request.Kind == KindResearch && r.Approved.IsZero() && r.Status != Cancelled
	if e.Kind == EventMessage {
		switch heard := underReview || e.Addressed; {
		case !heard || strings.TrimSpace(e.Text) == "" && len(e.Attachments) == 0:
			e.Kind = EventLook
		case isStop(e.Text):
			e.Kind = EventStop
		case r.Request.Kind == KindResearch && IsApproval(e.Text):
			e.Kind, e.Version = EventApprove, len(r.Outlines)
		case underReview:
			e.Kind = EventRevise
		}
	}
	valid := r.Status != Cancelled
	switch e.Kind {
	case EventRevise:
		if !underReview { // the modal was open while somebody else approved
			e.Kind = EventMessage
		}
	case EventApprove:
		valid = r.Status == Reviewing && e.Version == len(r.Outlines)
	case EventRetry:
		valid = r.Status == Failed
	case EventShare, EventRefresh:
		valid = r.Report.Version > 0
	case EventDelete:
		valid = e.By == r.Request.Requester
	}
	if !valid || r.Status == Deleted {
		e.Kind = EventLook
	}
	return e
}

func (j *job) apply(r *record, e Event) {
	if e.Kind != EventLook {
		r.Attachments = append(r.Attachments, e.Attachments...)
	}
	switch e.Kind {
	case EventStart:
		j.begin(r, e)
	case EventRevise:
		r.Feedback = append(r.Feedback, Feedback{By: e.By, Text: e.Text})
		r.Status, r.Problem = Planning, nil
	case EventApprove:
		r.Status, r.Approved, r.ApprovedBy = Working, e.At, e.By
	case EventMessage:
		if strings.TrimSpace(e.Text) != "" {
			r.Exchanges = append(r.Exchanges, Exchange{ID: e.ID, By: e.By, Text: e.Text, Early: r.Finished.IsZero()})
		}
	case EventRefresh:
		if !slices.ContainsFunc(r.Exchanges, func(x Exchange) bool { return x.Refresh && !x.Settled() }) {
			r.Exchanges = append(r.Exchanges, Exchange{ID: e.ID, By: e.By, Refresh: true})
		}
	case EventStop:
		r.stop(e.By, j.readBooks().Usage)
	case EventRetry:
		r.retry(j.readBooks().Usage)
	case EventShare:
		r.Shares = append(r.Shares, Share{ID: e.ID, By: e.By, At: e.At, Channel: e.Channel, Note: e.Text, Report: r.Report})
	case EventDelete:
		r.Status = Deleted
	}
}

func (j *job) begin(r *record, e Event) {
	request := *e.Request
	guess, _ := evidence.GuessLanguage(withoutLinks(request.Topic))
	r.Request, r.Created, r.Attachments = request, e.At, request.Attachments
	r.Language, r.Digest = cmp.Or(request.Language, guess), j.config.Author.Verbatim()
	r.Searched = slices.Concat(j.providers(r))
	if r.Status = Working; request.Kind == KindResearch {
		r.Status = Planning
	}
}

func (r *record) stop(by string, spent Usage) {
	for i := range r.Exchanges {
		if !r.Exchanges[i].Settled() {
			r.Exchanges[i].Problem = errStopped
		}
	}
	switch {
	case !r.Finished.IsZero():
		r.Baseline = spent
	case r.Request.Kind == KindResearch && r.Approved.IsZero():
		r.Status, r.StoppedBy, r.Problem = Cancelled, by, nil
	default:
		r.Status, r.StoppedBy, r.Problem, r.Stopping = Working, by, nil, true
	}
}

func (r *record) retry(spent Usage) {
	r.Problem, r.Baseline = nil, spent
	if len(r.Report.Sections) == 0 {
		r.Report, r.Released = Report{}, nil
	}
	switch {
	case r.Request.Kind != KindResearch || !r.Approved.IsZero():
		r.Status = Working
	case len(r.Outlines) > len(r.Feedback):
		r.Status = Reviewing
	default:
		r.Status = Planning
	}
}

package thread

import (
	"context"
	"errors"
	"time"

	"dossier/bot/api"
	"dossier/research"
)

// A late write is one by a worker that has lost the run. Slack knows nothing of leases, so a write can slip
// through between the check of the lease and the call. The old owner reports it, and the new one undoes it.

// lateArrival is how long a write may still take effect after its sender has given up on it.
const lateArrival = 5 * time.Second

// reportLateWrite tells the run's new owner of this pass's last write, if the lease has turned out to be lost.
func (p *pass) reportLateWrite(cause error) {
	cause = errors.Join(cause, context.Cause(p.ctx))
	if p.lastWritten == "" || !errors.Is(cause, research.ErrLeaseLost) || errors.Is(cause, research.ErrRunLost) {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(p.ctx), lateArrival)
	defer cancel()
	err := p.Runs.Send(ctx, p.run.ID, research.Event{Kind: research.EventLook, Text: p.lastWritten})
	ts := p.Timestamp(p.lastWritten)
	if errors.Is(err, research.ErrNotFound) && ts != "" { // The run was deleted, so it has no owner to tell.
		err = p.Slack.Delete(ctx, p.Slots[p.lastWritten].Channel, ts)
	}
	if api.UnlessRefused(err) != nil {
		p.Log.Warn("a message may be doubled or out of date", "run", p.run.ID, "post", p.lastWritten, "error", err)
	}
}

// Observe must be shown each of a run's events, since some of them report late writes.
func (r *Reconciler) Observe(run string, event research.Event) {
	if event.Kind == research.EventLook && event.Text != "" {
		r.lateWrites.Store(api.Tag{Run: run, Post: event.Text}, true)
	}
}

// scheduleRechecks has each post with a late write looked at now, and again in case the write was still on its way.
func (p *pass) scheduleRechecks() {
	for key, s := range p.Slots {
		_, reported := p.lateWrites.LoadAndDelete(p.tag(key))
		if reported {
			s.Rechecks = []time.Time{time.Now(), time.Now().Add(lateArrival)}
		}
	}
}

// recheck, when it is due, deletes any second copy of a post and has the first one written again.
func (p *pass) recheck(key string, s *slot) error {
	for ; len(s.Rechecks) > 0; s.Rechecks = s.Rechecks[1:] {
		if time.Now().Before(s.Rechecks[0]) {
			return api.Later(time.Until(s.Rechecks[0]))
		}
		s.Hash = ""
		if s.Reposted && !s.Unanswered {
			if err := p.findPosted(key, s); err != nil {
				return err
			}
		}
	}
	return nil
}

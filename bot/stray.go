package bot

import (
	"context"
	"errors"
	"time"

	"dossier/research"
)

// lateArrival is how long after it was given up on that a write may still land.
const lateArrival = 5 * time.Second

// A stray is a write to a post by a worker that had lost the run. Slack takes
// no fence, so one can slip through between the check of the lease and the call.
type stray struct{ run, key string }

// reportStray tells the run's new owner of this pass's last write, if the lease has turned out to be lost.
func (r *reconciler) reportStray(cause error) {
	if r.last == "" || !errors.Is(errors.Join(cause, context.Cause(r.ctx)), research.ErrLeaseLost) {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.ctx), lateArrival)
	defer cancel()
	err := r.engine.Send(ctx, r.run.ID, research.Event{Kind: research.EventLook, Text: r.last})
	if s := r.Slots[r.last]; errors.Is(err, research.ErrNotFound) && s != nil && s.TS != "" { // the run was deleted, so it has no owner
		err = r.api.call(ctx, "chat.delete", r.deletion(ctx, s.Channel, s.TS))
	}
	if err != nil && refusal(err) == "" {
		r.log.Warn("a message may be doubled or out of date", "run", r.run.ID, "post", r.last, "error", err)
	}
}

// heedStrays has each reported post looked at now, and again in case the write was still on its way.
func (r *reconciler) heedStrays() {
	for key, s := range r.Slots {
		if _, reported := r.strays.LoadAndDelete(stray{r.run.ID, key}); reported {
			s.Rechecks = []time.Time{time.Now(), time.Now().Add(lateArrival)}
		}
	}
}

// recheck, when it is due, deletes any second copy of a post and has the first one written again.
func (r *reconciler) recheck(key string, s *slot) error {
	for ; len(s.Rechecks) > 0; s.Rechecks = s.Rechecks[1:] {
		if wait := time.Until(s.Rechecks[0]); wait > 0 {
			return later(wait)
		}
		if s.Hash = ""; s.Reposted && !s.Unanswered {
			if err := r.settle(key, s); err != nil {
				return err
			}
		}
	}
	return nil
}

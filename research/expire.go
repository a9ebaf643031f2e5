package research

import (
	"context"
	"errors"
	"time"
)

// shelfLife is how long an unfinished run that nobody touches keeps its steps, which hold pages' and attachments' text.
const shelfLife = 30 * 24 * time.Hour

// Expire deletes the steps of the runs that have waited too long by now. Such
// a run can still be approved, revised or retried, and then searches afresh.
func (e *Engine) Expire(ctx context.Context, now time.Time) error {
	all, err := e.catalogue.current(ctx, e.config.Store)
	for _, l := range all {
		if l.stale(now) {
			err = errors.Join(err, e.expire(ctx, l.ID, now))
		}
	}
	return err
}

func (l *listing) stale(now time.Time) bool {
	return !l.Waiting.IsZero() && now.Sub(l.Waiting) > shelfLife
}

func (e *Engine) expire(ctx context.Context, id string, now time.Time) error {
	lease, err := e.config.Store.Claim(ctx, id, e.config.LeaseTTL)
	if errors.Is(err, ErrBusy) || errors.Is(err, ErrNotFound) {
		return nil
	} else if err != nil {
		return storeProblem(err)
	}
	j := newJob(ctx, e, lease, nil)
	defer j.abandon(nil)
	var l listing // it may have moved on since it was listed
	if err = errors.Join(j.load(), decode(j.fact(EntryKey), &l)); err == nil && l.stale(now) {
		if err = j.put(j.sweep()); err == nil {
			err = j.update(func(r *record) { r.Dormant, r.Baseline = true, j.readBooks().Usage })
		}
	}
	return errors.Join(err, j.handOver())
}

func (e *Engine) keepExpiring(ctx context.Context) {
	for awake := true; awake; awake = sleep(ctx, time.Hour) {
		if err := e.Expire(ctx, time.Now()); err != nil && ctx.Err() == nil {
			e.config.Log.Warn("cannot expire old search results", "error", err)
		}
	}
}

package engine

import (
	"context"
	"errors"
	"time"

	"dossier/research"
	"dossier/research/journal"
	"dossier/research/wait"
)

// stepLifetime is how long an unfinished run that nobody touches keeps its steps, which hold pages' and attachments' text.
const stepLifetime = 30 * 24 * time.Hour

// Expire deletes the steps of the runs that have waited too long by now. Such
// a run can still be approved, revised or retried, and then searches afresh.
func (e *Engine) Expire(ctx context.Context, now time.Time) error {
	all, err := e.catalogue.current(ctx, e.config.Store)
	for _, l := range all {
		if isStale(*l, now) {
			err = errors.Join(err, e.expire(ctx, l.ID, now))
		}
	}
	return err
}

func isStale(l journal.Listing, now time.Time) bool {
	return !l.Waiting.IsZero() && now.Sub(l.Waiting) > stepLifetime
}

func (e *Engine) expire(ctx context.Context, id string, now time.Time) error {
	lease, err := e.config.Store.Claim(ctx, id, e.config.LeaseTTL)
	if errors.Is(err, research.ErrBusy) || errors.Is(err, research.ErrNotFound) {
		return nil
	} else if err != nil {
		return research.StoreProblem(err)
	}
	j := journal.New(ctx, e.config.Store, lease, e.config.LeaseTTL)
	defer j.Abandon(nil)
	return errors.Join(makeDormant(j, now), j.HandOver())
}

func makeDormant(j *journal.Journal, now time.Time) error {
	if err := j.Load(); err != nil {
		return err
	}
	listing, err := j.Listing()
	if err != nil || !isStale(listing, now) { // it may have moved on since it was listed
		return err
	}
	if err := j.DeleteSteps(); err != nil {
		return err
	}
	return j.Update(func(r *journal.Record) {
		r.Dormant = true
		r.Baseline = j.Spending().Usage
	}, nil)
}

func (e *Engine) keepExpiring(ctx context.Context) {
	for awake := true; awake; awake = wait.For(ctx, time.Hour) {
		if err := e.Expire(ctx, time.Now()); err != nil && ctx.Err() == nil {
			e.config.Log.Warn("cannot expire old search results", "error", err)
		}
	}
}

package research

import (
	"context"
	"errors"
	"sync"
	"time"

	"go.opentelemetry.io/otel/attribute"
)

const (
	// inboxPoll bounds how long an event sent through another process waits. A stop must act within 2 s.
	inboxPoll = 500 * time.Millisecond
	// farewellTime is how long a worker that is shutting down spends on handing a run over.
	farewellTime = 3 * time.Second
)

// Serve owns queued runs as they wake, until ctx ends. It then hands them
// over to whoever shares the store, and returns nil.
func (e *Engine) Serve(ctx context.Context, face Face) error {
	var owners sync.WaitGroup
	defer owners.Wait()
	chores, endChores := context.WithCancel(ctx)
	defer endChores()
	owners.Go(func() { e.keepExpiring(chores) })
	for failures := 0; ctx.Err() == nil; {
		lease, err := e.config.Store.Next(ctx, e.config.LeaseTTL)
		switch {
		case err == nil:
			failures = 0
			owners.Go(func() {
				if _, err := e.own(ctx, lease, face, false); err != nil && ctx.Err() == nil {
					e.config.Log.Warn("gave up a run", "run", lease.Run, "error", err)
				}
			})
		case errors.Is(err, ErrNewerFormat):
			return err
		case ctx.Err() == nil:
			e.config.Log.Warn("cannot reach the store", "error", err)
			failures++
			sleep(ctx, backoff(failures, 2*time.Second))
		}
	}
	return nil
}

// Drive owns one run, through its review, until nothing is left to do or ctx
// ends. A run that fails is not an error: it has a Problem.
func (e *Engine) Drive(ctx context.Context, id string, face Face) (Run, error) {
	lease, err := e.claim(ctx, id)
	if err != nil {
		return Run{}, err
	}
	return e.own(ctx, lease, face, true)
}

// claim takes a run by name, waiting out the lease of an owner that has died.
func (e *Engine) claim(ctx context.Context, id string) (Lease, error) {
	deadline := time.Now().Add(e.config.LeaseTTL + inboxPoll)
	for {
		lease, err := e.config.Store.Claim(ctx, id, e.config.LeaseTTL)
		if !errors.Is(err, ErrBusy) || time.Now().After(deadline) || !sleep(ctx, inboxPoll/5) {
			return lease, storeProblem(err)
		}
	}
}

// own is the life of a lease: it works on the run until that is idle, and lets go.
func (e *Engine) own(ctx context.Context, lease Lease, face Face, throughReview bool) (Run, error) {
	ctx, span := tracer().Start(ctx, "run")
	span.SetAttributes(attribute.String("dossier.run", lease.Run))
	defer span.End()

	j := newJob(ctx, e, lease, face)
	defer j.abandon(nil)
	if err := j.load(); err != nil {
		if ctx.Err() != nil { // shutting down: the next owner need not wait out the lease
			err = errors.Join(err, j.handOver())
		}
		return Run{}, err
	}
	e.owned.Store(lease.Run, j)
	defer e.owned.CompareAndDelete(lease.Run, j)

	var helpers sync.WaitGroup
	helpers.Go(j.keepLease)
	helpers.Go(j.keepShowing)
	err := j.attend(throughReview)
	j.abandon(err)
	j.halt()
	helpers.Wait()
	e.queue.leave(j)
	e.onLastAttempt.CompareAndSwap(j, nil)
	if alerter, ok := face.(Alerter); ok && errors.Is(err, ErrRunLost) && j.record().Status != "" {
		alerter.Alert(ctx, j.snapshot(), j, ProblemOf(err))
	}
	if errors.Is(err, ErrLeaseLost) {
		return j.snapshot(), err
	}
	return j.snapshot(), errors.Join(err, j.letGo(err == nil))
}

// attend applies events and starts tasks until there is nothing to do or to show.
func (j *job) attend(throughReview bool) error {
	poll := time.NewTicker(inboxPoll)
	defer poll.Stop()
	for caughtUp := false; ; {
		if !caughtUp {
			caughtUp = j.readInbox()
		}
		if j.refused {
			return nil
		}
		busy := j.schedule()
		if j.ctx.Err() != nil {
			return context.Cause(j.ctx)
		}
		if caughtUp && !busy && j.allShown() && (!throughReview || j.record().Status != Reviewing) {
			return nil
		}
		select {
		case <-j.ctx.Done():
		case <-j.stir:
		case <-j.mail:
			caughtUp = false
		case <-poll.C:
			caughtUp = false
		}
	}
}

func (j *job) keepLease() {
	for sleep(j.ctx, j.config.LeaseTTL/3) {
		_ = j.Held(j.ctx) // an outage is ridden out; a lost lease ends the job
	}
}

// letGo ends the lease. If work is left, the run stays awake for the next owner.
func (j *job) letGo(idle bool) error {
	ctx, cancel := j.farewell()
	defer cancel()
	store, rec := j.config.Store, j.record()
	if j.refused || idle && rec.Status == Deleted {
		return storeProblem(store.Delete(ctx, j.lease))
	}
	facts, seen := map[string][]byte{}, 0
	if idle {
		seen = rec.Applied
		if rec.atRest() {
			facts = j.sweep()
		}
	}
	j.book(func(b *books) { b.Attempts = 0 })
	facts[booksKey] = encode(j.books)
	if err := store.Put(ctx, j.lease, facts); errors.Is(err, ErrFull) {
		return errors.Join(err, j.handOver()) // so that the run can be deleted or resumed at once
	} else if err != nil {
		return storeProblem(err)
	}
	return storeProblem(store.Release(ctx, j.lease, seen))
}

// handOver ends the lease and leaves the run awake, whatever it may be owed.
func (j *job) handOver() error {
	ctx, cancel := j.farewell()
	defer cancel()
	return storeProblem(j.config.Store.Release(ctx, j.lease, 0))
}

// farewell returns a context for the writes that must outlast the job's own.
func (j *job) farewell() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(j.ctx), farewellTime)
}

// sleep reports whether d passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

func backoff(failures int, longest time.Duration) time.Duration {
	return min(50*time.Millisecond<<min(failures, 20), longest)
}

package engine

import (
	"context"
	"errors"
	"sync"
	"time"

	"dossier/research"
	"dossier/research/wait"
)

// Serve owns queued runs as they wake, until ctx ends. It then hands them over to whoever
// shares the store, and returns nil. Each run is shown by the frontend that its request names.
func (e *Engine) Serve(ctx context.Context, frontends ...research.Frontend) error {
	var owners sync.WaitGroup
	defer owners.Wait()
	chores, endChores := context.WithCancel(ctx)
	defer endChores()
	owners.Go(func() { e.keepExpiring(chores) })
	owners.Go(func() { e.keepFiringWatches(chores) })
	for failures := 0; ctx.Err() == nil; {
		lease, err := e.next(ctx)
		switch {
		case err == nil:
			failures = 0
			owners.Go(func() {
				if _, err := e.own(ctx, lease, frontends, false); err != nil && ctx.Err() == nil {
					e.config.Log.Warn("gave up a run", "run", lease.Run, "error", err)
				}
			})
		case errors.Is(err, research.ErrNewerFormat):
			return err
		case ctx.Err() == nil:
			e.config.Log.Warn("cannot reach the store", "error", err)
			failures++
			wait.For(ctx, wait.Backoff(failures, 2*time.Second))
		}
	}
	return nil
}

// next waits for a run to own. It takes none while a lease of this process may have run out, as after a stall or an outage.
// The store would offer that very run, and its owner would have to drop the calls that it has paid for.
func (e *Engine) next(ctx context.Context) (research.Lease, error) {
	for ctx.Err() == nil {
		safeFor := e.config.LeaseTTL
		for _, o := range e.owners.Range {
			safeFor = min(safeFor, o.(*owner).journal.LeaseLeft())
		}
		safeFor -= e.config.LeaseTTL / 10 // The store must hear of the end of the wait in time.
		if safeFor <= 0 {
			wait.For(ctx, inboxPoll/5)
			continue
		}
		// A deadline would not do, since it would break the connection on which Redis is being read.
		waiting, cancel := context.WithCancel(ctx)
		timer := time.AfterFunc(safeFor, cancel)
		lease, err := e.config.Store.Next(waiting, e.config.LeaseTTL)
		cancel()
		if timer.Stop() || err == nil {
			return lease, err
		}
	}
	return research.Lease{}, ctx.Err()
}

// Drive owns one run, through its review, until nothing is left to do or ctx
// ends. A run that fails is not an error: it has a Problem.
func (e *Engine) Drive(ctx context.Context, id string, frontend research.Frontend) (research.Run, error) {
	lease, err := e.claim(ctx, id)
	if err != nil {
		return research.Run{}, err
	}
	return e.own(ctx, lease, []research.Frontend{frontend}, true)
}

// claim takes a run by name, waiting out the lease of an owner that has died.
func (e *Engine) claim(ctx context.Context, id string) (research.Lease, error) {
	deadline := time.Now().Add(e.config.LeaseTTL + inboxPoll)
	for {
		lease, err := e.config.Store.Claim(ctx, id, e.config.LeaseTTL)
		if !errors.Is(err, research.ErrBusy) || time.Now().After(deadline) || !wait.For(ctx, inboxPoll/5) {
			return lease, research.StoreProblem(err)
		}
	}
}

package engine

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"

	"dossier/research"
	"dossier/research/budget"
	"dossier/research/journal"
	"dossier/research/wait"
)

const (
	// inboxPoll bounds how long an event sent through another process waits. A stop must act within 2 s.
	inboxPoll = 500 * time.Millisecond
	// showAtLeastEvery is for a run that is spending, so that its frontend finds out if nobody can see it any more.
	showAtLeastEvery = 5 * time.Second
)

// An owner works on one run for as long as it holds the lease.
type owner struct {
	engine   *Engine
	lease    research.Lease
	journal  *journal.Journal
	meter    *budget.Meter
	frontend research.Frontend
	display  *display
	log      *slog.Logger

	newEvent wait.Signal // the inbox may hold more
	recheck  wait.Signal // a task ended, the run was shown, or the queue moved

	// Only the event loop touches these.
	tasks        map[string]*task
	attempt      attempt
	refused      bool      // the frontend did not admit the request
	failingSince time.Time // when the frontend first failed to vet the next event
}

// own is the life of a lease: it works on the run until that is idle, and lets go.
// With throughReview, a run whose outline waits for approval does not count as idle.
func (e *Engine) own(ctx context.Context, lease research.Lease, frontends []research.Frontend, throughReview bool) (research.Run, error) {
	ctx, span := otel.Tracer("dossier/research").Start(ctx, "run")
	span.SetAttributes(attribute.String("dossier.run", lease.Run))
	defer span.End()

	j := journal.New(ctx, e.config.Store, lease, e.config.LeaseTTL)
	defer j.Abandon(nil)
	o := &owner{
		engine: e, lease: lease, journal: j, meter: budget.NewMeter(j, e.quotas), log: e.config.Log.With("run", lease.Run),
		newEvent: wait.NewSignal(), recheck: wait.NewSignal(), tasks: map[string]*task{},
	}
	e.owners.Store(lease.Run, o)
	defer e.owners.CompareAndDelete(lease.Run, o)
	if err := o.load(frontends); err != nil {
		// Otherwise the lease is left to run out, so that a run that we cannot read is not offered again at once.
		if ctx.Err() != nil {
			err = errors.Join(err, j.HandOver())
		}
		return research.Run{}, err
	}
	o.display = newDisplay(j, o.frontend, o.recheck, o.log)
	alerter, alerts := o.frontend.(research.Alerter)
	alert := func(err error) { alerter.Alert(ctx, o.display.snapshot(), j.Ledger(), research.ProblemOf(err)) }
	if alerts {
		j.WhenFull = sync.OnceFunc(func() { alert(research.ErrFull) })
	}

	var helpers sync.WaitGroup
	helpers.Go(o.keepLease)
	helpers.Go(o.display.keepShowing)
	err := o.eventLoop(throughReview)
	j.Abandon(err)
	o.haltTasks()
	helpers.Wait()
	e.queue.leave(o)
	e.reports.leave(o)
	e.onLastAttempt.CompareAndSwap(o, nil)
	if alerts && errors.Is(err, research.ErrRunLost) && j.Record().Status != "" {
		alert(err)
	}
	if errors.Is(err, research.ErrLeaseLost) {
		o.addAlibis(1)
		return o.display.snapshot(), err
	}
	return o.display.snapshot(), errors.Join(err, o.letGo(err == nil))
}

// load reads the run and finds its frontend. A run that is not admitted yet names that in its first event.
func (o *owner) load(frontends []research.Frontend) error {
	if err := o.journal.Load(); err != nil {
		return err
	}
	name := o.journal.Record().Request.Frontend
	if name == "" {
		inbox, err := o.engine.config.Store.Inbox(o.journal.Context(), o.lease.Run, 0)
		if err != nil {
			return research.StoreProblem(err)
		}
		name = frontendOf(inbox)
	}
	for _, frontend := range frontends {
		if frontend.Name() == name || name == "" { // any will do to erase a run that has no request
			o.frontend = frontend
			return nil
		}
	}
	return fmt.Errorf("the run belongs to the %s frontend, which this process does not serve", name)
}

// eventLoop applies events and starts tasks until there is nothing to do or to show.
func (o *owner) eventLoop(throughReview bool) error {
	ctx := o.journal.Context()
	poll := time.NewTicker(inboxPoll)
	defer poll.Stop()
	reminder := time.NewTicker(showAtLeastEvery)
	defer reminder.Stop()
	for caughtUp := false; ; {
		if !caughtUp {
			caughtUp = o.readInbox()
		}
		if o.refused {
			return nil
		}
		busy := o.schedule()
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		record := o.journal.Record()
		awaited := throughReview && (record.Status == research.Reviewing || record.OpenProposal() != nil)
		if caughtUp && !busy && !awaited && o.display.upToDate() {
			return nil
		}
		select {
		case <-ctx.Done():
		case <-o.recheck:
		case <-reminder.C:
			if o.anyRunning() {
				o.display.changed()
			}
		case <-o.newEvent:
			caughtUp = false
		case <-poll.C:
			caughtUp = false
		}
	}
}

// update stores a change to the run, and has it shown.
func (o *owner) update(change func(*journal.Record), memory *research.Memory) error {
	if err := o.journal.Update(change, memory); err != nil {
		return err
	}
	o.display.changed()
	return nil
}

func (o *owner) keepLease() {
	ctx := o.journal.Context()
	for wait.For(ctx, o.engine.config.LeaseTTL/3) {
		_ = o.journal.Renew(ctx) // an outage is ridden out, and a lost lease ends ctx
	}
}

// letGo ends the lease. If work is left, the run stays awake for the next owner.
func (o *owner) letGo(idle bool) error {
	if o.refused || idle && o.journal.Record().Status == research.Deleted {
		return o.journal.Delete()
	}
	return o.journal.Close(idle)
}

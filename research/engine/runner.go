package engine

import (
	"context"
	"errors"
	"time"

	"dossier/research"
	"dossier/research/budget"
	"dossier/research/stage"
)

// A task is one stretch of work, with a goroutine of its own. An owner runs each named task once.
type task struct {
	name  string
	payer string
	// scope keeps an exchange's steps apart from the report's, so that it is not served the report's old searches.
	scope string
	// report marks the one task that may need much of a rate limit.
	report bool
	do     func(context.Context, research.Assignment) error
	// fail records do's error. It is nil for work done ahead of need, which is simply done again when it is needed.
	fail func(*research.Problem) error

	cancel context.CancelFunc
	done   chan struct{}
	// failed is set, before done is closed, once a failure or a proposal is recorded. The task may then be wanted again.
	failed bool
}

// start runs a task beside the event loop.
func (o *owner) start(t *task) {
	ctx, cancel := context.WithCancel(o.journal.Context())
	t.cancel = cancel
	t.done = make(chan struct{})
	o.tasks[t.name] = t
	assignment := o.assignment(t)
	go func() {
		defer o.recheck.Send()
		defer close(t.done)
		defer cancel()
		began := time.Now()
		err := o.run(ctx, t, assignment)
		if ctx.Err() == nil {
			t.failed = o.recordEnd(t, err, time.Since(began))
		}
	}()
}

// recordEnd logs how a task ended, and reports whether it stored a failure or a proposal. If that cannot be stored, the ownership is over.
func (o *owner) recordEnd(t *task, err error, took time.Duration) (failed bool) {
	log := o.log.With("task", t.name, "by", t.payer)
	proposal, waits := errors.AsType[*research.Proposal](err)
	problem, known := errors.AsType[*research.Problem](err)
	switch {
	case waits:
		return o.propose(*proposal) == nil
	case t.fail == nil:
		return false
	case err == nil:
		log.Info("task done", "took", took.Round(time.Millisecond))
		return false
	case known: // A Problem's details may quote a topic or a page, which do not belong in a log.
		log.Warn("task failed", "cause", problem.Cause)
	default:
		log.Error("task failed", "error", err)
	}
	return t.fail(research.ProblemOf(err)) == nil
}

// run does a task under the run's caps and its payer's daily quota.
func (o *owner) run(ctx context.Context, t *task, a research.Assignment) (err error) {
	defer stage.Recover(&err)
	if a.Clearance, err = o.clearance(ctx, a.Run); err != nil {
		return err
	}
	ctx, end := o.meter.Open(ctx, budget.Task{Payer: t.payer, Ahead: t.fail == nil, Watcher: o.display})
	defer func() {
		if err := end(); err != nil {
			o.log.Warn("cannot update the totals of spending yet", "error", err)
		}
	}()
	return t.do(ctx, a)
}

// haltTasks ends every task and forgets them, so that what is still wanted starts afresh.
func (o *owner) haltTasks() {
	for _, t := range o.tasks {
		t.cancel()
	}
	for _, t := range o.tasks {
		<-t.done
	}
	clear(o.tasks)
}

package engine

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"dossier/research"
	"dossier/research/budget"
	"dossier/research/stage"
)

// schedule starts the tasks that are wanted, and reports whether any is running or waiting for a slot.
func (o *owner) schedule() (busy bool) {
	// A task changes the record before it ends, so if the tasks are looked at first its successor cannot be missed.
	for name, t := range o.tasks {
		select {
		case <-t.done:
			if t.failed {
				delete(o.tasks, name)
			}
		default:
			busy = true
		}
	}
	record := o.journal.Record()
	place := 0
	for _, t := range append(o.wanted(record), o.listening(record)...) {
		if o.tasks[t.name] != nil {
			continue
		}
		busy = true
		if t.report && !record.Stopping {
			place = o.engine.reports.enter(o, o.engine.reportsAtOnce())
			if place > 0 {
				o.leaveSlot() // so that outlines and questions do not wait behind the reports
				continue
			}
		}
		if !o.hasSlot && !record.Stopping { // a stop spends nothing, and so need not queue
			place = o.engine.queue.enter(o, o.engine.config.Caps.Runs)
			if place > 0 || !o.mayAttempt() {
				continue
			}
			o.hasSlot = true
			if !o.beginAttempt(t) {
				o.recheck.Send()
				break
			}
		}
		o.start(t)
	}
	o.display.advance(func(p *research.Progress) { p.Queued = place })
	if record.Status != research.Working {
		o.engine.reports.leave(o)
	}
	if !busy {
		o.leaveSlot()
		o.endAttempt()
	}
	if o.journal.Spending().Attempts == 0 {
		o.engine.onLastAttempt.CompareAndSwap(o, nil)
	}
	return busy
}

func (o *owner) leaveSlot() {
	o.engine.queue.leave(o)
	o.hasSlot = false
}

// reportsAtOnce is how many reports the models' rate limits have room for. Side by
// side, more would all be late, whereas in a queue the first are soon done.
func (e *Engine) reportsAtOnce() int {
	method, rationed := e.config.Method.(research.Rationed)
	if !rationed {
		return math.MaxInt
	}
	return cmp.Or(method.ReportsAtOnce(e.config.Caps.Time), math.MaxInt)
}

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
		proposal, waits := errors.AsType[*research.Proposal](err)
		if waits && ctx.Err() == nil {
			t.failed = o.propose(*proposal) == nil // an error here ends the ownership
			return
		}
		if ctx.Err() != nil || t.fail == nil {
			return
		}
		if err == nil {
			o.log.Info("task done", "task", t.name, "by", t.payer, "took", time.Since(began).Round(time.Millisecond))
			return
		}
		// A Problem's details may quote a topic or a page, which do not belong in a log.
		if p, known := errors.AsType[*research.Problem](err); known {
			o.log.Warn("task failed", "task", t.name, "by", t.payer, "cause", p.Cause)
		} else {
			o.log.Error("task failed", "task", t.name, "by", t.payer, "error", err)
		}
		t.failed = t.fail(research.ProblemOf(err)) == nil // an error here ends the ownership
	}()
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

package research

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"
)

// maxAttempts is how many owners in a row may die on a run without storing a step.
const maxAttempts = 3

// A task is one stretch of work, with a goroutine of its own. A job runs each named task once.
type task struct {
	name  string
	payer string
	do    func(context.Context) error
	// failed records do's error. It is nil for work done ahead of need, which is simply done again.
	failed func(*Problem) error
	// free marks work that spends nothing, and so need not queue.
	free bool

	cancel context.CancelFunc
	done   chan struct{}
	// fell is set, before done is closed, if it failed. It may then be wanted again.
	fell bool
}

func (t *task) running() bool {
	select {
	case <-t.done:
		return false
	default:
		return true
	}
}

// wanted says what the run's state calls for.
func (j *job) wanted(rec *record) []*task {
	main := func(name string, do func(context.Context) error) *task {
		return &task{name: name, payer: rec.Request.Requester, do: do, failed: j.fail, free: rec.Stopping}
	}
	ahead := main(fmt.Sprint("prepare/", len(rec.Outlines)), j.prepare)
	ahead.failed = nil
	switch {
	case rec.Status == Planning:
		return []*task{main(fmt.Sprint("plan/", len(rec.Outlines)), j.plan), ahead}
	case rec.Status == Reviewing && !rec.Dormant:
		return []*task{ahead}
	case rec.Status == Working && rec.Request.Kind == KindAsk:
		return []*task{main("ask", j.ask)}
	case rec.Status == Working && rec.Request.Kind == KindCheck:
		return []*task{main("check", j.checkClaim)}
	case rec.Status == Working:
		return []*task{main("write", j.writeReport)}
	case (rec.Status == Done || rec.Status == Stopped) && rec.pending() >= 0:
		i := rec.pending()
		return []*task{{
			name: fmt.Sprint("exchange/", i), payer: rec.Exchanges[i].By,
			do:     func(ctx context.Context) error { return j.exchange(ctx, i) },
			failed: func(p *Problem) error { return j.settle(i, func(_ *record, e *Exchange) { e.Problem = p }) },
		}}
	}
	return nil
}

// schedule starts the tasks that are wanted, and reports whether any is running or waiting for a slot.
func (j *job) schedule() (busy bool) {
	// A task changes the record before it ends, so in this order its successor cannot be missed.
	for name, t := range j.tasks {
		if t.running() {
			busy = true
		} else if t.fell {
			delete(j.tasks, name)
		}
	}
	place := 0
	for _, t := range j.wanted(j.record()) {
		if j.tasks[t.name] != nil {
			continue
		}
		if busy = true; !t.free && !j.working {
			if place = j.queue.enter(j); place > 0 || !j.mayAttempt() {
				continue
			}
			if j.working = true; !j.beginAttempt(t) {
				j.stir.ring()
				break
			}
		}
		j.start(t)
	}
	j.advance(func(p *Progress) { p.Queued = place })
	if !busy {
		j.queue.leave(j)
		j.working = false
		j.book(func(b *books) { b.Attempts = 0 })
		_ = j.put(map[string][]byte{}) // an error here ends the job
	}
	if j.readBooks().Attempts == 0 {
		j.onLastAttempt.CompareAndSwap(j, nil)
	}
	return busy
}

// mayAttempt lets only one run at a time make its last attempt. Runs that died
// together are taken up together, and the one to blame must not take the rest with it.
func (j *job) mayAttempt() bool {
	return j.readBooks().Attempts != maxAttempts-1 || j.onLastAttempt.CompareAndSwap(nil, j)
}

// beginAttempt counts this owner before it does anything that could kill it, and reports whether to go on.
func (j *job) beginAttempt(t *task) bool {
	if j.book(func(b *books) { b.Attempts++ }).Attempts <= maxAttempts {
		return j.put(map[string][]byte{}) == nil
	}
	j.log.Error("the run keeps killing its worker")
	failed := t.failed
	if failed == nil {
		failed = j.fail
	}
	_ = failed(&Problem{Cause: CauseCrashed}) // an error here ends the job
	return false
}

func (j *job) start(t *task) {
	ctx, cancel := context.WithCancel(j.ctx)
	t.cancel, t.done = cancel, make(chan struct{})
	j.tasks[t.name] = t
	go func() {
		defer j.stir.ring()
		defer close(t.done)
		defer cancel()
		began := time.Now()
		err := j.run(ctx, t)
		if ctx.Err() != nil || t.failed == nil {
			return
		}
		if err == nil {
			j.log.Info("task done", "task", t.name, "by", t.payer, "took", time.Since(began).Round(time.Millisecond))
			return
		}
		// A Problem's details may quote a topic or a page, which do not belong in a log.
		if p, known := errors.AsType[*Problem](err); known {
			j.log.Warn("task failed", "task", t.name, "by", t.payer, "cause", p.Cause)
		} else {
			j.log.Error("task failed", "task", t.name, "by", t.payer, "error", err)
		}
		t.fell = t.failed(ProblemOf(err)) == nil // an error here ends the job
	}()
}

func (j *job) run(ctx context.Context, t *task) (err error) {
	defer recovered(&err)
	tab := j.openTab(t.payer)
	defer tab.close()
	ctx, cancel := context.WithTimeoutCause(ctx, j.config.Caps.Time, overCap("time"))
	defer cancel()
	return t.do(WithAccount(ctx, account{tab: tab, share: researchShare, ahead: t.failed == nil}))
}

// halt ends every task and forgets them, so that what is still wanted starts afresh.
func (j *job) halt() {
	for _, t := range j.tasks {
		t.cancel()
	}
	maps.DeleteFunc(j.tasks, func(_ string, t *task) bool {
		<-t.done
		return true
	})
}

func (j *job) fail(p *Problem) error {
	return j.update(func(r *record) {
		if r.Stopping {
			r.conclude(j.readBooks().Usage)
			return
		}
		r.Status, r.Problem = Failed, p
		r.Failures++
	})
}

// conclude marks the end of the run's first result.
func (r *record) conclude(spent Usage) {
	if r.Status = Done; r.Stopping {
		r.Status = Stopped
	}
	r.Stopping, r.Finished, r.Receipt, r.Baseline = false, time.Now(), spent, spent
}

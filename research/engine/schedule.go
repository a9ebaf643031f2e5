package engine

import (
	"cmp"
	"math"

	"dossier/research"
)

// schedule starts the tasks that are wanted, and reports whether any is running or waiting to.
func (o *owner) schedule() (busy bool) {
	// A task changes the record before it ends, so if the tasks are looked at first its successor cannot be missed.
	busy = o.anyRunning()
	record := o.journal.Record()
	place := 0
	for _, t := range append(o.wanted(record), o.listening(record)...) {
		if o.tasks[t.name] != nil {
			continue
		}
		busy = true
		if record.Stopping { // A stop spends nothing, and so need not queue.
			o.start(t)
			continue
		}
		ahead := o.queueFor(t)
		place = max(place, ahead)
		if ahead > 0 || !o.mayAttempt() {
			continue
		}
		if !o.beginAttempt(t) {
			o.recheck.Send()
			break
		}
		o.start(t)
	}
	o.display.advance(func(p *research.Progress) { p.Queued = place })
	if record.Status != research.Working {
		o.engine.reports.leave(o)
	}
	if !busy {
		o.engine.queue.leave(o)
		o.endAttempt()
	}
	if o.journal.Spending().Attempts == 0 {
		o.engine.onLastAttempt.CompareAndSwap(o, nil)
	}
	return busy
}

// anyRunning also forgets the tasks that have failed, since those may be wanted again.
func (o *owner) anyRunning() (running bool) {
	for name, t := range o.tasks {
		select {
		case <-t.done:
			if t.failed {
				delete(o.tasks, name)
			}
		default:
			running = true
		}
	}
	return running
}

// queueFor returns the run's place in line for a task, which is 0 if the task may start.
func (o *owner) queueFor(t *task) int {
	if t.report {
		if place := o.engine.reports.enter(o, o.engine.reportsAtOnce()); place > 0 {
			o.engine.queue.leave(o) // Outlines and questions must not wait behind the reports.
			return place
		}
	}
	return o.engine.queue.enter(o, o.engine.config.Caps.Runs)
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

package engine

import (
	"log/slog"
	"sync"
	"time"

	"dossier/research"
	"dossier/research/journal"
	"dossier/research/stage"
	"dossier/research/wait"
)

// slowestShow is the longest wait between attempts to show a run. They never
// end: a report that Slack's outage kept back is still owed.
const slowestShow = 30 * time.Second

const (
	// shortPause is a wait that is over before anybody could be told of it.
	shortPause = 2 * time.Second
	// pauseLingers keeps the word of a rate limit from coming and going between one minute's wait and the next.
	pauseLingers = 5 * time.Second
)

// A display hands the newest state of a run to its frontend, beside the work and never in its way.
type display struct {
	journal  *journal.Journal
	frontend research.Frontend
	log      *slog.Logger
	stale    wait.Signal // there is something new to show
	caughtUp wait.Signal // sent each time that all has been shown

	mu             sync.Mutex
	progress       research.Progress
	unanswered     int // calls
	changes, shown int
}

func newDisplay(j *journal.Journal, frontend research.Frontend, caughtUp wait.Signal, log *slog.Logger) *display {
	d := &display{journal: j, frontend: frontend, log: log, stale: wait.NewSignal(), caughtUp: caughtUp}
	d.changed() // the last owner may have died before showing its last change
	return d
}

// changed says that the run, as people see it, may be different.
func (d *display) changed() {
	d.mu.Lock()
	d.changes++
	d.mu.Unlock()
	d.stale.Send()
}

func (d *display) advance(change func(*research.Progress)) {
	d.mu.Lock()
	before := d.progress
	change(&d.progress)
	moved := d.progress != before
	d.mu.Unlock()
	if moved {
		d.changed()
	}
}

// Pause implements budget.Watcher.
func (d *display) Pause(service string, until time.Time) {
	if time.Until(until) < shortPause {
		return
	}
	until = until.Add(pauseLingers)
	d.advance(func(p *research.Progress) {
		if until.After(p.PausedUntil) {
			p.LimitedBy = service
			p.PausedUntil = until
		}
	})
}

// Unanswered implements budget.Watcher.
func (d *display) Unanswered(service string) (over func()) {
	d.advance(func(p *research.Progress) {
		d.unanswered++
		p.Unanswered = service
	})
	return func() {
		d.advance(func(p *research.Progress) {
			d.unanswered--
			if d.unanswered == 0 {
				p.Unanswered = ""
			}
		})
	}
}

func (d *display) snapshot() research.Run {
	run := d.journal.Run()
	d.mu.Lock()
	defer d.mu.Unlock()
	run.Progress = d.progress
	return run
}

func (d *display) upToDate() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.shown == d.changes
}

// keepShowing shows each change until the ownership ends.
func (d *display) keepShowing() {
	ctx := d.journal.Context()
	var later <-chan time.Time
	for failures := 0; ; {
		select {
		case <-ctx.Done():
			return
		case <-d.stale:
		case <-later:
		}
		later = nil
		again, err := d.show()
		if err == nil {
			failures = 0
		} else if ctx.Err() == nil {
			d.log.Warn("cannot show the run yet", "error", err)
			failures++
			again = max(again, wait.Backoff(failures, slowestShow))
		}
		if again > 0 {
			later = time.After(again)
		}
	}
}

func (d *display) show() (again time.Duration, err error) {
	defer stage.Recover(&err)
	d.mu.Lock()
	changes := d.changes
	d.mu.Unlock()
	if run := d.snapshot(); run.Status != "" {
		again, err = d.frontend.Show(d.journal.Context(), run, d.journal.Ledger())
		if again > 0 || err != nil {
			return again, err
		}
	}
	d.mu.Lock()
	d.shown = changes
	d.mu.Unlock()
	d.caughtUp.Send()
	return 0, nil
}

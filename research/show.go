package research

import (
	"context"
	"errors"
	"slices"
	"time"
)

// slowestShow is the longest wait between attempts to show a run. They never
// end: a report that Slack's outage kept back is still owed.
const slowestShow = 30 * time.Second

// touch says that the run, as people see it, may have changed.
func (j *job) touch() {
	j.mu.Lock()
	j.changes++
	j.mu.Unlock()
	j.dirty.ring()
}

func (j *job) advance(change func(*Progress)) {
	j.mu.Lock()
	before := j.progress
	change(&j.progress)
	moved := j.progress != before
	j.mu.Unlock()
	if moved {
		j.touch()
	}
}

func (j *job) snapshot() Run {
	j.mu.Lock()
	defer j.mu.Unlock()
	run := j.rec.Run
	run.Usage, run.Queries, run.Progress = j.books.Usage, slices.Clone(j.books.Queries), j.progress
	return run
}

func (j *job) allShown() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.shown == j.changes
}

// keepShowing hands the newest state to the face, beside the work and never in its way.
func (j *job) keepShowing() {
	var later <-chan time.Time
	for failures := 0; ; {
		select {
		case <-j.ctx.Done():
			return
		case <-j.dirty:
		case <-later:
		}
		again, err := j.show()
		if later = nil; err == nil {
			failures = 0
		} else if j.ctx.Err() == nil {
			j.log.Warn("cannot show the run yet", "error", err)
			failures++
			again = max(again, backoff(failures, slowestShow))
		}
		if again > 0 {
			later = time.After(again)
		}
	}
}

func (j *job) show() (again time.Duration, err error) {
	defer recovered(&err)
	j.mu.Lock()
	changes := j.changes
	j.mu.Unlock()
	if run := j.snapshot(); run.Status != "" {
		if again, err = j.face.Show(j.ctx, run, j); again > 0 || err != nil {
			return again, err
		}
	}
	j.mu.Lock()
	j.shown = changes
	j.mu.Unlock()
	j.stir.ring()
	return 0, nil
}

// Get implements Ledger.
func (j *job) Get(key string) []byte { return j.fact(ledgerPrefix + key) }

// Put implements Ledger.
func (j *job) Put(_ context.Context, key string, value []byte) error {
	return j.put(map[string][]byte{ledgerPrefix + key: value})
}

// Link implements Ledger.
func (j *job) Link(_ context.Context, name string) error {
	return j.persist(func() error { return j.config.Store.Link(j.ctx, j.lease, name) })
}

// Held implements Ledger.
func (j *job) Held(ctx context.Context) error {
	if cause := context.Cause(j.ctx); errors.Is(cause, ErrLeaseLost) {
		return cause
	}
	err := j.config.Store.Renew(ctx, j.lease, j.config.LeaseTTL)
	if errors.Is(err, ErrLeaseLost) {
		j.abandon(err)
	}
	return err
}

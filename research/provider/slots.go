package provider

import (
	"context"
	"slices"
	"sync"
	"time"

	"dossier/research"
)

// slots bounds the requests in flight. A freed slot goes to the waiting run
// that holds the fewest, and runs that hold equally few take turns.
type slots struct {
	service string

	mu      sync.Mutex
	free    int
	held    map[string]int // by run
	lines   []*line        // the longest unserved first; none is empty
	stalled int            // holders that are waiting for a pause or the allowance
	until   time.Time      // when the last of those waits ends
}

// A line is one run's waiting requests, oldest first.
type line struct {
	run     string
	account research.Account
	waiters []*waiter
}

type waiter struct {
	impatient bool
	outcome   chan error // nil grants a slot
}

func (s *slots) acquire(ctx context.Context) (release func(), err error) {
	account := research.AccountOf(ctx)
	run := account.Run()
	release = func() { s.release(run) }
	w := &waiter{isImpatient(ctx), make(chan error, 1)}
	if until := s.join(account, w); time.Until(until) > 0 {
		account.Pause(s.service, until)
	}
	select {
	case err := <-w.outcome:
		return release, err
	case <-ctx.Done():
	}
	s.mu.Lock()
	s.dismiss(ctx.Err(), func(other *waiter) bool { return other == w })
	s.mu.Unlock()
	if <-w.outcome == nil { // granted just as it gave up
		release()
	}
	return nil, ctx.Err()
}

// join returns until when w is held up by a stalled holder, if it is.
func (s *slots) join(account research.Account, w *waiter) (until time.Time) {
	run := account.Run()
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.lines, func(l *line) bool { return l.run == run })
	switch {
	case w.impatient && s.stalled > 0:
		w.outcome <- ErrRationed
	case s.free > 0:
		s.free--
		s.held[run]++
		w.outcome <- nil
	case i >= 0:
		s.lines[i].waiters = append(s.lines[i].waiters, w)
		until = s.until
	default:
		s.lines = append(s.lines, &line{run, account, []*waiter{w}})
		until = s.until
	}
	return until
}

func (s *slots) release(run string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.held[run]--
	if s.held[run] == 0 {
		delete(s.held, run)
	}
	if len(s.lines) == 0 {
		s.free++
		return
	}
	next := slices.MinFunc(s.lines, func(a, b *line) int { return s.held[a.run] - s.held[b.run] })
	s.held[next.run]++
	next.waiters[0].outcome <- nil
	s.lines = slices.DeleteFunc(s.lines, func(l *line) bool { return l == next })
	next.waiters = next.waiters[1:]
	if len(next.waiters) > 0 {
		s.lines = append(s.lines, next)
	}
}

// stall marks a holder as waiting. It turns away the impatient, who would only wait behind it, and tells the others.
func (s *slots) stall(until time.Time) (resume func()) {
	s.mu.Lock()
	s.stalled++
	s.until = until
	s.dismiss(ErrRationed, func(w *waiter) bool { return w.impatient })
	heldUp := slices.Clone(s.lines)
	s.mu.Unlock()
	for _, l := range heldUp {
		l.account.Pause(s.service, until)
	}
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.stalled--
	}
}

// dismiss sends err to the chosen waiters and removes them. The caller holds the lock.
func (s *slots) dismiss(err error, chosen func(*waiter) bool) {
	s.lines = slices.DeleteFunc(s.lines, func(l *line) bool {
		l.waiters = slices.DeleteFunc(l.waiters, func(w *waiter) bool {
			if chosen(w) {
				w.outcome <- err
			}
			return chosen(w)
		})
		return len(l.waiters) == 0
	})
}

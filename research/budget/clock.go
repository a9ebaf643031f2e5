package budget

import (
	"context"
	"sync"
	"time"

	"dossier/research/wait"
)

// pauses adds up the time in which a run has had a call waiting for a rate limit. Waits that overlap count once.
type pauses struct {
	mu    sync.Mutex
	total time.Duration // including what is still to come
	until time.Time
}

func (p *pauses) add(until time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if longer := min(until.Sub(p.until), time.Until(until)); longer > 0 {
		p.total += longer
		p.until = until
	}
}

func (p *pauses) soFar() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.total - max(time.Until(p.until), 0)
}

// A clock measures one task's working time. It stands still while the run waits for a rate limit, so no limit can fail a run.
type clock struct {
	meter        *Meter
	began        time.Time
	pausedBefore time.Duration
}

func (m *Meter) startClock() clock {
	return clock{meter: m, began: time.Now(), pausedBefore: m.pauses.soFar()}
}

// runOut reports whether the task reached the cap on time before ctx ended.
func (c clock) runOut(ctx context.Context) bool {
	for c.left() > 0 {
		if !wait.For(ctx, max(c.left(), time.Second/10)) {
			return false
		}
	}
	return true
}

func (c clock) worked() time.Duration {
	return time.Since(c.began) - (c.meter.pauses.soFar() - c.pausedBefore)
}

func (c clock) left() time.Duration { return c.meter.caps.Time - c.worked() }

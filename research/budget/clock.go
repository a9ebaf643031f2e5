package budget

import (
	"context"
	"sync"
	"time"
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

// A Clock measures one task's working time. It stands still while the run waits for a rate limit, so no limit can fail a run.
type Clock struct {
	meter        *Meter
	began        time.Time
	pausedBefore time.Duration
}

// StartClock starts a task's clock. The context ends when the task reaches the cap on time.
func (m *Meter) StartClock(ctx context.Context) (Clock, context.Context, context.CancelFunc) {
	clock := Clock{meter: m, began: time.Now(), pausedBefore: m.pauses.soFar()}
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		for clock.left() > 0 {
			select {
			case <-time.After(max(clock.left(), time.Second/10)):
			case <-ctx.Done():
				return
			}
		}
		cancel(OverCap("time"))
	}()
	return clock, ctx, func() { cancel(nil) }
}

func (c Clock) worked() time.Duration {
	return time.Since(c.began) - (c.meter.pauses.soFar() - c.pausedBefore)
}

func (c Clock) left() time.Duration { return c.meter.caps.Time - c.worked() }

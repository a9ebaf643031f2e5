package provider

import (
	"context"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	// maxWait outlasts any per-minute limit. After a longer Retry-After, requests fail rather than wait.
	maxWait = 3 * time.Minute
	// maxPause keeps one wild Retry-After from shutting a service off for days.
	maxPause = 15 * time.Minute
	// lookEvery is how soon a replica learns of another's pause.
	lookEvery = 250 * time.Millisecond
	// storeTimeout keeps a store that is down from holding up requests. Each process then paces itself.
	storeTimeout = time.Second
)

// A pace knows when a service may next be called: its pauses and its allowance.
type pace struct {
	Policy
	local *rate.Limiter

	mu     sync.Mutex
	until  time.Time
	looked time.Time
}

func (p *pace) key(what string) string { return "provider/" + p.Name + "/" + what }

// extend lengthens the pause to until, and reports whether it had to.
func (p *pace) extend(until time.Time) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	longer := until.After(p.until)
	if longer {
		p.until = until
	}
	return longer
}

func (p *pace) pause(ctx context.Context, d time.Duration) {
	until := time.Now().Add(d)
	if !p.extend(until) || p.Commons == nil || d < time.Millisecond {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	// If this fails, the other replicas get a 429 of their own.
	_ = p.Commons.Cache(ctx, p.key("pause"), []byte(until.Format(time.RFC3339Nano)), d)
}

// paused returns what is left of the pause, which is not positive if there is none.
func (p *pace) paused(ctx context.Context) time.Duration {
	p.mu.Lock()
	look := p.Commons != nil && time.Since(p.looked) >= lookEvery
	if look {
		p.looked = time.Now()
	}
	p.mu.Unlock()
	if look {
		ctx, cancel := context.WithTimeout(ctx, storeTimeout)
		defer cancel()
		var until time.Time
		if text, err := p.Commons.Cached(ctx, p.key("pause")); err == nil && until.UnmarshalText(text) == nil {
			p.extend(until)
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return time.Until(p.until)
}

// take draws on the allowance, or takes nothing and returns how long to wait.
func (p *pace) take(ctx context.Context) time.Duration {
	if p.Interval == 0 {
		return 0
	}
	if p.Commons != nil {
		ctx, cancel := context.WithTimeout(ctx, storeTimeout)
		defer cancel()
		if wait, err := p.Commons.Take(ctx, p.key("allowance"), p.Interval, p.Burst); err == nil {
			return wait
		}
	}
	if p.local.Allow() {
		return 0
	}
	return max(time.Duration((1-p.local.Tokens())*float64(p.Interval)), time.Millisecond)
}

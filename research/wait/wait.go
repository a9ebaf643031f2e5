// Package wait has the small ways of waiting that the standard library lacks.
package wait

import (
	"context"
	"time"
)

// For reports whether d passed before ctx ended.
func For(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// Outlive returns a context that ends only when ctx has been over for grace, or when it is cancelled itself.
func Outlive(ctx context.Context, grace time.Duration) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		For(longer, grace)
		cancel()
	})
	return longer, func() {
		stop()
		cancel()
	}
}

// Backoff returns the wait after a number of failures in a row. It doubles from 100 ms up to longest.
func Backoff(failures int, longest time.Duration) time.Duration {
	return min(50*time.Millisecond<<min(failures, 20), longest)
}

// A Signal wakes one listener. Sending never blocks, and signals that pile up count once.
type Signal chan struct{}

// NewSignal returns one that has not been sent.
func NewSignal() Signal { return make(Signal, 1) }

// Send wakes the listener, now or when it next listens.
func (s Signal) Send() {
	select {
	case s <- struct{}{}:
	default:
	}
}

package provider

import (
	"sync"
	"time"
)

// burstSpread is how far apart two requests can leave and still arrive in either order.
const burstSpread = 250 * time.Millisecond

// A watch times attempts out. A server that answers one request at a time, as
// Ollama does, keeps the rest in line; so an attempt's clock starts afresh
// whenever one that was ahead of it is answered.
type watch struct {
	mu      sync.Mutex
	running map[*stopwatch]bool
}

type stopwatch struct {
	began   time.Time
	timeout time.Duration
	timer   *time.Timer
}

func (w *watch) start(timeout time.Duration, expire func()) (stop func(answered bool)) {
	mine := &stopwatch{time.Now(), timeout, time.AfterFunc(timeout, expire)}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.running[mine] = true
	return func(answered bool) {
		w.mu.Lock()
		defer w.mu.Unlock()
		mine.timer.Stop()
		delete(w.running, mine)
		for other := range w.running {
			if answered && mine.began.Before(other.began.Add(burstSpread)) {
				other.timer.Reset(other.timeout)
			}
		}
	}
}

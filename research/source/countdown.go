package source

import (
	"sync"
	"time"

	"dossier/research"
)

// lastCall is how long the other providers have left once one has found something.
const lastCall = 10 * time.Second

// A countdown ends a search lastCall after it is started. It stands in for the run's
// account, so as to hear of waits for a rate limit, which are not held against a provider.
type countdown struct {
	research.Account
	expire func()

	mu    sync.Mutex
	from  time.Time // the end of the last wait
	timer *time.Timer
}

func (c *countdown) start() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.timer == nil {
		c.timer = time.AfterFunc(max(time.Until(c.from), 0)+lastCall, c.expire)
	}
}

func (c *countdown) Pause(service string, until time.Time) {
	c.Account.Pause(service, until)
	c.mu.Lock()
	defer c.mu.Unlock()
	if until.After(c.from) {
		c.from = until
		if c.timer != nil {
			c.timer.Reset(time.Until(until) + lastCall)
		}
	}
}

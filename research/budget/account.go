package budget

import (
	"context"
	"time"

	"dossier/research"
)

// An Account is the research.Account of one task.
type Account struct {
	Meter *Meter
	Quota *Quota
	Clock Clock
	// Ahead is true of work that is done before it is known to be wanted.
	Ahead   bool
	Watcher Watcher
}

// A Watcher tells people why a run is slow. Its methods are research.Account's.
type Watcher interface {
	Pause(service string, until time.Time)
	Unanswered(service string) (over func())
}

// Run implements research.Account.
func (a Account) Run() string { return a.Meter.journal.Record().ID }

// Pause implements research.Account.
func (a Account) Pause(service string, until time.Time) {
	a.Meter.pauses.add(until)
	a.Watcher.Pause(service, until)
}

// Unanswered implements research.Account.
func (a Account) Unanswered(service string) (over func()) { return a.Watcher.Unanswered(service) }

// Reserve implements research.Account.
func (a Account) Reserve(ctx context.Context, most research.Usage) (func(research.Usage), error) {
	r := reservation{most: most, share: research.ShareOf(ctx), ahead: a.Ahead}
	if a.Clock.worked().Seconds() > float64(r.share)*a.Meter.caps.Time.Seconds() {
		return nil, OverCap("time")
	}
	if err := a.Meter.reserve(ctx, r); err != nil {
		return nil, err
	}
	if err := a.Quota.draw(most.Tokens()); err != nil {
		a.Meter.settle(r, research.Usage{})
		return nil, err
	}
	return func(actual research.Usage) {
		a.Quota.charge(most.Tokens(), actual)
		a.Meter.settle(r, actual)
	}, nil
}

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
	// Ahead is true of work that is done before it is known to be wanted.
	Ahead bool
	// Paused is told when a provider has asked for a rest.
	Paused func(until time.Time)
}

// Run implements research.Account.
func (a Account) Run() string { return a.Meter.journal.Record().ID }

// Pause implements research.Account.
func (a Account) Pause(until time.Time) { a.Paused(until) }

// Reserve implements research.Account.
func (a Account) Reserve(ctx context.Context, most research.Usage) (func(research.Usage), error) {
	r := reservation{most: most, share: research.ShareOf(ctx), ahead: a.Ahead}
	if time.Since(a.Quota.opened).Seconds() > float64(r.share)*a.Meter.caps.Time.Seconds() {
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

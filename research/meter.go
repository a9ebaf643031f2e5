package research

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"
)

// Caps bound spending. A zero field takes its value from DefaultCaps.
type Caps struct {
	// These hold for a run, and afresh for each retry and each exchange.
	Tokens, Searches int
	Time             time.Duration
	USD              float64 // of calls whose price is known
	// BeforeApproval is the tokens that may go into interviews while an outline waits.
	BeforeApproval int
	// PersonDaily and WorkspaceDaily are tokens in a UTC day.
	PersonDaily, WorkspaceDaily int
	// Runs is how many one process works on at once.
	Runs int
}

// DefaultCaps leave a deep report about three times what it needs.
var DefaultCaps = Caps{
	Tokens: 600_000, Searches: 300, Time: 30 * time.Minute, USD: 5,
	BeforeApproval: 40_000, PersonDaily: 3_000_000, WorkspaceDaily: 30_000_000, Runs: 20,
}

func (c Caps) orDefaults() Caps {
	d := DefaultCaps
	return Caps{
		Tokens: cmp.Or(c.Tokens, d.Tokens), Searches: cmp.Or(c.Searches, d.Searches), Time: cmp.Or(c.Time, d.Time),
		USD: cmp.Or(c.USD, d.USD), BeforeApproval: cmp.Or(c.BeforeApproval, d.BeforeApproval), Runs: cmp.Or(c.Runs, d.Runs),
		PersonDaily: cmp.Or(c.PersonDaily, d.PersonDaily), WorkspaceDaily: cmp.Or(c.WorkspaceDaily, d.WorkspaceDaily),
	}
}

// How far into the caps each kind of work may go. What lies beyond is the
// reserve that pays for writing, and then for checking what was written.
const (
	researchShare = 0.35
	draftShare    = 0.7
	summaryShare  = 0.9
	wholeShare    = 1.0
)

// errNotApproved holds back work that can wait until the outline is approved.
var errNotApproved = errors.New("the allowance before approval is spent")

func overCap(what string) *Problem { return &Problem{Cause: CauseBudget, Subject: what} }

// A meter holds what calls in flight have set aside, so that parallel calls cannot overshoot.
type meter struct {
	mu       sync.Mutex
	reserved Usage
	inFlight int
	settled  chan struct{} // closed when a call settles, if anyone waits for that
}

// An account is a task's tab, with the share of the caps that the work in hand may reach.
type account struct {
	*tab
	share float64
	ahead bool // the work may prove needless, since the outline is not approved
}

// spending returns a context whose calls may use up this share of the caps.
func spending(ctx context.Context, share float64) context.Context {
	a, ok := AccountOf(ctx).(account)
	if !ok {
		return ctx
	}
	a.share = share
	return WithAccount(ctx, a)
}

func (a account) Run() string { return a.j.lease.Run }

func (a account) Pause(until time.Time) {
	a.j.advance(func(p *Progress) {
		if until.After(p.PausedUntil) {
			p.PausedUntil = until
		}
	})
}

func (a account) Reserve(ctx context.Context, most Usage) (func(Usage), error) {
	if err := a.hold(ctx, most); err != nil {
		return nil, err
	}
	if err := a.draw(most.Tokens()); err != nil {
		a.release(most, Usage{})
		return nil, err
	}
	return func(actual Usage) {
		a.charge(most.Tokens(), actual)
		a.release(most, actual)
	}, nil
}

// hold waits while only other calls' reservations are in the way: they will cost less than they set aside.
func (a account) hold(ctx context.Context, most Usage) error {
	m := &a.j.meter
	for {
		m.mu.Lock()
		needed := a.j.readBooks().Usage.Plus(most)
		if err := a.refuse(needed, most); err != nil {
			m.mu.Unlock()
			return err
		}
		if m.inFlight == 0 || a.refuse(needed.Plus(m.reserved), most) == nil {
			m.reserved = m.reserved.Plus(most)
			m.inFlight++
			m.mu.Unlock()
			return nil
		}
		if m.settled == nil {
			m.settled = make(chan struct{})
		}
		settled := m.settled
		m.mu.Unlock()
		select {
		case <-settled:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (a account) release(most, actual Usage) {
	m := &a.j.meter
	m.mu.Lock()
	defer m.mu.Unlock()
	a.j.book(func(b *books) { b.Usage = b.Usage.Plus(actual) })
	m.reserved = m.reserved.minus(most)
	m.inFlight--
	if m.settled != nil {
		close(m.settled)
		m.settled = nil
	}
}

// refuse says which cap, of those that the call draws on, this total would pass.
func (a account) refuse(total, call Usage) error {
	caps, rec := a.j.config.Caps, a.j.record()
	if budget := rec.Request.BudgetUSD; budget > 0 {
		caps.USD = min(caps.USD, budget)
	}
	counted := total.minus(rec.Baseline)
	switch {
	case call.Searches > 0 && counted.Searches > caps.Searches:
		return overCap("searches")
	case call.Tokens() > 0 && float64(counted.Tokens()) > a.share*float64(caps.Tokens):
		return overCap("tokens")
	case call.USD > 0 && counted.USD > a.share*caps.USD:
		return overCap("dollars")
	case time.Since(a.opened).Seconds() > a.share*caps.Time.Seconds():
		return overCap("time")
	case a.ahead && rec.Approved.IsZero() && total.Tokens() > caps.BeforeApproval:
		return errNotApproved
	}
	return nil
}

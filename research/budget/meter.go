package budget

import (
	"context"
	"sync"

	"dossier/research"
	"dossier/research/journal"
)

// A Meter holds what one run's calls in flight have reserved, so that parallel calls cannot pass its caps.
type Meter struct {
	journal *journal.Journal
	caps    Caps
	quotas  *Quotas
	pauses  pauses

	mu       sync.Mutex
	reserved research.Usage
	inFlight int
	settled  chan struct{} // closed, and replaced, whenever a call settles
}

// NewMeter returns the meter of the run that a journal holds.
func NewMeter(j *journal.Journal, quotas *Quotas) *Meter {
	return &Meter{journal: j, caps: quotas.caps, quotas: quotas, settled: make(chan struct{})}
}

// A reservation is the most that one call can cost.
type reservation struct {
	most  research.Usage
	share research.CapShare
	ahead bool // the call may prove needless, since the outline is not approved
}

// reserve waits while only other calls' reservations are in the way, since they will cost less than they reserved.
func (m *Meter) reserve(ctx context.Context, r reservation) error {
	for {
		settled, err := m.tryReserve(r)
		if settled == nil {
			return err
		}
		select {
		case <-settled:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// tryReserve returns a channel to wait on if the reservation can be neither made nor refused yet.
func (m *Meter) tryReserve(r reservation) (<-chan struct{}, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	needed := m.journal.Spending().Usage.Plus(r.most)
	if err := m.refusal(needed, r); err != nil {
		return nil, err
	}
	if m.inFlight > 0 && m.refusal(needed.Plus(m.reserved), r) != nil {
		return m.settled, nil
	}
	m.reserved = m.reserved.Plus(r.most)
	m.inFlight++
	return nil, nil
}

// release ends a reservation, once what the call really cost has been recorded.
func (m *Meter) release(r reservation) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.reserved = m.reserved.Minus(r.most)
	m.inFlight--
	close(m.settled)
	m.settled = make(chan struct{})
}

// refusal says which cap, of those that the call draws on, this total would pass.
func (m *Meter) refusal(total research.Usage, r reservation) error {
	record := m.journal.Record()
	caps := m.caps.For(record.Request)
	counted := total.Minus(record.Baseline)
	switch share := float64(r.share); {
	case r.most.Searches > 0 && counted.Searches > caps.Searches:
		return OverCap("searches")
	case r.most.Tokens() > 0 && float64(counted.Tokens()) > share*float64(caps.Tokens):
		return OverCap("tokens")
	case r.most.USD > 0 && counted.USD > share*caps.USD:
		return OverCap("dollars")
	case r.ahead && record.Approved.IsZero() && total.Tokens() > caps.BeforeApproval:
		return research.ErrNotApproved
	}
	return nil
}

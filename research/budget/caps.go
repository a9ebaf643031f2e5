// Package budget holds calls to the caps. Every call first reserves the most that it can
// cost, against its run's caps (Meter) and the daily caps that all runs share (Quotas).
package budget

import (
	"cmp"
	"time"

	"dossier/research"
)

// Caps bound spending. A zero field takes its value from DefaultCaps.
type Caps struct {
	// These hold for a run, and afresh for each retry and each exchange.
	Tokens, Searches int
	Time             time.Duration
	USD              float64 // of calls whose price is known
	// BeforeApproval is the tokens that may go into research while an outline waits.
	BeforeApproval int
	// PersonDaily and WorkspaceDaily are tokens in a UTC day.
	PersonDaily, WorkspaceDaily int
	// Runs is how many one process works on at once.
	Runs int
}

// DefaultCaps leave a deep report over twice the tokens that it needs. Most are read from the provider's cache, and cost little.
var DefaultCaps = Caps{
	Tokens: 5_000_000, Searches: 300, Time: 30 * time.Minute, USD: 5,
	BeforeApproval: 1_000_000, PersonDaily: 25_000_000, WorkspaceDaily: 250_000_000, Runs: 20,
}

// OrDefaults fills in the zero fields.
func (c Caps) OrDefaults() Caps {
	d := DefaultCaps
	return Caps{
		Tokens:         cmp.Or(c.Tokens, d.Tokens),
		Searches:       cmp.Or(c.Searches, d.Searches),
		Time:           cmp.Or(c.Time, d.Time),
		USD:            cmp.Or(c.USD, d.USD),
		BeforeApproval: cmp.Or(c.BeforeApproval, d.BeforeApproval),
		PersonDaily:    cmp.Or(c.PersonDaily, d.PersonDaily),
		WorkspaceDaily: cmp.Or(c.WorkspaceDaily, d.WorkspaceDaily),
		Runs:           cmp.Or(c.Runs, d.Runs),
	}
}

// For returns the caps of one request, whose own budget may be lower.
func (c Caps) For(r research.Request) Caps {
	if r.BudgetUSD > 0 {
		c.USD = min(c.USD, r.BudgetUSD)
	}
	return c
}

// OverCap returns the problem of a run that has reached its cap on "tokens", "searches", "time" or "dollars".
func OverCap(what string) *research.Problem {
	return &research.Problem{Cause: research.CauseBudget, Subject: what}
}

package budget

import (
	"context"
	"errors"
	"time"

	"dossier/research"
	"dossier/research/journal"
)

// A Task is a stretch of a run's work that one person pays for.
type Task struct {
	// Payer is empty in a terminal.
	Payer string
	// Ahead is true of work that is done before it is known to be wanted.
	Ahead   bool
	Watcher Watcher
}

// A Watcher tells people why a run is slow. Its methods are research.Account's.
type Watcher interface {
	Pause(service string, until time.Time)
	Unanswered(service string) (over func())
}

// An account is the research.Account of one task.
type account struct {
	Task
	meter  *Meter
	quotas []*quota
	clock  clock
	billID string
	spent  research.Usage // guarded by the journal, like the bill that it goes into
}

// Open returns the context for a task's calls, which holds them to the caps and ends at the cap on time.
// Call end when the task is over. It adds the task's cost to the monthly totals, and returns what it left of the daily ones.
func (m *Meter) Open(ctx context.Context, t Task) (_ context.Context, end func() error) {
	a := &account{Task: t, meter: m, quotas: m.quotas.open(t.Payer), clock: m.startClock(), billID: research.NewID()}
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		if a.clock.runOut(ctx) {
			cancel(OverCap("time"))
		}
	}()
	return research.WithAccount(ctx, a), func() error {
		cancel(nil)
		return m.journal.Finish(a.close)
	}
}

func (a *account) close(ctx context.Context) error {
	err := a.meter.journal.PostBill(ctx, a.billID)
	for _, q := range a.quotas {
		err = errors.Join(err, a.meter.quotas.leave(ctx, q))
	}
	return err
}

func (a *account) Run() string { return a.meter.journal.Record().ID }

func (a *account) Pause(service string, until time.Time) {
	a.meter.pauses.add(until)
	a.Watcher.Pause(service, until)
}

func (a *account) Unanswered(service string) (over func()) { return a.Watcher.Unanswered(service) }

func (a *account) Reserve(ctx context.Context, most research.Usage) (func(research.Usage), error) {
	r := reservation{most: most, share: research.ShareOf(ctx), ahead: a.Ahead}
	if a.clock.worked().Seconds() > float64(r.share)*a.meter.caps.Time.Seconds() {
		return nil, OverCap("time")
	}
	if err := a.meter.reserve(ctx, r); err != nil {
		return nil, err
	}
	var drawnOn []*quota
	settle := func(actual research.Usage) {
		a.record(actual)
		for _, q := range drawnOn {
			q.settle(most.Tokens(), actual.Tokens())
		}
		a.meter.release(r)
	}
	if most.Tokens() == 0 { // A search need not wait its turn at caps that count only tokens.
		return settle, nil
	}
	for _, q := range a.quotas {
		if err := q.reserve(ctx, a.meter.journal, most.Tokens()); err != nil {
			settle(research.Usage{})
			return nil, err
		}
		drawnOn = append(drawnOn, q)
	}
	return settle, nil
}

// record adds a call to the run's usage and to the task's bill, which are stored together.
func (a *account) record(actual research.Usage) {
	channel := a.meter.journal.Record().Request.Place.Channel
	a.meter.journal.Spend(func(s *journal.Spending) {
		s.Usage = s.Usage.Plus(actual)
		a.spent = a.spent.Plus(actual)
		if actual.Tokens() > 0 || actual.USD > 0 {
			s.SetBill(a.billID, billOf(a.spent, a.clock.began, a.Payer, channel))
		}
	})
}

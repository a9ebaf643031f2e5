// Package engine runs runs. It knows nothing of how research is done, or of Slack.
//
// A frontend calls [Engine.Start] or [Engine.Send], which only store an event. A worker takes the run's lease (serve.go)
// and becomes its one owner (owner.go). The owner applies the inbox (inbox.go) by one table of states (states.go), calls
// the research.Method for whatever the new state needs (tasks.go) once its turn has come (schedule.go, runner.go),
// and has the frontend show each change (display.go).
package engine

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"dossier/research"
	"dossier/research/budget"
	"dossier/research/journal"
)

// defaultLeaseTTL outlasts two missed renewals, and has a dead worker's run going again well within 20 s.
const defaultLeaseTTL = 10 * time.Second

// Config is what an Engine is made of. One that only reads runs and sends events needs no Method.
type Config struct {
	Store    research.Store
	Method   research.Method
	Caps     budget.Caps
	Log      *slog.Logger
	LeaseTTL time.Duration
	// Probation is how long a run that may be killing its workers is left alone before its last attempt.
	Probation time.Duration
	// Now is the clock that watches go by. Nil means the real one.
	Now func() time.Time
}

// An Engine takes requests and works on runs. Any number of them may share a Store.
type Engine struct {
	config    Config
	queue     queue // of all runs that have work to do
	reports   queue // of those that are writing a report
	catalogue catalogue
	quotas    *budget.Quotas
	// onLastAttempt is the owner, if any, whose run is failed should this process die now.
	onLastAttempt atomic.Pointer[owner]
	owners        sync.Map // run ID to *owner, so that a local event need not wait for the next poll
}

// New returns an engine, which does nothing until Serve or Drive is called.
func New(c Config) *Engine {
	c.Caps = c.Caps.OrDefaults()
	c.Log = cmp.Or(c.Log, slog.New(slog.DiscardHandler))
	c.LeaseTTL = cmp.Or(c.LeaseTTL, defaultLeaseTTL)
	c.Probation = cmp.Or(c.Probation, defaultProbation)
	if c.Now == nil {
		c.Now = time.Now
	}
	return &Engine{config: c, quotas: budget.NewQuotas(c.Store, c.Caps)}
}

// Start stores a request. Starting an ID again does nothing. Serve takes up
// the run if it has a Place; otherwise it waits for Drive.
func (e *Engine) Start(ctx context.Context, id string, r research.Request) error {
	if err := r.Validate(); err != nil {
		return err
	}
	if r.Frontend == "" {
		return errors.New("the request does not name its frontend")
	}
	r = r.Tidy()
	if err := e.config.Method.Accept(r); err != nil {
		return err
	}
	start := research.Event{ID: string(research.EventStart), Kind: research.EventStart, By: r.Requester, At: time.Now(), Request: &r}
	return research.StoreProblem(e.config.Store.Create(ctx, id, r.Place.Channel != "", start.ID, journal.Encode(start)))
}

// Send stores an event for the run's owner to apply. Sending an ID again does nothing.
func (e *Engine) Send(ctx context.Context, id string, event research.Event) error {
	if err := event.Validate(); err != nil {
		return err
	}
	if event.At.IsZero() {
		event.At = time.Now()
	}
	event.ID = cmp.Or(event.ID, research.NewID())
	if err := e.config.Store.Append(ctx, id, event.ID, journal.Encode(event)); err != nil {
		return research.StoreProblem(err)
	}
	if o, owned := e.owners.Load(id); owned {
		o.(*owner).newEvent.Send()
	}
	return nil
}

// Run returns a run as it was last stored. It is research.ErrNotFound until its owner has admitted it.
func (e *Engine) Run(ctx context.Context, id string) (research.Run, error) {
	return journal.Read(ctx, e.config.Store, id)
}

// LedgerValue reads one key of a run's research.Ledger. It is nil if the frontend never put it.
func (e *Engine) LedgerValue(ctx context.Context, id, key string) ([]byte, error) {
	return journal.ReadLedger(ctx, e.config.Store, id, key)
}

// Erase removes all that is stored of a run. What a frontend has posted stays.
func (e *Engine) Erase(ctx context.Context, id string) error {
	lease, err := e.claim(ctx, id)
	if err != nil {
		return err
	}
	j := journal.New(ctx, e.config.Store, lease, e.config.LeaseTTL)
	defer j.Abandon(nil)
	_ = j.Load() // A run that cannot be read can still be erased.
	return j.Delete()
}

// SpentThisMonth returns what a person's requests have cost in this UTC month, deleted ones included.
func (e *Engine) SpentThisMonth(ctx context.Context, person string) (tokens int, usd float64, err error) {
	return budget.SpentThisMonth(ctx, e.config.Store, person)
}

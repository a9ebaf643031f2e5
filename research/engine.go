package research

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"dossier/research/evidence"
)

// defaultLeaseTTL outlasts two missed renewals, and has a dead worker's run going again well within 20 s.
const defaultLeaseTTL = 10 * time.Second

// Config is what an Engine is made of. Store, Author and Library are required.
type Config struct {
	Store    Store
	Author   Author
	Library  Library
	Effort   Effort
	Caps     Caps
	Price    Price // the writer's, for estimates; zero if unknown
	Log      *slog.Logger
	LeaseTTL time.Duration
}

// An Engine takes requests and works on runs. Any number of them may share a Store.
type Engine struct {
	config    Config
	queue     queue
	catalogue catalogue
	// onLastAttempt is the job, if any, whose run is failed should this process die now.
	onLastAttempt atomic.Pointer[job]
	owned         sync.Map // run ID to *job, so that a local event need not wait for the next poll
}

// New returns an engine, which does nothing until Serve or Drive is called.
func New(c Config) *Engine {
	c.Caps = c.Caps.orDefaults()
	c.Log = cmp.Or(c.Log, slog.New(slog.DiscardHandler))
	c.LeaseTTL = cmp.Or(c.LeaseTTL, defaultLeaseTTL)
	return &Engine{config: c, queue: queue{slots: c.Caps.Runs}}
}

// NewID returns a run ID: the same for the same seed, and random without one.
func NewID(seed ...string) string {
	if len(seed) == 0 {
		seed = []string{rand.Text()}
	}
	return evidence.Hash(seed...)[:12]
}

// Start stores a request. Starting an ID again does nothing. Serve takes up
// the run if it has a Place; otherwise it waits for Drive.
func (e *Engine) Start(ctx context.Context, id string, r Request) error {
	if err := r.Validate(); err != nil {
		return err
	}
	if r.BudgetUSD > 0 && e.config.Price == (Price{}) && !e.config.Author.Verbatim() {
		return &Problem{Cause: CauseNoPrice}
	}
	r = r.tidy()
	start := Event{ID: string(EventStart), Kind: EventStart, By: r.Requester, At: time.Now(), Request: &r}
	return storeProblem(e.config.Store.Create(ctx, id, r.Place.Channel != "", start.ID, encode(start)))
}

// Send stores an event for the run's owner to apply. Sending an ID again does nothing.
func (e *Engine) Send(ctx context.Context, id string, event Event) error {
	if err := withinLimits(event.Text, MaxFeedbackChars, event.Attachments); err != nil {
		return err
	}
	if event.At.IsZero() {
		event.At = time.Now()
	}
	event.ID = cmp.Or(event.ID, NewID())
	if err := e.config.Store.Append(ctx, id, event.ID, encode(event)); err != nil {
		return storeProblem(err)
	}
	if j, ok := e.owned.Load(id); ok {
		j.(*job).mail.ring()
	}
	return nil
}

// Run returns a run as it was last stored. It is ErrNotFound until its owner has admitted it.
func (e *Engine) Run(ctx context.Context, id string) (Run, error) {
	facts, err := e.config.Store.Facts(ctx, id, recordKey, booksKey)
	if err != nil {
		return Run{}, storeProblem(err)
	}
	if facts[recordKey] == nil {
		return Run{}, ErrNotFound
	}
	var (
		r record
		b books
	)
	if err := errors.Join(decode(facts[recordKey], &r), decode(facts[booksKey], &b)); err != nil {
		return Run{}, err
	}
	r.Usage, r.Queries = b.Usage, b.Queries
	return r.Run, nil
}

// Note reads one key of a run's Ledger. It is nil if the face never put it.
func (e *Engine) Note(ctx context.Context, id, key string) ([]byte, error) {
	facts, err := e.config.Store.Facts(ctx, id, ledgerPrefix+key)
	return facts[ledgerPrefix+key], storeProblem(err)
}

// Erase removes all that is stored of a run. What a face has posted stays.
func (e *Engine) Erase(ctx context.Context, id string) error {
	lease, err := e.claim(ctx, id)
	if err != nil {
		return err
	}
	return storeProblem(e.config.Store.Delete(ctx, lease))
}

// isOutage tells a store that cannot be reached from one that answered no.
func isOutage(err error) bool {
	for _, answer := range []error{nil, ErrNotFound, ErrLeaseLost, ErrBusy, ErrNewerFormat, ErrFull, context.Canceled} {
		if errors.Is(err, answer) {
			return false
		}
	}
	return true
}

func storeProblem(err error) error {
	if isOutage(err) {
		return fmt.Errorf("%w: %w", &Problem{Cause: CauseStore}, err)
	}
	return err
}

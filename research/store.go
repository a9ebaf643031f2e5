package research

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// FormatVersion is the version of all that is stored. Opening a store raises it to this version,
// and a store of a higher one is refused.
const FormatVersion = 2

// The errors of a Store. Any other means that it is out of reach, and the call may be made again.
var (
	// ErrNotFound means that there is no such run, name or key.
	ErrNotFound = errors.New("not found")
	// ErrLeaseLost means that another worker now owns the run. Stop without posting.
	ErrLeaseLost = errors.New("lease lost")
	// ErrBusy means that another worker holds the run.
	ErrBusy = errors.New("the run is being worked on elsewhere")
	// ErrNewerFormat means that a later release wrote the data. Touch nothing.
	ErrNewerFormat = errors.New("the data was written by a newer release of Dossier")
	// ErrFull means that the store has no room for a write. It can still be read, and a run can still be claimed and deleted.
	ErrFull error = &Problem{Cause: CauseFull}
	// ErrRunLost is the kind of ErrLeaseLost in which the store has forgotten a run that nobody deleted.
	// The run has no other owner, so tell its people, and leave what was posted.
	ErrRunLost = fmt.Errorf("%w: %w", ErrLeaseLost, &Problem{Cause: CauseLost})
)

// IsOutage tells a store that cannot be reached from one that answered no.
func IsOutage(err error) bool {
	for _, answer := range []error{nil, ErrNotFound, ErrLeaseLost, ErrBusy, ErrNewerFormat, ErrFull, context.Canceled} {
		if errors.Is(err, answer) {
			return false
		}
	}
	return true
}

// StoreProblem adds to a store's error the Problem that people are told of, if it is an outage.
func StoreProblem(err error) error {
	if IsOutage(err) {
		return fmt.Errorf("%w: %w", &Problem{Cause: CauseStore}, err)
	}
	return err
}

// A Lease is the right to change one run. Its Fence rises with every new owner.
type Lease struct {
	Run   string
	Fence int64
}

// A Store keeps runs as opaque facts, and hands each run to one owner at a
// time. Every method but Add may be repeated after an error with no harm.
// Those that take a Lease return ErrLeaseLost once the run has another owner,
// or has been released or deleted. An expired lease that nobody took is still good.
type Store interface {
	// Create makes a run whose inbox holds one event, unless it exists. Next
	// hands out a run only if it is queued; the others are taken with Claim.
	Create(ctx context.Context, run string, queued bool, eventID string, event []byte) error
	// Append adds an event to the inbox, unless that holds its ID, and wakes the run.
	Append(ctx context.Context, run, eventID string, event []byte) error
	// Inbox returns the events after the first skip, oldest first.
	Inbox(ctx context.Context, run string, skip int) ([][]byte, error)

	// Next waits for a queued run that is awake and has no owner, or whose lease has run out, and takes it.
	Next(ctx context.Context, ttl time.Duration) (Lease, error)
	// Claim takes a run by name, or returns ErrBusy.
	Claim(ctx context.Context, run string, ttl time.Duration) (Lease, error)
	Renew(ctx context.Context, lease Lease, ttl time.Duration) error
	// Release gives up a run whose first seen events are dealt with. The run
	// stays awake if its inbox holds more, so 0 hands it over at once.
	Release(ctx context.Context, lease Lease, seen int) error

	// Put writes facts, all or none. A nil value deletes one. Writing
	// EntryKey also puts its value into the catalogue.
	Put(ctx context.Context, lease Lease, facts map[string][]byte) error
	// Facts returns those of the named facts that exist, or with no keys all of them.
	Facts(ctx context.Context, run string, keys ...string) (map[string][]byte, error)
	// Link gives the run a name for Lookup, taking it from any other run.
	Link(ctx context.Context, lease Lease, name string) error
	Lookup(ctx context.Context, name string) (run string, err error)
	// Delete removes the run's inbox, facts, names and catalogue entry.
	Delete(ctx context.Context, lease Lease) error

	// Catalogue returns the entries written since cursor, by run, and the
	// cursor for next time. A deleted run's is nil. The first cursor is 0.
	Catalogue(ctx context.Context, cursor int64) (entries map[string][]byte, next int64, err error)

	// AddOnce changes several of the counters that Add does, all or none, unless it was called with this id within ttl.
	AddOnce(ctx context.Context, id string, deltas map[string]int64, ttl time.Duration) error

	SharedState
}

// EntryKey is the fact that describes a run in lists.
const EntryKey = "entry"

// SharedState is the short-lived state that all workers of an installation share.
type SharedState interface {
	// Cached returns ErrNotFound for a key that is missing or has expired.
	Cached(ctx context.Context, key string) ([]byte, error)
	Cache(ctx context.Context, key string, value []byte, ttl time.Duration) error
	// Add changes a counter and returns its total. It expires ttl after it was made.
	Add(ctx context.Context, key string, delta int64, ttl time.Duration) (int64, error)
	// Take draws on an allowance that holds burst and regains one every
	// interval. If that is empty, it takes nothing and returns how long to wait.
	Take(ctx context.Context, key string, interval time.Duration, burst int) (wait time.Duration, err error)
}

package journal

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"dossier/research"
	"dossier/research/wait"
)

// storePatience is how long an owner rides out a store's outage before it leaves the run to the next.
const storePatience = 2 * time.Minute

// Read returns a run as it was last stored, without taking its lease. It is ErrNotFound until an owner has admitted it.
func Read(ctx context.Context, store research.Store, id string) (research.Run, error) {
	facts, err := store.Facts(ctx, id, recordKey, spendingKey)
	if err != nil {
		return research.Run{}, research.StoreProblem(err)
	}
	if facts[recordKey] == nil {
		return research.Run{}, research.ErrNotFound
	}
	s, err := decodeFacts(id, facts)
	return s.run(), err
}

// ReadLedger returns one key of a run's research.Ledger, without taking its lease.
func ReadLedger(ctx context.Context, store research.Store, id, key string) ([]byte, error) {
	facts, err := store.Facts(ctx, id, ledgerPrefix+key)
	return facts[ledgerPrefix+key], research.StoreProblem(err)
}

func (s stored) run() research.Run {
	run := s.record.Run
	run.Usage = s.spending.Usage
	run.Queries = slices.Clone(s.spending.Queries)
	return run
}

// A Journal is one ownership of one run: its facts in memory, and the way to change them. It is safe for concurrent use.
type Journal struct {
	store research.Store
	lease research.Lease
	ttl   time.Duration
	// worker ends when the process shuts down.
	worker context.Context
	// ctx lasts as long as the ownership. Results are stored under it, so that a stop cannot lose one.
	ctx     context.Context
	abandon context.CancelCauseFunc

	// WhenFull, if set, is called each time that a write finds the store full. The write then waits for room, rather than fail.
	WhenFull func()

	flights singleflight.Group
	writing sync.Mutex // held across a write, so that facts are stored in the order in which they change

	mu      sync.Mutex
	renewed time.Time // when the last renewal of the lease was asked for
	facts   map[string][]byte
	stored  // its record is replaced whole, never changed in place
}

// New returns the journal of a leased run. It is empty until Load is called.
func New(ctx context.Context, store research.Store, lease research.Lease, ttl time.Duration) *Journal {
	j := &Journal{store: store, lease: lease, ttl: ttl, worker: ctx, renewed: time.Now(), facts: map[string][]byte{}}
	j.ctx, j.abandon = context.WithCancelCause(ctx)
	return j
}

// Context ends when the ownership does, with the cause.
func (j *Journal) Context() context.Context { return j.ctx }

// Abandon ends the ownership.
func (j *Journal) Abandon(cause error) { j.abandon(cause) }

// Load reads the run's facts.
func (j *Journal) Load() error {
	err := j.Persist(func(ctx context.Context) error {
		facts, err := j.store.Facts(ctx, j.lease.Run)
		maps.Copy(j.facts, facts)
		return err
	})
	var decodeErr error
	j.stored, decodeErr = decodeFacts(j.lease.Run, j.facts)
	return errors.Join(err, decodeErr)
}

// Persist repeats a call to the store through an outage. If the call fails for good, the ownership is over.
func (j *Journal) Persist(call func(context.Context) error) error {
	deadline := time.Now().Add(storePatience)
	for failures := 1; j.ctx.Err() == nil; failures++ {
		err := call(j.ctx)
		if err == nil {
			return nil
		}
		if j.WhenFull != nil && errors.Is(err, research.ErrFull) {
			j.WhenFull()
		} else if !research.IsOutage(err) || time.Now().After(deadline) {
			j.abandon(research.StoreProblem(err))
		}
		wait.For(j.ctx, wait.Backoff(failures, time.Second))
	}
	return context.Cause(j.ctx)
}

// Record returns the record as it was last stored.
func (j *Journal) Record() Record {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.record
}

// Run returns the run as people may see it.
func (j *Journal) Run() research.Run {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.run()
}

// Memory returns what a method has kept of the run.
func (j *Journal) Memory() research.Memory {
	j.mu.Lock()
	defer j.mu.Unlock()
	r := j.record
	return research.Memory{Passages: j.passages, Seen: r.Seen, SeenInPart: r.SeenInPart, Retired: r.Retired, Retried: r.Retried}
}

// Listing returns the run's entry in the catalogue.
func (j *Journal) Listing() (Listing, error) {
	var l Listing
	err := Decode(j.fact(research.EntryKey), &l)
	return l, err
}

// Spending returns what has been spent so far.
func (j *Journal) Spending() Spending { return j.Spend(func(*Spending) {}) }

// Spend changes the spending, and returns it. It is stored with the next write.
func (j *Journal) Spend(change func(*Spending)) Spending {
	j.mu.Lock()
	defer j.mu.Unlock()
	change(&j.spending)
	return j.spending
}

// Flush stores the spending now.
func (j *Journal) Flush() error { return j.put(map[string][]byte{}) }

// Update changes a copy of the record, stores it, and only then lets anyone see it.
// If memory is not nil, it replaces the run's in the same write.
func (j *Journal) Update(change func(*Record), memory *research.Memory) error {
	j.writing.Lock()
	defer j.writing.Unlock()
	next, err := decodeRecord(j.lease.Run, j.fact(recordKey)) // a deep copy
	if err != nil {
		return err
	}
	next.Dormant = false
	change(&next)
	next.ReadPrivate = j.Spending().ReadPrivate
	facts := map[string][]byte{}
	if memory != nil {
		next.Seen = memory.Seen
		next.SeenInPart = memory.SeenInPart
		next.Retired = memory.Retired
		next.Retried = memory.Retried
		facts[evidenceKey] = Encode(memory.Passages)
	}
	facts[recordKey] = Encode(next)
	if next.Status != "" {
		facts[research.EntryKey] = Encode(listingOf(next))
	}
	if err := j.write(facts); err != nil {
		return err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.record = next
	if memory != nil {
		j.passages = memory.Passages
	}
	return nil
}

func (j *Journal) fact(key string) []byte {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.facts[key]
}

func (j *Journal) put(facts map[string][]byte) error {
	j.writing.Lock()
	defer j.writing.Unlock()
	return j.write(facts)
}

// write stores the facts that have changed, and the spending. The caller holds j.writing.
func (j *Journal) write(facts map[string][]byte) error {
	j.mu.Lock()
	facts[spendingKey] = Encode(j.spending)
	maps.DeleteFunc(facts, func(key string, value []byte) bool { return bytes.Equal(value, j.facts[key]) })
	j.mu.Unlock()
	if len(facts) == 0 {
		return nil
	}
	if err := j.Persist(func(ctx context.Context) error { return j.store.Put(ctx, j.lease, facts) }); err != nil {
		return err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	maps.Copy(j.facts, facts)
	return nil
}

// DeleteSteps forgets all stored steps.
func (j *Journal) DeleteSteps() error { return j.put(j.stepDeletions()) }

func (j *Journal) stepDeletions() map[string][]byte {
	j.mu.Lock()
	defer j.mu.Unlock()
	gone := map[string][]byte{}
	for key := range j.facts {
		if strings.HasPrefix(key, stepPrefix) {
			gone[key] = nil
		}
	}
	return gone
}

package research

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"maps"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"dossier/research/check"
	"dossier/research/evidence"
)

// storePatience is how long an owner rides out a store outage before it leaves the run to the next.
const storePatience = 2 * time.Minute

// A job is one ownership of one run: the stored facts in memory, and the way to change them.
type job struct {
	*Engine
	lease Lease
	face  Face
	log   *slog.Logger
	// ctx lasts as long as the ownership. Results are stored under it, so that a stop cannot lose one.
	ctx     context.Context
	abandon context.CancelCauseFunc

	mail  bell // there may be an event
	stir  bell // a task ended, or the queue moved
	dirty bell // there is something to show

	// Only the goroutine in attend touches these.
	tasks   map[string]*task
	working bool // it holds a slot of the queue
	refused bool // the face did not admit the request

	pool    *evidence.Pool // every passage found so far
	given   given
	flights singleflight.Group
	meter   meter

	alertFull sync.Once // people are told once that the store is full

	writing sync.Mutex // held across a write, so that facts are stored in the order that they change

	mu             sync.Mutex
	facts          map[string][]byte
	rec            record // replaced whole, never changed in place
	books          books
	progress       Progress
	gaps           []Gap // met by searches and interviews since the last result
	changes, shown int
}

// A bell wakes one listener. Ringing never blocks, and rings that pile up count once.
type bell chan struct{}

func (b bell) ring() {
	select {
	case b <- struct{}{}:
	default:
	}
}

func newJob(ctx context.Context, e *Engine, lease Lease, face Face) *job {
	j := &job{
		Engine: e, lease: lease, face: face, log: e.config.Log.With("run", lease.Run),
		mail: make(bell, 1), stir: make(bell, 1), dirty: make(bell, 1),
		tasks: map[string]*task{}, pool: evidence.NewPool(), given: newGiven(),
		facts: map[string][]byte{}, rec: record{Run: Run{ID: lease.Run}},
	}
	j.ctx, j.abandon = context.WithCancelCause(ctx)
	return j
}

func (j *job) load() error {
	err := j.persist(func() error {
		facts, err := j.config.Store.Facts(j.ctx, j.lease.Run)
		maps.Copy(j.facts, facts)
		return err
	})
	var kept []evidence.Passage
	err = errors.Join(err, decode(j.facts[recordKey], &j.rec), decode(j.facts[booksKey], &j.books), decode(j.facts[evidenceKey], &kept))
	j.pool.Add(kept...)
	j.touch() // the last owner may have died before showing its last change
	return err
}

// persist repeats a store call through an outage. If that fails for good, the ownership is over.
func (j *job) persist(call func() error) error {
	deadline := time.Now().Add(storePatience)
	for failures := 1; j.ctx.Err() == nil; failures++ {
		err := call()
		if err == nil {
			return nil
		}
		if alerter, ok := j.face.(Alerter); ok && errors.Is(err, ErrFull) {
			j.alertFull.Do(func() { alerter.Alert(j.ctx, j.snapshot(), j, ProblemOf(err)) })
		} else if !isOutage(err) || time.Now().After(deadline) {
			j.abandon(storeProblem(err))
		}
		sleep(j.ctx, backoff(failures, time.Second))
	}
	return context.Cause(j.ctx)
}

func (j *job) put(facts map[string][]byte) error {
	j.writing.Lock()
	defer j.writing.Unlock()
	return j.write(facts)
}

// write needs j.writing.
func (j *job) write(facts map[string][]byte) error {
	j.mu.Lock()
	facts[booksKey] = encode(j.books)
	maps.DeleteFunc(facts, func(key string, value []byte) bool { return bytes.Equal(value, j.facts[key]) })
	j.mu.Unlock()
	if len(facts) == 0 {
		return nil
	}
	if err := j.persist(func() error { return j.config.Store.Put(j.ctx, j.lease, facts) }); err != nil {
		return err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	maps.Copy(j.facts, facts)
	return nil
}

// update changes a copy of the record, stores it with the passages that these
// claims cite, and only then lets anyone see it.
func (j *job) update(change func(*record), cited ...check.Claim) error {
	j.writing.Lock()
	defer j.writing.Unlock()
	next := record{Run: Run{ID: j.lease.Run}}
	if err := decode(j.fact(recordKey), &next); err != nil {
		return err
	}
	next.Dormant = false
	change(&next)
	next.Tainted = j.readBooks().Tainted
	facts := map[string][]byte{recordKey: encode(next)}
	if next.Status != "" {
		facts[EntryKey] = encode(listingOf(&next))
	}
	if len(cited) > 0 {
		var kept []evidence.Passage
		if err := decode(j.fact(evidenceKey), &kept); err != nil {
			return err
		}
		facts[evidenceKey] = encode(distinct(append(kept, j.citedBy(cited)...)))
	}
	if err := j.write(facts); err != nil {
		return err
	}
	j.mu.Lock()
	j.rec = next
	j.mu.Unlock()
	j.touch()
	return nil
}

func (j *job) fact(key string) []byte {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.facts[key]
}

func (j *job) record() *record {
	j.mu.Lock()
	defer j.mu.Unlock()
	rec := j.rec
	return &rec
}

// book changes the books. They are stored with the next write.
func (j *job) book(change func(*books)) books {
	j.mu.Lock()
	defer j.mu.Unlock()
	change(&j.books)
	return j.books
}

func (j *job) readBooks() books { return j.book(func(*books) {}) }

// sweep returns the write that deletes every step.
func (j *job) sweep() map[string][]byte {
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

package budget

import (
	"context"
	"sync"
	"time"

	"dossier/research"
	"dossier/research/journal"
	"dossier/research/wait"
)

const (
	// largestAdvance is how many tokens are drawn ahead of need, to spare the store a write for each call.
	largestAdvance = 100_000
	dayLifetime    = 48 * time.Hour
)

// Quotas are one process's draws on the daily caps, which all replicas count in the store.
// Tokens are drawn before they are spent, so a crash leaves the counts high, never low.
type Quotas struct {
	counters research.SharedState
	caps     Caps

	mu    sync.Mutex
	inUse map[string]*quota // by key
}

// NewQuotas returns the quotas of a process.
func NewQuotas(counters research.SharedState, caps Caps) *Quotas {
	return &Quotas{counters: counters, caps: caps, inUse: map[string]*quota{}}
}

// A quota is one day's cap, of a person or of the workspace. All the tasks that count toward it share it.
type quota struct {
	counters research.SharedState
	key      string
	whose    string // "person" or "workspace"
	limit    int
	tasks    int // guarded by Quotas.mu

	turn    chan struct{} // held by the one call that is drawing
	settled wait.Signal   // wakes that call

	mu       sync.Mutex
	credit   int // drawn from the store, and not reserved
	reserved int // by the calls in flight
}

// open returns today's quotas for a task that a person pays for. The payer is empty in a terminal.
func (qs *Quotas) open(payer string) (quotas []*quota) {
	day := "spent/" + time.Now().UTC().Format(time.DateOnly)
	if payer != "" {
		quotas = append(quotas, qs.join(day+"/"+payer, "person", qs.caps.PersonDaily))
	}
	return append(quotas, qs.join(day, "workspace", qs.caps.WorkspaceDaily))
}

func (qs *Quotas) join(key, whose string, limit int) *quota {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	if qs.inUse[key] == nil {
		qs.inUse[key] = &quota{
			counters: qs.counters, key: key, whose: whose, limit: limit,
			turn: make(chan struct{}, 1), settled: wait.NewSignal(),
		}
	}
	qs.inUse[key].tasks++
	return qs.inUse[key]
}

// leave ends a task's use of a quota. The last task returns the credit to the store.
func (qs *Quotas) leave(ctx context.Context, q *quota) error {
	qs.mu.Lock()
	q.tasks--
	last := q.tasks == 0
	qs.mu.Unlock()
	if !last {
		return nil
	}
	// The quota stays in use meanwhile, so that a task which begins now waits for the credit and is not refused for it.
	err := q.returnCredit(ctx)
	qs.mu.Lock()
	defer qs.mu.Unlock()
	if q.tasks == 0 && qs.inUse[q.key] == q {
		delete(qs.inUse, q.key)
	}
	return err
}

// inTurn calls do once no other call is drawing on the quota.
func (q *quota) inTurn(ctx context.Context, do func() error) error {
	select {
	case q.turn <- struct{}{}:
		defer func() { <-q.turn }()
		return do()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// reserve waits while other calls' reservations may be all that is in the way, since they will cost less than they reserved.
func (q *quota) reserve(ctx context.Context, j *journal.Journal, tokens int) error {
	return q.inTurn(ctx, func() error {
		for {
			lacking, othersInFlight := q.take(tokens)
			if lacking <= 0 {
				return nil
			}
			// The advance is a small part of the cap, because other replicas cannot use it.
			drawn, err := q.draw(j, lacking+min(largestAdvance, q.limit/100))
			if err != nil {
				return err
			}
			if drawn >= lacking {
				continue
			}
			if !othersInFlight {
				return &research.Problem{Cause: research.CauseDailyCap, Subject: q.whose}
			}
			select {
			case <-q.settled:
			case <-ctx.Done():
				return context.Cause(ctx)
			}
		}
	})
}

// take reserves tokens out of the credit, unless some are lacking.
func (q *quota) take(tokens int) (lacking int, othersInFlight bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if tokens > q.credit {
		return tokens - q.credit, q.reserved > 0
	}
	q.credit -= tokens
	q.reserved += tokens
	return 0, false
}

// draw adds to the credit as many of the wanted tokens as the cap has room for.
func (q *quota) draw(j *journal.Journal, wanted int) (drawn int, err error) {
	var total int64
	count := func(tokens int) error {
		return j.Persist(func(ctx context.Context) (err error) {
			total, err = q.counters.Add(ctx, q.key, int64(tokens), dayLifetime)
			return err
		})
	}
	if err := count(wanted); err != nil {
		return 0, err
	}
	excess := min(max(int(total)-q.limit, 0), wanted)
	if excess > 0 {
		err = count(-excess)
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.credit += wanted - excess
	return wanted - excess, err
}

func (q *quota) settle(reserved, spent int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.reserved -= reserved
	q.credit += reserved - spent
	q.settled.Send()
}

// returnCredit is not repeated after an error, since the first try may have counted.
func (q *quota) returnCredit(ctx context.Context) error {
	return q.inTurn(ctx, func() error {
		q.mu.Lock()
		credit := q.credit
		q.credit = 0
		q.mu.Unlock()
		if credit == 0 {
			return nil
		}
		_, err := q.counters.Add(ctx, q.key, -int64(credit), dayLifetime)
		return err
	})
}

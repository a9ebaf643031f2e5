package provider

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"dossier/research"
)

const (
	// maxPause keeps one wild Retry-After from shutting a service off for days.
	maxPause = 15 * time.Minute
	// passingWait is the longest wait that tells of a busy moment rather than of a limit.
	passingWait = time.Second
	// lookEvery is how soon a replica learns what another was told.
	lookEvery = 250 * time.Millisecond
	// rememberFor is how long a stated limit is kept for processes that have yet to be told of it.
	rememberFor = 24 * time.Hour
	// storeTimeout keeps a store that is down from holding up requests. Each process then paces itself.
	storeTimeout = time.Second

	// A refusal comes back much sooner than an answer. So while a limit may be near, a request gets a head
	// start on the next one, and a whole burst is not refused together. It is short until there is a reason for doubt.
	firstHeadStart   = 25 * time.Millisecond
	testingHeadStart = 250 * time.Millisecond
	// smallestPlans is the most requests a minute that free plans allow. A server that has taken more needs no head starts.
	smallestPlans = 30
)

// A pace knows when one model, or a service that has no models, may next be called.
type pace struct {
	Policy
	key string
	// line lets one request at a time wait for the allowance, and the runs take turns at that.
	line    slots
	window  window
	spacing *rate.Limiter

	mu     sync.Mutex
	told   told
	looked time.Time // at the store's copy of told
	guess  guess
	// giveUpAt ends the patience with a run of refusals. It is zero once a request is accepted.
	giveUpAt  time.Time
	restUntil time.Time // as the service last asked, however long that is
	peak      int       // the most requests that were accepted in a minute
}

// told is what the service has said about its limits. Replicas share it.
type told struct {
	Limit       Load      `json:"limit"`
	PausedUntil time.Time `json:"paused_until"`
}

func newPace(p Policy, model string) *pace {
	key := "provider/" + p.Name + "/" + model
	return &pace{
		Policy:  p,
		key:     key,
		line:    slots{service: p.Name, free: 1, held: map[string]int{}},
		window:  window{key: key, shared: p.SharedState, periods: map[int64]*period{}},
		spacing: rate.NewLimiter(rate.Every(p.Interval), p.Burst),
	}
}

// known returns what this replica or another has been told.
func (p *pace) known(ctx context.Context) told {
	p.mu.Lock()
	look := p.SharedState != nil && time.Since(p.looked) >= lookEvery
	if look {
		p.looked = time.Now()
	}
	p.mu.Unlock()
	var theirs told
	if look {
		ctx, cancel := context.WithTimeout(ctx, storeTimeout)
		defer cancel()
		if data, err := p.SharedState.Cached(ctx, p.key); err == nil {
			_ = json.Unmarshal(data, &theirs) // without it, this replica is told by the service
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if theirs.PausedUntil.After(p.told.PausedUntil) {
		p.told.PausedUntil = theirs.PausedUntil
	}
	if p.told.Limit == (Load{}) {
		p.told.Limit = theirs.Limit
	}
	return p.told
}

// limit returns the allowance as far as it is known, or reliably guessed.
func (p *pace) limit(ctx context.Context) Load {
	stated := p.known(ctx).Limit.Least(p.PerMinute)
	p.mu.Lock()
	defer p.mu.Unlock()
	return stated.Least(p.guess.trusted())
}

// A ticket is the leave to send one request.
type ticket struct {
	issued    time.Time
	load      Load // this process's last minute, with the request
	undo      func()
	headStart time.Duration
}

// take counts a request against every limit, or counts nothing and returns how long to wait.
// Only the request at the head of the line calls it.
func (p *pace) take(ctx context.Context, cost Load) (ticket, time.Duration) {
	known := p.known(ctx)
	if wait := time.Until(known.PausedUntil); wait > 0 {
		return ticket{}, wait
	}
	limit := known.Limit.Least(p.PerMinute)
	if isOptional(ctx) {
		limit.Requests -= limit.Requests / 5
	}
	p.mu.Lock()
	guess := p.guess
	peak := p.peak
	p.mu.Unlock()
	guessedWait := min(p.window.wait(cost, guess.limit, ownUse), guess.left())
	if wait := max(guessedWait, p.window.wait(cost, limit, wholeUse)); wait > 0 {
		return ticket{}, wait
	}
	if wait := p.keepSpacing(ctx); wait > 0 {
		return ticket{}, wait
	}

	t := ticket{undo: p.window.add(cost)}
	if limit != (Load{}) {
		// Counting first and looking afterwards keeps two replicas from both taking the last of the allowance.
		p.window.share(ctx)
		if all := p.window.total(wholeUse); all.exceeds(limit) && all != cost {
			t.undo()
			p.window.share(ctx)
			return ticket{}, p.window.wait(cost, limit, wholeUse) + 1 + rand.N(lookEvery)
		}
	}
	t.issued = time.Now()
	t.load = p.window.total(ownUse)
	switch {
	case guess.testing():
		t.headStart = testingHeadStart
	case cost.Tokens > 0 && limit == Load{} && peak < smallestPlans:
		t.headStart = firstHeadStart
	}
	return t, 0
}

// keepSpacing draws on the policy's Interval and Burst, or takes nothing and returns how long to wait.
func (p *pace) keepSpacing(ctx context.Context) time.Duration {
	if p.Interval == 0 {
		return 0
	}
	if p.SharedState != nil {
		ctx, cancel := context.WithTimeout(ctx, storeTimeout)
		defer cancel()
		if wait, err := p.SharedState.Take(ctx, p.key, p.Interval, p.Burst); err == nil {
			return wait
		}
	}
	if p.spacing.Allow() {
		return 0
	}
	return max(time.Duration((1-p.spacing.Tokens())*float64(p.Interval)), time.Millisecond)
}

// accepted learns from a reply that is no refusal for the rate.
func (p *pace) accepted(ctx context.Context, t ticket, r reply) {
	if r.StatusCode < http.StatusBadRequest {
		p.mu.Lock()
		p.giveUpAt = time.Time{}
		p.guess.accepted(t.issued, t.load)
		p.peak = max(p.peak, t.load.Requests)
		p.mu.Unlock()
	}
	p.tell(ctx, statedLimit(r.Header), 0)
}

// refused learns from a 429, and pauses every request for as long as it asks. It returns that time.
func (p *pace) refused(ctx context.Context, t ticket, r reply) time.Duration {
	t.undo()
	wait, stated := statedWait(r.Header, r.body)
	allowed := p.window.total(ownUse)
	p.mu.Lock()
	if !stated || wait > passingWait {
		p.guess.refused(t.issued, allowed, r.body)
	}
	if !stated && allowed.Requests == 0 { // somebody else has used it all, so there is no limit to guess
		wait = min(p.guess.hold, time.Minute)
	}
	if p.giveUpAt.IsZero() || time.Since(p.told.PausedUntil) > doubtFor {
		p.giveUpAt = time.Now().Add(p.Patience)
	}
	p.restUntil = time.Now().Add(wait)
	if wait > p.Patience {
		p.giveUpAt = time.Now()
	}
	p.mu.Unlock()
	p.tell(ctx, statedLimit(r.Header), min(max(wait, firstBackoff), maxPause))
	return wait
}

// worthWaiting reports whether a wait ends within the policy's Patience.
func (p *pace) worthWaiting(wait time.Duration) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	refusing := !p.giveUpAt.IsZero() && time.Since(p.told.PausedUntil) <= doubtFor
	return wait <= p.Patience && (!refusing || wait <= time.Until(p.giveUpAt))
}

// givenUp returns the problem of a request that will not wait any longer.
func (p *pace) givenUp(wait time.Duration) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	detail := fmt.Sprintf("it asked for a rest of %v", max(wait, time.Until(p.restUntil)).Round(time.Second))
	return &research.Problem{Cause: research.CauseBlocked, Subject: p.Name, Detail: detail}
}

// tell records a limit and a pause, either of which may be zero, and passes any news on to the other replicas.
func (p *pace) tell(ctx context.Context, limit Load, pause time.Duration) {
	p.mu.Lock()
	before := p.told
	if limit != (Load{}) {
		p.told.Limit = limit
	}
	if until := time.Now().Add(pause); pause > 0 && until.After(p.told.PausedUntil) {
		p.told.PausedUntil = until
	}
	after := p.told
	p.mu.Unlock()
	if after == before || p.SharedState == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	keep := pause
	if after.Limit != (Load{}) {
		keep = rememberFor
	}
	if data, err := json.Marshal(after); err == nil {
		_ = p.SharedState.Cache(ctx, p.key, data, keep) // if this fails, the other replicas get a 429 of their own
	}
}

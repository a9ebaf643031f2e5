package research

import (
	"context"
	"errors"
	"math"
	"sync"
	"time"
)

const (
	// creditStep is how many tokens a tab draws from the daily caps at a time, to spare the store a write for each call.
	creditStep = 20_000
	dayTTL     = 48 * time.Hour
	monthTTL   = 62 * 24 * time.Hour
)

// A tab is what one task spends of the allowances that all runs share. It
// draws before it spends, so a crash leaves the daily counts high, never low.
type tab struct {
	j      *job
	payer  string
	opened time.Time

	mu     sync.Mutex
	credit int // drawn and not yet set aside
	spent  Usage
}

type dailyCap struct {
	whose, key string
	tokens     int
}

func (j *job) openTab(payer string) *tab { return &tab{j: j, payer: payer, opened: time.Now()} }

func (t *tab) dailyCaps() []dailyCap {
	day, caps := "spent/"+t.opened.UTC().Format(time.DateOnly), t.j.config.Caps
	workspace := dailyCap{"workspace", day, caps.WorkspaceDaily}
	if t.payer == "" {
		return []dailyCap{workspace}
	}
	return []dailyCap{{"person", day + "/" + t.payer, caps.PersonDaily}, workspace}
}

func monthKeys(person string, at time.Time) (tokens, microUSD string) {
	key := "spent/" + at.UTC().Format("2006-01") + "/" + person
	return key + "/tokens", key + "/micro-usd"
}

func (t *tab) draw(tokens int) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if lacking := tokens - t.credit; lacking > 0 && t.borrow(lacking+creditStep) != nil {
		if err := t.borrow(lacking); err != nil {
			return err
		}
	}
	t.credit -= tokens
	return nil
}

// borrow adds to the credit, unless that would pass a daily cap.
func (t *tab) borrow(tokens int) error {
	store, caps := t.j.config.Store, t.dailyCaps()
	for i, c := range caps {
		var total int64
		if err := t.j.persist(func() (err error) {
			total, err = store.Add(t.j.ctx, c.key, int64(tokens), dayTTL)
			return err
		}); err != nil {
			return err
		}
		if total > int64(c.tokens) {
			t.giveBack(t.j.ctx, caps[:i+1], tokens)
			return &Problem{Cause: CauseDailyCap, Subject: c.whose}
		}
	}
	t.credit += tokens
	return nil
}

func (t *tab) giveBack(ctx context.Context, caps []dailyCap, tokens int) {
	for _, c := range caps {
		t.count(ctx, c.key, -int64(tokens), dayTTL)
	}
}

// count is not repeated after an error, since the first try may have counted.
func (t *tab) count(ctx context.Context, key string, delta int64, ttl time.Duration) {
	if delta == 0 {
		return
	}
	if _, err := t.j.config.Store.Add(ctx, key, delta, ttl); err != nil {
		t.j.log.Warn("cannot record spending", "error", err)
	}
}

func (t *tab) charge(setAside int, actual Usage) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.credit += setAside - actual.Tokens()
	t.spent = t.spent.Plus(actual)
}

// close returns the unused credit, and adds what was spent to the payer's month.
func (t *tab) close() {
	ctx, cancel := t.j.farewell()
	defer cancel()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.giveBack(ctx, t.dailyCaps(), t.credit)
	tokens, microUSD := monthKeys(t.payer, t.opened)
	t.count(ctx, tokens, int64(t.spent.Tokens()), monthTTL)
	t.count(ctx, microUSD, int64(math.Round(t.spent.USD*1e6)), monthTTL)
}

// SpentThisMonth returns what a person's requests have cost in this UTC month, deleted ones included.
func (e *Engine) SpentThisMonth(ctx context.Context, person string) (tokens int, usd float64, err error) {
	tokensKey, usdKey := monthKeys(person, time.Now())
	counted, tokensErr := e.config.Store.Add(ctx, tokensKey, 0, monthTTL)
	microUSD, usdErr := e.config.Store.Add(ctx, usdKey, 0, monthTTL)
	return int(counted), float64(microUSD) / 1e6, storeProblem(errors.Join(tokensErr, usdErr))
}

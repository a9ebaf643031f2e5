package budget

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"sync"
	"time"

	"github.com/samber/lo"

	"dossier/research"
)

const (
	// creditStep is how many tokens are drawn from the daily counts at a time, to spare the store a write for each call.
	creditStep = 100_000
	dayTTL     = 48 * time.Hour
	monthTTL   = 62 * 24 * time.Hour
)

// A Quota is what one task spends of the daily caps, which all runs share. It
// draws before it spends, so a crash leaves the daily counts high, never low.
type Quota struct {
	meter    *Meter
	counters research.SharedState
	log      *slog.Logger
	payer    string
	opened   time.Time

	mu     sync.Mutex
	credit int // drawn and not yet reserved
	spent  research.Usage
}

// OpenQuota starts a task that a person pays for. The payer is empty in a terminal.
func (m *Meter) OpenQuota(counters research.SharedState, payer string, log *slog.Logger) *Quota {
	return &Quota{meter: m, counters: counters, log: log, payer: payer, opened: time.Now()}
}

type dailyCap struct {
	whose, key string
	tokens     int
}

func (q *Quota) dailyCaps() []dailyCap {
	day := "spent/" + q.opened.UTC().Format(time.DateOnly)
	workspace := dailyCap{"workspace", day, q.meter.caps.WorkspaceDaily}
	if q.payer == "" {
		return []dailyCap{workspace}
	}
	return []dailyCap{{"person", day + "/" + q.payer, q.meter.caps.PersonDaily}, workspace}
}

func (q *Quota) draw(tokens int) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	// Near a daily cap there may be no room for a whole step, but still for this call.
	if lacking := tokens - q.credit; lacking > 0 && q.borrow(lacking+creditStep) != nil {
		if err := q.borrow(lacking); err != nil {
			return err
		}
	}
	q.credit -= tokens
	return nil
}

// borrow adds to the credit, unless that would pass a daily cap.
func (q *Quota) borrow(tokens int) error {
	caps := q.dailyCaps()
	for i, c := range caps {
		var total int64
		err := q.meter.journal.Persist(func(ctx context.Context) (err error) {
			total, err = q.counters.Add(ctx, c.key, int64(tokens), dayTTL)
			return err
		})
		if err != nil {
			return err
		}
		if total > int64(c.tokens) {
			q.giveBack(q.meter.journal.Context(), caps[:i+1], tokens)
			return &research.Problem{Cause: research.CauseDailyCap, Subject: c.whose}
		}
	}
	q.credit += tokens
	return nil
}

func (q *Quota) giveBack(ctx context.Context, caps []dailyCap, tokens int) {
	for _, c := range caps {
		q.count(ctx, c.key, -int64(tokens), dayTTL)
	}
}

// count is not repeated after an error, since the first try may have counted.
func (q *Quota) count(ctx context.Context, key string, delta int64, ttl time.Duration) {
	if delta == 0 {
		return
	}
	if _, err := q.counters.Add(ctx, key, delta, ttl); err != nil {
		q.log.Warn("cannot record spending", "error", err)
	}
}

func (q *Quota) charge(reserved int, actual research.Usage) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.credit += reserved - actual.Tokens()
	q.spent = q.spent.Plus(actual)
}

// Close returns the unused credit, and adds what was spent to the month of the payer and of the run's channel.
func (q *Quota) Close(ctx context.Context) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.giveBack(ctx, q.dailyCaps(), q.credit)
	for _, spender := range lo.Uniq([]string{q.payer, q.meter.journal.Record().Request.Place.Channel}) {
		tokens, microUSD := monthKeys(spender, q.opened)
		q.count(ctx, tokens, int64(q.spent.Tokens()), monthTTL)
		q.count(ctx, microUSD, int64(math.Round(q.spent.USD*1e6)), monthTTL)
	}
}

func monthKeys(person string, at time.Time) (tokens, microUSD string) {
	key := "spent/" + at.UTC().Format("2006-01") + "/" + person
	return key + "/tokens", key + "/micro-usd"
}

// SpentThisMonth returns what the requests of a person, or of a channel, have cost in this UTC month, deleted ones included.
func SpentThisMonth(ctx context.Context, counters research.SharedState, person string) (tokens int, usd float64, err error) {
	tokensKey, usdKey := monthKeys(person, time.Now())
	counted, tokensErr := counters.Add(ctx, tokensKey, 0, monthTTL)
	microUSD, usdErr := counters.Add(ctx, usdKey, 0, monthTTL)
	return int(counted), float64(microUSD) / 1e6, research.StoreProblem(errors.Join(tokensErr, usdErr))
}

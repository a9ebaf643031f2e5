package provider

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"dossier/research"
)

const (
	// periodLength is the grain at which use is counted. A shorter one wastes less of a limit, and asks more of the store.
	periodLength = 3 * time.Second
	// periodsKept is a minute's worth, and the one under way.
	periodsKept = int64(time.Minute/periodLength) + 1
	// requestBits is where a store's counter holds the requests. The tokens are below, so one write counts both.
	requestBits = 40
)

// A window counts what was sent in the last minute, here and on other replicas.
//
// Services count by the calendar minute, over a sliding one, or with a token
// bucket. A client that keeps every sliding minute within the limit satisfies all three.
type window struct {
	key    string
	shared research.SharedState // may be nil

	mu      sync.Mutex
	periods map[int64]*period // by number
}

type period struct {
	own       Load
	published Load // the part of own that the store has counted
	others    Load
	final     bool // others was read after the period had ended
}

func periodNow() int64 { return time.Now().UnixNano() / int64(periodLength) }

// recent returns the periods that still count. The caller holds the lock.
func (w *window) recent() map[int64]*period {
	now := periodNow()
	maps.DeleteFunc(w.periods, func(number int64, _ *period) bool { return number <= now-periodsKept })
	for number := now - periodsKept + 1; number <= now; number++ {
		if w.periods[number] == nil {
			w.periods[number] = &period{}
		}
	}
	return w.periods
}

// add counts a request, and returns the function that takes it back.
func (w *window) add(cost Load) (undo func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	p := w.recent()[periodNow()]
	p.own = p.own.plus(cost)
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		p.own = p.own.minus(cost)
	}
}

func ownUse(p *period) Load   { return p.own }
func wholeUse(p *period) Load { return p.own.plus(p.others) }

func (w *window) total(use func(*period) Load) (sum Load) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, p := range w.recent() {
		sum = sum.plus(use(p))
	}
	return sum
}

// wait returns how long it is until cost fits within limit. What is too large ever to fit gets a minute to itself.
func (w *window) wait(cost, limit Load, use func(*period) Load) time.Duration {
	w.mu.Lock()
	defer w.mu.Unlock()
	periods := w.recent()
	sum := cost
	for _, number := range slices.Backward(slices.Sorted(maps.Keys(periods))) {
		used := use(periods[number])
		sum = sum.plus(used)
		if used.Requests > 0 && sum.exceeds(limit) {
			return time.Until(time.Unix(0, (number+periodsKept)*int64(periodLength)))
		}
	}
	return 0
}

// share tells the store of this replica's use, and learns of the others'. Calls must not overlap.
// While the store is down, each replica keeps within the limit by itself.
func (w *window) share(ctx context.Context) {
	if w.shared == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	var writes sync.WaitGroup
	w.mu.Lock()
	for number, p := range w.recent() {
		if !p.final || p.own != p.published {
			news := p.own.minus(p.published)
			p.published = p.own
			writes.Go(func() { w.publish(ctx, number, p, news) })
		}
	}
	w.mu.Unlock()
	writes.Wait()
}

func (w *window) publish(ctx context.Context, number int64, p *period, news Load) {
	ended := number < periodNow()
	key := w.key + "/" + strconv.FormatInt(number, 10)
	counter, err := w.shared.Add(ctx, key, int64(news.Requests)<<requestBits+int64(news.Tokens), 2*time.Minute)
	if err != nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	p.final = ended
	all := Load{Requests: int(counter >> requestBits), Tokens: int(counter & (1<<requestBits - 1))}
	if counter >= 0 && all.Requests >= p.published.Requests { // or else the store has lost some of ours
		p.others = all.minus(p.published)
	}
}

package engine_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/budget"
	"dossier/research/engine"
	"dossier/research/watch"
	"dossier/store/storetest"
)

// A clock shows whatever time it was last set to.
type clock struct{ now atomic.Pointer[time.Time] }

func newClock(t time.Time) *clock {
	c := new(clock)
	c.set(t)
	return c
}

func (c *clock) set(t time.Time) { c.now.Store(&t) }
func (c *clock) read() time.Time { return *c.now.Load() }

// An instantMethod makes empty reports, and refreshes that find nothing. Any message sets a daily watch at 02:30.
type instantMethod struct {
	research.Method
	failing *atomic.Bool
}

func (instantMethod) Accept(research.Request) error { return nil }

func (instantMethod) Approach(research.Assignment) research.Approach { return research.Approach{} }

func (instantMethod) Prepare(context.Context, research.Assignment) error { return nil }

func (instantMethod) Plan(context.Context, research.Assignment) (research.Plan, error) {
	return research.Plan{}, nil
}

func (instantMethod) Report(context.Context, research.Assignment) (research.Outcome, error) {
	return research.Outcome{Report: &research.Report{Version: 1}}, nil
}

func (m instantMethod) Amend(_ context.Context, a research.Assignment) (research.Outcome, error) {
	switch {
	case !a.Run.Message().Refresh:
		order := research.WatchOrder{Action: research.WatchSet, Schedule: research.Schedule{Hour: 2, Minute: 30}}
		return research.Outcome{Reply: &research.Reply{Intent: research.IntentWatch, Order: &order}}, nil
	case m.failing != nil && m.failing.Load():
		return research.Outcome{}, &research.Problem{Cause: research.CauseUnchecked}
	}
	return research.Outcome{Patch: &research.Patch{}}, nil
}

// A mortalStore fails every write from a chosen one on, as if its process had been killed just then.
type mortalStore struct {
	research.Store
	writesLeft *atomic.Int64
	kill       func()
}

func (s mortalStore) unlessDead(write func() error) error {
	if s.writesLeft.Add(-1) < 0 {
		s.kill()
		return research.ErrLeaseLost
	}
	return write()
}

func (s mortalStore) Append(ctx context.Context, run, id string, event []byte) error {
	return s.unlessDead(func() error { return s.Store.Append(ctx, run, id, event) })
}

func (s mortalStore) Put(ctx context.Context, lease research.Lease, facts map[string][]byte) error {
	return s.unlessDead(func() error { return s.Store.Put(ctx, lease, facts) })
}

func (s mortalStore) Release(ctx context.Context, lease research.Lease, seen int) error {
	return s.unlessDead(func() error { return s.Store.Release(ctx, lease, seen) })
}

// keepKilling serves as one replica until ctx ends, dying after a random number of writes and starting again at once.
func keepKilling(ctx context.Context, config engine.Config, seed uint64, deaths *atomic.Int64) {
	random := rand.New(rand.NewPCG(seed, 0))
	for store := config.Store; ctx.Err() == nil; {
		life, kill := context.WithCancel(ctx)
		writesLeft := new(atomic.Int64)
		writesLeft.Store(20 + random.Int64N(200))
		config.Store = mortalStore{store, writesLeft, kill}
		_ = engine.New(config).Serve(life, new(face)) // It fires the watches as it starts.
		kill()
		if writesLeft.Load() < 0 {
			deaths.Add(1)
		}
	}
}

func firings(run research.Run) []research.Exchange {
	return lo.Filter(run.Exchanges, func(x research.Exchange, _ int) bool { return x.Scheduled && x.Refresh })
}

func TestEachDueTimeFiresOnceOnReplicasThatAreBeingKilled(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, open func() research.Store) {
		const watches, replicas = 100, 3
		// Berlin goes over to summer time on the 28th, which therefore has no 02:30.
		noon := func(day int) time.Time { return time.Date(2027, time.March, day, 12, 0, 0, 0, time.UTC) }
		now := newClock(noon(26))
		config := engine.Config{Store: open(), Method: instantMethod{}, Now: now.read, LeaseTTL: 500 * time.Millisecond}
		config.Caps = budget.Caps{Runs: watches}
		w := &world{TB: t, config: config, engine: engine.New(config), face: new(face)}
		var ids []string
		for i := range watches {
			id := w.start(research.Request{Topic: fmt.Sprint("topic ", i), AutoApprove: true, Place: research.Place{Channel: "C1"}})
			w.drive(id)
			w.exchange(id, research.Event{Kind: research.EventMessage, Text: "watch it", Addressed: true, By: "ann", Zone: "Europe/Berlin"})
			ids = append(ids, id)
		}

		ctx, stop := context.WithCancel(t.Context())
		var serving sync.WaitGroup
		defer serving.Wait()
		defer stop()
		var deaths atomic.Int64
		for seed := range uint64(replicas) {
			config.Store = open()
			replica := config
			serving.Go(func() { keepKilling(ctx, replica, seed, &deaths) })
		}
		for round, c := range []struct {
			now  time.Time
			next string
		}{
			{noon(27), "2027-03-28T01:30:00Z"}, // 03:30 in summer time
			{noon(28), "2027-03-29T00:30:00Z"},
			{noon(27), "2027-03-29T00:30:00Z"}, // The clock is set back, and nothing fires.
			{noon(31), "2027-04-01T00:30:00Z"}, // Three times were missed, and one fires.
		} {
			now.set(c.now)
			want := []int{1, 2, 2, 3}[round]
			for _, id := range ids {
				var run research.Run
				w.until("a watch to fire", func() bool {
					run = must(w.engine.Run(ctx, id))(t)
					if watch.IsDue(run.Watch, c.now) || round == 2 && id == ids[0] {
						must(0, w.engine.FireWatches(ctx))(t) // A replica would, at its next look.
						time.Sleep(50 * time.Millisecond)
					}
					return !watch.IsDue(run.Watch, c.now) && run.PendingExchange() < 0
				})
				if got := len(firings(run)); got != want || run.Watch.Next.Format(time.RFC3339) != c.next {
					t.Fatalf("by %v it has fired %d times, want %d, and is %+v", c.now, got, want, run.Watch)
				}
			}
		}
		stop()
		serving.Wait()
		for _, id := range ids {
			if got := len(firings(must(w.engine.Run(t.Context(), id))(t))); got != 3 {
				t.Errorf("in the end it has fired %d times", got)
			}
		}
		if deaths.Load() < replicas {
			t.Errorf("only %d replicas were killed", deaths.Load())
		}
		t.Log(deaths.Load(), "deaths")
	})
}

// watched returns a world with one report that Ann watches daily, and a way to let the next due time come.
func watched(t *testing.T, method instantMethod) (w *world, id string, nextDay func() research.Run) {
	now := newClock(time.Date(2027, time.June, 1, 12, 0, 0, 0, time.UTC))
	w = newWorld(t, func(w *world) {
		w.config.Method = method
		w.config.Now = now.read
	})
	id = w.drive(w.start(research.Request{Topic: "prices", AutoApprove: true})).ID
	w.exchange(id, research.Event{Kind: research.EventMessage, Text: "watch it", Addressed: true, By: "ann"})
	return w, id, func() research.Run {
		now.set(now.read().AddDate(0, 0, 1))
		must(0, w.engine.FireWatches(t.Context()))(t)
		return w.drive(id)
	}
}

func TestAWatchPausesAfterThreeFailuresInARow(t *testing.T) {
	t.Parallel()
	var failing atomic.Bool
	w, id, nextDay := watched(t, instantMethod{failing: &failing})
	var run research.Run
	for day, fails := range []bool{true, true, false, true, true, true} {
		failing.Store(fails)
		run = nextDay()
		if paused := run.Watch.Paused != ""; paused != (day == 5) {
			t.Fatalf("on day %d the watch is %+v", day, run.Watch)
		}
	}
	notice := lo.LastOrEmpty(run.Exchanges).Reply
	if notice == nil || notice.Watch.Paused != research.PausedFailing || notice.Problem.Cause != research.CauseUnchecked {
		t.Errorf("the last word is %+v", notice)
	}
	if got := len(firings(nextDay())); got != 6 {
		t.Errorf("while paused, it has fired %d times in all", got)
	}
	w.send(id, research.Event{Kind: research.EventWatch, Watch: research.WatchResume, By: "ann"})
	w.drive(id)
	if run = nextDay(); len(firings(run)) != 7 || run.Watch.Paused != "" {
		t.Errorf("once resumed, the watch is %+v", run.Watch)
	}
}

func TestADueTimeThatWaitedOutAnOutageFiresOnce(t *testing.T) {
	t.Parallel()
	now := newClock(time.Date(2027, time.June, 1, 12, 0, 0, 0, time.UTC))
	w, id, _ := watched(t, instantMethod{})
	w.config.Now = now.read
	w.engine = engine.New(w.config)
	for range 5 { // Each day's event is stored, and no worker takes it up.
		now.set(now.read().AddDate(0, 0, 1))
		must(0, w.engine.FireWatches(t.Context()))(t)
	}
	w.drive(id)
	must(0, w.engine.FireWatches(t.Context()))(t)
	if got := len(firings(w.drive(id))); got != 1 {
		t.Errorf("it fired %d times", got)
	}
}

func TestAWatchSpendsFromItsOwnersDailyCapAndKeepsToItsCondition(t *testing.T) {
	t.Parallel()
	now := newClock(time.Now())
	o := newOffice(t, "harbour staff", handbook, func(w *world) { w.config.Now = now.read })
	const order = "rerun this every day, and only post if dredging changes"
	o.exchange(o.run.ID, research.Event{Kind: research.EventMessage, Addressed: true, By: "bo", Text: order})
	spent := func() int { return lo.T3(o.engine.SpentThisMonth(t.Context(), "bo")).A }
	nextDay := func() research.Patch {
		now.set(now.read().AddDate(0, 0, 1))
		must(0, o.engine.FireWatches(t.Context()))(t)
		o.run = o.drive(o.run.ID)
		return *lo.LastOrEmpty(firings(o.run)).Patch
	}

	before := spent()
	o.edit("leave.md", "28", "30")
	if patch := nextDay(); patch.Version != 2 || !patch.Quiet || spent() <= before {
		t.Errorf("a change to the leave gave %+v, and took its owner from %d tokens to %d", patch, before, spent())
	}
	o.edit("contract.md", contract, contract+" The dredging contract was cancelled.")
	if patch := nextDay(); patch.Version != 3 || patch.Quiet {
		t.Errorf("a change to the dredging gave %+v", patch)
	}
	if o.run, _ = o.say(o.run.ID, "undo that"); !strings.Contains(prose(o.run.Report.Claims()), contract) {
		t.Errorf("after an undo the report says:\n%s", prose(o.run.Report.Claims()))
	}
}

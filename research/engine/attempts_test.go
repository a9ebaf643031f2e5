package engine_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"dossier/research"
	"dossier/research/engine"
	"dossier/store"
	"dossier/store/storetest"
)

// A dyingStore takes no more writes once its worker is dead, and no more under a lease once that has been lost.
type dyingStore struct {
	research.Store
	dead, overtaken atomic.Bool
}

func (s *dyingStore) Put(ctx context.Context, lease research.Lease, facts map[string][]byte) error {
	if s.dead.Load() || s.overtaken.Load() {
		return research.ErrLeaseLost
	}
	return s.Store.Put(ctx, lease, facts)
}

func (s *dyingStore) Renew(ctx context.Context, lease research.Lease, ttl time.Duration) error {
	if s.dead.Load() || s.overtaken.Load() {
		return research.ErrLeaseLost
	}
	return s.Store.Renew(ctx, lease, ttl)
}

func (s *dyingStore) Add(ctx context.Context, key string, delta int64, ttl time.Duration) (int64, error) {
	if s.dead.Load() {
		return 0, errors.New("the worker is dead")
	}
	return s.Store.Add(ctx, key, delta, ttl)
}

// A slowMethod answers any question after some seconds, without storing a step.
type slowMethod struct {
	research.Method
	began func()
}

func (slowMethod) Accept(research.Request) error                  { return nil }
func (slowMethod) Approach(research.Assignment) research.Approach { return research.Approach{} }

func (m slowMethod) Answer(ctx context.Context, _ research.Assignment) (research.Outcome, error) {
	m.began()
	select {
	case <-time.After(20 * time.Second):
		return research.Outcome{Answer: &research.Answer{}}, nil
	case <-ctx.Done():
		return research.Outcome{}, ctx.Err()
	}
}

func TestARunIsFailedOnlyIfItsOwnersDieOfIt(t *testing.T) {
	const unlucky = 9 // workers
	dieSoon := func(worker int, s *dyingStore) {
		if worker <= unlucky {
			time.AfterFunc(5*time.Second, func() { s.dead.Store(true) })
		}
	}
	dieOfIt := func(_ int, s *dyingStore) { s.dead.Store(true) }
	fallBehind := func(worker int, s *dyingStore) { s.overtaken.Store(worker <= 6) }
	live := func(int, *dyingStore) {}
	for name, c := range map[string]struct {
		atStart, atWork func(worker int, s *dyingStore)
		wantStatus      research.Status
		wantAttempts    int
	}{
		"it kills each worker":               {live, dieOfIt, research.Failed, 3},
		"workers die whatever they do":       {dieSoon, live, research.Done, 7},
		"workers are too slow for the lease": {live, fallBehind, research.Done, 7},
		"no number of alibis saves a killer": {dieSoon, dieOfIt, research.Failed, 9},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				stored := storetest.Open(t, store.Config{DataDir: t.TempDir()})
				var run research.Run
				attempts := 0
				err := research.ErrLeaseLost
				for worker := 1; errors.Is(err, research.ErrLeaseLost) && worker < 20; worker++ {
					mortal := &dyingStore{Store: stored}
					e := engine.New(engine.Config{Store: mortal, Method: slowMethod{began: func() {
						attempts++
						c.atWork(worker, mortal)
					}}})
					if err := e.Start(t.Context(), "run", research.Request{Frontend: "test", Kind: research.KindAsk, Topic: "Why?"}); err != nil {
						t.Fatal(err)
					}
					time.Sleep(time.Minute) // The last worker's lease runs out.
					c.atStart(worker, mortal)
					run, err = e.Drive(t.Context(), "run", &face{})
				}
				if err != nil || run.Status != c.wantStatus || attempts != c.wantAttempts {
					t.Errorf("the run is %s (%v, %v) after %d attempts", run.Status, run.Problem, err, attempts)
				}
				if run.Status == research.Failed && run.Problem.Cause != research.CauseCrashed {
					t.Errorf("its problem is %v", run.Problem)
				}
			})
		})
	}
}

// A stalledStore renews no lease until a time.
type stalledStore struct {
	research.Store
	until time.Time
}

func (s stalledStore) Renew(ctx context.Context, lease research.Lease, ttl time.Duration) error {
	time.Sleep(time.Until(s.until))
	return s.Store.Renew(ctx, lease, ttl)
}

func TestAWorkerThatIsLateToRenewDoesNotTakeARunFromItself(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var attempts atomic.Int32
		stalled := stalledStore{storetest.Open(t, store.Config{DataDir: t.TempDir()}), time.Now().Add(15 * time.Second)}
		w := &world{TB: t, face: &face{}}
		w.engine = engine.New(engine.Config{Store: stalled, Method: slowMethod{began: func() { attempts.Add(1) }}})
		question := research.Request{Kind: research.KindAsk, Topic: "Why?", Place: research.Place{Channel: "C1"}}
		defer w.serve()()
		first := w.start(question)
		time.Sleep(12 * time.Second)
		second := w.start(question)
		time.Sleep(time.Minute)
		for _, id := range []string{first, second} {
			if run := must(w.engine.Run(t.Context(), id))(t); run.Status != research.Done || attempts.Load() != 2 {
				t.Errorf("a run is %s, after %d attempts at two", run.Status, attempts.Load())
			}
		}
	})
}

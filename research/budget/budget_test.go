package budget_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"dossier/research"
	"dossier/research/budget"
	"dossier/research/journal"
	"dossier/research/wait"
	"dossier/store"
	"dossier/store/storetest"
)

// A troubledStore is slow to count, or loses the answer when it has.
type troubledStore struct {
	research.Store
	delay       time.Duration
	losesAnswer atomic.Bool
}

func (s *troubledStore) AddOnce(ctx context.Context, id string, deltas map[string]int64, ttl time.Duration) error {
	wait.For(ctx, s.delay)
	err := s.Store.AddOnce(ctx, id, deltas, ttl)
	if s.losesAnswer.Load() {
		return errors.New("connection reset")
	}
	return err
}

// A process is a store and the daily quotas, on synctest's clock.
type process struct {
	*testing.T
	store  *troubledStore
	quotas *budget.Quotas
}

func inProcess(t *testing.T, caps budget.Caps, test func(p process)) {
	synctest.Test(t, func(t *testing.T) {
		stored := &troubledStore{Store: storetest.Open(t, store.Config{DataDir: t.TempDir()})}
		test(process{t, stored, budget.NewQuotas(stored, caps.OrDefaults())})
	})
}

func (p process) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

// own takes a run in the channel C1, and makes it if it is new.
func (p process) own(id string) *journal.Journal {
	p.must(p.store.Create(p.Context(), id, false, "start", nil))
	lease, err := p.store.Claim(p.Context(), id, 0)
	p.must(err)
	j := journal.New(p.Context(), p.store, lease, 0)
	p.must(j.Load())
	p.must(j.Update(func(r *journal.Record) { r.Request.Place.Channel = "C1" }, nil))
	return j
}

type unwatched struct{}

func (unwatched) Pause(string, time.Time)  {}
func (unwatched) Unanswered(string) func() { return func() {} }

// task opens one of Ann's that may use the whole of the caps.
func (p process) task(j *journal.Journal) (ctx context.Context, end func() error) {
	ctx = research.Spending(p.Context(), research.ForChecks)
	return budget.NewMeter(j, p.quotas).Open(ctx, budget.Task{Payer: "ann", Watcher: unwatched{}})
}

// call reserves most tokens, and a second later has cost actual ones, at a dollar for each thousand.
func call(ctx context.Context, most, actual int) error {
	settle, err := research.AccountOf(ctx).Reserve(ctx, research.Usage{PromptTokens: most})
	if err == nil {
		time.Sleep(time.Second)
		settle(research.Usage{PromptTokens: actual, USD: float64(actual) / 1000})
	}
	return err
}

func (p process) wantMonth(want int) {
	p.Helper()
	for _, spender := range []string{"ann", "C1"} {
		tokens, usd, err := budget.SpentThisMonth(p.Context(), p.store, spender)
		if err != nil || tokens != want || usd != float64(want)/1000 {
			p.Errorf("%s has spent %d tokens and $%v (%v), want %d tokens", spender, tokens, usd, err, want)
		}
	}
}

func TestCallsWaitForWhatOthersHaveOnlyReserved(t *testing.T) {
	for name, caps := range map[string]budget.Caps{
		"run": {Tokens: 1500}, "person": {PersonDaily: 3000}, "workspace": {WorkspaceDaily: 3000},
	} {
		inProcess(t, caps, func(p process) {
			var calls sync.WaitGroup
			for _, run := range []string{"one", "two"} {
				ctx, end := p.task(p.own(run))
				defer func() { p.must(end()) }()
				for range 6 {
					calls.Go(func() {
						if err := call(ctx, 1000, 100); err != nil {
							p.Errorf("under the cap of the %s: %v", name, err)
						}
					})
				}
			}
			calls.Wait()
		})
	}
}

func TestADailyCapIsNeverPassedAndRefusesOnlyWhatDoesNotFit(t *testing.T) {
	const limit = 10_000
	sizes := rapid.SliceOfN(rapid.IntRange(1, 3000), 1, 30)
	for seed := range 10 {
		inProcess(t, budget.Caps{PersonDaily: limit}, func(p process) {
			var spent atomic.Int64
			var tasks sync.WaitGroup
			var refusals sync.Map
			for _, most := range sizes.Example(seed) {
				ctx, end := p.task(p.own(research.NewID()))
				tasks.Go(func() {
					if err := call(ctx, most, most/2); err != nil {
						refusals.Store(most, research.ProblemOf(err))
					} else {
						spent.Add(int64(most / 2))
					}
					if err := end(); err != nil {
						p.Error(err)
					}
				})
			}
			tasks.Wait()
			left := limit - int(spent.Load())
			for most, problem := range refusals.Range {
				if most.(int) <= left || problem.(*research.Problem).Subject != "person" {
					p.Errorf("seed %d: %d tokens were refused with %d left: %v", seed, most, left, problem)
				}
			}
			// Another replica finds exactly what is left.
			p.quotas = budget.NewQuotas(p.store, budget.Caps{PersonDaily: limit}.OrDefaults())
			ctx, end := p.task(p.own("last"))
			if left < 0 || call(ctx, left+1, 0) == nil || call(ctx, left, 0) != nil {
				p.Errorf("seed %d: the store does not have %d tokens left", seed, left)
			}
			p.must(end())
		})
	}
}

func TestTheMonthIsCountedHoweverSlowTheStoreIs(t *testing.T) {
	inProcess(t, budget.Caps{}, func(p process) {
		p.store.delay = time.Minute
		ctx, end := p.task(p.own("run"))
		p.must(call(ctx, 1000, 500))
		p.must(end())
		p.wantMonth(500)
	})
}

func TestTheNextOwnerCountsWhatADeadOneSpent(t *testing.T) {
	for _, letGo := range []func(*journal.Journal) error{
		func(j *journal.Journal) error { return j.Close(true) },
		(*journal.Journal).Delete,
	} {
		inProcess(t, budget.Caps{}, func(p process) {
			dead := p.own("run")
			ctx, _ := p.task(dead)
			p.must(call(ctx, 1000, 500))
			p.must(dead.Flush())
			p.must(letGo(p.own("run")))
			p.wantMonth(500)
		})
	}
}

func TestABillThatIsPostedAgainCountsOnce(t *testing.T) {
	inProcess(t, budget.Caps{}, func(p process) {
		j := p.own("run")
		ctx, end := p.task(j)
		p.must(call(ctx, 1000, 500))
		p.store.losesAnswer.Store(true)
		if end() == nil || len(j.Spending().Bills) != 1 {
			p.Error("a bill that may not have been counted was dropped")
		}
		p.store.losesAnswer.Store(false)
		p.must(j.Close(true))
		p.wantMonth(500)
	})
}

func TestWaitingForARateLimitIsNotWorkingTime(t *testing.T) {
	inProcess(t, budget.Caps{Time: 10 * time.Minute}, func(p process) {
		ctx, end := p.task(p.own("run"))
		start := time.Now()
		for _, wait := range []time.Duration{time.Hour, 30 * time.Minute} { // They overlap, and so count once.
			research.AccountOf(ctx).Pause("the model", start.Add(wait))
		}
		time.Sleep(time.Hour + 5*time.Minute)
		if err := call(research.Spending(ctx, research.ForResearch), 1, 1); !research.HasCause(err, research.CauseBudget) {
			p.Errorf("research that is past its share of the time got %v", err)
		}
		p.must(call(ctx, 1, 1))
		<-ctx.Done()
		if took := time.Since(start); took.Round(time.Second) != 70*time.Minute || !research.HasCause(context.Cause(ctx), research.CauseBudget) {
			p.Errorf("the task ended after %v with %v", took, context.Cause(ctx))
		}
		p.must(end())
	})
}

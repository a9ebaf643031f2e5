package crashtest

import (
	"context"
	"errors"
	"flag"
	"math/rand/v2"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"dossier/bot/sandbox"
	"dossier/bot/sandbox/sandboxtest"
	"dossier/research"
	"dossier/research/budget"
	"dossier/research/engine"
	"dossier/research/source/sourcetest"
	"dossier/store"
	"dossier/store/storetest"
)

var (
	seed = flag.Uint64("seed", 1, "chooses which crashes fall in the same run, and which replica is killed")
	full = flag.Bool("full", false, "crash a report of standard depth, not one with two short interviews")
)

// A trial takes one topic from the command to the article, through as many workers as that needs.
type trial struct {
	services
	t     *testing.T
	slack *sandboxtest.Workspace
	store research.Store

	asked   bool
	click   *sandbox.Delivery
	steps   []string
	crashes []string
}

func newTrial(t *testing.T, s services, cfg store.Config) *trial {
	cfg.DataDir, cfg.RedisPrefix = t.TempDir(), t.TempDir()
	return &trial{services: s, t: t, slack: sandboxtest.New(t), store: storetest.Open(t, cfg)}
}

// run returns the run once it has gone to sleep after its approval. fatal chooses where workers crash.
func (tr *trial) run(fatal func(boundary string, fruitless int) bool) research.Run {
	for fruitless := 0; ; { // workers in a row that died without storing a step
		l := &life{Store: tr.store, fatal: func(l *life, boundary string) bool {
			if len(l.steps) > 0 {
				fruitless = -1
			}
			if !fatal(boundary, fruitless+1) {
				return false
			}
			fruitless++
			tr.crashes = append(tr.crashes, boundary)
			return true
		}}
		finished := tr.live(l)
		tr.steps = append(tr.steps, l.steps...)
		if finished {
			break
		}
		if run, _ := engine.New(engine.Config{Store: tr.store}).Run(tr.t.Context(), l.lease.Run); run.Status == research.Done {
			fruitless = 0 // only the thread is left to do, and deaths no longer count
		}
		// The lease is ended here, rather than waited out hundreds of times.
		if err := tr.store.Renew(tr.t.Context(), l.lease, 0); !errors.Is(err, research.ErrLeaseLost) {
			must(tr.t, err)
		}
	}
	threads := roots(tr.slack)
	if len(threads) != 1 {
		tr.t.Fatalf("%d threads after crashes %q", len(threads), tr.crashes)
	}
	return storedRun(tr.t, tr.store, threads[0])
}

// live runs one worker, and reports whether it finished the run.
func (tr *trial) live(l *life) (finished bool) {
	l.ctx, l.crash = context.WithTimeout(context.WithValue(tr.t.Context(), lifeKey{}, l), patience)
	defer l.crash()
	tr.slack.Hook(l.slackCall)
	w := tr.startWorker(l.ctx, tr.t, tr.slack, l, 0)
	finished = tr.act(l)
	w.stop()
	if errors.Is(l.ctx.Err(), context.DeadlineExceeded) {
		tr.t.Fatalf("the run is stuck after crashes %q:\n%s", tr.crashes, tr.slack.Transcript(sandbox.General))
	}
	for _, step := range l.begun {
		if slices.Contains(tr.steps, step) {
			tr.t.Errorf("%s was stored, and paid for again", step)
		}
	}
	for _, step := range l.steps {
		if !slices.Contains(l.begun, step) {
			tr.t.Errorf("%s has no span, so a second payment would go unseen", step)
		}
	}
	if finished { // so nothing of this worker's was in flight
		paid := slices.DeleteFunc(slices.Clone(l.steps), needsNoModel)
		if calls := tr.calls(w.key); calls != len(paid) {
			tr.t.Errorf("the last worker made %d model calls for the %d steps that were missing: %v", calls, len(paid), paid)
		}
	}
	return finished
}

// act is the person, who repeats a click that went to a dead worker.
func (tr *trial) act(l *life) (finished bool) {
	var clicked time.Time
	return poll(l.ctx, func() bool {
		switch {
		case tr.slack.Connections() == 0:
		case !tr.asked:
			tr.asked = true
			tr.slack.Command(sandbox.Alice, sandbox.General, sourcetest.Topic)
		case tr.click == nil:
			if outlines := tr.slack.Find(sandbox.General, sandboxtest.Has("approve")); len(outlines) > 0 {
				tr.click = tr.slack.Click(sandbox.Alice, outlines[0], "approve")
			}
		case time.Since(clicked) > time.Second/4:
			if events, _ := tr.store.Inbox(l.ctx, markOf(roots(tr.slack)[0].Metadata).Run, 1); len(events) == 0 {
				tr.click.Again()
			}
			clicked = time.Now()
		}
		l.mu.Lock()
		defer l.mu.Unlock()
		return l.rested >= 2 // the command and the click
	})
}

// check compares a trial's outcome with that of one that nothing disturbed.
func (tr *trial) check(run research.Run, calm *trial, want research.Run) {
	t := tr.t
	checkThread(t, tr.slack, roots(tr.slack)[0], run)
	checkQuotes(t, tr.store, tr.web, run)
	month, _, err := budget.SpentThisMonth(t.Context(), tr.store, sandbox.Alice)
	if err != nil || month != run.Usage.Tokens() {
		t.Errorf("the month has %d tokens (%v), and the run %d", month, err, run.Usage.Tokens())
	}
	owed := slices.Clone(calm.steps)
	for _, step := range tr.steps {
		if i := slices.Index(owed, step); i >= 0 {
			owed = slices.Delete(owed, i, i+1)
		} else {
			t.Errorf("%s was stored twice, or only because of a crash", step)
		}
	}
	if len(owed) > 0 {
		t.Errorf("steps were left out: %v", owed)
	}
	if !reflect.DeepEqual(run.Report, want.Report) || !reflect.DeepEqual(run.Interviews, want.Interviews) {
		t.Error("the report or the interviews differ from those of an undisturbed run")
	}
	if t.Failed() {
		t.Fatalf("seed %d, crashes:\n%s", *seed, strings.Join(tr.crashes, "\n"))
	}
}

func TestACrashAtAnyBoundaryLosesAndDoublesNothing(t *testing.T) {
	t.Parallel()
	storetest.EachConfig(t, func(t *testing.T, cfg store.Config) {
		t.Parallel()
		services, random := newServices(t), rand.New(rand.NewPCG(*seed, 0))
		var due []string
		calm := newTrial(t, services, cfg)
		want := calm.run(func(boundary string, _ int) bool {
			due = append(due, boundary)
			return false
		})
		calm.check(want, calm, want)
		// Which writes to the ledger there are depends on timing, so those cannot all be demanded.
		due = slices.DeleteFunc(due, func(b string) bool { return strings.Contains(b, " put face/") || strings.Contains(b, "release 1") })

		crashed := map[string]bool{}
		for round := 1; len(due) > 0 || round <= 3; round++ {
			if round > 20 {
				t.Fatalf("never crashed at %q", due)
			}
			tr := newTrial(t, services, cfg)
			run := tr.run(func(boundary string, fruitless int) bool {
				// A third fruitless death would rightly fail the run.
				if crashed[boundary] || fruitless >= 3 || round == 1 && random.IntN(3) == 0 {
					return false
				}
				crashed[boundary] = true
				return true
			})
			tr.check(run, calm, want)
			due = slices.DeleteFunc(due, func(b string) bool { return crashed[b] })
			t.Logf("run %d: %d steps, %d crashes", round, len(tr.steps), len(tr.crashes))
		}
	})
}

// needsNoModel reports whether a step is a search, the record of the sources for later refreshes,
// or the notebook, which only gathers what other steps paid for.
func needsNoModel(key string) bool {
	return slices.Contains([]string{"step/search", "step/baseline", "step/notebook"}, path.Dir(key))
}

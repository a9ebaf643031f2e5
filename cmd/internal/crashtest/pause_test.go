package crashtest

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"dossier/bot/sandbox"
	"dossier/bot/sandbox/sandboxtest"
	"dossier/research"
	"dossier/research/llm/llmtest"
	"dossier/research/source/sourcetest"
	"dossier/store"
	"dossier/store/storetest"
)

// A sleeper is the store of a worker that gets paused, as by SIGSTOP or a frozen machine.
type sleeper struct {
	research.Store
	paused  atomic.Bool
	woken   chan struct{}
	overdue atomic.Bool  // another worker has taken over
	stored  atomic.Int32 // writes that succeeded after that
	refused atomic.Int32
}

func (s *sleeper) call(write func() error) error {
	if s.paused.Load() {
		<-s.woken
	}
	overdue := s.overdue.Load()
	err := write()
	if overdue && err == nil {
		s.stored.Add(1)
	} else if overdue {
		s.refused.Add(1)
	}
	return err
}

func (s *sleeper) Next(ctx context.Context, ttl time.Duration) (research.Lease, error) {
	if s.refused.Load() > 0 || s.paused.Load() {
		<-ctx.Done()
		return research.Lease{}, ctx.Err()
	}
	lease, err := s.Store.Next(ctx, ttl)
	if err == nil && s.paused.Load() { // it was waiting when the pause began
		<-ctx.Done()
		return research.Lease{}, ctx.Err()
	}
	return lease, err
}

func (s *sleeper) Put(ctx context.Context, lease research.Lease, facts map[string][]byte) error {
	return s.call(func() error { return s.Store.Put(ctx, lease, facts) })
}

func (s *sleeper) Renew(ctx context.Context, lease research.Lease, ttl time.Duration) error {
	return s.call(func() error { return s.Store.Renew(ctx, lease, ttl) })
}

// A watcher is a store that tells when its worker holds no run.
type watcher struct {
	research.Store
	taken, released atomic.Int32
}

func (w *watcher) Next(ctx context.Context, ttl time.Duration) (research.Lease, error) {
	lease, err := w.Store.Next(ctx, ttl)
	if err == nil {
		w.taken.Add(1)
	}
	return lease, err
}

func (w *watcher) Release(ctx context.Context, lease research.Lease, seen int) error {
	defer w.released.Add(1)
	return w.Store.Release(ctx, lease, seen)
}

func (w *watcher) idle() bool { return w.released.Load() > 0 && w.released.Load() == w.taken.Load() }

// A pause falls between a worker's look at its lease and the Slack call which that allowed.
type pause struct {
	at func(sandbox.Call) bool
	// leaseFirst has the woken worker hear of its lost lease before Slack's reply.
	leaseFirst bool
	// slowWriter holds the work up until the pause, so that there is progress to show.
	slowWriter bool
}

func TestAPausedWorkerThatWakesStoresNothingAndLeavesNoDuplicate(t *testing.T) {
	t.Parallel()
	section := func(c sandbox.Call) bool { return strings.HasPrefix(postOf(c), "section/") }
	method := func(name string) func(sandbox.Call) bool {
		return func(c sandbox.Call) bool { return c.Method == name }
	}
	storetest.EachConfig(t, func(t *testing.T, cfg store.Config) {
		t.Parallel()
		var all sync.WaitGroup // they mostly wait, so more may run at once than t.Parallel allows
		defer all.Wait()
		for name, p := range map[string]pause{
			"at the root":                    {at: method("chat.postMessage")},
			"at a section":                   {at: section},
			"at a section, hearing no reply": {at: section, leaseFirst: true},
			"at the files":                   {at: method("files.completeUploadExternal")},
			"at an edit of progress":         {at: method("chat.update"), slowWriter: true},
		} {
			all.Go(func() { t.Run(name, func(t *testing.T) { p.try(t, newTrial(t, newServices(t), cfg)) }) })
		}
	})
}

func (p pause) try(t *testing.T, tr *trial) {
	first, second := &sleeper{Store: tr.store, woken: make(chan struct{})}, &watcher{Store: tr.store}
	onTheWire, landed := make(chan struct{}), make(chan struct{})
	wake, deliver := sync.OnceFunc(func() { close(first.woken) }), sync.OnceFunc(func() { close(onTheWire) })
	tr.slack.Hook(func(call sandbox.Call) sandbox.Fault {
		if !p.at(call) || !first.paused.CompareAndSwap(false, true) {
			return sandbox.Fault{}
		}
		<-onTheWire
		return sandbox.Fault{After: func() { close(landed) }}
	})
	slow := make(chan struct{})
	if p.slowWriter {
		tr.model.Hook(func(r llmtest.Request) llmtest.Fault {
			if r.Task != "write" {
				return llmtest.Fault{}
			}
			return llmtest.Fault{Hold: slow}
		})
	}
	old := tr.startWorker(t.Context(), t, tr.slack, first, time.Second)
	defer old.stop()
	defer wake()
	defer deliver()
	tr.slack.Connected(1)
	tr.slack.Do(tr.slack.Command(sandbox.Alice, sandbox.General, sourcetest.Topic+" --yes"))
	await(t, "the pause", first.paused.Load)

	close(slow)
	defer tr.startWorker(t.Context(), t, tr.slack, second, 0).stop()
	await(t, "another worker to finish the run", second.idle)
	tr.slack.Await(sandbox.General, sandboxtest.HasFile(".md"))
	root := roots(tr.slack)[0]
	finished := root.String()

	first.overdue.Store(true)
	if p.leaseFirst {
		wake()
		await(t, "a refusal", func() bool { return first.refused.Load() > 0 })
		time.Sleep(50 * time.Millisecond)
	}
	deliver()
	<-landed
	time.Sleep(50 * time.Millisecond) // for the reply
	wake()
	await(t, "a refusal", func() bool { return first.refused.Load() > 0 })
	time.Sleep(200 * time.Millisecond) // for whatever it does about that
	mended := func() bool {
		threads := roots(tr.slack)
		return second.idle() && len(threads) == 1 && threads[0].String() == finished && threads[0].Replies == root.Replies
	}
	ctx, cancel := context.WithTimeout(t.Context(), patience/4)
	defer cancel()
	if !poll(ctx, mended) {
		t.Errorf("the thread is not as the new owner left it: %d roots, %d replies where there were %d, and the root says\n%s",
			len(roots(tr.slack)), roots(tr.slack)[0].Replies, root.Replies, roots(tr.slack)[0])
	}
	if n := first.stored.Load(); n > 0 {
		t.Errorf("the woken worker made %d writes", n)
	}
	run := storedRun(t, tr.store, root)
	checkThread(t, tr.slack, root, run)
	checkQuotes(t, tr.store, tr.web, run)
}

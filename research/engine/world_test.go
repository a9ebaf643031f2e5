package engine_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"dossier/research"
	"dossier/research/budget"
	"dossier/research/check"
	"dossier/research/engine"
	"dossier/research/evidence"
	"dossier/research/gather"
	"dossier/research/llm"
	"dossier/research/llm/llmtest"
	"dossier/research/method"
	"dossier/research/read"
	"dossier/research/source"
	"dossier/research/source/folder"
	"dossier/research/source/sourcetest"
	"dossier/store"
	"dossier/store/storetest"
)

// patience is long, since only a failing test uses it up.
const patience = 2 * time.Minute

// A world is an engine with its real adapters, and doubles behind them.
type world struct {
	testing.TB
	model  *llmtest.Server
	web    *sourcetest.Server
	config engine.Config
	method method.Method
	engine *engine.Engine
	reader *read.Reader
	face   *face
}

func newWorld(t testing.TB, adjust ...func(*world)) *world {
	t.Helper()
	w := &world{TB: t, model: llmtest.NewServer(t), web: sourcetest.NewServer(t), face: &face{}}
	w.reader = must(read.New(read.Config{UserAgent: "test", AllowHosts: []string{"127.0.0.1"}}))(t)
	t.Cleanup(func() { w.reader.Close() })
	w.config = engine.Config{Store: storetest.Open(t, store.Config{DataDir: t.TempDir()})}
	w.method = method.Method{Model: w.client(llm.Config{}), Gatherer: gather.New(w.library(nil, "tavily"))}
	for _, change := range adjust {
		change(w)
	}
	if w.config.Method == nil {
		w.config.Method = w.method
	}
	w.engine = engine.New(w.config)
	return w
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func (w *world) client(c llm.Config) research.Model {
	c.BaseURL = w.model.URL
	c.Model = "writer"
	c.FastModel = "fast"
	c.Prompts = method.Prompts
	return must(llm.New(c))(w)
}

func (w *world) library(docs *folder.Index, sources ...string) research.Library {
	config := source.Config{Sources: sources, URLs: w.web.URLs(), TavilyKey: "key", Reader: w.reader, Folder: docs}
	return must(source.New(config))(w)
}

func (w *world) folder(files map[string]string) *folder.Index {
	dir := w.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			w.Fatal(err)
		}
	}
	docs := must(folder.Open(dir, w.TempDir(), w.reader))(w)
	w.Cleanup(func() { docs.Close() })
	return docs
}

// withDocs adds a folder of private documents to the web.
func withDocs(files map[string]string) func(*world) {
	return func(w *world) { w.method.Gatherer = gather.New(w.library(w.folder(files), "tavily", "docs")) }
}

func withCaps(caps budget.Caps) func(*world) { return func(w *world) { w.config.Caps = caps } }

func (w *world) start(r research.Request) string {
	w.Helper()
	id := research.NewID()
	r.Frontend = w.face.Name()
	if err := w.engine.Start(w.Context(), id, r); err != nil {
		w.Fatal(err)
	}
	return id
}

func (w *world) send(id string, e research.Event) {
	w.Helper()
	if err := w.engine.Send(w.Context(), id, e); err != nil {
		w.Fatal(err)
	}
}

func (w *world) drive(id string) research.Run {
	w.Helper()
	ctx, cancel := context.WithTimeout(w.Context(), patience)
	defer cancel()
	return must(w.engine.Drive(ctx, id, w.face))(w)
}

// driving drives in the background.
func (w *world) driving(id string) (wait func() research.Run) {
	ctx, cancel := context.WithTimeout(w.Context(), patience)
	wait = sync.OnceValue(func() research.Run {
		run, _ := w.engine.Drive(ctx, id, w.face) // callers look at the run
		return run
	})
	go wait()
	w.Cleanup(func() {
		cancel()
		wait()
	})
	return wait
}

// report researches the corpus's topic to the end.
func (w *world) report(depth research.Depth) research.Run {
	w.Helper()
	run := w.drive(w.start(research.Request{Topic: sourcetest.Topic, Depth: depth, AutoApprove: true}))
	w.wantReport(run)
	return run
}

// say mentions the bot under a run, and returns the run and the exchange.
func (w *world) say(id, text string) (research.Run, research.Exchange) {
	w.Helper()
	return w.exchange(id, research.Event{Kind: research.EventMessage, Text: text, Addressed: true})
}

func (w *world) exchange(id string, e research.Event) (research.Run, research.Exchange) {
	w.Helper()
	w.send(id, e)
	run := w.drive(id)
	return run, run.Exchanges[len(run.Exchanges)-1]
}

func (w *world) until(what string, done func() bool) {
	w.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.Fatalf("waited in vain for %s", what)
		}
	}
}

func (w *world) await(what string, done func(research.Run) bool) research.Run {
	w.Helper()
	w.until(what, func() bool { return done(w.face.last()) })
	return w.face.last()
}

func (w *world) awaitOutline(version int) research.Run {
	w.Helper()
	return w.await("an outline", func(r research.Run) bool { return r.Status == research.Reviewing && len(r.Outlines) == version })
}

// wantReport fails unless the run has a report in which every claim has a quote from a numbered source,
// or is reasoning from other claims.
func (w *world) wantReport(run research.Run) {
	w.Helper()
	if run.Status != research.Done || len(run.Report.Claims()) == 0 {
		w.Fatalf("the run is %s (%v) with %d claims, want a report", run.Status, run.Problem, len(run.Report.Claims()))
	}
	for _, claim := range run.Report.Claims() {
		if len(claim.Quotes) == 0 && (!claim.IsReasoned() || len(claim.RestsOn) == 0) {
			w.Errorf("no quote for %q", claim.Text)
		}
		for _, q := range claim.Quotes {
			if n, _ := run.Report.Sources.Find(q.Source); n == 0 || q.Text == "" {
				w.Errorf("%q has the quote %q from source %d", claim.Text, q.Text, n)
			}
		}
	}
}

func (w *world) wantProblem(got *research.Problem, cause research.Cause) {
	w.Helper()
	if got == nil || got.Cause != cause {
		w.Fatalf("the problem is %v, want %s", got, cause)
	}
}

// when applies a fault to one task's requests that hold some text.
func (w *world) when(task, text string, fault llmtest.Fault) {
	w.model.Hook(func(r llmtest.Request) llmtest.Fault {
		if r.Task == task && strings.Contains(r.User, text) {
			return fault
		}
		return llmtest.Fault{}
	})
}

// saying replaces a reply.
func saying(reply string) llmtest.Fault {
	return llmtest.Fault{Edit: func(string) string { return reply }}
}

func prose(claims []check.Claim) string {
	var text strings.Builder
	for _, c := range claims {
		text.WriteString(c.Text + "\n")
	}
	return text.String()
}

func hasGap(gaps []research.Gap, kind research.GapKind) bool {
	return slices.ContainsFunc(gaps, func(g research.Gap) bool { return g.Kind == kind })
}

// A face remembers what it was shown. An attachment's Ref is its text.
type face struct {
	mu     sync.Mutex
	shown  []research.Run
	refuse func(research.Event) bool
}

func (*face) Name() string { return "test" }

func (f *face) Admit(_ context.Context, _ research.Run, e *research.Event) (bool, error) {
	return f.refuse == nil || !f.refuse(*e), nil
}

func (f *face) Show(_ context.Context, run research.Run, _ research.Ledger) (time.Duration, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.shown = append(f.shown, run)
	return 0, nil
}

func (f *face) Open(_ context.Context, a research.Attachment) (evidence.Document, error) {
	return read.Text(evidence.Source{URL: a.Name, Title: a.Name}, a.Ref), nil
}

func (f *face) all() []research.Run {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.shown)
}

func (f *face) last() research.Run {
	all := append([]research.Run{{}}, f.all()...)
	return all[len(all)-1]
}

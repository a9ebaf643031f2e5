package crashtest

import (
	"context"
	"crypto/rand"
	"sync"
	"testing"
	"time"

	"dossier/bot"
	"dossier/bot/sandbox/sandboxtest"
	"dossier/cmd/internal/app"
	"dossier/research"
	"dossier/research/engine"
	"dossier/research/gather"
	"dossier/research/llm/llmtest"
	"dossier/research/method"
	"dossier/research/source/sourcetest"
)

// patience is long, since only a failing test uses it up.
const patience = 2 * time.Minute

// services are what workers pay for.
type services struct {
	model *llmtest.Server
	web   *sourcetest.Server
}

func newServices(t *testing.T) services {
	return services{llmtest.NewServer(t), sourcetest.NewServer(t)}
}

// calls counts the model calls made with a key.
func (s services) calls(key string) (n int) {
	for _, request := range s.model.Requests() {
		if request.Key == key {
			n++
		}
	}
	return n
}

// A worker is what `dossier serve` runs, within this process. It shares no memory with another.
type worker struct {
	key  string // tells its model calls from the others'
	stop func() // returns once it has ended
}

func (s services) newEngine(t *testing.T, store research.Store, leaseTTL time.Duration) (_ *engine.Engine, _ *app.Sources, key string) {
	t.Helper()
	settings := app.Settings{}
	settings.OpenAIURL, settings.OpenAIKey, settings.Model = s.model.URL, rand.Text(), "writer"
	settings.Sources, settings.TavilyURL, settings.TavilyKey = app.List{"tavily"}, s.web.URL, "key"
	settings.AllowHosts, settings.DataDir = app.List{"127.0.0.1"}, t.TempDir()
	model, err := settings.OpenModel(store, nil)
	must(t, err)
	sources, err := settings.OpenSources(store, model, nil)
	must(t, err)
	m := method.Method{Model: model, Gatherer: gather.New(sources.Library)}
	if !*full {
		m.Overrides = method.Overrides{Perspectives: new(2), Turns: new(2), Queries: new(1)}
	}
	return engine.New(engine.Config{Store: store, Method: m, LeaseTTL: leaseTTL, Probation: time.Nanosecond}), sources, settings.OpenAIKey
}

// startWorker starts a worker that runs until ctx ends.
func (s services) startWorker(ctx context.Context, t *testing.T, slack *sandboxtest.Workspace, store research.Store, leaseTTL time.Duration) worker {
	t.Helper()
	engine, sources, key := s.newEngine(t, store, leaseTTL)
	b, err := bot.New(t.Context(), bot.Config{
		BotToken: slack.BotToken, AppToken: slack.AppToken, APIURL: slack.APIURL,
		Engine: engine, Store: store, Reader: sources.Reader,
	})
	must(t, err)
	ctx, cancel := context.WithCancel(ctx)
	ended := make(chan error)
	go func() { ended <- b.Run(ctx) }()
	return worker{key: key, stop: sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			t.Errorf("the worker ended with %v", err)
		}
		must(t, sources.Close())
	})}
}

// poll reports whether done came true before ctx ended.
func poll(ctx context.Context, done func() bool) bool {
	for !done() {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(5 * time.Millisecond):
		}
	}
	return true
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	if !poll(ctx, done) {
		t.Fatalf("gave up waiting for %s", what)
	}
}

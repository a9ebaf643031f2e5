package bot

import (
	"context"
	"errors"
	"flag"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"dossier/bot/sandbox"
	"dossier/bot/sandbox/sandboxtest"
	"dossier/bot/view"
	"dossier/research"
	"dossier/research/budget"
	"dossier/research/engine"
	"dossier/research/gather"
	"dossier/research/llm"
	"dossier/research/llm/llmtest"
	"dossier/research/method"
	"dossier/research/read"
	"dossier/research/source"
	"dossier/research/source/sourcetest"
	"dossier/store"
	"dossier/store/storetest"
)

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "8") // conversations mostly wait, for leases and rate limits; -parallel still overrides it
	goleak.VerifyTestMain(m)
}

const (
	alice, bob, carol = sandbox.Alice, sandbox.Bob, sandbox.Carol
	general           = sandbox.General
	mention           = sandbox.Mention + " "
	topic             = sourcetest.Topic
	quickTopic        = "--quick " + topic
)

var (
	after, under, has, hasFile = sandboxtest.After, sandboxtest.Under, sandboxtest.Has, sandboxtest.HasFile
	says, onlyFor              = sandboxtest.Says, sandboxtest.OnlyFor
)

// A team is a workspace with the real bot, engine and store behind it.
type team struct {
	*sandboxtest.Workspace
	t        *testing.T
	model    *llmtest.Server
	web      *sourcetest.Server
	store    store.Config
	channels []string
	caps     budget.Caps
	clock    func() time.Time
	// sources, if it is set, changes the library's settings.
	sources func(*source.Config)
	prices  method.Prices
	*replica
}

// A replica is one process's worth of bot.
type replica struct {
	bot    *Bot
	engine *engine.Engine
	flaky  *flakyStore
	stop   func()
}

// converse plays a conversation on each store.
func converse(t *testing.T, play func(w *team), options ...func(*team)) {
	t.Helper()
	t.Parallel()
	storetest.EachConfig(t, func(t *testing.T, config store.Config) {
		play(newTeam(t, config, options...))
	})
}

func newTeam(t *testing.T, config store.Config, options ...func(*team)) *team {
	w := &team{Workspace: sandboxtest.New(t), t: t, model: llmtest.NewServer(t), web: sourcetest.NewServer(t), store: config}
	must(t, w.Install(Manifest("")))
	for _, option := range options {
		option(w)
	}
	w.boot()
	return w
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// boot starts a replica, which becomes the team's current one.
func (w *team) boot() {
	t := w.t
	shared := &flakyStore{Store: storetest.Open(t, w.store)}
	r := &replica{flaky: shared}
	log := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	model, err := llm.New(llm.Config{Prompts: method.Prompts, BaseURL: w.model.URL, Model: "writer", FastModel: "fast"})
	must(t, err)
	reader, err := read.New(read.Config{AllowHosts: []string{"127.0.0.1"}})
	must(t, err)
	sources := source.Config{Sources: []string{"tavily"}, URLs: w.web.URLs(), TavilyKey: "key", Reader: reader}
	if w.sources != nil {
		w.sources(&sources)
	}
	library, err := source.New(sources)
	must(t, err)
	t.Cleanup(library.Close)
	m := method.Method{Model: model, Gatherer: gather.New(library), Prices: w.prices}
	// No lease runs out by itself, however slow the machine is: see flakyStore.cutOff.
	r.engine = engine.New(engine.Config{Store: shared, Method: m, Caps: w.caps, Now: w.clock, Log: log, LeaseTTL: time.Hour})
	r.bot, err = New(t.Context(), Config{
		BotToken: w.BotToken, AppToken: w.AppToken, APIURL: w.APIURL, Channels: w.channels,
		Engine: r.engine, Store: shared, Reader: reader, Log: log, Audiences: library.Audiences(), ReadChannels: true,
	})
	must(t, err)

	open := w.Connections()
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- r.bot.Run(ctx) }()
	r.stop = sync.OnceFunc(func() {
		cancel()
		if err := errors.Join(<-ended, reader.Close()); err != nil {
			t.Errorf("the bot ended with %v", err)
		}
	})
	t.Cleanup(r.stop)
	w.replica = r
	w.Connected(open + connections)
}

// away ends the only replica, and waits until Slack has noticed.
func (w *team) away() {
	w.stop()
	w.Until("the connections to close", func() bool { return w.Connections() == 0 })
}

var errOutage = errors.New("connection refused")

// flakyStore fails every write that matters during an outage.
type flakyStore struct {
	research.Store
	outage atomic.Bool
	// stall, while it is locked, holds up the events that people send.
	stall sync.RWMutex

	mu     sync.Mutex // held across whatever gives or extends a lease
	leases []research.Lease
}

// cutOff begins an outage, and ends the replica's leases as time would.
func (s *flakyStore) cutOff() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.outage.Store(true)
	for _, lease := range s.leases {
		_ = s.Store.Renew(context.Background(), lease, 0) // Most have been released.
	}
}

func (s *flakyStore) unlessDown(do func() error) error {
	if s.outage.Load() {
		return errOutage
	}
	return do()
}

func (s *flakyStore) Create(ctx context.Context, run string, queued bool, id string, event []byte) error {
	s.stall.RLock()
	defer s.stall.RUnlock()
	return s.unlessDown(func() error { return s.Store.Create(ctx, run, queued, id, event) })
}

func (s *flakyStore) Append(ctx context.Context, run, id string, event []byte) error {
	s.stall.RLock()
	defer s.stall.RUnlock()
	return s.unlessDown(func() error { return s.Store.Append(ctx, run, id, event) })
}

func (s *flakyStore) Put(ctx context.Context, lease research.Lease, facts map[string][]byte) error {
	return s.unlessDown(func() error { return s.Store.Put(ctx, lease, facts) })
}

func (s *flakyStore) Renew(ctx context.Context, lease research.Lease, ttl time.Duration) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.unlessDown(func() error { return s.Store.Renew(ctx, lease, ttl) })
}

func (s *flakyStore) Release(ctx context.Context, lease research.Lease, seen int) error {
	return s.unlessDown(func() error { return s.Store.Release(ctx, lease, seen) })
}

func (s *flakyStore) Next(ctx context.Context, ttl time.Duration) (research.Lease, error) {
	lease, err := s.Store.Next(ctx, ttl)
	if err != nil {
		return lease, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.leases = append(s.leases, lease)
	if s.outage.Load() {
		return lease, errors.Join(errOutage, s.Store.Renew(context.WithoutCancel(ctx), lease, 0))
	}
	return lease, nil
}

// fromNow matches what the bot posts from now on.
func (w *team) fromNow(channel string) sandboxtest.Match {
	if all := w.Messages(channel); len(all) > 0 {
		return after(all[len(all)-1])
	}
	return func(sandbox.Message) bool { return true }
}

func public(m sandbox.Message) bool { return m.OnlyFor == "" }

// outline types the command and waits for the outline.
func (w *team) outline(user, channel, text string) sandbox.Message {
	w.t.Helper()
	fresh := w.fromNow(channel)
	w.Do(w.Command(user, channel, text))
	return w.Await(channel, fresh, has(view.Approve))
}

// approve approves an outline, waits for the files, and returns the closing message.
func (w *team) approve(user string, outline sandbox.Message) sandbox.Message {
	w.t.Helper()
	w.Do(w.Click(user, outline, view.Approve))
	return w.finished(outline)
}

func (w *team) finished(in sandbox.Message) sandbox.Message {
	w.t.Helper()
	root := w.rootOf(in)
	w.Await(in.Channel, under(root), hasFile(".md"))
	return w.Await(in.Channel, under(root), has(view.Share))
}

// report has Alice get a quick report, and returns its closing message.
func (w *team) report(channel string) sandbox.Message {
	w.t.Helper()
	return w.approve(alice, w.outline(alice, channel, quickTopic))
}

func (w *team) rootOf(m sandbox.Message) sandbox.Message {
	if m.Thread == "" {
		return m
	}
	return w.Thread(m.Channel, m.Thread)[0]
}

func idOf(m sandbox.Message) string {
	for _, node := range m.Blocks.All() {
		if node.Type == "button" {
			return view.ParseRef(node.Value.String()).Run
		}
	}
	return ""
}

// runOf returns the stored run that a message's buttons belong to.
func (w *team) runOf(m sandbox.Message) research.Run {
	w.t.Helper()
	var run research.Run
	var err error
	w.eventually("the run to be admitted, which follows its first post", func() bool {
		run, err = w.engine.Run(w.t.Context(), idOf(m))
		return !errors.Is(err, research.ErrNotFound)
	})
	must(w.t, err)
	return run
}

// markdown returns the newest Markdown file in a message's thread.
func (w *team) markdown(m sandbox.Message) string {
	return string(w.FileData(w.Await(m.Channel, under(w.rootOf(m)), hasFile(".md")).Files[0].ID))
}

// hold keeps the model from answering a task until release is called.
func (w *team) hold(task string) (release func()) {
	gate := make(chan struct{})
	w.model.Hook(func(r llmtest.Request) (fault llmtest.Fault) {
		if r.Task == task {
			fault.Hold = gate
		}
		return fault
	})
	release = sync.OnceFunc(func() { close(gate) })
	w.t.Cleanup(release)
	return release
}

// eventually waits for something that Slack has no part in.
func (w *team) eventually(what string, done func() bool) {
	w.t.Helper()
	for deadline := time.Now().Add(w.Patience); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.t.Fatalf("waited in vain for %s", what)
		}
	}
}

// inbox returns all that is stored of what people did to a run.
func (w *team) inbox(id string) (text string) {
	events, err := w.bot.config.Store.Inbox(w.t.Context(), id, 0)
	must(w.t, err)
	for _, event := range events {
		text += string(event)
	}
	return text
}

func (w *team) wantText(what, got string, wanted ...string) {
	w.t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			w.t.Errorf("%s lacks %q:\n%s", what, want, got)
		}
	}
}

func (w *team) wantNoText(what, got string, unwanted ...string) {
	w.t.Helper()
	for _, text := range unwanted {
		if strings.Contains(got, text) {
			w.t.Errorf("%s holds %q:\n%s", what, text, got)
		}
	}
}

func (w *team) wantCount(n int, what, channel string, matches ...sandboxtest.Match) {
	w.t.Helper()
	if found := w.Find(channel, matches...); len(found) != n {
		w.t.Errorf("%d of %s, want %d:\n%s", len(found), what, n, w.Transcript(channel))
	}
}

// wantEachOnce fails if two of the bot's messages in a channel are the same post.
func (w *team) wantEachOnce(channel string) {
	w.t.Helper()
	seen := map[string]bool{}
	for _, m := range w.Find(channel, public) {
		key := m.Thread + m.String()
		if m.Metadata != nil {
			key = string(m.Metadata.Payload)
		}
		if seen[key] {
			w.t.Errorf("%s is there twice:\n%s", key, w.Transcript(channel))
		}
		seen[key] = true
	}
}

// sentOut returns everything that reached a search provider or a page.
func (w *team) sentOut() (text string) {
	for _, request := range w.web.Requests() {
		text += request.URL + " " + request.Body + "\n"
	}
	return strings.ToLower(text)
}

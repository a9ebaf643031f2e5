package source

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/read"
	"dossier/research/source/folder"
	"dossier/research/source/mcp"
	"dossier/research/source/sourcetest"
)

// open returns a library of the named providers on a new double. change may be nil.
func open(t testing.TB, sources string, change func(*Config)) (*Library, *sourcetest.Server) {
	t.Helper()
	web := sourcetest.NewServer(t)
	return openOn(t, web, sources, change), web
}

func openOn(t testing.TB, web *sourcetest.Server, sources string, change func(*Config)) *Library {
	t.Helper()
	reader, err := read.New(read.Config{AllowHosts: []string{"127.0.0.1"}, Permit: func(host string) bool { return host == "127.0.0.1" }})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { reader.Close() })
	c := Config{Sources: []string{sources}, URLs: web.URLs(), TavilyKey: "secret-key", OpenAIKey: "secret-key",
		Contact: "ops@example.com", Reader: reader}
	if change != nil {
		change(&c)
	}
	l, err := New(c)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

// answering points a provider at a server that gives one reply to everything.
func answering(t *testing.T, provider string, status int, body string) func(*Config) {
	return serving(t, provider, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(status)
		_, _ = w.Write([]byte(body))
	})
}

func serving(t *testing.T, provider string, handle http.HandlerFunc) func(*Config) {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return func(c *Config) { c.URLs[provider] = server.URL }
}

func withFiles(t *testing.T, dir string, files map[string]string) func(*Config) {
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return func(c *Config) {
		var err error
		if c.Folder, err = folder.Open(dir, t.TempDir(), c.Reader); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { c.Folder.Close() })
	}
}

func public(text string) research.Query { return research.Query{Text: text, Public: true} }

func mustSearch(t testing.TB, ctx context.Context, l *Library, q research.Query) research.Results {
	t.Helper()
	found, err := l.Search(ctx, q)
	if err != nil {
		t.Fatalf("Search(%q): %v", q.Text, err)
	}
	return found
}

func says(found research.Results, words string) bool {
	return slices.ContainsFunc(found.Passages, func(p evidence.Passage) bool { return strings.Contains(p.Text, words) })
}

func urls(found research.Results) (all []string) {
	for _, p := range found.Passages {
		all = append(all, p.Source.URL)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func requestsTo(web *sourcetest.Server, provider string) []sourcetest.Request {
	return slices.DeleteFunc(web.Requests(), func(r sourcetest.Request) bool { return r.Provider != provider })
}

func causeOf(err error) research.Cause {
	if err == nil {
		return ""
	}
	return research.ProblemOf(err).Cause
}

// commons is the least store that counts and caches.
type commons struct {
	research.SharedState
	mu     sync.Mutex
	values map[string][]byte
	counts map[string]int64
}

func newCommons() *commons {
	return &commons{values: map[string][]byte{}, counts: map[string]int64{}}
}

func (c *commons) Cached(_ context.Context, key string) ([]byte, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if value, ok := c.values[key]; ok {
		return value, nil
	}
	return nil, research.ErrNotFound
}

func (c *commons) Cache(_ context.Context, key string, value []byte, _ time.Duration) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.values[key] = value
	return nil
}

func (c *commons) Add(_ context.Context, key string, delta int64, _ time.Duration) (int64, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.counts[key] += delta
	return c.counts[key], nil
}

// account stands for a run.
type account struct {
	research.Account
	run    string
	paused func()
}

func (a account) Run() string             { return a.run }
func (a account) Pause(string, time.Time) { a.paused() }

func (account) Reserve(context.Context, research.Usage) (func(research.Usage), error) {
	return func(research.Usage) {}, nil
}

// inRun returns a run's context, which ends if the run is told to wait.
func inRun(t *testing.T, run string) context.Context {
	ctx, cancel := context.WithCancel(t.Context())
	t.Cleanup(cancel)
	return research.WithAccount(ctx, account{run: run, paused: cancel})
}

func TestSourcesDefaultToWhatIsConfigured(t *testing.T) {
	for want, c := range map[string]Config{
		"wikipedia":                {},
		"wikipedia openai":         {OpenAIKey: "k", OpenAIByDefault: true},
		"wikipedia wiki":           {OpenAIByDefault: true, Servers: []mcp.Config{{Name: "wiki"}}},
		"arxiv":                    {OpenAIByDefault: true, Sources: []string{"arxiv"}, Servers: []mcp.Config{{Name: "wiki"}}},
		"wikipedia tavily searxng": {TavilyKey: "k", OpenAIByDefault: true, URLs: map[string]string{"searxng": "http://search.example.com"}},
		"docs":                     {TavilyKey: "k", OpenAIByDefault: true, Folder: new(folder.Index)},
		"arxiv duckduckgo docs":    {Sources: []string{"Docs，DuckDuckGo　arXiv", "arxiv"}, Folder: new(folder.Index)},
	} {
		l, err := New(c)
		if err != nil {
			t.Fatalf("%s: %v", want, err)
		}
		open, closed := l.Providers()
		if got := strings.Join(append(open, closed...), " "); got != want {
			t.Errorf("providers = %q, want %q", got, want)
		}
	}
}

func TestSettingsThatCannotWorkNameTheirMend(t *testing.T) {
	for want, c := range map[string]Config{
		"Choose from":           {Sources: []string{"bing"}},
		"TAVILY_API_KEY":        {Sources: []string{"tavily"}},
		"DOSSIER_SEARXNG_URL":   {Sources: []string{"searxng"}},
		"DOSSIER_WIKIPEDIA_URL": {URLs: map[string]string{"wikipedia": "wiki.example.com"}},
		"--docs":                {Sources: []string{"docs"}},
		"DOSSIER_CONTACT":       {Contact: "me"},
		"OPENAI_API_KEY":        {Sources: []string{"openai"}},
		"already named":         {Servers: []mcp.Config{{Name: "docs"}}},
		"not a domain":          {DenyDomains: []string{"exa!mple"}},
	} {
		if _, err := New(c); causeOf(err) != research.CauseInput || !strings.Contains(err.Error(), want) {
			t.Errorf("New = %v, want advice with %q", err, want)
		}
	}
}

func TestRereadSeesTodaysTextCutAsBefore(t *testing.T) {
	for _, provider := range []string{"wikipedia", "tavily", "searxng", "arxiv"} {
		t.Run(provider, func(t *testing.T) {
			t.Parallel()
			l, web := open(t, provider, nil)
			web.Fail("page", map[string]int{"arxiv": http.StatusNotFound}[provider]) // leaves only its abstract
			before := mustSearch(t, t.Context(), l, public("Kestrel Sound barrage")).Passages[0]
			web.Replace("kestrel-sound", "240 megawatts", "260 megawatts")
			now, err := l.Reread(t.Context(), before.Source)
			if want := strings.Replace(before.Text, "240", "260", 1); err != nil || want == before.Text || !strings.Contains(now.Text(), want) {
				t.Errorf("Reread = %q, %v; want it to hold %q", now.Text(), err, want)
			}
			if now.Source.ID() != before.Source.ID() || now.Source.Provider != provider {
				t.Errorf("the source became %+v", now.Source)
			}
		})
	}
}

func TestOnlyAWithdrawnSourceIsGone(t *testing.T) {
	dir := t.TempDir()
	l, web := open(t, "wikipedia,docs", withFiles(t, dir, map[string]string{"plan.md": "We will lease the strait.", "keep.md": "Other."}))
	article := mustSearch(t, t.Context(), l, public("青凪海峡")).Passages[0].Source
	file := mustSearch(t, t.Context(), l, research.Query{Text: "lease", Private: true}).Passages[0].Source
	if _, err := l.Reread(t.Context(), article); err != nil {
		t.Errorf("a Japanese article: %v", err)
	}
	web.Fail("wikipedia", http.StatusForbidden)
	if _, err := l.Reread(t.Context(), article); err == nil || errors.Is(err, research.ErrGone) {
		t.Errorf("out of reach: %v", err)
	}
	web.Fail("wikipedia", 0)
	web.Remove("ja-aonagi")
	os.Remove(filepath.Join(dir, "plan.md"))
	for _, source := range []evidence.Source{article, file} {
		if _, err := l.Reread(t.Context(), source); !errors.Is(err, research.ErrGone) {
			t.Errorf("%s: %v, want ErrGone", source.URL, err)
		}
	}
}

func TestAnAttachmentNamedLikeALinkIsNeverFetched(t *testing.T) {
	l, web := open(t, "tavily", nil)
	_, err := l.Reread(t.Context(), evidence.Source{URL: web.PageURL("costs"), Provider: "attachment", Private: true})
	if causeOf(err) != research.CauseUnreadable || len(web.Requests()) > 0 {
		t.Errorf("Reread = %v after %d requests", err, len(web.Requests()))
	}
}

func TestALinkIsReadUnlessItsSiteIsDenied(t *testing.T) {
	l, web := open(t, "tavily", nil)
	if d, err := l.Read(t.Context(), web.PageURL("costs")); err != nil || !strings.Contains(d.Text(), "fallen by 40%") {
		t.Errorf("Read = %q, %v", d.Text(), err)
	}
	l = openOn(t, web, "tavily", func(c *Config) { c.DenyDomains = []string{"127.0.0.1"} })
	if _, err := l.Read(t.Context(), web.PageURL("costs")); causeOf(err) != research.CauseUnreadable {
		t.Errorf("Read of a denied site = %v", err)
	}
}

func TestProbeReallyAsksEachTime(t *testing.T) {
	for _, k := range kinds {
		l, web := open(t, k.name, nil)
		if err := l.Probe(t.Context(), k.name); err != nil {
			t.Errorf("%s: %v", k.name, err)
		}
		if k.name == "arxiv" {
			continue // its next turn is three seconds away
		}
		web.Fail(k.name, http.StatusNotFound)
		if err := l.Probe(t.Context(), k.name); causeOf(err) != research.CauseUnreachable {
			t.Errorf("%s at a wrong address: %v", k.name, err)
		}
	}
}

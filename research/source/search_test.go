package source

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"go.opentelemetry.io/otel"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"dossier/research"
	"dossier/research/source/sourcetest"
)

func TestEveryProviderFindsTextBeyondTheSnippet(t *testing.T) {
	for _, k := range kinds {
		l, web := open(t, k.name, func(c *Config) { c.Version = "1.2" })
		found := mustSearch(t, t.Context(), l, public("fish migration smolts"))
		if !says(found, "1,500 smolts") {
			t.Fatalf("%s found %+v", k.name, found.Passages)
		}
		if s := found.Passages[0].Source; s.Provider != k.name || s.Title != "Effects on fish migration" || s.Date != "2025-05-03" || s.Private {
			t.Errorf("%s: source = %+v", k.name, s)
		}
		if len(found.Layouts) == 0 || !slices.Contains(found.Layouts[0].Headings, "Tagging study") {
			t.Errorf("%s: layouts = %+v", k.name, found.Layouts)
		}
		if agent := web.Requests()[0].Header.Get("User-Agent"); agent != "Dossier/1.2 (ops@example.com)" {
			t.Errorf("%s: User-Agent = %q", k.name, agent)
		}
	}
}

func TestFindingNothingIsNoError(t *testing.T) {
	l, _ := open(t, "wikipedia,arxiv,tavily,searxng,duckduckgo", nil)
	for _, text := range []string{"zyzzyva", "", "?!"} {
		if found := mustSearch(t, t.Context(), l, public(text)); len(found.Passages)+len(found.Gaps) > 0 {
			t.Errorf("%q found %+v", text, found)
		}
	}
}

func TestAFailingProviderIsAGapUntilAllFail(t *testing.T) {
	l, web := open(t, "wikipedia,tavily,searxng", nil)
	web.Fail("tavily", http.StatusUnauthorized)
	found := mustSearch(t, t.Context(), l, public("subsea cables"))
	if !says(found, "Export cables") || len(found.Gaps) != 1 || found.Gaps[0].Kind != research.GapProvider || found.Gaps[0].Subject != "Tavily" {
		t.Errorf("found %+v", found)
	}
	web.Fail("wikipedia", http.StatusNotFound)
	web.Fail("searxng", http.StatusForbidden)
	_, err := l.Search(t.Context(), public("blade materials"))
	if p := research.ProblemOf(err); p.Cause != research.CauseKey || p.Subject != "Tavily" {
		t.Errorf("Search = %v, want Tavily's bad key", err)
	}
}

func TestAHungProviderDoesNotHoldUpTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		answers := together(t.Context(), []question{
			func(ctx context.Context) answer { <-ctx.Done(); return answer{title: "Hung", err: ctx.Err()} },
			func(context.Context) answer { time.Sleep(time.Minute); return answer{pages: []*page{{}}} },
		})
		l, _ := New(Config{})
		gaps, err := l.gaps(answers)
		if time.Since(start) != time.Minute+lastCall || err != nil || len(gaps) != 1 || gaps[0].Subject != "Hung" {
			t.Errorf("after %v: %+v, %v", time.Since(start), gaps, err)
		}
	})
}

func TestPrivateAndPublicStayApart(t *testing.T) {
	store := newCommons()
	files := withFiles(t, t.TempDir(), map[string]string{"bid.md": "# Bid\n## Price\nOur quokka bid for tidal power is 41 crowns.", "quokka.pdf": "?"})
	l, web := open(t, "wikipedia,tavily,docs", func(c *Config) { files(c); c.SharedState, c.Embedder = store, new(embedder) })

	found := mustSearch(t, t.Context(), l, research.Query{Text: "quokka tidal power", Private: true})
	if !says(found, "41 crowns") || !found.Passages[0].Source.Private || len(found.Layouts) != 1 {
		t.Errorf("found %+v", found)
	}
	if len(found.Gaps) != 1 || found.Gaps[0].Subject != "quokka.pdf" {
		t.Errorf("gaps = %+v, want the unreadable file", found.Gaps)
	}
	mustSearch(t, t.Context(), l, research.Query{Text: "quokka"})
	if len(web.Requests())+len(store.values) > 0 {
		t.Errorf("a private query made %d requests and %d cache entries", len(web.Requests()), len(store.values))
	}

	found = mustSearch(t, t.Context(), l, research.Query{Text: "tidal power bid", Focus: "quokka", Public: true})
	if says(found, "quokka") || len(found.Gaps) > 0 || len(found.Passages) == 0 {
		t.Errorf("a public query found %+v", found)
	}
	if sent := fmt.Sprintf("%v %s", web.Requests(), store.values); strings.Contains(sent, "quokka") {
		t.Error("the focus left the process")
	}
	found = mustSearch(t, t.Context(), l, research.Query{Text: "tidal power bid", Public: true, Private: true})
	if !says(found, "quokka") || len(urls(found)) < 3 {
		t.Errorf("a query for both found %v", urls(found))
	}
}

func TestASmallFolderIsReadWholeWithItsMatchesFirst(t *testing.T) {
	l, _ := open(t, "docs", withFiles(t, t.TempDir(), map[string]string{
		"a.md": "# One\n\nApples.\n\n# Two\n\nBananas.", "b.md": "Cherries.", "c.md": "Dates.",
	}))
	for _, c := range []struct {
		query research.Query
		want  string
	}{
		{research.Query{Text: "cherries", Private: true, Whole: true, Limit: 4}, "Cherries.Apples.Bananas.Dates."},
		{research.Query{Private: true, Whole: true, Limit: 4}, "Apples.Bananas.Cherries.Dates."},
		{research.Query{Text: "cherries", Private: true, Whole: true, Limit: 3}, "Cherries."},
		{research.Query{Text: "cherries", Private: true, Limit: 4}, "Cherries."},
		{research.Query{Text: "cherries", Public: true, Whole: true, Limit: 4}, ""},
	} {
		got := ""
		for _, p := range mustSearch(t, t.Context(), l, c.query).Passages {
			got += p.Text
		}
		if got != c.want {
			t.Errorf("Search(%+v) = %q, want %q", c.query, got, c.want)
		}
	}
}

func TestDomainsAreSentAndEnforced(t *testing.T) {
	l, web := open(t, "wikipedia,tavily", func(c *Config) { c.DenyDomains = []string{"ads.example.com"} })
	web.Remove()
	for i, host := range []string{"example.com", "news.example.com", "ads.example.com", "badexample.com", "example.com.evil.test"} {
		web.Put(sourcetest.Page{Name: host, URL: "https://" + host + "/a?utm_source=x#top", Title: host, Text: fmt.Sprintf("Otters ate %d crabs.", i)})
	}
	found := mustSearch(t, t.Context(), l, research.Query{Text: "otters", Public: true, Sites: []string{"https://www.Example.com/"}})
	if got, want := urls(found), []string{"https://example.com/a", "https://news.example.com/a"}; !slices.Equal(got, want) {
		t.Errorf("found %v, want %v", got, want)
	}
	sent := web.Requests()
	if len(sent) != 1 || !strings.Contains(sent[0].Body, `"include_domains":["example.com"],"exclude_domains":["ads.example.com"]`) {
		t.Errorf("sent %+v, want one request, to Tavily, with both lists", sent)
	}
}

func TestASiteThatNoSourceCoversIsSaidSo(t *testing.T) {
	l, _ := open(t, "wikipedia", nil)
	_, err := l.Search(t.Context(), research.Query{Text: "tides", Public: true, Sites: []string{"example.com"}})
	if causeOf(err) != research.CauseInput {
		t.Errorf("Search = %v", err)
	}
}

func TestTextThatCameWithTheHitIsNotFetched(t *testing.T) {
	l, web := open(t, "tavily", nil)
	p := web.Page("noise")
	p.SnippetOnly = true
	web.Put(p)
	found := mustSearch(t, t.Context(), l, public("underwater noise decibels"))
	if fetched := requestsTo(web, "page"); len(fetched) != 1 || fetched[0].URL != "/page/noise" || !says(found, "12 decibels") {
		t.Errorf("fetched %+v and found %v", fetched, urls(found))
	}
}

func TestTheSnippetStandsInForASlowPageUntilItArrives(t *testing.T) {
	t.Parallel()
	l, web := open(t, "searxng", nil)
	p := web.Page("noise")
	p.Delay = pageDeadline + time.Second
	web.Put(p)
	if found := mustSearch(t, t.Context(), l, public("gearboxes decibels")); !says(found, "Gearboxes") || says(found, "12 decibels") {
		t.Errorf("found %+v, want the snippet alone", found.Passages)
	}
	for i := 0; !says(mustSearch(t, t.Context(), l, public(fmt.Sprint("gearboxes decibels x", i))), "12 decibels"); i++ {
		if time.Sleep(200 * time.Millisecond); i == 50 {
			t.Fatal("the page never arrived")
		}
	}
	if n := len(requestsTo(web, "page")); n != 1 {
		t.Errorf("the page was fetched %d times", n)
	}
}

func TestBlockPagesAreNeverEvidence(t *testing.T) {
	for _, provider := range []string{"tavily", "searxng"} {
		l, web := open(t, provider, nil)
		web.Put(sourcetest.Page{Name: "wall", Title: "Just a moment...", Text: "Checking your browser before accessing the site. Verify you are human to continue."})
		if found := mustSearch(t, t.Context(), l, public("browser")); len(found.Passages) > 0 {
			t.Errorf("%s found %+v", provider, found.Passages)
		}
	}
}

func TestCopiesOfOneTextCountOnce(t *testing.T) {
	const release = "Brightwave today announced that its new rotor has finished sea trials off the northern cape. " +
		"The company expects to ship forty units to customers in three countries before the end of next year."
	l, web := open(t, "tavily,searxng", nil)
	for i := range 6 {
		web.Put(sourcetest.Page{Name: fmt.Sprint("copy", i), Title: "Brightwave news", Text: release})
	}
	if found := mustSearch(t, t.Context(), l, public("Brightwave")); len(found.Passages) != 1 {
		t.Errorf("found %v", urls(found))
	}
}

func TestResultsAreVariedAndRepeatable(t *testing.T) {
	web := sourcetest.NewServer(t)
	q := research.Query{Text: sourcetest.Topic, Public: true, Limit: 24}
	first := mustSearch(t, t.Context(), openOn(t, web, "tavily,searxng,duckduckgo", nil), q)
	if len(first.Passages) != 24 || len(urls(first)) < 15 {
		t.Errorf("%d passages from %d sources", len(first.Passages), len(urls(first)))
	}
	for range 3 {
		if again := mustSearch(t, t.Context(), openOn(t, web, "tavily,searxng,duckduckgo", nil), q); !reflect.DeepEqual(first, again) {
			t.Fatal("the same results gave other passages")
		}
	}
}

func TestResultsInAnotherLanguageAreKept(t *testing.T) {
	const reply = `{"results":[{"url":"https://example.com/","title":"Tidal power","raw_content":"The tides can be forecast for decades."}]}`
	l, _ := open(t, "tavily", answering(t, "tavily", http.StatusOK, reply))
	if !says(mustSearch(t, t.Context(), l, public("潮力発電とは")), "forecast") {
		t.Error("a Japanese query lost its English result")
	}
	if says(mustSearch(t, t.Context(), l, public("sourdough")), "forecast") {
		t.Error("an unrelated result was kept")
	}
}

func TestIdenticalSearchesAreMadeOnceUnlessFresh(t *testing.T) {
	l, web := open(t, "tavily", nil)
	web.SetLatency(50*time.Millisecond, 0)
	each(8, func(int) { _, _ = l.Search(t.Context(), public("public opinion")) })
	web.Replace("opinion", "77%", "61%")
	if found := mustSearch(t, t.Context(), l, public("public opinion")); !says(found, "77%") || len(web.Requests()) != 1 {
		t.Errorf("%d requests", len(web.Requests()))
	}
	if !says(mustSearch(t, t.Context(), l, research.Query{Text: "public opinion", Public: true, Fresh: true}), "61%") {
		t.Error("a fresh search saw the old page")
	}
}

// embedder puts texts about barnacles, and queries, in one direction and all else in another.
type embedder struct {
	texts atomic.Int64
	err   error
}

func (e *embedder) Embed(_ context.Context, texts []string) (vectors [][]float32, err error) {
	e.texts.Add(int64(len(texts)))
	for _, text := range texts {
		if strings.Contains(text, "barnacles") || !strings.Contains(text, "\n") {
			vectors = append(vectors, []float32{1, 0})
		} else {
			vectors = append(vectors, []float32{0, 1})
		}
	}
	return vectors, e.err
}

func TestEmbeddingsReorderCandidatesAndAreCached(t *testing.T) {
	web, q := sourcetest.NewServer(t), research.Query{Text: "tidal power life cycle emissions, maintenance and cost", Public: true, Limit: 24}
	place := func(found research.Results) int {
		for i := range found.Passages {
			if says(research.Results{Passages: found.Passages[i : i+1]}, "barnacles") {
				return i
			}
		}
		return len(found.Passages)
	}
	plain := mustSearch(t, t.Context(), openOn(t, web, "tavily", nil), q)

	model := new(embedder)
	l := openOn(t, web, "tavily", func(c *Config) { c.Embedder = model })
	if before, after := place(plain), place(mustSearch(t, t.Context(), l, q)); after >= before {
		t.Errorf("the passage nearest in meaning went from place %d to %d", before, after)
	}
	once := model.texts.Load()
	if mustSearch(t, t.Context(), l, q); once > embedded+1 || model.texts.Load() != once {
		t.Errorf("embedded %d texts, then %d in all", once, model.texts.Load())
	}

	l = openOn(t, web, "tavily", func(c *Config) { c.Embedder = &embedder{err: errors.New("down")} })
	if !reflect.DeepEqual(mustSearch(t, t.Context(), l, q), plain) {
		t.Error("failing embeddings changed the BM25 ranking")
	}
}

func TestSpansAndErrorsHoldNoQueryOrKey(t *testing.T) {
	spans := tracetest.NewSpanRecorder()
	otel.SetTracerProvider(sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans)))
	t.Cleanup(func() { otel.SetTracerProvider(sdktrace.NewTracerProvider()) })
	echo := answering(t, "tavily", http.StatusBadRequest, `{"detail":{"error":"quokka secret-key"}}`)
	broken := serving(t, "searxng", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, r.URL.String(), http.StatusFound) })
	l, _ := open(t, "tavily,searxng", func(c *Config) { echo(c); broken(c) })

	_, err := l.Search(t.Context(), public("quokka"))
	seen := fmt.Sprint(err)
	for _, span := range spans.Ended() {
		seen += fmt.Sprint(span.Name(), span.Attributes(), span.Status(), span.Events())
	}
	if len(spans.Ended()) != 3 || err == nil || strings.Contains(seen, "quokka") || strings.Contains(seen, "secret-key") {
		t.Errorf("%d spans: %s", len(spans.Ended()), seen)
	}
}

func BenchmarkSearchOfPagesSeenBefore(b *testing.B) {
	l, _ := open(b, "tavily", nil)
	for b.Loop() {
		mustSearch(b, b.Context(), l, research.Query{Text: sourcetest.Topic, Public: true, Fresh: true})
	}
}

package source

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"dossier/research"
)

func TestEachFailureIsGivenItsCause(t *testing.T) {
	const feed = `<feed xmlns="http://www.w3.org/2005/Atom" xmlns:o="http://a9.com/-/spec/opensearch/1.1/">`
	for _, c := range []struct {
		provider string
		status   int
		body     string
		cause    research.Cause
		detail   string
	}{
		{"tavily", 401, `{"detail":{"error":"Unauthorized"}}`, research.CauseKey, "401"},
		{"tavily", 432, `{"detail":{"error":"limit"}}`, research.CauseQuota, "credits"},
		{"tavily", 429, ``, research.CauseBlocked, "429"},
		{"tavily", 200, `{"hello":1}`, research.CauseUnreachable, "DOSSIER_TAVILY_URL"},
		{"searxng", 403, `Forbidden`, research.CauseBlocked, "search.formats"},
		{"searxng", 200, `{"results":[],"unresponsive_engines":[["a","timeout"]]}`, research.CauseUnreachable, "engines"},
		{"searxng", 200, `<html>`, research.CauseUnreachable, "DOSSIER_SEARXNG_URL"},
		{"duckduckgo", 202, `<div id="links"></div>`, research.CauseBlocked, "person"},
		{"duckduckgo", 200, `<form id="challenge-form"></form>`, research.CauseBlocked, "person"},
		{"duckduckgo", 200, `<p>Redesigned!</p>`, research.CauseUnreachable, "no search results"},
		{"arxiv", 200, feed + `<o:totalResults>9</o:totalResults></feed>`, research.CauseUnreachable, "sent none"},
		{"arxiv", 200, feed + `<entry><id>http://example.com/api/errors#bad</id></entry></feed>`, research.CauseUnreachable, "refused"},
		{"arxiv", 200, `Rate exceeded.`, research.CauseUnreachable, "no search results"},
		{"wikipedia", 200, `{"error":{"code":"ratelimited"}}`, research.CauseBlocked, "too many"},
		{"wikipedia", 200, `{"error":{"code":"cirrussearch-too-busy-error"}}`, research.CauseUnreachable, "too-busy"},
		{"wikipedia", 200, `{"error":{"code":"maxlag"}}`, research.CauseUnreachable, "maxlag"},
		{"wikipedia", 429, `<html>Too many requests</html>`, research.CauseBlocked, "429"},
	} {
		synctest.Test(t, func(t *testing.T) {
			network := inMemory(func(w http.ResponseWriter, _ *http.Request) {
				w.WriteHeader(c.status)
				_, _ = w.Write([]byte(c.body))
			})
			urls := map[string]string{c.provider: "http://provider.test"}
			l, err := New(Config{Sources: []string{c.provider}, URLs: urls, TavilyKey: "k", Network: network})
			if err != nil {
				t.Fatal(err)
			}
			_, err = l.Search(t.Context(), public("tides"))
			p := research.ProblemOf(err)
			if p.Cause != c.cause || !strings.EqualFold(p.Subject, c.provider) || !strings.Contains(p.Detail, c.detail) {
				t.Errorf("%s, %d %s: %v; want %s with %q", c.provider, c.status, c.body, err, c.cause, c.detail)
			}
		})
	}
}

func TestAHitWithNoUsableAddressCostsOnlyItself(t *testing.T) {
	l, _ := open(t, "tavily", answering(t, "tavily", http.StatusOK, `{"results":[
		{"title":"None","raw_content":"Tides one."},
		{"url":"javascript:alert(1)","raw_content":"Tides two."},
		{"url":"https://example.com/","title":null,"raw_content":"Tides three.","published_date":"Tue, 03 Mar 2026 10:00:00 GMT"}]}`))
	found := mustSearch(t, t.Context(), l, public("tides"))
	if len(found.Passages) != 1 || found.Passages[0].Source.Date != "2026-03-03" {
		t.Errorf("found %+v", found.Passages)
	}
}

func TestDuckDuckGoIsLeftAloneAfterABlock(t *testing.T) {
	var requests atomic.Int64
	l, _ := open(t, "duckduckgo", serving(t, "duckduckgo", func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.WriteHeader(http.StatusAccepted)
	}))
	for _, text := range []string{"tides", "waves"} {
		if _, err := l.Search(t.Context(), public(text)); causeOf(err) != research.CauseBlocked || requests.Load() != 1 {
			t.Errorf("%v after %d requests", err, requests.Load())
		}
	}
}

func TestArxivReadsTheBestPapersAndDoesNotWaitForItsTurn(t *testing.T) {
	l, web := open(t, "arxiv", nil)
	ctx := inRun(t, "run")
	mustSearch(t, ctx, l, public("tidal power"))
	if fetched := requestsTo(web, "page"); len(fetched) != arxivPapers || !strings.HasPrefix(fetched[0].URL, "/pdf/") {
		t.Errorf("fetched %+v", fetched)
	}
	found := mustSearch(t, ctx, l, research.Query{Text: "tidal electricity", Public: true, Optional: true})
	if sent := requestsTo(web, "arxiv"); len(found.Passages) == 0 || len(sent) != 1 || sent[0].Query != "all:tidal AND all:power" {
		t.Errorf("found %d passages after %+v", len(found.Passages), sent)
	}
}

func TestALongQueryIsCutToTavilysLimit(t *testing.T) {
	l, _ := open(t, "tavily", nil)
	if found := mustSearch(t, t.Context(), l, public(strings.Repeat("潮力発電の費用", 100))); !says(found, "32円") {
		t.Errorf("found %v", urls(found))
	}
}

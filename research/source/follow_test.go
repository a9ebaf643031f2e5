package source

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"dossier/research/source/sourcetest"
)

// A site serves pages that no search knows of, and notes which were asked for.
type site struct {
	*httptest.Server
	mu    sync.Mutex
	asked []string
}

func newSite(t *testing.T, pages map[string]string) *site {
	s := new(site)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if r.URL.Path != "/robots.txt" {
			s.asked = append(s.asked, r.URL.Path)
		}
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprintf(w, `<html><head><title>Manual</title><meta name="generator" content="docbook"></head><body>%s`, pages[r.URL.Path])
	}))
	t.Cleanup(s.Close)
	return s
}

func TestOnlyAptLinksWithinASiteAreFollowedAndOnlyOnRequest(t *testing.T) {
	const intro = "Sluice gates need servicing, and a sluice log must be kept."
	elsewhere := newSite(t, nil)
	manual := newSite(t, map[string]string{
		"/guide/intro": `<p>` + intro + `</p><p>See <a href="intervals#top">servicing intervals</a>, <a href="/jobs">our vacancies</a>` +
			` and <a href="` + elsewhere.URL + `/trap">sluice servicing</a>.</p>`,
		"/guide/intervals": `<p>Sluice servicing is due every 18 months.</p>`,
	})
	l, web := open(t, "tavily", nil)
	web.Put(sourcetest.Page{Name: "intro", Title: "Sluice servicing", Text: intro, URL: manual.URL + "/guide/intro"})
	query := public("sluice servicing")
	if says(mustSearch(t, t.Context(), l, query), "18 months") || len(manual.asked) > 0 {
		t.Errorf("an ordinary search read %q", manual.asked)
	}
	query.FollowLinks = true
	found := mustSearch(t, t.Context(), l, query)
	if !says(found, "18 months") || !slices.Equal(manual.asked, []string{"/guide/intro", "/guide/intervals"}) || len(elsewhere.asked) > 0 {
		t.Errorf("it read %q and, elsewhere, %q, and found %+v", manual.asked, elsewhere.asked, found.Passages)
	}
}

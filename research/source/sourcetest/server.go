// Package sourcetest is a small web for tests: every search provider that
// Dossier speaks to, and the pages that they find, on one loopback server.
package sourcetest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"dossier/research/evidence"
)

// A Page is a web page, which is also a wiki article and a paper.
type Page struct {
	Name     string // the last part of its URL
	Title    string
	Language string // "" means "en"
	Date     string // YYYY-MM-DD
	// Text has a paragraph or a "## Heading" on each line.
	Text string

	// URL, if set, is where web searches say that the page is.
	URL string
	// SnippetOnly keeps Tavily from sending the text along, so that the page must be fetched.
	SnippetOnly bool
	// Delay slows down fetching the page.
	Delay time.Duration
	// Aliases are wiki titles that redirect here.
	Aliases []string
	// Meanings makes it a disambiguation page that links to these titles.
	Meanings []string

	terms map[string]int
}

// A Request is one that the server received.
type Request struct {
	// Provider is a search provider's name, or "page".
	Provider string
	// Query is what was searched for, if anything.
	Query string
	// URL and Body are as they were sent.
	URL, Body string
	Header    http.Header
}

// A Server serves the corpus. Its methods may be called at any time.
type Server struct {
	URL string

	mu            sync.Mutex
	pages         map[string]Page
	requests      []Request
	failures      map[string]int
	search, fetch time.Duration
}

// NewServer starts a server that stops with the test. Tavily accepts any key.
func NewServer(t testing.TB) *Server {
	s := &Server{pages: map[string]Page{}, failures: map[string]int{}}
	for _, p := range corpus() {
		s.Put(p)
	}
	mux := http.NewServeMux()
	mux.Handle("POST /search", s.serve("tavily", s.tavily))
	mux.Handle("POST /v1/responses", s.serve("openai", s.openAI))
	mux.Handle("GET /search", s.serve("searxng", s.searxng))
	mux.Handle("POST /html/", s.serve("duckduckgo", s.duckduckgo))
	mux.Handle("GET /api/query", s.serve("arxiv", s.arxiv))
	mux.Handle("GET /w/api.php", s.serve("wikipedia", s.wiki))
	mux.Handle("GET /{lang}/w/api.php", s.serve("wikipedia", s.wiki))
	mux.Handle("GET /page/{name}", s.serve("page", s.page))
	mux.Handle("GET /pdf/{name}", s.serve("page", s.page))
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// URLs returns each provider's address, by name.
func (s *Server) URLs() map[string]string {
	return map[string]string{
		"tavily":     s.URL,
		"searxng":    s.URL,
		"openai":     s.URL + "/v1",
		"duckduckgo": s.URL + "/html/",
		"arxiv":      s.URL + "/api/query",
		"wikipedia":  s.URL + "/{lang}/w/api.php",
	}
}

// PageURL returns the address of the page with this name.
func (s *Server) PageURL(name string) string { return s.URL + "/page/" + name }

// Put adds a page, or replaces the one with its name.
func (s *Server) Put(p Page) {
	p.Language = cmp.Or(p.Language, "en")
	p.terms = map[string]int{}
	for _, term := range evidence.Tokens(strings.Repeat(p.Title+"\n", 3) + p.Text) {
		p.terms[term]++
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pages[p.Name] = p
}

// Page returns the page with this name, which is empty if there is none.
func (s *Server) Page(name string) Page {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.pages[name]
}

// Pages returns every page, by name.
func (s *Server) Pages() (pages []Page) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.pages {
		pages = append(pages, p)
	}
	slices.SortFunc(pages, func(a, b Page) int { return cmp.Compare(a.Name, b.Name) })
	return pages
}

// Replace changes words of a page, and reports whether they were there.
func (s *Server) Replace(name, old, replacement string) bool {
	p := s.Page(name)
	if !strings.Contains(p.Text, old) {
		return false
	}
	p.Text = strings.ReplaceAll(p.Text, old, replacement)
	s.Put(p)
	return true
}

// Remove deletes pages; with no names, all of them.
func (s *Server) Remove(names ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(names) == 0 {
		clear(s.pages)
	}
	for _, name := range names {
		delete(s.pages, name)
	}
}

// Fail makes a provider, or "page", answer with an HTTP status. 0 mends it.
func (s *Server) Fail(provider string, status int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failures[provider] = status
}

// SetLatency delays searches, and all other requests.
func (s *Server) SetLatency(search, fetch time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.search, s.fetch = search, fetch
}

// Requests returns all that were received, oldest first.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// serve records a request, and applies the latency and the failures.
func (s *Server) serve(provider string, handle func(http.ResponseWriter, *http.Request, Request)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		var posted struct{ Query string }
		_ = json.Unmarshal(body, &posted) // only Tavily's requests are JSON
		query := cmp.Or(posted.Query, r.FormValue("q"), r.FormValue("gsrsearch"), r.FormValue("search_query"))
		request := Request{Provider: provider, Query: query, URL: r.URL.String(), Body: string(body), Header: r.Header}

		s.mu.Lock()
		s.requests = append(s.requests, request)
		status, delay := s.failures[provider], s.search
		if query == "" {
			delay = s.fetch + s.pages[r.PathValue("name")].Delay
		}
		s.mu.Unlock()

		select {
		case <-time.After(delay):
		case <-r.Context().Done():
			return
		}
		if status != 0 {
			http.Error(w, http.StatusText(status), status)
			return
		}
		handle(w, r, request)
	}
}

// find ranks the pages that share a term with the query. An empty language stands for all.
func (s *Server) find(query, language string, limit int) []Page {
	pages := s.Pages()
	scores := map[string]float64{}
	for _, term := range evidence.Tokens(query) {
		having := slices.DeleteFunc(slices.Clone(pages), func(p Page) bool { return p.terms[term] == 0 })
		for _, p := range having {
			count := float64(p.terms[term])
			scores[p.Name] += count / (count + 1) * math.Log(1+float64(len(pages))/float64(len(having)))
		}
	}
	pages = slices.DeleteFunc(pages, func(p Page) bool {
		return scores[p.Name] == 0 || language != "" && p.Language != language
	})
	slices.SortStableFunc(pages, func(a, b Page) int { return cmp.Compare(scores[b.Name], scores[a.Name]) })
	return pages[:min(limit, len(pages))]
}

// intro is the text before the first heading.
func (p Page) intro() string {
	intro, _, _ := strings.Cut(p.Text, "\n## ")
	return strings.TrimSpace(intro)
}

func sendJSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // the client may have left
}

// Package mcptest is a company's wiki as an MCP server on loopback, with the tools search and fetch.
package mcptest

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"dossier/research"
	"dossier/research/source/mcp"
)

// Token is the only one that a Wiki accepts over HTTP.
const Token = "wiki-token-0123"

// A Wiki finds the pages that have every word of a query. It also offers a tool that must never be called.
type Wiki struct {
	*sdk.Server
	// Before, if it is set, runs before each call. It must be set before the first.
	Before func(context.Context)
	// Snippets has each search result hold its page's text.
	Snippets bool

	mu    sync.Mutex
	pages map[string]string // text by title, which is also the ID
	calls []string
}

type page struct {
	ID      string `json:"id"`
	Title   string `json:"title"`
	URL     string `json:"url"`
	Updated string `json:"updated"`
	Text    string `json:"text,omitempty"`
}

type results struct {
	Results []page `json:"results"`
}

type arguments struct {
	Query string `json:"query,omitempty"`
	ID    string `json:"id,omitempty"`
}

// New returns a wiki that no transport serves yet.
func New(pages map[string]string) *Wiki {
	w := &Wiki{Server: sdk.NewServer(&sdk.Implementation{Name: "wiki"}, nil), pages: pages}
	addTool(w, "search", w.search)
	addTool(w, "fetch", w.fetch)
	addTool(w, "delete_page", w.fetch)
	return w
}

func addTool[T any](w *Wiki, name string, answer func(arguments) (T, error)) {
	tool := &sdk.Tool{Name: name}
	sdk.AddTool(w.Server, tool, func(ctx context.Context, _ *sdk.CallToolRequest, in arguments) (*sdk.CallToolResult, T, error) {
		w.mu.Lock()
		w.calls = append(w.calls, name+" "+in.Query+in.ID)
		w.mu.Unlock()
		if w.Before != nil {
			w.Before(ctx)
		}
		w.mu.Lock()
		defer w.mu.Unlock()
		out, err := answer(in)
		return nil, out, err
	})
}

func pageOf(title string) page {
	return page{ID: title, Title: title, URL: "https://wiki.example.com/" + title, Updated: "2026-03-04T05:06:07Z"}
}

func (w *Wiki) search(in arguments) (results, error) {
	found := results{Results: []page{}}
	for _, title := range slices.Sorted(maps.Keys(w.pages)) {
		lacks := func(word string) bool { return !strings.Contains(strings.ToLower(title+" "+w.pages[title]), word) }
		if !slices.ContainsFunc(strings.Fields(strings.ToLower(in.Query)), lacks) {
			result := pageOf(title)
			if w.Snippets {
				result.Text = w.pages[title]
			}
			found.Results = append(found.Results, result)
		}
	}
	return found, nil
}

func (w *Wiki) fetch(in arguments) (page, error) {
	p := pageOf(in.ID)
	p.Text = w.pages[in.ID]
	if p.Text == "" {
		return p, errors.New("no such page")
	}
	return p, nil
}

// Edit sets a page's text.
func (w *Wiki) Edit(title, text string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pages[title] = text
}

// Calls returns each call so far as the tool's name and its argument.
func (w *Wiki) Calls() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.calls)
}

// Serve serves the wiki over Streamable HTTP until the test ends, and returns the settings that reach it.
func (w *Wiki) Serve(t testing.TB, name string, audience ...string) mcp.Config {
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return w.Server }, &sdk.StreamableHTTPOptions{Stateless: true})
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+Token {
			http.Error(out, "wrong token", http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(out, r)
	}))
	t.Cleanup(server.Close)
	return mcp.Config{
		Name: name, URL: server.URL, Headers: map[string]string{"Authorization": "Bearer " + Token}, Audience: research.Audience(audience),
		Search: mcp.Tool{Name: "search", Arguments: []byte(`{"query":"{query}"}`)},
		Read:   mcp.Tool{Name: "fetch", Arguments: []byte(`{"id":"{id}"}`)},
	}
}

package source

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"dossier/research"
	"dossier/research/source/mcp"
	"dossier/research/source/mcp/mcptest"
)

const pricing = "The seat price rises to 41 crowns in March."

func withServer(t *testing.T, server mcp.Config) *Library {
	l, _ := open(t, server.Name, func(c *Config) { c.Servers = []mcp.Config{server} })
	t.Cleanup(l.Close)
	return l
}

func TestAServerIsSearchedReadAndReadAgainByItsTwoToolsAlone(t *testing.T) {
	for _, readTool := range []string{"fetch", "none"} {
		wiki := mcptest.New(map[string]string{"Pricing": pricing, "Lunch": "Soup is served at noon."})
		wiki.Snippets = readTool == "none"
		server := wiki.Serve(t, "wiki", research.Everyone)
		server.Read.Name = readTool
		l := withServer(t, server)

		found := mustSearch(t, t.Context(), l, research.Query{Text: `forthcoming seat "price" OR x:y`, Focus: "quokka", Private: true})
		if len(found.Passages) != 1 || len(found.Gaps) > 0 || !says(found, "41 crowns") {
			t.Fatalf("found %+v", found)
		}
		source := found.Passages[0].Source
		if !source.Private || source.Provider != "wiki" || source.Link != "https://wiki.example.com/Pricing" || source.Date != "2026-03-04" {
			t.Errorf("the source is %+v", source)
		}
		wiki.Edit("Pricing", "The seat price stays at 39 crowns.")
		if doc, err := l.Reread(t.Context(), source); err != nil || doc.Source != source || !strings.Contains(doc.Text(), "39 crowns") {
			t.Errorf("Reread = %+v, %v", doc, err)
		}
		calls := wiki.Calls()
		for _, call := range calls {
			tool, sent, _ := strings.Cut(call, " ")
			if tool != "search" && tool != readTool || strings.ContainsAny(sent, `":`) || strings.Contains(sent, "quokka") {
				t.Errorf("the server got %q", call)
			}
		}
		mustSearch(t, t.Context(), l, research.Query{Text: "soup", Private: true, Withheld: []string{"wiki"}})
		mustSearch(t, t.Context(), l, research.Query{Text: "soup", Public: true})
		if !slices.Equal(wiki.Calls(), calls) {
			t.Errorf("the server got %q, which was not for it", wiki.Calls()[len(calls):])
		}
	}
}

func TestAServerInTroubleCostsOneNamedGap(t *testing.T) {
	for _, c := range []struct {
		name, want string
		page       string
		change     func(*mcptest.Wiki, *mcp.Config)
		mostCalls  int
	}{
		{"slow", "no reply in time", pricing, func(w *mcptest.Wiki, c *mcp.Config) {
			w.Before = func(context.Context) { <-t.Context().Done() }
			c.WaitSeconds = 0.3
		}, 1},
		{"dead", "could not be started", pricing, func(_ *mcptest.Wiki, c *mcp.Config) {
			c.URL = ""
			c.Command = "./no-such-program"
		}, 0},
		{"wrong token", "refused the token", pricing, func(_ *mcptest.Wiki, c *mcp.Config) { c.Headers = nil }, 0},
		{"wrong tool", "refused the call to find", pricing, func(_ *mcptest.Wiki, c *mcp.Config) { c.Search.Name = "find" }, 0},
		{"large", "over 1 MB", strings.Repeat(pricing, 30_000), nil, 6},
		{"huge", "too large", strings.Repeat(pricing, 110_000), nil, 3},
	} {
		wiki := mcptest.New(map[string]string{"Pricing": c.page})
		server := wiki.Serve(t, "wiki", research.Everyone)
		if c.change != nil {
			c.change(wiki, &server)
		}
		l := withServer(t, server)
		var all research.Results
		for _, text := range []string{"seat", "price", "crowns"} {
			found := mustSearch(t, t.Context(), l, research.Query{Text: text, Private: true})
			all = research.MergeResults(all, found)
		}
		if len(all.Gaps) != 1 || all.Gaps[0].Subject != "wiki" || !strings.Contains(all.Gaps[0].Detail, c.want) || len(all.Passages) > 0 {
			t.Errorf("%s: gaps = %+v, want one with %q", c.name, all.Gaps, c.want)
		}
		if calls := wiki.Calls(); len(calls) > c.mostCalls {
			t.Errorf("%s: the server was called %d times", c.name, len(calls))
		}
	}
}

// TestWikiProcess is no test: it is the child process of the next one, and its one page lists its environment.
func TestWikiProcess(t *testing.T) {
	if os.Getenv("WIKI_PROCESS") == "" {
		t.Skip("this runs only as a child process")
	}
	wiki := mcptest.New(map[string]string{"Environment": "The variables are " + strings.Join(os.Environ(), " and ")})
	_ = wiki.Run(t.Context(), &sdk.StdioTransport{}) // It ends when its input does.
}

func TestAChildProcessGetsItsOwnVariablesAndNoneOfOurSecrets(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "our-secret")
	t.Setenv("SOME_OTHER_TOKEN", "our-secret")
	server := new(mcptest.Wiki).Serve(t, "wiki", research.Everyone)
	server.URL = ""
	server.Command = os.Args[0]
	server.Args = []string{"-test.run=^TestWikiProcess$"}
	server.Env = map[string]string{"WIKI_PROCESS": "its-own"}
	l := withServer(t, server)

	found := mustSearch(t, t.Context(), l, research.Query{Text: "variables", Private: true})
	if len(found.Passages) == 0 {
		t.Fatalf("found %+v", found)
	}
	doc, err := l.Reread(t.Context(), found.Passages[0].Source)
	if err != nil || !strings.Contains(doc.Text(), "its-own") || strings.Contains(doc.Text(), "our-secret") {
		t.Errorf("the child's environment is wrong (%v)", err)
	}
	if err := l.Probe(t.Context(), "wiki"); err != nil {
		t.Errorf("Probe = %v", err)
	}
}

func TestProbeListsTheToolsOfAServerThatLacksTheNamedOne(t *testing.T) {
	server := mcptest.New(nil).Serve(t, "wiki", research.Everyone)
	server.Read.Name = "read_page"
	err := withServer(t, server).Probe(t.Context(), "wiki")
	if err == nil || !strings.Contains(err.Error(), "no tool named read_page") || !strings.Contains(err.Error(), "fetch, search") {
		t.Errorf("Probe = %v", err)
	}
}

func TestProbeNamesAMissingArgumentAlthoughItFindsNothingToRead(t *testing.T) {
	wiki := mcptest.New(nil)
	schema := json.RawMessage(`{"type": "object", "required": ["page_id"]}`)
	wiki.AddTool(&sdk.Tool{Name: "fetch", InputSchema: schema}, nil)
	err := withServer(t, wiki.Serve(t, "wiki", research.Everyone)).Probe(t.Context(), "wiki")
	if err == nil || !strings.Contains(err.Error(), `fetch needs "page_id"`) {
		t.Errorf("Probe = %v", err)
	}
}

func TestAJapaneseQuestionFindsAPageThatHasItsNouns(t *testing.T) {
	wiki := mcptest.New(map[string]string{"規程": "国内出張の日当は1日3,000円とする。"})
	query := research.Query{Text: "国内出張の日当はいくらですか", Private: true, Limit: 5}
	found, err := withServer(t, wiki.Serve(t, "wiki", research.Everyone)).Search(t.Context(), query)
	if err != nil || len(found.Passages) != 1 {
		t.Errorf("Search = %+v, %v", found, err)
	}
}

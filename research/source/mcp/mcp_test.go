package mcp

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func load(t *testing.T, text string) ([]Config, error) {
	path := filepath.Join(t.TempDir(), "mcp.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path)
}

func TestAnotherClientsFileNeedsOnlyAnAudience(t *testing.T) {
	t.Setenv("MCP_WIKI", "sesame")
	servers, err := load(t, "\uFEFF"+`{"theme": "dark", "mcpServers": {"old": {"disabled": true},
		"Wiki": {"type": "http", "url": "https://wiki.example.com/mcp",
		"headers": {"Authorization": "Bearer ${MCP_WIKI}"}, "audience": ["Eng"]}}}`)
	if err != nil || len(servers) != 1 {
		t.Fatalf("Load = %v, %v", servers, err)
	}
	c := servers[0]
	got := strings.Join([]string{c.Name, c.Headers["Authorization"], c.Audience[0], c.Search.Name, c.Read.Name}, "|")
	if want := "wiki|Bearer sesame|#eng|search|fetch"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestACommandRunsInItsOwnFolder(t *testing.T) {
	servers, err := load(t, `{"mcpServers": {"a": {"command": "a", "audience": ["hr"]}, "b": {"command": "b", "cwd": "b", "audience": ["hr"]}}}`)
	if err != nil || servers[0].Dir == "" || servers[1].Dir != filepath.Join(servers[0].Dir, "b") {
		t.Errorf("Load = %+v, %v", servers, err)
	}
}

func TestAFileThatCannotWorkNamesItsFault(t *testing.T) {
	for want, server := range map[string]string{
		"has no audience":     `{"command": "wiki"}`,
		"is not an audience":  `{"command": "wiki", "audience": ["*"]}`,
		"must be a list":      `{"command": "wiki", "audience": "everyone"}`,
		`either a "command"`:  `{"audience": ["everyone"]}`,
		"must start with":     `{"url": "wiki.example.com", "audience": ["everyone"]}`,
		"Streamable HTTP":     `{"url": "https://wiki.example.com", "type": "sse", "audience": ["everyone"]}`,
		"variable MCP_ABSENT": `{"command": "wiki", "env": {"TOKEN": "${MCP_ABSENT}"}, "audience": ["everyone"]}`,
		"must be an object":   `{"command": "wiki", "search": {"arguments": "query"}, "audience": ["everyone"]}`,
		"line 2 is not JSON":  "{\n" + `"env": {"TOKEN": "sesame",}}`,
	} {
		_, err := load(t, `{"mcpServers": {"wiki": `+server+`}}`)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "sesame") {
			t.Errorf("Load = %v, want %q and no token", err, want)
		}
	}
}

func TestAValueStaysInsideItsArgument(t *testing.T) {
	tool := Tool{Arguments: []byte(`{"id":"page {id}","format":"text"}`)}
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.OneOf(rapid.String(), rapid.Just(`","format":"{id}\`)).Draw(t, "value")
		var got map[string]string
		err := json.Unmarshal(tool.filled(map[string]string{"id": value}), &got)
		if err != nil || len(got) != 2 || got["id"] != "page "+value || got["format"] != "text" {
			t.Fatalf("the arguments are %q (%v)", got, err)
		}
	})
}

var replies = map[string]struct {
	reply string
	want  []Item
}{
	"the convention": {`{"results":[{"id":"a","title":"Plan","text":"Soon.","url":"https://x.example/a"}]}`,
		[]Item{{ID: "a", Title: "Plan", Link: "https://x.example/a", Text: "Soon."}}},
	"a title among properties": {`{"results":[{"id":"n","last_edited_time":"2026-01-02T00:00:00Z",
		"properties":{"Owner":{"people":[]},"Task":{"title":[{"plain_text":"Q3 "},{"plain_text":"plan"}]}}}]}`,
		[]Item{{ID: "n", Title: "Q3 plan", Date: "2026-01-02T00:00:00Z"}}},
	"a ticket": {`{"issues":[{"id":"10","key":"OPS-1","summary":"Outage",
		"url":"https://x.example/rest","browse_url":"https://x.example/OPS-1",
		"description":"Down.","comments":[{"body":"Up."}]}]}`,
		[]Item{{ID: "OPS-1", Title: "Outage", Link: "https://x.example/OPS-1", Text: "Down.\n\nUp."}}},
	"numbers where lists may be": {`{"items":[{"id":7,"title":"Bug","body":"Broken.","comments":3,"html_url":"https://x.example/7"}]}`,
		[]Item{{ID: "7", Title: "Bug", Link: "https://x.example/7", Text: "Broken."}}},
	"a bare list": {`[{"id":"1","title":"Page","content":{"value":"Words."}}]`, []Item{{ID: "1", Title: "Page", Text: "Words."}}},
	"paths":       {"/srv/a b.md\r\nC:\\docs\\c.md\n", []Item{{ID: "/srv/a b.md", Title: "a b.md"}, {ID: `C:\docs\c.md`, Title: "c.md"}}},
	"prose":       {"No matches found in /srv", nil},
	"no results":  {`{"results":[]}`, nil},
}

func TestRepliesOfEveryKnownFormAreUnderstood(t *testing.T) {
	for name, c := range replies {
		if got, understood := itemsIn([]string{c.reply}); !understood || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %+v, %t", name, got, understood)
		}
	}
	failure := []string{`{"object":"error","status":401,"message":"The token is wrong."}`}
	_, isList := itemsIn(failure)
	_, isDocument := documentIn(failure)
	if isList || isDocument {
		t.Errorf("an error was taken for a list (%t) or a document (%t)", isList, isDocument)
	}
	if got, _ := documentIn([]string{`{"metadata":{"title":"Page","content":{"value":"Words."}}}`}); got.Text != "Words." {
		t.Errorf("a document under its metadata is %+v", got)
	}
}

func FuzzEveryResultCanBeAskedFor(f *testing.F) {
	for _, c := range replies {
		f.Add(c.reply)
	}
	f.Add("")
	f.Fuzz(func(t *testing.T, reply string) {
		documentIn([]string{reply})
		items, _ := itemsIn([]string{reply})
		if slices.ContainsFunc(items, func(item Item) bool { return item.ID == "" }) {
			t.Errorf("a result of %q has no ID", reply)
		}
	})
}

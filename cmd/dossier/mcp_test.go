package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"dossier/research"
	"dossier/research/digest"
	"dossier/research/engine"
	"dossier/research/gather"
	"dossier/research/llm/llmtest"
	"dossier/research/source/mcp/mcptest"
	"dossier/research/source/sourcetest"
	"dossier/research/stage/stagetest"
	"dossier/store"
	"dossier/store/storetest"
)

// An agent is an MCP client with 'dossier mcp' as its child process.
type agent struct {
	t *testing.T
	*mcp.ClientSession
	progress atomic.Int32
}

func (d *desk) agent(flags ...string) *agent {
	self, err := os.Executable()
	must(d.t, err)
	command := exec.CommandContext(d.t.Context(), self, append([]string{"mcp"}, flags...)...)
	command.Dir = d.dir
	command.Env = d.env
	a := &agent{t: d.t}
	client := mcp.NewClient(&mcp.Implementation{Name: "agent"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(context.Context, *mcp.ProgressNotificationClientRequest) { a.progress.Add(1) },
	})
	a.ClientSession, err = client.Connect(d.t.Context(), &mcp.CommandTransport{Command: command}, nil)
	must(d.t, err)
	d.t.Cleanup(func() { _ = a.Close() })
	return a
}

// call returns a tool's text, and its document unless it failed.
func (a *agent) call(tool string, arguments any) (text string, document mcpDocument) {
	a.t.Helper()
	params := &mcp.CallToolParams{Name: tool, Arguments: arguments}
	params.SetProgressToken(tool)
	result, err := a.CallTool(a.t.Context(), params)
	must(a.t, err)
	text = result.Content[0].(*mcp.TextContent).Text
	if !result.IsError {
		must(a.t, json.Unmarshal([]byte(text), &document))
	}
	return text, document
}

func TestAnAgentResearchesAsksChecksAndFindsTheReportAgain(t *testing.T) {
	a := newDesk(t).withModel().agent()
	text, report := a.call("research", researchArguments{Topic: sourcetest.Topic, Depth: "quick"})
	if report.Metadata.Status != research.Done || !strings.Contains(report.Text, "## Sources") || a.progress.Load() == 0 {
		t.Fatalf("after %d notices of progress, research gave %s", a.progress.Load(), text)
	}
	if _, again := a.call("fetch", fetchArguments{report.ID}); again != report {
		t.Errorf("fetch gave %+v", again)
	}
	for _, c := range []struct {
		tool      string
		arguments any
		want      string
	}{
		{"search", searchArguments{sourcetest.Topic}, report.ID},
		{"search", searchArguments{"quokka"}, `"results":[]`},
		{"ask", askArguments{Question: sourcetest.Question}, sourcetest.Answer},
		{"check", checkArguments{Claim: "Tidal power is sold to Atlantis"}, `"kind":"check","status":"done"`},
		{"fetch", fetchArguments{"nothing"}, "There is no run"},
		{"research", researchArguments{Topic: " "}, "There is no topic"},
		{"ask", askArguments{Question: "Why?", scopeArguments: scopeArguments{Since: "soon"}}, "not a past date"},
	} {
		if text, _ := a.call(c.tool, c.arguments); !strings.Contains(text, c.want) {
			t.Errorf("%s(%+v) = %s, want %s", c.tool, c.arguments, text, c.want)
		}
	}
}

func TestALongRunReturnsAnIDThatOutlastsTheServer(t *testing.T) {
	d := newDesk(t).withModel()
	gate := make(chan struct{})
	release := sync.OnceFunc(func() { close(gate) })
	defer release()
	d.model.Hook(func(llmtest.Request) llmtest.Fault { return llmtest.Fault{Hold: gate} })
	first := d.agent("--wait", "1s")
	text, begun := first.call("research", researchArguments{Topic: sourcetest.Topic, Depth: "quick"})
	if begun.Metadata.Status != research.Planning || !strings.Contains(begun.Text, "call fetch with the id "+begun.ID) {
		t.Fatalf("research gave %s", text)
	}
	must(t, first.Close())
	release()
	if text, report := d.agent().call("fetch", fetchArguments{begun.ID}); report.Metadata.Status != research.Done {
		t.Errorf("fetch gave %s", text)
	}
}

func TestAnAgentIsHeldToOnePersonsDailyCap(t *testing.T) {
	a := newDesk(t).withModel().with("DOSSIER_DAILY_TOKENS_PERSON=10").agent()
	if text, _ := a.call("ask", askArguments{Question: sourcetest.Question}); !strings.Contains(text, "DOSSIER_DAILY_TOKENS_PERSON") {
		t.Errorf("ask gave %s", text)
	}
}

func TestAnAgentGetsNoRunThatIsPrivateInSlack(t *testing.T) {
	d := newDesk(t).withModel()
	places := map[string]research.Place{"open": {Channel: "C1"}, "closed": {Channel: "C2", Private: true}, "attached": {Channel: "C1"}}
	dir := t.TempDir()
	d = d.with("DOSSIER_DATA_DIR=" + dir)
	quoting := digest.Method{Gatherer: gather.New(new(stagetest.Library))}
	records := engine.New(engine.Config{Store: storetest.Open(t, store.Config{DataDir: dir}), Method: quoting})
	for id, place := range places {
		request := research.Request{Kind: research.KindAsk, Topic: "quokka " + id, Frontend: terminalName, Place: place}
		if id == "attached" {
			request.Attachments = []research.Attachment{{Name: "offer.pdf"}}
		}
		must(t, records.Start(t.Context(), id, request))
		_, err := records.Drive(t.Context(), id, newTerminal(io.Discard, true))
		must(t, err)
	}
	a := d.agent()
	listed, _ := a.call("search", searchArguments{"quokka"})
	for id := range places {
		fetched, _ := a.call("fetch", fetchArguments{id})
		if served := id == "open"; strings.Contains(listed, "quokka "+id) != served || strings.Contains(fetched, "There is no run") == served {
			t.Errorf("of the %s run, search gave %s and fetch %s", id, listed, fetched)
		}
	}
}

func TestAServerIsTriedByTheDoctorAndCitedWithItsLink(t *testing.T) {
	d := newDesk(t).with("DOSSIER_SOURCES=wiki", "DOSSIER_MCP=mcp.json")
	wiki := mcptest.New(map[string]string{"Pricing": "The plan is that the seat price rises to 41 crowns in March."}).Serve(t, "wiki")
	file := `{"mcpServers": {"wiki": {"url": "` + wiki.URL + `", "headers": {"Authorization": "Bearer ${MCP_WIKI}"}%s}}}`
	d.write(".env", "MCP_WIKI="+mcptest.Token)
	d.write("mcp.json", fmt.Sprintf(file, ""))
	contains(t, d.start("ask", "What is the seat price?").exits(exitUsage).err.String(), "it has no audience")
	d.write("mcp.json", fmt.Sprintf(file, `, "audience": ["sales"]`))
	contains(t, d.start("doctor").exits(exitDone).out.String(), "Its audience is #sales")
	contains(t, d.start("search", "seat price").exits(exitDone).out.String(), "https://wiki.example.com/Pricing")
	answer := d.withModel().start("ask", "What is the seat price?").exits(exitDone)
	contains(t, answer.out.String(), "[Pricing](https://wiki.example.com/Pricing)")
}

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"dossier/cmd/internal/app"
	"dossier/research"
	"dossier/research/render"
	"dossier/research/wording"
)

type mcpCmd struct {
	Wait time.Duration `default:"45s" help:"How long a call waits before it returns an ID to fetch. Many clients give up after 60s."`
}

func (c mcpCmd) Run(s *session) error {
	return s.withApp(nil, func(a *app.App) error {
		jobs := newJobs(s, a)
		defer jobs.close()
		err := mcpTools{session: s, app: a, jobs: jobs, wait: c.Wait}.server().Run(s.ctx, &mcp.StdioTransport{})
		if s.ctx.Err() != nil { // A client ends its servers with a signal, which is no failure.
			return nil
		}
		return err
	})
}

// mcpRequester pays for every run that a client asks for, so that one person's daily cap holds an agent too.
const mcpRequester = "mcp"

// mcpTools are what other agents can ask of Dossier.
type mcpTools struct {
	session *session
	app     *app.App
	jobs    *jobs
	wait    time.Duration
}

func (t mcpTools) server() *mcp.Server {
	const slow = " If metadata.status is not \"done\" yet, call fetch with the id."
	server := mcp.NewServer(&mcp.Implementation{Name: "dossier", Version: app.Version()}, nil)
	starts := &mcp.ToolAnnotations{DestructiveHint: new(false)}
	reads := &mcp.ToolAnnotations{ReadOnlyHint: true}
	mcp.AddTool(server, &mcp.Tool{Name: "research", Annotations: starts,
		Description: "Write a cited report in Markdown, with every claim checked against a quote. It costs money, so try search first." + slow,
	}, t.research)
	mcp.AddTool(server, &mcp.Tool{Name: "ask", Annotations: starts,
		Description: "Answer one question in a few cited steps." + slow}, t.ask)
	mcp.AddTool(server, &mcp.Tool{Name: "check", Annotations: starts,
		Description: "Say whether the sources support or contradict one claim, with quotes." + slow}, t.check)
	mcp.AddTool(server, &mcp.Tool{Name: "search", Annotations: reads,
		Description: "Find stored reports and answers by their words. It does not search the web."}, t.search)
	mcp.AddTool(server, &mcp.Tool{Name: "fetch", Annotations: reads,
		Description: "Get a stored report or answer by its id, or wait for one that is under way."}, t.fetch)
	return server
}

// scopeArguments are those of every tool that starts a run.
type scopeArguments struct {
	Language  string   `json:"language,omitempty" jsonschema:"a code such as en or ja; by default that of the request"`
	Since     string   `json:"since,omitempty" jsonschema:"use only sources from then on: a date such as 2026-01-31, or an age such as 90d"`
	Sites     []string `json:"sites,omitempty" jsonschema:"search only these domains"`
	BudgetUSD float64  `json:"budget_usd,omitempty" jsonschema:"spend at most this many dollars"`
}

func (s scopeArguments) request(kind research.Kind, topic string) research.Request {
	return research.Request{Kind: kind, Topic: topic, Language: s.Language, Since: s.Since, Sites: s.Sites, BudgetUSD: s.BudgetUSD}
}

type researchArguments struct {
	Topic string `json:"topic" jsonschema:"what to research, and for what purpose; it is sent to search providers, and links in it are read"`
	Depth string `json:"depth,omitempty" jsonschema:"quick, standard or deep"`
	scopeArguments
}

type askArguments struct {
	Question string `json:"question" jsonschema:"it is sent to search providers"`
	scopeArguments
}

type checkArguments struct {
	Claim string `json:"claim" jsonschema:"it is sent to search providers"`
	scopeArguments
}

type searchArguments struct {
	Query string `json:"query"`
}

type fetchArguments struct {
	ID string `json:"id"`
}

// An mcpDocument is a run in the form that clients expect of search and fetch.
type mcpDocument struct {
	ID       string `json:"id"`
	Title    string `json:"title"`
	Text     string `json:"text"`
	URL      string `json:"url"`
	Metadata struct {
		Kind   research.Kind   `json:"kind"`
		Status research.Status `json:"status"`
		Date   string          `json:"date"`
	} `json:"metadata"`
}

type mcpResults struct {
	Results []mcpDocument `json:"results"`
}

func documentOf(e research.Entry, text string) mcpDocument {
	d := mcpDocument{ID: e.ID, Title: cmp.Or(e.Title, e.Topic), Text: text, URL: "dossier:" + e.ID}
	d.Metadata.Kind = e.Kind
	d.Metadata.Status = e.Status
	d.Metadata.Date = e.Created.Format(time.DateOnly)
	return d
}

func (t mcpTools) research(ctx context.Context, call *mcp.CallToolRequest, in researchArguments) (*mcp.CallToolResult, mcpDocument, error) {
	request := in.request(research.KindResearch, in.Topic)
	request.Depth = research.Depth(in.Depth)
	return explained(t.start(ctx, call, request))
}

func (t mcpTools) ask(ctx context.Context, call *mcp.CallToolRequest, in askArguments) (*mcp.CallToolResult, mcpDocument, error) {
	return explained(t.start(ctx, call, in.request(research.KindAsk, in.Question)))
}

func (t mcpTools) check(ctx context.Context, call *mcp.CallToolRequest, in checkArguments) (*mcp.CallToolResult, mcpDocument, error) {
	return explained(t.start(ctx, call, in.request(research.KindCheck, in.Claim)))
}

func (t mcpTools) fetch(ctx context.Context, call *mcp.CallToolRequest, in fetchArguments) (*mcp.CallToolResult, mcpDocument, error) {
	id := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(in.ID)), "dossier:")
	run, err := t.app.Engine.Run(ctx, id)
	if err == nil && t.wasInterrupted(run) {
		t.jobs.begin(id)
	}
	return explained(t.await(ctx, call, id))
}

func (t mcpTools) search(ctx context.Context, _ *mcp.CallToolRequest, in searchArguments) (*mcp.CallToolResult, mcpResults, error) {
	const most = 20
	entries, err := t.app.Engine.Find(ctx, in.Query, func(e research.Entry) bool {
		return mayServe(e.Place, e.Private) && e.Status != research.Cancelled && e.Status != research.Failed
	}, most)
	found := mcpResults{Results: []mcpDocument{}}
	for _, entry := range entries {
		found.Results = append(found.Results, documentOf(entry, cmp.Or(entry.Answer, entry.Topic)))
	}
	return explained(found, err)
}

// explained gives a tool's result, with its error in the words that a person would get.
//
//nolint:unparam // The SDK builds the first result from the second.
func explained[T any](result T, err error) (*mcp.CallToolResult, T, error) {
	if err != nil {
		err = errors.New(sentence(err))
	}
	return nil, result, err
}

// mayServe refuses what is private in Slack: a client is nobody there. A run with no place is the operator's own.
func mayServe(place research.Place, private bool) bool { return place.Channel == "" || !private }

func (t mcpTools) start(ctx context.Context, call *mcp.CallToolRequest, r research.Request) (mcpDocument, error) {
	r.Requester = mcpRequester
	r.AutoApprove = true
	id := research.NewID()
	if err := t.app.Engine.Start(ctx, id, t.session.local(r)); err != nil {
		return mcpDocument{}, err
	}
	t.jobs.begin(id)
	return t.await(ctx, call, id)
}

// wasInterrupted reports whether a run was left unfinished by a server with the same sources as this one.
func (t mcpTools) wasInterrupted(run research.Run) bool {
	r := run.Request
	sameSources := r.Docs == t.session.Docs && r.MCP == t.session.MCPFile && slices.Equal(r.Sources, t.session.Sources)
	return r.Requester == mcpRequester && sameSources && (run.Status == research.Planning || run.Status == research.Working)
}

// await waits a while for a run that this process is working on, and returns the run as it then stands.
func (t mcpTools) await(ctx context.Context, call *mcp.CallToolRequest, id string) (mcpDocument, error) {
	told := 0.0
	underWay, err := t.jobs.wait(ctx, id, t.wait, func(status string) {
		told++ // The amount of work is not known beforehand, and the figure must only rise.
		token := call.Params.GetProgressToken()
		if token != nil {
			// A client that has gone ends the call anyway.
			_ = call.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: told, Message: status})
		}
	})
	if err != nil {
		return mcpDocument{}, err
	}
	run, err := t.app.Engine.Run(ctx, id)
	missing := errors.Is(err, research.ErrNotFound)
	switch {
	case missing && underWay: // The folder is still being indexed.
		return documentOf(research.Entry{ID: id, Status: research.Planning, Created: time.Now()}, unfinishedPhrase.In("en", id)), nil
	case missing || err == nil && !mayServe(run.Request.Place, run.Private()):
		return mcpDocument{}, fmt.Errorf("there is no run %q: search lists those that can be fetched", id)
	case err != nil:
		return mcpDocument{}, err
	case run.Status == research.Failed:
		return mcpDocument{}, errors.New(wording.Advice(run.Problem, run.Language))
	}
	entry := research.Entry{ID: id, Kind: run.Request.Kind, Status: run.Status, Title: wording.Title(run), Created: run.Created}
	return documentOf(entry, textOf(run)), nil
}

func textOf(run research.Run) string {
	switch {
	case hasResult(run):
		return render.Markdown(run)
	case run.Status == research.Cancelled || run.Status == research.Stopped:
		return cancelledPhrase.In(run.Language)
	}
	return unfinishedPhrase.In(run.Language, run.ID)
}

package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/samber/lo"
	"golang.org/x/sync/semaphore"
)

const (
	// callsAtOnce keeps a round of readers within what vendors allow one token.
	callsAtOnce = 4
	// maxReplyBytes is about 300 pages of text.
	maxReplyBytes = 1 << 20
	// restFor is how long a server that is slow or dead is left alone, so that a run waits for it only once.
	restFor = time.Minute
)

// A Failure is why a call gave nothing. Only its Reason is fit to store and to show.
type Failure struct {
	Reason string
	// said is the server's or the connection's own account, which may quote anything.
	said string
}

func (f *Failure) Error() string { return f.Reason }

// A Server is one MCP server. It connects when it is first needed, and again if the connection breaks.
type Server struct {
	config Config
	client *sdk.Client
	slots  *semaphore.Weighted
	stderr tail

	mu          sync.Mutex
	session     *sdk.ClientSession
	lastFailure *Failure
	restUntil   time.Time
}

// New returns a server that has not been started or reached yet. version is ours.
func New(c Config, version string) *Server {
	// With no capabilities, a server cannot ask us for a model's reply, for a person's input or for our folders.
	options := &sdk.ClientOptions{Capabilities: &sdk.ClientCapabilities{}}
	client := sdk.NewClient(&sdk.Implementation{Name: "dossier", Version: version}, options)
	return &Server{config: c, client: client, slots: semaphore.NewWeighted(callsAtOnce)}
}

// CanRead reports whether the server has a read tool. Without one, a search's results are all that there is.
func (s *Server) CanRead() bool { return s.config.Read.Name != noTool }

// Search calls the search tool. since is YYYY-MM-DD, or empty.
func (s *Server) Search(ctx context.Context, query, since string) ([]Item, error) {
	parts, err := s.call(ctx, s.config.Search, map[string]string{"query": query, "since": cmp.Or(since, "1970-01-01")})
	if err != nil {
		return nil, err
	}
	items, understood := itemsIn(parts)
	if !understood {
		return nil, &Failure{"its reply holds no search results", strings.Join(parts, " ")}
	}
	return items, nil
}

// Read returns the whole of something that a search found.
func (s *Server) Read(ctx context.Context, found Item) (Item, error) {
	if !s.CanRead() {
		return found, nil
	}
	parts, err := s.call(ctx, s.config.Read, map[string]string{"id": found.ID})
	if err != nil {
		return Item{}, err
	}
	document, understood := documentIn(parts)
	if !understood {
		return Item{}, &Failure{"its reply holds no document", strings.Join(parts, " ")}
	}
	document.ID = found.ID
	return document.or(found), nil
}

// call returns the text of a tool's reply, part by part.
func (s *Server) call(ctx context.Context, tool Tool, values map[string]string) ([]string, error) {
	if err := s.slots.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer s.slots.Release(1)
	params := &sdk.CallToolParams{Name: tool.Name, Arguments: tool.filled(values)}
	// A connection may have ended while it was idle, so a broken one is made again, once.
	for attempt := 0; ; attempt++ {
		session, err := s.connect(ctx)
		if err != nil {
			return nil, err
		}
		bounded, cancel := context.WithTimeout(ctx, s.config.wait())
		result, err := session.CallTool(bounded, params)
		slow := bounded.Err() != nil
		cancel()
		switch {
		case err == nil:
			return textOf(result, tool)
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case isRefusal(err):
			return nil, &Failure{"it refused the call to " + tool.Name, err.Error()}
		case slow:
			return nil, s.giveUp(session, &Failure{Reason: "no reply in time"})
		case attempt > 0:
			return nil, s.giveUp(session, &Failure{"the connection broke, or a reply was too large", err.Error()})
		}
		s.disconnect(session)
	}
}

// isRefusal tells a server's answer that a call is wrong from a failure of the connection, which the SDK also gives a code.
func isRefusal(err error) bool {
	answer, hasCode := errors.AsType[*jsonrpc.Error](err)
	return hasCode && slices.Contains([]int64{jsonrpc.CodeInvalidParams, jsonrpc.CodeMethodNotFound, jsonrpc.CodeInternalError}, answer.Code)
}

func textOf(result *sdk.CallToolResult, tool Tool) (parts []string, err error) {
	for _, content := range result.Content {
		switch c := content.(type) {
		case *sdk.TextContent:
			parts = append(parts, c.Text)
		case *sdk.EmbeddedResource:
			parts = append(parts, lo.FromPtr(c.Resource).Text)
		}
	}
	if len(parts) == 0 && result.StructuredContent != nil {
		structured, _ := json.Marshal(result.StructuredContent) // It was decoded from JSON.
		parts = []string{string(structured)}
	}
	switch {
	case lo.SumBy(parts, func(part string) int { return len(part) }) > maxReplyBytes:
		return nil, &Failure{Reason: "a reply was over 1 MB"}
	case result.IsError:
		return nil, &Failure{"its tool " + tool.Name + " failed", strings.Join(parts, " ")}
	}
	return parts, nil
}

// connect returns the open session, or opens one. Callers wait for the one who is opening it.
func (s *Server) connect(ctx context.Context) (*sdk.ClientSession, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Now().Before(s.restUntil) {
		return nil, s.lastFailure
	}
	if s.session != nil {
		return s.session, nil
	}
	bounded, cancel := context.WithTimeout(ctx, s.config.wait())
	defer cancel()
	session, err := s.client.Connect(bounded, s.transport(), nil)
	switch {
	case err == nil:
		s.session = session
		return session, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case bounded.Err() != nil:
		s.lastFailure = &Failure{"no reply in time", s.stderr.String()}
	default:
		s.lastFailure = &Failure{"it could not be started or reached, or refused the token", s.stderr.String() + " " + err.Error()}
	}
	s.restUntil = time.Now().Add(restFor)
	return nil, s.lastFailure
}

// giveUp leaves the server alone for a while, and returns why.
func (s *Server) giveUp(session *sdk.ClientSession, why *Failure) error {
	s.mu.Lock()
	s.lastFailure = why
	s.restUntil = time.Now().Add(restFor)
	s.mu.Unlock()
	s.disconnect(session)
	return why
}

func (s *Server) disconnect(session *sdk.ClientSession) {
	s.mu.Lock()
	if s.session == session {
		s.session = nil
	}
	s.mu.Unlock()
	if session != nil {
		_ = session.Close() // How a broken server ends is of no use to anybody.
	}
}

// Close ends the connection, and the child process if there is one.
func (s *Server) Close() {
	s.mu.Lock()
	session := s.session
	s.mu.Unlock()
	s.disconnect(session)
}

// Probe makes one search, and reads the first result if there is one.
// Its error is for the operator alone, since it has the server's own words.
func (s *Server) Probe(ctx context.Context) error {
	err := s.tryTools(ctx)
	failure, isFailure := errors.AsType[*Failure](err)
	if !isFailure {
		return err
	}
	const shown = 400 // characters, from the end, where a program says why it stopped
	said := failure.said
	for _, secret := range s.secrets() {
		said = strings.ReplaceAll(said, secret, "[secret]")
	}
	said = lo.Substring(strings.Join(strings.Fields(said), " "), -shown, shown)
	return fmt.Errorf("%s: check its entry in DOSSIER_MCP. It said: %s", failure.Reason, cmp.Or(said, "nothing"))
}

func (s *Server) tryTools(ctx context.Context) error {
	session, err := s.connect(ctx)
	if err != nil {
		return err
	}
	offered := []string{noTool}
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return &Failure{"it would not list its tools", err.Error()}
		}
		offered = append(offered, tool.Name)
		// The trial search may find nothing to read, so the arguments are held against what the server declares.
		for _, used := range []Tool{s.config.Search, s.config.Read} {
			missing := used.lacks(tool.InputSchema)
			if used.Name == tool.Name && len(missing) > 0 {
				return fmt.Errorf(`its tool %s needs %q: in DOSSIER_MCP, add that to its "arguments"`, tool.Name, missing[0])
			}
		}
	}
	for _, name := range []string{s.config.Search.Name, s.config.Read.Name} {
		if !slices.Contains(offered, name) {
			choices := strings.Join(offered[1:], ", ")
			return fmt.Errorf(`it has no tool named %s: in DOSSIER_MCP, choose its "search" and "read" from %s`, name, choices)
		}
	}
	items, err := s.Search(ctx, "plan", "")
	if len(items) > 0 {
		_, err = s.Read(ctx, items[0])
	}
	return err
}

// secrets returns the words of the settings that are long enough to be a token.
func (s *Server) secrets() []string {
	c := s.config
	values := slices.Concat([]string{c.URL}, c.Args, slices.Collect(maps.Values(c.Env)), slices.Collect(maps.Values(c.Headers)))
	return lo.Filter(strings.Fields(strings.Join(values, " ")), func(word string, _ int) bool { return len(word) >= 8 })
}

// Package llmtest is an OpenAI-compatible server for tests. It does each of the stages' tasks by simple rules: it
// copies sentences rather than write them, and judges by comparing words. It reads only a task's name and its data
// (fenced tags, lists and "Name: value" lines), never its instructions. The same request always gets the same reply.
package llmtest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	openai "github.com/sashabaranov/go-openai"

	"dossier/research/evidence"
	"dossier/research/wait"
)

// A Request is one call as it arrived.
type Request struct {
	N int // its place among all requests, from 1
	// Task is the template's name, such as "plan" or "judge", or else "embed".
	Task, Model, Key string
	// User is the last message. Shared is the one that the storyline, the parts and the review all open with.
	System, Shared, User string
	// Schema is the one sent as response_format, if any.
	Schema                         string
	MaxTokens, MaxCompletionTokens int
	Effort                         string
	// The tokens are counted at 4 bytes each. CompletionTokens is 0 until there is a reply.
	PromptTokens, CompletionTokens int
	// CachedTokens are those of the PromptTokens that the model had read in an earlier call.
	CachedTokens int
}

// Text returns all that the model was shown.
func (r Request) Text() string { return r.System + "\n" + r.Shared + "\n" + r.User }

// opening is what a provider's prompt cache could hold of the request.
func (r Request) opening() string { return r.Model + r.Schema + r.System + r.Shared }

// A Fault is what to do to one request. The zero value answers it properly.
type Fault struct {
	// Hang never answers. Hold answers once the channel is closed.
	Hang bool
	Hold <-chan struct{}
	// Status refuses the request. Message goes into an error object, unless Body replaces that.
	Status                    int
	Message, Body, RetryAfter string
	// Edit changes the reply's text, which is JSON.
	Edit func(reply string) string
	// Respond changes the whole response, last of all.
	Respond func(*openai.ChatCompletionResponse)
}

// A Server stands in for a model server. Its methods may be called at any time.
type Server struct {
	// URL is the base URL, which ends in /v1.
	URL string

	handler http.Handler

	mu        sync.Mutex
	limit     Limit
	uses      map[string][]use // by model
	throttled int
	cached    map[string]bool // the openings of the requests that have been answered
	requests  []Request
	hook      func(Request) Fault
	scale     float64
	echo      bool
}

// NewServer starts a server that stops when the test ends.
func NewServer(t testing.TB) *Server {
	t.Helper()
	s := NewInMemory()
	server := httptest.NewServer(s.handler)
	t.Cleanup(func() {
		server.CloseClientConnections() // or it would wait for calls that hang
		server.Close()
	})
	s.URL = server.URL + "/v1"
	return s
}

// NewInMemory returns a server that is reached only as an http.RoundTripper. It opens
// no socket, so it can run on the clock of testing/synctest.
func NewInMemory() *Server {
	s := &Server{URL: "http://model.test/v1", uses: map[string][]use{}, cached: map[string]bool{}}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", s.chat)
	mux.HandleFunc("POST /v1/embeddings", s.embed)
	s.handler = mux
	return s
}

// RoundTrip answers a request in memory.
func (s *Server) RoundTrip(r *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	s.handler.ServeHTTP(recorder, r.Clone(r.Context()))
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	return recorder.Result(), nil
}

// Hook has every later request put to hook, which is called concurrently. Nil removes it.
func (s *Server) Hook(hook func(Request) Fault) { s.locked(func() { s.hook = hook }) }

// SetLatency makes a call take 0.5 s + prompt tokens/20,000 + completion tokens/80, times scale.
func (s *Server) SetLatency(scale float64) { s.locked(func() { s.scale = scale }) }

// Echo makes the model careless: it repeats every word of its prompt in the queries, questions and descriptions that it gives.
func (s *Server) Echo() { s.locked(func() { s.echo = true }) }

// Requests returns the requests so far for the named tasks, or with none named, all.
func (s *Server) Requests(tasks ...string) (requests []Request) {
	s.locked(func() { requests = slices.Clone(s.requests) })
	return slices.DeleteFunc(requests, func(r Request) bool { return len(tasks) > 0 && !slices.Contains(tasks, r.Task) })
}

func (s *Server) locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

// Like OpenAI, the server caches only a long opening, and in whole steps of tokens.
const smallestCached, cacheStep = 1024, 128

// admit records a request and applies the faults that keep it from being answered.
func (s *Server) admit(w http.ResponseWriter, r *http.Request, req *Request) (fault Fault, ok bool) {
	req.Key = strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	var hook func(Request) Fault
	s.locked(func() {
		req.N = len(s.requests) + 1
		hook = s.hook
		if size := tokens(req.Schema + req.System + req.Shared); s.cached[req.opening()] && size >= smallestCached {
			req.CachedTokens = size - size%cacheStep
		}
		s.requests = append(s.requests, *req)
		fault = s.throttle(w.Header(), *req)
	})
	if hook != nil && fault.Status == 0 {
		fault = hook(*req)
	}
	if fault.Hang || fault.Hold != nil {
		select {
		case <-fault.Hold:
		case <-r.Context().Done():
			return fault, false
		}
	}
	if fault.Status == 0 {
		return fault, true
	}
	if fault.RetryAfter != "" {
		w.Header().Set("Retry-After", fault.RetryAfter)
	}
	w.WriteHeader(fault.Status)
	_, _ = io.WriteString(w, cmp.Or(fault.Body, toJSON(openai.ErrorResponse{Error: &openai.APIError{Message: fault.Message}})))
	return fault, false
}

var spelledSchema = regexp.MustCompile(`"(\w+)" schema: `)

func (s *Server) chat(w http.ResponseWriter, r *http.Request) {
	var body openai.ChatCompletionRequest
	if !read(r, &body) || len(body.Messages) != 2 && len(body.Messages) != 4 {
		http.Error(w, "want a system message, and one or two from the user", http.StatusBadRequest)
		return
	}
	req := Request{
		Model: body.Model, System: body.Messages[0].Content, User: body.Messages[len(body.Messages)-1].Content,
		MaxTokens: body.MaxTokens, MaxCompletionTokens: body.MaxCompletionTokens, //nolint:staticcheck // either may be sent
		Effort: body.ReasoningEffort,
	}
	if f := body.ResponseFormat; f != nil && f.JSONSchema != nil {
		req.Task = f.JSONSchema.Name
		req.Schema = toJSON(f.JSONSchema.Schema)
	} else if m := spelledSchema.FindStringSubmatch(req.System); m != nil {
		req.Task = m[1]
	}
	if len(body.Messages) == 4 { // several tasks share this opening and its schema
		req.Shared = body.Messages[1].Content
		req.Task = field(req.User, "Task")
	}
	req.PromptTokens = tokens(req.System + req.Shared + req.User + req.Schema)
	fault, ok := s.admit(w, r, &req)
	if !ok {
		return
	}

	text := "I am not sure what you want."
	finish := openai.FinishReasonStop
	if task := tasks[req.Task]; task != nil {
		p := readPrompt(req)
		s.locked(func() { p.echo = s.echo })
		text = toJSON(task(p))
	}
	if fault.Edit != nil {
		text = fault.Edit(text)
	}
	if limit := max(req.MaxTokens, req.MaxCompletionTokens); limit > 0 && tokens(text) > limit {
		text = text[:4*limit]
		finish = openai.FinishReasonLength
	}
	resp := openai.ChatCompletionResponse{
		ID: fmt.Sprintf("reply-%d", req.N), Model: req.Model,
		Choices: []openai.ChatCompletionChoice{
			{Message: openai.ChatCompletionMessage{Role: openai.ChatMessageRoleAssistant, Content: text}, FinishReason: finish},
		},
		Usage: openai.Usage{PromptTokens: req.PromptTokens, CompletionTokens: tokens(text)},
	}
	resp.Usage.PromptTokensDetails = &openai.PromptTokensDetails{CachedTokens: req.CachedTokens}
	if fault.Respond != nil {
		fault.Respond(&resp)
	}
	s.take(r.Context(), 0.5+float64(req.PromptTokens)/20000+float64(tokens(text))/80)
	s.locked(func() {
		s.requests[req.N-1].CompletionTokens = resp.Usage.CompletionTokens
		s.cached[req.opening()] = true
	})
	_, _ = io.WriteString(w, toJSON(resp))
}

// embed gives each text a bag of its words.
func (s *Server) embed(w http.ResponseWriter, r *http.Request) {
	var body openai.EmbeddingRequestStrings
	if !read(r, &body) {
		http.Error(w, "want a list of strings", http.StatusBadRequest)
		return
	}
	req := Request{Task: "embed", Model: string(body.Model), User: strings.Join(body.Input, "\n")}
	req.PromptTokens = tokens(req.User)
	if _, ok := s.admit(w, r, &req); !ok {
		return
	}
	resp := openai.EmbeddingResponse{Usage: openai.Usage{PromptTokens: req.PromptTokens}}
	for i, text := range body.Input {
		vector := make([]float32, 256)
		for _, word := range evidence.Tokens(text) {
			vector[crc32.ChecksumIEEE([]byte(word))%256]++
		}
		resp.Data = append(resp.Data, openai.Embedding{Index: i, Embedding: vector})
	}
	s.take(r.Context(), 0.3)
	_, _ = io.WriteString(w, toJSON(resp))
}

func (s *Server) take(ctx context.Context, seconds float64) {
	s.locked(func() { seconds *= s.scale })
	wait.For(ctx, time.Duration(seconds*float64(time.Second)))
}

// read takes the whole body, without which the server would not notice a client leave.
func read(r *http.Request, into any) bool {
	data, err := io.ReadAll(r.Body)
	return err == nil && json.Unmarshal(data, into) == nil
}

func tokens(text string) int { return (len(text) + 3) / 4 }

func toJSON(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(data)
}

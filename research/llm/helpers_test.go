package llm_test

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/llm"
	"dossier/research/llm/llmtest"
)

const secretKey = "sk-very-secret-4711"

func passage(title, date, text string) evidence.Passage {
	source := evidence.Source{URL: "https://example.com/" + evidence.Hash(title), Title: title, Date: date}
	return evidence.Passage{ID: evidence.Hash(text), Source: source, Text: text}
}

var barrage = passage("Gull Bay barrage", "2025-06-11",
	"The Gull Bay barrage was designed by Ada Thorne. The barrage supplies 38% of the county's electricity.")

// A draft is what the tests' one task is shown.
type draft struct {
	Topic, Language string
	Words           int
	Passages        []evidence.Passage
}

var writing = draft{Topic: "tidal power", Language: "en", Words: 20, Passages: []evidence.Passage{barrage}}

var testPrompts = []research.Prompts{{
	Files: fstest.MapFS{
		"prompts/write.tmpl": {Data: []byte("Write.\n---\nTopic: {{line .Topic}}\n" +
			"{{sources .Passages}}\nLength: {{length .Language .Words}}")},
		"prompts/plan.tmpl":     {Data: []byte("Plan. {{structure}}\n---\nTopic: {{line .Topic}}")},
		"prompts/structure.txt": {Data: []byte("Begin at the beginning.")},
	},
	Data: map[string]any{"write": draft{}, "plan": draft{}},
}}

// call returns a task for the writer, which a small window shows fewer passages.
func (d draft) call(task string) research.Call {
	return research.Call{
		Task: task, Writer: true, Room: 200 + 6*d.Words, Items: len(d.Passages), Usable: func() bool { return true },
		Data: func(keep int) any { return draft{d.Topic, d.Language, d.Words, d.Passages[:keep]} },
	}
}

type textReply struct {
	Text string `json:"text"`
}

func write(ctx context.Context, model research.Model, d draft) (string, error) {
	var reply textReply
	err := model.Call(ctx, d.call("write"), &reply)
	return reply.Text, err
}

const written = "The Gull Bay barrage was designed by Ada Thorne [S1]. The barrage supplies 38% of the county's electricity [S1]."

// setUp returns a client whose models, "writer" and "fast", are a test server's.
func setUp(t testing.TB, changes ...func(*llm.Config)) (*llm.Client, *llmtest.Server) {
	t.Helper()
	server := llmtest.NewServer(t)
	config := llm.Config{BaseURL: server.URL, APIKey: secretKey, Model: "writer", FastModel: "fast", Prompts: testPrompts}
	for _, change := range changes {
		change(&config)
	}
	client, err := llm.New(config)
	if err != nil {
		t.Fatal(err)
	}
	return client, server
}

func always(f llmtest.Fault) func(llmtest.Request) llmtest.Fault {
	return func(llmtest.Request) llmtest.Fault { return f }
}

func when(cond func(llmtest.Request) bool, f llmtest.Fault) func(llmtest.Request) llmtest.Fault {
	return func(r llmtest.Request) llmtest.Fault {
		if cond(r) {
			return f
		}
		return llmtest.Fault{}
	}
}

func once(f llmtest.Fault) func(llmtest.Request) llmtest.Fault {
	return when(func(r llmtest.Request) bool { return r.N == 1 }, f)
}

func saying(text string) llmtest.Fault {
	return llmtest.Fault{Edit: func(string) string { return text }}
}

func mustWrite(t *testing.T, client *llm.Client) {
	t.Helper()
	if got, err := write(t.Context(), client, writing); got != written || err != nil {
		t.Fatalf("Write = %q, %v; want %q", got, err, written)
	}
}

func longPassages(n int) (passages []evidence.Passage) {
	for i := range n {
		text := ""
		for j := range 20 {
			text += fmt.Sprintf("第%d発電所の%d号機は潮の満ち引きを利用して沿岸の町に電力を供給している。", i, j)
		}
		passages = append(passages, passage(fmt.Sprintf("発電所%d", i), "", text))
	}
	return passages
}

// A ledger is an account that records what it is told.
type ledger struct {
	mu              sync.Mutex
	refusal         error
	unanswered      atomic.Bool
	reserved, spent []research.Usage
}

func (l *ledger) Run() string              { return "run" }
func (l *ledger) Pause(string, time.Time)  {}
func (l *ledger) Unanswered(string) func() { return func() { l.unanswered.Store(true) } }

func (l *ledger) Reserve(_ context.Context, most research.Usage) (func(research.Usage), error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.reserved = append(l.reserved, most)
	return func(actual research.Usage) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.spent = append(l.spent, actual)
	}, l.refusal
}

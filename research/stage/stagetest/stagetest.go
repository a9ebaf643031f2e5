// Package stagetest lets a stage be tested by itself: with a journal in memory, and a model that is llmtest's.
package stagetest

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"testing"
	"time"

	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/llm"
	"dossier/research/llm/llmtest"
	"dossier/research/stage"
)

// Brief is a request in English.
var Brief = stage.Brief{Topic: "tidal power", Language: "en", Today: time.Date(2030, 5, 6, 0, 0, 0, 0, time.UTC)}

// Kit returns a stage's dependencies, and the server of its models, "writer" and "fast".
func Kit(t testing.TB, prompts ...research.Prompts) (stage.Kit, *llmtest.Server) {
	t.Helper()
	return KitWithWindow(t, 0, prompts...)
}

// KitWithWindow is Kit for models that read only so many tokens.
func KitWithWindow(t testing.TB, tokens int, prompts ...research.Prompts) (stage.Kit, *llmtest.Server) {
	t.Helper()
	server := llmtest.NewInMemory()
	model, err := llm.New(llm.Config{
		BaseURL: server.URL, Network: server, Model: "writer", FastModel: "fast",
		ContextTokens: tokens, Prompts: append(prompts, stage.Prompts),
	})
	if err != nil {
		t.Fatal(err)
	}
	return stage.Kit{Model: model, Journal: new(Journal), Gaps: new(stage.Gaps)}, server
}

// Passage returns one from the public page with this title.
func Passage(title, text string) evidence.Passage {
	source := evidence.Source{URL: "https://example.com/" + evidence.Hash(title), Title: title}
	return evidence.Passage{ID: evidence.Hash(title, text), Source: source, Text: text}
}

// Replying returns a hook that gives the named tasks these replies, and leaves the others to the model.
func Replying(replies map[string]string) func(llmtest.Request) llmtest.Fault {
	return func(r llmtest.Request) (fault llmtest.Fault) {
		if reply, scripted := replies[r.Task]; scripted {
			fault.Edit = func(string) string { return reply }
		}
		return fault
	}
}

// A Journal is a research.Journal that stores no step and shows nothing. Its zero value is ready to use.
type Journal struct {
	mu      sync.Mutex
	private bool
	queries []string
}

// Step calls do every time.
func (*Journal) Step(ctx context.Context, _ string, _ any, do func(context.Context) (any, error)) ([]byte, error) {
	result, err := do(ctx)
	if err != nil {
		return nil, err
	}
	return json.Marshal(result)
}

// Release implements research.Journal.
func (*Journal) Release(research.Report, research.Memory) error { return nil }

// Introduce implements research.Journal.
func (*Journal) Introduce([]research.Perspective) error { return nil }

// Advance implements research.Journal.
func (*Journal) Advance(func(*research.Progress)) {}

// MarkPrivate implements research.Journal.
func (j *Journal) MarkPrivate() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.private = true
}

// ReadPrivate implements research.Journal.
func (j *Journal) ReadPrivate() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.private
}

// NoteQuery implements research.Journal.
func (j *Journal) NoteQuery(text string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.queries = append(j.queries, text)
}

// Queries implements research.Journal.
func (j *Journal) Queries() []string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.queries)
}

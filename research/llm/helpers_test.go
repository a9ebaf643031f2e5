package llm_test

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/llm"
	"dossier/research/llm/llmtest"
)

const secretKey = "sk-very-secret-4711"

var brief = research.Brief{Topic: "tidal power", Language: "en", Today: time.Date(2030, 5, 6, 0, 0, 0, 0, time.UTC)}

func passage(title, date, text string) evidence.Passage {
	source := evidence.Source{URL: "https://example.com/" + evidence.Hash(title), Title: title, Date: date}
	return evidence.Passage{ID: evidence.Hash(text), Source: source, Text: text}
}

var (
	barrage  = passage("Gull Bay barrage", "2025-06-11", "The Gull Bay barrage was designed by Ada Thorne. The barrage supplies 38% of the county's electricity.")
	designer = passage("Ada Thorne", "", "Ada Thorne attended Wick School before training as a surveyor.")
	school   = passage("Wick School", "2023-09-01", "Wick School was founded in 1871 by ropemakers.")

	writing = research.WriteTask{Brief: brief, Section: research.PlannedSection{Title: "Barrages"}, Words: 20, Passages: []evidence.Passage{barrage}}
)

const written = "The Gull Bay barrage was designed by Ada Thorne [S1]. The barrage supplies 38% of the county's electricity [S1]."

// setUp returns an author whose models, "writer" and "fast", are a test server's.
func setUp(t testing.TB, changes ...func(*llm.Config)) (*llm.Client, *llmtest.Server) {
	t.Helper()
	server := llmtest.NewServer(t)
	config := llm.Config{BaseURL: server.URL, APIKey: secretKey, Model: "writer", FastModel: "fast"}
	for _, change := range changes {
		change(&config)
	}
	author, err := llm.New(config)
	if err != nil {
		t.Fatal(err)
	}
	return author, server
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

func mustWrite(t *testing.T, author *llm.Client) {
	t.Helper()
	if got, err := author.Write(t.Context(), writing); got != written || err != nil {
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
	reserved, spent []research.Usage
}

func (l *ledger) Run() string     { return "run" }
func (l *ledger) Pause(time.Time) {}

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

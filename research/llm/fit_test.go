package llm_test

import (
	"slices"
	"strings"
	"testing"

	openai "github.com/sashabaranov/go-openai"

	"dossier/research/evidence"
	"dossier/research/llm"
	"dossier/research/llm/llmtest"
)

func TestARequestFitsASmallWindowAndKeepsTheBestPassage(t *testing.T) {
	pages := longPassages(60)
	for _, window := range []int{4096, 8192} {
		for _, topic := range []string{"発電所", strings.Repeat(pages[0].Text, 12)} {
			client, server := setUp(t, func(c *llm.Config) { c.ContextTokens = window })
			if _, err := write(t.Context(), client, draft{topic, "ja", 200, pages}); err != nil {
				t.Fatalf("in %d tokens: %v", window, err)
			}
			r := server.Requests()[0]
			if size := evidence.EstimateTokens(r.System+r.User+r.Schema) + r.MaxTokens; size > window {
				t.Errorf("the request takes %d tokens of %d", size, window)
			}
			if !strings.Contains(r.User, "# 発電所0\n[S1] 第0発電所") || !strings.Contains(r.User, "400字") {
				t.Errorf("the best passage or the length is lost:\n%s", r.User)
			}
		}
	}
}

func TestARequestThatIsTooLargeShrinksForGood(t *testing.T) {
	for name, fault := range map[string]llmtest.Fault{
		"per minute":   {Status: 429, RetryAfter: "60", Message: "Request too large for writer on tokens per min (TPM): Limit 6000, Requested 40000."},
		"vLLM":         {Status: 400, Message: "'max_tokens' is too large. This model's maximum context length is 6000 tokens"},
		"llama.cpp":    {Status: 400, Body: `{"error":{"code":400,"message":"request (40000 tokens) exceeds the available context size (6000 tokens)","type":"exceed_context_size_error"}}`},
		"no limit":     {Status: 400, Body: `{"error":{"message":"Too much.","code":"context_length_exceeded"}}`},
		"cut silently": {Respond: func(r *openai.ChatCompletionResponse) { r.Usage.PromptTokens = 3000 }},
	} {
		t.Run(name, func(t *testing.T) {
			client, server := setUp(t)
			tooLarge := func(r llmtest.Request) bool { return r.PromptTokens+r.MaxTokens > 6000 }
			server.Hook(when(tooLarge, fault))
			for range 2 {
				if text, err := write(t.Context(), client, draft{Words: 50, Passages: longPassages(60)}); text == "" || err != nil {
					t.Fatalf("Write = %q, %v", text, err)
				}
			}
			if r := server.Requests(); slices.ContainsFunc(r[len(r)-2:], tooLarge) {
				t.Error("the limit was not kept to, or not remembered")
			}
		})
	}
}

func TestTheReplysRoomGivesWayLast(t *testing.T) {
	client, server := setUp(t, func(c *llm.Config) { c.ContextTokens = 1024 })
	manyLines := passage("Tides", "", strings.Repeat("The tide turns.\n", 100))
	if _, err := write(t.Context(), client, draft{Words: 200, Passages: []evidence.Passage{manyLines}}); err != nil {
		t.Fatal(err)
	}
	if r := server.Requests()[0]; r.MaxTokens >= 512 || evidence.EstimateTokens(r.Text()+r.Schema)+r.MaxTokens > 1024 {
		t.Errorf("%d tokens have %d of room", r.PromptTokens, r.MaxTokens)
	}
}

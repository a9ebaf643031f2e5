package llm_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	openai "github.com/sashabaranov/go-openai"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
	"dossier/research/llm"
	"dossier/research/llm/llmtest"
)

func TestEveryRequestFitsASmallWindow(t *testing.T) {
	pages := longPassages(60)
	long := pages[0].Text + pages[1].Text + pages[2].Text
	brief := research.Brief{Topic: long, Language: "ja"}
	var statements []check.Statement
	var finished []research.Finished
	for _, p := range pages[:30] {
		statements = append(statements, check.Statement{Text: evidence.Sentences(p.Text)[0], Evidence: []evidence.Passage{p}})
	}
	statements[0].Evidence = pages
	for _, p := range pages[:10] {
		finished = append(finished, research.Finished{Title: p.Source.Title, Sentences: evidence.Sentences(strings.ReplaceAll(p.Text, "。", " [S1]。"))})
	}

	for _, window := range []int{4096, 8192} {
		author, server := setUp(t, func(c *llm.Config) { c.ContextTokens = window })
		ctx := t.Context()
		verdicts, err := author.Judge(ctx, statements)
		if len(verdicts) != len(statements) || slices.Contains(verdicts, false) {
			t.Errorf("Judge = %v, %v", verdicts, err)
		}
		if err := errors.Join(
			errOf(author.Plan(ctx, research.PlanTask{Brief: brief, MinSections: 4, MaxSections: 6, Passages: pages, Feedback: []string{long + long}})),
			errOf(author.Answer(ctx, research.InterviewTask{Brief: brief, Passages: pages, Last: true})),
			errOf(author.Write(ctx, research.WriteTask{Brief: brief, Words: 200, Passages: pages})),
			errOf(author.Grade(ctx, research.GradeTask{Brief: brief, Text: long + long})),
			errOf(author.Distil(ctx, research.DistilTask{Brief: brief, Words: 100, Finished: finished, Mend: true})),
			errOf(author.Repair(ctx, check.RepairTask{Passages: pages, Flaws: []check.Flaw{{Text: statements[0].Text}}})),
			errOf(author.Hop(ctx, research.HopTask{Brief: research.Brief{Topic: "発電所", Language: "ja"}, Passages: pages, Context: strings.Repeat(long+"\n", 50)})),
			errOf(author.Rule(ctx, research.RuleTask{Brief: brief, Claim: statements[0].Text, Passages: pages})),
		); err != nil {
			t.Errorf("in %d tokens: %v", window, err)
		}
		for _, r := range server.Requests() {
			if size := evidence.EstimateTokens(r.System+r.User+r.Schema) + r.MaxTokens; size > window {
				t.Errorf("%s takes %d tokens of %d", r.Task, size, window)
			}
		}
		if user := server.Requests("write")[0].User; !strings.Contains(user, "[S1] 発電所0\n") || !strings.Contains(user, "400字") {
			t.Errorf("the best passage or the length is lost:\n%s", user)
		}
	}
}

func errOf[T any](_ T, err error) error { return err }

func TestARequestThatIsTooLargeShrinksForGood(t *testing.T) {
	for name, fault := range map[string]llmtest.Fault{
		"per minute":   {Status: 429, RetryAfter: "60", Message: "Request too large for writer on tokens per min (TPM): Limit 6000, Requested 40000."},
		"vLLM":         {Status: 400, Message: "'max_tokens' is too large. This model's maximum context length is 6000 tokens"},
		"llama.cpp":    {Status: 400, Body: `{"error":{"code":400,"message":"request (40000 tokens) exceeds the available context size (6000 tokens)","type":"exceed_context_size_error"}}`},
		"no limit":     {Status: 400, Body: `{"error":{"message":"Too much.","code":"context_length_exceeded"}}`},
		"cut silently": {Respond: func(r *openai.ChatCompletionResponse) { r.Usage.PromptTokens = 3000 }},
	} {
		t.Run(name, func(t *testing.T) {
			author, server := setUp(t)
			tooLarge := func(r llmtest.Request) bool { return r.PromptTokens+r.MaxTokens > 6000 }
			server.Hook(when(tooLarge, fault))
			for range 2 {
				if text, err := author.Write(t.Context(), research.WriteTask{Brief: brief, Words: 50, Passages: longPassages(60)}); text == "" || err != nil {
					t.Fatalf("Write = %q, %v", text, err)
				}
			}
			if r := server.Requests(); slices.ContainsFunc(r[len(r)-2:], tooLarge) {
				t.Error("the limit was not kept to, or not remembered")
			}
		})
	}
}

func TestAClaimThatCannotBeShownWholeDoesNotPass(t *testing.T) {
	author, server := setUp(t, func(c *llm.Config) { c.ContextTokens = 1024 })
	page := longPassages(1)[0]
	verdicts, err := author.Judge(t.Context(), []check.Statement{{Text: page.Text, Evidence: []evidence.Passage{page}}})
	if err != nil || !slices.Equal(verdicts, []bool{false}) || len(server.Requests()) != 0 {
		t.Errorf("Judge = %v, %v after %d requests", verdicts, err, len(server.Requests()))
	}
}

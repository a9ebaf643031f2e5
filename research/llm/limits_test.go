package llm_test

import (
	"context"
	"errors"
	"math"
	"testing"
	"testing/synctest"
	"time"

	openai "github.com/sashabaranov/go-openai"

	"dossier/research"
	"dossier/research/budget"
	"dossier/research/llm"
	"dossier/research/llm/llmtest"
)

// inMemory returns a client of one model, and its server, which can run on synctest's clock.
func inMemory(t *testing.T, model string) (*llm.Client, *llmtest.Server) {
	t.Helper()
	server := llmtest.NewInMemory()
	client, err := llm.New(llm.Config{BaseURL: server.URL, Model: model, Network: server})
	if err != nil {
		t.Fatal(err)
	}
	return client, server
}

func TestA400ForTheOutputLimitIsACutOff(t *testing.T) {
	client, server := inMemory(t, "gpt-5.6-sol")
	const message = "Could not finish the message because max_tokens or model output limit was reached."
	server.Hook(once(llmtest.Fault{Status: 400, Message: message}))
	if err := client.Probe(t.Context()); err != nil {
		t.Fatal(err)
	}
	if r := server.Requests(); len(r) != 2 || r[1].MaxCompletionTokens <= r[0].MaxCompletionTokens {
		t.Errorf("the requests were %+v", r)
	}
}

func TestNoOneReplyLocksAModelOut(t *testing.T) {
	for _, message := range []string{"max_tokens is odd", "too large: limit 100", "response_format", "reasoning_effort"} {
		synctest.Test(t, func(t *testing.T) {
			client, server := inMemory(t, "gpt-5.6-sol")
			server.Hook(once(llmtest.Fault{Status: 400, Message: message}))
			_ = client.Probe(t.Context()) // this call may fail, but no later one
			time.Sleep(11 * time.Minute)
			err := client.Probe(t.Context())
			r := server.Requests()
			if err != nil || r[len(r)-1].MaxCompletionTokens < r[0].MaxCompletionTokens {
				t.Errorf("after %q: %v, with a cap of %d", message, err, r[len(r)-1].MaxCompletionTokens)
			}
		})
	}
}

func TestAnErrorInsideA200IsThatError(t *testing.T) {
	for body, want := range map[string]research.Cause{
		`{"error": {"code": 402, "message": "Add funds"}}`:                       research.CauseQuota,
		`{"error": {"code": "invalid_api_key", "message": "Incorrect API key"}}`: research.CauseKey,
		`{"error": {"code": "429", "message": "Slow down"}}`:                     research.CauseBlocked,
		`{"error": "Rate limit exceeded"}`:                                       research.CauseBlocked,
		`{"choices": [{"error": {"code": 502, "message": "Upstream died"}}]}`:    research.CauseUnreachable,
		`{"error": null, "choices": [{"message": {"content": "Hello"}}]}`:        research.CauseBadReply,
	} {
		synctest.Test(t, func(t *testing.T) {
			client, server := inMemory(t, "writer")
			server.Hook(always(llmtest.Fault{Status: 200, Body: body}))
			if err := client.Probe(t.Context()); research.ProblemOf(err).Cause != want {
				t.Errorf("%s: got %v, want %s", body, err, want)
			}
		})
	}
}

func TestRequestsFitAStatedAllowance(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, server := inMemory(t, "gpt-6.2-sol")
		server.SetLimit(llmtest.Limit{Tokens: 2000, Requests: 500})
		for range 5 {
			if err := client.Probe(t.Context()); err != nil {
				t.Fatal(err)
			}
		}
		if got := client.Allowances().Writer; got != (research.Allowance{Tokens: 2000, Requests: 500}) || server.Throttled() != 1 {
			t.Errorf("the allowance is %+v, after %d refusals", got, server.Throttled())
		}
	})
}

func TestTokensCostLessFromTheCacheAndMoreIntoIt(t *testing.T) {
	client, server := inMemory(t, "gpt-6.2-sol")
	server.Hook(always(llmtest.Fault{Respond: func(r *openai.ChatCompletionResponse) {
		r.Usage = openai.Usage{PromptTokens: 10_000, CompletionTokens: 100, PromptTokensDetails: &openai.PromptTokensDetails{CachedTokens: 9000}}
	}}))
	account := &ledger{}
	if err := client.Probe(research.WithAccount(t.Context(), account)); err != nil {
		t.Fatal(err)
	}
	if spent := account.spent[0]; spent.CachedTokens != 9000 || math.Abs(spent.USD-(0.0025+0.0009+0.001)) > 1e-9 {
		t.Errorf("spent %+v", spent)
	}
}

func TestAPromptIsPaidForEvenIfItsReplyIsNotAwaited(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, server := inMemory(t, "gpt-6.2-sol")
		server.Hook(always(llmtest.Fault{Hang: true}))
		account := &ledger{}
		// One attempt times out, and the next is stopped. The second call is never sent.
		ctx, stop := context.WithTimeout(research.WithAccount(t.Context(), account), 100*time.Second)
		defer stop()
		for range 2 {
			if err := client.Probe(ctx); err == nil {
				t.Fatal("a model that hangs has answered")
			}
		}
		for i, spent := range account.spent[:2] {
			if spent.PromptTokens != account.reserved[i].PromptTokens || spent.USD == 0 {
				t.Errorf("attempt %d cost %+v", i+1, spent)
			}
		}
		if spent := account.spent[2]; spent != (research.Usage{}) {
			t.Errorf("a call that was never sent cost %+v", spent)
		}
	})
}

func TestARetryAfterATimeoutKeepsToTheCap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, server := inMemory(t, "gpt-6.2-sol")
		account := &ledger{}
		overCap := budget.OverCap("time")
		server.Hook(func(llmtest.Request) llmtest.Fault {
			account.mu.Lock()
			defer account.mu.Unlock()
			account.refusal = overCap
			return llmtest.Fault{Hang: true}
		})
		err := client.Probe(research.WithAccount(t.Context(), account))
		if !errors.Is(err, overCap) || len(server.Requests()) != 1 || len(account.spent) != 1 {
			t.Errorf("%d requests cost %+v, and ended with %v", len(server.Requests()), account.spent, err)
		}
	})
}

func TestPassingFailuresAreRiddenOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, server := inMemory(t, "writer")
		faults := []llmtest.Fault{
			{Status: 500, Message: "Context size has been exceeded"}, {Status: 429, RetryAfter: "0", Message: "Limit 3, Used 3"}, {Hang: true}, {},
		}
		server.Hook(func(r llmtest.Request) llmtest.Fault { return faults[min(r.N, len(faults))-1] })
		if err := client.Probe(t.Context()); err != nil {
			t.Error(err)
		}
	})
}

func TestAMinuteOfOverloadIsRiddenOutAndToldOf(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, server := inMemory(t, "writer")
		start := time.Now()
		server.Hook(when(func(llmtest.Request) bool { return time.Since(start) < time.Minute }, llmtest.Fault{Status: 529}))
		account := &ledger{}
		if err := client.Probe(research.WithAccount(t.Context(), account)); err != nil || !account.unanswered.Load() {
			t.Errorf("Probe = %v, and people were told: %v", err, account.unanswered.Load())
		}
	})
}

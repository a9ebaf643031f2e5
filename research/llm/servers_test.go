package llm_test

import (
	"errors"
	"fmt"
	"math"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	openai "github.com/sashabaranov/go-openai"
	"go.opentelemetry.io/otel"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"dossier/research"
	"dossier/research/llm"
	"dossier/research/llm/llmtest"
)

func TestAWrappedReplyIsReadAtTheFirstTry(t *testing.T) {
	wrap := func(format string) llmtest.Fault {
		return llmtest.Fault{Edit: func(reply string) string { return fmt.Sprintf(format, reply) }}
	}
	for name, fault := range map[string]llmtest.Fault{
		"thinking, then a fence": wrap("<think>Maybe {\"text\": \"no\"} or {</think>\n```json\n%s\n```"),
		"no opening tag":         wrap("Maybe {</think>%s"),
		"prose around it":        wrap(`Like {"text": "this"}? Here: %s Hope that helps {you}.`),
		"a trailing comma":       {Edit: func(reply string) string { return strings.TrimSuffix(reply, "}") + ",}" }},
		"a list of parts": {Respond: func(r *openai.ChatCompletionResponse) {
			m := &r.Choices[0].Message
			m.Content, m.MultiContent = "", []openai.ChatMessagePart{{Type: "text", Text: m.Content}, {Type: "reasoning", Text: `{"text":"no"}`}}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			client, server := setUp(t)
			server.Hook(once(fault))
			if mustWrite(t, client); len(server.Requests()) != 1 {
				t.Errorf("it took %d requests", len(server.Requests()))
			}
		})
	}
}

func TestAServersWaysAreLearntOnce(t *testing.T) {
	refuse := func(message string) llmtest.Fault { return llmtest.Fault{Status: 400, Message: message} }
	for name, c := range map[string]struct {
		model string
		when  func(llmtest.Request) bool
		fault llmtest.Fault
	}{
		"json_schema is refused": {"writer", func(r llmtest.Request) bool { return r.Schema != "" }, refuse("response_format is not supported")},
		"json_schema is ignored": {"writer", func(r llmtest.Request) bool { return !strings.Contains(r.System, "properties") }, saying("Tides are nice.")},
		"max_tokens is refused": {"writer", func(r llmtest.Request) bool { return r.MaxTokens > 0 },
			refuse("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")},
		"max_completion_tokens is refused": {"gpt-6.2-sol", func(r llmtest.Request) bool { return r.MaxCompletionTokens > 0 },
			llmtest.Fault{Status: 400, Body: `[{"error":{"message":"Unknown name \"max_completion_tokens\""}}]`}},
		"json_schema gives a 500": {"writer", func(r llmtest.Request) bool { return r.Schema != "" },
			llmtest.Fault{Status: 500, Message: "response_format must be text or json_object"}},
		"the cap is out of range": {"gpt-6.2-sol", func(r llmtest.Request) bool { return r.MaxCompletionTokens > 1024 },
			refuse("Invalid max_tokens value, the valid range of max_tokens is [1, 1024]")},
		"the cap is too large": {"gpt-6.2-sol", func(r llmtest.Request) bool { return r.MaxCompletionTokens > 2048 },
			refuse("max_tokens is too large: 2368. This model supports at most 2048 completion tokens.")},
		"effort is refused": {"gpt-6.2-sol", func(r llmtest.Request) bool { return r.Effort != "" }, refuse("Unrecognized argument: reasoning_effort")},
		"thinking fills the cap": {"writer", func(r llmtest.Request) bool { return r.MaxTokens < 2000 },
			saying("<think>" + strings.Repeat("Hmm. ", 2000))},
	} {
		t.Run(name, func(t *testing.T) {
			client, server := setUp(t, func(config *llm.Config) { config.Model = c.model })
			server.Hook(when(c.when, c.fault))
			mustWrite(t, client)
			if mustWrite(t, client); len(server.Requests()) != 3 {
				t.Errorf("two calls took %d requests, want 3", len(server.Requests()))
			}
		})
	}
}

func TestAReplyThatIsCutOffIsRetriedWithMoreRoom(t *testing.T) {
	client, server := setUp(t)
	server.Hook(once(saying(`{"text":"` + strings.Repeat("On and on. ", 500))))
	mustWrite(t, client)
	mustWrite(t, client)
	if r := server.Requests(); r[1].MaxTokens != 2*r[0].MaxTokens || r[2].MaxTokens != r[0].MaxTokens {
		t.Errorf("the caps were %d, %d and %d", r[0].MaxTokens, r[1].MaxTokens, r[2].MaxTokens)
	}
}

func TestFailuresNameTheirCauseAndNothingSecret(t *testing.T) {
	respond := func(change func(*openai.ChatCompletionResponse)) llmtest.Fault { return llmtest.Fault{Respond: change} }
	for name, c := range map[string]struct {
		fault    llmtest.Fault
		cause    research.Cause
		requests int
	}{
		"bad key":         {llmtest.Fault{Status: 401, Message: "Incorrect API key: " + secretKey}, research.CauseKey, 1},
		"bad key as 400":  {llmtest.Fault{Status: 400, Body: `[{"error":{"message":"API key not valid."}}]`}, research.CauseKey, 1},
		"no credit":       {llmtest.Fault{Status: 429, Body: `{"error":{"message":"","type":"insufficient_quota"}}`}, research.CauseQuota, 1},
		"no such model":   {llmtest.Fault{Status: 404, Message: `model "writer" not found`}, research.CauseNoModel, 1},
		"wrong path":      {llmtest.Fault{Status: 404, Body: "404 page not found"}, research.CauseUnreachable, 1},
		"a web page":      {llmtest.Fault{Status: 200, Body: "<html>" + secretKey}, research.CauseUnreachable, 1},
		"a day's wait":    {llmtest.Fault{Status: 429, RetryAfter: "86400"}, research.CauseBlocked, 1},
		"a day's quota":   {llmtest.Fault{Status: 429, Body: `[{"quotaId": "RequestsPerDay", "retryDelay": "9s"}]`}, research.CauseBlocked, 1},
		"prompt quoted":   {llmtest.Fault{Status: 400, Message: "cannot parse " + barrage.Text}, research.CauseBadReply, 1},
		"only ever prose": {saying(barrage.Text), research.CauseBadReply, 4},
		"no choices":      {respond(func(r *openai.ChatCompletionResponse) { r.Choices = nil }), research.CauseBadReply, 4},
		"refusal":         {respond(func(r *openai.ChatCompletionResponse) { r.Choices[0].Message.Refusal = "No." }), research.CauseBadReply, 1},
		"filtered":        {respond(func(r *openai.ChatCompletionResponse) { r.Choices[0].FinishReason = "content_filter" }), research.CauseBadReply, 1},
	} {
		t.Run(name, func(t *testing.T) {
			client, server := setUp(t)
			server.Hook(always(c.fault))
			_, err := write(t.Context(), client, writing)
			p := research.ProblemOf(err)
			if p.Cause != c.cause || len(server.Requests()) != c.requests {
				t.Fatalf("%v after %d requests; want %s after %d", err, len(server.Requests()), c.cause, c.requests)
			}
			if aboutModel := c.cause == research.CauseBadReply || c.cause == research.CauseNoModel; aboutModel != (p.Subject == "writer") {
				t.Errorf("the subject is %q", p.Subject)
			}
			if strings.Contains(err.Error(), secretKey) || strings.Contains(err.Error(), "Gull") {
				t.Errorf("the error leaks: %v", err)
			}
		})
	}
}

func TestProbeTriesEveryModel(t *testing.T) {
	for _, missing := range []string{"writer", "fast", "vectors", ""} {
		client, server := setUp(t, func(c *llm.Config) { c.EmbeddingModel, c.BaseURL = "vectors", c.BaseURL+"/chat/completions/" })
		server.Hook(when(func(r llmtest.Request) bool { return r.Model == missing }, llmtest.Fault{Status: 404, Message: "model_not_found"}))
		if err := client.Probe(t.Context()); research.ProblemOf(err).Subject != missing || (err == nil) != (missing == "") {
			t.Errorf("without %q, Probe = %v", missing, err)
		}
	}
}

func TestAServerThatIsDownIsNamed(t *testing.T) {
	gone := httptest.NewServer(nil)
	gone.Close()
	client, _ := setUp(t, func(c *llm.Config) { c.BaseURL = "http://user:" + secretKey + "@" + gone.Listener.Addr().String() })
	if err, want := client.Probe(t.Context()), "unreachable: "+gone.Listener.Addr().String()+": connection refused"; fmt.Sprint(err) != want {
		t.Errorf("Probe = %v, want %s", err, want)
	}
}

func TestEveryRequestIsReservedAndSettled(t *testing.T) {
	client, server := setUp(t, func(c *llm.Config) { c.Price = research.Price{In: 2, Out: 10} })
	server.Hook(once(saying("Tides are nice.")))
	account := &ledger{}
	ctx := research.WithAccount(t.Context(), account)
	if _, err := write(ctx, client, writing); err != nil || len(account.spent) != 2 {
		t.Fatalf("Write: %v, with %d settled", err, len(account.spent))
	}
	for i, r := range server.Requests() {
		most, spent := account.reserved[i], account.spent[i]
		usd := float64(2*r.PromptTokens+10*r.CompletionTokens) / 1e6
		if spent.Calls != 1 || spent.Tokens() != r.PromptTokens+r.CompletionTokens || math.Abs(spent.USD-usd) > 1e-12 {
			t.Errorf("settled %+v for %d+%d tokens", spent, r.PromptTokens, r.CompletionTokens)
		}
		if most.PromptTokens < r.PromptTokens || most.CompletionTokens != r.MaxTokens || most.USD < usd {
			t.Errorf("reserved only %+v", most)
		}
	}

	account.refusal = errors.New("over the cap")
	if _, err := write(ctx, client, writing); !errors.Is(err, account.refusal) || len(server.Requests()) != 2 {
		t.Errorf("past the cap, Write = %v after %d requests", err, len(server.Requests()))
	}
}

func TestDefaultsFollowWhatIsSet(t *testing.T) {
	for _, c := range []struct {
		config    llm.Config
		price     research.Price
		embedding string
	}{
		{llm.Config{}, research.Price{In: 2, Cached: 0.1, CacheWrite: 2.5, Out: 10}, llm.DefaultEmbeddingModel},
		{llm.Config{Model: "gpt-6.1-terra-2026-10-15"}, research.Price{In: 1, Cached: 0.05, CacheWrite: 1.25, Out: 5}, llm.DefaultEmbeddingModel},
		{llm.Config{EmbeddingModel: "None", Model: "mine", Price: research.Price{In: 1}}, research.Price{In: 1}, ""},
		{llm.Config{BaseURL: "http://models.test/v1", Model: "unpriced"}, research.Price{}, ""},
	} {
		client, err := llm.New(c.config)
		if err != nil {
			t.Fatal(err)
		}
		writerPrice, _ := client.Prices()
		if writerPrice != c.price || client.EmbeddingModel() != c.embedding {
			t.Errorf("New(%+v): price %v, embeddings %q", c.config, writerPrice, client.EmbeddingModel())
		}
	}
	for model, want := range map[string]string{"": "gpt-6-luna none", "mine": "mine "} {
		client, server := setUp(t, func(c *llm.Config) { c.Model, c.FastModel = model, "" })
		call := writing.call("write")
		call.Writer = false
		if err := client.Call(t.Context(), call, new(textReply)); err != nil {
			t.Fatal(err)
		}
		if r := server.Requests()[0]; r.Model+" "+r.Effort != want || r.Key != secretKey {
			t.Errorf("with the model %q the fast one is %q at effort %q", model, r.Model, r.Effort)
		}
	}
	for _, config := range []llm.Config{{BaseURL: "localhost:11434"}, {ContextTokens: 8}} {
		if _, err := llm.New(config); research.ProblemOf(err).Cause != research.CauseInput {
			t.Errorf("New(%+v) = %v", config, err)
		}
	}
}

func TestEmbeddingsKeepTheirOrderAndShrinkForASmallModel(t *testing.T) {
	client, server := setUp(t, func(c *llm.Config) { c.EmbeddingModel = "vectors" })
	server.Hook(when(func(r llmtest.Request) bool { return len(r.User) > 1500 }, llmtest.Fault{Status: 500, Message: "input (904 tokens) is too large to process"}))
	texts := append(slices.Repeat([]string{"tide", "wall"}, 60), strings.Repeat("long ", 400))
	vectors, err := client.Embed(t.Context(), texts)
	if err != nil || len(vectors) != len(texts) || !slices.Equal(vectors[0], vectors[118]) || slices.Equal(vectors[0], vectors[119]) {
		t.Errorf("Embed gave %d vectors, %v", len(vectors), err)
	}
}

func TestACallHasASpanWithoutItsText(t *testing.T) {
	spans, before := tracetest.NewSpanRecorder(), otel.GetTracerProvider()
	otel.SetTracerProvider(sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans)))
	t.Cleanup(func() { otel.SetTracerProvider(before) })
	client, _ := setUp(t)
	mustWrite(t, client)
	if len(spans.Ended()) != 1 {
		t.Fatalf("%d spans", len(spans.Ended()))
	}
	all := spans.Ended()[0].Name()
	for _, a := range spans.Ended()[0].Attributes() {
		all += fmt.Sprintf(" %s=%v", a.Key, a.Value.AsInterface())
	}
	for text, want := range map[string]bool{"chat writer": true, "gen_ai.request.model=writer": true, "gen_ai.usage.input_tokens=": true, "Gull": false, "tidal": false, secretKey: false} {
		if strings.Contains(all, text) != want {
			t.Errorf("the span has %q: %t, in %s", text, !want, all)
		}
	}
}

package llm

import (
	"cmp"
	"context"
	"reflect"
	"strings"
	"time"

	"github.com/samber/lo"
	openai "github.com/sashabaranov/go-openai"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/provider"
)

const (
	// maxBadReplies bounds the replies that are paid for and cannot be used.
	maxBadReplies = 4
	// maxAdaptations is one for each part of a dialect, and a few to find the window.
	maxAdaptations = 8
	// maxGrowth bounds the room given to a model that keeps running on.
	maxGrowth = 4
)

// A job is a call on its way to a usable reply.
type job struct {
	research.Call
	model  *model
	schema *schema
	// remind is true once a reply could not be used.
	remind      bool
	adaptations int
}

// Call implements [research.Model].
func (c *Client) Call(ctx context.Context, call research.Call, reply any) error {
	return c.call(ctx, call, lo.Ternary(call.Writer, c.writer, c.fast), reply)
}

// call puts a call to a model until a usable reply has been decoded into value.
func (c *Client) call(ctx context.Context, call research.Call, m *model, value any) error {
	j := &job{Call: call, model: m, schema: schemaOf(cmp.Or(call.Format, call.Task), reflect.TypeOf(value).Elem())}
	var fault string
	for range maxBadReplies {
		p, reply, err := c.complete(ctx, j)
		switch {
		case err != nil:
			return err
		case reply.refused:
			return badReply(m.name, "it declined the request")
		case c.promptWasCut(ctx, m, p, reply):
			fault = "the server cuts its prompts short"
			continue
		case reply.cutOff && reply.spentThinking(p):
			m.learn(func(d *dialect) { d.headroom = max(d.headroom, min(max(2*p.headroom, minHeadroom), maxHeadroom)) })
			fault = "its thinking keeps running past the output limit"
			continue
		case reply.cutOff:
			j.Room = min(2*j.Room, maxGrowth*call.Room)
			fault = "its replies keep running past the output limit"
			continue
		case !decode(reply.text, j.schema, value):
			m.learn(func(d *dialect) { d.spellSchema = true })
			fault = "it does not reply in the JSON that is asked for"
		case !j.Usable():
			fault = "its replies leave out what was asked for"
		default:
			return nil
		}
		reflect.ValueOf(value).Elem().SetZero()
		j.remind = true
	}
	return badReply(m.name, fault)
}

// complete pays for one reply. If the server refuses the way in which the job was put, it is put in another.
func (c *Client) complete(ctx context.Context, j *job) (prompt, completion, error) {
	for {
		p, err := c.prompts.fit(j)
		if err != nil {
			return p, completion{}, err
		}
		pay := payment{account: research.AccountOf(ctx), most: j.model.usage(p.tokens, p.outputCap)}
		if err := pay.reserve(ctx); err != nil {
			return p, completion{}, err
		}
		demand := c.demand(j.model, p)
		// A server that has read a prompt charges for it, whether or not we stay for the reply.
		demand.Abandoned = func() { pay.settle(j.model.usage(p.tokens, 0)) }
		demand.BeforeRetry = func() error { return pay.reserve(ctx) }
		reply, err := c.send(provider.WithDemand(ctx, demand), j, p)
		pay.settle(reply.usage)
		if err == nil {
			return p, reply, nil
		}
		r, refused := refusalOf(err)
		if !refused || j.adaptations == maxAdaptations || !j.model.adapt(r, p) {
			return p, reply, c.explain(ctx, err, j.model.name)
		}
		j.adaptations++
		c.log.InfoContext(ctx, "adapting to the model server", "model", j.model.name, "status", r.status, "run", pay.account.Run())
	}
}

// promptWasCut notices a server that read far less than it was sent, as Ollama
// does past its window, and keeps later prompts within what it did read.
func (c *Client) promptWasCut(ctx context.Context, m *model, p prompt, r completion) bool {
	// Ollama keeps about half of its window. Our estimate errs high, but not by this much.
	window := max(2*r.usage.PromptTokens, ollamaWindow)
	if 5*r.usage.PromptTokens > 2*p.tokens || p.size() <= window {
		return false
	}
	c.log.WarnContext(ctx, "the model server cut a prompt short; set DOSSIER_CONTEXT_TOKENS to its window",
		"model", m.name, "sent", p.tokens, "read", r.usage.PromptTokens)
	m.lower(&m.window, window)
	return true
}

// A completion is what matters of a server's reply.
type completion struct {
	text            string // without thinking
	cutOff, refused bool
	usage           research.Usage
}

// spentThinking reports whether the output cap was used up, mostly on what is not shown.
func (c completion) spentThinking(p prompt) bool {
	spent := c.usage.CompletionTokens
	return 10*spent >= 9*p.outputCap && 2*evidence.EstimateTokens(c.text) < spent
}

// demand has the whole output cap, since servers count that against their limit whatever the reply takes of it.
func (c *Client) demand(m *model, p prompt) provider.Demand {
	demand := provider.Demand{Model: m.name, Tokens: p.size()}
	if c.timeout == 0 {
		// A minute and a half, or less if a slow 15 tokens a second would fill the cap sooner.
		demand.Time = min(90*time.Second, 20*time.Second+time.Duration(p.outputCap)*time.Second/15)
	}
	return demand
}

// send makes one request, under a span that holds none of its text.
func (c *Client) send(ctx context.Context, j *job, p prompt) (completion, error) {
	ctx, span := c.startSpan(ctx, "chat", j.model.name)
	defer span.End()
	span.SetAttributes(
		attribute.String("dossier.task", j.Task),
		attribute.String("gen_ai.output.type", "json"),
		attribute.Int("gen_ai.request.max_tokens", p.outputCap),
	)
	resp, err := c.chat.CreateChatCompletion(ctx, p.request(j))
	if r, refused := refusalOf(err); refused && r.kind() == outputLimit {
		return completion{cutOff: true, usage: j.model.usage(p.tokens, p.outputCap)}, nil
	}
	if err != nil {
		failSpan(span, c.explain(ctx, err, j.model.name))
		return completion{}, err
	}

	var choice openai.ChatCompletionChoice
	if len(resp.Choices) > 0 {
		choice = resp.Choices[0]
	}
	text := textOf(choice.Message)
	reply := completion{
		text:    withoutThinking(text),
		cutOff:  choice.FinishReason == openai.FinishReasonLength,
		refused: choice.Message.Refusal != "" || choice.FinishReason == openai.FinishReasonContentFilter,
		usage:   j.model.priced(usageOf(resp.Usage, p, text)),
	}
	span.SetAttributes(
		attribute.String("gen_ai.response.id", resp.ID),
		attribute.String("gen_ai.response.model", resp.Model),
		attribute.StringSlice("gen_ai.response.finish_reasons", []string{string(choice.FinishReason)}),
		attribute.Int("gen_ai.usage.input_tokens", reply.usage.PromptTokens),
		attribute.Int("gen_ai.usage.output_tokens", reply.usage.CompletionTokens),
	)
	return reply, nil
}

// usageOf estimates what a server leaves out, since one that reports no usage is not free.
func usageOf(reported openai.Usage, p prompt, reply string) research.Usage {
	// Gemini counts thinking in the total alone.
	written := max(reported.CompletionTokens, reported.TotalTokens-reported.PromptTokens)
	u := research.Usage{
		Calls:            1,
		PromptTokens:     cmp.Or(reported.PromptTokens, p.tokens),
		CompletionTokens: cmp.Or(written, evidence.EstimateTokens(reply)),
	}
	if details := reported.PromptTokensDetails; details != nil {
		u.CachedTokens = min(max(details.CachedTokens, 0), u.PromptTokens)
	}
	return u
}

// request sends nothing optional, not even a temperature: some server refuses each such thing.
func (p prompt) request(j *job) openai.ChatCompletionRequest {
	req := openai.ChatCompletionRequest{
		Model:           j.model.name,
		ReasoningEffort: p.effort,
		Messages:        []openai.ChatCompletionMessage{{Role: openai.ChatMessageRoleSystem, Content: p.system}},
	}
	for i, text := range p.user {
		if i > 0 { // some chat templates refuse two messages in a row from the user
			req.Messages = append(req.Messages, openai.ChatCompletionMessage{Role: openai.ChatMessageRoleAssistant, Content: "Read."})
		}
		req.Messages = append(req.Messages, openai.ChatCompletionMessage{Role: openai.ChatMessageRoleUser, Content: text})
	}
	if p.completionCap {
		req.MaxCompletionTokens = p.outputCap
	} else {
		req.MaxTokens = p.outputCap //nolint:staticcheck // Ollama knows no other name
	}
	if !p.noSchema {
		req.ResponseFormat = &openai.ChatCompletionResponseFormat{
			Type:       openai.ChatCompletionResponseFormatTypeJSONSchema,
			JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{Name: j.schema.name, Schema: j.schema.json, Strict: true},
		}
	}
	return req
}

func textOf(m openai.ChatCompletionMessage) string {
	parts := []string{m.Content}
	for _, part := range m.MultiContent {
		if part.Type == openai.ChatMessagePartTypeText {
			parts = append(parts, part.Text)
		}
	}
	return strings.Join(parts, "")
}

func (c *Client) startSpan(ctx context.Context, operation, model string) (context.Context, trace.Span) {
	return otel.Tracer("dossier/research/llm").Start(ctx, operation+" "+model,
		trace.WithSpanKind(trace.SpanKindClient),
		trace.WithAttributes(
			attribute.String("gen_ai.operation.name", operation),
			attribute.String("gen_ai.provider.name", strings.ToLower(c.service)),
			attribute.String("gen_ai.request.model", model),
		))
}

func failSpan(span trace.Span, err error) {
	cause := string(research.ProblemOf(err).Cause)
	span.SetAttributes(attribute.String("error.type", cause))
	span.SetStatus(codes.Error, cause)
}

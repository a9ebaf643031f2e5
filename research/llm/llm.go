// Package llm is the [research.Author] that asks a language model, on any
// OpenAI-compatible server. Each task fills a template from prompts/, and gets
// back JSON of the shape of a Go type; call.go is the one path that they all take.
package llm

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	openai "github.com/sashabaranov/go-openai"

	"dossier/research"
	"dossier/research/provider"
)

// The defaults, for OpenAI.
const (
	DefaultBaseURL        = "https://api.openai.com/v1"
	DefaultModel          = "gpt-6.2-sol"
	DefaultFastModel      = "gpt-6-luna"
	DefaultEmbeddingModel = "text-embedding-3-small"
)

const (
	// defaultConcurrency is twice what one deep report asks for at once.
	defaultConcurrency = 64
	// attempts loses one call in a hundred thousand when three in ten fail.
	attempts = 10
	// patience outlasts any limit by the minute or the hour. A longer wait is for a daily quota, which is used up.
	patience = time.Hour
)

// Config says which models to use, and where. Zero values are defaults.
type Config struct {
	BaseURL, APIKey string
	// Model writes. FastModel does the rest, and is Model if only that is set.
	Model, FastModel string
	// EmbeddingModel has a default on OpenAI alone. "none" turns that off.
	EmbeddingModel string
	// Timeout bounds each attempt. The default follows the size of the reply.
	Timeout                    time.Duration
	ContextTokens, Concurrency int
	// PromptDir holds files that replace those of prompts/. Structure is a file that replaces structure.txt.
	PromptDir, Structure string
	Price, FastPrice     research.Price
	Commons              research.Commons
	Log                  *slog.Logger
	// Network carries the requests. Nil is the real one.
	Network http.RoundTripper
}

// An Author does a run's language tasks with a writer model and a fast one.
type Author struct {
	chat, embeddings *openai.Client
	service          string // the server, as people are told of it
	key              string
	timeout          time.Duration
	log              *slog.Logger
	prompts          prompts
	writer, fast     *model
	embeddingModel   string
}

var _ research.Author = (*Author)(nil)

// New checks the settings and the prompt files. It makes no request.
func New(c Config) (*Author, error) {
	base, err := parseBaseURL(c.BaseURL)
	if err != nil {
		return nil, err
	}
	if c.ContextTokens != 0 && c.ContextTokens < minWindow {
		return nil, badSetting("DOSSIER_CONTEXT_TOKENS is %d, which is too small for any prompt. Give the model's window in tokens, at least %d.", c.ContextTokens, minWindow)
	}
	a := &Author{
		service:        base.Host,
		key:            strings.TrimSpace(c.APIKey),
		timeout:        c.Timeout,
		log:            cmp.Or(c.Log, slog.New(slog.DiscardHandler)),
		embeddingModel: c.EmbeddingModel,
	}
	if a.prompts, err = loadPrompts(c.PromptDir, c.Structure); err != nil {
		return nil, err
	}
	if isOpenAI(base) {
		a.service, a.embeddingModel = "OpenAI", cmp.Or(c.EmbeddingModel, DefaultEmbeddingModel)
	}
	if strings.EqualFold(a.embeddingModel, "none") {
		a.embeddingModel = ""
	}

	policy := provider.Policy{
		Name:        a.service,
		Concurrency: cmp.Or(c.Concurrency, defaultConcurrency),
		Timeout:     c.Timeout,
		Attempts:    attempts,
		Patience:    patience,
		Status:      statusWithin,
		Hopeless:    hopeless,
		Commons:     c.Commons,
		Network:     c.Network,
	}
	chat := provider.NewTransport(policy)
	a.chat = a.newClient(base, chat)
	a.writer = newModel(cmp.Or(c.Model, DefaultModel), c.Price, chat, base, c.ContextTokens)
	a.fast = a.writer
	if name := cmp.Or(c.FastModel, c.Model, DefaultFastModel); name != a.writer.name {
		a.fast = newModel(name, c.FastPrice, chat, base, c.ContextTokens)
	}

	// Ranking can do without embeddings, so they give up sooner.
	policy.Name += " (embeddings)"
	policy.Attempts = 2
	policy.Timeout = cmp.Or(c.Timeout, 20*time.Second)
	policy.Patience = 5 * time.Second
	a.embeddings = a.newClient(base, provider.NewTransport(policy))
	return a, nil
}

func (a *Author) newClient(base *url.URL, transport http.RoundTripper) *openai.Client {
	config := openai.DefaultConfig(a.key)
	config.BaseURL = base.String()
	config.HTTPClient = &http.Client{Transport: transport}
	return openai.NewClientWithConfig(config)
}

func parseBaseURL(text string) (*url.URL, error) {
	base, err := url.Parse(cmp.Or(strings.TrimSpace(text), DefaultBaseURL))
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, badSetting("OPENAI_BASE_URL is not a web address. Give one such as http://localhost:11434/v1.")
	}
	// People often paste the whole endpoint.
	base.Path = strings.TrimSuffix(strings.TrimRight(base.Path, "/"), "/chat/completions")
	return base, nil
}

func isOpenAI(base *url.URL) bool { return strings.HasSuffix("."+base.Hostname(), ".api.openai.com") }

func badSetting(format string, args ...any) error {
	return &research.Problem{Cause: research.CauseInput, Detail: fmt.Sprintf(format, args...)}
}

// Verbatim is false: a model writes in its own words.
func (a *Author) Verbatim() bool { return false }

// Price is the writer's. It is zero unless the fast model's is known too,
// because a cap in dollars could not be kept.
func (a *Author) Price() research.Price {
	if a.fast.price == (research.Price{}) {
		return research.Price{}
	}
	return a.writer.price
}

// Allowance returns the least that the server is known to allow either model in a minute. 0 means unknown.
func (a *Author) Allowance() (tokensPerMinute, requestsPerMinute int) {
	least := a.writer.server.Limit(a.writer.name).Least(a.fast.server.Limit(a.fast.name))
	return least.Tokens, least.Requests
}

// Probe checks that each model exists, and that those which chat give structured output.
func (a *Author) Probe(ctx context.Context) error {
	for _, m := range map[string]*model{a.writer.name: a.writer, a.fast.name: a.fast} {
		brief := research.Brief{Topic: "Tides", Language: "en", Today: time.Now()}
		if _, err := a.relate(ctx, m, brief); err != nil {
			return err
		}
	}
	if a.embeddingModel == "" {
		return nil
	}
	_, err := a.Embed(ctx, []string{"Tides"})
	return err
}

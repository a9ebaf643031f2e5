// Package llm is the [research.Model] for any OpenAI-compatible server. A call fills its
// task's template (prompts.go), is cut to the model's window (fit.go), and is repeated
// until the server gives JSON of the shape of the reply's Go type (call.go).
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

	"github.com/samber/lo"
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
	// Prompts are the built-in templates.
	Prompts []research.Prompts
	// PromptDir holds files that replace some of them. Structure is a file that replaces structure.txt.
	PromptDir, Structure string
	Price, FastPrice     research.Price
	SharedState          research.SharedState
	Log                  *slog.Logger
	// Network carries the requests. Nil is the real one.
	Network http.RoundTripper
}

// A Client asks a writer model and a fast one.
type Client struct {
	chat, embeddings *openai.Client
	service          string // the server, as people are told of it
	key              string
	timeout          time.Duration
	log              *slog.Logger
	prompts          prompts
	writer, fast     *model
	embeddingModel   string
}

var _ research.Model = (*Client)(nil)

// New checks the settings and the prompt files. It makes no request.
func New(config Config) (*Client, error) {
	base, err := parseBaseURL(config.BaseURL)
	if err != nil {
		return nil, err
	}
	if config.ContextTokens != 0 && config.ContextTokens < minWindow {
		const advice = "DOSSIER_CONTEXT_TOKENS is %d, which is too small for any prompt. Give the model's window in tokens, at least %d."
		return nil, badSetting(advice, config.ContextTokens, minWindow)
	}
	c := &Client{
		service:        base.Host,
		key:            strings.TrimSpace(config.APIKey),
		timeout:        config.Timeout,
		log:            cmp.Or(config.Log, slog.New(slog.DiscardHandler)),
		embeddingModel: config.EmbeddingModel,
	}
	if c.prompts, err = loadPrompts(config.Prompts, config.PromptDir, config.Structure); err != nil {
		return nil, err
	}
	if isOpenAI(base) {
		c.service = "OpenAI"
		c.embeddingModel = cmp.Or(config.EmbeddingModel, DefaultEmbeddingModel)
	}
	if strings.EqualFold(c.embeddingModel, "none") {
		c.embeddingModel = ""
	}

	policy := provider.Policy{
		Name:        c.service,
		Concurrency: cmp.Or(config.Concurrency, defaultConcurrency),
		Timeout:     config.Timeout,
		Attempts:    attempts,
		Patience:    patience,
		Status:      statusWithin,
		Hopeless:    hopeless,
		SharedState: config.SharedState,
		Network:     config.Network,
	}
	chat := provider.NewTransport(policy)
	c.chat = c.newClient(base, chat)
	c.writer = newModel(cmp.Or(config.Model, DefaultModel), config.Price, chat, base, config.ContextTokens)
	c.fast = c.writer
	if name := cmp.Or(config.FastModel, config.Model, DefaultFastModel); name != c.writer.name {
		c.fast = newModel(name, config.FastPrice, chat, base, config.ContextTokens)
	}

	// Ranking can do without embeddings, so they give up sooner.
	policy.Name += " (embeddings)"
	policy.Attempts = 2
	policy.Timeout = cmp.Or(config.Timeout, 20*time.Second)
	policy.Patience = 5 * time.Second
	c.embeddings = c.newClient(base, provider.NewTransport(policy))
	return c, nil
}

func (c *Client) newClient(base *url.URL, transport http.RoundTripper) *openai.Client {
	config := openai.DefaultConfig(c.key)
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

// Models returns the names of the writer and the fast model, which may be the same.
func (c *Client) Models() (writer, fast string) { return c.writer.name, c.fast.name }

// Prices returns the writer's and the fast model's. One that is unknown is zero.
func (c *Client) Prices() (writer, fast research.Price) { return c.writer.price, c.fast.price }

// Allowances returns what the server is known to allow each model in a minute.
// A model that has yet to reply is taken to have the limit that was stated for the other.
func (c *Client) Allowances() research.Allowances {
	of := func(m, other *model) research.Allowance {
		return research.Allowance(cmp.Or(m.server.Limit(m.name), other.server.StatedLimit(other.name)))
	}
	return research.Allowances{Writer: of(c.writer, c.fast), Fast: of(c.fast, c.writer)}
}

// Probe checks that each model exists, and that those which chat give structured output.
func (c *Client) Probe(ctx context.Context) error {
	for _, m := range lo.Uniq([]*model{c.writer, c.fast}) {
		var reply struct {
			Words []string `json:"words"`
		}
		call := research.Call{Task: probeTask, Room: 150, Data: func(int) any { return nil }, Usable: func() bool { return true }}
		if err := c.call(ctx, call, m, &reply); err != nil {
			return err
		}
	}
	if c.embeddingModel == "" {
		return nil
	}
	_, err := c.Embed(ctx, []string{"Tides"})
	return err
}

package llm

import (
	"cmp"
	"net/url"
	"regexp"
	"sync"
	"time"

	openai "github.com/sashabaranov/go-openai"

	"dossier/research"
	"dossier/research/provider"
)

const (
	// defaultWindow is a guess that an overflow corrects.
	defaultWindow = 128_000
	// ollamaWindow is its default on most machines. It cuts a longer prompt without a word.
	ollamaWindow = 4096
	ollamaPort   = "11434"
	// minWindow holds the longest instructions, a passage and a short reply.
	minWindow = 1024
	// ceilingLifetime outlasts a report, so that a server with a small window is seldom asked for too much.
	ceilingLifetime = 10 * time.Minute
	// The output cap counts hidden reasoning too, so a model that reasons gets this much more.
	minHeadroom, maxHeadroom = 2048, 16384
)

var reasoningModel = regexp.MustCompile(`^(gpt-[5-9]|o[1-9])`)

// A model is a name, a price and what has been learnt of its server's ways.
type model struct {
	name  string
	price research.Price
	// server knows the model's rate limits.
	server *provider.Transport

	mu      sync.Mutex
	dialect dialect
	// These were learnt from refusals.
	window, outputCap ceiling
}

// A ceiling is a number of tokens that a server was found not to go beyond. It lapses, since the reply may have been wrong.
type ceiling struct {
	tokens int
	learnt time.Time
}

// limit returns tokens, or the ceiling if that holds and is lower.
func (c ceiling) limit(tokens int) int {
	if time.Since(c.learnt) < ceilingLifetime {
		return min(tokens, c.tokens)
	}
	return tokens
}

// A dialect is how a request must be put.
type dialect struct {
	noSchema      bool   // response_format is refused
	spellSchema   bool   // it is refused or ignored, so the prompt carries the schema
	completionCap bool   // the output cap is max_completion_tokens, not max_tokens
	effort        string // of reasoning; empty is not sent
	headroom      int    // tokens for reasoning
	window        int    // the most tokens of prompt and output together
	longestOutput int
}

func newModel(name string, price research.Price, server *provider.Transport, base *url.URL, window int) *model {
	d := dialect{window: cmp.Or(window, defaultWindow), completionCap: isOpenAI(base)}
	if window == 0 && base.Port() == ollamaPort {
		d.window = ollamaWindow
	}
	// The tasks are small and people are waiting, so ask for the least reasoning that the model allows.
	switch {
	case family(name) == DefaultFastModel:
		d.completionCap = true
		d.effort = openai.ReasoningEffortNone
	case reasoningModel.MatchString(name):
		d.completionCap = true
		d.effort = openai.ReasoningEffortLow
		d.headroom = minHeadroom
	}
	return &model{name: name, price: cmp.Or(price, listPrice(name)), server: server, dialect: d}
}

// speaks returns how the next request must be put.
func (m *model) speaks() dialect {
	stated := m.server.StatedLimit(m.name)
	m.mu.Lock()
	defer m.mu.Unlock()
	d := m.dialect
	d.window = m.window.limit(d.window)
	if stated.Tokens > 0 { // a request that is larger than a minute's allowance is never accepted
		d.window = min(d.window, max(stated.Tokens, minWindow))
	}
	d.longestOutput = m.outputCap.limit(d.window / 2)
	return d
}

// lower keeps requests below one of the model's ceilings for a while.
func (m *model) lower(c *ceiling, tokens int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	*c = ceiling{tokens: c.limit(tokens), learnt: time.Now()}
}

// learn changes the dialect for all later calls.
func (m *model) learn(change func(*dialect)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change(&m.dialect)
}

// adapt learns from the refusal of a request, and reports whether another try could differ.
func (m *model) adapt(r refusal, sent prompt) bool {
	kind := r.kind()
	if kind == tooLarge && sent.size() > minWindow {
		// Our count of tokens is only an estimate, so go below it even if the stated limit is higher.
		m.lower(&m.window, max(min(cmp.Or(r.statedLimit(), sent.size()*2/3), sent.size()*7/8), minWindow))
		return true
	}
	if kind == capTooHigh && sent.outputCap > minWindow {
		m.lower(&m.outputCap, r.statedCap(sent.outputCap))
		return true
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case kind == tooLarge:
		m.window = ceiling{} // Even the smallest request is refused, so its size was never the cause.
		return false
	case kind == badSchema && !sent.noSchema:
		m.dialect.noSchema = true
		m.dialect.spellSchema = true
	case kind == badEffort && sent.effort != "":
		m.dialect.effort = ""
		m.dialect.headroom = max(m.dialect.headroom, minHeadroom)
	case kind == badCapName:
		m.dialect.completionCap = !sent.completionCap
	default:
		return false
	}
	return true
}

// usage is that of one call, with none of its prompt cached.
func (m *model) usage(promptTokens, completionTokens int) research.Usage {
	return m.priced(research.Usage{Calls: 1, PromptTokens: promptTokens, CompletionTokens: completionTokens})
}

func (m *model) priced(u research.Usage) research.Usage {
	u.USD = m.price.Of(u)
	return u
}

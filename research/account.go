package research

import (
	"cmp"
	"context"
	"time"
)

// Usage is what was spent. USD counts only calls whose price is known.
type Usage struct {
	Calls        int `json:"calls"`
	PromptTokens int `json:"prompt_tokens"`
	// CachedTokens are those of PromptTokens that the server had cached, which cost less.
	CachedTokens     int `json:"cached_tokens,omitempty"`
	CompletionTokens int `json:"completion_tokens"`
	Searches         int `json:"searches"`
	// PaidSearches are the requests that a search provider charged for. Their price is part of USD.
	PaidSearches int     `json:"paid_searches,omitempty"`
	USD          float64 `json:"usd,omitempty"`
}

// Tokens returns prompt and completion tokens together.
func (u Usage) Tokens() int { return u.PromptTokens + u.CompletionTokens }

// Plus returns the sum of two usages.
func (u Usage) Plus(v Usage) Usage { return u.add(v, 1) }

// Minus returns what was spent since v.
func (u Usage) Minus(v Usage) Usage { return u.add(v, -1) }

func (u Usage) add(v Usage, sign int) Usage {
	return Usage{
		Calls:            u.Calls + sign*v.Calls,
		PromptTokens:     u.PromptTokens + sign*v.PromptTokens,
		CachedTokens:     u.CachedTokens + sign*v.CachedTokens,
		PaidSearches:     u.PaidSearches + sign*v.PaidSearches,
		CompletionTokens: u.CompletionTokens + sign*v.CompletionTokens,
		Searches:         u.Searches + sign*v.Searches,
		USD:              u.USD + float64(sign)*v.USD,
	}
}

// A Price is in dollars per million tokens.
type Price struct {
	In, Out float64
	// Cached is for prompt tokens that the server had cached. 0 means the same as In.
	Cached float64
	// CacheWrite takes the place of In for a prompt that is long enough for the server to cache. 0 means the same as In.
	CacheWrite float64
	// Free tells a price that is known to be nothing from the zero value, which is one that is not known.
	Free bool
}

// shortestCached is the least tokens of a prompt that servers cache. They then write all of it that they do not have.
const shortestCached = 1024

// Of returns what the tokens of a usage cost.
func (p Price) Of(u Usage) float64 {
	freshPrice := p.In
	if u.PromptTokens >= shortestCached {
		freshPrice = cmp.Or(p.CacheWrite, p.In)
	}
	fresh := float64(u.PromptTokens-u.CachedTokens) * freshPrice
	cached := float64(u.CachedTokens) * cmp.Or(p.Cached, p.In)
	written := float64(u.CompletionTokens) * p.Out
	return (fresh + cached + written) / 1e6
}

// An Allowance is what a server lets one model use in a minute. 0 means that no limit is known.
type Allowance struct {
	Tokens   int `json:"tokens,omitempty"`
	Requests int `json:"requests,omitempty"`
}

// Allowances are those of the two models.
type Allowances struct {
	Writer Allowance `json:"writer,omitzero"`
	Fast   Allowance `json:"fast,omitzero"`
}

// An Account pays for the calls made on a run's behalf. It travels in the
// context, because only an adapter knows what its next request may cost.
// The engine counts searches, and a provider that charges for one adds its price.
type Account interface {
	// Run is the run's ID, by which a provider's capacity is shared fairly.
	Run() string
	// Reserve sets aside the most that one request can cost, or returns an
	// error if that would pass a cap. Call settle once, with the real cost.
	Reserve(ctx context.Context, most Usage) (settle func(actual Usage), err error)
	// Pause says that a call is waiting for a service's rate limit. People are told, and the time does not count against the run.
	Pause(service string, until time.Time)
	// Unanswered tells people that a service has been silent for long. Call over once, when it has replied or is given up.
	Unanswered(service string) (over func())
}

type accountKey struct{}

// WithAccount returns a context whose calls a pays for.
func WithAccount(ctx context.Context, a Account) context.Context {
	return context.WithValue(ctx, accountKey{}, a)
}

// AccountOf returns the context's account. Outside a run it is one with no caps.
func AccountOf(ctx context.Context) Account {
	if a, ok := ctx.Value(accountKey{}).(Account); ok {
		return a
	}
	return openAccount{}
}

// A CapShare is how far into a run's caps some work may go, from 0 to 1. What lies beyond is the
// reserve that pays for the later stages, so a tight budget ends in a shorter report that is still checked.
type CapShare float64

// The shares, in the order of the stages.
const (
	ForResearch CapShare = 0.35
	ForDrafts   CapShare = 0.8
	ForRepairs  CapShare = 0.9
	ForChecks   CapShare = 1
)

type shareKey struct{}

// Spending returns a context whose calls may use this share of the run's caps.
func Spending(ctx context.Context, share CapShare) context.Context {
	return context.WithValue(ctx, shareKey{}, share)
}

// ShareOf returns the share that the context's calls may use. It is ForResearch unless Spending set another.
func ShareOf(ctx context.Context) CapShare {
	share, _ := ctx.Value(shareKey{}).(CapShare)
	return cmp.Or(share, ForResearch)
}

type openAccount struct{}

func (openAccount) Run() string              { return "" }
func (openAccount) Pause(string, time.Time)  {}
func (openAccount) Unanswered(string) func() { return func() {} }
func (openAccount) Reserve(context.Context, Usage) (func(Usage), error) {
	return func(Usage) {}, nil
}

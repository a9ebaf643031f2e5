package research

import (
	"context"
	"time"
)

// Usage is what was spent. USD counts only calls whose price is known.
type Usage struct {
	Calls            int     `json:"calls"`
	PromptTokens     int     `json:"prompt_tokens"`
	CompletionTokens int     `json:"completion_tokens"`
	Searches         int     `json:"searches"`
	USD              float64 `json:"usd,omitempty"`
}

// Tokens returns prompt and completion tokens together.
func (u Usage) Tokens() int { return u.PromptTokens + u.CompletionTokens }

// Plus returns the sum of two usages.
func (u Usage) Plus(v Usage) Usage { return u.add(v, 1) }

func (u Usage) minus(v Usage) Usage { return u.add(v, -1) }

func (u Usage) add(v Usage, sign int) Usage {
	return Usage{
		Calls:            u.Calls + sign*v.Calls,
		PromptTokens:     u.PromptTokens + sign*v.PromptTokens,
		CompletionTokens: u.CompletionTokens + sign*v.CompletionTokens,
		Searches:         u.Searches + sign*v.Searches,
		USD:              u.USD + float64(sign)*v.USD,
	}
}

// An Account pays for the calls made on a run's behalf. It travels in the
// context, because only an adapter knows what its next request may cost.
// The engine itself pays for searches.
type Account interface {
	// Run is the run's ID, by which a provider's capacity is shared fairly.
	Run() string
	// Reserve sets aside the most that one request can cost, or returns an
	// error if that would pass a cap. Call settle once, with the real cost.
	Reserve(ctx context.Context, most Usage) (settle func(actual Usage), err error)
	// Pause tells the people waiting that a provider has asked for a rest.
	Pause(until time.Time)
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

type openAccount struct{}

func (openAccount) Run() string     { return "" }
func (openAccount) Pause(time.Time) {}
func (openAccount) Reserve(context.Context, Usage) (func(Usage), error) {
	return func(Usage) {}, nil
}

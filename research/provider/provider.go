// Package provider is the one HTTP policy for model and search services. It
// retries what may pass, keeps within each service's rate limits, stated or
// not, and shares the capacity fairly between runs and replicas.
package provider

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"sync"
	"time"

	"dossier/research"
)

// A Policy says how to treat one service.
type Policy struct {
	// Name is what people call the service. Replicas share pauses and the allowance by it.
	Name string
	// Concurrency is the most requests at once. 0 means 8.
	Concurrency int
	// Timeout bounds one attempt, its reply's body included. Time spent in
	// line, here or at the service, does not count. 0 means 30 s.
	Timeout time.Duration
	// Attempts is the most tries of one request. A refusal for the rate uses none. 0 means 4.
	Attempts int
	// Patience is how long the service may refuse everything for the rate before requests stop waiting for it. 0 means 3 minutes.
	Patience time.Duration
	// Status finds an error in the body of a 200, and returns the status that it stands for, or else 0. It may be nil.
	Status func(body []byte) int
	// Hopeless recognises a failure that waiting cannot mend, such as an empty
	// account. It is neither retried nor a reason to pause. It may be nil.
	Hopeless func(status int, body []byte) bool
	// SharedState, if set, makes pauses and the allowance hold across replicas.
	SharedState research.SharedState
	// PerMinute is a limit that the service documents, and does not state in its replies.
	PerMinute Load
	// Burst requests may go at once, and then one every Interval. With no Interval they are not spaced.
	Interval time.Duration
	Burst    int
	// Network carries the requests. Nil is the real one.
	Network http.RoundTripper
}

// connectTimeout is ample for a service that is up, and soon tells of one that is not.
const connectTimeout = 5 * time.Second

// A Transport follows a Policy. When its attempts run out it returns the last
// response, or a *research.Problem if there was none. A response's body has
// already been read into memory.
type Transport struct {
	Policy
	slots slots
	watch watch

	mu    sync.Mutex
	paces map[string]*pace // by model
}

// NewClient returns a client with a new Transport.
func NewClient(p Policy) *http.Client {
	return &http.Client{Transport: NewTransport(p)}
}

// NewTransport returns a transport that follows p.
func NewTransport(p Policy) *Transport {
	p.Concurrency = cmp.Or(max(p.Concurrency, 0), 8)
	p.Timeout = cmp.Or(p.Timeout, 30*time.Second)
	p.Attempts = cmp.Or(p.Attempts, 4)
	p.Patience = cmp.Or(p.Patience, 3*time.Minute)
	p.Burst = max(p.Burst, 1)
	if p.Network == nil {
		p.Network = &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
			TLSHandshakeTimeout: 2 * connectTimeout,
			ForceAttemptHTTP2:   true,
			// All calls share one HTTP/2 connection, so a dead one must be noticed.
			HTTP2:               &http.HTTP2Config{SendPingTimeout: 15 * time.Second},
			MaxIdleConnsPerHost: p.Concurrency,
			IdleConnTimeout:     time.Minute,
		}
	}
	return &Transport{
		Policy: p,
		slots:  slots{service: p.Name, free: p.Concurrency, held: map[string]int{}},
		watch:  watch{running: map[*stopwatch]bool{}},
		paces:  map[string]*pace{},
	}
}

// Limit returns what the service is known to allow a model in a minute.
func (t *Transport) Limit(model string) Load { return t.paceOf(model).limit(context.Background()) }

// StatedLimit is like Limit, but leaves out what is only guessed.
func (t *Transport) StatedLimit(model string) Load {
	return t.paceOf(model).known(context.Background()).Limit
}

func (t *Transport) paceOf(model string) *pace {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.paces[model] == nil {
		t.paces[model] = newPace(t.Policy, model)
	}
	return t.paces[model]
}

// ErrRationed means that an impatient request would have had to wait. Do without it.
var ErrRationed = errors.New("the provider's allowance is spent for now")

type (
	impatientKey struct{}
	optionalKey  struct{}
	demandKey    struct{}
)

// Impatient returns a context whose requests fail with ErrRationed rather than wait for the allowance or a pause.
func Impatient(ctx context.Context) context.Context {
	return context.WithValue(ctx, impatientKey{}, true)
}

func isImpatient(ctx context.Context) bool { return ctx.Value(impatientKey{}) != nil }

// Optional returns a context whose requests leave the last fifth of a minute's requests to the others.
func Optional(ctx context.Context) context.Context {
	return context.WithValue(ctx, optionalKey{}, true)
}

func isOptional(ctx context.Context) bool { return ctx.Value(optionalKey{}) != nil }

// A Demand is what a request asks of a model.
type Demand struct {
	// Model has limits of its own, against which the request counts as Tokens.
	Model  string
	Tokens int
	// Time, if set, replaces the policy's Timeout. Since it is a guess, it doubles each time that it runs out.
	Time time.Duration
	// Abandoned, if set, is called for each attempt that was sent and then timed out or was cancelled. The service may charge for it.
	Abandoned func()
	// BeforeRetry, if set, is called before each attempt but the first. Its error ends the request.
	BeforeRetry func() error
}

// WithDemand returns a context whose requests each make this demand.
func WithDemand(ctx context.Context, d Demand) context.Context {
	return context.WithValue(ctx, demandKey{}, d)
}

func demandOf(ctx context.Context) Demand {
	d, _ := ctx.Value(demandKey{}).(Demand)
	return d
}

func (d Demand) cost() Load { return Load{Tokens: d.Tokens, Requests: 1} }

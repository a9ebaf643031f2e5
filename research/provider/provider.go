// Package provider is the one HTTP policy for model and search services. It
// retries what may pass, obeys Retry-After, and shares each service's
// capacity fairly between runs.
package provider

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"golang.org/x/time/rate"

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
	// Attempts is the most tries of one request. 0 means 4.
	Attempts int
	// Hopeless recognises a failure that waiting cannot mend, such as an empty
	// account. It is neither retried nor a reason to pause. It may be nil.
	Hopeless func(status int, body []byte) bool
	// Commons, if set, makes pauses and the allowance hold across replicas.
	Commons research.Commons
	// The allowance holds Burst requests and regains one every Interval. With no Interval there is none.
	Interval time.Duration
	Burst    int
}

// connectTimeout is ample for a service that is up, and soon tells of one that is not.
const connectTimeout = 5 * time.Second

// NewClient returns a client that follows p. When its attempts run out it
// returns the last response, or a *research.Problem if there was none.
// A response's body has already been read into memory.
func NewClient(p Policy) *http.Client {
	return &http.Client{Transport: newTransport(p)}
}

func newTransport(p Policy) *transport {
	p.Concurrency = cmp.Or(max(p.Concurrency, 0), 8)
	p.Timeout = cmp.Or(p.Timeout, 30*time.Second)
	p.Attempts = cmp.Or(p.Attempts, 4)
	p.Burst = max(p.Burst, 1)
	return &transport{
		Policy: p,
		slots:  slots{free: p.Concurrency, held: map[string]int{}},
		pace:   pace{Policy: p, local: rate.NewLimiter(rate.Every(p.Interval), p.Burst)},
		watch:  watch{running: map[*stopwatch]bool{}},
		next: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
			TLSHandshakeTimeout: 2 * connectTimeout,
			ForceAttemptHTTP2:   true,
			// All calls share one HTTP/2 connection, so a dead one must be noticed.
			HTTP2:               &http.HTTP2Config{SendPingTimeout: 15 * time.Second},
			MaxIdleConnsPerHost: p.Concurrency,
			IdleConnTimeout:     time.Minute,
		},
	}
}

// ErrRationed means that an impatient request would have had to wait. Do without it.
var ErrRationed = errors.New("the provider's allowance is spent for now")

type (
	impatientKey struct{}
	expectKey    struct{}
)

// Impatient returns a context whose requests fail with ErrRationed rather than wait for the allowance or a pause.
func Impatient(ctx context.Context) context.Context {
	return context.WithValue(ctx, impatientKey{}, true)
}

func isImpatient(ctx context.Context) bool { return ctx.Value(impatientKey{}) != nil }

// Expect returns a context whose requests get d instead of the policy's
// Timeout. Since d is a guess, it doubles each time that it runs out.
func Expect(ctx context.Context, d time.Duration) context.Context {
	return context.WithValue(ctx, expectKey{}, d)
}

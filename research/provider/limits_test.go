package provider_test

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"dossier/research"
	"dossier/research/llm/llmtest"
	"dossier/research/provider"
	"dossier/store"
)

// chat asks a test server's model for a reply that counts as this many tokens.
func chat(ctx context.Context, t *testing.T, transport *provider.Transport, model string, tokens int) {
	t.Helper()
	body := fmt.Sprintf(`{"model": %q, "max_tokens": %d, "messages": [{"role": "system"}, {"role": "user"}]}`, model, tokens)
	ctx = provider.WithDemand(ctx, provider.Demand{Model: model, Tokens: tokens})
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://model.test/v1/chat/completions", strings.NewReader(body))
	if err != nil {
		t.Error(err)
		return
	}
	resp, err := transport.RoundTrip(req)
	if err != nil || resp.Body.Close() != nil || resp.StatusCode != http.StatusOK {
		t.Errorf("the call failed: %v, %v", resp, err)
	}
}

// report makes a report's calls: six waves of ten.
func report(ctx context.Context, t *testing.T, transport *provider.Transport) {
	for range 6 {
		var wave sync.WaitGroup
		for range 10 {
			wave.Go(func() { chat(ctx, t, transport, "m", 3000) })
		}
		wave.Wait()
	}
}

func limited(limit llmtest.Limit) (*llmtest.Server, provider.Policy) {
	server := llmtest.NewInMemory()
	server.SetLimit(limit)
	server.SetLatency(4)
	return server, provider.Policy{Concurrency: 64, Attempts: 1, Network: server}
}

func sharedStore(t *testing.T) research.SharedState {
	s, err := store.Open(t.Context(), store.Config{DataDir: t.TempDir(), Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

type run struct {
	research.Account
	id string
}

func inRun(t *testing.T, id int) context.Context {
	return research.WithAccount(t.Context(), run{research.AccountOf(t.Context()), fmt.Sprint(id)})
}

func (r run) Run() string { return r.id }

func TestALimitSlowsAReportHoweverItIsCountedAndTold(t *testing.T) {
	for _, limit := range []llmtest.Limit{{Requests: 15}, {Tokens: 45_000}} {
		for _, limit.Counting = range []llmtest.Counting{llmtest.SlidingMinute, llmtest.CalendarMinute, llmtest.TokenBucket} {
			for _, limit.Telling = range []llmtest.Telling{llmtest.TellsAll, llmtest.TellsRetryAfter, llmtest.TellsInBody, llmtest.TellsNothing} {
				synctest.Test(t, func(t *testing.T) {
					time.Sleep(20 * time.Second) // so as not to begin with the calendar's minute
					server, policy := limited(limit)
					start := time.Now()
					report(t.Context(), t, provider.NewTransport(policy))
					sent, took := len(server.Requests()), time.Since(start)
					if 10*server.Throttled() >= sent || took > 5*time.Minute {
						t.Errorf("%+v: %d of %d requests were refused, in %v", limit, server.Throttled(), sent, took)
					}
				})
			}
		}
	}
}

func TestReplicasShareAStatedLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, policy := limited(llmtest.Limit{Tokens: 90_000})
		policy.SharedState = sharedStore(t)
		chat(t.Context(), t, provider.NewTransport(policy), "m", 10)
		time.Sleep(time.Minute)
		start := time.Now()
		var runs sync.WaitGroup
		for i := range 3 {
			replica := provider.NewTransport(policy)
			if got := replica.Limit("m"); got.Tokens != 90_000 {
				t.Errorf("a new replica knows of %+v", got)
			}
			runs.Go(func() { report(inRun(t, i), t, replica) })
		}
		runs.Wait()
		if took := time.Since(start); server.Throttled() > 0 || took > 7*time.Minute {
			t.Errorf("six minutes' allowance took %v, and %d requests were refused", took, server.Throttled())
		}
	})
}

func TestRunsTakeTurnsAtALimitAndOtherModelsDoNotWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, policy := limited(llmtest.Limit{Requests: 4})
		transport := provider.NewTransport(policy)
		var large sync.WaitGroup
		for range 40 {
			large.Go(func() { chat(inRun(t, 1), t, transport, "m", 10) })
		}
		time.Sleep(10 * time.Second)
		start := time.Now()
		chat(inRun(t, 1), t, transport, "other", 10)
		if took := time.Since(start); took > 5*time.Second {
			t.Errorf("another model's call took %v", took)
		}
		chat(inRun(t, 2), t, transport, "m", 10)
		if took := time.Since(start); took > time.Minute {
			t.Errorf("a small run's call took %v", took)
		}
		large.Wait()
	})
}

func TestAStray429IsNotTakenForALimit(t *testing.T) {
	for retryAfter, most := range map[string]time.Duration{"": 20 * time.Second, "20": 40 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			server, policy := limited(llmtest.Limit{})
			server.Hook(func(r llmtest.Request) llmtest.Fault {
				if r.N == 3 {
					return llmtest.Fault{Status: http.StatusTooManyRequests, RetryAfter: retryAfter}
				}
				return llmtest.Fault{}
			})
			transport, start := provider.NewTransport(policy), time.Now()
			report(t.Context(), t, transport)
			if took := time.Since(start); took > most || transport.Limit("m") != (provider.Load{}) {
				t.Errorf("Retry-After %q: it took %v, with a limit of %+v", retryAfter, took, transport.Limit("m"))
			}
		})
	}
}

func TestAKeyThatOthersHaveUsedUpIsWaitedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, policy := limited(llmtest.Limit{})
		policy.Patience = time.Hour
		free := time.Now().Add(20 * time.Minute)
		server.Hook(func(llmtest.Request) llmtest.Fault {
			if time.Now().Before(free) {
				return llmtest.Fault{Status: http.StatusTooManyRequests}
			}
			return llmtest.Fault{}
		})
		report(t.Context(), t, provider.NewTransport(policy))
		if refused := len(server.Requests()) - 60; refused > 25 || time.Since(free) > 2*time.Minute {
			t.Errorf("%d requests were refused, and it ended %v after the key was free", refused, time.Since(free))
		}
	})
}

func TestADocumentedLimitHoldsInEveryMinuteAcrossReplicas(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, policy := limited(llmtest.Limit{Requests: 10, Telling: llmtest.TellsNothing})
		policy.SharedState = sharedStore(t)
		policy.PerMinute.Requests = 10
		replicas, start := []*provider.Transport{provider.NewTransport(policy), provider.NewTransport(policy)}, time.Now()
		var calls sync.WaitGroup
		for i := range 35 {
			calls.Go(func() { chat(t.Context(), t, replicas[i%2], "m", 10) })
			time.Sleep(time.Second)
		}
		calls.Wait()
		if took := time.Since(start); server.Throttled() > 0 || took > 200*time.Second {
			t.Errorf("35 requests took %v, and %d were refused", took, server.Throttled())
		}
	})
}

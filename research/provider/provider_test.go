package provider

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/time/rate"

	"dossier/research"
	"dossier/research/wait"
)

// A service answers in memory, so that tests run on synctest's clock. n counts its requests from 1.
type service struct {
	answer func(n int, r *http.Request) (*http.Response, error)
	count  atomic.Int64
}

func (s *service) RoundTrip(r *http.Request) (*http.Response, error) {
	return s.answer(int(s.count.Add(1)), r)
}

func (s *service) client(p Policy) *http.Client {
	p.Network = s
	return NewClient(p)
}

func respond(status int, header ...string) (*http.Response, error) {
	resp := &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader("words"))}
	if len(header) > 0 {
		resp.Header.Set(header[0], header[1])
	}
	return resp, nil
}

func taking(d time.Duration, r *http.Request) (*http.Response, error) {
	if !wait.For(r.Context(), d) {
		return nil, r.Context().Err()
	}
	return respond(200)
}

func failingOnce(status int, header ...string) *service {
	return &service{answer: func(n int, _ *http.Request) (*http.Response, error) {
		if n == 1 {
			return respond(status, header...)
		}
		return respond(200)
	}}
}

func post(ctx context.Context, c *http.Client) (status int, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://service.test", strings.NewReader("question"))
	if err != nil {
		return 0, err
	}
	resp, err := c.Do(req)
	if err != nil {
		return 0, err
	}
	return resp.StatusCode, resp.Body.Close()
}

func mustPost(ctx context.Context, t *testing.T, c *http.Client) {
	t.Helper()
	if status, err := post(ctx, c); status != 200 {
		t.Errorf("got %d, %v", status, err)
	}
}

type account struct {
	research.Account
	run    string
	paused time.Time
}

func (a *account) Run() string                     { return a.run }
func (a *account) Pause(_ string, until time.Time) { a.paused = until }

func TestOnlyWhatMayPassIsRetriedAndNotTooSoon(t *testing.T) {
	for name, c := range map[string]struct {
		service *service
		want    int
		after   time.Duration
	}{
		"500":            {failingOnce(500), 200, 0},
		"408":            {failingOnce(408), 200, 0},
		"seconds":        {failingOnce(503, "Retry-After", "20"), 200, 20 * time.Second},
		"milliseconds":   {failingOnce(429, "Retry-After-Ms", "2500"), 200, 2500 * time.Millisecond},
		"a date":         {failingOnce(429, "Retry-After", "Sat, 01 Jan 2000 00:00:30 GMT"), 200, 30 * time.Second},
		"nonsense":       {failingOnce(429, "Retry-After", "NaN"), 200, 0},
		"told to":        {failingOnce(400, "X-Should-Retry", "true"), 200, 0},
		"told not to":    {failingOnce(500, "X-Should-Retry", "false"), 500, 0},
		"a bad key":      {failingOnce(401), 401, 0},
		"hopeless":       {failingOnce(599), 599, 0},
		"come back 2099": {failingOnce(429, "Retry-After", "1e30"), 429, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			status, err := post(t.Context(), c.service.client(Policy{Hopeless: func(status int, body []byte) bool { return status == 599 && string(body) == "words" }}))
			if took := time.Since(start); status != c.want || took < c.after || took > c.after+time.Second {
				t.Errorf("%s: %d, %v after %v; want %d after %v", name, status, err, took, c.want, c.after)
			}
		})
	}
}

func TestAFlakyServiceLosesNoCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		dice := rand.New(rand.NewPCG(1, 2))
		s := &service{answer: func(_ int, r *http.Request) (*http.Response, error) {
			if body, _ := io.ReadAll(r.Body); string(body) != "question" {
				return respond(400)
			}
			mu.Lock()
			roll := dice.IntN(100)
			mu.Unlock()
			switch {
			case roll < 10:
				return respond(429, "Retry-After", "1")
			case roll < 20:
				return respond(500)
			case roll < 22:
				return taking(24*time.Hour, r)
			}
			return taking(2*time.Second, r)
		}}
		client := s.client(Policy{Concurrency: 64, Attempts: 10})
		var wg sync.WaitGroup
		for range 1300 {
			wg.Go(func() { mustPost(t.Context(), t, client) })
		}
		wg.Wait()
	})
}

func TestAServiceThatIsDownSoonFails(t *testing.T) {
	for detail, c := range map[string]struct {
		answer func(int, *http.Request) (*http.Response, error)
		within time.Duration
	}{
		"connection refused": {func(int, *http.Request) (*http.Response, error) {
			return nil, &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}
		}, time.Second},
		"no reply within 30s": {func(_ int, r *http.Request) (*http.Response, error) { return taking(time.Hour, r) }, 125 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			_, err := post(t.Context(), (&service{answer: c.answer}).client(Policy{Name: "Oracle", Attempts: 10}))
			want := &research.Problem{Cause: research.CauseUnreachable, Subject: "Oracle", Detail: detail}
			if !reflect.DeepEqual(research.ProblemOf(err), want) || time.Since(start) > c.within {
				t.Errorf("%v after %v", err, time.Since(start))
			}
		})
	}
}

func TestWaitingInLineIsNotATimeout(t *testing.T) {
	for _, concurrency := range []int{1, 30} { // the line is ours, or the server's
		synctest.Test(t, func(t *testing.T) {
			serial := make(chan bool, 1)
			s := &service{answer: func(_ int, r *http.Request) (*http.Response, error) {
				serial <- true
				defer func() { <-serial }()
				return taking(20*time.Second, r)
			}}
			client := s.client(Policy{Concurrency: concurrency, Attempts: 1})
			var wg sync.WaitGroup
			for range 30 {
				wg.Go(func() { mustPost(t.Context(), t, client) })
			}
			wg.Wait()
		})
	}
}

func TestAGuessedTimeoutGrows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &service{answer: func(_ int, r *http.Request) (*http.Response, error) { return taking(50*time.Second, r) }}
		if mustPost(WithDemand(t.Context(), Demand{Time: 20 * time.Second}), t, s.client(Policy{})); s.count.Load() != 3 {
			t.Errorf("it took %d attempts", s.count.Load())
		}
	})
}

func TestASmallRunDoesNotWaitBehindALargeOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := (&service{answer: func(_ int, r *http.Request) (*http.Response, error) { return taking(time.Second, r) }}).client(Policy{Concurrency: 2})
		large, stop := context.WithCancel(research.WithAccount(t.Context(), &account{run: "large"}))
		var wg sync.WaitGroup
		var done atomic.Int64
		for range 100 {
			wg.Go(func() {
				if _, err := post(large, client); err == nil {
					done.Add(1)
				}
			})
		}
		synctest.Wait()
		mustPost(research.WithAccount(t.Context(), &account{run: "small"}), t, client)
		stop()
		if wg.Wait(); done.Load() > 3 {
			t.Errorf("%d of the large run's calls went first", done.Load())
		}
		if s := &client.Transport.(*Transport).slots; s.free != 2 || len(s.held)+len(s.lines) > 0 {
			t.Errorf("after the cancellation %d slots are free, with %v held", s.free, s.held)
		}
	})
}

// commons is a store that replicas share, or one that is down.
type commons struct {
	research.SharedState
	cache     sync.Map
	allowance *rate.Limiter
}

func (c *commons) Cache(_ context.Context, key string, value []byte, _ time.Duration) error {
	c.cache.Store(key, value)
	return nil
}

func (c *commons) Cached(_ context.Context, key string) ([]byte, error) {
	if value, ok := c.cache.Load(key); ok {
		return value.([]byte), nil
	}
	return nil, research.ErrNotFound
}

func (c *commons) Take(_ context.Context, _ string, interval time.Duration, _ int) (time.Duration, error) {
	if c.allowance == nil {
		return 0, errors.New("the store is down")
	}
	if c.allowance.Allow() {
		return 0, nil
	}
	return interval, nil
}

func TestA429PausesEveryRunOnEveryReplica(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, policy, end := failingOnce(429, "Retry-After", "20"), Policy{SharedState: &commons{}}, time.Now().Add(20*time.Second)
		here, there := s.client(policy), s.client(policy)
		accounts := []*account{{run: "a"}, {run: "b"}, {run: "c"}}
		var wg sync.WaitGroup
		for i, client := range []*http.Client{here, here, there} {
			wg.Go(func() { mustPost(research.WithAccount(t.Context(), accounts[i]), t, client) })
			synctest.Wait()
		}
		if _, err := post(Impatient(t.Context()), there); !errors.Is(err, ErrRationed) {
			t.Errorf("an impatient request got %v", err)
		}
		if time.Sleep(19 * time.Second); s.count.Load() != 1 {
			t.Errorf("%d requests arrived during the pause", s.count.Load()-1)
		}
		if wg.Wait(); slices.ContainsFunc(accounts, func(a *account) bool { return !a.paused.Equal(end) }) {
			t.Error("not every run was told of the pause")
		}
	})
}

func TestTheAllowanceHoldsAcrossReplicasAndWithoutTheStore(t *testing.T) {
	for _, storeUp := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			store, s, start := &commons{}, failingOnce(200), time.Now()
			policy := Policy{SharedState: store, Interval: 3 * time.Second, Concurrency: 1}
			clients := slices.Repeat([]*http.Client{s.client(policy)}, 3)
			if storeUp {
				store.allowance, clients[1] = rate.NewLimiter(rate.Every(policy.Interval), 1), s.client(policy)
			}
			var wg sync.WaitGroup
			for _, client := range clients {
				wg.Go(func() { mustPost(t.Context(), t, client) })
			}
			synctest.Wait()
			if _, err := post(Impatient(t.Context()), clients[0]); !errors.Is(err, ErrRationed) || time.Since(start) > 0 {
				t.Errorf("an impatient request got %v after %v", err, time.Since(start))
			}
			if wg.Wait(); time.Since(start).Round(time.Second) != 6*time.Second {
				t.Errorf("three requests took %v", time.Since(start))
			}
		})
	}
}

func TestConnectionsAreKeptForTheNextBurst(t *testing.T) {
	const burst = 10
	var together sync.WaitGroup
	var peers sync.Map
	var connections atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if _, known := peers.LoadOrStore(r.RemoteAddr, true); !known {
			connections.Add(1)
		}
		together.Done()
		together.Wait()
	}))
	defer server.Close()
	client := NewClient(Policy{Concurrency: burst})
	for range 2 {
		together.Add(burst)
		var wg sync.WaitGroup
		for range burst {
			wg.Go(func() {
				if resp, err := client.Get(server.URL); err != nil || resp.Body.Close() != nil {
					t.Error(err)
				}
			})
		}
		wg.Wait()
	}
	if connections.Load() != burst {
		t.Errorf("two bursts of %d made %d connections", burst, connections.Load())
	}
}

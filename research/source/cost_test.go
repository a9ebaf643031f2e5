package source

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"dossier/research"
	"dossier/research/wait"
)

// A purse is an account with a cap in dollars.
type purse struct {
	research.Account
	most  float64
	spent research.Usage
}

var errEmptyPurse = errors.New("over the cap")

func (p *purse) Reserve(_ context.Context, most research.Usage) (func(research.Usage), error) {
	if p.spent.USD+most.USD > p.most {
		return nil, errEmptyPurse
	}
	return func(actual research.Usage) { p.spent = p.spent.Plus(actual) }, nil
}

func TestOnlyASearchThatIsChargedForCostsMoney(t *testing.T) {
	l, web := open(t, "tavily", nil)
	money := &purse{Account: research.AccountOf(t.Context()), most: 0.02}
	ctx := research.WithAccount(t.Context(), money)
	mustSearch(t, ctx, l, public("dunlin"))
	mustSearch(t, ctx, l, public("dunlin"))
	web.Fail("tavily", http.StatusUnauthorized)
	if _, err := l.Search(ctx, public("smolts")); err == nil {
		t.Error("a refused search succeeded")
	}
	if want := (research.Usage{PaidSearches: 1, USD: 0.008}); money.spent != want || l.SearchPrice() != want.USD {
		t.Errorf("a search, its repeat and a refusal cost %+v, at a price of %v", money.spent, l.SearchPrice())
	}

	web.Fail("tavily", 0)
	mustSearch(t, ctx, l, public("smolts"))
	sent := len(requestsTo(web, "tavily"))
	if _, err := l.Search(ctx, public("caissons")); !errors.Is(err, errEmptyPurse) || len(requestsTo(web, "tavily")) != sent {
		t.Errorf("past the cap, Search = %v", err)
	}
	if found := mustSearch(t, ctx, openOn(t, web, "tavily,wikipedia", nil), public("caissons")); len(found.Passages) == 0 {
		t.Error("past the cap, the free provider found nothing")
	}
	free := openOn(t, web, "tavily", func(c *Config) { c.Prices = map[string]float64{"tavily": 0} })
	if mustSearch(t, ctx, free, public("caissons")); money.spent.PaidSearches != 2 {
		t.Errorf("with a free plan, %d searches were paid for", money.spent.PaidSearches)
	}
}

// inMemory answers requests without a socket, so that a test runs on synctest's clock.
type inMemory http.HandlerFunc

func (handle inMemory) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	handle(w, r)
	return w.Result(), nil
}

func TestSearchesAreSpacedForSearXNGAndWaitOutTavilysLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		var mu sync.Mutex
		perSecond := map[time.Duration]int{}
		l, err := New(Config{
			Sources: []string{"searxng,tavily"}, TavilyKey: "k",
			URLs: map[string]string{"searxng": "http://searxng.test", "tavily": "http://tavily.test"},
			Network: inMemory(func(w http.ResponseWriter, r *http.Request) {
				if r.Host == "searxng.test" {
					mu.Lock()
					perSecond[time.Since(start).Truncate(time.Second)]++
					mu.Unlock()
					fmt.Fprint(w, `{"results": []}`)
					return
				}
				if time.Since(start) < 50*time.Second {
					w.WriteHeader(http.StatusTooManyRequests)
					return
				}
				fmt.Fprint(w, `{"results": [{"url": "https://example.com/", "raw_content": "Tides rise twice a day."}]}`)
			}),
		})
		if err != nil {
			t.Fatal(err)
		}
		each(40, func(i int) {
			found, err := l.Search(t.Context(), public(fmt.Sprint("tides ", i)))
			if err != nil || len(found.Passages) == 0 || len(found.Gaps) > 0 {
				t.Errorf("Search = %+v, %v", found, err)
			}
		})
		for second, n := range perSecond {
			if n > 5 || second > 0 && n > 2 {
				t.Errorf("SearXNG got %d searches in the second from %v", n, second)
			}
		}
	})
}

func TestAWaitForARateLimitIsNotHeldAgainstAProvider(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		answers := together(t.Context(), []question{
			func(context.Context) answer { return answer{pages: []*page{{}}} },
			func(ctx context.Context) answer {
				research.AccountOf(ctx).Pause("Tavily", time.Now().Add(time.Minute))
				return answerAfter(ctx, time.Minute+time.Second)
			},
			func(ctx context.Context) answer { return answerAfter(ctx, time.Hour) },
		})
		if answers[1].err != nil || answers[2].err == nil {
			t.Errorf("the provider that waited got %v, and the one that hung %v", answers[1].err, answers[2].err)
		}
	})
}

func answerAfter(ctx context.Context, d time.Duration) answer {
	wait.For(ctx, d)
	return answer{err: ctx.Err()}
}

package read

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"
	"golang.org/x/text/encoding/japanese"

	"dossier/research"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestRobotsTxtIsObeyedAlsoAfterARedirect(t *testing.T) {
	w := newWeb(t, Config{UserAgent: "Dossier/1 (ops@example.com)"})
	w.serve("/robots.txt", "text/plain", "\uFEFFDisallow: /stray\r\nUser-agent: *\r\nCrawl-delay: soon\r\nDisallow: /\r\n\r\n"+
		"User-agent: dossier\r\nDisallow: /closed\r\nDisallow: /非公開\r\nDisallow: /*?print")
	w.wantText(t, "http://a.test/tides", "Tides turn.")
	for _, path := range []string{"/closed", "/非公開", "/tides?print", "/go?to=/closed", "/go?to=http://b.test/closed"} {
		w.wantRefusal(t, "http://a.test"+path, errRobots)
	}
	if w.hits("/closed") != 0 || w.hits("/robots.txt") != 2 {
		t.Errorf("%d requests for the closed page and %d for robots.txt; want none, and one for each site", w.hits("/closed"), w.hits("/robots.txt"))
	}
}

func TestAFailingRobotsTxtClosesTheSiteUntilItRecovers(t *testing.T) {
	w := newWeb(t, Config{})
	w.HandleFunc("/robots.txt", func(rw http.ResponseWriter, _ *http.Request) {
		if w.hits("/robots.txt") == 1 {
			rw.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	w.wantRefusal(t, "http://a.test/tides", errRobotsDown)
	w.wantText(t, "http://a.test/tides", "Tides turn.")
}

func TestAPageIsDecodedOnce(t *testing.T) {
	const text = "潮の満ち引きで発電する。"
	w := newWeb(t, Config{})
	page := encode(t, japanese.ShiftJIS, "<meta charset=shift_jis><p>"+text)
	w.serve("/header", "text/html; charset=Shift_JIS", page)
	w.serve("/meta", "text/html", page)
	w.serve("/plain", "text/plain; charset=euc-jp", encode(t, japanese.EUCJP, text))
	w.serve("/stale-meta", "text/html; charset=utf-8", "<meta charset=gbk><p>"+text)
	w.serve("/readme.md", "text/plain", "**"+text+"**")
	w.serve("/unlabelled", "application/octet-stream", "<html><p>"+text)
	for _, path := range []string{"/header", "/meta", "/plain", "/stale-meta", "/readme.md", "/unlabelled"} {
		w.wantText(t, "http://a.test"+path, text)
	}
}

func TestSizeIsCappedAfterDecompression(t *testing.T) {
	w := newWeb(t, Config{})
	w.HandleFunc("/big/", func(rw http.ResponseWriter, req *http.Request) {
		rw.Header().Set("Content-Type", req.FormValue("type"))
		rw.Header().Set("Content-Encoding", req.FormValue("encoding"))
		packed, _ := gzip.NewWriterLevel(rw, gzip.BestSpeed)
		_, _ = packed.Write(make([]byte, maxTextBytes+1))
		packed.Close()
	})
	w.wantRefusal(t, "http://a.test/big/?type=text/html&encoding=gzip", tooLarge(maxTextBytes))
	w.wantRefusal(t, "http://a.test/big/?type=text/html&encoding=x-gzip", "compressed")
	w.wantRefusal(t, "http://a.test/big/a.xml.gz?type=text/html", "compressed")
	w.wantRefusal(t, "http://a.test/big/?type=application/gzip", errFormat)
}

func TestRefusalsAndWallsAreNeverDocuments(t *testing.T) {
	w := newWeb(t, Config{})
	w.HandleFunc("/status/{code}", func(rw http.ResponseWriter, req *http.Request) {
		code, _ := strconv.Atoi(req.PathValue("code"))
		rw.WriteHeader(code)
		fmt.Fprint(rw, "<p>"+paragraph)
	})
	for code, why := range map[int]reason{202: errBotCheck, 206: "HTTP 206", 403: "HTTP 403", 404: "HTTP 404", 410: errWithdrawn, 500: "HTTP 500"} {
		_, err := w.Page(t.Context(), fmt.Sprint("http://a.test/status/", code), false)
		if wantRefusal(t, err, why); errors.Is(err, research.ErrGone) != (code == 410) {
			t.Errorf("HTTP %d: %v; only 410 is gone for certain", code, err)
		}
	}
	for i, c := range []struct {
		page string
		why  reason
	}{
		{"<title>Just a moment...</title><h1>a.test</h1><p>Please wait.", errBotCheck},
		{"<title>The Daily</title><p>Please verify that you’re a human to go on.", errBotCheck},
		{"<title>確認</title><p>あなたがロボットではないことを確認します。", errBotCheck},
		{"<h1>Your privacy</h1><p>We and our partners use cookies to show you ads.<p>You can change your mind.<button>OK</button>", errCookieWall},
		{"<p>You need to enable JavaScript to run this app.", errNeedsJS},
		{"<title>Page not found | The Daily</title><p>Try the search box.", errErrorPage},
	} {
		w.serve(fmt.Sprint("/wall/", i), "text/html", c.page)
		w.wantRefusal(t, fmt.Sprint("http://b.test/wall/", i), c.why)
	}
	w.serve("/about-walls", "text/html", "<title>Access denied</title><p>"+strings.Repeat(paragraph, 3))
	w.wantText(t, "http://c.test/about-walls", strings.Repeat(paragraph, 3))
	w.Handle("/loop", http.RedirectHandler("/loop", http.StatusFound))
	w.wantRefusal(t, "http://d.test/loop", errRedirects)
}

func TestASiteThatSaysSlowDownIsLeftAlone(t *testing.T) {
	w := newWeb(t, Config{})
	w.HandleFunc("/busy", func(rw http.ResponseWriter, _ *http.Request) { rw.WriteHeader(http.StatusTooManyRequests) })
	w.wantRefusal(t, "http://a.test/busy", errThrottled)
	w.wantRefusal(t, "http://a.test/tides", errThrottled)
	w.wantText(t, "http://b.test/tides", "Tides turn.")
}

// hold serves /held/ pages that answer once release is called. arrived gets a value for each request.
func (w *web) hold() (arrived chan struct{}, release func()) {
	arrived, released := make(chan struct{}, 100), make(chan struct{})
	w.HandleFunc("/held/", func(rw http.ResponseWriter, req *http.Request) {
		arrived <- struct{}{}
		select {
		case <-released:
			fmt.Fprint(rw, "<p>At last.")
		case <-req.Context().Done():
		}
	})
	return arrived, func() { close(released) }
}

func TestABusyHostGetsFewRequestsAndHoldsUpNoOther(t *testing.T) {
	w := newWeb(t, Config{})
	arrived, release := w.hold()
	var readers sync.WaitGroup
	for i := range 2 * hostConcurrency {
		readers.Go(func() { w.wantText(t, fmt.Sprint("http://a.test/held/", i), "At last.") })
	}
	for range hostConcurrency {
		<-arrived
	}
	w.wantText(t, "http://b.test/tides", "Tides turn.")
	if len(arrived) > 0 {
		t.Errorf("more than %d requests at once", hostConcurrency)
	}
	release()
	readers.Wait()
}

func TestCallersShareAFetchAndCanLeaveIt(t *testing.T) {
	w := newWeb(t, Config{SharedState: &memory{}})
	arrived, release := w.hold()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		<-arrived
		cancel()
	}()
	if _, err := w.Page(ctx, "http://a.test/held/", false); !errors.Is(err, context.Canceled) {
		t.Errorf("the caller that left got %v", err)
	}
	var readers sync.WaitGroup
	for i := range 5 {
		readers.Go(func() { w.wantText(t, fmt.Sprint("http://a.test/held/#", i), "At last.") })
	}
	time.AfterFunc(20*time.Millisecond, release)
	readers.Wait()
	if n := w.hits("/held/"); n != 1 {
		t.Errorf("fetched %d times", n)
	}
}

func TestAPageThatNeverAnswersIsGivenUp(t *testing.T) {
	w := newWeb(t, Config{})
	w.hold()
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := w.Page(ctx, "http://a.test/held/", false)
	wantRefusal(t, err, errSlow)
}

// memory is the cache of a research.SharedState.
type memory struct {
	research.SharedState
	values sync.Map
	ttl    atomic.Int64
}

func (m *memory) Cached(_ context.Context, key string) ([]byte, error) {
	if value, ok := m.values.Load(key); ok {
		return value.([]byte), nil
	}
	return nil, research.ErrNotFound
}

func (m *memory) Cache(_ context.Context, key string, value []byte, ttl time.Duration) error {
	m.values.Store(key, value)
	m.ttl.Store(int64(ttl))
	return nil
}

func TestPagesAreCachedUnlessAskedForFresh(t *testing.T) {
	cache := &memory{}
	w := newWeb(t, Config{SharedState: cache, CacheTTL: time.Minute})
	w.HandleFunc("/count", func(rw http.ResponseWriter, _ *http.Request) { fmt.Fprint(rw, "Visit ", w.hits("/count")) })
	w.wantText(t, "http://a.test/count", "Visit 1")
	w.wantText(t, "http://a.test/count", "Visit 1")
	if doc, err := w.Page(t.Context(), "http://a.test/count", true); doc.Text() != "Visit 2" {
		t.Errorf("fresh page = %q, %v", doc.Text(), err)
	}
	w.wantText(t, "http://a.test/count", "Visit 2")
	if ttl := time.Duration(cache.ttl.Load()); ttl != time.Minute {
		t.Errorf("cached for %v", ttl)
	}
}

func TestNeitherARedirectNorTheCacheGetsRoundTheRules(t *testing.T) {
	cache := &memory{}
	const link = "http://a.test/go?to=http://Denied.test./tides"
	newWeb(t, Config{SharedState: cache}).wantText(t, link, "Tides turn.")
	newWeb(t, Config{SharedState: cache, AllowHosts: []string{"10.0.0.1"}}).wantText(t, "http://10.0.0.1/tides", "Tides turn.")
	strict := newWeb(t, Config{SharedState: cache, Permit: func(host string) bool { return host != "denied.test" }})
	strict.wantRefusal(t, link, errDomain)
	strict.wantRefusal(t, "http://10.0.0.1/tides", errPrivate)
}

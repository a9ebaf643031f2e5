package read

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// behindProxy returns a reader whose proxy tunnels every request to one HTTPS site, and the hosts that the proxy was asked for.
// Only the names under example.com can be looked up, as on a network with no view of the outside.
func behindProxy(t *testing.T, site http.Handler) (*Reader, func() []string) {
	t.Setenv("NO_PROXY", "none.test")
	var mu sync.Mutex
	var asked []string
	tunnelled := httptest.NewTLSServer(site)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		mu.Lock()
		asked = append(asked, req.Method+" "+req.Host)
		mu.Unlock()
		if req.Method != http.MethodConnect || !strings.HasSuffix(req.Host, "example.com:443") {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		far, err := new(net.Dialer).DialContext(req.Context(), "tcp", tunnelled.Listener.Addr().String())
		if err != nil {
			t.Error(err)
			return
		}
		defer far.Close()
		near, _, _ := http.NewResponseController(w).Hijack()
		defer near.Close()
		_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(near, far) }()
		_, _ = io.Copy(far, near)
	}))
	t.Cleanup(tunnelled.Close)
	t.Cleanup(proxy.Close)

	r := newReader(t, Config{Proxy: proxy.Listener.Addr().String()})
	r.wire.(*proxied).tunnel.TLSClientConfig = tunnelled.Client().Transport.(*http.Transport).TLSClientConfig
	r.guard.lookup = func(_ context.Context, _, host string) ([]netip.Addr, error) {
		switch host {
		case "example.com":
			return []netip.Addr{netip.MustParseAddr(publicAddress)}, nil
		case "inside.example.com":
			return []netip.Addr{netip.MustParseAddr(publicAddress), netip.MustParseAddr("10.0.0.7")}, nil
		}
		return nil, &net.DNSError{IsNotFound: true}
	}
	r.guard.dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		if address != proxy.Listener.Addr().String() {
			t.Errorf("dialled %s, past the proxy", address)
			return nil, net.ErrClosed
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	return r, func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(asked)
	}
}

func TestPagesAreReadThroughTheProxyAndTheGuardStillHolds(t *testing.T) {
	r, asked := behindProxy(t, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if to := req.FormValue("to"); to != "" {
			http.Redirect(w, req, to, http.StatusFound)
			return
		}
		w.Header().Set("Content-Type", "text/html")
		_, _ = w.Write([]byte("<p>Tides turn."))
	}))
	for _, link := range []string{"https://example.com/a", "http://example.com/b", "https://unresolved.example.com/"} {
		if doc, err := r.Page(t.Context(), link, false); err != nil || doc.Text() != "Tides turn." {
			t.Errorf("Page(%s) = %q, %v", link, doc.Text(), err)
		}
	}
	for link, why := range map[string]reason{
		"http://10.0.0.7/":                         errPrivate,
		"http://167772167/":                        errPrivate,
		"http://127.0.0.1/":                        errPrivate,
		"https://inside.example.com/":              errPrivate,
		"https://intranet/":                        errPrivate,
		"https://wiki.internal/":                   errPrivate,
		"https://example.com/?to=http://10.0.0.7/": errPrivate,
		"https://unresolved.example.com:6379/":     errPort,
		"https://example.org/":                     errProxy,
	} {
		_, err := r.Page(t.Context(), link, false)
		wantRefusal(t, err, why)
	}
	want := []string{"CONNECT example.com:443", "CONNECT example.org:443", "CONNECT unresolved.example.com:443"}
	if got := slices.Compact(slices.Sorted(slices.Values(asked()))); !slices.Equal(got, want) {
		t.Errorf("the proxy was asked for %q", got)
	}
}

// A slowSite asks for 15 s between pages. It answers in memory, so that a test runs on synctest's clock.
type slowSite struct {
	mu     sync.Mutex
	visits []time.Time
}

func (s *slowSite) RoundTrip(req *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	switch {
	case req.URL.Path == "/robots.txt":
		_, _ = w.WriteString("User-agent: other\nCrawl-delay: soon\nDisallow: /\nUser-agent: *\nCrawl-delay: 15 # seconds\n")
	case req.URL.RawQuery == "":
		s.mu.Lock()
		s.visits = append(s.visits, time.Now())
		s.mu.Unlock()
		http.Redirect(w, req, req.URL.Path+"?v=2", http.StatusFound)
	default:
		_, _ = w.WriteString("<p>Tides turn.")
	}
	resp := w.Result()
	resp.Request = req
	return resp, nil
}

func TestACrawlDelayIsKeptAndWaitedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, site := newReader(t, Config{}), &slowSite{}
		r.sites.wire = site
		var readers sync.WaitGroup
		for _, name := range strings.Fields("a b c d e f g h i j") {
			readers.Go(func() {
				if _, err := r.Page(t.Context(), "https://papers.test/"+name, false); err != nil {
					wantRefusal(t, err, errCrawlDelay)
				}
			})
		}
		readers.Wait()
		if len(site.visits) != 9 {
			t.Errorf("%d pages were read in two minutes, want 9", len(site.visits))
		}
		for i := 1; i < len(site.visits); i++ {
			if gap := site.visits[i].Sub(site.visits[i-1]); gap != 15*time.Second {
				t.Errorf("two visits were %v apart", gap)
			}
		}
	})
}

package read

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"

	"dossier/research"
)

const publicAddress = "93.184.215.14"

// A web is a Reader on a make-believe network: names resolve as the test
// says, and whatever address is dialled, the one local server answers.
type web struct {
	*Reader
	*http.ServeMux

	mu       sync.Mutex
	names    map[string][]string // any other is at publicAddress
	dialled  []string
	requests []*http.Request
}

func newWeb(t *testing.T, config Config) *web {
	w := &web{ServeMux: http.NewServeMux()}
	server := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, req *http.Request) {
		w.mu.Lock()
		w.requests = append(w.requests, req)
		w.mu.Unlock()
		w.ServeHTTP(rw, req)
	}))
	t.Cleanup(server.Close)
	w.Reader = newReader(t, config)
	w.guard.lookup = func(_ context.Context, _, host string) (ips []netip.Addr, _ error) {
		for _, address := range w.names[host] {
			ips = append(ips, netip.MustParseAddr(address))
		}
		if ips == nil {
			ips = append(ips, netip.MustParseAddr(publicAddress))
		}
		return ips, nil
	}
	w.guard.dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		w.mu.Lock()
		w.dialled = append(w.dialled, address)
		w.mu.Unlock()
		return new(net.Dialer).DialContext(ctx, network, server.Listener.Addr().String())
	}
	w.serve("/tides", "text/html", "<p>Tides turn.")
	w.HandleFunc("/go", func(rw http.ResponseWriter, req *http.Request) {
		http.SetCookie(rw, &http.Cookie{Name: "visitor", Value: "1"})
		http.Redirect(rw, req, req.FormValue("to"), http.StatusFound)
	})
	return w
}

func (w *web) serve(path, contentType, body string) {
	w.HandleFunc(path, func(rw http.ResponseWriter, _ *http.Request) {
		rw.Header().Set("Content-Type", contentType)
		_, _ = rw.Write([]byte(body))
	})
}

func (w *web) hits(path string) (n int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, req := range w.requests {
		if req.URL.Path == path {
			n++
		}
	}
	return n
}

func (w *web) wantText(t *testing.T, link, want string) {
	t.Helper()
	if doc, err := w.Page(t.Context(), link, false); err != nil || doc.Text() != want {
		t.Errorf("Page(%s) = %q, %v; want %q", link, doc.Text(), err, want)
	}
}

func (w *web) wantRefusal(t *testing.T, link string, why reason) {
	t.Helper()
	_, err := w.Page(t.Context(), link, false)
	wantRefusal(t, err, why)
}

func (w *web) wantOnlyPublicDials(t *testing.T) {
	t.Helper()
	if i := slices.IndexFunc(w.dialled, func(address string) bool { return address != publicAddress+":80" }); i >= 0 {
		t.Errorf("dialled %s", w.dialled[i])
	}
}

func TestPrivateAddressesAreNeverDialled(t *testing.T) {
	for _, address := range []string{
		"127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "100.100.100.200", "169.254.169.254", "168.63.129.16",
		"::1", "::", "fe80::1", "fd00:ec2::254", "::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::",
	} {
		t.Run(address, func(t *testing.T) {
			w := newWeb(t, Config{})
			w.names = map[string][]string{"inside.test": {address}, "both.test": {address, publicAddress}}
			literal := "http://" + net.JoinHostPort(address, "80") + "/tides"
			for _, link := range []string{literal, "http://inside.test/tides", "http://a.test/go?to=" + literal, "http://a.test/go?to=http://inside.test/tides"} {
				w.wantRefusal(t, link, errPrivate)
			}
			w.wantText(t, "http://both.test/tides", "Tides turn.")
			w.wantOnlyPublicDials(t)
		})
	}
}

func TestRobotsTxtCannotLeadToAPrivateAddress(t *testing.T) {
	w := newWeb(t, Config{})
	w.Handle("/robots.txt", http.RedirectHandler("http://10.0.0.1/tides", http.StatusFound))
	w.wantRefusal(t, "http://a.test/tides", errPrivate)
	w.wantOnlyPublicDials(t)
}

func TestOnlyWebLinksAreFollowed(t *testing.T) {
	w := newWeb(t, Config{})
	for link, why := range map[string]reason{
		"file:///notes.txt": errScheme, "ftp://a.test/a": errScheme, "http://a.test/go?to=file:///notes.txt": errScheme,
		"a.test/tides": errLink, "http:///tides": errLink, "http://a.test:6379/": errPort,
		"http://me:secret@a.test/tides": errCredentials, "http://me:secret@a b/": errLink,
	} {
		_, err := w.Page(t.Context(), link, false)
		if wantRefusal(t, err, why); err != nil && strings.Contains(err.Error(), "secret") {
			t.Errorf("the error shows a password: %v", err)
		}
	}
	w.wantOnlyPublicDials(t)
}

func TestAllowedHostsAreReachedOnAnyPortAndNoOthers(t *testing.T) {
	w := newWeb(t, Config{AllowHosts: []string{" Wiki.Test. ", "10.1.0.0/16", "[fd00::1]", ""}})
	w.names = map[string][]string{"wiki.test": {"192.168.1.1"}, "sub.wiki.test": {"192.168.1.1"}, "in-range.test": {"10.1.2.3"}}
	for _, host := range []string{"wiki.test:3000", "in-range.test", "10.1.9.9:81", "[fd00::1]:81"} {
		w.wantText(t, "http://"+host+"/tides", "Tides turn.")
	}
	for _, link := range []string{"http://sub.wiki.test/tides", "http://10.2.0.1/tides", "http://wiki.test/go?to=http://192.168.1.1/tides"} {
		w.wantRefusal(t, link, errPrivate)
	}
}

func TestAMistypedAllowedHostIsNamed(t *testing.T) {
	for _, entry := range []string{"http://wiki.test", "wiki.test:8080", "10.0.0.0/33", "*.test"} {
		_, err := New(Config{AllowHosts: []string{entry}})
		if p := research.ProblemOf(err); p.Cause != research.CauseInput || !strings.Contains(p.Detail, entry) {
			t.Errorf("New with %q: %v", entry, err)
		}
	}
}

func TestTheEnvironmentCannotWeakenTheReader(t *testing.T) {
	for name, value := range map[string]string{
		"HTTP_PROXY": "http://" + publicAddress + ":8080", "COLLY_IGNORE_ROBOTSTXT": "yes", "COLLY_USER_AGENT": "Other",
		"COLLY_MAX_BODY_SIZE": "5", "COLLY_CACHE_DIR": t.TempDir(), "COLLY_DISALLOWED_DOMAINS": "a.test",
	} {
		t.Setenv(name, value)
	}
	w := newWeb(t, Config{UserAgent: "Dossier/1"})
	w.serve("/robots.txt", "text/plain", "User-agent: *\nDisallow: /closed")
	w.wantText(t, "http://a.test/go?to=/tides", "Tides turn.")
	w.wantRefusal(t, "http://a.test/closed", errRobots)
	w.wantRefusal(t, "http://10.0.0.1/tides", errPrivate)
	w.wantOnlyPublicDials(t)
	for _, req := range w.requests {
		if req.UserAgent() != "Dossier/1" || req.Header.Get("Cookie") != "" || req.Referer() != "" {
			t.Errorf("%s was sent %v", req.URL, req.Header)
		}
	}
}

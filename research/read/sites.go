package read

import (
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"github.com/temoto/robotstxt"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"dossier/research"
)

const (
	// One host gets about what a person's browser would ask of it.
	hostConcurrency = 4
	hostInterval    = 100 * time.Millisecond
	hostBurst       = 10
	// siteMemory is how long a site's robots.txt is trusted, and an idle site remembered.
	siteMemory = time.Hour
	// A site that says "too many requests" is left alone for as long as it asks, within these bounds.
	minPause, maxPause = 5 * time.Second, 10 * time.Minute
)

const (
	errScheme      reason = "only http and https links are read"
	errCredentials reason = "it holds a user name or password; give a link without one"
	errDomain      reason = "the operator's domain rules do not allow its site"
	errThrottled   reason = "the site asks us to slow down (HTTP 429); try again later"
)

// sites applies the rules of conduct. It is a RoundTripper because every
// redirect passes through there, whereas colly looks at the first address alone.
type sites struct {
	wire      http.RoundTripper
	userAgent string
	permit    func(host string) bool
	shared    research.SharedState // may be nil

	mu    sync.Mutex
	known map[string]*site // by scheme, host and port
	swept time.Time
}

type site struct {
	slots *semaphore.Weighted
	pace  *rate.Limiter

	used, pausedUntil time.Time // under sites.mu

	asking    *semaphore.Weighted // a lock on the three below, which a context can give up waiting for
	robots    *robotstxt.RobotsData
	robotsAt  time.Time
	nextVisit time.Time // by its Crawl-delay
}

func newSites(wire http.RoundTripper, config Config) *sites {
	return &sites{wire: wire, userAgent: config.UserAgent, permit: config.Permit, shared: config.SharedState, known: map[string]*site{}}
}

// admit checks all that can be told from an address without the network.
func (s *sites) admit(u *url.URL) error {
	switch {
	case u.Scheme != "http" && u.Scheme != "https":
		return errScheme
	case u.Hostname() == "":
		return errLink
	case u.User != nil:
		return errCredentials
	case !s.permit(hostName(u.Hostname())):
		return errDomain
	}
	return nil
}

func (s *sites) RoundTrip(req *http.Request) (*http.Response, error) {
	if err := s.admit(req.URL); err != nil {
		return nil, err
	}
	site, paused := s.site(req.URL)
	if paused {
		return nil, errThrottled
	}
	if err := s.obeyRobots(req, site); err != nil {
		return nil, err
	}
	release, err := take(req.Context(), site.slots, 1)
	if err != nil {
		return nil, err
	}
	release = sync.OnceFunc(release)
	if site.pace.Wait(req.Context()) != nil {
		release()
		return nil, errSlow
	}
	resp, err := s.wire.RoundTrip(req)
	if err != nil {
		release()
		return nil, err
	}
	if resp.StatusCode == http.StatusTooManyRequests {
		seconds, _ := strconv.ParseInt(resp.Header.Get("Retry-After"), 10, 32)
		s.mu.Lock()
		site.pausedUntil = time.Now().Add(min(max(time.Duration(seconds)*time.Second, minPause), maxPause))
		s.mu.Unlock()
	}
	// The transport has undone gzip by now, so this counts real bytes; and unlike colly's cap, it fails rather than cuts.
	limit := formatOfType(resp.Header.Get("Content-Type"), req.URL.Path).maxBytes()
	resp.Body = heldBody{http.MaxBytesReader(nil, resp.Body, int64(limit)), release}
	return resp, nil
}

// site returns the state of u's site, and whether it has asked for a pause.
func (s *sites) site(u *url.URL) (_ *site, paused bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	if now.Sub(s.swept) > siteMemory {
		maps.DeleteFunc(s.known, func(_ string, old *site) bool { return now.Sub(old.used) > siteMemory })
		s.swept = now
	}
	key := u.Scheme + "://" + hostName(u.Hostname()) + ":" + u.Port()
	found := s.known[key]
	if found == nil {
		found = &site{
			slots:  semaphore.NewWeighted(hostConcurrency),
			asking: semaphore.NewWeighted(1),
			pace:   rate.NewLimiter(rate.Every(hostInterval), hostBurst),
		}
		s.known[key] = found
	}
	found.used = now
	return found, now.Before(found.pausedUntil)
}

// A heldBody keeps its site's slot until it is closed.
type heldBody struct {
	io.ReadCloser
	release func()
}

func (b heldBody) Close() error {
	defer b.release()
	return b.ReadCloser.Close()
}

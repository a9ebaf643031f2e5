package read

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/temoto/robotstxt"
)

// maxRobotsBytes is the least that RFC 9309 asks a crawler to read.
const maxRobotsBytes = 500 << 10

const (
	errRobots     reason = "the site's robots.txt does not allow reading it; save the page and attach it"
	errCrawlDelay reason = "the site's robots.txt asks for long pauses between pages; try again later, or save the page and attach it"
	errRobotsDown reason = "the site's robots.txt answers with a server error, so the site may not be read; try again later"
)

// tooSoon is how much longer a site's Crawl-delay keeps us away.
type tooSoon time.Duration

func (t tooSoon) Error() string { return "the site may be visited in " + time.Duration(t).String() }

func (s *sites) obeyRobots(req *http.Request, site *site) error {
	ctx := req.Context()
	u := req.URL
	if err := site.asking.Acquire(ctx, 1); err != nil {
		return err
	}
	defer site.asking.Release(1)
	if time.Since(site.robotsAt) > siteMemory {
		robots, err := s.fetchRobots(ctx, u)
		if err != nil {
			return err
		}
		site.robots = robots
		site.robotsAt = time.Now()
	}
	// Sites write paths outside ASCII both ways.
	if !site.robots.TestAgent(u.RequestURI(), s.userAgent) || beyondASCII(u.Path) && !site.robots.TestAgent(u.Path, s.userAgent) {
		return errRobots
	}
	if req.Response != nil && req.Response.Request.URL.Hostname() == u.Hostname() {
		return nil // a site's own redirect is part of the same visit
	}
	return s.keepDelay(ctx, site, hostName(u.Hostname()))
}

// keepDelay takes the site's next turn, for all replicas, or returns tooSoon.
func (s *sites) keepDelay(ctx context.Context, site *site, host string) error {
	delay := site.robots.FindGroup(s.userAgent).CrawlDelay
	if delay <= 0 {
		return nil
	}
	wait := time.Until(site.nextVisit)
	if wait <= 0 && s.shared != nil {
		ctx, cancel := context.WithTimeout(ctx, cacheTimeout)
		defer cancel()
		wait, _ = s.shared.Take(ctx, "crawl/"+host, delay, 1) // with the store down, each replica keeps the delay by itself
	}
	if wait > 0 {
		return tooSoon(wait)
	}
	site.nextVisit = time.Now().Add(delay)
	return nil
}

func beyondASCII(path string) bool {
	return strings.ContainsFunc(path, func(r rune) bool { return r > '~' })
}

// fetchRobots follows RFC 9309: a missing file allows everything, and a failing server nothing.
func (s *sites) fetchRobots(ctx context.Context, page *url.URL) (*robotstxt.RobotsData, error) {
	address := url.URL{Scheme: page.Scheme, Host: page.Host, Path: "/robots.txt"}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("User-Agent", s.userAgent)
	client := http.Client{Transport: s.wire, CheckRedirect: func(req *http.Request, via []*http.Request) error {
		if len(via) > 5 || s.admit(req.URL) != nil {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	resp, err := client.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	switch {
	case resp.StatusCode == http.StatusTooManyRequests:
		return nil, errThrottled
	case resp.StatusCode >= 500:
		return nil, errRobotsDown
	case resp.StatusCode >= 300:
		return robotstxt.FromString("")
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxRobotsBytes))
	if err != nil {
		return nil, err
	}
	robots, err := robotstxt.FromString(rulesIn(string(body)))
	if err != nil {
		return nil, errRobots
	}
	return robots, nil
}

var seconds = regexp.MustCompile(`^\d{1,6}(\.\d+)?`)

// rulesIn keeps the lines that are rules. The parser rejects a whole file for one stray line.
func rulesIn(file string) string {
	var rules strings.Builder
	for line := range strings.FieldsFuncSeq(strings.TrimPrefix(file, "\uFEFF"), func(r rune) bool { return r == '\n' || r == '\r' }) {
		name, value, _ := strings.Cut(line, ":")
		name = strings.ToLower(strings.TrimSpace(name))
		value = strings.ToValidUTF8(strings.TrimSpace(value), "")
		if name == "crawl-delay" {
			value = seconds.FindString(value)
		}
		isRule := name == "allow" || name == "disallow" || name == "crawl-delay" && value != ""
		if name == "user-agent" || rules.Len() > 0 && isRule {
			rules.WriteString(name + ": " + value + "\n")
		}
	}
	return rules.String()
}

package read

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/temoto/robotstxt"
)

// maxRobotsBytes is the least that RFC 9309 asks a crawler to read.
const maxRobotsBytes = 500 << 10

const (
	errRobots     reason = "the site's robots.txt does not allow reading it; save the page and attach it"
	errRobotsDown reason = "the site's robots.txt answers with a server error, so the site may not be read; try again later"
)

func (s *sites) obeyRobots(ctx context.Context, site *site, u *url.URL) error {
	if err := acquire(ctx, site.asking); err != nil {
		return err
	}
	defer func() { <-site.asking }()
	if time.Since(site.robotsAt) > siteMemory {
		robots, err := s.fetchRobots(ctx, u)
		if err != nil {
			return err
		}
		site.robots, site.robotsAt = robots, time.Now()
	}
	// Sites write paths outside ASCII both ways.
	if !site.robots.TestAgent(u.RequestURI(), s.userAgent) || beyondASCII(u.Path) && !site.robots.TestAgent(u.Path, s.userAgent) {
		return errRobots
	}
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

// rulesIn keeps the lines that are rules. The parser rejects a whole file for one stray line.
func rulesIn(file string) string {
	var rules strings.Builder
	for line := range strings.FieldsFuncSeq(strings.TrimPrefix(file, "\uFEFF"), func(r rune) bool { return r == '\n' || r == '\r' }) {
		name, value, _ := strings.Cut(line, ":")
		name = strings.ToLower(strings.TrimSpace(name))
		if name == "user-agent" || rules.Len() > 0 && (name == "allow" || name == "disallow") {
			rules.WriteString(name + ": " + strings.ToValidUTF8(strings.TrimSpace(value), "") + "\n")
		}
	}
	return rules.String()
}

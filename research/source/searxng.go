package source

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"time"

	"dossier/research"
	"dossier/research/provider"
)

// searxngQueryChars is within what the engines behind it accept.
const searxngQueryChars = 400

type searxng struct{ service }

func newSearXNG(s service) (finder, error) {
	// It passes each search on to public engines, which answer a burst from one address with a CAPTCHA.
	atOnce := cmp.Or(s.config.Concurrency, 4)
	s = s.connect(provider.Policy{Concurrency: atOnce, Burst: atOnce, Interval: 2 * time.Second / time.Duration(atOnce), Hopeless: blocks})
	return web{s, searxng{s}.search}, nil
}

// search reads the first page of results, which holds twenty or more.
func (s searxng) search(ctx context.Context, r request) ([]hit, error) {
	asked := url.Values{"q": {r.siteQuery(searxngQueryChars)}, "format": {"json"}, "language": {r.Language}}
	if r.timeRange() != "" {
		asked.Set("time_range", r.timeRange())
	}
	reply, err := s.get(ctx, r, endpoint(s.url, "/search"), asked)
	if err != nil {
		return nil, err
	}
	switch reply.status {
	case http.StatusForbidden:
		return nil, s.problem(research.CauseBlocked, "it refuses JSON; add json to search.formats in its settings.yml")
	case http.StatusTooManyRequests:
		return nil, s.problem(research.CauseBlocked, "its limiter refuses API calls; add this host to its pass_ip list")
	}
	var found struct {
		Results []struct{ URL, Title, Content, PublishedDate string }
		// Each is an engine's name, and why it failed.
		Unresponsive [][]string `json:"unresponsive_engines"`
	}
	if err := s.decode(reply, &found); err != nil {
		return nil, err
	}
	if found.Results == nil {
		return nil, s.garbled()
	}
	if len(found.Results) == 0 && len(found.Unresponsive) > 0 {
		return nil, s.problem(research.CauseUnreachable, "the engines behind it did not answer")
	}
	var hits []hit
	for _, result := range found.Results {
		hits = append(hits, hit{url: result.URL, title: result.Title, date: result.PublishedDate, snippet: result.Content})
	}
	return hits, nil
}

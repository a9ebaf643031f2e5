package source

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"dossier/research"
	"dossier/research/provider"
)

// Tavily's limits, and its own statuses for an account that is used up.
const (
	tavilyQueryChars = 400
	tavilyIncluded   = 300
	tavilyExcluded   = 150

	statusPlanLimit       = 432
	statusPayAsYouGoLimit = 433
)

// tavilyCredit is the list price, in dollars, of the one credit that a basic search takes.
const tavilyCredit = 0.008

type tavily struct{ service }

func newTavily(s service) (finder, error) {
	if s.config.TavilyKey == "" {
		return nil, badInput("The source tavily needs a key. Set TAVILY_API_KEY.")
	}
	s = s.connect(provider.Policy{Timeout: 30 * time.Second}) // it fetches the pages before it replies
	return web{s, tavily{s}.search}, nil
}

func (t tavily) search(ctx context.Context, r request) ([]hit, error) {
	asked := struct {
		Query      string   `json:"query"`
		Depth      string   `json:"search_depth"`
		MaxResults int      `json:"max_results"`
		RawContent string   `json:"include_raw_content"`
		Dates      bool     `json:"include_published_date"`
		Since      string   `json:"start_date,omitempty"`
		Include    []string `json:"include_domains,omitempty"`
		Exclude    []string `json:"exclude_domains,omitempty"`
	}{
		Query:      join(strings.Fields(r.Text), " ", tavilyQueryChars),
		Depth:      "basic", // one credit, however many results
		MaxResults: r.hits,
		RawContent: "markdown",
		Dates:      true,
		Since:      r.Since,
		Exclude:    r.rules.deny[:min(len(r.rules.deny), tavilyExcluded)],
	}
	if within := r.within(); len(within) <= tavilyIncluded {
		asked.Include = within
	}
	body, err := json.Marshal(asked)
	if err != nil {
		return nil, err
	}
	header := http.Header{"Authorization": {"Bearer " + t.config.TavilyKey}, "Content-Type": {"application/json"}}
	reply, err := t.send(ctx, r, http.MethodPost, endpoint(t.url, "/search"), bytes.NewReader(body), header)
	if err != nil {
		return nil, err
	}
	if reply.status == statusPlanLimit || reply.status == statusPayAsYouGoLimit {
		return nil, t.problem(research.CauseQuota, "the plan's credits are used up")
	}
	var found struct {
		Results []struct {
			URL, Title, Content string
			Raw                 string `json:"raw_content"`
			Published           string `json:"published_date"`
		}
	}
	if err := t.decode(reply, &found); err != nil {
		return nil, err
	}
	if found.Results == nil {
		return nil, t.garbled()
	}
	var hits []hit
	for _, result := range found.Results {
		hits = append(hits, hit{result.URL, result.Title, result.Published, result.Content, result.Raw})
	}
	return hits, nil
}

// endpoint adds a path to a base URL, unless the operator already did.
func endpoint(base, path string) string {
	return strings.TrimSuffix(strings.TrimRight(base, "/"), path) + path
}

package source

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/PuerkitoBio/goquery"

	"dossier/research"
	"dossier/research/provider"
)

const (
	duckQueryChars = 499
	// duckRest is how long we stay away after a block. Asking again prolongs it.
	duckRest = 10 * time.Minute
)

// duckduckgo fills in a web form, for want of an API: slowly, and only the first page.
type duckduckgo struct {
	service
	blockedUntil atomic.Int64 // in Unix seconds
}

func newDuckDuckGo(s service) (finder, error) {
	s = s.connect(provider.Policy{Concurrency: 1, Attempts: 2, Interval: 3 * time.Second, Burst: 3, Hopeless: blocks})
	return web{s, (&duckduckgo{service: s}).search}, nil
}

func (d *duckduckgo) search(ctx context.Context, r request) ([]hit, error) {
	blocked := d.problem(research.CauseBlocked, "it asks for proof that a person is searching")
	if time.Now().Unix() < d.blockedUntil.Load() {
		return nil, blocked
	}
	form := url.Values{"q": {r.siteQuery(duckQueryChars)}, "b": {""}, "kl": {"wt-wt"}}
	if r.timeRange() != "" {
		form.Set("df", r.timeRange()[:1]) // It takes d, w, m or y.
	}
	header := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "Accept-Language": {r.Language}}
	reply, err := d.send(ctx, r, http.MethodPost, d.url, strings.NewReader(form.Encode()), header)
	if err != nil {
		return nil, err
	}
	results, err := goquery.NewDocumentFromReader(reply.body)
	if err != nil {
		return nil, d.garbled()
	}
	if reply.status == http.StatusAccepted || results.Find("form#challenge-form").Length() > 0 {
		d.blockedUntil.Store(time.Now().Add(duckRest).Unix())
		return nil, blocked
	}
	if err := d.refusal(reply); err != nil {
		return nil, err
	}
	if results.Find("#links, .no-results").Length() == 0 {
		return nil, d.garbled()
	}
	var hits []hit
	for _, result := range results.Find("#links .web-result").EachIter() { // adverts lack this class
		link := result.Find("h2 a")
		address := link.AttrOr("href", "")
		if redirect, err := url.Parse(address); err == nil {
			address = cmp.Or(redirect.Query().Get("uddg"), address)
		}
		hits = append(hits, hit{url: address, title: link.Text(), snippet: oneLine(result.Find(".result__snippet").Text())})
	}
	return hits, nil
}

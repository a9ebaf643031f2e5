package source

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/provider"
	"dossier/research/read"
)

// A service is what every public provider is built on.
type service struct {
	name, title, url string
	price            float64 // dollars for one search
	config           Config
	recent           *pageCache
	client           *http.Client
}

// connect gives the service a client that follows p.
func (s service) connect(p provider.Policy) service {
	p.Name = s.title
	p.SharedState = s.config.SharedState
	p.Network = s.config.Network
	// A turn of four interviews makes a dozen searches at once.
	p.Concurrency = cmp.Or(p.Concurrency, s.config.Concurrency, 16)
	p.Timeout = cmp.Or(p.Timeout, 15*time.Second)
	s.client = provider.NewClient(p)
	return s
}

// blocks is the Hopeless of a provider whose 429 is a ban, which lasts far longer than a search can wait.
func blocks(status int, _ []byte) bool { return status == http.StatusTooManyRequests }

// A reply is a provider's response.
type reply struct {
	status int
	header http.Header
	body   io.Reader // already in memory
}

func (s service) get(ctx context.Context, r request, address string, parameters url.Values) (reply, error) {
	separator := "?"
	if strings.Contains(address, "?") {
		separator = "&"
	}
	return s.send(ctx, r, http.MethodGet, address+separator+parameters.Encode(), nil, http.Header{})
}

// send makes a request. Its errors leave out the address, which holds the query.
func (s service) send(ctx context.Context, r request, method, address string, body io.Reader, header http.Header) (reply, error) {
	if r.impatient {
		ctx = provider.Impatient(ctx)
	}
	if r.Optional {
		ctx = provider.Optional(ctx)
	}
	req, err := http.NewRequestWithContext(ctx, method, address, body)
	if err != nil {
		return reply{}, s.problem(research.CauseUnreachable, "its address is not valid")
	}
	req.Header = header
	req.Header.Set("User-Agent", UserAgent(s.config.Version, s.config.Contact))
	resp, err := s.client.Do(req)
	switch problem, explained := errors.AsType[*research.Problem](err); {
	case explained:
		return reply{}, problem
	case errors.Is(err, provider.ErrRationed):
		return reply{}, provider.ErrRationed
	case err != nil:
		return reply{}, cmp.Or(ctx.Err(), s.problem(research.CauseUnreachable, "its redirects lead nowhere"))
	}
	defer resp.Body.Close()
	return reply{resp.StatusCode, resp.Header, resp.Body}, nil
}

func (s service) problem(cause research.Cause, detail string) error {
	return &research.Problem{Cause: cause, Subject: s.title, Detail: detail}
}

// refusal explains a status other than 200. It never quotes the body, which may repeat a query or a key.
func (s service) refusal(r reply) error {
	detail := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", r.status, http.StatusText(r.status)))
	switch r.status {
	case http.StatusOK:
		return nil
	case http.StatusUnauthorized:
		return s.problem(research.CauseKey, detail)
	case http.StatusForbidden, http.StatusTooManyRequests:
		return s.problem(research.CauseBlocked, detail)
	}
	return s.problem(research.CauseUnreachable, detail)
}

func (s service) decode(r reply, into any) error {
	if err := s.refusal(r); err != nil {
		return err
	}
	if json.NewDecoder(r.body).Decode(into) != nil {
		return s.garbled()
	}
	return nil
}

func (s service) garbled() error {
	return s.problem(research.CauseUnreachable, "its reply holds no search results; check "+kind{name: s.name}.setting())
}

// A hit is a web search's result.
type hit struct {
	url, title, date string
	snippet          string
	text             string // the whole page as Markdown, if the provider sent it
}

// A web finder searches other people's sites, and reads the pages that it finds.
type web struct {
	service
	search func(context.Context, request) ([]hit, error)
}

func (w web) find(ctx context.Context, r request) ([]*page, error) {
	return w.recent.searches.load(ctx, r.key(w.name), r, func() ([]*page, error) {
		found, err := w.payAndSearch(ctx, r)
		if err != nil || r.probe {
			return nil, err
		}
		var hits []hit
		for _, h := range found {
			h.url = canonical(h.url)
			if len(hits) < r.hits && r.permitURL(h.url) {
				hits = append(hits, h)
			}
		}
		pages := make([]*page, len(hits))
		each(len(hits), func(i int) { pages[i] = w.read(ctx, r, hits[i]) })
		return pages, nil
	})
}

// payAndSearch charges the run for a search that has a price. A search that is refused costs nothing.
func (w web) payAndSearch(ctx context.Context, r request) ([]hit, error) {
	if w.price == 0 {
		return w.search(ctx, r)
	}
	cost := research.Usage{PaidSearches: 1, USD: w.price}
	settle, err := research.AccountOf(ctx).Reserve(ctx, cost)
	if err != nil {
		return nil, unpaid{err}
	}
	hits, err := w.search(ctx, r)
	if err != nil {
		cost = research.Usage{}
	}
	settle(cost)
	return hits, err
}

// unpaid is a run's refusal to pay for a search. It is no fault of the provider, and says nothing about other runs.
type unpaid struct{ error }

func (u unpaid) Unwrap() error { return u.error }

func isUnpaid(err error) bool {
	_, ok := errors.AsType[unpaid](err)
	return ok
}

// read returns the most that can be had of a hit in good time, which may be nothing.
func (w web) read(ctx context.Context, r request, h hit) *page {
	source := evidence.Source{URL: h.url, Title: cmp.Or(oneLine(h.title), h.url), Date: day(h.date), Provider: w.name}
	if h.text != "" {
		if p := w.recent.cut(ctx, source, h.text, read.Text); p != nil {
			return p
		}
	}
	if p := w.recent.fetch(ctx, source, r.Fresh); p != nil {
		return p
	}
	return w.recent.cut(ctx, source, h.snippet, read.Text)
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// day returns the YYYY-MM-DD of an ISO 8601 or HTTP date, or "".
func day(date string) string {
	t, err := time.Parse(time.DateOnly, date[:min(len(date), len(time.DateOnly))])
	if err != nil {
		if t, err = http.ParseTime(date); err != nil {
			return ""
		}
	}
	return t.Format(time.DateOnly)
}

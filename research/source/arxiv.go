package source

import (
	"context"
	"encoding/xml"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/provider"
)

// arxivPapers is how many of a search's papers are read in full.
const arxivPapers = 2

type arxiv struct{ service }

func newArxiv(s service) (finder, error) {
	// Its terms of use allow one request every three seconds, on one connection.
	return arxiv{s.connect(provider.Policy{Concurrency: 1, Interval: 3 * time.Second, Burst: 1})}, nil
}

type paper struct {
	ID      string `xml:"id"` // the address of its abstract
	Title   string `xml:"title"`
	Updated string `xml:"updated"`
	Summary string `xml:"summary"`
}

var (
	paperVersion = regexp.MustCompile(`v\d+$`)
	latinWord    = regexp.MustCompile(`^[\p{Latin}\d]+$`)
)

func (a arxiv) site(string) string { return strings.TrimPrefix(webURL(a.url).Hostname(), "export.") }

func (a arxiv) find(ctx context.Context, r request) ([]*page, error) {
	query := arxivQuery(r)
	if query == "" {
		return nil, nil
	}
	if r.Since != "" {
		period := strings.ReplaceAll(r.Since, "-", "") + "0000 TO " + time.Now().UTC().Format("20060102") + "2359"
		query = "(" + query + ") AND submittedDate:[" + period + "]"
	}
	pages, err := a.recent.searches.load(ctx, r.key(a.name), r, func() (pages []*page, err error) {
		papers, err := a.query(ctx, r, url.Values{"search_query": {query}, "sortBy": {"relevance"}, "max_results": {strconv.Itoa(r.hits)}})
		for _, p := range papers {
			pages = append(pages, a.recent.cut(ctx, a.source(p), p.Summary, abstract))
		}
		return r.permitted(pages), err
	})
	if err != nil || r.probe {
		return nil, err
	}
	pages = slices.Clone(pages)
	each(min(len(pages), arxivPapers), func(i int) {
		source := pages[i].source
		source.URL = strings.Replace(source.URL, "/abs/", "/pdf/", 1)
		if whole := a.recent.fetch(ctx, source, r.Fresh); whole != nil {
			pages[i] = whole
		}
	})
	return pages, nil
}

// arxivQuery is empty for a query with no word in Latin letters: the abstracts are in English.
func arxivQuery(r request) string {
	var terms []string
	for _, keyword := range r.keywords() {
		for word := range strings.FieldsFuncSeq(keyword, func(c rune) bool { return !latinWord.MatchString(string(c)) }) {
			terms = append(terms, "all:"+word)
		}
	}
	// Few abstracts hold every one of many words.
	if len(terms) > 3 {
		return join(terms, " OR ", 400)
	}
	return strings.Join(terms, " AND ")
}

func (a arxiv) query(ctx context.Context, r request, parameters url.Values) ([]paper, error) {
	return sharedResult(ctx, a.config.SharedState, evidence.Hash(a.url, parameters.Encode()), r.Fresh, func() ([]paper, error) {
		reply, err := a.get(ctx, r, a.url, parameters)
		if err != nil {
			return nil, err
		}
		if err := a.refusal(reply); err != nil {
			return nil, err
		}
		var feed struct {
			XMLName xml.Name `xml:"feed"`
			Total   int      `xml:"totalResults"`
			Papers  []paper  `xml:"entry"`
		}
		switch {
		case xml.NewDecoder(reply.body).Decode(&feed) != nil:
			return nil, a.garbled()
		case len(feed.Papers) == 0 && feed.Total > 0:
			return nil, a.problem(research.CauseUnreachable, "it counted results but sent none")
		case len(feed.Papers) == 1 && strings.Contains(feed.Papers[0].ID, "/api/errors"):
			return nil, a.problem(research.CauseUnreachable, "it refused the query")
		}
		return feed.Papers, nil
	})
}

// source leaves out the paper's version, so that a revised paper is the same source.
func (a arxiv) source(p paper) evidence.Source {
	link := strings.Replace(paperVersion.ReplaceAllString(strings.TrimSpace(p.ID), ""), "http://arxiv.org/", "https://arxiv.org/", 1)
	return evidence.Source{URL: link, Title: oneLine(p.Title), Date: day(p.Updated), Provider: a.name}
}

func abstract(source evidence.Source, summary string) evidence.Document {
	return evidence.Document{Source: source, Blocks: []evidence.Block{{Text: oneLine(summary)}}}
}

// reread never says that a paper is gone: arXiv removes none, but at times sends an empty feed.
func (a arxiv) reread(ctx context.Context, s evidence.Source) (evidence.Document, error) {
	_, id, isAbstract := strings.Cut(s.URL, "/abs/")
	if !isAbstract {
		return a.recent.reread(ctx, s)
	}
	papers, err := a.query(ctx, afresh, url.Values{"id_list": {id}})
	if err != nil {
		return evidence.Document{}, err
	}
	if len(papers) == 0 {
		return evidence.Document{}, unreadable(s.URL, "arXiv did not send it")
	}
	return abstract(a.source(papers[0]), papers[0].Summary), nil
}

package source

import (
	"context"
	"net/url"
	"slices"

	"github.com/samber/lo"

	"dossier/research/evidence"
)

const (
	// A search follows at most followedLinks from each of its followedPages best pages.
	followedPages, followedLinks = 2, 2
	// aptLink is the share of a link's words that must be among those wanted.
	aptLink = 0.5
)

// follow reads the pages that the best passages' pages link to, where a link's own words match the request.
// Code picks the links and stays on each page's site, so that no page's text can send a run elsewhere.
func (l *Library) follow(ctx context.Context, r request, best []evidence.Passage, inHand []*page) answer {
	sources := lo.Uniq(lo.Map(best, func(p evidence.Passage, _ int) evidence.Source { return p.Source }))
	sources = lo.Take(lo.Filter(sources, func(s evidence.Source, _ int) bool { return l.isWebSearch(s.Provider) }), followedPages)
	linked := make([][]*page, len(sources))
	each(len(sources), func(i int) {
		links := lo.Take(r.aptLinks(l.linksFrom(ctx, sources[i]), inHand), followedLinks)
		linked[i] = make([]*page, len(links))
		each(len(links), func(k int) {
			linked[i][k] = l.recent.fetch(ctx, evidence.Source{URL: links[k].URL, Provider: sources[i].Provider}, r.Fresh)
		})
	})
	return answer{pages: r.permitted(slices.Concat(linked...)), reused: true}
}

// isWebSearch is false of a provider that has an API for its own site, whose pages are not ours to crawl.
func (l *Library) isWebSearch(provider string) bool {
	return slices.ContainsFunc(l.public, func(s source) bool {
		_, oneSite := s.finder.(publisher)
		return s.name == provider && !oneSite
	})
}

// linksFrom returns a page's links to its own site, or none if it cannot be read in good time.
func (l *Library) linksFrom(ctx context.Context, source evidence.Source) []evidence.Link {
	ctx, cancel := context.WithTimeout(ctx, pageDeadline)
	defer cancel()
	doc, _ := l.recent.reader.Page(ctx, source.URL, false)
	base, err := url.Parse(source.URL)
	if err != nil {
		return nil
	}
	return lo.FilterMap(doc.Links, func(link evidence.Link, _ int) (evidence.Link, bool) {
		target, err := base.Parse(link.URL)
		if err != nil || target.Host != base.Host {
			return link, false
		}
		link.URL = canonical(target.String())
		return link, link.URL != ""
	})
}

// aptLinks returns the links to new pages whose words match the request, best first.
func (r request) aptLinks(links []evidence.Link, inHand []*page) []evidence.Link {
	links = lo.Filter(links, func(link evidence.Link, _ int) bool {
		isNew := !slices.ContainsFunc(inHand, func(p *page) bool { return p.source.URL == link.URL })
		return isNew && evidence.Coverage(link.Text, r.wanted()) >= aptLink
	})
	texts := lo.Map(links, func(link evidence.Link, _ int) string { return link.Text })
	ranked := lo.Map(evidence.Nearest(texts, r.wanted(), len(texts)), func(i, _ int) evidence.Link { return links[i] })
	return lo.UniqBy(ranked, func(link evidence.Link) string { return link.URL })
}

package source

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/provider"
)

// Wikipedia's limits.
const (
	wikiAnonymous  = 10  // requests a minute with no contact in the User-Agent
	wikiIdentified = 200 // and with one
	wikiAtOnce     = 3
	wikiIntros     = 20 // to a request, against one whole article
	wikiQueryChars = 300
)

// wikipedia gets twenty introductions for the price of each search, and
// spends further requests on the whole text of the best articles only.
type wikipedia struct{ service }

func newWikipedia(s service) (finder, error) {
	perMinute := wikiAnonymous
	if s.config.Contact != "" {
		perMinute = wikiIdentified
	}
	policy := provider.Policy{Concurrency: wikiAtOnce, Attempts: 3, PerMinute: provider.Load{Requests: perMinute}}
	return wikipedia{s.connect(policy)}, nil
}

func (w wikipedia) address(language string) string {
	return strings.ReplaceAll(w.url, "{lang}", language)
}

func (w wikipedia) site(language string) string { return webURL(w.address(language)).Hostname() }

func (w wikipedia) find(ctx context.Context, r request) ([]*page, error) {
	if r.Entity && mayBeTitle(r.Text) {
		if pages, err := w.entity(ctx, r); err != nil || len(pages) > 0 {
			return pages, err
		}
	}
	pages, err := w.recent.searches.load(ctx, r.key(w.name), r, func() ([]*page, error) { return w.search(ctx, r) })
	if err != nil || r.probe {
		return nil, err
	}
	return w.deepen(ctx, r, pages), nil
}

// mayBeTitle spares a request for text that no article is named.
func mayBeTitle(text string) bool {
	return len(strings.Fields(text)) <= 7 && len(text) <= 255 && !strings.ContainsAny(text, "|#<>[]{}\x1f")
}

// search returns introductions. An article must hold every word, so a long
// query, or one that finds nothing, asks for any of them instead.
func (w wikipedia) search(ctx context.Context, r request) ([]*page, error) {
	const mostWords = 6
	ask := func(separator string) ([]*page, error) {
		articles, err := w.query(ctx, r, withIntros(url.Values{
			"generator": {"search"}, "gsrsearch": {join(r.keywords(), separator, wikiQueryChars)},
			"gsrnamespace": {"0"}, "gsrlimit": {strconv.Itoa(wikiIntros)},
		}))
		slices.SortStableFunc(articles, func(a, b article) int { return cmp.Compare(a.Index, b.Index) })
		return w.cut(ctx, articles), err
	}
	if words := len(r.keywords()); words <= mostWords {
		if pages, err := ask(" "); err != nil || len(pages) > 0 || words == 1 {
			return pages, err
		}
	}
	return ask(" OR ")
}

func withIntros(parameters url.Values) url.Values {
	parameters.Set("exintro", "1")
	parameters.Set("exlimit", strconv.Itoa(wikiIntros))
	return parameters
}

// entity returns the article that has the query as its title or redirects from
// it. For an ambiguous name, it returns the meanings, in the order of their list.
func (w wikipedia) entity(ctx context.Context, r request) ([]*page, error) {
	if p, ok := w.recent.pages.get(w.articleKey(r.Language, r.Text)); ok && p != nil && !r.Fresh {
		return []*page{p}, nil
	}
	pages, err := w.recent.searches.load(ctx, w.articleKey(r.Language, r.Text), r, func() ([]*page, error) {
		a, err := w.article(ctx, r, r.Text)
		if err != nil || !a.ambiguous() {
			pages := w.cut(ctx, []article{a})
			if len(pages) > 0 {
				w.recent.pages.put(w.articleKey(r.Language, a.Title), pages[0])
			}
			return pages, err
		}
		titles := a.meanings()
		if len(titles) == 0 {
			return nil, nil
		}
		articles, err := w.query(ctx, r, withIntros(url.Values{"titles": {strings.Join(titles, "|")}}))
		place := func(a article) uint { return uint(slices.Index(titles, a.Title)) } // one reached by a redirect comes last
		slices.SortStableFunc(articles, func(a, b article) int { return cmp.Compare(place(a), place(b)) })
		return w.cut(ctx, articles), err
	})
	return w.deepen(ctx, r, pages), err
}

func (w wikipedia) articleKey(language, title string) string {
	return evidence.Hash(w.address(language), title)
}

// deepen puts whole articles in the place of introductions: all that have been
// read before, and the best one or two if that takes no waiting.
func (w wikipedia) deepen(ctx context.Context, r request, pages []*page) []*page {
	best := 2
	if r.Optional {
		best = 1
	}
	pages = slices.Clone(pages)
	each(len(pages), func(i int) {
		r := r
		title := pages[i].source.Title
		key := w.articleKey(r.Language, title)
		var whole *page
		if i < best {
			r.impatient = true
			r.Optional = r.Optional || i > 0
			whole, _ = w.recent.pages.load(ctx, key, r, func() (*page, error) { // the introduction will do
				a, err := w.article(ctx, r, title)
				return w.recent.cut(ctx, w.source(a), a.Extract, wikiDocument), err
			})
		} else if !r.Fresh {
			whole, _ = w.recent.pages.get(key)
		}
		pages[i] = cmp.Or(whole, pages[i])
	})
	return pages
}

// cut returns the pages of the articles that can be evidence.
func (w wikipedia) cut(ctx context.Context, articles []article) (pages []*page) {
	for _, a := range articles {
		if a.ambiguous() {
			continue
		}
		if p := w.recent.cut(ctx, w.source(a), a.Extract, wikiDocument); p != nil {
			pages = append(pages, p)
		}
	}
	return pages
}

func (w wikipedia) source(a article) evidence.Source {
	s := evidence.Source{URL: a.FullURL, Title: a.Title, Provider: w.name}
	if len(a.Revisions) > 0 {
		s.Date = day(a.Revisions[0].Timestamp)
	}
	return s
}

func (w wikipedia) reread(ctx context.Context, s evidence.Source) (evidence.Document, error) {
	r := afresh
	// The article's address has its language where the API's has {lang}.
	before, _, _ := strings.Cut(w.url, "{lang}")
	code := strings.TrimPrefix(s.URL, before)
	r.Language = languageOf(research.Query{Text: s.Title, Language: code[:max(0, strings.IndexAny(code, "./"))]})
	a, err := w.article(ctx, r, s.Title)
	if err != nil {
		return evidence.Document{}, err
	}
	// An article that is missing from some other wiki has not been withdrawn.
	if a.Missing && cmp.Or(a.FullURL, s.URL) == s.URL {
		return evidence.Document{}, research.ErrGone
	}
	s.Date = w.source(a).Date
	d := wikiDocument(s, a.Extract)
	if len(d.Blocks) == 0 {
		return d, unreadable(s.URL, "Wikipedia sent no text for it")
	}
	return d, nil
}

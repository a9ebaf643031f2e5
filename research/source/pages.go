package source

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/read"
)

const (
	// cacheBytes holds the pages of about one standard report. The caches of
	// pages, searches and runPages mostly point to the same ones.
	cacheBytes = 10 << 20
	// runPagesBytes is a few long articles and some hundred introductions.
	runPagesBytes = 2 << 20
	// pageDeadline is how long searches wait for a page. Most arrive within a second.
	pageDeadline = 2500 * time.Millisecond
)

// A page is a document cut into passages and tokenised. It never changes.
type page struct {
	source   evidence.Source
	headings []string
	index    *evidence.Index
	bytes    int
}

// newPage returns nil for a document with no text.
func newPage(d evidence.Document) *page {
	passages := d.Passages()
	if len(passages) == 0 {
		return nil
	}
	p := &page{source: d.Source, index: evidence.NewIndex(passages)}
	for _, heading := range d.Headings() {
		p.headings = append(p.headings, strings.Clone(heading)) // or it would keep the raw text alive
	}
	p.bytes = p.index.Size()
	return p
}

func (p *page) size() int {
	if p == nil {
		return 0
	}
	return p.bytes
}

func sizeOf(pages []*page) (bytes int) {
	for _, p := range pages {
		bytes += p.size()
	}
	return bytes
}

// A pageCache holds the pages and searches that this process has seen lately.
type pageCache struct {
	reader   *read.Reader
	pages    *cache[*page]
	searches *cache[[]*page]
	// bySource holds the longest text of each source, by its ID.
	bySource *cache[*page]
	// begun says when the reading of a page that is still under way began.
	begun sync.Map
	// cutting has a place for each core. Many searches bring hundreds of pages at once, and if all of those took
	// turns at the cores, so would whatever cannot wait: an acknowledgement to Slack, or the renewal of a lease.
	cutting chan struct{}
}

func newPageCache(reader *read.Reader) *pageCache {
	return &pageCache{
		reader: reader, pages: newCache(cacheBytes, (*page).size), searches: newCache(cacheBytes, sizeOf),
		bySource: newCache(cacheBytes, (*page).size), cutting: make(chan struct{}, runtime.GOMAXPROCS(0)),
	}
}

// remember keeps a page for Library.Recall, unless it is only a snippet of one that is kept. It returns the page, which may be nil.
func (s *pageCache) remember(p *page) *page {
	if p == nil {
		return nil
	}
	kept, _ := s.bySource.get(p.source.ID())
	if p.size() >= kept.size() {
		s.bySource.put(p.source.ID(), p)
	}
	return p
}

// cut returns the page for text that a provider sent. It calls parse only for text that is new.
func (s *pageCache) cut(
	ctx context.Context, source evidence.Source, text string, parse func(evidence.Source, string) evidence.Document,
) *page {
	key := evidence.Hash(source.URL, source.Provider, source.Title, source.Date, text)
	p, _ := s.pages.load(ctx, key, request{}, func() (*page, error) {
		s.cutting <- struct{}{}
		defer func() { <-s.cutting }()
		return s.remember(newPage(parse(source, text))), nil
	})
	return p // nil too if ctx has ended
}

// fetch returns nil for a page that cannot be read, or not in time. A slow one
// is still read to its end, for later searches, which do not wait for it again.
func (s *pageCache) fetch(ctx context.Context, source evidence.Source, fresh bool) *page {
	begun, _ := s.begun.LoadOrStore(source.URL, time.Now())
	arrived := make(chan *page, 1)
	go func() {
		defer s.begun.CompareAndDelete(source.URL, begun)
		ctx := context.WithoutCancel(ctx) // the reader has a time limit of its own
		p, _ := s.pages.load(ctx, source.URL, request{Query: research.Query{Fresh: fresh}}, func() (*page, error) {
			d, _ := s.reader.Page(ctx, source.URL, fresh) // a failure is kept, as a page with no text
			d.Source.URL = cmp.Or(canonical(d.Source.URL), source.URL)
			d.Source.Title = cmp.Or(d.Source.Title, source.Title)
			d.Source.Date = cmp.Or(d.Source.Date, source.Date)
			d.Source.Provider = source.Provider
			return s.remember(newPage(d)), nil
		})
		arrived <- p
	}()
	select {
	case p := <-arrived:
		return p
	case <-time.After(time.Until(begun.(time.Time).Add(pageDeadline))):
	case <-ctx.Done():
	}
	return nil
}

// reread fetches a page past every cache. It stays the same source, even if it has moved.
func (s *pageCache) reread(ctx context.Context, source evidence.Source) (evidence.Document, error) {
	d, err := s.reader.Page(ctx, source.URL, true)
	d.Source.URL = source.URL
	d.Source.Provider = source.Provider
	d.Source.Title = cmp.Or(d.Source.Title, source.Title)
	return d, err
}

// runPages hold what each run has read from each rationed provider. They are
// kept by run, so that one topic's articles do not answer another's questions.
type runPages struct {
	mu    sync.Mutex
	byRun *cache[[]*page]
}

func newRunPages() *runPages { return &runPages{byRun: newCache(cacheBytes, sizeOf)} }

func runPagesKey(ctx context.Context, provider string) string {
	return research.AccountOf(ctx).Run() + "/" + provider
}

// of returns the run's pages, and whether the provider has answered it at all.
func (s *runPages) of(ctx context.Context, provider string) ([]*page, bool) {
	return s.byRun.get(runPagesKey(ctx, provider))
}

// add keeps the longest text of each source. Once full it takes no new ones:
// a run's first searches are those nearest to its topic.
func (s *runPages) add(ctx context.Context, provider string, pages []*page) {
	s.mu.Lock()
	defer s.mu.Unlock()
	held, _ := s.of(ctx, provider)
	if sizeOf(held) < runPagesBytes {
		held = longest(held, pages)
	}
	s.byRun.put(runPagesKey(ctx, provider), held)
}

// longest returns one page for each source, in the order in which they first come.
func longest(lists ...[]*page) (pages []*page) {
	places := map[string]int{}
	for _, p := range slices.Concat(lists...) {
		if p == nil {
			continue
		}
		if i, seen := places[p.source.URL]; !seen {
			places[p.source.URL] = len(pages)
			pages = append(pages, p)
		} else if p.bytes > pages[i].bytes {
			pages[i] = p
		}
	}
	return pages
}

// each calls do for 0 to n-1, all at once, and waits.
func each(n int, do func(i int)) {
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() { do(i) })
	}
	wg.Wait()
}

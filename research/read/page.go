package read

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"dossier/research/evidence"
)

const (
	// cacheTimeout keeps a struggling store from costing more than the fetch that it might save.
	cacheTimeout = 2 * time.Second
	maxLinkBytes = 8 << 10
	// maxCachedBytes is a long book's text. The cache is outside the memory bound, and its JSON is several times as large.
	maxCachedBytes = 2 << 20
)

const errLink reason = "it is not a web address; give a link that starts with https://"

// A visit is a page as it is cached.
type visit struct {
	Document evidence.Document `json:"document"`
	// Hosts are all that led to it, since the domain rules may change while it is cached.
	Hosts []string `json:"hosts"`
}

// Page reads a web page, from the cache unless fresh is set. Callers that ask
// for a page at the same time share one fetch, and each can stop waiting
// without harm to the others. The document's URL is link, less its fragment.
// Errors hold a *research.Problem, and research.ErrGone too for HTTP 410.
func (r *Reader) Page(ctx context.Context, link string, fresh bool) (evidence.Document, error) {
	link, _, _ = strings.Cut(strings.TrimSpace(link), "#")
	u, err := url.Parse(link)
	if err != nil || u.Scheme == "" || len(link) > maxLinkBytes {
		return evidence.Document{}, unreadable(shorten(link[strings.LastIndex(link, "@")+1:]), errLink)
	}
	if err := r.sites.admit(u); err != nil {
		u.User = nil
		return evidence.Document{}, unreadable(u.String(), err)
	}
	if err := ctx.Err(); err != nil {
		return evidence.Document{}, unreadable(link, err)
	}
	flight := r.fetches.DoChan(fmt.Sprint(fresh, link), func() (any, error) {
		r.working.RLock()
		defer r.working.RUnlock()
		return r.load(r.life, link, fresh)
	})
	select {
	case <-ctx.Done():
		return evidence.Document{}, unreadable(link, ctx.Err())
	case result := <-flight:
		if result.Err != nil {
			return evidence.Document{}, unreadable(link, result.Err)
		}
		doc := result.Val.(evidence.Document)
		doc.Blocks = slices.Clone(doc.Blocks)
		return doc, nil
	}
}

func (r *Reader) load(ctx context.Context, link string, fresh bool) (evidence.Document, error) {
	// A worker that may reach private hosts must not hand their pages to one that may not.
	key := "page:" + evidence.Hash(link, strings.Join(r.config.AllowHosts, ","))
	if !fresh {
		doc, ok := r.cached(ctx, key)
		if ok {
			return doc, nil
		}
	}
	transport := &boundedDownload{next: r.sites, memory: r.memory}
	defer transport.done()
	got, err := r.fetch(ctx, link, transport)
	if err != nil {
		return evidence.Document{}, err
	}
	if err := r.prepare(ctx, got.format); err != nil {
		return evidence.Document{}, err
	}
	endTurn, err := r.memory.turn(ctx, got.format, got.body)
	if err != nil {
		return evidence.Document{}, err
	}
	doc, err := r.parse(ctx, got.format, got.body, got.contentType)
	endTurn()
	if err == nil && !got.format.isBinary() {
		err = wall(doc)
	}
	if err != nil {
		return evidence.Document{}, err
	}
	// With no title, the opening words tell a reader more than the address does.
	doc.Source.URL = link
	doc.Source.Title = cmp.Or(doc.Source.Title, shorten(squeeze(doc.Blocks[0].Text)))
	if textSize(doc) <= maxCachedBytes {
		r.cache(ctx, key, visit{doc, got.hosts})
	}
	return doc, nil
}

func textSize(doc evidence.Document) (size int) {
	for _, b := range doc.Blocks {
		size += len(b.Text)
	}
	return size
}

func (r *Reader) cached(ctx context.Context, key string) (evidence.Document, bool) {
	if r.config.SharedState == nil {
		return evidence.Document{}, false
	}
	ctx, cancel := context.WithTimeout(ctx, cacheTimeout)
	defer cancel()
	var v visit
	data, err := r.config.SharedState.Cached(ctx, key)
	ok := err == nil && json.Unmarshal(data, &v) == nil && len(v.Document.Blocks) > 0
	return v.Document, ok && !slices.ContainsFunc(v.Hosts, func(host string) bool { return !r.config.Permit(host) })
}

func (r *Reader) cache(ctx context.Context, key string, v visit) {
	if r.config.SharedState == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, cacheTimeout)
	defer cancel()
	if data, err := json.Marshal(v); err == nil {
		_ = r.config.SharedState.Cache(ctx, key, data, r.config.CacheTTL) // at worst the page is fetched again
	}
}

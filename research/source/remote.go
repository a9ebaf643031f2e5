package source

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/read"
	"dossier/research/source/mcp"
)

const (
	// remoteDocuments is how many results of one search are read.
	remoteDocuments = 6
	// remoteKeywords is the most words in a query. Wikis and trackers tend to want every word to match.
	remoteKeywords = 8
	// singleWords is how many words are tried alone when together they find nothing.
	singleWords = 3
)

// channelMention matches what says where to look rather than what for.
var channelMention = regexp.MustCompile(`\B#[A-Za-z][\w-]*`)

// remote is an MCP server as a research.Source. Whatever goes wrong with it is one gap, and never fails a run.
type remote struct {
	name    string
	server  *mcp.Server
	library *Library
}

// addServer adds an MCP server to the private sources.
func (l *Library) addServer(c mcp.Config, version string) {
	server := mcp.New(c, cmp.Or(version, "devel"))
	l.servers = append(l.servers, server)
	access := research.Access{Audience: c.Audience, Remote: true}
	l.private = append(l.private, privateSource{c.Name, access, remote{c.Name, server, l}, server.Probe})
}

func (s remote) Search(ctx context.Context, q research.Query) (research.Results, error) {
	r := request{Query: q}
	items, err := s.find(ctx, r)
	if err != nil {
		return research.Results{Gaps: s.gap(err)}, ctx.Err()
	}
	pages := make([]*page, len(items))
	failures := make([]error, len(items))
	each(len(items), func(i int) { pages[i], failures[i] = s.page(ctx, r, items[i]) })
	results := s.library.rank(ctx, r, []answer{{pages: lo.Compact(pages)}})
	results.Gaps = s.gap(cmp.Or(failures...))
	for i := range results.Gaps {
		results.Gaps[i].Detail = "a result was not read: " + results.Gaps[i].Detail
	}
	return results, ctx.Err()
}

func (s remote) gap(err error) []research.Gap {
	failure, isFailure := errors.AsType[*mcp.Failure](err)
	if !isFailure {
		return nil
	}
	s.library.log.Warn("MCP server failed; 'dossier doctor' says more", "server", s.name, "detail", failure.Reason)
	return []research.Gap{{Kind: research.GapProvider, Subject: s.name, Detail: failure.Reason}}
}

// find returns the results that are worth reading. Only plain words are sent, so none can act as an operator of JQL or the like.
func (s remote) find(ctx context.Context, r request) ([]mcp.Item, error) {
	r.Text = channelMention.ReplaceAllString(r.Text, " ")
	words := lo.Take(lo.Uniq(r.keywords()), remoteKeywords)
	if len(words) == 0 {
		return nil, nil
	}
	items, err := s.server.Search(ctx, strings.Join(words, " "), r.Since)
	singles := lo.Uniq(lo.FlatMap(words, func(word string, _ int) []string { return withoutParticles(word) }))
	if err == nil && len(items) == 0 && (len(words) > 1 || singles[0] != words[0]) {
		items, err = s.findEach(ctx, r, singles)
	}
	// A server may list more than is read without ranking it, so those whose titles match come first.
	if len(items) > remoteDocuments {
		titles := lo.Map(items, func(item mcp.Item, _ int) string { return item.Title + "\n" + item.Text })
		matching := lo.Map(evidence.Nearest(titles, r.Text, remoteDocuments/2), func(i, _ int) mcp.Item { return items[i] })
		items = slices.Concat(matching, items)
	}
	return lo.Take(lo.UniqBy(items, func(item mcp.Item) string { return item.ID }), remoteDocuments), err
}

// withoutParticles cuts Japanese, which has no spaces, at its hiragana. A single character between them is only the stem of a word.
func withoutParticles(text string) []string {
	pieces := strings.FieldsFunc(text, func(r rune) bool { return unicode.Is(unicode.Hiragana, r) })
	words := lo.Filter(pieces, func(piece string, _ int) bool { return lo.RuneLength(piece) > 1 })
	if len(words) == 0 {
		return []string{text}
	}
	return words
}

// findEach searches for the longest words one at a time, since those are likely the rarest.
func (s remote) findEach(ctx context.Context, r request, words []string) ([]mcp.Item, error) {
	slices.SortStableFunc(words, func(a, b string) int { return len(b) - len(a) })
	var lists [][]mcp.Item
	for _, word := range lo.Take(words, singleWords) {
		items, err := s.server.Search(ctx, word, r.Since)
		if err != nil {
			return nil, err
		}
		lists = append(lists, items)
	}
	return lo.Interleave(lists...), nil
}

// page reads a result, unless this process has lately. It is nil for a document with no text.
func (s remote) page(ctx context.Context, r request, found mcp.Item) (*page, error) {
	return s.library.recent.pages.load(ctx, evidence.Hash("mcp", s.name, found.ID, found.Date), r, func() (*page, error) {
		item, err := s.server.Read(ctx, found)
		if err != nil {
			return nil, err
		}
		return newPage(s.document(item)), nil
	})
}

func (s remote) document(item mcp.Item) evidence.Document {
	source := evidence.Source{
		URL: item.ID, Title: cmp.Or(oneLine(item.Title), item.ID), Date: day(item.Date), Provider: s.name, Private: true,
	}
	if webURL(item.Link) != nil {
		source.Link = item.Link
	}
	return read.Text(source, item.Text)
}

// Reread never returns research.ErrGone, since no server says in a known way that a document was deleted.
func (s remote) Reread(ctx context.Context, source evidence.Source) (evidence.Document, error) {
	item, err := s.current(ctx, source)
	failure, isFailure := errors.AsType[*mcp.Failure](err)
	if isFailure {
		return evidence.Document{}, unreadable(source.Title, failure.Reason)
	}
	return s.document(item), err
}

// current returns a document as it is today. A server with no read tool is searched for its title, which are its own words.
func (s remote) current(ctx context.Context, source evidence.Source) (mcp.Item, error) {
	if s.server.CanRead() {
		return s.server.Read(ctx, mcp.Item{ID: source.URL, Title: source.Title, Link: source.Link, Date: source.Date})
	}
	items, err := s.find(ctx, request{Query: research.Query{Text: source.Title}})
	item, found := lo.Find(items, func(item mcp.Item) bool { return item.ID == source.URL })
	if err == nil && !found {
		err = &mcp.Failure{Reason: "a search for its title no longer finds it"}
	}
	return item, err
}

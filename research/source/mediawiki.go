package source

import (
	"cmp"
	"context"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/provider"
	"dossier/research/wait"
)

// An article is a page as the MediaWiki Action API gives it, in format version 2.
type article struct {
	Title     string
	Index     int // its rank in a search
	Missing   bool
	FullURL   string
	Extract   string
	Revisions []struct{ Timestamp string }
	PageProps struct{ Disambiguation *string } // present, and empty, on a disambiguation page
	Links     []struct{ Title string }
}

func (a article) ambiguous() bool { return a.PageProps.Disambiguation != nil }

// meanings returns the first titles that a disambiguation page lists. Its links come in the order of the alphabet.
func (a article) meanings() (titles []string) {
	for _, link := range a.Links {
		titles = append(titles, link.Title)
	}
	place := func(title string) uint { return uint(strings.Index(a.Extract, title)) } // -1 comes last
	slices.SortStableFunc(titles, func(a, b string) int { return cmp.Compare(place(a), place(b)) })
	return titles[:min(len(titles), wikiIntros)]
}

// article returns one whole article, following redirects.
func (w wikipedia) article(ctx context.Context, r request, title string) (article, error) {
	articles, err := w.query(ctx, r, url.Values{
		"titles": {title}, "prop": {wikiProperties + "|links"}, "plnamespace": {"0"}, "pllimit": {"200"},
	})
	if len(articles) == 0 {
		return article{}, err
	}
	return articles[0], err
}

const wikiProperties = "extracts|info|pageprops|revisions"

// query asks for pages as plain text, with their addresses and dates.
func (w wikipedia) query(ctx context.Context, r request, parameters url.Values) ([]article, error) {
	for name, value := range map[string]string{
		"action": "query", "format": "json", "formatversion": "2", "redirects": "1", "prop": wikiProperties,
		"explaintext": "1", "exsectionformat": "wiki", "inprop": "url", "ppprop": "disambiguation", "rvprop": "timestamp",
		"maxlag": "5",
	} {
		if !parameters.Has(name) {
			parameters.Set(name, value)
		}
	}
	address := w.address(r.Language)
	return sharedResult(ctx, w.config.SharedState, evidence.Hash(address, parameters.Encode()), r.Fresh, func() ([]article, error) {
		return w.call(ctx, r, address, parameters)
	})
}

// call makes one request. The API reports its errors with status 200.
func (w wikipedia) call(ctx context.Context, r request, address string, parameters url.Values) ([]article, error) {
	reply, err := w.get(ctx, r, address, parameters)
	if err != nil {
		return nil, err
	}
	var result struct {
		Error struct{ Code string }
		Query struct{ Pages []article }
	}
	if err := w.decode(reply, &result); err != nil {
		return nil, err
	}
	switch code := result.Error.Code; {
	case code == "":
		return result.Query.Pages, nil
	case code == "maxlag" && r.impatient:
		return nil, provider.ErrRationed
	case code == "maxlag" && parameters.Has("maxlag"):
		// We give way once. After that, somebody is waiting, and maxlag is meant for work that can.
		seconds, err := strconv.Atoi(reply.header.Get("Retry-After"))
		if err != nil {
			seconds = 5
		}
		if !wait.For(ctx, time.Duration(min(seconds, 60))*time.Second) {
			return nil, ctx.Err()
		}
		parameters.Del("maxlag")
		return w.call(ctx, r, address, parameters)
	case code == "ratelimited":
		return nil, w.problem(research.CauseBlocked, "too many requests")
	default:
		return nil, w.problem(research.CauseUnreachable, "API error "+strconv.Quote(join([]string{code}, " ", 60)))
	}
}

var (
	wikiHeading = regexp.MustCompile(`^(={2,6}) *(.*?) *=+$`)
	// A formula comes as its MathML, a symbol to an indented line, and then as TeX.
	wikiFormula = regexp.MustCompile(`\n  \n(?: {4}.*\n)*? {4}\{\\(?:display|text)style (.*)\}\n  \n`)
	// wikiAppendices are lists of links and books, which say nothing.
	wikiAppendices = []string{
		"See also", "Notes", "Footnotes", "References", "Citations", "Further reading", "External links",
		"脚注", "注釈", "出典", "参考文献", "関連文献", "関連項目", "外部リンク",
	}
)

// wikiDocument reads a plain-text extract, which has a paragraph or an "== Heading ==" on each line.
func wikiDocument(source evidence.Source, extract string) evidence.Document {
	d := evidence.Document{Source: source}
	if strings.Contains(extract, `style `) {
		extract = wikiFormula.ReplaceAllString(extract, "$1")
	}
	appendix := 0 // the level of the one that is being skipped
	for line := range strings.Lines(extract) {
		block := evidence.Block{Text: oneLine(line)}
		if heading := wikiHeading.FindStringSubmatch(block.Text); heading != nil {
			block = evidence.Block{Kind: evidence.Heading, Level: len(heading[1]), Text: heading[2]}
			if block.Level <= appendix {
				appendix = 0
			}
			if appendix == 0 && slices.Contains(wikiAppendices, block.Text) {
				appendix = block.Level
			}
		}
		if appendix == 0 && block.Text != "" {
			d.Blocks = append(d.Blocks, block)
		}
	}
	return d
}

package read

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	readability "codeberg.org/readeck/go-readability/v2"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"dossier/research/evidence"
)

var (
	manualGenerator = lazyRegexp(`(?i)docbook|sphinx|docutils|mkdocs|docusaurus|asciidoc|pandoc|texinfo|` +
		`makeinfo|doxygen|javadoc|rustdoc|vitepress|microsoft word|libreoffice`)
	linkedDate = lazyRegexp(`"datePublished"\s*:\s*"([^"]+)"`)
	// XHTML may write <script/> or <title/>, which in HTML would swallow the rest of the page.
	selfClosedRawText = lazyRegexp(`<(script|title|iframe|textarea|style)\b[^<>]*/>`)
)

// readHTML reads a manual or a plain document whole, less its navigation. For
// any other page Readability finds the article: it is right about news and
// blogs, but takes a manual's lists and short sections for clutter.
func readHTML(text string) (evidence.Document, error) {
	root, err := parseHTML(selfClosedRawText().ReplaceAllString(text, "<$1></$1>"))
	if err != nil {
		return evidence.Document{}, err
	}
	page := survey(root)
	spellOut(root)
	prune(root, isClutter)
	notices := bannersOf(root)
	doc, err := page.mainText(root)
	if len(doc.Blocks) > 0 {
		doc.Blocks = slices.Insert(doc.Blocks, 0, notices...)
	}
	return doc, err
}

func (p *page) mainText(root *html.Node) (evidence.Document, error) {
	doc := evidence.Document{Source: evidence.Source{Title: p.title(), Date: p.date()}, Links: linksOf(root)}
	body := p.wholeText(root)
	if body != nil {
		doc.Blocks = blocksOf(body)
		return doc, nil
	}
	prune(root, isSignpost)
	unnameSentenceParts(root)
	parser := readability.NewParser()
	parser.KeepClasses = true
	article, err := parser.ParseAndMutate(root, nil)
	if err != nil || article.Node == nil {
		return doc, errNoText
	}
	doc.Source.Title = cmp.Or(squeeze(article.Title()), doc.Source.Title)
	doc.Blocks = blocksOf(article.Node)
	doc.Source.Date = cmp.Or(dateline(doc.Blocks), doc.Source.Date) // before the line that gives it is removed
	// On a product's page, what looks like a caption or a teaser may be the price.
	if p.meta["og:type"] == "article" || doc.Source.Date != "" || article.Byline() != "" {
		doc.Blocks = articleBlocks(article.Node)
	}
	return doc, nil
}

// A page is what an HTML tree says about itself.
type page struct {
	meta     map[string]string // by lower-case name, property or itemprop
	titleTag string
	// preamble is the JSON in a leading comment, which stands for the head in some documentation.
	preamble struct{ Title, Subtitle string }
	main     *html.Node
	// furniture counts the scripts, forms, frames and menus that make a page part of a site.
	furniture int
}

func survey(root *html.Node) *page {
	p := &page{meta: map[string]string{}}
	if first := root.FirstChild; first.Type == html.CommentNode {
		_ = json.Unmarshal([]byte(first.Data), &p.preamble) // most comments are not JSON
	}
	note := func(key, value string) { p.meta[key] = cmp.Or(p.meta[key], value) }
	for n := range root.Descendants() {
		if n.Type != html.ElementNode || n.Namespace != "" {
			continue
		}
		switch n.DataAtom {
		case atom.Title:
			p.titleTag = cmp.Or(p.titleTag, squeeze(rawText(n)))
		case atom.Meta:
			note(strings.ToLower(cmp.Or(attr(n, "property"), attr(n, "name"), attr(n, "itemprop"))), attr(n, "content"))
		case atom.Time:
			if attr(n, "itemprop") == "datePublished" || hasAttr(n, "pubdate") || strings.Contains(attr(n, "class"), "published") {
				note("datepublished", attr(n, "datetime"))
			}
		case atom.Script:
			p.furniture++
			if isLinkedData(n) {
				if m := linkedDate().FindStringSubmatch(rawText(n)); m != nil {
					note("datepublished", m[1])
				}
			}
		case atom.Form, atom.Iframe:
			p.furniture++
		}
		if p.main == nil && (n.DataAtom == atom.Main || attr(n, "role") == "main") {
			p.main = n
		}
	}
	return p
}

func (p *page) title() string {
	return cmp.Or(squeeze(p.preamble.Title), p.titleTag, squeeze(p.meta["og:title"]))
}

func (p *page) date() string {
	for _, key := range []string{
		"article:published_time", "datepublished", "citation_publication_date", "citation_date", "dcterms.issued",
		"dcterms.date", "dc.date", "date", "pubdate", "publishdate", "article:modified_time", "datemodified",
	} {
		if date := dateIn(p.meta[key]); date != "" {
			return date
		}
	}
	return dateIn(p.preamble.Subtitle)
}

// wholeText returns the element that is main text from end to end, or nil if the article must be looked for.
func (p *page) wholeText(root *html.Node) *html.Node {
	body := cmp.Or(p.main, root)
	s := shapeOf(body)
	if s.text == 0 {
		body = root
		s = shapeOf(body)
	}
	generated := p.preamble.Title != "" || manualGenerator().MatchString(p.meta["generator"])
	plain := p.furniture == 0 && s.linked*5 < s.text
	reference := p.main != nil && s.listings >= 5 && s.linked*4 < s.text
	// Readability's time grows with the text times its depth. Real articles stay far below this.
	costly := s.nesting > 50<<20
	if generated || plain || reference || costly {
		return body
	}
	return nil
}

// A shape is the make-up of part of a page.
type shape struct {
	text, linked int // bytes
	listings     int // code listings and defined terms
	nesting      int // the size of each node, times its depth
}

func shapeOf(n *html.Node) (s shape) {
	s.measure(n, 0, false)
	return s
}

func (s *shape) measure(n *html.Node, depth int, inLink bool) {
	const nodeSize = 20
	s.nesting += depth * (nodeSize + len(n.Data))
	switch {
	case n.Type == html.TextNode:
		size := len(strings.TrimSpace(n.Data))
		s.text += size
		if inLink {
			s.linked += size
		}
	case n.DataAtom == atom.Pre || n.DataAtom == atom.Dt:
		s.listings++
	}
	inLink = inLink || n.DataAtom == atom.A && hasAttr(n, "href")
	for child := range n.ChildNodes() {
		s.measure(child, depth+1, inLink)
	}
}

package read

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"dossier/research/evidence"
)

// Readability finds the element that holds an article. What publishers set inside that element is removed here,
// since a photo's caption or another story's headline would be quoted as the article's own words.

var (
	// asideWords are those by which class names and microdata mark what is not the article.
	asideWords = []string{
		"caption", "gallery", "slideshow", "byline", "author", "bio", "dateline", "timestamp", "published", "meta", "copyright",
		"newsletter", "signup", "toolbar", "ad", "advert", "advertisement",
	}
	// teaserWords count only on what is largely links, as they also mark the "popular" plan of a price list, or a "share" price.
	teaserWords = []string{
		"related", "recommended", "teaser", "trending", "popular", "promo", "subscribe", "share", "sharing", "social", "tags", "comments",
	}

	// pictureCredit is a line that only says whose a picture is.
	pictureCredit = lazyRegexp(`^\(?(©|(Image|Photo|Picture)( [Cc]redit| copyright)?:|Image copyright |(写真|画像)(提供)?[:：＝])`)
	// byline is a line above an article that says who wrote it, or when.
	byline = lazyRegexp(`^([Bb]y \p{Lu}\D+($|[-|,])|https?://\S+$|(公開|投稿|更新)日|` +
		`(?i:(first )?(published|posted|updated)( on| at)?:? (\d|(\pL+[,.]? ){1,2}\d+[,: ])))`)
	// signOff is a line below an article that speaks for the site.
	signOff = lazyRegexp(`(?i)\bfollow (\w+ )?(@\w|on (twitter|x|facebook|instagram)\b)|` +
		`\b(subscribe to|sign up (for|to)) .*\bnewsletter|^click here\b|all rights reserved|^copyright (©|\d)|^comments$|` +
		`^(tags|filed under):|無断(転載|複製)`)
)

// articleBlocks returns the text of an article, less its captions, bylines and teasers.
func articleBlocks(article *html.Node) []evidence.Block {
	asides := asidesOf(article)
	removed := 0
	for _, n := range asides {
		removed += shapeOf(n).text
	}
	// A photo essay, or a list of links, consists of these things.
	if 2*removed < shapeOf(article).text {
		for _, n := range asides {
			n.Parent.RemoveChild(n)
		}
	}
	return trimEdges(blocksOf(article))
}

// asidesOf returns the outermost elements within parent that are not the article's own text.
func asidesOf(parent *html.Node) (asides []*html.Node) {
	for n := range parent.ChildNodes() {
		switch {
		case n.Type != html.ElementNode || isExhibit(n):
		case isAside(n):
			asides = append(asides, n)
		default:
			asides = append(asides, asidesOf(n)...)
		}
	}
	return asides
}

func isAside(n *html.Node) bool {
	// No caption or byline is longer, in bytes. An element that is has its name for another reason.
	const maxAside, maxCredit, minHeadline = 1500, 100, 16
	if hasText(n, maxAside) || isInSentence(n) || holdsExhibit(n) {
		return false
	}
	s := shapeOf(n)
	isParagraphs := n.DataAtom == atom.P || n.DataAtom == atom.Ul || n.DataAtom == atom.Div
	onlyLinks := isParagraphs && s.linked >= minHeadline && s.linked*10 >= s.text*9
	switch {
	case s.text == 0:
		return false
	case n.DataAtom == atom.Figcaption || isNamed(n, asideWords...):
		return !captionsExhibit(n)
	case onlyLinks || isNamed(n, teaserWords...) && s.linked*4 >= s.text:
		return true
	}
	return s.text < maxCredit && pictureCredit().MatchString(squeeze(rawText(n)))
}

// isExhibit is true of tables, listings and quotations, which are kept whole.
func isExhibit(n *html.Node) bool {
	return slices.Contains([]atom.Atom{atom.Table, atom.Pre, atom.Code, atom.Blockquote}, n.DataAtom)
}

func holdsExhibit(n *html.Node) bool {
	for d := range n.Descendants() {
		if isExhibit(d) {
			return true
		}
	}
	return false
}

// captionsExhibit is true of a caption beside a table, a listing or a quotation, which may give its unit or its speaker.
func captionsExhibit(n *html.Node) bool {
	if n.DataAtom != atom.Figcaption && !isNamed(n, "caption") {
		return false
	}
	for _, neighbour := range []*html.Node{previousElement(n), nextElement(n)} {
		if neighbour != nil && neighbour.DataAtom != atom.P && (isExhibit(neighbour) || holdsExhibit(neighbour)) {
			return true
		}
	}
	return false
}

// isInSentence is true of an element with bare text beside it. Removing it would change what the sentence says.
func isInSentence(n *html.Node) bool {
	for _, neighbour := range []*html.Node{n.PrevSibling, n.NextSibling} {
		if neighbour != nil && neighbour.Type == html.TextNode && strings.TrimSpace(neighbour.Data) != "" {
			return true
		}
	}
	onlyChild := previousElement(n) == nil && nextElement(n) == nil
	return onlyChild && n.Parent.Parent != nil && isInSentence(n.Parent)
}

// unnameSentenceParts takes the names off elements inside a sentence. Readability removes whatever is named
// like a byline or a sidebar, and would leave "It was built by in 1966."
func unnameSentenceParts(root *html.Node) {
	for n := range root.Descendants() {
		if (n.DataAtom == atom.Span || n.DataAtom == atom.A) && isInSentence(n) && endsSentence(textAfter(n)) {
			removeAttrs(n, "class", "id", "rel", "itemprop")
		}
	}
}

// textAfter returns the bare text that follows an element.
func textAfter(n *html.Node) string {
	if n.NextSibling == nil || n.NextSibling.Type != html.TextNode {
		return ""
	}
	return strings.TrimSpace(n.NextSibling.Data)
}

// trimEdges removes bylines from an article's first lines, and the site's appeals from its last.
func trimEdges(blocks []evidence.Block) []evidence.Block {
	const edge, maxByline, maxSignOff = 4, 100, 250 // blocks, and bytes
	var kept []evidence.Block
	for i, b := range blocks {
		isByline := i < edge && len(b.Text) < maxByline && !endsSentence(b.Text) && byline().MatchString(b.Text)
		isSignOff := i >= len(blocks)-edge && len(b.Text) < maxSignOff && signOff().MatchString(b.Text)
		if b.Kind != evidence.Prose || !isByline && !isSignOff {
			kept = append(kept, b)
		}
	}
	return kept
}

package read

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// prune removes comments and unwanted elements from a tree.
func prune(parent *html.Node, unwanted func(*html.Node) bool) {
	for n := parent.FirstChild; n != nil; {
		next := n.NextSibling
		if n.Type == html.CommentNode || n.Type == html.ElementNode && unwanted(n) {
			parent.RemoveChild(n)
		} else {
			prune(n, unwanted)
		}
		n = next
	}
}

// isClutter is true of what is never main text.
func isClutter(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Html, atom.Body, atom.Main:
		return false
	case atom.Script:
		return !isLinkedData(n) // Readability takes the title from it
	case atom.Style, atom.Noscript, atom.Template, atom.Svg, atom.Iframe, atom.Object, atom.Video, atom.Audio, atom.Canvas,
		atom.Nav, atom.Dialog, atom.Select, atom.Textarea, atom.Button,
		atom.Rt, atom.Rp, atom.Rtc, // ruby readings
		atom.Del, atom.Strike, atom.S, // struck out, and so no longer claimed
		atom.Annotation: // a formula's source, which repeats it
		return true
	}
	for _, a := range n.Attr {
		switch a.Key {
		case "hidden":
			if a.Val != "until-found" {
				return true
			}
		case "style":
			if hasStyle(n, "display:none") || hasStyle(n, "visibility:hidden") {
				return true
			}
		case "role":
			if slices.Contains([]string{"navigation", "search", "dialog", "alertdialog", "doc-toc", "contentinfo"}, a.Val) {
				return true
			}
		case "class", "id":
			// A heading's id is made from its words: "Navigation" may be its subject.
			if a.Key == "id" && (headingLevel(n) > 0 || n.DataAtom == atom.Section || n.DataAtom == atom.A) {
				continue
			}
			for name := range strings.FieldsSeq(a.Val) {
				if isClutterName(name) {
					return true
				}
			}
		}
	}
	return false
}

func isClutterName(name string) bool {
	switch name {
	case "navheader", "navfooter", "navbar", "navbox", "nav-panel", "breadcrumb", "breadcrumbs", "sphinxsidebar",
		"toc", "TOC", "table-of-contents", "toctree-wrapper", "list-of-tables", "list-of-figures", "list-of-examples",
		"headerlink", "hash-link", "id_link", "mw-editsection", "mw-ref",
		"cookie-banner", "cookie-consent", "cookie-notice", "cookie-bar", "cookie-law-info-bar", "onetrust-consent-sdk", "CybotCookiebotDialog":
		return true
	}
	// MediaWiki's footnote marks would pass for our citations.
	return strings.HasPrefix(name, "cite_ref-") || slices.Contains(readerOnlyClasses, name)
}

// isSignpost is true of an article's lines of the forms "Read more: <a headline>" and "Published: <time>".
func isSignpost(n *html.Node) bool {
	const maxLabel, minHeadline, maxLine = 40, 30, 300 // bytes
	if n.DataAtom != atom.P && n.DataAtom != atom.Div || hasText(n, maxLine) {
		return false
	}
	for d := range n.Descendants() {
		if d.DataAtom == atom.Time || d.DataAtom == atom.A && hasText(d, minHeadline) {
			label, found := strings.CutSuffix(squeeze(rawText(n)), squeeze(rawText(d)))
			return found && len(label) <= maxLabel && strings.ContainsRune(":：", lastRune(strings.TrimSpace(label)))
		}
	}
	return false
}

func isLinkedData(script *html.Node) bool { return attr(script, "type") == "application/ld+json" }

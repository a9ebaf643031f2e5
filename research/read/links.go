package read

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"dossier/research/evidence"
)

// mostLinks is more than a long article has. A page with more is an index, and its first links will do.
const mostLinks = 500

// longestLink is in bytes, and keeps a page's links small beside its text.
const longestLink = 500

// linksOf returns the links that lead from a page to another, with their addresses as it writes them.
func linksOf(root *html.Node) (links []evidence.Link) {
	for n := range root.Descendants() {
		address, _, _ := strings.Cut(attr(n, "href"), "#")
		if n.DataAtom == atom.A && address != "" && len(address) <= longestLink && len(links) < mostLinks {
			links = append(links, evidence.Link{Text: shorten(squeeze(rawText(n))), URL: strings.TrimSpace(address)})
		}
	}
	return links
}

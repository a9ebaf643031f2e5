package read

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Both HTML and Markdown have forms that make a parser build far more nodes
// than the text has tags. They are looked for first, so that no page can exhaust memory.

// maxAddedNodes is about 300 MB of tree.
const maxAddedNodes = 2 << 20

func parseHTML(text string) (*html.Node, error) {
	if reopensTooMuch(text) {
		return nil, errNested
	}
	root, err := html.Parse(strings.NewReader(text))
	if err != nil {
		return nil, errNested
	}
	return root, nil
}

// reopensTooMuch estimates the copies that the parser would make: it opens each
// distinct formatting tag that was left unclosed again in every later paragraph.
func reopensTooMuch(text string) bool {
	const sloppy = 20 // unclosed tags, which hand-written pages do have
	unclosed := map[atom.Atom][]string{}
	count, copies := 0, 0
	tokens := html.NewTokenizer(strings.NewReader(text))
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		if copies += max(count-sloppy, 0); copies > maxAddedNodes {
			return true
		}
		name, _ := tokens.TagName()
		switch tag := atom.Lookup(name); tag {
		case atom.B, atom.Big, atom.Code, atom.Em, atom.Font, atom.I, atom.S, atom.Small, atom.Strike, atom.Strong, atom.Tt, atom.U:
			open := unclosed[tag]
			if kind != html.EndTagToken && !slices.Contains(open, string(tokens.Raw())) {
				unclosed[tag], count = append(open, string(tokens.Raw())), count+1
			} else if kind == html.EndTagToken && len(open) > 0 {
				unclosed[tag], count = open[:len(open)-1], count-1
			}
		}
	}
	return false
}

// costlyMarkdown is true of text that is too long or too deep for a tree, or
// whose tables would be padded with too many empty cells.
func costlyMarkdown(text string) bool {
	const maxBytes, maxDepth = 2 << 20, 100
	columns, cells := 0, 0
	for line := range strings.Lines(text) {
		marks := line[:len(line)-len(strings.TrimLeft(line, " \t>-*+.)0123456789"))]
		if strings.TrimSpace(line) == "" {
			columns = 0
		}
		columns = max(columns, strings.Count(line, "|"))
		if cells += columns; cells > maxAddedNodes/4 || strings.Count(marks, ">")+len(strings.Fields(marks)) > maxDepth {
			return true
		}
	}
	return len(text) > maxBytes
}

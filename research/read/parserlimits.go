package read

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A parser's tree can be a hundred times the size of its text, and both HTML and Markdown have forms that
// make it build far more nodes than the text has tags. These are looked for first, so that no page can exhaust memory.

// maxNodes is about 110 MB of tree, and three times that with all that is made of it.
const maxNodes = 1_000_000

const errTooManyNodes reason = "it has more than a million elements and pieces of text; split it, or save its table as CSV"

func parseHTML(text string) (*html.Node, error) {
	if err := checkTreeSize(text); err != nil {
		return nil, err
	}
	root, err := html.Parse(strings.NewReader(text))
	if err != nil {
		return nil, errNested
	}
	return root, nil
}

// checkTreeSize estimates the nodes that the parser would make. Beside those in the text there are
// copies: it opens each distinct formatting tag that was left unclosed again in every later paragraph.
func checkTreeSize(text string) error {
	const sloppy = 20 // unclosed tags, which hand-written pages do have
	unclosed := map[atom.Atom][]string{}
	var count, nodes, copies int
	tokens := html.NewTokenizer(strings.NewReader(text))
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		if kind != html.EndTagToken {
			nodes++
		}
		copies += max(count-sloppy, 0)
		if nodes+copies > maxNodes {
			if copies > nodes {
				return errNested
			}
			return errTooManyNodes
		}
		name, _ := tokens.TagName()
		switch tag := atom.Lookup(name); tag {
		case atom.B, atom.Big, atom.Code, atom.Em, atom.Font, atom.I, atom.S, atom.Small, atom.Strike, atom.Strong, atom.Tt, atom.U:
			open := unclosed[tag]
			if kind != html.EndTagToken && !slices.Contains(open, string(tokens.Raw())) {
				unclosed[tag] = append(open, string(tokens.Raw()))
				count++
			} else if kind == html.EndTagToken && len(open) > 0 {
				unclosed[tag] = open[:len(open)-1]
				count--
			}
		}
	}
	return nil
}

// costlyMarkdown is true of text that is too long or too deep for a tree, or
// whose tables would be padded with too many empty cells.
func costlyMarkdown(text string) bool {
	const maxBytes, maxDepth = 2 << 20, 100
	columns := 0
	cells := 0
	for line := range strings.Lines(text) {
		marks := line[:len(line)-len(strings.TrimLeft(line, " \t>-*+.)0123456789"))]
		if strings.TrimSpace(line) == "" {
			columns = 0
		}
		columns = max(columns, strings.Count(line, "|"))
		cells += columns
		if cells > maxNodes/2 || strings.Count(marks, ">")+len(strings.Fields(marks)) > maxDepth {
			return true
		}
	}
	return len(text) > maxBytes
}

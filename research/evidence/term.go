package evidence

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Search providers send a page as bare lines, in which a setting's or a function's name is no longer marked as a heading.
// This file finds such names, so that the paragraphs which describe one can still be quoted with it.

// isLabel reports whether a block is a short line that is no sentence, and so names what follows it.
func isLabel(text string) bool {
	const longestLabel = 80
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(text, `()）"”」¶`))
	return len(text) <= longestLabel && !strings.Contains(text, "\n") && (unicode.IsLetter(last) || unicode.IsDigit(last))
}

// codeName matches a label that opens with a name from code: "max_size (integer)", "--rate=N", "class queue.Queue" or "put(item)".
var codeName = regexp.MustCompile(`^(?:--?[a-zA-Z]|(?:[a-z]+ )?[a-zA-Z]\w*(?:[_.][a-zA-Z]|\()|[a-z]+ \([a-z ]+\)$)`)

// inBareList reports whether the label that is block i is one of a run of short lines, such as a list that has lost its bullets.
// The last of a run may be the next name from code, which nothing else sets apart.
func inBareList(blocks []Block, i int) bool {
	before := i > 0 && isLabel(blocks[i-1].Text)
	after := i+1 < len(blocks) && isLabel(blocks[i+1].Text)
	return before && (after || !codeName.MatchString(blocks[i].Text)) || after && i > 0 && strings.HasSuffix(blocks[i-1].Text, ":")
}

// A description is the text after a name from code.
type description struct {
	term  string
	start int // an offset in the document's text
}

// meet takes in a label. A name from code starts a description, and any other label ends it, except a single word such as "Note".
func (d *description) meet(label string, end int) {
	switch {
	case codeName.MatchString(label):
		*d = description{strings.TrimSuffix(label, "¶"), end}
	case strings.ContainsAny(label, " ¶"):
		*d = description{}
	}
}

// termAt returns the name, if any, that the text at an offset describes.
func (d *description) termAt(offset int) []string {
	// Nothing marks a description's end, so it is trusted for only a few paragraphs.
	const longestDescription = 3000
	if d.term == "" || offset < d.start || offset > d.start+longestDescription {
		return nil
	}
	return []string{d.term}
}

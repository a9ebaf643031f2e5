package read

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"dossier/research/evidence"
)

// termLevel is the heading level of a definition list's terms: below any section.
const termLevel = 7

// A flattener turns an HTML tree into blocks.
type flattener struct {
	blocks []evidence.Block
	line   []byte // the inline text of the block in progress
	place  place

	// heading is the latest. After a list whose terms were headings, resume is
	// the one before it, which is repeated so that what follows is not put under the last term.
	heading, resume evidence.Block
	term            string // waits to be put before its short definition
	prose           bool   // line has text that is not a link to a section
	contents        int    // how many of the last blocks are nothing but links to sections
}

// A place is what the enclosing elements say about text.
type place struct {
	kind        evidence.Kind
	level       int
	terms       int  // how many definition lists with headings enclose it
	sectionLink bool // within a link to a section
	raised      bool // within a superscript
	admonition  bool // within a "Note" or "Tip", whose label starts no section
}

func blocksOf(n *html.Node) []evidence.Block {
	var f flattener
	f.walk(n)
	f.flush()
	f.dropContents()
	return f.blocks
}

// inlineText returns all the text within n on one line.
func inlineText(n *html.Node) string {
	var f flattener
	f.children(n)
	f.flush()
	return squeeze(evidence.Document{Blocks: f.blocks}.Text())
}

func (f *flattener) children(n *html.Node) {
	for child := range n.ChildNodes() {
		f.walk(child)
	}
}

func (f *flattener) walk(n *html.Node) {
	if n.Type == html.TextNode {
		f.line = append(f.line, n.Data...)
		f.prose = f.prose || !f.place.sectionLink && strings.Trim(n.Data, " \t\n.0123456789") != ""
		return
	}
	outer := f.place
	defer func() { f.place = outer }()
	switch n.DataAtom {
	case atom.Head, atom.Script, atom.Title:
	case atom.Br:
		f.lineBreak()
	case atom.A:
		f.place.sectionLink = strings.Contains(attr(n, "href"), "#")
		f.children(n)
	case atom.Sup:
		f.superscript(n)
	case atom.Pre:
		f.flush()
		f.emit(evidence.Block{Kind: evidence.Code, Text: listing(rawText(n))})
	case atom.Table:
		f.flush()
		f.table(n)
	case atom.Dl:
		f.flush()
		f.definitions(n)
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		f.flush()
		if !outer.admonition {
			f.place.kind, f.place.level = evidence.Heading, headingLevel(n)
		}
		f.children(n)
		f.flush()
	case atom.Li:
		f.flush()
		f.place.kind, f.place.level = evidence.Item, 0
		f.children(n)
		f.flush()
	case atom.P, atom.Div, atom.Section, atom.Article, atom.Main, atom.Aside, atom.Header, atom.Footer, atom.Blockquote,
		atom.Ul, atom.Ol, atom.Dt, atom.Dd, atom.Figure, atom.Figcaption, atom.Caption, atom.Tr, atom.Td, atom.Th,
		atom.Address, atom.Center, atom.Details, atom.Summary, atom.Fieldset, atom.Form, atom.Hr:
		f.flush()
		f.place.admonition = outer.admonition || slices.Contains([]string{"note", "tip", "important", "caution", "warning"}, attr(n, "class"))
		f.children(n)
		f.flush()
	default:
		f.children(n)
	}
}

// lineBreak ends the block, unless the break only wraps a sentence.
func (f *flattener) lineBreak() {
	tail := string(f.line[max(0, len(f.line)-200):])
	trimmed := strings.TrimSpace(tail)
	blankLine := strings.Contains(tail[len(strings.TrimRight(tail, " \t\n\v")):], "\v")
	if f.place.kind != evidence.Heading && (blankLine || endsSentence(trimmed)) {
		f.flush()
	} else {
		f.line = append(f.line, "\v\n"...) // white space to squeeze, and the mark of a break to the next call
	}
}

// superscript keeps 10<sup>6</sup> from reading as 106, and drops footnote marks.
func (f *flattener) superscript(n *html.Node) {
	if f.place.raised {
		f.children(n)
		return
	}
	f.place.raised = true
	for d := range n.Descendants() {
		if d.DataAtom == atom.A && strings.Contains(attr(d, "href"), "#") {
			return
		}
	}
	if f.place.sectionLink {
		return
	}
	before := f.line[max(0, len(f.line)-1):]
	if bytes.ContainsAny(before, "0123456789") && strings.ContainsRune("0123456789-−+", firstRune(rawText(n))) {
		f.line = append(f.line, '^')
	}
	f.children(n)
}

// definitions reads a definition list. Short entries become "term: definition".
// Long ones get their term as a heading, so that each of their passages carries it.
func (f *flattener) definitions(list *html.Node) {
	const longEntry = 200 // bytes
	var parts []*html.Node
	terms := 0
	for child := range list.ChildNodes() {
		group := []*html.Node{child}
		if child.DataAtom == atom.Div {
			group = slices.Collect(child.ChildNodes())
		}
		for _, n := range group {
			parts = append(parts, n)
			if n.DataAtom == atom.Dt {
				terms++
			}
		}
	}
	long := terms > 0 && hasText(list, terms*longEntry)
	section, level := f.heading, termLevel+f.place.terms
	if long {
		f.place.terms++
	}
	var names []string
	for _, n := range parts {
		if n.DataAtom == atom.Dt {
			names = append(names, inlineText(n))
			continue
		}
		if n.DataAtom == atom.Dd {
			if long {
				f.emit(evidence.Block{Kind: evidence.Heading, Level: level, Text: strings.Join(names, ", ")})
			} else {
				f.place.kind, f.term = evidence.Item, strings.Join(names, ", ")
			}
			names = nil
		}
		f.walk(n)
		f.flushTerm()
	}
	f.flush()
	for _, name := range names {
		f.emit(evidence.Block{Kind: evidence.Item, Text: name})
	}
	if long {
		f.resume = section
	}
}

// hasText reports whether n holds at least size bytes of text, and stops looking once it knows.
func hasText(n *html.Node, size int) bool {
	for d := range n.Descendants() {
		if d.Type == html.TextNode {
			if size -= len(strings.TrimSpace(d.Data)); size <= 0 {
				return true
			}
		}
	}
	return false
}

// flush ends the block in progress.
func (f *flattener) flush() {
	text, prose := squeeze(string(f.line)), f.prose
	f.line, f.prose = f.line[:0], false
	if text == "" {
		return
	}
	if f.term != "" && f.place.kind != evidence.Heading {
		text, prose = strings.TrimRight(f.term, ":：")+": "+text, true
		f.term = ""
	}
	b := evidence.Block{Kind: f.place.kind, Level: f.place.level, Text: text}
	if !prose && b.Kind == evidence.Item && strings.Trim(text, " .0123456789") != "" {
		f.blocks = append(f.blocks, b)
		f.contents++
		return
	}
	f.emit(b)
}

// flushTerm writes a term that found no paragraph to stand before.
func (f *flattener) flushTerm() {
	if term := f.term; term != "" {
		f.term = ""
		f.emit(evidence.Block{Kind: evidence.Item, Text: term})
	}
}

func (f *flattener) emit(b evidence.Block) {
	if b.Text == "" {
		return
	}
	f.dropContents()
	f.flushTerm()
	if b.Kind == evidence.Heading {
		f.heading = b
	} else if f.resume.Text != "" {
		f.heading = f.resume
		f.heading.Text = shorten(f.heading.Text)
		f.blocks = append(f.blocks, f.heading)
	}
	f.resume = evidence.Block{}
	f.blocks = append(f.blocks, b)
}

// dropContents removes the last blocks if they are a table of contents that no class gave away.
func (f *flattener) dropContents() {
	if f.contents >= 3 {
		f.blocks = f.blocks[:len(f.blocks)-f.contents]
	}
	f.contents = 0
}

package read

import (
	"slices"
	"strconv"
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

	number   string // waits to be put before the text of a list item
	ends     int    // the Ends of the next block
	prose    bool   // line has text that is not a link to a section
	contents int    // how many of the last blocks are nothing but links to sections
}

// A place is what the enclosing elements say about text.
type place struct {
	kind        evidence.Kind
	level       int
	terms       int  // how many definitions enclose it
	lists       int  // how many list items enclose it
	sectionLink bool // within a link to a section
	inScript    bool // within a superscript or a subscript
	admonition  bool // within a "Note" or "Tip", whose label starts no section
}

func blocksOf(n *html.Node) []evidence.Block {
	var f flattener
	f.walk(n)
	f.flush()
	f.dropContents()
	return withoutLoneBoxes(withoutLoneIcons(f.blocks))
}

// withoutLoneIcons drops the icons that turned out to be in no table of data.
func withoutLoneIcons(blocks []evidence.Block) []evidence.Block {
	kept := blocks[:0]
	for _, b := range blocks {
		if b.Kind != evidence.Row && b.Kind != evidence.Code && strings.Contains(b.Text, unknownIcon) {
			b.Text = squeeze(strings.ReplaceAll(b.Text, unknownIcon, " "))
		}
		kept = add(kept, b)
	}
	return kept
}

// withoutLoneBoxes gives a check box that stands alone to the label after it.
func withoutLoneBoxes(blocks []evidence.Block) []evidence.Block {
	const maxLabel = 150 // bytes
	kept := blocks[:0]
	for i, b := range blocks {
		if b.Text != "[x]" && b.Text != "[ ]" {
			kept = append(kept, b)
		} else if i+1 < len(blocks) && blocks[i+1].Kind == b.Kind && len(blocks[i+1].Text) < maxLabel {
			blocks[i+1].Text = b.Text + " " + blocks[i+1].Text
		}
	}
	return kept
}

// inlineText returns all the text within n on one line.
func inlineText(n *html.Node) string {
	var f flattener
	f.children(n)
	f.flush()
	return cellText(f.blocks)
}

func (f *flattener) children(n *html.Node) {
	for child := range n.ChildNodes() {
		f.walk(child)
	}
}

func (f *flattener) walk(n *html.Node) {
	if n.Type == html.TextNode {
		f.line = append(f.line, n.Data...)
		f.prose = f.prose || !f.place.sectionLink && strings.Trim(n.Data, " \t\n.0123456789"+gap) != ""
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
		f.script(n, raise)
	case atom.Sub:
		f.script(n, lower)
	case atom.Ol:
		f.flush()
		f.numberedList(n)
	case atom.Pre:
		f.flush()
		f.emit(evidence.Block{Kind: evidence.Code, Text: listing(rawText(n))})
	case atom.Table:
		f.flush()
		f.table(n)
	case atom.Figure:
		f.flush()
		f.figure(n)
	case atom.Dl:
		f.flush()
		f.definitions(n)
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		f.flush()
		if !outer.admonition {
			f.place.kind = evidence.Heading
			f.place.level = headingLevel(n)
			if outer.terms > 0 { // A heading within a definition stays under the term.
				f.place.level = termLevel + outer.terms
			}
		}
		f.children(n)
		f.flush()
	case atom.Li:
		f.flush()
		f.place.kind = evidence.Item
		f.place.level = outer.lists
		f.place.lists++
		f.children(n)
		f.flush()
	case atom.P, atom.Div, atom.Section, atom.Article, atom.Main, atom.Aside, atom.Header, atom.Footer, atom.Blockquote,
		atom.Ul, atom.Dt, atom.Dd, atom.Figcaption, atom.Caption, atom.Tr, atom.Td, atom.Th,
		atom.Address, atom.Center, atom.Details, atom.Summary, atom.Fieldset, atom.Legend, atom.Form, atom.Hr:
		f.flush()
		isNote := slices.Contains([]string{"note", "tip", "important", "caution", "warning"}, attr(n, "class"))
		f.place.admonition = outer.admonition || isNote
		f.children(n)
		f.flush()
	default:
		f.children(n)
	}
}

// figure writes a table's caption before the table, wherever it stands, so that the table's passages carry it.
func (f *flattener) figure(n *html.Node) {
	caption := child(n, "figcaption")
	if caption != nil && len(findAll(n, "table")) > 0 {
		n.RemoveChild(caption)
		n.InsertBefore(caption, n.FirstChild)
	}
	f.children(n)
	f.flush()
}

// lineBreak ends the block, unless the break only wraps a sentence.
func (f *flattener) lineBreak() {
	tail := string(f.line[max(0, len(f.line)-200):])
	trimmed := strings.TrimSpace(tail)
	blankLine := strings.Contains(tail[len(strings.TrimRight(tail, " \t\n\v")):], "\v")
	hasBox := strings.Contains(tail, checkBox(true)) || strings.Contains(tail, checkBox(false))
	if f.place.kind != evidence.Heading && (blankLine || endsSentence(trimmed) || hasBox) {
		f.flush()
	} else {
		f.line = append(f.line, "\v\n"...) // white space to squeeze, and the mark of a break to the next call
	}
}

// script marks raised or lowered text, and drops the marks that link to footnotes.
func (f *flattener) script(n *html.Node, mark string) {
	if f.place.inScript {
		f.line = append(f.line, '^')
		f.children(n)
		return
	}
	f.place.inScript = true
	linksToSection := func(a *html.Node) bool { return strings.Contains(attr(a, "href"), "#") }
	isLink := f.place.sectionLink || slices.ContainsFunc(findAll(n, "a"), linksToSection)
	if isLink && mark == raise {
		f.line = append(f.line, gap...)
		return
	}
	f.line = append(f.line, mark...)
	f.children(n)
	f.line = append(f.line, endScript...)
}

// listStyles has Word's names for the ways in which HTML and CSS number a list.
var listStyles = map[string]string{
	"a": "lowerLetter", "lower-alpha": "lowerLetter", "lower-latin": "lowerLetter", "i": "lowerRoman", "lower-roman": "lowerRoman",
	"A": "upperLetter", "upper-alpha": "upperLetter", "upper-latin": "upperLetter", "I": "upperRoman", "upper-roman": "upperRoman",
	"cjk-ideographic": "japaneseCounting", "katakana": "aiueo", "katakana-iroha": "iroha", "none": "none",
}

// numberedList writes each item with the number that a browser shows, since the text may refer to it.
func (f *flattener) numberedList(list *html.Node) {
	number, err := strconv.Atoi(attr(list, "start"))
	step := 1
	if err != nil {
		number = 1
	}
	if hasAttr(list, "reversed") {
		step = -1
		if err != nil {
			number = len(elements(list))
		}
	}
	style := listStyles[attr(list, "type")]
	for n := range list.ChildNodes() {
		if n.DataAtom == atom.Li && style != "none" {
			if value, err := strconv.Atoi(attr(n, "value")); err == nil {
				number = value
			}
			f.flush()
			f.number = numeral(number, style) + ". "
			number += step
		}
		f.walk(n)
		f.number = ""
	}
	f.flush()
}

// definitions reads a definition list.
func (f *flattener) definitions(list *html.Node) {
	var parts []*html.Node
	for child := range list.ChildNodes() {
		if child.DataAtom == atom.Div {
			parts = slices.AppendSeq(parts, child.ChildNodes())
		} else {
			parts = append(parts, child)
		}
	}
	var names []string
	term := "" // It may have several definitions.
	for _, n := range parts {
		switch n.DataAtom {
		case atom.Dt:
			names = append(names, inlineText(n))
		case atom.Dd:
			if names != nil {
				term = strings.Join(names, ", ")
				names = nil
			}
			f.define(term, slices.Collect(n.ChildNodes()))
		default:
			f.walk(n)
		}
	}
	f.flush()
	for _, name := range names {
		f.emit(evidence.Block{Kind: evidence.Item, Text: name})
	}
}

// define writes content under a name, such as a term or a tab's label. One short paragraph becomes
// "name: paragraph". Anything longer gets the name as a heading, so that each of its passages carries it.
func (f *flattener) define(name string, content []*html.Node) {
	const shortEntry = 200 // bytes
	f.flush()
	outer := f.place
	level := termLevel + outer.terms
	f.emit(evidence.Block{Kind: evidence.Heading, Level: level, Text: name})
	start := len(f.blocks)
	f.place = place{terms: outer.terms + 1, admonition: outer.admonition}
	for _, n := range content {
		f.walk(n)
	}
	f.flush()
	f.dropContents()
	f.place = outer
	if name == "" {
		return
	}
	entry := evidence.Block{Kind: evidence.Item, Level: outer.lists, Ends: f.blocks[start-1].Ends, Text: name}
	switch body := f.blocks[start:]; {
	case len(body) == 0:
	case len(body) == 1 && body[0].Kind == evidence.Prose && len(body[0].Text) < shortEntry:
		entry.Text = strings.TrimRight(name, ":：") + ": " + body[0].Text
	default:
		f.ends = level
		return
	}
	f.blocks = append(f.blocks[:start-1], entry)
}

// flush ends the block in progress.
func (f *flattener) flush() {
	text := plain(string(f.line))
	prose := f.prose
	f.line = f.line[:0]
	f.prose = false
	if text == "" {
		return
	}
	if f.place.kind == evidence.Item {
		text = f.number + text
	}
	f.number = ""
	b := evidence.Block{Kind: f.place.kind, Level: f.place.level, Text: text}
	if !prose && b.Kind == evidence.Item && strings.Trim(text, " .0123456789") != "" {
		b.Ends = f.ends
		f.blocks = append(f.blocks, b)
		f.contents++
		return
	}
	f.emit(b)
}

func (f *flattener) emit(b evidence.Block) {
	if b.Text == "" {
		return
	}
	f.dropContents()
	b.Ends = f.ends
	f.ends = 0
	f.blocks = append(f.blocks, b)
}

// dropContents removes the last blocks if they are a table of contents that no class gave away.
func (f *flattener) dropContents() {
	if f.contents >= 3 {
		f.blocks = f.blocks[:len(f.blocks)-f.contents]
	}
	f.contents = 0
}

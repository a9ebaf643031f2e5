package evidence

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Sizes of passages, in bytes. A Japanese character takes three, and says about as much as three letters.
const (
	tinyPassage = 120 // says too little to stand alone
	fullPassage = 350 // takes in no further block
	longPassage = 600
	// longSentence is past any real sentence. What is longer is cut at a space.
	longSentence = 2 * longPassage
)

// deepestHeading is HTML's. A deeper level marks a term of a definition list.
const deepestHeading = 6

// Headings returns the document's headings in order, each once, without the terms of definition lists.
func (d Document) Headings() (headings []string) {
	seen := map[string]bool{"": true}
	for _, b := range d.Blocks {
		if text := strings.TrimSpace(b.Text); b.Kind == Heading && b.Level <= deepestHeading && !seen[text] {
			headings, seen[text] = append(headings, text), true
		}
	}
	return headings
}

// Passages cuts the document along its structure. Small blocks are joined and
// large ones are divided between sentences, but no passage crosses a heading,
// a page or the edge of a table.
func (d Document) Passages() []Passage {
	c := cutter{text: d.Text(), source: d.Source, sourceID: d.Source.ID()}
	start := 0
	for i, b := range d.Blocks {
		block := span{start, start + len(b.Text)}.trim(c.text)
		start += len(b.Text) + 1
		if block.len() == 0 {
			continue
		}
		if b.Page != c.page || (b.Kind == Row) != (c.kind == Row) {
			c.flush()
			c.page = b.Page
		}
		if b.Kind != Row {
			c.columns = ""
		}
		switch {
		case b.Kind == Heading:
			c.enter(b.Level, c.copy(block))
		case b.Kind == Row && b.Level == 1 && block.len() <= longPassage && startsWithBodyRow(d.Blocks[i+1:]):
			c.flush()
			c.columns = c.copy(block)
		default:
			for _, piece := range divide(c.text, block) {
				c.add(piece, b.Kind)
			}
		}
	}
	c.flush()
	return c.passages
}

func startsWithBodyRow(blocks []Block) bool {
	return len(blocks) > 0 && blocks[0].Kind == Row && blocks[0].Level != 1
}

// A cutter gathers pieces of a document's text into passages.
type cutter struct {
	text     string
	source   Source
	sourceID string
	passages []Passage

	headings []string
	levels   []int // of the headings
	columns  string
	page     int

	open    span // the passage being gathered
	kind    Kind // of its longest piece
	longest int
}

// copy shares no memory with the text, so that keeping one passage does not keep its whole page.
func (c *cutter) copy(s span) string { return strings.Clone(c.text[s.start:s.end]) }

// enter starts a section.
func (c *cutter) enter(level int, heading string) {
	c.flush()
	depth, _ := slices.BinarySearch(c.levels, level)
	c.levels = append(c.levels[:depth], level)
	c.headings = append(c.headings[:depth:depth], heading) // a copy: passages hold the old path
}

func (c *cutter) add(piece span, kind Kind) {
	joined := piece.end - c.open.start
	fits := c.open.len() < fullPassage && joined <= longPassage
	// A lead-in stays with what it introduces, and a last short line with what it follows.
	stray := c.open.len() < tinyPassage || piece.len() < tinyPassage && c.text[piece.end-1] != ':'
	if !fits && (!stray || joined > longPassage+tinyPassage) {
		c.flush()
	}
	if c.open.len() == 0 {
		c.open.start = piece.start
	}
	c.open.end = piece.end
	if piece.len() > c.longest {
		c.kind, c.longest = kind, piece.len()
	}
}

func (c *cutter) flush() {
	if c.open.len() == 0 {
		return
	}
	text := c.copy(c.open)
	c.passages = append(c.passages, Passage{
		ID: Hash(c.sourceID, text), Source: c.source, Headings: c.headings, Columns: c.columns,
		Kind: c.kind, Page: c.page, Position: len(c.passages), Text: text,
	})
	c.open, c.longest = span{}, 0
}

// divide cuts a long block into pieces of about equal length, between sentences.
func divide(text string, block span) []span {
	if block.len() <= longPassage {
		return []span{block}
	}
	target := block.len() / (block.len()/longPassage + 1)
	var pieces []span
	for s := range sentenceSpans(text[block.start:block.end]) {
		s = span{block.start + s.start, block.start + s.end}
		for s.len() > longSentence {
			cut := wordEdge(text, s.start+longPassage)
			pieces = append(pieces, span{s.start, cut}.trim(text))
			s = span{cut, s.end}.trim(text)
		}
		// A sentence joins the last piece if most of it falls short of the target.
		if last := len(pieces) - 1; last >= 0 && s.end-pieces[last].start <= min(target+s.len()/2, longPassage+tinyPassage) {
			pieces[last].end = s.end
		} else {
			pieces = append(pieces, s)
		}
	}
	return pieces
}

// wordEdge returns the last space shortly before at or, failing that, the start of a character.
func wordEdge(text string, at int) int {
	from := at - tinyPassage
	if i := strings.LastIndexByte(text[from:at], ' '); i >= 0 {
		return from + i
	}
	for at > from && !utf8.RuneStart(text[at]) {
		at--
	}
	return at
}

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
			headings = append(headings, text)
			seen[text] = true
		}
	}
	return headings
}

// Passages cuts the document along its structure. Small blocks are joined and
// large ones are divided between sentences, but no passage crosses a heading,
// a page or the edge of a table.
func (d Document) Passages() []Passage {
	c := cutter{blocks: d.Blocks, text: d.Text(), source: d.Source, sourceID: d.Source.ID()}
	start := 0
	for i, b := range d.Blocks {
		block := span{start, start + len(b.Text)}.trim(c.text)
		start += len(b.Text) + 1
		if b.Ends > 0 {
			c.leave(b.Ends)
		}
		if block.len() == 0 {
			continue
		}
		if b.Page != c.page || (b.Kind == Row) != (c.kind == Row) {
			c.flush()
			c.page = b.Page
		}
		switch b.Kind {
		case Heading:
			c.enter(b.Level, c.copy(block))
		case Notice:
			c.enter(i-len(d.Blocks), c.copy(block)) // It is outside every heading, and inside the notices before it.
		case Row:
			c.addRow(i, block)
		default:
			c.addText(i, block)
		}
	}
	c.flush()
	return c.passages
}

// A cutter gathers pieces of a document's text into passages.
type cutter struct {
	blocks   []Block
	text     string
	source   Source
	sourceID string
	passages []Passage

	headings []string
	levels   []int // of the headings
	page     int

	leadIns []int // for each depth of the open list, the index of the block that introduces it, or -1
	table   struct {
		body, end     int // indexes of blocks
		header, group string
	}

	described description

	open    span   // the passage being gathered
	columns string // its Columns
	depth   int    // how many lists were open at its start
	kind    Kind   // of its longest piece
	longest int
}

// copy shares no memory with the text, so that keeping one passage does not keep its whole page.
func (c *cutter) copy(s span) string { return strings.Clone(c.text[s.start:s.end]) }

// leave ends the sections of a level and deeper.
func (c *cutter) leave(level int) {
	c.flush()
	depth, _ := slices.BinarySearch(c.levels, level)
	c.levels = c.levels[:depth]
	c.headings = c.headings[:depth:depth] // The next append copies, since passages hold the old path.
	c.leadIns = nil
	c.described = description{}
}

// enter starts a section.
func (c *cutter) enter(level int, heading string) {
	c.leave(level)
	c.levels = append(c.levels, level)
	c.headings = append(c.headings, heading)
}

// addRow adds the row that is block i.
func (c *cutter) addRow(i int, row span) {
	if i >= c.table.end {
		c.flush()
		c.leadIns = nil
		c.table.body, c.table.end = tableAt(c.blocks, i)
		lines := tableLabels(c.blocks, i, c.table.end)
		for _, header := range c.blocks[i:c.table.body] {
			lines = append(lines, header.Text)
		}
		c.table.header = joinLines(lines...)
		c.table.group = ""
	}
	if i < c.table.body {
		return
	}
	isGroup := c.blocks[i].Level == GroupRow && row.len() <= longCaption
	if isGroup {
		c.flush()
		c.table.group = ""
	}
	pieces := []span{row}
	if row.len() > longSentence {
		pieces = divide(c.text, row)
	}
	for n, piece := range pieces {
		if !c.add(piece, Row) {
			continue
		}
		c.columns = c.table.header
		if c.table.group != "" {
			c.columns = joinLines(c.columns, c.table.group)
		}
		// The rest of a divided row needs the row's name.
		name, _, _ := strings.Cut(c.blocks[i].Text, " | ")
		if n > 0 && len(name) <= longCaption {
			c.columns = joinLines(c.columns, name)
		}
	}
	if isGroup {
		c.table.group = c.blocks[i].Text
	}
}

// addText adds the paragraph, item or listing that is block i.
func (c *cutter) addText(i int, block span) {
	const deepestList = 8
	b := c.blocks[i]
	switch b.Kind {
	case Prose:
		c.leadIns = c.leadIns[:0]
	case Item:
		depth := min(max(b.Level, 0), deepestList) + 1
		c.leadIns = c.leadIns[:min(depth, len(c.leadIns))]
		introduction := i - 1
		if b.Ends > 0 {
			introduction = -1
		}
		for len(c.leadIns) < depth {
			c.leadIns = append(c.leadIns, introduction)
			introduction = -1
		}
	}
	// What follows a list must not be read under that list's lead-in.
	if len(c.leadIns) < c.depth && c.columns != "" {
		c.flush()
	}
	// Text that has lost its markup still has terms on lines of their own. Each starts a passage, with what describes it.
	if text := c.text[block.start:block.end]; b.Kind == Prose && isLabel(text) {
		if c.open.len() >= tinyPassage && !inBareList(c.blocks, i) {
			c.flush()
		}
		c.described.meet(text, block.end)
	}
	var nesting outline
	for _, piece := range divide(c.text, block) {
		if !c.add(piece, b.Kind) {
			continue
		}
		lines := c.described.termAt(piece.start)
		for _, at := range c.leadIns {
			if at >= 0 {
				lines = append(lines, leadIn(c.blocks[at]))
			}
		}
		if b.Kind == Code {
			lines = append(lines, nesting.around(c.text[block.start:block.end], piece.start-block.start)...)
		}
		c.columns = joinLines(lines...)
		c.depth = len(c.leadIns)
	}
}

// add reports whether the piece starts a new passage.
func (c *cutter) add(piece span, kind Kind) (starts bool) {
	joined := piece.end - c.open.start
	fits := c.open.len() < fullPassage && joined <= longPassage
	// A lead-in stays with what it introduces, and a last short line with what it follows.
	tooSmall := c.open.len() < tinyPassage || piece.len() < tinyPassage && c.text[piece.end-1] != ':'
	if !fits && (!tooSmall || joined > longPassage+tinyPassage) {
		c.flush()
	}
	starts = c.open.len() == 0
	if starts {
		c.open.start = piece.start
	}
	c.open.end = piece.end
	if piece.len() > c.longest {
		c.kind = kind
		c.longest = piece.len()
	}
	return starts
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
	c.open = span{}
	c.longest = 0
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

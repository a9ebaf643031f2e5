package read

import (
	"slices"
	"strconv"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"dossier/research/evidence"
)

const (
	// maxSpan is more columns than a real cell spans.
	maxSpan = 30
	// maxRepeatedCell bounds, in bytes, a cell that is copied into each row that it spans.
	maxRepeatedCell = 100
)

// table writes a table of data as rows, and one that only lays out the page as ordinary text.
func (f *flattener) table(n *html.Node) {
	rows := rowsOf(n)
	if isEntryList(rows) {
		for _, row := range rows[1:] {
			name := firstElement(row[0])
			f.define(inlineText(name), slices.DeleteFunc(slices.Collect(row[0].ChildNodes()), func(n *html.Node) bool { return n == name }))
		}
		return
	}
	if f.place.admonition && !hasHeader(rows) || !isData(rows) {
		f.children(n)
		f.flush()
		return
	}
	for child := range n.ChildNodes() {
		if child.DataAtom == atom.Caption {
			f.emit(evidence.Block{Text: inlineText(child)})
		}
	}
	type span struct {
		text string
		rows int
	}
	var above [maxSpan]span // by column: a cell that reaches down from an earlier row
	for i, row := range rows {
		var cells []string
		fill := func() {
			for len(cells) < maxSpan && above[len(cells)].rows > 0 {
				above[len(cells)].rows--
				cells = append(cells, above[len(cells)].text)
			}
		}
		for _, cell := range row {
			fill()
			text := inlineText(cell)
			across, _ := strconv.Atoi(attr(cell, "colspan"))
			down, _ := strconv.Atoi(attr(cell, "rowspan"))
			for range min(max(across, 1), maxSpan) {
				if len(cells) < maxSpan {
					above[len(cells)] = span{rows: down - 1}
					if len(text) <= maxRepeatedCell {
						above[len(cells)].text = text
					}
				}
				cells = append(cells, text)
				text = ""
			}
		}
		fill()
		f.emit(rowBlock(cells, i == 0 && hasHeader(rows)))
	}
}

// rowsOf returns the cells of a table's own rows.
func rowsOf(n *html.Node) (rows [][]*html.Node) {
	for child := range n.ChildNodes() {
		switch child.DataAtom {
		case atom.Thead, atom.Tbody, atom.Tfoot:
			rows = append(rows, rowsOf(child)...)
		case atom.Tr:
			var cells []*html.Node
			for cell := range child.ChildNodes() {
				if cell.DataAtom == atom.Td || cell.DataAtom == atom.Th {
					cells = append(cells, cell)
				}
			}
			if cells != nil {
				rows = append(rows, cells)
			}
		}
	}
	return rows
}

// hasHeader is true if the first row is all header cells, but perhaps for an empty corner.
func hasHeader(rows [][]*html.Node) bool {
	if len(rows) == 0 {
		return false
	}
	for i, cell := range rows[0] {
		corner := i == 0 && !hasText(cell, 1) && !hasAttr(cell, "rowspan")
		if cell.DataAtom != atom.Th && cell.Parent.Parent.DataAtom != atom.Thead && !corner {
			return false
		}
	}
	return true
}

func isData(rows [][]*html.Node) bool {
	const layoutCell = 1000 // bytes; with no header, a cell this long is a column of the page
	columns, header := 0, hasHeader(rows)
	for _, row := range rows {
		columns = max(columns, len(row))
		for _, cell := range row {
			for d := range cell.Descendants() {
				if d.DataAtom == atom.Table || !header && headingLevel(d) > 0 {
					return false
				}
			}
			if !header && hasText(cell, layoutCell) {
				return false
			}
		}
	}
	return columns > 1
}

// isEntryList is true of a table with a header and one column, in which each cell
// opens with a paragraph that names what the rest describes, such as a function's signature.
func isEntryList(rows [][]*html.Node) bool {
	return len(rows) > 1 && hasHeader(rows) && !slices.ContainsFunc(rows, func(row []*html.Node) bool {
		first := firstElement(row[0])
		return len(row) > 1 || first == nil || first.DataAtom != atom.P
	})
}

func firstElement(parent *html.Node) *html.Node {
	for n := range parent.ChildNodes() {
		if n.Type == html.ElementNode {
			return n
		}
	}
	return nil
}

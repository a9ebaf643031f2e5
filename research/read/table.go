package read

import (
	"slices"
	"strconv"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"dossier/research/evidence"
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
	caption := child(n, "caption")
	if caption != nil {
		f.emit(evidence.Block{Text: inlineText(caption)})
	}
	var g spanGrid
	for g.headers < len(rows) && isHeader(rows[g.headers]) && (g.headers == 0 || len(rows[g.headers]) > 1) {
		g.headers++
	}
	for _, row := range rows {
		for _, source := range row {
			c := spanCell{text: inlineText(source)}
			c.across, _ = strconv.Atoi(attr(source, "colspan"))
			c.down, _ = strconv.Atoi(attr(source, "rowspan"))
			if attr(source, "rowspan") == "0" {
				c.down = len(rows)
			}
			g.place(c)
		}
		g.endRow()
	}
	for _, b := range g.end() {
		f.emit(b)
	}
}

// rowsOf returns the cells of a table's own rows, with those of its foot last.
func rowsOf(n *html.Node) (rows [][]*html.Node) {
	var foot [][]*html.Node
	for _, part := range elements(n) {
		switch part.DataAtom {
		case atom.Table, atom.Caption:
		case atom.Tfoot:
			foot = rowsOf(part)
		case atom.Tr:
			cells := slices.DeleteFunc(elements(part), func(c *html.Node) bool { return !isCell(c) })
			if len(cells) > 0 {
				rows = append(rows, cells)
			}
		default:
			rows = append(rows, rowsOf(part)...)
		}
	}
	return append(rows, foot...)
}

func hasHeader(rows [][]*html.Node) bool { return len(rows) > 0 && isHeader(rows[0]) }

// isHeader is true if a row is all header cells, but perhaps for an empty corner.
func isHeader(row []*html.Node) bool {
	for i, cell := range row {
		corner := i == 0 && len(row) > 1 && !hasText(cell, 1)
		if cell.DataAtom != atom.Th && cell.Parent.Parent.DataAtom != atom.Thead && !corner {
			return false
		}
	}
	return true
}

// isData tells a table of data from one that lays out a page.
func isData(rows [][]*html.Node) bool {
	const layoutCell = 1000 // bytes; a cell this long is a column of the page
	header := hasHeader(rows)
	isLayout := func(cell *html.Node) bool {
		for d := range cell.Descendants() {
			if d.DataAtom == atom.Table && (!header || hasText(d, layoutCell)) || headingLevel(d) > 0 && !header {
				return true
			}
		}
		return !header && hasText(cell, layoutCell)
	}
	hasColumns := slices.ContainsFunc(rows, func(row []*html.Node) bool { return len(row) > 1 })
	return hasColumns && !slices.ContainsFunc(slices.Concat(rows...), isLayout)
}

// isEntryList is true of a table with a header and one column, in which each cell
// opens with a paragraph that names what the rest describes, such as a function's signature.
func isEntryList(rows [][]*html.Node) bool {
	return len(rows) > 1 && hasHeader(rows) && !slices.ContainsFunc(rows, func(row []*html.Node) bool {
		first := firstElement(row[0])
		return len(row) > 1 || first == nil || first.DataAtom != atom.P
	})
}

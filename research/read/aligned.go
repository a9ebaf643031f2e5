package read

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/samber/lo"

	"dossier/research/evidence"
)

// A placedCell is the text of a cell that no lines enclose.
type placedCell struct {
	box
	text string
}

type placedRow []placedCell

func (r placedRow) hasFigure() bool {
	return slices.ContainsFunc(r, func(c placedCell) bool { return isFigure(c.text) })
}

func (r placedRow) uses(column box) bool {
	return slices.ContainsFunc(r, func(c placedCell) bool { return c.sharesColumn(column) })
}

// height returns the top and bottom of the row's highest cell, which leaves out any that hangs into the next row.
func (r placedRow) height() box {
	return slices.MinFunc(r, func(a, b placedCell) int { return cmp.Compare(a.top, b.top) }).box
}

// alignedTable reads rows whose cells are only lined up, and perhaps have lines between them.
// It returns the table and its columns, or nil if they do not line up as a table's do.
func alignedTable(bands []band, across []box) ([]evidence.Block, []box) {
	rows := placedRows(bands)
	if lo.CountBy(rows, func(row placedRow) bool { return len(row) > 1 }) < 2 || !linesUp(rows) {
		return nil, nil
	}
	// The labels of groups of columns stand anywhere above them, so they cannot show where the columns are.
	groups := 0
	if hasGroups(rows) {
		groups = 1
	}
	spans := columnSpans(rows[groups:], rows[:groups])
	if len(spans) < 2 || len(spans) > maxSpan || !fitsColumns(rows[groups:], spans) {
		return nil, nil
	}
	table := make([][]cell, len(rows))
	for i := groups; i < len(rows); i++ {
		table[i] = placeRow(rows[i], spans, i == groups || len(rows[i]) == 1 && rows[i][0].left < spans[0].right)
	}
	if groups > 0 {
		table[0] = groupRow(rows[0], table[1], spans)
	}
	markTallCells(table, rows, spans, across)
	return tableBlocks(joinWrapped(table, rows, groups, bands[0][0].size), 2*groups), spans
}

// continuedTable reads rows of figures in the columns of the table before them, some of which they may leave empty.
// It returns nil if a cell is not in exactly one of those columns.
func continuedTable(bands []band, spans []box) []evidence.Block {
	if spans == nil {
		return nil
	}
	rows := placedRows(bands)
	var table [][]cell
	for _, row := range rows {
		cells := placeRow(row, spans, false)
		isPlaced := func(c placedCell) bool {
			first, end := overlapped(spans, c.box)
			return end == first+1
		}
		if !rows[0].hasFigure() || filled(cells) < len(row) || !lo.EveryBy(row, isPlaced) {
			return nil
		}
		table = append(table, cells)
	}
	g := grid{started: true}
	for _, cells := range joinWrapped(table, rows, 0, bands[0][0].size) {
		g.add(cells)
	}
	return g.end()
}

func placedRows(bands []band) (rows []placedRow) {
	for i, whole := range bands {
		parts := whole.rows()
		if i == 0 && len(parts) == 1 {
			parts = splitHeader(whole)
		}
		for _, b := range parts {
			rows = append(rows, lo.Map(b.cells(), func(c band, _ int) placedCell { return placedCell{c.bounds(), plain(c.text())} }))
		}
	}
	return rows
}

// linesUp is true if most cells after the first of their row share an edge or a centre with one in a row nearby.
// The wide spaces of justified prose do not.
func linesUp(rows []placedRow) bool {
	const nearby, tolerance = 6, 1.0 // rows, and points
	all := 0
	aligned := 0
	for i, row := range rows {
		for k, c := range row[1:] {
			all++
			if isFigure(c.text) && c.left-row[k].right > 2*c.height() {
				aligned++ // A figure so far from its neighbour is in a column, however it is set.
				continue
			}
			matches := func(o placedCell) bool {
				return min(math.Abs(c.left-o.left), math.Abs(c.right-o.right), math.Abs(c.midX()-o.midX())) < tolerance
			}
			for j := max(0, i-nearby); j < min(len(rows), i+nearby); j++ {
				if j != i && slices.ContainsFunc(rows[j], matches) {
					aligned++
					break
				}
			}
		}
	}
	return aligned*2 >= all
}

// placeRow puts each cell in its column. A value spans columns only if it is centred on them, since one that overlaps two may just be long.
func placeRow(row placedRow, spans []box, areLabels bool) []cell {
	cells := make([]cell, len(spans))
	for _, c := range row {
		first, end := overlapped(spans, c.box)
		isMerged := areLabels
		if isCentred(c, row, spans) {
			first, end = reached(spans, c.box)
			isMerged = true
		}
		first = min(first, len(spans)-1)
		cells[first] = cell{text: squeeze(cells[first].text + " " + c.text)}
		for i := first + 1; i < end && isMerged; i++ {
			cells[i].fromLeft = true
		}
	}
	return cells
}

// markTallCells finds the cells that cover several rows: one that is centred on them, or that the lines between them leave out.
func markTallCells(table [][]cell, rows []placedRow, spans []box, across []box) {
	for i, row := range rows {
		for _, c := range row {
			column, _ := overlapped(spans, c.box)
			if column == len(spans) || !strings.ContainsFunc(c.text, isLetterOrDigit) {
				continue
			}
			end := i + 1
			for next := i + 1; next < len(rows) && table[next][column] == (cell{}); next++ {
				middle := row.height().union(rows[next].height()).midY()
				isCentred := c.bottom > row.height().bottom+2 && math.Abs(c.midY()-middle) < 0.35*row.height().height()
				if isCentred || end == next && isOpenAt(c.midX(), rows[next-1], rows[next], across) {
					end = next + 1
				}
			}
			for _, covered := range table[i+1 : end] {
				covered[column].fromAbove = true
			}
		}
	}
}

// isOpenAt is true if a line parts two rows, but not at x.
func isOpenAt(x float64, upper, lower placedRow, across []box) bool {
	isRuled := func(x float64) bool {
		return lattice{across: across}.underlines(upper.height().midY(), lower.height().midY(), x)
	}
	return !isRuled(x) && lo.EveryBy(lower, func(c placedCell) bool { return isRuled(c.midX()) })
}

// joinWrapped joins the lines that hold only the rest of the cells above them.
func joinWrapped(table [][]cell, rows []placedRow, groups int, size float64) [][]cell {
	joined := table[:groups+1]
	for i := groups + 1; i < len(table); i++ {
		above := joined[len(joined)-1]
		bottom := slices.MaxFunc(rows[i-1], func(a, b placedCell) int { return cmp.Compare(a.bottom, b.bottom) }).bottom
		distance := rows[i].height().top - bottom
		if distance > 0.7*size || distance < 0 || !continuesRow(above, table[i], distance < 0.45*size) {
			joined = append(joined, table[i])
			continue
		}
		for column, c := range table[i] {
			if c.text != "" {
				above[column] = cell{text: squeeze(above[column].text + "\n" + c.text)}
			}
		}
	}
	return joined
}

func continuesRow(above, cells []cell, isTight bool) bool {
	startsSmall := unicode.IsLower(firstRune(cells[0].text))
	switch {
	case isTight && startsSmall && filled(above) == 1 && unicode.IsUpper(firstRune(above[0].text)):
		return true // The values stand on the last line of their label.
	case hasFigure(cells) || slices.ContainsFunc(cells, func(c cell) bool { return c.fromAbove }):
		return false
	case cells[0].text == "":
		return filled(cells) == 1 || !slices.ContainsFunc(cells, func(c cell) bool { return unicode.IsUpper(firstRune(c.text)) })
	}
	return filled(cells) == 1 && startsSmall
}

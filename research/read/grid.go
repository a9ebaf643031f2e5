package read

import (
	"slices"
	"strings"
	"unicode"

	"dossier/research/evidence"
)

const (
	// maxSpan is more columns than a real cell spans.
	maxSpan = 64
	// maxRepeatedCell bounds, in bytes, a merged cell that is copied into each place that it covers.
	maxRepeatedCell = 200
	// maxHeaderRows is the deepest header that is recognised without the format's help.
	maxHeaderRows = 4
)

// A cell is one place in a table of any format.
type cell struct {
	text string
	// fromLeft and fromAbove are true where a merged cell that began elsewhere covers the place.
	fromLeft, fromAbove bool
}

func cellsOf(texts []string) []cell {
	cells := make([]cell, len(texts))
	for i, text := range texts {
		cells[i].text = text
	}
	return cells
}

// spanning returns the places of a cell that is several columns wide.
func spanning(c cell, columns int) []cell {
	cells := slices.Repeat([]cell{{fromLeft: true, fromAbove: c.fromAbove}}, min(max(columns, 1), maxSpan))
	cells[0] = c
	return cells
}

// A grid writes one table as blocks, a row at a time, so that every format's tables come out alike:
// titles, then header rows, then rows in which each value stands in its own column.
type grid struct {
	blocks []evidence.Block // The table is appended to these.
	// headers is how many header rows the format declares. Where it is 0, the rows' contents decide.
	headers int
	// usuallyHeaded is true of formats whose first row is a header by custom, even if it holds figures.
	usuallyHeaded bool

	opening [][]cell // the first rows, which are held until the header is known
	started bool
	above   []string // the last row's values
	repeats int      // bytes copied from merged cells, less those of the cells read
}

// tableBlocks returns the blocks of a whole table.
func tableBlocks(rows [][]cell, headers int) []evidence.Block {
	g := grid{headers: headers}
	for _, row := range rows {
		g.add(row)
	}
	return g.end()
}

func (g *grid) add(row []cell) {
	if g.started {
		g.write(row, evidence.BodyRow)
		return
	}
	if filled(row) == 0 && g.headers <= len(g.opening) {
		return
	}
	g.opening = append(g.opening, row)
	if len(g.opening) > g.headers+3*maxHeaderRows {
		g.start()
	}
}

// end returns the blocks, with the table's.
func (g *grid) end() []evidence.Block {
	if !g.started {
		g.start()
	}
	return g.blocks
}

// start writes the opening rows.
func (g *grid) start() {
	g.started = true
	rows := g.opening
	for len(rows) > 1 && isBanner(rows[0]) {
		g.blocks = add(g.blocks, evidence.Block{Text: rows[0][0].text})
		rows = rows[1:]
		g.headers = max(g.headers-1, 0)
	}
	if len(rows) == 0 {
		return
	}
	headers := min(g.headers, len(rows))
	if headers == 0 && len(rows) > 1 && (g.usuallyHeaded || looksLikeHeader(rows[0], rows[1:])) {
		headers = 1
	}
	for headers > 0 && headers < min(len(rows)-1, maxHeaderRows) && continuesHeader(rows[headers-1], rows[headers], rows[headers+1:]) {
		spreadGroups(rows[headers-1], rows[headers])
		headers++
	}
	for i, row := range rows {
		switch {
		case i < headers:
			g.write(row, evidence.HeaderRow)
		case i == 0:
			g.write(row, evidence.FirstRow)
		default:
			g.write(row, evidence.BodyRow)
		}
	}
}

func (g *grid) write(row []cell, level int) {
	const maxRepeats = 1 << 20 // so that merged cells cannot make a small file into a huge text
	values := make([]string, len(row))
	inLabel := level != evidence.HeaderRow // A row's label is not repeated as if it were a value.
	for i, c := range row {
		inLabel = inLabel && (i == 0 || c.fromLeft)
		repeated := ""
		switch {
		case c.fromAbove && i < len(g.above):
			repeated = g.above[i]
		case c.fromLeft && i > 0 && !inLabel:
			repeated = values[i-1]
		default:
			values[i] = c.text
			g.repeats -= 4 * len(c.text)
		}
		if repeated != "" && g.repeats < maxRepeats {
			values[i] = clip(repeated)
			g.repeats += len(values[i])
		}
	}
	g.above = values
	if level == evidence.BodyRow && isBanner(row) {
		level = evidence.GroupRow
	}
	g.blocks = add(g.blocks, rowBlock(values, level))
}

// clip shortens a text that is to be repeated, but never within a number.
func clip(text string) string {
	if len(text) <= maxRepeatedCell+len("…") {
		return text
	}
	return strings.TrimRight(strings.ToValidUTF8(text[:maxRepeatedCell], ""), "0123456789.,") + "…"
}

// rowBlock joins a table row's cells. Its Text is empty if they all are.
func rowBlock(cells []string, level int) evidence.Block {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	var text strings.Builder
	for i, value := range cells {
		if i > 0 {
			text.WriteString(" | ")
		}
		if strings.Contains(value, "|") { // A bar that stands alone would read as the edge of a cell.
			value = strings.TrimSpace(strings.ReplaceAll(" "+value+" ", " | ", " ¦ "))
		}
		text.WriteString(value)
	}
	return evidence.Block{Kind: evidence.Row, Level: level, Text: strings.TrimSpace(text.String())}
}

// filled counts the cells that have text of their own.
func filled(row []cell) (count int) {
	for _, c := range row {
		if c.text != "" {
			count++
		}
	}
	return count
}

// isBanner is true of a row that is one cell merged across the table.
func isBanner(row []cell) bool {
	return len(row) > 1 && row[0].text != "" && !slices.ContainsFunc(row[1:], func(c cell) bool { return !c.fromLeft })
}

var (
	amount = lazyRegexp(`^[-−+(▲△~≈<>≤≥]? ?\p{Sc}? ?[-−]?\p{Nd}[\p{Nd}.,，' ]*(\[?\^\S+|[*†‡]+)?\)? ?([%％]|\p{Sc}|\pL{1,3})?$`)
	period = lazyRegexp(`^(19|20)\d\d ?(年度?|[A-Z])?$|^\p{Nd}{1,2}(月|期|Q|H)$`)
)

// isFigure is true of a text that is an amount. A year or a month is a label.
func isFigure(text string) bool {
	return len(text) < 40 && amount().MatchString(text) && !period().MatchString(text)
}

func (c cell) isFigure() bool { return isFigure(c.text) }

func hasFigure(row []cell) bool { return slices.ContainsFunc(row, cell.isFigure) }

// looksLikeHeader is true of a row of labels, unless the table is a plain list of names and values.
func looksLikeHeader(row []cell, below [][]cell) bool {
	if hasFigure(row) {
		return row[0].text == "" // A table with an empty corner has labels along both edges.
	}
	overFigures := !slices.ContainsFunc(below, func(r []cell) bool { return !hasFigure(r) })
	return len(row) > 2 || overFigures
}

// continuesHeader is true if a row names the columns that the header row above it groups, or gives their units.
func continuesHeader(upper, row []cell, below [][]cell) bool {
	if filled(row) == 0 || isBanner(row) || hasFigure(row) {
		return false
	}
	hasFigures := slices.ContainsFunc(below, hasFigure)
	hasCorner := row[0].text == ""
	labelsFigures := func(i int) bool {
		return slices.ContainsFunc(below, func(r []cell) bool { return i < len(r) && r[i].isFigure() })
	}
	for i, c := range row {
		if labelsFigures(i) && (isMissingValue(c.text) || c.text == "" && !c.fromAbove && !hasCorner) {
			return false // It is a row of data whose figures are missing.
		}
	}
	for i := 1; i < len(row); i++ {
		if row[i].text == "" {
			continue
		}
		merged := i < len(upper) && upper[i].fromLeft
		if merged && (hasFigures || hasCorner) {
			return true
		}
		// A column that has no name yet, or a unit, shows only above figures.
		unnamed := i >= len(upper) || upper[i].text == "" && !upper[i].fromAbove
		isWord := strings.ContainsFunc(row[i].text, func(r rune) bool { return isLetterOrDigit(r) || r == '%' || unicode.IsSymbol(r) })
		if isWord && ((hasCorner || unnamed) && labelsFigures(i) || unnamed && i < len(upper)-1 && hasFigures) {
			return true
		}
	}
	return false
}

// spreadGroups takes the empty cells after a group's label as part of it, where the file could not record the merge.
func spreadGroups(upper, lower []cell) {
	if slices.ContainsFunc(upper, func(c cell) bool { return c.fromLeft }) {
		return
	}
	for i := 1; i < min(len(upper), len(lower)); i++ {
		if upper[i].text == "" && !upper[i].fromAbove && lower[i].text != "" && lower[i-1].text != "" {
			upper[i].fromLeft = true
		}
	}
}

// A spanCell is a cell of a format that says how far it reaches, and leaves out the places that it covers.
type spanCell struct {
	text         string
	across, down int
}

// A spanGrid is a grid that is filled with spanCells.
type spanGrid struct {
	grid
	row   []cell
	reach []int // by column: how many more rows a cell covers
}

// place puts a cell at the end of the row.
func (g *spanGrid) place(c spanCell) {
	g.skipCovered()
	for _, covered := range spanning(cell{text: c.text}, c.across) {
		column := len(g.row)
		if c.down > 1 && column < maxSpan {
			g.reach = append(g.reach, make([]int, max(0, column+1-len(g.reach)))...)
			g.reach[column] = c.down
		}
		g.row = append(g.row, covered)
	}
	g.skipCovered()
}

func (g *spanGrid) skipCovered() {
	for len(g.row) < len(g.reach) && g.reach[len(g.row)] > 0 {
		g.row = append(g.row, cell{fromAbove: true})
	}
}

func (g *spanGrid) endRow() {
	if len(g.row) == 0 {
		return
	}
	for column := range g.reach {
		if column >= len(g.row) {
			g.row = append(g.row, cell{fromAbove: g.reach[column] > 0})
		}
		g.reach[column]--
	}
	g.add(g.row)
	g.row = nil
}

// cellText puts the blocks within a cell on one line. Semicolons part the rows of an inner table, and numbers that would meet.
func cellText(blocks []evidence.Block) string {
	var text strings.Builder
	for i, b := range blocks {
		if i > 0 && (b.Kind == evidence.Row || unicode.IsDigit(lastRune(text.String())) && unicode.IsDigit(firstRune(b.Text))) {
			text.WriteByte(';')
		}
		text.WriteString("\n" + b.Text)
	}
	return squeeze(text.String())
}

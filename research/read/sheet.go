package read

import (
	"slices"
	"strings"

	"dossier/research/evidence"
)

// maxRows is the most that a spreadsheet program holds on one sheet.
const maxRows = 1 << 20

const errRows reason = "it has more than 1,048,576 rows or lines; split it into smaller files"

// A sheet holds the cells of a spreadsheet or a CSV file until their layout is known. People put titles
// above a table, leave rows and columns empty, and start further tables below.
type sheet struct {
	rows []string // Each is its cells joined by tabs, which takes far less memory than a slice. An empty row parts tables.
	used []bool   // by column
	size int
}

// The text of a place in a sheet that a merged cell covers. No real cell has control characters.
const (
	mergedLeft  = "\x05"
	mergedAbove = "\x06"
)

// add takes a row of cells that have been squeezed.
func (s *sheet) add(cells []string) error {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	if len(cells) == 0 && (len(s.rows) == 0 || s.rows[len(s.rows)-1] == "") {
		return nil
	}
	for len(s.used) < len(cells) {
		s.used = append(s.used, false)
	}
	for i, text := range cells {
		s.used[i] = s.used[i] || text != "" && text != mergedLeft && text != mergedAbove
	}
	row := strings.Join(cells, "\t")
	s.rows = append(s.rows, row)
	s.size += len(row)
	if len(s.rows) > maxRows {
		return errRows
	}
	if s.size > maxTextBytes {
		return errTooMuchText
	}
	return nil
}

// row returns row i without the columns that are empty throughout.
func (s *sheet) row(i int) (cells []cell) {
	if i >= len(s.rows) || s.rows[i] == "" {
		return nil
	}
	for column, text := range strings.Split(s.rows[i], "\t") {
		switch {
		case !s.used[column]:
		case text == mergedLeft:
			cells = append(cells, cell{fromLeft: true})
		case text == mergedAbove:
			cells = append(cells, cell{fromAbove: true})
		default:
			cells = append(cells, cell{text: text})
		}
	}
	return cells
}

// appendTo writes the sheet's tables after blocks. It empties the sheet as it goes.
func (s *sheet) appendTo(blocks []evidence.Block) []evidence.Block {
	blocks = slices.Grow(blocks, len(s.rows))
	for i := 0; i < len(s.rows); {
		header := s.headerFrom(i)
		for ; i < header; i++ {
			words := strings.NewReplacer(mergedLeft, "", mergedAbove, "").Replace(s.rows[i])
			blocks = add(blocks, evidence.Block{Text: squeeze(words)})
		}
		g := grid{blocks: blocks, usuallyHeaded: true}
		width := len(s.row(i + 1))
		for ; i < len(s.rows) && (i == header || !s.startsTable(i)); i++ {
			row := s.row(i)
			if i == header { // The last group of columns has no cell to mark its end.
				row = append(row, make([]cell, max(0, width-len(row)))...)
			}
			g.add(row)
			s.rows[i] = ""
		}
		blocks = g.end()
	}
	return blocks
}

// headerFrom returns the index of the first row from start on that is not a title or a note above a table.
func (s *sheet) headerFrom(start int) int {
	const maxTitles, sample = 12, 40 // rows
	var rows [][]cell
	most := 0
	for i := start; i < min(len(s.rows), start+sample); i++ {
		rows = append(rows, s.row(i))
		most = max(most, filled(rows[i-start]))
	}
	for i, row := range rows[:min(len(rows), maxTitles)] {
		if !isTitle(row, rows[i+1:], most) {
			return start + i
		}
	}
	return start
}

// unitLine matches a table's unit, which is often set above its last column.
var unitLine = lazyRegexp(`^[(（].*[)）]$|単位|(?i)^units?\b|\bin (thousands|millions|billions)\b`)

// isTitle is true of a row that stands above a table's header. most is how many cells the table's fullest row has.
func isTitle(row []cell, below [][]cell, most int) bool {
	count := filled(row)
	switch {
	case count == 0:
		return true
	case count == most || len(below) == 0:
		return false
	case count == 1 && (row[0].text != "" || unitLine().MatchString(row[len(row)-1].text)):
		return true
	case below[0] == nil:
		return count <= 2 || count*2 <= most
	}
	// The row under a header is data, or the names of the columns that the header groups.
	next := below[0]
	isData := hasFigure(next) && filled(next) > 2
	groups := row[0].text == "" && filled(next) > count || count < len(row) && len(row)*2 > most
	if isData || groups {
		return false
	}
	return len(row)*2 <= most || count <= 2 && slices.ContainsFunc(below, hasFigure)
}

// startsTable is true of an empty row after which another table begins, with its own header and perhaps a title.
func (s *sheet) startsTable(i int) bool {
	const maxTitles = 3
	if s.rows[i] != "" {
		return false
	}
	at := i + 1
	for at <= i+maxTitles && filled(s.row(at)) <= 1 {
		at++
	}
	header := s.row(at)
	if filled(header) < 2 || hasFigure(header) {
		return false
	}
	// A row of data may lack its figures, but then it does not have a word above each of the next row's.
	figures := 0
	for column, c := range s.row(at + 1) {
		if !c.isFigure() {
			continue
		}
		figures++
		if column >= len(header) || !strings.ContainsFunc(header[column].text, isLetterOrDigit) || isMissingValue(header[column].text) {
			return false
		}
	}
	return figures > 0
}

func isMissingValue(text string) bool {
	return slices.Contains([]string{"n/a", "na", "nan", "null", "none", "tbd", "unknown", "#n/a", "なし", "不明", "未定"}, strings.ToLower(text))
}

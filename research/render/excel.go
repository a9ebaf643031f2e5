package render

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/xuri/excelize/v2"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/cite"
	"dossier/research/wording"
)

const (
	// Columns are this many characters wide.
	narrowestColumn, widestColumn = 10, 50
	lineHeight                    = 15 // points
	// longestLink is Excel's limit.
	longestLink = 2079
)

// Excel renders a result as a workbook: a sheet for each table, with each cell's quotes as its comment, and a sheet of all
// claims with their evidence. Every cell is stored as text or as a number, so none can be a formula.
func Excel(run research.Run) ([]byte, error) {
	r := resultOf(run)
	sheets := append(each(r.tables(), r.tableSheet), r.evidenceSheet())
	book := workbook{File: excelize.NewFile()}
	defer book.Close()
	book.note(book.SetDocProps(&excelize.DocProperties{Title: r.title, Creator: "Dossier", Language: r.lang}))
	// A workbook is often passed on alone, so it has the answer too. That stands below the first table, which then starts at A1.
	sheets[0].footnotes = []string{r.title, r.answer()}
	for _, s := range sheets {
		s.footnotes = lo.Compact(slices.Concat(s.footnotes, r.notices, r.gapTexts(), []string{provenance(run)}))
		book.add(s)
	}
	data, err := book.WriteToBuffer()
	if err = errors.Join(book.err, err); err != nil {
		return nil, fmt.Errorf("render workbook: %w", err)
	}
	return archive(func(w *zip.Writer) error { // excelize cannot give its archive the mark
		written, err := zip.NewReader(bytes.NewReader(data.Bytes()), int64(data.Len()))
		if err != nil {
			return err
		}
		return errors.Join(each(written.File, w.Copy)...)
	})
}

// answer returns the paragraph that a result opens with.
func (r result) answer() string {
	opening := lo.FirstOrEmpty(slices.Concat(r.lead, lo.FirstOrEmpty(r.sections).Blocks))
	if opening.Kind != check.Paragraph {
		return ""
	}
	return Join(opening.Claims, func(c check.Claim) string { return Unmarked(c.Text) })
}

// A sheet is a header row, the rows under it, and some lines below them.
type sheet struct {
	title     string
	rows      [][]sheetCell
	footnotes []string
}

type sheetCell struct {
	text          string
	number        *quantity // if the text is one
	comment, link string
	faint         bool
}

func textCells(texts []string) []sheetCell {
	return each(texts, func(text string) sheetCell { return sheetCell{text: text} })
}

func (r result) tableSheet(t table) sheet {
	s := sheet{title: t.title, rows: [][]sheetCell{textCells(each(t.columns, Unmarked))}}
	numbers := lo.Times(len(t.columns), t.quantities)
	for i, row := range t.rows {
		cells := []sheetCell{{text: Unmarked(row.Title)}}
		for column, c := range lo.Take(row.Claims, len(numbers)) {
			cell := sheetCell{text: r.cellText(c), comment: r.comment(c), faint: c.Text == ""}
			q, isNumber := numbers[column][i]
			if isNumber {
				cell.number = &q
			}
			cells = append(cells, cell)
		}
		s.rows = append(s.rows, cells)
	}
	return s
}

// comment gives all that a cell rests on.
func (r result) comment(c check.Claim) string {
	parts := []string{strings.Join(wording.Basis(c, r.claims, r.lang), "\n")}
	for _, q := range cite.Evidence(c.Quotes, r.refs) {
		parts = append(parts, fmt.Sprintf("%s\n— [%d] %s", q.Words(), q.N, cite.Attribution(q, r.lang)))
	}
	return strings.Join(lo.Compact(parts), "\n\n")
}

func (r result) evidenceSheet() sheet {
	s := sheet{title: evidenceHeading.In(r.lang), rows: [][]sheetCell{textCells(inLanguage(evidenceColumns, r.lang))}}
	const numberColumn = 4
	for _, line := range r.evidenceLines() {
		cells := textCells(line.cells(r.lang))
		if line.N > 0 {
			cells[numberColumn].number = &quantity{value: float64(line.N)}
			cells[len(cells)-1].link = line.Link()
		}
		s.rows = append(s.rows, cells)
	}
	return s
}

// A workbook remembers its first error, so that laying out a sheet reads as a list of steps.
type workbook struct {
	*excelize.File
	names []string
	err   error
}

func (b *workbook) note(err error) { b.err = cmp.Or(b.err, err) }

// name returns a sheet's name, in the characters and the length that Excel allows, and unlike any before it.
func (b *workbook) name(title string) string {
	const longest = 26 // UTF-16 units, which leaves room for a number
	words := strings.FieldsFunc(title, func(r rune) bool { return strings.ContainsRune(`:\/?*[]' `, r) || r > 0xFFFF })
	base := cmp.Or(strings.TrimSpace(lo.Substring(strings.Join(words, " "), 0, longest)), "1")
	name := base
	for n := 2; slices.Contains(b.names, strings.ToLower(name)) || strings.EqualFold(name, "history"); n++ { // Excel keeps that one
		name = fmt.Sprint(base, " ", n)
	}
	b.names = append(b.names, strings.ToLower(name))
	return name
}

func (b *workbook) add(s sheet) {
	name := b.name(s.title)
	if len(b.names) == 1 {
		b.note(b.SetSheetName(b.GetSheetName(0), name))
	}
	_, err := b.NewSheet(name)
	b.note(err)
	widths := s.widths()
	for column, w := range widths {
		letter, _ := excelize.ColumnNumberToName(column + 1)
		b.note(b.SetColWidth(name, letter, letter, float64(w+3))) // with room for the filter's button
	}
	for row, cells := range s.rows {
		lines := 1
		for column, c := range lo.Take(cells, len(widths)) {
			b.set(name, cellName(column, row), c, row == 0)
			lines = max(lines, linesOf(c.text, widths[column]))
		}
		b.setHeight(name, row, lines)
	}
	for i, text := range s.footnotes {
		row := len(s.rows) + 1 + i
		b.set(name, cellName(0, row), sheetCell{text: text}, false)
		b.note(b.MergeCell(name, cellName(0, row), cellName(len(widths)-1, row)))
		b.setHeight(name, row, linesOf(text, lo.Sum(widths)))
	}
	b.note(b.AutoFilter(name, "A1:"+cellName(len(widths)-1, len(s.rows)-1), nil))
	b.note(b.SetPanes(name, &excelize.Panes{Freeze: true, XSplit: 1, YSplit: 1, TopLeftCell: "B2", ActivePane: "bottomRight"}))
	b.note(b.SetPageLayout(name, &excelize.PageLayoutOptions{Orientation: new("landscape"), FitToWidth: new(1), FitToHeight: new(0)}))
	b.note(b.SetSheetProps(name, &excelize.SheetPropsOptions{FitToPage: new(true)}))
}

func (b *workbook) setHeight(sheet string, row, lines int) {
	b.note(b.SetRowHeight(sheet, row+1, min(float64(lines*lineHeight+4), excelize.MaxRowHeight)))
}

// cellName counts from 0.
func cellName(column, row int) string {
	name, _ := excelize.CoordinatesToCellName(column+1, row+1) // a name that is left empty fails where it is used
	return name
}

func (b *workbook) set(sheet, name string, c sheetCell, header bool) {
	font := &excelize.Font{Family: "Calibri", Size: 11}
	// Numbers stand to the left too, since they share their columns with words and carry notes.
	style := excelize.Style{Font: font, Alignment: &excelize.Alignment{Horizontal: "left", Vertical: "top", WrapText: true}}
	switch {
	case header:
		font.Bold = true
		style.Fill = excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{"E8ECF0"}}
	case c.faint:
		font.Italic = true
		font.Color = "6B737C"
	case c.link != "" && len(c.link) <= longestLink:
		font.Underline = "single"
		font.Color = "0B5CAD"
		b.note(b.SetCellHyperLink(sheet, name, c.link, "External"))
	}
	if c.number != nil {
		value, format := c.number.inExcel()
		style.CustomNumFmt = &format
		b.note(b.SetCellFloat(sheet, name, value, -1, 64))
	} else {
		style.NumFmt = 49 // text, so that editing the cell does not turn it into a formula either
		b.note(b.SetCellStr(sheet, name, c.text))
	}
	id, err := b.NewStyle(&style)
	b.note(err)
	b.note(b.SetCellStyle(sheet, name, name, id))
	if c.comment != "" {
		const characters, pixelsWide, pixelsALine, mostLines = 60, 440, 18, 30
		height := uint(min(linesOf(c.comment, characters)+1, mostLines) * pixelsALine)
		b.note(b.AddComment(sheet, excelize.Comment{Cell: name, Author: "Dossier", Text: c.comment, Width: pixelsWide, Height: height}))
	}
}

// inExcel returns the number, and the format that shows it as it was written.
func (q quantity) inExcel() (value float64, format string) {
	literal := func(text string) string {
		if text == "" {
			return ""
		}
		return `"` + strings.ReplaceAll(text, `"`, "”") + `"`
	}
	digits := lo.Ternary(q.grouped, "#,##0", "0")
	if q.decimals > 0 {
		digits += "." + strings.Repeat("0", q.decimals)
	}
	if rest, isPercentage := strings.CutPrefix(q.unit, "%"); isPercentage {
		// Dividing by 100 would store 99.99% as 0.99989999….
		shifted := math.Round(q.value*math.Pow10(q.decimals)) / math.Pow10(q.decimals+2)
		return shifted, literal(q.hedge+q.currency) + digits + "%" + literal(rest+q.note)
	}
	return q.value, literal(q.hedge+q.currency) + digits + literal(q.unit+q.note)
}

// widths returns each column's, in characters. A number is never wrapped, so its column is as wide as it needs.
func (s sheet) widths() []int {
	widths := slices.Repeat([]int{narrowestColumn}, len(s.rows[0]))
	for _, cells := range s.rows {
		for i, c := range lo.Take(cells, len(widths)) {
			widths[i] = max(widths[i], lo.Ternary(c.number != nil, columnsOf(c.text), min(columnsOf(c.text), widestColumn)))
		}
	}
	return widths
}

func columnsOf(text string) int { return lo.SumBy([]rune(text), Width) }

func linesOf(text string, columns int) int {
	return lo.SumBy(strings.Split(text, "\n"), func(line string) int { return max(columnsOf(line)+columns-1, columns) / columns })
}

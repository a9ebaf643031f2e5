package read

import (
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// A numberFormat is one of Excel's own, by its number, or a code such as "0.0%".
type numberFormat struct {
	builtIn int
	code    string
}

// numberFormats shows numbers as Excel does. excelize does that only for a cell, so they pass through an empty workbook.
type numberFormats struct {
	from1904 bool // Dates count from 1904, as in old files from a Mac.
	book     *excelize.File
	cells    map[numberFormat]string // the cell that has each format, or "" if excelize refused it
}

// show returns a stored value as it is displayed. What is not a number stays as it is.
func (f *numberFormats) show(value string, format numberFormat) string {
	const shownDigits = 15 // Excel hides the binary rounding error beyond these.
	number, err := strconv.ParseFloat(value, 64)
	if err != nil {
		return value
	}
	isGeneral := strings.EqualFold(format.code, "General") || format.code == "" && format.builtIn == 0
	if isGeneral && len(value) <= shownDigits && !strings.ContainsAny(value, "eE") {
		return value
	}
	number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'g', shownDigits, 64), 64)
	general := strconv.FormatFloat(number, 'f', -1, 64)
	if isGeneral {
		return general
	}
	const sheet = "Sheet1"
	cell := f.cellFor(sheet, format)
	if f.book.SetCellFloat(sheet, cell, number, -1, 64) != nil {
		return general
	}
	shown, err := f.book.GetCellValue(sheet, cell)
	if err != nil {
		return general
	}
	if strings.Contains(shown, "/") { // The library writes a fraction's empty whole part.
		shown = strings.TrimPrefix(shown, "0 ")
	}
	// Some formats show that a number is negative by its colour alone.
	if number < 0 && strings.Contains(strings.ToLower(format.code), "[red]") && !strings.ContainsAny(shown, "-−(▲△▼↓") {
		return "-" + shown
	}
	return shown
}

func (f *numberFormats) cellFor(sheet string, format numberFormat) string {
	const maxFormats = 1000 // Excel allows about 250.
	if f.book == nil {
		// The short date follows the reader's region in Excel, so it is given in the one form that no region misreads.
		f.book = excelize.NewFile(excelize.Options{ShortDatePattern: "yyyy-mm-dd", CultureInfo: excelize.CultureNameJaJP})
		_ = f.book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &f.from1904}) // A new workbook takes any.
		f.cells = map[numberFormat]string{}
	}
	cell, known := f.cells[format]
	if known || len(f.cells) == maxFormats {
		return cell
	}
	style := excelize.Style{NumFmt: format.builtIn}
	if format.code != "" {
		code := strings.ReplaceAll(format.code, "!.", `"."`) // Japanese Excel's way of showing tens of thousands
		style = excelize.Style{CustomNumFmt: &code}
	}
	cell = "A" + strconv.Itoa(len(f.cells)+1)
	id, err := f.book.NewStyle(&style)
	if err != nil || f.book.SetCellStyle(sheet, cell, cell, id) != nil {
		cell = ""
	}
	f.cells[format] = cell
	return cell
}

func (f *numberFormats) close() {
	if f.book != nil {
		_ = f.book.Close() // It has written nothing.
	}
}

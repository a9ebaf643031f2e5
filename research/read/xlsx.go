package read

import (
	"cmp"
	"encoding/xml"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
	"golang.org/x/net/html"

	"dossier/research/evidence"
)

// readXLSX reads each visible sheet under its name, with the values that were saved, as they are displayed.
//
// The cells are streamed here, and excelize only formats numbers. Its own reader holds a whole sheet
// in memory to find merged cells, and joins a raised footnote mark to the number before it.
func readXLSX(data []byte) (evidence.Document, error) {
	const main = "xl/workbook.xml"
	file, err := openOffice(data)
	if err != nil {
		return evidence.Document{}, err
	}
	root := file.tree(main)
	if root == nil && file.err == nil {
		return evidence.Document{}, errDamaged
	}
	book := workbook{file: file, styles: cellStyles(file.tree("xl/styles.xml"))}
	book.formats.from1904 = isTrue(attrAt(root, "date1904", "workbookPr"))
	defer book.formats.close()
	size := 0
	file.each("xl/sharedStrings.xml", func(name string) bool { return name == "si" }, func(n *html.Node) error {
		text := richText(n)
		book.strings = append(book.strings, text)
		size += len(text) + 1
		if size > maxTextBytes {
			return errTooMuchText
		}
		return nil
	})
	links := file.links(main)
	var blocks []evidence.Block
	for i, n := range elements(child(root, "sheets")) {
		if cmp.Or(attr(n, "state"), "visible") != "visible" {
			continue
		}
		table := book.sheet(links[attr(n, "r:id")].target)
		if len(table.rows) == 0 || file.err != nil {
			continue
		}
		start := len(blocks)
		name := cmp.Or(squeeze(attr(n, "name")), strconv.Itoa(i+1))
		blocks = table.appendTo(append(blocks, evidence.Block{Kind: evidence.Heading, Level: 1, Text: evidence.SheetPrefix + name}))
		for j := range blocks[start:] {
			blocks[start+j].Page = i + 1
		}
		if len(blocks) > maxRows {
			return evidence.Document{}, errRows
		}
	}
	return file.document(blocks)
}

type workbook struct {
	file    *officeFile
	strings []string
	styles  []cellStyle
	formats numberFormats
	size    int // of the text of the sheets so far
}

type cellStyle struct {
	runStyle
	format numberFormat
}

func cellStyles(root *html.Node) (styles []cellStyle) {
	codes := map[string]string{}
	for _, n := range elements(child(root, "numFmts")) {
		codes[attr(n, "numFmtId")] = attr(n, "formatCode")
	}
	fonts := elements(child(root, "fonts"))
	for _, n := range elements(child(root, "cellXfs")) {
		style := cellStyle{format: numberFormat{code: codes[attr(n, "numFmtId")]}}
		style.format.builtIn, _ = strconv.Atoi(attr(n, "numFmtId"))
		font := itemAt(fonts, attr(n, "fontId"))
		style.dropped = isOn(child(font, "strike"))
		style.font = attrAt(font, "val", "name")
		styles = append(styles, style)
	}
	return styles
}

// itemAt returns the item whose index is written in text, or the zero value.
func itemAt[T any](items []T, text string) (item T) {
	i, err := strconv.Atoi(text)
	if err != nil || i < 0 || i >= len(items) {
		return item
	}
	return items[i]
}

// escapedControl is how Excel writes a control character, such as a carriage return.
var escapedControl = lazyRegexp(`_x00[01][0-9A-F]_`)

// richText reads a string whose runs may be raised or struck out. It leaves out phonetic readings.
func richText(n *html.Node) string {
	text := textAt(n, "t")
	for _, run := range within(n, "r") {
		text += runStyle{
			dropped: isOn(child(run, "rPr", "strike")),
			script:  scripts[attrAt(run, "val", "rPr", "vertAlign")],
			font:    attrAt(run, "val", "rPr", "rFont"),
		}.apply(textAt(run, "t"))
	}
	if strings.Contains(text, "_x00") {
		text = escapedControl().ReplaceAllString(text, " ")
	}
	return plain(text)
}

// An area is a range of merged cells, numbered from 1.
type area struct{ left, top, right, bottom int }

// merges returns a sheet's merged cells, from the top down. The file lists them after its rows.
func (w *workbook) merges(part string) (areas []area) {
	w.file.stream(part, func(_ *xml.Decoder, token xml.Token) error {
		start, isStart := token.(xml.StartElement)
		if !isStart || start.Name.Local != "mergeCell" {
			return nil
		}
		from, to, _ := strings.Cut(attr(xmlElement(start), "ref"), ":")
		var a area
		a.left, a.top, _ = excelize.CellNameToCoordinates(from)
		a.right, a.bottom, _ = excelize.CellNameToCoordinates(to)
		if a.left > 0 && a.right >= a.left && len(areas) < maxRows {
			areas = append(areas, a)
		}
		return nil
	})
	slices.SortFunc(areas, func(a, b area) int { return a.top - b.top })
	return areas
}

// sheet reads the visible cells of a sheet.
func (w *workbook) sheet(part string) *sheet {
	unzipped := w.file.unzipped
	waiting := w.merges(part)
	w.file.unzipped = unzipped // The part counts once, though it is read twice.
	table := &sheet{size: w.size}
	var open []area
	var hidden [excelize.MaxColumns + 1]bool
	number := 0
	w.file.each(part, func(name string) bool { return name == "col" || name == "row" }, func(n *html.Node) error {
		if n.Data == "col" {
			first, _ := strconv.Atoi(attr(n, "min"))
			last, _ := strconv.Atoi(attr(n, "max"))
			for i := max(first, 0); isTrue(attr(n, "hidden")) && i <= min(last, excelize.MaxColumns); i++ {
				hidden[i] = true
			}
			return nil
		}
		stated, _ := strconv.Atoi(attr(n, "r"))
		if stated > number+1 {
			_ = table.add(nil) // The next call reports a limit.
		}
		number = max(number+1, stated)
		for len(waiting) > 0 && waiting[0].top <= number && len(open) < excelize.MaxColumns {
			open = append(open, waiting[0])
			waiting = waiting[1:]
		}
		open = slices.DeleteFunc(open, func(a area) bool { return a.bottom < number })
		if isTrue(attr(n, "hidden")) {
			return nil
		}
		return table.add(markMerges(w.row(n, hidden[:]), number, open))
	})
	w.size = table.size
	return table
}

// markMerges marks the places in a row that merged cells cover.
func markMerges(cells []string, row int, areas []area) []string {
	for _, a := range areas {
		for column := a.left; column <= min(a.right, a.left+maxSpan); column++ {
			cells = append(cells, make([]string, max(0, column-len(cells)))...)
			if row > a.top {
				cells[column-1] = mergedAbove
			} else if column > a.left {
				cells[column-1] = mergedLeft
			}
		}
	}
	return cells
}

func (w *workbook) row(row *html.Node, hidden []bool) (cells []string) {
	column := 0
	for _, c := range elements(row) {
		stated, _, _ := excelize.CellNameToCoordinates(attr(c, "r"))
		column = max(column+1, stated)
		if column >= len(hidden) || hidden[column] {
			continue
		}
		text := w.value(c)
		if text != "" {
			cells = append(cells, make([]string, column-1-len(cells))...)
			cells = append(cells, text)
		}
	}
	return cells
}

func (w *workbook) value(c *html.Node) string {
	style := itemAt(w.styles, cmp.Or(attr(c, "s"), "0"))
	text := textAt(c, "v")
	switch kind := attr(c, "t"); {
	case kind == "s":
		text = itemAt(w.strings, text)
	case kind == "inlineStr":
		text = richText(child(c, "is"))
	case text == "" && kind != "str" && child(c, "f") != nil:
		return unknownValue // The program that wrote the file saved the formula without its result.
	case kind == "b":
		text = strings.ToUpper(strconv.FormatBool(isTrue(text)))
	case kind == "" || kind == "n":
		text = w.formats.show(text, style.format)
	}
	return squeeze(style.apply(text))
}

package read

import (
	"cmp"
	"strconv"
	"strings"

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
	book.uncalculated = isTrue(attrAt(root, "fullCalcOnLoad", "calcPr"))
	defer book.formats.close()
	size := 0
	file.each("xl/sharedStrings.xml", func(n *html.Node) error {
		text := richText(n)
		book.strings = append(book.strings, text)
		size += len(text) + 1
		if size > maxTextBytes {
			return errTooMuchText
		}
		return nil
	}, "si")
	links := file.links(main)
	var blocks []evidence.Block
	for i, n := range elements(child(root, "sheets")) {
		if cmp.Or(attr(n, "state"), "visible") != "visible" {
			continue
		}
		start := len(blocks)
		name := cmp.Or(squeeze(attr(n, "name")), strconv.Itoa(i+1))
		blocks = book.appendSheet(blocks, name, links[attr(n, "r:id")].target)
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
	// uncalculated is true of a file that asks to be calculated when it is opened. It has 0 for each result.
	uncalculated bool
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

func (w *workbook) value(c *html.Node) string {
	style := itemAt(w.styles, cmp.Or(attr(c, "s"), "0"))
	text := textAt(c, "v")
	switch kind := attr(c, "t"); {
	case kind == "s":
		text = itemAt(w.strings, text)
	case kind == "inlineStr":
		text = richText(child(c, "is"))
	case (text == "" && kind != "str" || text == "0" && w.uncalculated) && child(c, "f") != nil:
		return unknownValue // The program that wrote the file saved the formula without its result.
	case kind == "b":
		text = strings.ToUpper(strconv.FormatBool(isTrue(text)))
	case kind == "" || kind == "n":
		text = w.formats.show(text, style.format)
	}
	return squeeze(style.apply(text))
}

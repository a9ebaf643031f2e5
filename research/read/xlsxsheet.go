package read

import (
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
	"golang.org/x/net/html"

	"dossier/research/evidence"
)

// A worksheet is one sheet of a workbook while its rows are read.
type worksheet struct {
	*workbook
	table  sheet
	hidden [excelize.MaxColumns + 1]bool // by column, from 1
	number int                           // of the last row

	waiting, open []mergedArea // those further down, and those that cover the last row
	margins       []string
	icons         map[int][]icon // by row
	boxes         []evidence.Block
}

// A mergedArea is a range of merged cells, numbered from 1.
type mergedArea struct {
	left, top, right, bottom int
	text                     string
	started                  bool // A row that is shown has had its text.
}

type icon struct {
	column int
	text   string
}

// appendSheet writes the visible cells of a sheet under its name, and then its text boxes.
func (w *workbook) appendSheet(blocks []evidence.Block, name, part string) []evidence.Block {
	s := worksheet{workbook: w, table: sheet{size: w.size}, icons: map[int][]icon{}}
	unzipped := w.file.unzipped
	w.file.each(part, s.noteEnding, "mergeCell", "oddHeader", "oddFooter")
	w.file.unzipped = unzipped // The part counts once, though it is read twice.
	slices.SortFunc(s.waiting, func(a, b mergedArea) int { return a.top - b.top })
	for _, l := range w.file.links(part) {
		if l.kind == "drawing" {
			w.file.each(l.target, s.noteDrawing, "twoCellAnchor", "oneCellAnchor")
		}
	}
	w.file.each(part, s.add, "col", "row")
	w.size = s.table.size
	if len(s.table.rows)+len(s.boxes) == 0 || w.file.err != nil {
		return blocks
	}
	// A header holds for its own sheet only, so it goes with the sheet's name.
	notices, _ := marginBlocks(s.margins)
	if notices != nil {
		name += " (" + cellText(notices) + ")"
	}
	blocks = append(blocks, evidence.Block{Kind: evidence.Heading, Level: 1, Text: evidence.SheetPrefix + name})
	return append(s.table.appendTo(blocks), s.boxes...)
}

// marginCode matches the codes for places, fonts and page numbers in a sheet's header.
var marginCode = lazyRegexp(`&("[^"]*"|K[\w+-]{6}|\d+|[A-Z])`)

// noteEnding takes what the file lists after the rows: a merged area, a header or a footer.
func (s *worksheet) noteEnding(n *html.Node) error {
	if n.Data != "mergeCell" {
		s.margins = append(s.margins, squeeze(marginCode().ReplaceAllString(rawText(n), " ")))
		return nil
	}
	from, to, _ := strings.Cut(attr(n, "ref"), ":")
	var a mergedArea
	a.left, a.top, _ = excelize.CellNameToCoordinates(from)
	a.right, a.bottom, _ = excelize.CellNameToCoordinates(to)
	if a.left > 0 && a.right >= a.left && len(s.waiting) < maxRows {
		s.waiting = append(s.waiting, a)
	}
	return nil
}

// noteDrawing takes a text box, or a picture that lies within one cell.
func (s *worksheet) noteDrawing(anchor *html.Node) error {
	s.boxes = append(s.boxes, slideText(child(anchor, "sp", "txBody"))...)
	row, _ := strconv.Atoi(textAt(anchor, "from", "row"))
	column, _ := strconv.Atoi(textAt(anchor, "from", "col"))
	inOneCell := textAt(anchor, "to", "row") == strconv.Itoa(row) && textAt(anchor, "to", "col") == strconv.Itoa(column)
	if inOneCell && child(anchor, "pic") != nil && column > 0 && column < maxSpan {
		s.icons[row+1] = append(s.icons[row+1], icon{column + 1, pictureLabel(child(anchor, "pic", "nvPicPr", "cNvPr"))})
	}
	if len(s.boxes) > maxRows {
		return errRows
	}
	return nil
}

// add takes a row, or the settings of some columns.
func (s *worksheet) add(n *html.Node) error {
	isHidden := isTrue(attr(n, "hidden"))
	if n.Data == "col" {
		first, _ := strconv.Atoi(attr(n, "min"))
		last, _ := strconv.Atoi(attr(n, "max"))
		for i := max(first, 0); isHidden && i <= min(last, excelize.MaxColumns); i++ {
			s.hidden[i] = true
		}
		return nil
	}
	stated, _ := strconv.Atoi(attr(n, "r"))
	if stated > s.number+1 {
		_ = s.table.add(nil) // The next call reports a limit.
	}
	s.number = max(s.number+1, stated)
	cells := s.cells(n)
	s.openAreas(cells)
	if isHidden {
		return nil
	}
	cells = s.markMerges(cells)
	for i := range cells {
		if s.hidden[i+1] {
			cells[i] = ""
		}
	}
	return s.table.add(cells)
}

func (s *worksheet) cells(row *html.Node) (cells []string) {
	for _, icon := range s.icons[s.number] {
		cells = withCell(cells, icon.column, icon.text)
	}
	column := 0
	for _, c := range elements(row) {
		stated, _, _ := excelize.CellNameToCoordinates(attr(c, "r"))
		column = max(column+1, stated)
		text := s.value(c)
		if text != "" && column <= excelize.MaxColumns {
			cells = withCell(cells, column, text)
		}
	}
	return cells
}

func withCell(cells []string, column int, text string) []string {
	cells = append(cells, make([]string, max(0, column-len(cells)))...)
	cells[column-1] = text
	return cells
}

// openAreas notes the merged areas that reach the row, with their text, since the cell that holds it may be hidden.
func (s *worksheet) openAreas(cells []string) {
	for len(s.waiting) > 0 && s.waiting[0].top <= s.number && len(s.open) < excelize.MaxColumns {
		a := s.waiting[0]
		if a.top == s.number && a.left <= len(cells) {
			a.text = cells[a.left-1]
		}
		s.open = append(s.open, a)
		s.waiting = s.waiting[1:]
	}
	s.open = slices.DeleteFunc(s.open, func(a mergedArea) bool { return a.bottom < s.number })
}

// markMerges puts the text of each merged area in its first visible place, and marks the others.
func (s *worksheet) markMerges(cells []string) []string {
	for i, a := range s.open {
		text := a.text
		for column := a.left; column <= min(a.right, a.left+maxSpan); column++ {
			if a.started {
				text = mergedAbove
			}
			if !s.hidden[column] {
				cells = withCell(cells, column, text)
				text = mergedLeft
			}
		}
		s.open[i].started = true
	}
	return cells
}

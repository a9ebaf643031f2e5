package read

import (
	"cmp"
	"encoding/xml"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"dossier/research/evidence"
)

func readDOCX(data []byte) (evidence.Document, error) {
	file, err := openOffice(data)
	if err != nil {
		return evidence.Document{}, err
	}
	mains, _ := fs.Glob(file.archive, "word/document*.xml") // Word for the web writes document2.xml.
	if len(mains) == 0 {
		return evidence.Document{}, errDamaged
	}
	w := wordReader{file: file, links: file.links(mains[0]), styles: map[string]*html.Node{}}
	w.lists = wordLists(file.tree("word/numbering.xml"))
	for _, style := range findAll(file.tree("word/styles.xml"), "style") {
		w.styles[attr(style, "styleId")] = style
	}
	body := w.part(mains[0])
	var margins []string
	for _, id := range slices.Sorted(maps.Keys(w.links)) {
		if w.links[id].kind == "header" || w.links[id].kind == "footer" {
			for _, b := range w.part(w.links[id].target) {
				margins = append(margins, b.Text)
			}
		}
	}
	notes := slices.Concat(w.part("word/footnotes.xml"), w.part("word/endnotes.xml"))
	notices, others := marginBlocks(margins)
	notes = append(notes, others...)
	if len(notes) > 0 && len(body) > 0 {
		notes[0].Ends = 1 // They belong to no section.
	}
	doc, err := file.document(slices.Concat(notices, body, notes))
	doc.Source.Title = cmp.Or(w.title, doc.Source.Title)
	return doc, err
}

// A wordReader reads the parts of a Word file.
type wordReader struct {
	file   *officeFile
	links  map[string]link
	styles map[string]*html.Node
	lists  map[string]*wordList
	title  string
	size   int // of the text so far

	// floating holds the text boxes and charts that are anchored in the paragraph or table being read. They follow it.
	floating []evidence.Block
	// inPageNumber is true within a field that shows a page's number, which is different on each page.
	inPageNumber bool
}

// part reads a part one paragraph or table row at a time, so that a long document is never a whole tree.
func (w *wordReader) part(name string) (blocks []evidence.Block) {
	var table *grid
	isPrompt := false // The next content control shows its prompt, which is not an answer.
	w.file.stream(name, func(d *xml.Decoder, token xml.Token) error {
		switch t := token.(type) {
		case xml.EndElement:
			if t.Name.Local == "tbl" && table != nil {
				blocks = append(table.end(), w.takeFloating()...)
				table = nil
			}
		case xml.StartElement:
			switch t.Name.Local {
			case "tbl":
				table = &grid{blocks: blocks}
			case "del", "moveFrom", "Fallback":
				return d.Skip()
			case "showingPlcHdr":
				isPrompt = isOn(xmlElement(t))
			case "sdtContent":
				if isPrompt {
					isPrompt = false
					return d.Skip()
				}
			case "p", "tr":
				n, err := treeFrom(d, t)
				if err != nil {
					return err
				}
				if table != nil {
					w.addRow(table, n)
				} else {
					blocks = append(add(blocks, w.paragraph(n)), w.takeFloating()...)
				}
			}
		}
		if w.size > maxTextBytes || len(blocks) > maxRows {
			return errTooMuchText
		}
		return nil
	})
	return blocks
}

func (w *wordReader) takeFloating() []evidence.Block {
	blocks := w.floating
	w.floating = nil
	return blocks
}

// content reads the paragraphs and tables within a cell or a text box.
func (w *wordReader) content(parent *html.Node) (blocks []evidence.Block) {
	for _, n := range elements(parent) {
		switch n.Data {
		case "p":
			blocks = add(blocks, w.paragraph(n))
		case "tbl":
			var table grid
			for _, row := range within(n, "tr") {
				w.addRow(&table, row)
			}
			blocks = append(blocks, table.end()...)
		case "sdt", "sdtContent", "customXml", "ins":
			if !showsPrompt(n) {
				blocks = append(blocks, w.content(n)...)
			}
		}
	}
	return blocks
}

// within returns the children of a name, also where a content control encloses them.
func within(parent *html.Node, name string) (found []*html.Node) {
	for _, n := range elements(parent) {
		switch n.Data {
		case name:
			found = append(found, n)
		case "sdt", "sdtContent", "customXml":
			found = append(found, within(n, name)...)
		}
	}
	return found
}

func (w *wordReader) addRow(table *grid, row *html.Node) {
	if child(row, "trPr", "del") != nil {
		return
	}
	if isOn(child(row, "trPr", "tblHeader")) && !table.started && table.headers == len(table.opening) {
		table.headers++
	}
	late, _ := strconv.Atoi(attrAt(row, "val", "trPr", "gridBefore"))
	cells := make([]cell, min(max(late, 0), maxSpan))
	continues := func(merge *html.Node) bool { return merge != nil && attr(merge, "val") != "restart" }
	for _, n := range within(row, "tc") {
		across, _ := strconv.Atoi(attrAt(n, "val", "tcPr", "gridSpan"))
		cells = append(cells, spanning(cell{
			text:      cellText(w.content(n)),
			fromAbove: continues(child(n, "tcPr", "vMerge")),
			fromLeft:  continues(child(n, "tcPr", "hMerge")),
		}, across)...)
	}
	w.size += len(cells)
	table.add(cells)
}

// property returns a paragraph's or a run's own setting at a path, or else the one from the first of the styles that has it.
func (w *wordReader) property(n *html.Node, styles []string, path ...string) *html.Node {
	const maxInheritance = 10
	found := child(n, path...)
	for _, id := range styles {
		style := w.styles[id]
		for i := 0; found == nil && style != nil && i < maxInheritance; i++ {
			found = child(style, path...)
			style = w.styles[attrAt(style, "val", "basedOn")]
		}
	}
	return found
}

func (w *wordReader) paragraph(p *html.Node) evidence.Block {
	styleID := attrAt(p, "val", "pPr", "pStyle")
	setting := func(path ...string) string { return attrAt(w.property(p, []string{styleID}, path...), "val") }
	var text strings.Builder
	w.inline(&text, p, styleID)
	b := evidence.Block{Text: plain(text.String())}
	w.size += len(b.Text)

	listID := setting("pPr", "numPr", "numId")
	if listID != "" && listID != "0" && child(p, "pPr", "rPr", "del") == nil {
		b.Kind = evidence.Item
		b.Level = listLevel(setting("pPr", "numPr", "ilvl"))
		if w.lists[listID] != nil {
			label := w.lists[listID].next(b.Level)
			if b.Text != "" {
				b.Text = squeeze(label + " " + b.Text)
			}
		}
	}
	// A style's ID is in the author's language, but the names of the built-in ones are English.
	name := strings.ToLower(cmp.Or(attrAt(w.styles[styleID], "val", "name"), styleID))
	level := 0
	if strings.HasPrefix(name, "heading") {
		level, _ = strconv.Atoi(strings.TrimSpace(name[len("heading"):]))
	}
	if depth, err := strconv.Atoi(setting("pPr", "outlineLvl")); err == nil {
		level = (depth + 1) % 10 // 9 is body text.
	}
	if name == "title" {
		w.title = cmp.Or(w.title, b.Text)
		level = 1
	}
	if strings.HasPrefix(name, "toc") {
		return evidence.Block{}
	}
	if level > 0 {
		b.Kind = evidence.Heading
		b.Level = min(level, 6)
	}
	return b
}

package read

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
	"golang.org/x/net/html"

	"dossier/research/evidence"
)

// readPPTX reads each slide that is shown under its title, with the speaker's notes after it.
func readPPTX(data []byte) (evidence.Document, error) {
	const main = "ppt/presentation.xml"
	file, err := openOffice(data)
	if err != nil {
		return evidence.Document{}, err
	}
	root := file.tree(main)
	if root == nil && file.err == nil {
		return evidence.Document{}, errDamaged
	}
	links := file.links(main)
	var blocks []evidence.Block
	page := box{right: length(child(root, "sldSz"), "cx"), bottom: length(child(root, "sldSz"), "cy")}
	backdrops := map[string][]string{}
	var footers []string
	size := 0
	for i, n := range elements(child(root, "sldIdLst")) {
		part := links[attr(n, "r:id")].target
		s := slide{file: file, links: file.links(part), page: page, backdrops: backdrops}
		for j, b := range s.read(part) {
			b.Page = i + 1
			if j == 0 {
				b.Ends = 1 // A slide with no title is not under the last one's.
			}
			blocks = append(blocks, b)
			size += len(b.Text)
		}
		footers = append(footers, s.footers...)
		if size > maxTextBytes || len(blocks) > maxRows {
			return evidence.Document{}, errTooMuchText
		}
	}
	notices := commonNotices(footers, len(elements(child(root, "sldIdLst"))))
	return file.document(append(notices, blocks...))
}

type slide struct {
	file      *officeFile
	links     map[string]link
	page      box
	title     string
	footers   []string
	backdrops map[string][]string // by part; all slides share it
}

func (s *slide) read(part string) []evidence.Block {
	root := s.file.tree(part)
	if root == nil || hasAttr(root, "show") && !isTrue(attr(root, "show")) {
		return nil
	}
	body := s.shapes(child(root, "cSld", "spTree"))
	blocks := append(add(nil, evidence.Block{Kind: evidence.Heading, Level: 1, Text: s.title}), body...)
	s.footers = append(s.footers, s.backdrop(s.links, "slideLayout", "slideMaster")...)
	for _, l := range s.links {
		if l.kind != "notesSlide" {
			continue
		}
		reader := slide{file: s.file}
		notes := reader.shapes(child(s.file.tree(l.target), "cSld", "spTree"))
		if len(notes) > 0 {
			blocks = append(blocks, evidence.Block{Kind: evidence.Heading, Level: termLevel, Text: "Speaker notes"})
		}
		return append(blocks, notes...)
	}
	return blocks
}

// backdrop returns the notices that a slide shows from the parts behind it, which are of some kinds in turn.
func (s *slide) backdrop(links map[string]link, kinds ...string) []string {
	behind, found := lo.Find(lo.Values(links), func(l link) bool { return l.kind == lo.FirstOrEmpty(kinds) })
	if !found || lo.HasKey(s.backdrops, behind.target) {
		return s.backdrops[behind.target]
	}
	lines := slices.Clone(s.backdrop(s.file.links(behind.target), lo.Drop(kinds, 1)...))
	for _, shape := range findAll(s.file.tree(behind.target), "sp") {
		text := cellText(slideText(child(shape, "txBody")))
		if child(shape, "nvSpPr", "nvPr", "ph") == nil && statusWords().MatchString(text) { // A placeholder holds only a prompt.
			lines = append(lines, text)
		}
	}
	s.backdrops[behind.target] = lo.Take(lines, maxNotices)
	return s.backdrops[behind.target]
}

// shapes reads the shapes of a slide or a group.
func (s *slide) shapes(group *html.Node) []evidence.Block {
	var shapes []slideShape
	for _, n := range elements(group) {
		shape := slideShape{box: placeOf(n)}
		isParked := group.Data == "spTree" && s.page.width() > 0 && !s.page.touches(shape.box, 0)
		if isParked || isTrue(attrAt(firstElement(n), "hidden", "cNvPr")) {
			continue
		}
		switch n.Data {
		case "grpSp", "AlternateContent", "Choice":
			shape.blocks = s.shapes(n)
		case "graphicFrame":
			shape.blocks = s.graphic(n)
		case "sp":
			shape.blocks = s.text(n)
		}
		if len(shape.blocks) > 0 {
			shapes = append(shapes, shape)
		}
	}
	return inReadingOrder(shapes)
}

// text reads a shape. It keeps a title or a footer for the slide.
func (s *slide) text(shape *html.Node) []evidence.Block {
	text := slideText(child(shape, "txBody"))
	switch attrAt(shape, "type", "nvSpPr", "nvPr", "ph") {
	case "title", "ctrTitle":
		s.title = squeeze(s.title + " " + cellText(text))
	case "ftr", "hdr":
		s.footers = append(s.footers, cellText(text))
	case "sldNum", "dt", "sldImg":
	default:
		return text
	}
	return nil
}

// graphic reads a table, a chart or a diagram.
func (s *slide) graphic(frame *html.Node) (blocks []evidence.Block) {
	data := child(frame, "graphic", "graphicData")
	if child(data, "chart") != nil {
		return s.file.chartBlocks(s.links[attrAt(data, "r:id", "chart")].target)
	}
	if child(data, "relIds") != nil {
		diagram := s.file.tree(s.links[attrAt(data, "dm", "relIds")].target)
		for _, point := range elements(child(diagram, "ptLst")) {
			blocks = append(blocks, slideText(child(point, "t"))...)
		}
		return blocks
	}
	var table grid
	if isTrue(attrAt(data, "firstRow", "tbl", "tblPr")) {
		table.headers = 1
	}
	widths := elements(child(data, "tbl", "tblGrid"))
	place := box{bottom: placeOf(frame).top}
	for _, row := range within(child(data, "tbl"), "tr") {
		var cells []cell
		place = box{top: place.bottom, right: placeOf(frame).left, bottom: place.bottom + length(row, "h")}
		for i, n := range within(row, "tc") {
			place.left = place.right
			place.right += length(lo.NthOrEmpty(widths, i), "w")
			c := cell{fromLeft: isTrue(attr(n, "hMerge")), fromAbove: isTrue(attr(n, "vMerge"))}
			if !c.fromLeft && !c.fromAbove {
				c.text = cmp.Or(cellText(slideText(child(n, "txBody"))), iconOver(place, frame))
			}
			cells = append(cells, c)
		}
		table.add(cells)
	}
	return table.end()
}

// slideText reads the paragraphs of a shape or a cell. body may be nil.
func slideText(body *html.Node) (blocks []evidence.Block) {
	var counts [listLevels]int
	for _, p := range within(body, "p") {
		text := plain(slideRuns(p))
		if text == "" {
			continue
		}
		b := evidence.Block{Level: listLevel(attrAt(p, "lvl", "pPr"))}
		label := meaningfulBullet(inFont(attrAt(p, "typeface", "pPr", "buFont"), attrAt(p, "char", "pPr", "buChar")))
		numbering := child(p, "pPr", "buAutoNum")
		if numbering != nil {
			first, _ := strconv.Atoi(cmp.Or(attr(numbering, "startAt"), "1"))
			label = slideNumber(first+counts[b.Level], attr(numbering, "type"))
			counts[b.Level]++
			clear(counts[b.Level+1:])
		} else {
			clear(counts[b.Level:])
		}
		if b.Level > 0 || numbering != nil || child(p, "pPr", "buChar") != nil {
			b.Kind = evidence.Item
		}
		b.Text = squeeze(label + " " + text)
		blocks = append(blocks, b)
	}
	return blocks
}

// slideNumber writes an item's number in a scheme such as "alphaLcParenR".
func slideNumber(n int, scheme string) string {
	styles := map[string]string{"alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman", "romanUc": "upperRoman"}
	number := numeral(n, styles[scheme[:min(len(scheme), len("alphaLc"))]])
	if strings.Contains(scheme, "Paren") {
		return "(" + number + ")"
	}
	return number + "."
}

func slideRuns(p *html.Node) string {
	var text strings.Builder
	for _, n := range elements(p) {
		switch n.Data {
		case "br":
			text.WriteByte('\n')
		case "m":
			text.WriteString(gap + formulas(elements(n), "") + gap)
		case "AlternateContent":
			text.WriteString(slideRuns(child(n, "Choice")))
		case "r", "fld":
			words := textAt(n, "t")
			style := runStyle{
				dropped: slices.Contains([]string{"sngStrike", "dblStrike"}, attrAt(n, "strike", "rPr")) || attr(n, "type") == "slidenum",
				font:    attrAt(n, "typeface", "rPr", "latin"),
			}
			if strings.ContainsFunc(words, isSymbolCode) { // The symbol font draws only its own codes.
				words = inSymbolFont(cmp.Or(attrAt(n, "typeface", "rPr", "sym"), style.font), words)
			}
			baseline, _ := strconv.Atoi(strings.TrimSuffix(attrAt(n, "baseline", "rPr"), "%"))
			if baseline > 0 {
				style.script = raise
			} else if baseline < 0 {
				style.script = lower
			}
			text.WriteString(style.apply(words))
		}
	}
	return text.String()
}

package read

import (
	"cmp"
	"slices"
)

const softHyphen = "\u00AD"

// A spacing is the white space before a glyph.
type spacing int

const (
	noSpace      spacing = iota
	impliedSpace         // PDFium saw a distance
	typedSpace           // the file has a space
)

// A glyph is a character on a page.
type glyph struct {
	box
	text   string
	before spacing
	size   float64
	// turns is the direction of its line, in quarter turns clockwise. base is its baseline once the page is turned to make that line level.
	turns int
	base  float64
}

// slanted is the turns of text at any other angle, such as a watermark.
const slanted = 4

// A pdfPage is a page's text, in pieces that know their place.
type pdfPage struct {
	fragments []fragment // in the page's main direction, in the file's order
	lattices  []lattice
	across    []box      // all the lines that run across the page
	asides    []fragment // in other directions
	slanted   string
}

// pageOf gathers a page's glyphs into fragments of lines.
func pageOf(d drawing) (page pdfPage) {
	markVertical(d.glyphs)
	var byTurns [slanted + 1][]glyph
	main := 0
	for _, g := range d.glyphs {
		if slices.ContainsFunc(d.strikes, func(b box) bool { return b.holds(g.midX(), g.midY()) }) {
			g.text = gap
		}
		g.box = g.turned(g.turns)
		byTurns[g.turns] = append(byTurns[g.turns], g)
		if g.turns != slanted && len(byTurns[g.turns]) > len(byTurns[main]) {
			main = g.turns
		}
	}
	var across, down []box
	for _, rule := range d.rules {
		rule = rule.turned(main)
		if rule.width() > rule.height() {
			across = append(across, rule)
		} else {
			down = append(down, rule)
		}
	}
	glyphs := withScriptsInPlace(withoutRuby(byTurns[main]))
	strikeOut(glyphs, across)
	glyphs = withLimits(withFractions(glyphs, across))
	for _, field := range slices.Concat(d.fields, drawnCheckBoxes(d.small, glyphs), drawnIcons(d, glyphs)) {
		field.box = field.turned(main)
		glyphs = withField(glyphs, field)
	}
	page.across = across
	page.lattices = latticesOf(across, down)
	page.fragments = fragmentsOf(glyphs, page.lattices)
	if main == 1 {
		orderColumns(page.fragments)
	}
	for turns, others := range byTurns[:slanted] {
		if turns == main {
			continue
		}
		for _, f := range fragmentsOf(others, nil) {
			// A label that is turned on its side may head a table's column.
			place := box{f.left, f.base - f.size, f.right, f.base}.turned((main - turns + slanted) % slanted)
			if slices.ContainsFunc(page.lattices, func(l lattice) bool { return l.holds(place.midX(), place.midY()) }) {
				page.fragments = append(page.fragments, fragment{f.text, place.left, place.right, place.midY(), f.size})
			} else if !browserMargin().MatchString(f.text) && !pageNumber().MatchString(f.text) {
				page.asides = append(page.asides, f)
			}
		}
	}
	for _, g := range byTurns[slanted] {
		if g.before != noSpace {
			page.slanted += " "
		}
		page.slanted = clip(page.slanted + g.text)
	}
	return page
}

// strikeOut drops the glyphs that have a line drawn through them.
func strikeOut(glyphs []glyph, across []box) {
	if len(across) == 0 {
		return
	}
	rules := slices.SortedFunc(slices.Values(across), func(a, b box) int { return cmp.Compare(a.midY(), b.midY()) })
	crossed := make([][]int, len(rules))
	for i, g := range glyphs {
		first, _ := slices.BinarySearchFunc(rules, g.base-0.5*g.size, func(rule box, y float64) int { return cmp.Compare(rule.midY(), y) })
		for j := first; j < len(rules) && rules[j].midY() < g.base-0.15*g.size; j++ {
			if rules[j].left <= g.midX() && g.midX() <= rules[j].right {
				crossed[j] = append(crossed[j], i)
			}
		}
	}
	for j, hit := range crossed {
		if len(hit) == 0 {
			continue
		}
		// A line that runs on far beyond the words belongs to a chart or a frame.
		first := glyphs[hit[0]]
		if rules[j].width() > glyphs[hit[len(hit)-1]].right-first.left+3*first.size {
			continue
		}
		for _, i := range hit {
			glyphs[i].text = gap
		}
	}
}

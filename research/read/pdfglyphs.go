package read

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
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

// turned returns where a box is when text of that many turns is made level.
func (b box) turned(turns int) box {
	for range turns % slanted {
		b = box{b.top, -b.right, b.bottom, -b.left}
	}
	return b
}

// A pdfPage is a page's text, in pieces that know their place.
type pdfPage struct {
	fragments []fragment // in the page's main direction, in the file's order
	lattices  []lattice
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
	glyphs := byTurns[main]
	strikeOut(glyphs, across)
	glyphs = withFractions(glyphs, across)
	for _, field := range append(d.fields, drawnCheckBoxes(d.small, glyphs)...) {
		field.box = field.turned(main)
		glyphs = withField(glyphs, field)
	}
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

// markVertical finds Japanese that is written in columns. Turned a quarter, its columns are lines from the top down.
func markVertical(glyphs []glyph) {
	isUnder := func(g, above glyph) bool {
		step := g.midY() - above.midY()
		return g.turns == 0 && above.turns == 0 && math.Abs(g.midX()-above.midX()) < g.size/3 && step > g.size/2 && step < 1.35*g.size &&
			unspaced(firstRune(g.text)) && unspaced(firstRune(above.text))
	}
	vertical := make([]bool, len(glyphs))
	count := 0
	for i := 1; i < len(glyphs); i++ {
		if isUnder(glyphs[i], glyphs[i-1]) {
			vertical[i-1] = true
			vertical[i] = true
			count++
		}
	}
	if count < 6 || count*8 < len(glyphs) { // Narrow cells of an ordinary table also stack their characters.
		return
	}
	for i := range glyphs {
		g := &glyphs[i]
		// Punctuation is set off the centre, and a short number stands upright across the column.
		if !vertical[i] && i > 0 && vertical[i-1] && g.turns == 0 {
			last := glyphs[i-1]
			vertical[i] = math.Abs(-g.midX()+0.35*last.size-last.base) < 0.8*last.size && math.Abs(g.midY()-last.midY()) < 2*last.size
			if vertical[i] {
				g.turns = 1
				g.size = last.size
				g.base = last.base
				g.before = noSpace
			}
		} else if vertical[i] {
			g.turns = 1
			g.base = -g.midX() + 0.35*g.size
			g.before = noSpace
		}
	}
}

// orderColumns undoes PDFium's sorting: it takes vertical lines that start at one height for a row, and puts them from left to right.
func orderColumns(fragments []fragment) {
	start := 0
	for i, f := range fragments {
		if i+1 == len(fragments) || math.Abs(fragments[i+1].left-f.left) > f.size/2 || fragments[i+1].base >= f.base {
			slices.Reverse(fragments[start : i+1])
			start = i + 1
		}
	}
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

// withFractions makes one glyph of each stacked fraction: glyphs just above a line of their width, and then glyphs just below it.
func withFractions(glyphs []glyph, across []box) []glyph {
	out := glyphs[:0]
	for i := 0; i < len(glyphs); i++ {
		g := glyphs[i]
		out = append(out, g)
		if len(out) < 2 {
			continue
		}
		above := out[len(out)-2]
		if g.left >= above.right || g.base < above.base+g.size/2 || g.base > above.base+2*g.size {
			continue
		}
		at := slices.IndexFunc(across, func(bar box) bool {
			within := bar.left < min(g.midX(), above.midX()) && max(g.midX(), above.midX()) < bar.right
			return within && above.base < bar.midY() && bar.midY() < g.base-g.size/2 && bar.width() < 20*g.size
		})
		if at < 0 {
			continue
		}
		bar := across[at]
		near := box{bar.left, bar.midY() - 1.2*g.size, bar.right, bar.midY() + 1.6*g.size}
		start := len(out) - 2
		for start > 0 && near.holds(out[start-1].midX(), out[start-1].base) && out[start-1].base < bar.midY() {
			start--
		}
		end := i + 1
		for end < len(glyphs) && near.holds(glyphs[end].midX(), glyphs[end].base) && glyphs[end].base > bar.midY() {
			end++
		}
		top := out[start].union(above.box)
		bottom := g.union(glyphs[end-1].box)
		centred := math.Abs(top.midX()-bottom.midX()) < g.size/4
		if !centred || bar.width() > max(top.width(), bottom.width())+g.size/2 {
			continue
		}
		whole := glyph{box: bar, before: out[start].before, size: g.size, base: bar.midY() + g.size/4}
		whole.text = fraction(glyphsText(out[start:len(out)-1]), glyphsText(glyphs[i:end]))
		if start > 0 && math.Abs(out[start-1].base-whole.base) < out[start-1].size/2 {
			whole.size = out[start-1].size
			whole.base = out[start-1].base
		}
		out = append(out[:start], whole)
		i = end - 1
	}
	return out
}

func glyphsText(glyphs []glyph) string { return plain(band(fragmentsOf(glyphs, nil)).text()) }

// drawnCheckBoxes finds the small squares and circles that stand just before words, as a printed form has them.
func drawnCheckBoxes(shapes []smallShape, glyphs []glyph) (fields []glyph) {
	const maxShapes, minSide = 600, 7
	if len(shapes) > maxShapes {
		return nil
	}
	for _, s := range shapes {
		isSeen := slices.ContainsFunc(fields, func(f glyph) bool { return f.holds(s.midX(), s.midY()) })
		if isSeen || s.open || s.width() < minSide || math.Abs(s.width()-s.height()) > 1 {
			continue
		}
		outlined := false
		ticked := false
		for _, other := range shapes {
			if s.holds(other.midX(), other.midY()) {
				isMark := other.open || other.width()*other.height() < 0.75*s.width()*s.height()
				ticked = ticked || isMark
				outlined = outlined || other.outlined
			}
		}
		labelled := slices.ContainsFunc(glyphs, func(g glyph) bool {
			return g.left > s.right-1 && g.left < s.right+1.5*g.size && s.top < g.base && g.base < s.bottom+g.size/2
		})
		written := slices.ContainsFunc(glyphs, func(g glyph) bool { return s.holds(g.midX(), g.midY()) })
		if labelled && !written && (outlined || ticked) {
			fields = append(fields, glyph{box: s.box, text: squeeze(checkBox(ticked))})
		}
	}
	return fields
}

// withField puts a form's value among the glyphs: beside the nearest one on its line, or else after the text above it.
func withField(glyphs []glyph, field glyph) []glyph {
	if field.text == "" {
		return glyphs
	}
	field.before = typedSpace
	field.size = min(field.height(), 10)
	field.base = field.top + field.size
	at := 0
	nearest := math.Inf(1)
	for i, g := range glyphs {
		onLine := field.top < g.base && g.base-g.size/2 < field.bottom
		distance := max(g.left-field.right, field.left-g.right)
		switch {
		case onLine && distance < nearest:
			nearest = distance
			field.size = g.size
			field.base = g.base
			at = i
			if g.midX() < field.midX() {
				at++
			}
		case math.IsInf(nearest, 1) && g.base < field.bottom:
			at = i + 1
		}
	}
	if at < len(glyphs) {
		glyphs[at].before = typedSpace
	}
	return slices.Insert(glyphs, at, field)
}

// fragmentsOf joins glyphs that follow each other closely on a line, and marks those that are raised or lowered.
func fragmentsOf(glyphs []glyph, lattices []lattice) (fragments []fragment) {
	var counts [typedSpace + 1]int
	for _, g := range glyphs {
		counts[g.before]++
	}
	// Where words are parted by typed spaces, a mere distance is the edge of a cell, however narrow.
	typesSpaces := counts[typedSpace]*4 > counts[impliedSpace]
	var text strings.Builder
	var f fragment
	var last glyph
	var lastDistance float64
	flush := func() {
		f.text = text.String()
		if strings.Trim(f.text, gap+" ") != "" {
			fragments = append(fragments, f)
		}
		text.Reset()
	}
	for _, g := range glyphs {
		if g.text == unknownSymbol && math.Abs(g.base-f.base) < 2*f.size { // A formula's tall bracket hangs from its top.
			g.base = f.base
			g.size = f.size
		}
		size := max(f.size, g.size)
		distance := g.left - f.right
		shift := g.base - f.base
		isWide := unspaced(firstRune(g.text)) || unspaced(lastRune(last.text))
		// Kerning does not part two digits, or a word from the capital after it.
		isBreak := g.before != typedSpace && distance > max(lastDistance, 0)+0.1*size && g.size == last.size && mayPart(last.text, g.text)
		if g.before == noSpace {
			lastDistance = min(distance, size/4)
		}
		parted := distance > 1.1*size || typesSpaces && !isWide && (isBreak || g.before == impliedSpace && distance > 0.22*size) ||
			distance > 0 && slices.ContainsFunc(lattices, func(l lattice) bool { return l.parts(last.midX(), g.midX(), g.midY()) })
		sameSize := min(f.size, g.size) > 0.9*size
		if text.Len() == 0 || parted || distance < -1.5*size || math.Abs(shift) > 0.7*size || sameSize && math.Abs(shift) > 0.5*size {
			flush()
			f = fragment{left: g.left, right: g.right, base: g.base, size: g.size}
			text.WriteString(g.text)
			last = g
			continue
		}
		script := ""
		switch {
		case g.size < 0.9*f.size && shift < -0.15*f.size, sameSize && shift < -0.25*size:
			script = raise
		case g.size < 0.9*f.size && shift > 0.08*f.size:
			script = lower
		case !sameSize && g.size > f.size || shift > 0.25*size: // What came before was the smaller or raised one.
			text.WriteString(gap)
			f.base = g.base
			f.size = g.size
		case !sameSize:
			text.WriteString(sizeChange(last, g))
		}
		spaced := g.before == typedSpace || g.before == impliedSpace && (script == "" && !isWide || distance > 0.3*size)
		if spaced || distance > 0.4*size && unicode.IsDigit(lastRune(last.text)) {
			text.WriteByte(' ')
		}
		if script != "" {
			text.WriteString(script + g.text + endScript)
		} else {
			text.WriteString(g.text)
		}
		f.right = max(f.right, g.right)
		last = g
	}
	flush()
	return fragments
}

func mayPart(before, after string) bool {
	last := lastRune(before)
	next := firstRune(after)
	return unicode.IsDigit(last) && unicode.IsDigit(next) || unicode.IsLower(last) && unicode.IsUpper(next)
}

// sizeChange keeps digits of different sizes apart.
func sizeChange(last, g glyph) string {
	if last.size != g.size {
		return gap
	}
	return ""
}

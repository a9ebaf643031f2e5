package read

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
)

const (
	// maxPageGlyphs is several times what a newspaper's page has.
	maxPageGlyphs = 100_000
	// maxPageShapes bounds the work on a drawing, which has far more shapes than any table.
	maxPageShapes = 6000
	// thinRule is the thickness, in points, up to which a shape is a line.
	thinRule = 3.0
)

// A box is a rectangle on a page, in points. Unlike in a PDF, y grows downwards.
type box struct{ left, top, right, bottom float64 }

func (b box) width() float64  { return b.right - b.left }
func (b box) height() float64 { return b.bottom - b.top }
func (b box) midX() float64   { return (b.left + b.right) / 2 }
func (b box) midY() float64   { return (b.top + b.bottom) / 2 }

func (b box) holds(x, y float64) bool {
	return b.left <= x && x <= b.right && b.top <= y && y <= b.bottom
}

func (b box) union(o box) box {
	return box{min(b.left, o.left), min(b.top, o.top), max(b.right, o.right), max(b.bottom, o.bottom)}
}

// between returns the box with two opposite corners, given in a PDF's coordinates.
func between(x0, y0, x1, y1 float64) box {
	return box{min(x0, x1), -max(y0, y1), max(x0, x1), -min(y0, y1)}
}

// A matrix is a PDF's transformation of coordinates.
type matrix [6]float64

func (m matrix) apply(x, y float64) (float64, float64) {
	return m[0]*x + m[2]*y + m[4], m[1]*x + m[3]*y + m[5]
}

// then returns the transformation that applies m and then outer.
func (m matrix) then(outer matrix) matrix {
	x, y := outer.apply(m[4], m[5])
	return matrix{
		m[0]*outer[0] + m[1]*outer[2], m[0]*outer[1] + m[1]*outer[3],
		m[2]*outer[0] + m[3]*outer[2], m[2]*outer[1] + m[3]*outer[3], x, y,
	}
}

// A drawing is what PDFium finds on a page.
type drawing struct {
	glyphs  []glyph
	rules   []box // straight lines, across or down
	strikes []box // what a reviewer has struck out
	small   []smallShape
	fields  []glyph // the values of a form
}

// A smallShape may be a check box, or the tick in one.
type smallShape struct {
	box
	outlined bool
	open     bool // It has too few corners to enclose anything.
}

// A pageReader asks PDFium about one page.
type pageReader struct {
	*sandbox
	drawing
	shapes int // how many have been looked at
}

// readPage returns what is drawn on a page. form is the document's form, or 0.
func readPage(s *sandbox, document, form uint64, index int) (drawing, error) {
	page := s.handle("FPDF_LoadPage", document, uint64(index))
	if page == 0 {
		return drawing{}, errDamaged
	}
	defer s.call("FPDF_ClosePage", page)
	if form != 0 {
		s.call("FORM_OnAfterLoadPage", page, form)
		defer s.call("FORM_OnBeforeClosePage", page, form)
	}
	r := pageReader{sandbox: s}
	r.objects(page, "FPDFPage_CountObjects", "FPDFPage_GetObject", matrix{1, 0, 0, 1, 0, 0})
	r.annotations(page, form)
	text := s.handle("FPDFText_LoadPage", page)
	defer s.call("FPDFText_ClosePage", text)
	count := s.integer("FPDFText_CountChars", text)
	if count > maxPageGlyphs {
		return drawing{}, errTooMuchText
	}
	r.readGlyphs(text, max(count, 0))
	if s.err != nil {
		return drawing{}, errDamaged
	}
	return r.drawing, nil
}

// objects looks through the objects of a page or of a group, with the functions that count and get them.
func (r *pageReader) objects(parent uint64, count, get string, placement matrix) {
	const textObject, pathObject, groupObject = 1, 2, 5
	for i := range r.integer(count, parent) {
		object := r.handle(get, parent, uint64(i))
		switch r.integer("FPDFPageObj_GetType", object) {
		case textObject:
			r.keepText(object)
		case pathObject:
			r.shapes++
			if r.shapes < maxPageShapes {
				r.path(object, placement)
			}
		case groupObject:
			r.objects(object, "FPDFFormObj_CountObjects", "FPDFFormObj_GetObject", r.matrixOf(object).then(placement))
		}
	}
}

func (r *pageReader) matrixOf(object uint64) matrix {
	r.call("FPDFPageObj_GetMatrix", object, r.buffer)
	return r.floats()
}

func (r *pageReader) bounds(object uint64, placement matrix) box {
	r.call("FPDFPageObj_GetBounds", object, r.buffer, r.buffer+4, r.buffer+8, r.buffer+12)
	corners := r.floats()
	x0, y0 := placement.apply(corners[0], corners[1])
	x1, y1 := placement.apply(corners[2], corners[3])
	return between(x0, y0, x1, y1)
}

// keepText saves text whose font is not in the file. Its glyphs have no outlines, so a lone
// character or a vertical line has no width, and PDFium would skip it. Stroking it gives it one.
func (r *pageReader) keepText(object uint64) {
	const strokeMode = 1
	if r.bounds(object, matrix{1, 0, 0, 1, 0, 0}).width() > 0.1 {
		return
	}
	one := math.Float64bits(1)
	r.call("FPDFTextObj_SetTextRenderMode", object, strokeMode)
	r.call("FPDFPageObj_SetStrokeWidth", object, uint64(math.Float32bits(1)))
	r.call("FPDFPageObj_Transform", object, one, 0, 0, one, 0, 0) // This makes PDFium measure it again.
}

// path notes the straight lines of a shape.
func (r *pageReader) path(object uint64, placement matrix) {
	const moveTo, lineTo, maxSegments, maxSmall = 2, 0, 500, 16
	bounds := r.bounds(object, placement)
	if min(bounds.width(), bounds.height()) <= thinRule {
		r.rules = append(r.rules, bounds)
		return
	}
	r.call("FPDFPath_GetDrawMode", object, r.buffer, r.buffer+4)
	stroked := r.bytes(r.buffer+4, 1)[0] != 0
	segments := r.integer("FPDFPath_CountSegments", object)
	if max(bounds.width(), bounds.height()) < maxSmall {
		r.small = append(r.small, smallShape{box: bounds, outlined: stroked, open: stroked && segments < 5})
		return
	}
	if segments > maxSegments || !stroked && segments <= 5 { // a curve, or a patch of colour
		return
	}
	r.shapes += segments
	placement = r.matrixOf(object).then(placement)
	var last, outline box // the last point, and the part of the path since it last moved
	endOutline := func() {
		if !stroked && min(outline.width(), outline.height()) <= thinRule && outline != last {
			r.rules = append(r.rules, outline)
		}
	}
	for i := range segments {
		segment := r.handle("FPDFPath_GetPathSegment", object, uint64(i))
		kind := r.integer("FPDFPathSegment_GetType", segment)
		r.call("FPDFPathSegment_GetPoint", segment, r.buffer, r.buffer+4)
		x, y := placement.apply(r.floats()[0], r.floats()[1])
		point := between(x, y, x, y)
		line := last.union(point)
		if kind == moveTo {
			endOutline()
			outline = point
		} else if stroked && kind == lineTo && min(line.width(), line.height()) < 1 {
			r.rules = append(r.rules, line)
		}
		outline = outline.union(point)
		last = point
	}
	endOutline()
}

// annotations notes what is struck out, and the values of a form's fields.
func (r *pageReader) annotations(page, form uint64) {
	const strikeOut, widget = 12, 20
	for i := range min(r.integer("FPDFPage_GetAnnotCount", page), maxPageShapes) {
		note := r.handle("FPDFPage_GetAnnot", page, uint64(i))
		switch r.integer("FPDFAnnot_GetSubtype", note) {
		case strikeOut:
			lines := r.integer("FPDFAnnot_CountAttachmentPoints", note)
			for line := range min(lines, maxPageShapes) {
				r.call("FPDFAnnot_GetAttachmentPoints", note, uint64(line), r.buffer)
				p := r.floats()
				r.strikes = append(r.strikes, between(p[0], p[1], p[2], p[3]).union(between(p[4], p[5], p[4], p[5])))
			}
			if lines == 0 {
				r.strikes = append(r.strikes, r.rectOf(note))
			}
		case widget:
			r.field(form, note)
		}
		r.call("FPDFPage_CloseAnnot", note)
	}
}

func (r *pageReader) rectOf(note uint64) box {
	r.call("FPDFAnnot_GetRect", note, r.buffer)
	p := r.floats()
	return between(p[0], p[1], p[2], p[3])
}

func (r *pageReader) field(form, note uint64) {
	const checkField, radioField, firstValueField, lastValueField, hidden = 2, 3, 4, 6, 2
	if form == 0 || r.integer("FPDFAnnot_GetFlags", note)&hidden != 0 {
		return
	}
	value := ""
	kind := r.integer("FPDFAnnot_GetFormFieldType", form, note)
	if kind == checkField || kind == radioField {
		value = checkBox(r.integer("FPDFAnnot_IsChecked", form, note) != 0)
	} else if firstValueField <= kind && kind <= lastValueField {
		value = r.text("FPDFAnnot_GetFormFieldValue", form, note)
	}
	r.fields = append(r.fields, glyph{box: r.rectOf(note), text: squeeze(value)})
}

// characters returns a page's characters, by their index.
func (r *pageReader) characters(text uint64, count int) []rune {
	address := r.allocate(2*count + 2)
	defer r.call("free", address)
	written := r.integer("FPDFText_GetText", text, 0, uint64(count), address) - 1
	characters := make([]rune, count)
	if written == count {
		for i, unit := range r.utf16(address, count) {
			characters[i] = rune(unit)
		}
		return characters
	}
	// The quick way skips characters that have no meaning, and so loses count.
	for i := range characters {
		characters[i] = rune(r.integer("FPDFText_GetUnicode", text, uint64(i)))
	}
	return characters
}

func (r *pageReader) readGlyphs(text uint64, count int) {
	characters := r.characters(text, count)
	r.glyphs = make([]glyph, 0, count)
	var last glyph
	before := noSpace
	const maxWord = 40
	isSmall := func(i int) bool { return i < count && 'a' <= characters[i] && characters[i] <= 'z' }
	for i, c := range characters {
		// Asking where each letter is would take most of the time, so the inside of a word goes with its first letter.
		inWord := before == noSpace && last.turns == 0 && unicode.IsLetter(firstRune(last.text))
		if inWord && isSmall(i) && isSmall(i+1) && len(r.glyphs[len(r.glyphs)-1].text) < maxWord {
			r.glyphs[len(r.glyphs)-1].text += string(c)
			continue
		}
		if unicode.IsSpace(c) {
			if c == '\r' || c == '\n' || r.integer("FPDFText_IsGenerated", text, uint64(i)) == 1 {
				before = max(before, impliedSpace)
			} else {
				before = typedSpace
			}
			continue
		}
		g := glyph{text: r.glyphText(text, characters, i), before: before}
		if g.text == "" {
			continue
		}
		r.call("FPDFText_GetLooseCharBox", text, uint64(i), r.buffer)
		p := r.floats()
		g.box = between(p[0], p[1], p[2], p[3])
		// Most glyphs are set like the one before, which saves asking.
		if (g.top == last.top || g.bottom == last.bottom) && g.height() > 0.9*last.height() && last.height() > 0.9*g.height() &&
			last.turns == 0 && last.size > 0 {
			g.size = last.size
			g.base = last.base
		} else {
			r.measure(&g, text, uint64(i))
			// TeX's symbol font has no digits, but PDFium gives its codes for the signs that it cannot name.
			if '0' <= c && c <= '9' && strings.Contains(r.fontName(text, uint64(i)), "cmsy") {
				g.text = string([]rune("′∞∈∋△▽/↦∀∃")[c-'0'])
			}
		}
		if inWord && len(r.glyphs[len(r.glyphs)-1].text) > len(last.text) {
			r.glyphs[len(r.glyphs)-1].right = max(last.right, g.left)
		}
		r.glyphs = append(r.glyphs, g)
		last = g
		before = noSpace
	}
}

// glyphText returns the text of character i, or "" for the second half of a pair.
func (r *pageReader) glyphText(text uint64, characters []rune, i int) string {
	c := characters[i]
	switch {
	case c == 2 || c == 0xFFFE: // PDFium's mark for a hyphen at the end of a line
		return softHyphen
	case utf16.IsSurrogate(c) && i > 0 && utf16.DecodeRune(characters[i-1], c) != unicode.ReplacementChar:
		return ""
	case utf16.IsSurrogate(c) && i+1 < len(characters):
		return string(utf16.DecodeRune(c, characters[i+1]))
	case isSymbolCode(c):
		font := r.fontName(text, uint64(i))
		families := []string{"wingdings2", "wingdings3", "wingdings", "webdings", "symbol"}
		at := slices.IndexFunc(families, func(family string) bool { return strings.Contains(font, family) })
		if at >= 0 {
			return inFont(families[at], string(c))
		}
	case unicode.IsControl(c):
		return unknownSymbol
	}
	return string(c)
}

func (r *pageReader) fontName(text, i uint64) string {
	size := r.integer("FPDFText_GetFontInfo", text, i, r.buffer+4, bufferSize-4, r.buffer)
	return strings.ToLower(string(r.bytes(r.buffer+4, min(max(size, 0), bufferSize-4))))
}

// measure asks for a glyph's size, direction and baseline.
func (r *pageReader) measure(g *glyph, text, i uint64) {
	r.call("FPDFText_GetMatrix", text, i, r.buffer)
	m := r.floats()
	g.size = math.Abs(math.Float64frombits(r.call("FPDFText_GetFontSize", text, i))) * math.Hypot(m[2], m[3])
	// A font that is drawn with shapes has its own scale, and a damaged one has none.
	if extent := max(g.width(), g.height()); !(g.size > extent/5) {
		g.size = max(extent, 1)
	}
	quarters := math.Atan2(-m[1], m[0]) / (math.Pi / 2)
	g.turns = (int(math.Round(quarters)) + 4) % 4
	if math.Abs(quarters-math.Round(quarters)) > 0.15 {
		g.turns = slanted
	}
	r.call("FPDFText_GetCharOrigin", text, i, r.buffer, r.buffer+8)
	x := r.double(0)
	y := r.double(1)
	g.base = between(x, y, x, y).turned(g.turns).top
}

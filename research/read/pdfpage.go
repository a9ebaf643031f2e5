package read

import (
	"cmp"
	"math"
	"strings"
)

const (
	// maxPageGlyphs is several times what a newspaper's page has.
	maxPageGlyphs = 100_000
	// maxPageShapes bounds the work on a drawing, which has far more shapes than any table.
	maxPageShapes = 6000
	// thinRule is the thickness, in points, up to which a shape is a line.
	thinRule = 3.0
)

// A drawing is what PDFium finds on a page.
type drawing struct {
	glyphs   []glyph
	rules    []box // straight lines, across or down
	strikes  []box // what a reviewer has struck out
	small    []smallShape
	pictures []box
	fields   []glyph // the values of a form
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
	shapes   int               // how many have been looked at
	families map[string]string // what symbolFont found, by the font's name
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
	r := pageReader{sandbox: s, families: map[string]string{}}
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
	const textObject, pathObject, imageObject, groupObject = 1, 2, 3, 5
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
		case imageObject:
			r.pictures = append(r.pictures, r.bounds(object, placement))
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
		value = cmp.Or(r.chosenLabels(form, note), r.text("FPDFAnnot_GetFormFieldValue", form, note))
	}
	r.fields = append(r.fields, glyph{box: r.rectOf(note), text: squeeze(value)})
}

// chosenLabels returns what a list shows, since its value may be only a code.
func (r *pageReader) chosenLabels(form, note uint64) string {
	var labels []string
	for i := range min(r.integer("FPDFAnnot_GetOptionCount", form, note), maxPageShapes) {
		if r.integer("FPDFAnnot_IsOptionSelected", form, note, uint64(i)) != 0 {
			labels = append(labels, r.text("FPDFAnnot_GetOptionLabel", form, note, uint64(i)))
		}
	}
	return strings.Join(labels, ", ")
}

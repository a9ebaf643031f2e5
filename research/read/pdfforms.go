package read

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/samber/lo"
)

// ticks are what people type into a printed box.
var ticks = strings.Fields("X x × ✓ ✔ ✗ ✘ レ")

// drawnCheckBoxes finds the small squares and circles that stand just beside words, as a printed form has them.
// It blanks the glyphs that tick them.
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
		within := lo.Filter(shapes, func(o smallShape, _ int) bool { return s.holds(o.midX(), o.midY()) })
		outlined := slices.ContainsFunc(within, func(o smallShape) bool { return o.outlined })
		ticked := slices.ContainsFunc(within, func(o smallShape) bool { return o.open || o.width()*o.height() < 0.75*s.width()*s.height() })
		labelled := slices.ContainsFunc(glyphs, func(g glyph) bool {
			isAfter := g.left > s.right-1 && g.left < s.right+1.5*g.size
			isBefore := g.right < s.left+1 && g.right > s.left-1.5*g.size && outlined
			return (isAfter || isBefore) && s.top < g.base && g.base < s.bottom+g.size/2
		})
		written := slices.IndexFunc(glyphs, func(g glyph) bool { return s.holds(g.midX(), g.midY()) })
		if !labelled || !outlined && !ticked || written >= 0 && !slices.Contains(ticks, glyphs[written].text) {
			continue
		}
		if written >= 0 {
			glyphs[written].text = gap
		}
		fields = append(fields, glyph{box: s.box, text: squeeze(checkBox(ticked || written >= 0))})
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
		distance := max(g.left-field.right, field.left-g.right)
		switch {
		case g.isLevelWith(field.box) && distance < nearest:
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

// drawnIcons finds the small pictures and shapes that stand by themselves to the right of a line's words, as in a table's cell.
func drawnIcons(d drawing, glyphs []glyph) (icons []glyph) {
	const maxIcons, minSide, maxSide = 200, 5, 30 // A chart has more marks, and smaller ones.
	if len(d.pictures)+len(d.small) > maxIcons {
		return nil
	}
	places := slices.Clone(d.pictures)
	for _, shape := range d.small {
		places = append(places, shape.box)
	}
	for _, p := range places {
		isNear := func(g glyph) bool { return p.touches(g.box, 1) || g.isLevelWith(p) && p.touches(g.box, 1.5*g.size) }
		labels := func(g glyph) bool { return g.right < p.left && g.isLevelWith(p) && unicode.IsLetter(firstRune(g.text)) }
		isSmall := min(p.width(), p.height()) >= minSide && max(p.width(), p.height()) <= maxSide
		if isSmall && !slices.ContainsFunc(icons, isNear) && slices.ContainsFunc(glyphs, labels) && !slices.ContainsFunc(glyphs, isNear) {
			icons = append(icons, glyph{box: p, text: unknownIcon})
		}
	}
	return icons
}

func (g glyph) isLevelWith(b box) bool { return b.top < g.base && g.base-g.size/2 < b.bottom }

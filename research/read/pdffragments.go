package read

import (
	"math"
	"slices"
	"strings"
	"unicode"
)

// fragmentsOf joins glyphs that follow each other closely on a line, and marks those that are raised or lowered.
func fragmentsOf(glyphs []glyph, lattices []lattice) []fragment {
	var counts [typedSpace + 1]int
	for _, g := range glyphs {
		counts[g.before]++
	}
	j := joiner{lattices: lattices, typesSpaces: counts[typedSpace]*4 > counts[impliedSpace]}
	for _, g := range glyphs {
		if g.isTall() && math.Abs(g.base-j.open.base) < 2*j.open.size && g.left > j.open.right-j.open.size {
			g.base = j.open.base
			g.size = j.open.size
		}
		if j.text.Len() == 0 || j.isParted(g) || !j.isOnLine(g) {
			j.flush()
			j.open = fragment{left: g.left, right: g.right, base: g.base, size: g.size}
			j.text.WriteString(g.text)
			j.inScript = false
		} else {
			j.add(g)
		}
		j.last = g
	}
	j.flush()
	return j.fragments
}

type joiner struct {
	lattices []lattice
	// typesSpaces is true of a file that parts words with typed spaces. A mere distance is then the edge of a cell, however narrow.
	typesSpaces bool

	fragments []fragment
	open      fragment
	text      strings.Builder // of open
	last      glyph
	inScript  bool    // The last glyph was raised or lowered.
	tracking  float64 // the last distance within a word
}

func (j *joiner) flush() {
	j.open.text = j.text.String()
	if strings.Trim(j.open.text, gap+" ") != "" {
		j.fragments = append(j.fragments, j.open)
	}
	j.text.Reset()
}

func (j *joiner) isWide(g glyph) bool {
	return unspaced(firstRune(g.text)) || unspaced(lastRune(j.last.text))
}

// isParted is true if a wide space or a table's line stands before g.
func (j *joiner) isParted(g glyph) bool {
	const widestSpace = 0.61 // that of a fixed-width font, as a share of its size
	size := max(j.open.size, g.size)
	distance := g.left - j.open.right
	last := lastRune(j.last.text)
	next := firstRune(g.text)
	// Kerning does not part two digits, or a word from the capital after it.
	areDigits := unicode.IsDigit(last) && unicode.IsDigit(next)
	isUnkerned := areDigits || unicode.IsLower(last) && unicode.IsUpper(next)
	isBreak := isUnkerned && g.before != typedSpace && distance > max(j.tracking, 0)+0.1*size && g.size == j.last.size
	if g.before == noSpace {
		j.tracking = min(distance, size/4)
	}
	isFar := distance > 0.8*size || areDigits && distance > widestSpace*size
	isGap := g.before == impliedSpace && (isFar || j.typesSpaces && distance > 0.22*size)
	if distance > 1.1*size || !j.isWide(g) && (isGap || j.typesSpaces && isBreak) {
		return true
	}
	return distance > 0 && slices.ContainsFunc(j.lattices, func(l lattice) bool { return l.parts(j.last.midX(), g.midX(), g.midY()) })
}

// isOnLine is true if g goes on from the open fragment, be it on its baseline or as a superscript or subscript.
func (j *joiner) isOnLine(g glyph) bool {
	size := max(j.open.size, g.size)
	distance := g.left - j.open.right
	shift := g.base - j.open.base
	switch {
	case distance < -1.5*size:
		return false
	case min(j.open.size, g.size) > 0.9*size:
		return math.Abs(shift) <= 0.5*size
	case g.size < j.open.size && shift < 0 && math.Abs(distance) < 0.3*size:
		return shift > -1.1*size
	}
	return math.Abs(shift) <= 0.7*size
}

func (j *joiner) add(g glyph) {
	size := max(j.open.size, g.size)
	distance := g.left - j.open.right
	shift := g.base - j.open.base
	sameSize := min(j.open.size, g.size) > 0.9*size
	smaller := g.size < 0.9*j.open.size
	script := ""
	switch {
	case smaller && shift < -0.15*size, sameSize && shift < -0.25*size:
		script = raise
	case smaller && shift > 0.08*size:
		script = lower
	case !sameSize && !smaller || shift > 0.25*size: // What came before was the smaller or raised one.
		j.text.WriteString(gap)
		j.open.base = g.base
		j.open.size = g.size
	case smaller && (j.inScript || g.size < j.last.size) && isNumeral(g.text) && isNumeral(j.last.text):
		script = shrink
	}
	// PDFium sees a space wherever the baseline shifts, so there it takes a real distance.
	least := math.Inf(-1)
	if script != "" || j.isWide(g) {
		least = 0.3 * size
	} else if j.inScript {
		least = 0.15 * size
	}
	spaced := g.before == typedSpace || g.before == impliedSpace && distance > least
	if spaced || distance > 0.4*size && unicode.IsDigit(lastRune(j.last.text)) {
		j.text.WriteByte(' ')
	}
	j.inScript = script != ""
	if j.inScript {
		j.text.WriteString(script + g.text + endScript)
	} else {
		j.text.WriteString(g.text)
	}
	j.open.right = max(j.open.right, g.right)
}

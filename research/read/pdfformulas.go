package read

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/samber/lo"
)

// The parts of a formula that stand above each other are made one glyph, so that its line stays whole.

// withFractions joins each stacked fraction: glyphs just above a line of their width, and then glyphs just below it.
func withFractions(glyphs []glyph, across []box) []glyph {
	const maxNesting = 3
	for range maxNesting {
		count := len(glyphs)
		glyphs = withInnermostFractions(glyphs, across)
		if len(glyphs) == count {
			break
		}
	}
	return glyphs
}

func withInnermostFractions(glyphs []glyph, across []box) (out []glyph) {
	done := 0
	for i := 1; i < len(glyphs); i++ {
		bar, found := barBetween(glyphs[i-1], glyphs[i], across)
		if !found || i <= done {
			continue
		}
		size := max(glyphs[i].size, glyphs[i-1].size)
		over := box{bar.left, bar.midY() - 1.5*size, bar.right, bar.midY()}
		under := box{bar.left, bar.midY(), bar.right, bar.midY() + 2.5*size}
		start, end := runWithin(glyphs, i, over, under)
		start = max(start, done)
		if start == i || end == i {
			continue
		}
		top := boundsOf(glyphs[start:i])
		bottom := boundsOf(glyphs[i:end])
		fits := math.Abs(top.midX()-bottom.midX()) < size/3 && bar.width() < max(top.width(), bottom.width())+size*0.6
		if !fits || hasBar(glyphs[start:i], across) || hasBar(glyphs[i:end], across) {
			continue
		}
		whole := glyph{box: bar, before: glyphs[start].before, size: size, base: bar.midY() + size/4}
		whole.text = fraction(glyphsText(glyphs[start:i]), glyphsText(glyphs[i:end]))
		if start > 0 && math.Abs(glyphs[start-1].base-whole.base) < glyphs[start-1].size/2 {
			whole.size = glyphs[start-1].size
			whole.base = glyphs[start-1].base
		}
		out = append(append(out, glyphs[done:start]...), whole)
		done = end
	}
	if out == nil {
		return glyphs
	}
	return append(out, glyphs[done:]...)
}

// barBetween returns the short line that parts a glyph from the next, which is below it.
func barBetween(above, below glyph, across []box) (bar box, found bool) {
	if below.left >= above.right || below.base < above.base+below.size/2 || below.base > above.base+2.5*below.size {
		return bar, false
	}
	return lo.Find(across, func(bar box) bool {
		within := bar.left < min(below.midX(), above.midX()) && max(below.midX(), above.midX()) < bar.right
		return within && above.base < bar.midY() && bar.midY() < below.base-below.size/2 && bar.width() < 20*below.size
	})
}

// runWithin returns where the glyphs before an index start to be in one area, and where those from it on cease to be in another.
func runWithin(glyphs []glyph, index int, before, after box) (start, end int) {
	start = index
	for start > 0 && before.holds(glyphs[start-1].midX(), glyphs[start-1].base) {
		start--
	}
	end = index
	for end < len(glyphs) && after.holds(glyphs[end].midX(), glyphs[end].base) {
		end++
	}
	return start, end
}

// hasBar is true of glyphs that hold a fraction that has not been joined yet.
func hasBar(glyphs []glyph, across []box) bool {
	for i := 1; i < len(glyphs); i++ {
		_, found := barBetween(glyphs[i-1], glyphs[i], across)
		if found {
			return true
		}
	}
	return false
}

// withLimits joins a sign such as ∑ to the limits that are written above and below it.
func withLimits(glyphs []glyph) []glyph {
	for i := 0; i < len(glyphs); i++ {
		sign := glyphs[i]
		if !strings.ContainsRune("∑∏∫⋃⋂", firstRune(sign.text)) {
			continue
		}
		isLimit := func(j int) bool {
			g := glyphs[j]
			near := math.Abs(g.midX()-sign.midX()) < 1.6*sign.size && math.Abs(g.base-sign.base) < 2.6*sign.size
			return near && g.size < 0.85*sign.size && math.Abs(g.base-sign.base) > 0.25*g.size
		}
		start := i
		for start > 0 && isLimit(start-1) && glyphs[start-1].right > sign.left-sign.size/4 {
			start--
		}
		end := i + 1
		for end < len(glyphs) && isLimit(end) {
			end++
		}
		limits := slices.Concat(glyphs[start:i], glyphs[i+1:end])
		above, below := lo.FilterReject(limits, func(g glyph, _ int) bool { return g.base < sign.base })
		sign.text = withScripts(sign.text, glyphsText(below), glyphsText(above)) + " "
		sign.box = boundsOf(glyphs[start:end])
		sign.before = glyphs[start].before
		glyphs = slices.Replace(glyphs, start, end, sign)
		i = start
	}
	return glyphs
}

// withScriptsInPlace moves a small number that the file has apart from its line to the glyph that it is raised beside.
func withScriptsInPlace(glyphs []glyph) []glyph {
	tries := 300 // Each searches the whole page.
	adjoins := func(g, next glyph) bool {
		return math.Abs(next.left-g.right) < 0.3*g.size && math.Abs(next.base-g.base) < 0.7*g.size
	}
	var largest float64
	for i := 0; i < len(glyphs) && tries > 0; i++ {
		g := glyphs[i]
		largest = max(largest, g.size)
		if g.size > 0.85*largest || !unicode.IsDigit(firstRune(g.text)) || adjoins(glyphs[i-1], g) {
			continue
		}
		tries--
		host := slices.IndexFunc(glyphs[:i], func(h glyph) bool {
			return g.size < 0.85*h.size && g.base < h.base-0.15*h.size && adjoins(h, g)
		})
		if host < 0 || glyphs[host+1].left < g.right-1 && glyphs[host+1].size == g.size { // A formula has its scripts in order.
			continue
		}
		end := i + 1
		for end < len(glyphs) && glyphs[end].size == g.size && adjoins(glyphs[end-1], glyphs[end]) {
			end++
		}
		glyphs[i].before = noSpace
		copy(glyphs[host+1:], slices.Concat(glyphs[i:end], glyphs[host+1:i]))
		i = end - 1
	}
	return glyphs
}

// isTall is true of the signs of a formula that have a size and a baseline of their own, such as a root or a large bracket.
func (g glyph) isTall() bool {
	return strings.ContainsRune("√∑∏∫⋃⋂"+unknownSymbol, firstRune(strings.TrimLeft(g.text, gap)))
}

func boundsOf(glyphs []glyph) box {
	bounds := glyphs[0].box
	for _, g := range glyphs {
		bounds = bounds.union(g.box)
	}
	return bounds
}

func glyphsText(glyphs []glyph) string { return plain(band(fragmentsOf(glyphs, nil)).text()) }

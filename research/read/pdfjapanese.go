package read

import (
	"math"
	"slices"
	"unicode"
)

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

// withoutRuby drops the readings that stand in small kana just above kanji.
func withoutRuby(glyphs []glyph) []glyph {
	const nearby = 150 // glyphs; a reading is written with its word, or after its line
	isRuby := make([]bool, len(glyphs))
	var size float64 // of the last kanji
	for i, g := range glyphs {
		r := firstRune(g.text)
		if '一' <= r && r <= '鿿' {
			size = g.size
		}
		reads := func(word glyph) bool {
			rise := word.base - g.base
			return g.size < 0.65*word.size && 0.6*word.size < rise && rise < 1.5*word.size &&
				word.left-g.size < g.right && g.left < word.right+g.size && unicode.Is(unicode.Han, firstRune(word.text))
		}
		mayBeRuby := 'ぁ' <= r && r <= 'ー' && g.size != size
		isRuby[i] = mayBeRuby && slices.ContainsFunc(glyphs[max(0, i-nearby):min(len(glyphs), i+nearby)], reads)
	}
	kept := glyphs[:0]
	for i, g := range glyphs {
		if !isRuby[i] {
			kept = append(kept, g)
		}
	}
	return kept
}

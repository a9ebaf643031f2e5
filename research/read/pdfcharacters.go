package read

import (
	"cmp"
	"math"
	"strings"
	"unicode"
	"unicode/utf16"
)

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

// readGlyphs asks where each character of a page is. Each question is a call into the sandbox, so it asks as few as it can.
func (r *pageReader) readGlyphs(text uint64, count int) {
	const maxWord = 40
	characters := r.characters(text, count)
	r.glyphs = make([]glyph, 0, count)
	var last glyph // as PDFium gave it
	font := ""
	before := noSpace
	isSmall := func(i int) bool { return i < count && 'a' <= characters[i] && characters[i] <= 'z' }
	for i, c := range characters {
		index := uint64(i)
		// The inside of a word goes with its first letter.
		inWord := before == noSpace && last.turns == 0 && unicode.IsLetter(firstRune(last.text))
		if inWord && isSmall(i) && isSmall(i+1) && len(r.glyphs[len(r.glyphs)-1].text) < maxWord {
			r.glyphs[len(r.glyphs)-1].text += inPDFFont(font, c)
			continue
		}
		if unicode.IsSpace(c) {
			if c == '\r' || c == '\n' || r.integer("FPDFText_IsGenerated", text, index) == 1 {
				before = max(before, impliedSpace)
			} else {
				before = typedSpace
			}
			continue
		}
		if utf16.IsSurrogate(c) && i+1 < count {
			c = utf16.DecodeRune(c, characters[i+1])
			characters[i+1] = 0xFEFF
		} else if c == 0xFEFF { // the second half of such a pair
			continue
		}
		r.call("FPDFText_GetLooseCharBox", text, index, r.buffer)
		p := r.floats()
		g := glyph{box: between(p[0], p[1], p[2], p[3]), before: before, size: last.size, base: last.base}
		if !g.isSetLike(last) {
			r.measure(&g, text, index)
		}
		if math.Abs(g.height()-last.height()) > 0.001 || isSymbolCode(c) { // Fonts differ in height.
			font = r.symbolFont(text, index)
		}
		g.text = inPDFFont(font, c)
		if inWord && len(r.glyphs[len(r.glyphs)-1].text) > len(last.text) {
			r.glyphs[len(r.glyphs)-1].right = max(last.right, g.left)
		}
		r.glyphs = append(r.glyphs, r.raisedByFont(g, last, text, index))
		last = g
		before = noSpace
	}
}

func (g glyph) isSetLike(last glyph) bool {
	sameHeight := g.height() > 0.9*last.height() && last.height() > 0.9*g.height()
	return (g.top == last.top || g.bottom == last.bottom) && sameHeight && last.turns == 0 && last.size > 0
}

// raisedByFont finds the superscripts that a font draws itself.
// They claim the size and baseline of their line, so only their ink shows them.
func (r *pageReader) raisedByFont(g, last glyph, text, index uint64) glyph {
	lowestInk := 0.25 // above the baseline, as a share of the size
	switch {
	case g.text == "-" || g.text == "−":
		lowestInk = 0.42
	case !isNumeral(g.text) || g.turns != 0:
		return g
	case isNumeral(last.text) && r.glyphs[len(r.glyphs)-1].size == g.size && math.Abs(g.width()-last.width()) < 0.01:
		return g
	}
	r.call("FPDFText_GetCharBox", text, index, r.buffer, r.buffer+8, r.buffer+16, r.buffer+24)
	bottom := -r.double(2)
	top := -r.double(3)
	if g.turns == 0 && top < bottom && g.base-bottom > lowestInk*g.size {
		g.base -= 0.35 * g.size
		g.size *= 0.65
	}
	return g
}

// symbolFonts matches the names of the fonts that draw signs for the codes of letters. The first two are TeX's.
var symbolFonts = lazyRegexp(`cmsy|cmex|wingdings ?[23]?|webdings|^(?:\w{6}\+)?(?:open|standard)?(symbol)`)

// symbolFont returns the family of a character's font if that is a symbol font, and else "".
func (r *pageReader) symbolFont(text, index uint64) string {
	size := r.integer("FPDFText_GetFontInfo", text, index, r.buffer+4, bufferSize-4, r.buffer)
	name := r.bytes(r.buffer+4, min(max(size, 0), bufferSize-4))
	family, known := r.families[string(name)]
	if !known {
		match := append(symbolFonts().FindStringSubmatch(strings.ToLower(string(name))), "", "")
		family = cmp.Or(match[1], match[0])
		r.families[string(name)] = family
	}
	return family
}

// texSigns has the large operators of TeX, which PDFium gives as their codes.
var texSigns = map[rune]string{'P': "∑", 'X': "∑", 'Q': "∏", 'Y': "∏", 'R': "∫", 'Z': "∫", 'p': "√", 'q': "√", 'r': "√", 's': "√"}

// inPDFFont returns what a character shows. Some programs name a sign rightly, and some give the letter that was typed for it.
func inPDFFont(font string, c rune) string {
	switch {
	case c == 2 || c == 0xFFFE: // PDFium's mark for a hyphen at the end of a line
		return softHyphen
	case unicode.IsControl(c):
		return unknownSymbol
	case font == "":
	case font == "cmsy" && '0' <= c && c <= '9':
		return string([]rune("′∞∈∋△▽/↦∀∃")[c-'0'])
	case font == "cmex" && c < unicode.MaxASCII && isLetterOrDigit(c):
		return cmp.Or(texSigns[c], unknownSymbol)
	case font != "symbol", isSymbolCode(c), c < unicode.MaxASCII && unicode.IsLetter(c), strings.ContainsRune("£³¹", c):
		return inFont(font, string(c))
	}
	return string(c)
}

// measure asks for a glyph's size, direction and baseline.
func (r *pageReader) measure(g *glyph, text, index uint64) {
	r.call("FPDFText_GetMatrix", text, index, r.buffer)
	m := r.floats()
	g.size = math.Abs(math.Float64frombits(r.call("FPDFText_GetFontSize", text, index))) * math.Hypot(m[2], m[3])
	// A font that is drawn with shapes has its own scale, and a damaged one has none.
	extent := max(g.width(), g.height())
	if !(g.size > extent/5) {
		g.size = max(extent, 1)
	}
	quarters := math.Atan2(-m[1], m[0]) / (math.Pi / 2)
	g.turns = (int(math.Round(quarters)) + 4) % 4
	if math.Abs(quarters-math.Round(quarters)) > 0.15 {
		g.turns = slanted
	}
	r.call("FPDFText_GetCharOrigin", text, index, r.buffer, r.buffer+8)
	x := r.double(0)
	y := r.double(1)
	g.base = between(x, y, x, y).turned(g.turns).top
}

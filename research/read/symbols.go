package read

import "strings"

// The Symbol font's characters from codes 0x20 and 0xA0 on.
var (
	symbolLow  = []rune(" !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼")
	symbolHigh = []rune("€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑")
)

// dingbats has the marks that carry meaning in the picture fonts of office programs, by font and code.
var dingbats = map[string]map[rune]rune{
	"wingdings": {
		0x4A: '☺', 0x4C: '☹', 0x6C: '●', 0x6E: '■', 0x6F: '☐', 0x70: '☐', 0x71: '☐', 0x72: '☐', 0x76: '•', 0x78: '☒', 0x9F: '•', 0xA1: '○',
		0xA7: '▪', 0xA8: '☐', 0xAB: '★', 0xD8: '•', 0xDF: '←', 0xE0: '→', 0xE1: '↑', 0xE2: '↓', 0xE7: '←', 0xE8: '→', 0xE9: '↑', 0xEA: '↓',
		0xFB: '✗', 0xFC: '✓', 0xFD: '☒', 0xFE: '☑',
	},
	"wingdings2": {0x4F: '✗', 0x50: '✓', 0x51: '☒', 0x52: '☑', 0x53: '☒', 0x54: '☒', 0xA3: '☐'},
	"wingdings3": {0x70: '▲', 0x71: '▼'},
	"webdings":   {0x61: '✓', 0x63: '☐', 0x72: '✗'},
}

// inFont returns the characters that text shows in a font. Symbol fonts draw a
// sign for a letter's code, or for that code plus 0xF000: "m" in Symbol is μ.
func inFont(font, text string) string {
	font = strings.ToLower(strings.ReplaceAll(font, " ", ""))
	pictures := dingbats[font]
	if pictures == nil && font != "symbol" {
		return text
	}
	return strings.Map(func(r rune) rune {
		if isSymbolCode(r) {
			r -= 0xF000
		}
		switch {
		case r <= ' ' || r > 0xFF:
			return r
		case pictures[r] != 0:
			return pictures[r]
		case pictures == nil && int(r-0x20) < len(symbolLow):
			return symbolLow[r-0x20]
		case pictures == nil && r >= 0xA0 && int(r-0xA0) < len(symbolHigh):
			return symbolHigh[r-0xA0]
		}
		return firstRune(unknownSymbol)
	}, text)
}

func isSymbolCode(r rune) bool { return 0xF020 <= r && r <= 0xF0FF }

// inSymbolFont is inFont for only the codes from 0xF000 on.
func inSymbolFont(font, text string) string {
	return strings.Map(func(r rune) rune {
		if isSymbolCode(r) {
			return firstRune(inFont(font, string(r)))
		}
		return r
	}, text)
}

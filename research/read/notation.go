package read

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Every reader notes how text is set with these control characters, and plain turns them into one notation.
const (
	// gap stands where something was left out. It becomes a space if digits would otherwise meet.
	gap       = "\x01"
	raise     = "\x02"
	lower     = "\x03"
	shrink    = "\x0E" // smaller type on the same line
	endScript = "\x04" // ends raised, lowered or smaller text
)

// What is written in place of a thing that cannot be read, so that the text around it is not taken for whole.
const (
	unknownSymbol  = "\uFFFD"
	unknownIcon    = "[icon]"
	unknownValue   = "[not calculated]"
	unknownFormula = "[formula]"
)

// checkBox shows a check box or a radio button, as Markdown does.
func checkBox(ticked bool) string {
	if ticked {
		return " [x] "
	}
	return " [ ] "
}

// plain resolves the marks in text, and puts it on one line.
func plain(text string) string {
	if !strings.Contains(text, endScript) {
		return squeeze(text)
	}
	var out []byte
	for {
		at := strings.IndexAny(text, raise+lower+shrink)
		if at < 0 {
			return squeeze(string(out) + text)
		}
		out = append(out, text[:at]...)
		script, rest, _ := strings.Cut(text[at+1:], endScript)
		mark := text[at : at+1]
		// Word processors split runs anywhere, even within an exponent.
		for strings.HasPrefix(rest, mark) && len(script) < 1000 {
			var more string
			more, rest, _ = strings.Cut(rest[1:], endScript)
			script += more
		}
		out = append(out, scriptText(mark, strings.TrimRight(tail(out), gap), squeeze(script), rest)...)
		if unicode.IsSpace(lastRune(script)) {
			out = append(out, ' ')
		}
		if !isCurrency(lastRune(strings.TrimSpace(tail(out)))) {
			out = append(out, gap...)
		}
		text = rest
	}
}

var (
	wholePrice  = lazyRegexp(`[$€£] ?\d[\d,]*\.?$`)
	priceUnit   = lazyRegexp(`^[\s\x{A0}]*[€£]([^\d]|$)`)
	oneTerm     = lazyRegexp(`^[-−+]?[\pL\d.]+$|^\([^()]*\)$`)
	denominator = lazyRegexp(`^[/⁄][\x03₀-₉]`)
)

// scriptText writes text that is raised, lowered or smaller, given what stands around it.
func scriptText(mark, before, script, after string) string {
	last := lastRune(before)
	cents := strings.TrimLeft(script, ".,")
	isCents := len(cents) == 2 && isNumeral(cents)
	switch {
	case script == "":
		return ""
	case isCents && last == '.' && wholePrice().MatchString(before):
		return cents
	case isCents && unicode.IsDigit(last) && cents != script:
		return script
	case isCents && unicode.IsDigit(last) && (wholePrice().MatchString(before) || priceUnit().MatchString(after)):
		return "." + cents
	case mark == raise:
		return raised(before, script, after)
	case mark == lower && unicode.IsDigit(last): // A subscript needs a sign only after a digit: H2O, but 101_2.
		return "_" + bracketed(script)
	case joinsNumber(before, script):
		return " " + script
	}
	return script
}

// raised writes a superscript. It is an exponent unless its surroundings show it to be something else.
func raised(before, script, after string) string {
	isNumerator := denominator().MatchString(after) || strings.HasSuffix(before, " ") && strings.ContainsRune("/⁄", firstRune(after))
	switch {
	case isNumeral(script) && isNumerator && unicode.IsDigit(lastRune(before)):
		return " " + script
	case isNumeral(script) && isNumerator, before == "", !strings.ContainsFunc(script, isLetterOrDigit):
		return script
	case slices.Contains([]string{"st", "nd", "rd", "th", "TM", "er", "re", "º", "ª"}, script):
		return script
	case mayBeFootnote(before, script, after):
		return footnoteMark(before, script)
	}
	return "^" + bracketed(script)
}

// bracketed encloses an operand that has more than one term.
func bracketed(operand string) string {
	if operand == "" || oneTerm().MatchString(operand) {
		return operand
	}
	return "(" + operand + ")"
}

// fraction writes a stacked fraction on one line.
func fraction(above, below string) string {
	below = bracketed(below)
	if unicode.IsDigit(firstRune(below)) && strings.ContainsFunc(below, unicode.IsLetter) {
		below = "(" + below + ")" // 1/2a would be read as half of a.
	}
	return gap + bracketed(above) + "/" + below + gap
}

func isLetterOrDigit(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func isCurrency(r rune) bool { return unicode.Is(unicode.Sc, r) }

func isNumeral(s string) bool { return s != "" && strings.TrimFunc(s, unicode.IsDigit) == "" }

func isSuperscript(r rune) bool { return strings.ContainsRune("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", r) }

// joinsNumber reports whether a text and what comes next would read as one number if nothing stood between them.
func joinsNumber(text, next string) bool {
	trimmed := strings.TrimRight(text, ".,")
	if len(text)-len(trimmed) > 1 || !unicode.IsDigit(lastRune(trimmed)) {
		return false
	}
	if trimmed == text && next != "" && (next[0] == '.' || next[0] == ',') {
		next = next[1:]
	}
	return unicode.IsDigit(firstRune(strings.TrimLeft(next, gap)))
}

// Some fonts give these radicals, which Unicode does not decompose, for the kanji that look the same.
const (
	radicals = "⺟⺠⻁⻄⻆⻉⻑⻘⻝⻣⻤⻨⻩⻫⻭⻯⻲⺐⺓⺎⻖⻏⻢⻥⻦⻋⻓⻔⻚⻛⻜⻰"
	kanji    = "母民虎西角贝長青食骨鬼麦黄斉歯竜亀尢幺兀阝阝马鱼鸟车长门页风飞龙"
)

// usualForm returns the letters that people type for a ligature, a radical or a vertical form, and "" for any other character.
func usualForm(r rune) string {
	switch {
	case '\uFB00' <= r && r <= '\uFB06', '\u2F00' <= r && r <= '\u2FD5', '\uFE10' <= r && r <= '\uFE19', '\uFE35' <= r && r <= '\uFE44':
		return norm.NFKC.String(string(r))
	case '\u2E80' <= r && r <= '\u2EF3':
		at := strings.IndexRune(radicals, r)
		if at >= 0 {
			return kanji[at : at+utf8.RuneLen(r)]
		}
	}
	return ""
}

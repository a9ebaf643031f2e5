package figures

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"dossier/research/language"

	"golang.org/x/text/unicode/norm"
)

// Each function here reads a number from the start of a text, and returns what is left.

var (
	grouped = regexp.MustCompile(`^[0-9]{1,3}(?:(?:,[0-9]{2})*(?:,[0-9]{3})+|(?:['’_][0-9]{3})+)(?:\.[0-9]+)?\b`)
	// Where the decimal mark is a comma, points or spaces group the digits.
	continental = regexp.MustCompile(`^(?:[0-9]{1,3}(?:[. ][0-9]{3})+(?:,[0-9]+)?\b|[0-9]+,[0-9]+)`)
	spaceGroups = regexp.MustCompile(`^[0-9]{1,3}(?: [0-9]{3})+\b`)
	plain       = regexp.MustCompile(`^[0-9]*(?:\.[0-9]+)*`)
	exponent    = regexp.MustCompile(`^(?:[e]| ?[x×*] ?10\^)([-+]?[0-9]{1,2})\b`)
	raised      = regexp.MustCompile(`[⁻]?[⁰¹²³⁴-⁹]+`)
)

// circled matches the marks that number points within a Japanese sentence. They are no figures.
var circled = regexp.MustCompile(`[①-⑳]`)

// normal writes every script's digits, signs and widths one way.
func normal(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return text
	}
	text = circled.ReplaceAllString(text, " ")
	text = strings.NewReplacer("½", " 1/2", "¼", " 1/4", "¾", " 3/4").Replace(raised.ReplaceAllString(strings.ToValidUTF8(text, ""), "^$0"))
	return strings.Map(func(r rune) rune {
		switch {
		case r == '−' || r == '–' || r == '‐':
			return '-'
		case r == '⁄':
			return '/'
		case r == '٫':
			return '.'
		case r == '٬':
			return ','
		case r >= utf8.RuneSelf && unicode.IsDigit(r):
			zero := r
			for r-zero < 9 && unicode.IsDigit(zero-1) {
				zero--
			}
			return '0' + r - zero
		}
		return r
	}, norm.NFKC.String(text))
}

// readDigits returns no amount for a version or an address, such as 9.6.1.
func readDigits(text string, commaIsDecimal bool) (readings []amount, rest string) {
	written := grouped.FindString(text)
	// A word boundary is missing from "1,200km".
	letters := strings.IndexFunc(text, func(r rune) bool { return !strings.ContainsRune("0123456789,.", r) })
	if written == "" && letters > 0 {
		written = grouped.FindString(text[:letters])
	}
	if written == "" {
		written = plain.FindString(text)
	}
	if a, ok := parseAmount(written); ok {
		readings = append(readings, a)
	}
	other := spaceGroups.FindString(text)
	if commaIsDecimal {
		other = continental.FindString(text)
	}
	if len(other) >= len(written) {
		if len(other) > len(written) {
			readings = nil
			written = other
		}
		a, _ := parseAmount(strings.NewReplacer(".", "", ",", ".").Replace(other))
		readings = append(readings, a)
	}
	rest = text[len(written):]
	if m := exponent.FindStringSubmatch(rest); m != nil {
		power, _ := strconv.Atoi(m[1])
		return scaled(readings, math.Pow10(power)), rest[len(m[0]):]
	}
	return readings, rest
}

// parseAmount also notes the last digit that counts: 1,200 is given to the hundred.
func parseAmount(written string) (amount, bool) {
	written = strings.Map(func(r rune) rune {
		if r == '.' || isDigit(r) {
			return r
		}
		return -1
	}, written)
	value, err := strconv.ParseFloat(written, 64)
	if _, decimals, ok := strings.Cut(written, "."); ok {
		return amount{value: value, step: math.Pow10(-len(decimals))}, err == nil
	}
	return whole(value), err == nil
}

func whole(value float64) amount {
	step := 1.0
	for value > 0 && value < 1e18 && math.Mod(value, step*10) == 0 {
		step *= 10
	}
	return amount{value: value, step: step}
}

func scaled(readings []amount, by float64) (out []amount) {
	for _, a := range readings {
		out = append(out, amount{a.value * by, a.step * by, a.unit})
	}
	return out
}

const kanjiDigits = "〇一二三四五六七八九"

var kanjiScales = map[rune]float64{'十': 10, '百': 100, '千': 1e3, '万': 1e4, '萬': 1e4, '億': 1e8, '亿': 1e8, '兆': 1e12}

func isKanjiNumeral(r rune) bool {
	return r >= '〇' && (kanjiScales[r] > 0 || strings.ContainsRune(kanjiDigits, r))
}

// readKanji reads 千二百, 二〇二四 and mixtures such as 3億5,000万.
func readKanji(text string) (a amount, rest string) {
	var total, group, digits float64
	largest := math.Inf(1)
	for rest = text; rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		scale := kanjiScales[r]
		switch i := strings.IndexRune(kanjiDigits, r); {
		case isDigit(r) && digits == 0:
			readings, after := readDigits(rest, false)
			if len(readings) == 0 || readings[0].value >= largest {
				return whole(total + group), rest
			}
			digits = readings[0].value
			size = len(rest) - len(after)
		case i >= 0:
			digits = digits*10 + float64(i/size)
		case scale >= 1e4 && scale < largest:
			if group+digits == 0 {
				digits = 1
			}
			total += math.Round((group + digits) * scale)
			group = 0
			digits = 0
			largest = scale
		case scale > 0 && scale < 1e4:
			group += max(digits, 1) * scale
			digits = 0
		default:
			return whole(total + group + digits), rest
		}
		rest = rest[size:]
	}
	return whole(total + group + digits), rest
}

// readWords reads "twelve", "twenty-first" and "two hundred and five thousand". rest is text if there is no number.
func readWords(text, language string) (value float64, rest string) {
	var total, group float64
	room := math.Inf(1) // what may still be added: after "twenty", less than ten
	rest = text
	for next := text; ; {
		word := wordAt(next)
		n, isNumber := lexicon().numbers[word]
		if !isNumber && rest == text {
			n, isNumber = lexicon().numbers[language+":"+word]
		}
		scale := cmp.Or(lexicon().scales[word], lexicon().scales[strings.TrimSuffix(word, "s")]) // "two millions"
		switch {
		case isNumber && n < room && (word != "second" || rest == text):
			group += n
			room = 0
			if n >= 20 {
				room = 10
			}
		case scale > 0 && scale < 1e3 && rest != text:
			group = max(group, 1) * scale
			room = scale
		case scale > 0 && rest != text && group > 0:
			total += group * scale
			group = 0
			room = scale
		case word == "a" && next == text && lexicon().scales[wordAt(strings.TrimPrefix(next, "a "))] > 0:
			group = 1
			room = 0
		default:
			return total + group, rest
		}
		rest = next[len(word):]
		next = strings.TrimLeft(rest, " -")
		if room >= 100 {
			next = strings.TrimPrefix(next, "and ")
		}
	}
}

// wordAt returns the letters that text starts with, in a script that has spaces.
func wordAt(text string) string {
	if end := strings.IndexFunc(text, func(r rune) bool { return !isSpacedLetter(r) }); end >= 0 {
		return text[:end]
	}
	return text
}

func isSpacedLetter(r rune) bool { return !language.Unspaced(r) && unicode.IsLetter(r) }

func isDigit(r rune) bool { return r >= '0' && r <= '9' }

// readUnit reads the longest unit name.
func readUnit(text string) (units []unit, rest string) {
	const longest = 30 // bytes
	name := strings.TrimLeft(text, " -")
	for n := min(len(name), longest); n > 0 && len(text)-len(name) <= 1; n-- {
		units = lexicon().units[name[:n]]
		if units != nil && (wordAt(name[n:]) == "" || !isWordByte(name[n-1])) {
			return units, name[n:]
		}
	}
	return nil, text
}

package figures

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"dossier/research/language"
)

// An amount is one way to read a number.
type amount struct {
	value float64
	step  float64 // the place of its last significant digit
	unit  unit
}

// A hedge is the word that makes a figure approximate.
type hedge int

const (
	exact hedge = iota
	about
	over
	under
)

// A figure is a number or a date in a text.
type figure struct {
	readings []amount
	digits   string  // as written, if it is in digits
	dates    []date  // the ways to read it, if it is a date
	years    float64 // the length of the decade or century that it opens
	hedge    hedge
	// soft figures can bear out a claim's, but need no support themselves: "one", "first", 千 in 千葉.
	soft bool
	// spelled is true of a number in words.
	spelled bool
	// inName is true of the 6 in IPv6.
	inName bool
	// bare is true if no word follows, so that a table's header may hold its unit.
	bare bool
	// written is the number with its unit, as the text has it.
	written string
	// scale is the "million" in its readings.
	scale float64
	// The number is text[start:end], and its unit ends at tail.
	start, end, tail int
}

// These have a group for each hedge: about, over and under.
var (
	hedgeBefore = regexp.MustCompile(`(?:` +
		`(\b(?:about|around|approximately|approx\.|roughly|some|circa|ca\.|c\.|close to|estimated|` +
		`etwa|rund|ungefähr|environ|près de|cerca de|aproximadamente|unos)|[~≈]|約|およそ|ほぼ|概ね|おおむね)|` +
		`(\b(?:over|more than|above|at least|upwards of|exceed(?:s|ed|ing)?|in excess of|mehr als|plus de|más de)|über|>)|` +
		`(\b(?:under|less than|fewer than|below|nearly|almost|knapp|fast|presque|casi)|<)` +
		`)(?: an?| us| every| another| days?)? ?[$€£¥]?$`)
	hedgeAfter = regexp.MustCompile(`^(?:\p{Han}|\p{Katakana}){0,3}?(?:` +
		`(ほど|程度|前後|くらい|ぐらい| or so)|(以上|超|を超え|余り|あまり|余|強|\+| or more)|(未満|近く|近い|弱|足らず))`)
)

var (
	perItemJa    = regexp.MustCompile(`^(?:\p{Han}|\p{Katakana}{1,6})(?:あたり|当たり|につき)|^[基台人件個本枚名](?:約)?[0-9]`)
	joinsFigures = regexp.MustCompile(`^ ?(?:and|or|to|[-–~〜]|から|と) ?[$€£¥]?$`)
	moneyBefore  = regexp.MustCompile(`(?:[$€£¥]|\b(?:usd|eur|gbp|jpy)) ?$`)
	counter      = regexp.MustCompile(`^(?:[人名件個回台社本冊枚点位種歳月代基隻棟校頭匹羽つ]|か[国所]|[カヵヶ箇][国所])`)
	fractionOf   = regexp.MustCompile(`^(?:[ -](half|thirds?|quarters?|fourths?|fifths?|sixths?|eighths?|tenths?)\b|( and a half))`)
	fractionJa   = regexp.MustCompile(`^分の[0-9一二三四五六七八九]`)
	power        = regexp.MustCompile(`^\^(-?[0-9]{1,2})\b`)
	beforeUnit   = regexp.MustCompile(`^ (?:or (?:more|less|fewer|so)|more|extra|further|additional)\b`)
	afternoon    = regexp.MustCompile(`^(?::[0-9]{2})? ?p\.?m\b`)
)

// decimalComma lists the languages that write 1.200,5 for 1,200.5.
var decimalComma = []string{"de", "fr", "es", "it", "pt", "nl", "ru", "el"}

// A scanner finds a text's figures.
type scanner struct {
	text, cased string // in lower case and as written, with equal offsets
	language    string
	figures     []figure
}

// Of returns the numbers and dates of a text.
func Of(text string) Set {
	s := scanner{cased: normal(text), language: language.Of(text)}
	s.text = strings.Map(func(r rune) rune {
		if lower := unicode.ToLower(r); utf8.RuneLen(lower) == utf8.RuneLen(r) {
			return lower
		}
		return r
	}, s.cased)
	for at := 0; at < len(s.text); {
		at = s.scan(at)
	}
	s.joinFractions()
	s.shareUnits()
	s.findDates()
	for i, f := range s.figures {
		s.figures[i].written = strings.TrimSpace(s.cased[f.start:max(f.start, f.tail)])
	}
	return s.figures
}

// scan reads what is at an offset, and returns the next.
func (s *scanner) scan(at int) int {
	text := s.text[at:]
	r, size := utf8.DecodeRuneInString(text)
	switch {
	case isDigit(r), r == '.' && len(text) > 1 && isDigit(rune(text[1])) && (at == 0 || s.follows(at, " ", "\n")):
		return s.scanDigits(at)
	case isKanjiNumeral(r):
		a, rest := readKanji(text)
		units, _ := readUnit(rest)
		written := text[:len(text)-len(rest)]
		// Kanji numerals are also in names and idioms (千葉, 一方, 十分), and 数百 is no figure.
		counts := units != nil || s.follows(at, "分の") || counter.MatchString(rest) || len(written) > 2*size && !startsWithKanji(rest)
		isIdiom := written == "一" || written == "十" && strings.HasPrefix(rest, "分")
		soft := !counts || isIdiom || kanjiScales[r] >= 1e4 || s.follows(at, "数", "何", "幾")
		return s.add(figure{readings: []amount{a}, soft: soft, spelled: true, start: at}, rest)
	case r == '元' && strings.HasPrefix(text, "元年"):
		return s.add(figure{readings: []amount{whole(1)}, soft: true, start: at}, text[size:])
	case strings.HasPrefix(text, "半年"):
		s.hint(at, size, amount{0.5, 0.1, unit{duration, year, 0}})
	case r == '半' && s.follows(at, "年", "時間"):
		if last := len(s.figures) - 1; last >= 0 && s.figures[last].tail == at && len(s.figures[last].readings) > 0 {
			s.figures[last].readings[0].value += 0.5
		}
	case r == '半':
		s.hint(at, size, amount{50, 1, percentUnit})
	case isSpacedLetter(r):
		return s.scanWord(at)
	}
	return at + size
}

func opensLine(before string) bool {
	before = strings.TrimRight(before, " ")
	return before == "" || strings.HasSuffix(before, "\n")
}

func startsWithKanji(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return unicode.Is(unicode.Han, r)
}

func (s *scanner) scanDigits(at int) int {
	text := s.text[at:]
	readings, rest := readDigits(text, slices.Contains(decimalComma, s.language))
	f := figure{readings: readings, digits: text[:len(text)-len(rest)], start: at}
	if len(readings) == 0 {
		// Version 9.6.1 is also a 9.6 and a 9.
		parts := strings.SplitN(f.digits, ".", 3)
		major, _ := parseAmount(parts[0])
		minor, _ := parseAmount(strings.Join(parts[:min(2, len(parts))], "."))
		s.hint(at, 0, major, minor)
		return s.add(f, rest)
	}
	if m := power.FindStringSubmatch(rest); m != nil { // 10^6 bears out "a million", and itself
		exponent, _ := strconv.ParseFloat(m[1], 64)
		s.hint(at, 0, whole(math.Pow(readings[0].value, exponent)))
	}
	if next, _ := utf8.DecodeRuneInString(rest); kanjiScales[next] > 0 {
		a, after := readKanji(text)
		return s.add(figure{readings: []amount{a}, scale: math.Pow(1e4, math.Floor(math.Log10(max(a.value, 1))/4)), start: at}, after)
	}
	word := wordAt(strings.TrimLeft(rest, " -"))
	money := moneyBefore.MatchString(s.behind(at))
	letter := map[string]float64{"k": 1e3, "m": 1e6, "b": 1e9}[word]
	switch {
	case lexicon().scales[word] > 0:
		f.scale = lexicon().scales[word]
	case lexicon().scales[strings.TrimSuffix(word, "s")] > 0:
		f.scale = lexicon().scales[strings.TrimSuffix(word, "s")]
	case letter > 0 && money:
		f.scale = letter
	case letter > 0: // 5m may be metres, and 4K a screen
		next := s.add(f, rest)
		last := &s.figures[len(s.figures)-1]
		last.readings = append(last.readings, scaled(readings, letter)...)
		return next
	}
	if f.scale > 0 {
		f.readings = scaled(readings, f.scale)
		f.digits = ""
		rest = strings.TrimLeft(rest, " -")[len(word):]
	}
	// Neither the number of a list's entry nor the minutes of 9:00 is a figure.
	f.soft = len(f.digits) <= 2 && opensLine(s.text[:at]) && (strings.HasPrefix(rest, ". ") || strings.HasPrefix(rest, ") ")) ||
		s.follows(at, ":") && f.digits == "00"
	f.inName = at > 0 && isWordByte(s.text[at-1]) && !s.follows(at, "q") // Q3 may be "the third quarter"
	if len(f.readings) == 1 && f.readings[0].value < 12 && (afternoon.MatchString(rest) || s.follows(at, "午後")) {
		f.readings = append(f.readings, whole(f.readings[0].value+12))
	}
	return s.add(f, rest)
}

func (s *scanner) scanWord(at int) int {
	text := s.text[at:]
	word := wordAt(text)
	if value, rest := readWords(text, s.language); rest != text {
		f := figure{readings: []amount{whole(value)}, spelled: true, start: at}
		// These are mostly grammar: "one of", "the two", "a second look", "third party".
		isOrdinal := value <= 3 && len(word) > 4 && word != "three" && !strings.HasSuffix(word, "ed")
		f.soft = value <= 1 || isOrdinal || value == 2 && s.follows(at, "the ", "these ", "those ")
		if strings.HasSuffix(word, "fold") || strings.HasSuffix(word, "led") {
			f.readings[0].unit = unit{multiple, 1, 0}
			f.hedge = about
		}
		return s.addFraction(f, rest)
	}
	rest := text[len(word):]
	switch value, isHint := lexicon().hints[word]; {
	case word == "a" || word == "an":
		if units, _ := readUnit(rest); units != nil || fractionOf.MatchString(rest) {
			return s.addFraction(figure{readings: []amount{whole(1)}, soft: true, start: at}, rest)
		}
	case word == "half" || word == "halved":
		s.hint(at, len(word), amount{50, 1, percentUnit}, amount{0.5, 0.1, unit{}})
	case isHint:
		s.hint(at, len(word), whole(value))
		if strings.HasPrefix(word, "doubl") || strings.HasPrefix(word, "tripl") || strings.HasSuffix(word, "ice") {
			s.hint(at+len(word), 0, amount{value, 1, unit{multiple, 1, 0}})
		}
	case lexicon().months[word] > 0 && (s.cased[at] != s.text[at] || len(word) > 3 && word != "march" || s.language != "en"):
		end := at + len(word)
		s.figures = append(s.figures, figure{dates: []date{{month: lexicon().months[word]}}, soft: true, start: at, end: end, tail: end})
	}
	return at + len(word)
}

// addFraction adds a number in words, with the "thirds" or "and a half" that may follow it.
func (s *scanner) addFraction(f figure, rest string) int {
	m := fractionOf.FindStringSubmatch(rest)
	switch count := f.readings[0].value; {
	case m == nil || s.follows(len(s.text)-len(rest), "st", "nd", "rd", "th"): // "the third quarter"
		return s.add(f, rest)
	case m[2] != "":
		f.readings = []amount{{count + 0.5, 0.1, unit{}}}
		f.soft = false
	default:
		name := strings.TrimSuffix(m[1], "s")
		parts := max(lexicon().numbers[name], map[string]float64{"half": 2, "quarter": 4}[name])
		f.readings = []amount{share(count, parts)}
		f.hedge = about
		f.soft = !f.spelled
		if name == "quarter" { // which may be of a year
			f.readings = append(f.readings, whole(count))
		} else if f.soft { // "a third" may be the third of a series
			f.readings = append(f.readings, whole(parts))
		}
	}
	return s.add(f, rest[len(m[0]):])
}

// share is a fraction as a percentage, which "about a third" gives to a few points.
func share(count, parts float64) amount { return amount{100 * count / parts, 6, percentUnit} }

func (s *scanner) hint(at, size int, readings ...amount) {
	s.figures = append(s.figures, figure{readings: readings, soft: true, start: at, end: at + size, tail: at + size})
}

// add gives a number the unit and hedge around it, and returns the offset to go on from.
func (s *scanner) add(f figure, rest string) int {
	f.end = len(s.text) - len(rest)
	units, after := readUnit(strings.TrimPrefix(rest, beforeUnit.FindString(rest))) // as in "five or more minutes"
	if units == nil {
		after = rest
	}
	if wordAt(rest) == "s" && len(f.digits) == 4 || fractionJa.MatchString(rest) { // the 1990s, 3分の1
		units = nil
		after = rest
	}
	before := s.behind(f.start)
	if sign := strings.TrimSpace(moneyBefore.FindString(before)); sign != "" {
		units = lexicon().units[sign]
		after = rest
	}
	if units != nil {
		numbers := f.readings
		f.readings = nil
		for _, a := range numbers {
			for _, a.unit = range units {
				if a.unit.measure == temperature && (s.follows(f.start, " -", "(-", "minus ", "マイナス", "氷点下") || before == "-") {
					a.value = -math.Abs(a.value)
				}
				f.readings = append(f.readings, a)
			}
		}
	}
	f.tail = len(s.text) - len(after)
	// A small number in words with no unit mostly counts what a passage only lists ("three kinds"), which is for the judge to see.
	const longestList = 12
	if f.spelled && units == nil && f.value() <= longestList && f.readings[0].unit.measure == "" {
		f.soft = true
	}
	// The 1 of 1基35万円 or 1人あたり means "each".
	if f.value() == 1 && perItemJa.MatchString(rest) {
		f.soft = true
	}
	// The number of a list's item is no evidence for a quantity.
	const longestNumbering = 99
	if (f.start == 0 || s.follows(f.start, "\n")) && strings.HasPrefix(after, ". ") && f.value() <= longestNumbering {
		f.soft = true
	}
	next, _ := utf8.DecodeRuneInString(strings.TrimPrefix(after, " "))
	f.bare = units == nil && !unicode.IsLetter(next)
	for _, m := range [][]string{hedgeAfter.FindStringSubmatch(after), hedgeBefore.FindStringSubmatch(before)} {
		if m != nil {
			f.hedge = hedge(1 + slices.IndexFunc(m[1:], func(group string) bool { return group != "" }))
		}
	}
	// In "about 900 and 350" or "roughly 5 to 8", one word hedges both.
	if last := len(s.figures) - 1; f.hedge == exact && last >= 0 && s.figures[last].hedge == about && s.figures[last].tail <= f.start {
		if joinsFigures.MatchString(s.text[s.figures[last].tail:f.start]) {
			f.hedge = about
		}
	}
	s.figures = append(s.figures, f)
	return f.tail
}

// behind returns the few words before an offset.
func (s *scanner) behind(at int) string { return s.text[max(at-24, 0):at] }

func (s *scanner) follows(at int, words ...string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return strings.HasSuffix(s.text[:at], w) })
}

func isWordByte(b byte) bool {
	return b == '_' || isDigit(rune(b)) || b < utf8.RuneSelf && unicode.IsLetter(rune(b))
}

// value is the likeliest reading.
func (f figure) value() float64 {
	if len(f.readings) == 0 {
		return math.NaN()
	}
	return f.readings[0].value
}

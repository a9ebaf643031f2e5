package evidence

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Sentences returns the sentences of a text, verbatim and trimmed. A newline ends one.
func Sentences(text string) (sentences []string) {
	for s := range sentenceSpans(text) {
		sentences = append(sentences, text[s.start:s.end])
	}
	return sentences
}

// A span is a stretch of some text, in bytes.
type span struct{ start, end int }

func (s span) len() int { return s.end - s.start }

// trim narrows the span to leave out the white space at its ends.
func (s span) trim(text string) span {
	s.start = s.end - len(strings.TrimLeftFunc(text[s.start:s.end], unicode.IsSpace))
	s.end = s.start + len(strings.TrimRightFunc(text[s.start:s.end], unicode.IsSpace))
	return s
}

func sentenceSpans(text string) iter.Seq[span] {
	return func(yield func(span) bool) {
		for start := 0; start < len(text); {
			end := start + sentenceLength(text[start:])
			if s := (span{start, end}).trim(text); s.len() > 0 && !yield(s) {
				return
			}
			start = end
		}
	}
}

// sentenceLength returns where the first sentence of text ends.
func sentenceLength(text string) int {
	for i := 0; i < len(text); {
		if c := text[i]; c == ' ' || isAlnum(c) {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		at := i
		i += size
		switch r {
		case '\n', '\r', '\u2028', '\u2029':
			return i
		case '`':
			i += enclosed(text[i:], "`")
		case '（':
			i += enclosed(text[i:], "）")
		case '『':
			i += enclosed(text[i:], "』")
		case '「':
			i += enclosed(text[i:], "」")
			if next, _ := utf8.DecodeRuneInString(text[i:]); strings.HasSuffix(text[:i], "。」") &&
				scriptOf(next) != hiragana && !strings.ContainsRune("、。（", next) {
				return i
			}
		case '。', '｡', '！', '？', '।', '؟':
			return i + trailers(text[i:])
		case '．':
			if next, _ := utf8.DecodeRuneInString(text[i:]); !unicode.IsDigit(next) {
				return i + trailers(text[i:])
			}
		case '.', '!', '?':
			i += trailers(text[i:])
			if endsSentence(text[:at], text[at:i], text[i:]) {
				return i
			}
		}
	}
	return len(text)
}

// enclosed returns the length of text through closer, or 0 if that does not come soon and on this line.
func enclosed(text, closer string) int {
	inside, _, closed := strings.Cut(text[:min(len(text), 450)], closer)
	if !closed || strings.ContainsAny(inside, "\r\n") {
		return 0
	}
	return len(inside) + len(closer)
}

// trailers returns the length of the stops, closing marks and [notes] that text starts with.
func trailers(text string) int {
	rest := text
	for {
		rest = strings.TrimLeft(rest, `.!?。！？)"'”’»」』）`)
		if !strings.HasPrefix(rest, "[") {
			break
		}
		note := enclosed(rest[:min(len(rest), 24)], "]")
		if note == 0 {
			break
		}
		rest = rest[note:]
	}
	return len(text) - len(rest)
}

// endsSentence decides about an ASCII stop, which may belong to a number, a name or an abbreviation.
func endsSentence(before, stop, after string) bool {
	rest := strings.TrimLeftFunc(after, unicode.IsSpace)
	next, _ := utf8.DecodeRuneInString(rest)
	if len(rest) == len(after) {
		last, _ := utf8.DecodeLastRuneInString(before)
		return scriptOf(last) == hiragana && scriptOf(next) >= kanji
	}
	if stop[0] != '.' {
		return !unicode.IsLower(next) && scriptOf(next) != hiragana && !strings.HasSuffix(before, " ")
	}
	start := strings.LastIndexAny(before, " \t(\"-") + 1
	word := before[start:]
	following := firstWord(rest)
	lower := strings.ToLower(word)
	switch {
	case neverLast()[lower], beforeNumber()[lower] && unicode.IsDigit(next):
		return false
	case word != "" && strings.Trim(word, "0123456789.") == "" && len(word) != 4 && strings.TrimSpace(before[:start]) == "":
		return false // the number of a list item or a heading
	case stop == "." && (maybeLast()[lower] || isInitials(word)):
		return openers()[following]
	case unicode.IsLower(next): // a name such as pg_dump or iPhone, unless the word before is short enough to be an abbreviation
		return stop == "." && (len(word) > 4 || strings.Contains(following, "_") || following != strings.ToLower(following))
	}
	return next != '.'
}

func firstWord(text string) string {
	end := 0
	for end < len(text) && (isAlnum(text[end]) || text[end] == '_') {
		end++
	}
	return text[:end]
}

// isInitials reports whether word is like the J of "J. Smith", or U.S or a.m without the last stop.
func isInitials(word string) bool {
	for part := range strings.SplitSeq(word, ".") {
		if r, size := utf8.DecodeRuneInString(part); size != len(part) || !unicode.IsLetter(r) {
			return false
		}
	}
	return len(word) > 1 || word != strings.ToLower(word)
}

var (
	neverLast    = wordSet(`dr mr mrs ms prof rev hon gen col lt sgt capt gov sen rep mt vs v cf e.g i.e viz approx ca incl esp z.b bzw`)
	beforeNumber = wordSet(`no nos fig figs vol p pp ch sec art eq c b d r ver est jan feb mar apr jun jul aug sep sept oct nov dec`)
	maybeLast    = wordSet(`etc inc ltd co corp jr sr st al bros dept univ ph.d ave`)
	// openers show that a new sentence follows an abbreviation.
	openers = wordSet(`A After All Also Although An As At Because Before But By Each For He Her His However If In It Its Many Most Note On Our
		See She Since Some Such That The Their Then There These They This Those Thus To Use We What When While With You`)
)

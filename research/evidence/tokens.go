package evidence

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Tokens returns the search terms of a text, in order: stemmed words in lower
// case, and pairs of characters where a script has no spaces. Stop words and
// Japanese particles are left out.
func Tokens(text string) (tokens []string) {
	scan(text, func(token string) { tokens = append(tokens, token) })
	return tokens
}

// IndexTokens returns Tokens and then finer terms for each kanji. An index holds
// these, so that a query of one character finds it inside longer words.
func IndexTokens(text string) []string {
	tokens := Tokens(text)
	scanKanji(text, func(token string) { tokens = append(tokens, token) })
	return tokens
}

// A script is a class of characters that is cut into terms in one way.
type script uint8

const (
	separator script = iota
	spaced           // letters and digits of any script that puts spaces between words
	kanji
	hiragana
	katakana
	unspaced // Thai, and Hangul, whose particles are joined to its words
)

func scriptOf(r rune) script {
	switch {
	case r < utf8.RuneSelf:
		if isAlnum(byte(r)) {
			return spaced
		}
	case r >= 0x4e00 && r <= 0x9fff:
		return kanji
	case r >= 'ぁ' && r <= 'ゖ':
		return hiragana
	case r >= 'ァ' && r <= 'ヺ', r == 'ー':
		return katakana
	case r >= 0xac00 && r <= 0xd7a3, r >= 0x0e01 && r <= 0x0e4e:
		return unspaced
	case unicode.Is(unicode.Han, r):
		return kanji
	case unicode.IsLetter(r), unicode.IsDigit(r), unicode.In(r, unicode.Mn, unicode.Mc) && !unicode.Is(unicode.Variation_Selector, r):
		return spaced
	}
	return separator
}

func isDigit(c byte) bool { return c-'0' < 10 }
func isAlnum(c byte) bool { return (c|0x20)-'a' < 26 || isDigit(c) }

// scan emits the Tokens of text without allocating for any that it has seen before.
func scan(text string, emit func(token string)) {
	text = norm.NFKC.String(text)
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		switch scriptOf(r) {
		case separator:
			i += size
		case spaced:
			i += scanWord(text[i:], emit)
		default:
			i += scanPairs(text[i:], emit)
		}
	}
}

// scanWord emits the word that text starts with, and returns its length.
// It keeps 3.5, 1,200 and C++ whole, and gives pg_dump both whole and in parts.
func scanWord(text string, emit func(string)) int {
	end := 0
	part := 0
	for end < len(text) {
		c := text[end]
		if isAlnum(c) {
			end++
			continue
		}
		if c >= utf8.RuneSelf {
			r, size := utf8.DecodeRuneInString(text[end:])
			if scriptOf(r) != spaced {
				break
			}
			end += size
			continue
		}
		if end+1 == len(text) || !isAlnum(text[end+1]) {
			break
		}
		if c == '_' {
			emitWord(text[part:end], emit)
			part = end + 1
		} else if !isDigit(text[end-1]) || !continuesNumber(text[end:]) {
			break
		}
		end++
	}
	if end == 1 && !isDigit(text[0]) {
		if strings.HasPrefix(text[1:], "++") {
			end += 2
		} else if strings.HasPrefix(text[1:], "#") {
			end++
		}
	}
	emitWord(text[part:end], emit)
	if part > 0 {
		emitWord(text[:end], emit)
	}
	return end
}

// continuesNumber reports whether s starts with a fraction or a group of thousands.
func continuesNumber(s string) bool {
	digits := 0
	for digits < 4 && digits+1 < len(s) && isDigit(s[digits+1]) {
		digits++
	}
	return s[0] == '.' && digits > 0 || s[0] == ',' && digits == 3
}

func emitWord(word string, emit func(string)) {
	if term := stem(word); term != "" {
		emit(term)
	}
}

// scanPairs emits the overlapping pairs of the run of one script that text
// starts with, and returns its length. A change of script is nearly always the
// edge of a word, so no pair spans one.
func scanPairs(text string, emit func(string)) int {
	first, end := utf8.DecodeRuneInString(text)
	kind := scriptOf(first)
	previous := 0
	for end < len(text) {
		r, size := utf8.DecodeRuneInString(text[end:])
		if scriptOf(r) != kind {
			break
		}
		if pair := text[previous : end+size]; kind != hiragana || !grammar()[pair] {
			emit(pair)
		}
		previous = end
		end += size
	}
	if previous == 0 && kind != hiragana {
		emit(text[:end])
	}
	return end
}

// scanKanji emits every kanji alone and, where kana follow, with the first of
// them: that is the stem of a verb (読み), or a noun and its role (茶を).
func scanKanji(text string, emit func(string)) {
	for i, r := range text {
		if r <= unicode.MaxLatin1 || scriptOf(r) != kanji {
			continue
		}
		end := i + utf8.RuneLen(r)
		emit(text[i:end])
		if next, size := utf8.DecodeRuneInString(text[end:]); scriptOf(next) == hiragana || scriptOf(next) == katakana {
			emit(text[i : end+size])
		}
	}
}

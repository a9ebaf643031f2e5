package read

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"dossier/research/evidence"
)

// squeeze puts text on one line with single spaces, and drops invisible characters. A line break
// within Japanese or Chinese leaves no space. Digits never meet where a control character is dropped,
// nor where a small or raised digit follows a number: 10⁶ becomes 10^6, and 1½ becomes 1 ½.
func squeeze(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	var last rune
	var space, wrap bool
	done := 0
	for i, r := range text {
		usual := ""
		if r <= ' ' || r > '~' {
			switch {
			case i < done:
				continue
			case unicode.IsSpace(r):
				space = true
				wrap = wrap || r == '\n'
				continue
			case invisible(r):
				space = space || unicode.IsControl(r) && joinsNumber(out.String(), text[i+utf8.RuneLen(r):])
				continue
			case r >= '\u2E80':
				usual = usualForm(r)
			case isSuperscript(r) && !space && unicode.IsDigit(last):
				rest := strings.TrimLeftFunc(text[i:], isSuperscript)
				done = len(text) - len(rest)
				out.WriteString(scriptText(raise, tail(out.String()), norm.NFKC.String(text[i:done]), rest))
				space = joinsNumber(out.String(), rest)
				continue
			case unicode.Is(unicode.No, r) && !isSuperscript(r) && unicode.IsDigit(last):
				space = true
			}
		}
		joined := wrap && unspaced(last) && unspaced(r)
		if space && last != 0 && !joined {
			out.WriteByte(' ')
		}
		if usual != "" {
			out.WriteString(usual)
		} else {
			out.WriteRune(r)
		}
		last = r
		space = false
		wrap = false
	}
	return out.String()
}

// tail returns as much of the end of a text as decides what a superscript after it means.
func tail[T string | []byte](text T) string { return string(text[max(0, len(text)-40):]) }

// invisible is true of control characters, soft hyphens, zero-width spaces and direction overrides.
func invisible(r rune) bool {
	return unicode.IsControl(r) || r == '\u00AD' || r == '\u200B' || r == '\uFEFF' || r == '\uFFFE' || '\u202A' <= r && r <= '\u202E'
}

// unspaced is true of the characters of scripts that put no spaces between words.
func unspaced(r rune) bool {
	return '\u2E80' <= r && r <= '\u30FF' || '\uFF01' <= r && r <= '\uFF9F' || r > '\u30FF' && unicode.Is(unicode.Han, r)
}

// listing cleans code, and keeps its lines and their indentation.
func listing(code string) string {
	var out strings.Builder
	out.Grow(len(code))
	for i, r := range code {
		if r == '\n' || r == '\t' || !invisible(r) {
			out.WriteRune(r)
		} else if unicode.IsControl(r) && joinsNumber(out.String(), code[i+utf8.RuneLen(r):]) {
			out.WriteByte(' ')
		}
	}
	code = out.String()
	return strings.TrimLeft(strings.TrimRightFunc(code, unicode.IsSpace), "\n")
}

// shorten cuts a title that is really a paragraph.
func shorten(title string) string {
	const maxRunes = 200
	count := 0
	for i := range title {
		if count++; count > maxRunes {
			return title[:i] + "…"
		}
	}
	return title
}

// add appends a block unless it is empty.
func add(blocks []evidence.Block, b evidence.Block) []evidence.Block {
	if b.Text == "" {
		return blocks
	}
	return append(blocks, b)
}

func firstRune(s string) rune {
	r, _ := utf8.DecodeRuneInString(s)
	return r
}

func lastRune(s string) rune {
	r, _ := utf8.DecodeLastRuneInString(s)
	return r
}

func endsSentence(s string) bool {
	return strings.ContainsRune(".!?:。．！？：", lastRune(strings.TrimRight(s, `"')”’」』）`)))
}

var terminalColour = lazyRegexp(`\x1b\[[0-9;]*[mK]`)

// withoutColours drops the colour codes of saved terminal output.
func withoutColours(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return terminalColour().ReplaceAllString(text, "")
}

// lazyRegexp compiles on first use, to keep the program's start quick.
func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

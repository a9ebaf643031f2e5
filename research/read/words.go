package read

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"dossier/research/evidence"
)

// squeeze puts text on one line with single spaces, and drops invisible
// characters. A line break within Japanese or Chinese leaves no space.
func squeeze(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	var last rune
	space, wrap := false, false
	for _, r := range text {
		if r <= ' ' || r > '~' {
			if unicode.IsSpace(r) {
				space, wrap = true, wrap || r == '\n'
				continue
			}
			if invisible(r) {
				continue
			}
		}
		if joined := wrap && unspaced(last) && unspaced(r); space && last != 0 && !joined {
			out.WriteByte(' ')
		}
		out.WriteRune(r)
		last, space, wrap = r, false, false
	}
	return out.String()
}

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
	code = strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && invisible(r) {
			return -1
		}
		return r
	}, code)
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

// rowBlock joins a table row's cells. Its Text is empty if they all are.
func rowBlock(cells []string, header bool) evidence.Block {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	row := evidence.Block{Kind: evidence.Row, Text: strings.TrimSpace(strings.Join(cells, " | "))}
	if header {
		row.Level = 1
	}
	return row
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

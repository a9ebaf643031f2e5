package read

import (
	"strings"
	"unicode"
)

// maxMarkup is how far, in bytes, the end of a link or emphasis is looked for, which keeps the work linear.
const maxMarkup = 1000

// unmark removes inline Markdown from a line, and reports whether all its words were links.
func unmark(line string) (text string, onlyLinks bool) {
	const special = "[*`\\~<"
	if !strings.ContainsAny(line, special) {
		return line, false
	}
	var out strings.Builder
	out.Grow(len(line))
	links := false
	words := false
	write := func(s string) {
		out.WriteString(s)
		words = words || strings.ContainsFunc(s, unicode.IsLetter)
	}
	var emphasis string // the mark that is open
	for {
		i := strings.IndexAny(line, special)
		if i < 0 {
			write(line)
			text = out.String()
			if strings.Contains(text, gap) || strings.Contains(text, endScript) {
				text = plain(text)
			}
			return strings.TrimSpace(text), links && !words
		}
		before := line[:i]
		line = line[i:]
		near := line[:min(len(line), maxMarkup)]
		if label, size := linkAt(near); size > 0 {
			before, image := strings.CutSuffix(before, "!")
			write(before)
			if footnote := strings.Trim(label, `\[]0123456789`) == "" && strings.Contains(label, "["); !image && !footnote {
				label, _ = unmark(label)
				out.WriteString(label)
			} else {
				out.WriteString(gap)
			}
			line = line[size:]
			links = true
			continue
		}
		write(before)
		size := 1
		switch line[0] {
		case '\\':
			if len(line) > 1 && strings.IndexByte("\\`*_[]()#+-.!|<>", line[1]) >= 0 {
				line = line[1:]
			}
			write(line[:1])
		case '`':
			if code, _, closed := strings.Cut(near[1:], "`"); closed {
				write(code)
				size = len(code) + 2
			} else {
				write("`")
			}
		case '~', '<':
			var marks string
			marks, size = markupAt(near, lastRune(out.String()))
			write(marks)
		case '*':
			size = len(line) - len(strings.TrimLeft(line, "*"))
			mark := line[:size]
			switch {
			case unicode.IsDigit(lastRune(out.String())) && unicode.IsDigit(firstRune(line[size:])):
				write(mark)
			case mark == emphasis:
				emphasis = ""
			case emphasis == "" && opensEmphasis(lastRune(out.String()), mark, near[min(size, len(near)):]):
				emphasis = mark
			default:
				write(mark)
			}
		default:
			write("[")
		}
		line = line[size:]
	}
}

// inlineMarkup is what encloses text that is left out, raised or lowered.
var inlineMarkup = []struct{ open, close, mark string }{
	{"~~", "~~", gap}, {"<!--", "-->", gap}, {"<del>", "</del>", gap}, {"<s>", "</s>", gap},
	{"<sup>", "</sup>", raise}, {"<sub>", "</sub>", lower},
}

// markupAt returns what stands for the start of s, and how many bytes that covers. It is the first byte if there is no markup.
func markupAt(s string, before rune) (text string, size int) {
	for _, m := range inlineMarkup {
		rest, opens := strings.CutPrefix(s, m.open)
		if !opens {
			continue
		}
		inside, _, closes := strings.Cut(rest, m.close)
		if !closes || m.open == "~~" && (unicode.IsDigit(before) || strings.TrimSpace(inside) != inside) {
			break
		}
		size = len(m.open) + len(inside) + len(m.close)
		if m.mark == gap || strings.Contains(inside, "](") {
			return gap, size
		}
		return m.mark + inside + endScript, size
	}
	return s[:1], 1
}

// opensEmphasis tells *words* from arithmetic such as 2*3*4 and 2 ** 8.
func opensEmphasis(before rune, mark, after string) bool {
	inWord := before < unicode.MaxASCII && (unicode.IsLetter(before) || unicode.IsDigit(before))
	end := strings.Index(after, mark)
	return !inWord && end > 0 && after[0] != ' ' && after[end-1] != ' '
}

// linkAt returns the label and the length of the "[label](target)" that s starts with. The length is 0 if there is none.
func linkAt(s string) (label string, size int) {
	labelEnd := closing(s, '[', ']')
	if labelEnd < 0 {
		return "", 0
	}
	target := s[labelEnd+1:]
	targetEnd := closing(target, '(', ')')
	if targetEnd < 0 || !strings.ContainsAny(target[:targetEnd], "/#.:") { // a[3](x) is code
		return "", 0
	}
	return s[1:labelEnd], labelEnd + targetEnd + 2
}

// closing returns the index of the bracket that closes the one that s starts with, or -1.
func closing(s string, left, right byte) int {
	const maxDepth = 3 // a link around an image with brackets in its label
	if s == "" || s[0] != left {
		return -1
	}
	depth := 0
	for i := 0; i < len(s) && depth <= maxDepth; i++ {
		switch s[i] {
		case left:
			depth++
		case right:
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}

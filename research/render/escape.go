package render

import (
	"regexp"
	"strings"
	"unicode"

	"dossier/research/check"
	"dossier/research/phrase"
)

var (
	// Renderers make links of these however they are escaped, except in a code span.
	autolink = regexp.MustCompile(`(?i)(?:(?:https?|ftp)://|www\.)[!-~]*[\w/]|[\w.+-]+@[\w-]+(?:\.[\w-]+)+`)
	entity   = regexp.MustCompile(`^&#?\w+;`)
	ordinal  = regexp.MustCompile(`^([0-9]+)([.)])( |$)`)
)

// escape makes text mean itself in Markdown. It leaves alone what could not be markup, so that the file reads well raw.
func escape(text string) string { return escapeSpans([]check.Span{{Text: phrase.OneLine(text)}}) }

// escapeProse is escape for text whose code spans are meant.
func escapeProse(text string) string { return escapeSpans(check.Spans(phrase.OneLine(text))) }

// escapeClaim is escapeProse for a claim, with its lead in bold.
func escapeClaim(c check.Claim) string {
	lead, rest := c.CutLead()
	// Markdown ends bold text only where a word ends, or before a space or a stop.
	endsWell := rest == "" || isWordRune(lastRune(lead)) || strings.IndexAny(rest, " .,:;。、：") == 0
	// Renderers read asterisks as part of an email address, and would make a link of it even from a code span.
	if phrase.OneLine(lead) == "" || !endsWell || strings.Contains(c.Text, "@") {
		return escapeProse(c.Text)
	}
	space := strings.TrimSuffix(rest, strings.TrimLeft(rest, " "))
	return "**" + escapeProse(lead) + "**" + space + escapeProse(rest)
}

func escapeSpans(spans []check.Span) string {
	var out, code strings.Builder
	// Code spans that touch are written as one, or their backticks would pair up wrongly.
	plain := func(text string) {
		if code.Len() > 0 {
			// Some renderers read a backtick as part of an email address. A word joiner stops that.
			if strings.Contains(code.String(), "@") && out.Len() > 0 && lastRune(out.String()) != ' ' {
				out.WriteRune('\u2060')
			}
			out.WriteString(codeSpan(code.String()))
			code.Reset()
		}
		out.WriteString(escapePlain(text))
	}
	for _, span := range spans {
		if span.Code {
			code.WriteString(span.Text)
			continue
		}
		done := 0
		for _, at := range autolink.FindAllStringIndex(span.Text, -1) {
			if at[0] > done {
				plain(span.Text[done:at[0]])
			}
			code.WriteString(span.Text[at[0]:at[1]])
			done = at[1]
		}
		if done < len(span.Text) {
			plain(span.Text[done:])
		}
	}
	plain("")
	text := out.String()
	// At the start of a line these open a block, and after a citation "(" opens a link.
	if text != "" && strings.ContainsRune("-+=>(", rune(text[0])) {
		return `\` + text
	}
	return ordinal.ReplaceAllString(text, `$1\$2$3`)
}

func escapePlain(text string) string {
	var out strings.Builder
	before := ' '
	for i, r := range text {
		rest := text[i+1:]
		spaced := i > 0 && before == ' ' && strings.HasPrefix(rest, " ")
		var special bool
		switch r {
		case '\\', '`', '[', ']', '~':
			special = true
		case '*', '<':
			special = !spaced
		case '_':
			special = !isWordRune(before) || strings.IndexFunc(rest, isWordRune) != 0
		case '#':
			special = before == ' '
		case '&':
			special = entity.MatchString(text[i:])
		}
		if special {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
		before = r
	}
	return out.String()
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// fenceFor lengthens a fence until it is longer than any run of backticks in the code, which then cannot end it.
func fenceFor(code, fence string) string {
	for strings.Contains(code, fence) {
		fence += "`"
	}
	return fence
}

func codeSpan(code string) string {
	fence := fenceFor(code, "`")
	if len(fence) > 1 {
		code = " " + code + " "
	}
	return fence + code + fence
}

package check

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"dossier/research/evidence"
)

// How a sentence depends on the one before it, in English and Japanese.
var (
	// A connective can be cut off, and leaves a sentence that stands alone.
	connective = regexp.MustCompile(`^(?:(?:However|Moreover|Furthermore|Additionally|In addition|Also|Similarly|Likewise|Conversely|` +
		`(?:In|By) contrast|On the other hand|Nevertheless|Nonetheless|Meanwhile|Still|Instead|Therefore|Thus|Hence|Consequently|` +
		`Accordingly|As a result|For example|For instance|In particular|Specifically|In other words|That is|Even so|That said), |` +
		`(?:But|Yet|And|Therefore|Thus|Hence) |(?:しかし(?:ながら)?|ただし|だが|けれども|したがって|そのため|このため|その結果|それでも|さらに|たとえば|例えば|つまり|すなわち|具体的には)[、，]?|` +
		`(?:また|なお|一方で?|他方|加えて|同様に|逆に|そして)[、，])`)
	// A reference needs the earlier sentence to mean anything.
	reference = regexp.MustCompile(`^(?:(?:It|Its|They|Their|This|These|That|Those|He|She|His|Her|Such|Both|Neither|Another|` +
		`Otherwise|Then|Doing so|The (?:former|latter|same|other))\b|` +
		`(?:\w+ ){1,2}(?:this|these|those|them|such|so)[ ,]|(?:[^,]{1,40}, )(?:it|its|they|their|this|these|he|she)\b|` +
		`これ|それ[はがをにもらで]|この|その|こうした|そうした|そこで|ここで|彼|同[社氏国年市書法]|前者|後者|両者|いずれも)`)
	// These only look like references.
	selfContained = regexp.MustCompile(`^(?:It (?:is|was|can be|may be) (?:\w+ ){1,2}(?:to|that)\b|Both .+ and |Neither .+ nor |これまで)`)
	pointsAhead   = regexp.MustCompile(`(?i)\b(?:below|following|these|this)\b|[:：]$|以下|次の`)
	exception     = regexp.MustCompile(`^(?:However|But|Except|Unless|ただし|しかし)`)
)

// refersBack reports whether a sentence cannot be understood without the one before it.
func refersBack(sentence string) bool {
	sentence = withoutConnective(sentence)
	return reference.MatchString(sentence) && !selfContained.MatchString(sentence)
}

// qualifies reports whether a sentence limits the one before it.
func qualifies(sentence string) bool { return exception.MatchString(sentence) }

// leadsIn reports whether a sentence only introduces what follows.
func leadsIn(sentence string) bool {
	return strings.HasSuffix(sentence, ":") || strings.HasSuffix(sentence, "：")
}

func withoutConnective(sentence string) string {
	rest := sentence[len(connective.FindString(sentence)):]
	if len(rest) == len(sentence) || rest == "" {
		return sentence
	}
	// A name such as pg_dump or iOS keeps its case.
	word, _, _ := strings.Cut(rest, " ")
	if strings.ContainsFunc(strings.TrimRight(word, ","), func(r rune) bool { return !unicode.IsLower(r) && r != '-' }) {
		return rest
	}
	first, size := utf8.DecodeRuneInString(rest)
	return string(unicode.ToUpper(first)) + rest[size:]
}

// isStub reports whether a claim is too slight to say anything. An item or a cell may be one word.
func isStub(text string, kind Kind) bool {
	if kind == Row {
		return !strings.ContainsFunc(text, func(r rune) bool { return isAlphanumeric(r) || unicode.IsSymbol(r) })
	}
	return !strings.ContainsFunc(text, isAlphanumeric) || kind == Paragraph && evidence.Words(text) < 2
}

// Package phrase is how Dossier's own words are held in each language that it speaks.
package phrase

import (
	"fmt"
	"strings"
	"unicode"
)

// A Text is one phrase, as a format for [fmt.Sprintf].
type Text struct{ En, Ja string }

// In returns the phrase for a language code. Any language but Japanese gets English.
func (t Text) In(language string, args ...any) string {
	format := t.En
	if language == "ja" {
		format = t.Ja
	}
	return fmt.Sprintf(format, args...)
}

// OneLine makes other people's text fit into a phrase. It also drops what would act on a terminal, or reorder the text around it.
func OneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, strings.Join(strings.Fields(text), " "))
}

// Aside returns a detail in brackets, ready to follow other words. It is empty if the detail is.
func Aside(detail, lang string) string {
	detail = strings.TrimRight(OneLine(detail), ".。")
	if detail == "" {
		return ""
	}
	return Text{En: " (%s)", Ja: "（%s）"}.In(lang, detail)
}

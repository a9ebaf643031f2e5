// Package phrase holds Dossier's own words in each language that it speaks.
package phrase

import "fmt"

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

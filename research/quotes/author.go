// Package quotes is the Author that needs no model. Its outline is the sources'
// own headings, and its text is their own sentences, word for word. Where a
// task takes understanding that matching words cannot give, it says less rather than guess.
package quotes

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
)

// Author is a [research.Author] that only quotes. It has no state, and it never fails.
type Author struct{}

var _ research.Author = Author{}

// New returns the author.
func New() Author { return Author{} }

// Verbatim is true.
func (Author) Verbatim() bool { return true }

// Relate names the subjects of a topic that lists several.
func (Author) Relate(_ context.Context, brief research.Brief) ([]string, error) {
	if subjects := subjectsOf(brief.Topic); len(subjects) > 1 {
		return subjects, nil
	}
	return nil, nil
}

// terms is a set of search terms.
type terms map[string]bool

func setOf(tokens []string) terms {
	set := terms{}
	for _, token := range tokens {
		set[token] = true
	}
	return set
}

func termsOf(texts ...string) terms { return setOf(evidence.Tokens(strings.Join(texts, "\n"))) }

// termsIn is termsOf for text that is searched, where one kanji is found inside a longer word.
func termsIn(texts ...string) terms { return setOf(evidence.IndexTokens(strings.Join(texts, "\n"))) }

// share returns how many of the terms are in any of the sets, from 0 to 1.
func (t terms) share(sets ...terms) float64 {
	found, all := 0, 0
	for term := range t {
		weight := 3
		if first, _ := utf8.DecodeRuneInString(term); first == 'ー' || unicode.Is(unicode.Katakana, first) {
			weight = 1 // a word in katakana makes about three terms
		}
		if all += weight; slices.ContainsFunc(sets, func(set terms) bool { return set[term] }) {
			found += weight
		}
	}
	return float64(found) / float64(max(1, all))
}

// A theme is the terms of each subject of a topic.
type theme []terms

func themeOf(topic string) (th theme) {
	for _, subject := range subjectsOf(topic) {
		th = append(th, termsOf(subject))
	}
	return th
}

// share is that of the subject which the sets cover best.
func (th theme) share(sets ...terms) (best float64) {
	for _, subject := range th {
		best = max(best, subject.share(sets...))
	}
	return best
}

var (
	subjectBreak = pattern(`(?i)[,;、，；:?？。]|\. | (?:and|or|vs\.?|versus|&) |および|及び`)
	// と and や join two nouns unless they are part of a word in hiragana.
	joinedNouns = pattern(`([^\p{Hiragana}])[とや]([^\p{Hiragana}])`)
	// Requests say what to do as well as what about.
	instruction = pattern(`(?i)https?://\S+|^\s*(?:please )?(?:explain|describe|compare|summari[sz]e|tell me about|(?:write )?(?:an? )?(?:overview|summary|report|introduction) (?:of|on|to|about))\b|` +
		`(?:について|を)(?:教えて|調べて|まとめて|説明して|比較して)(?:ください)?`)
	// howItWorks wraps a subject in words that sources use for other things.
	howItWorks = pattern(`(?i)^\s*how (.+) works?\W*$|^(.+)の仕組み$`)
)

// subjectsOf divides "A, B and C" into its subjects.
func subjectsOf(topic string) (subjects []string) {
	topic = howItWorks().ReplaceAllString(instruction().ReplaceAllString(topic, ""), "$1$2")
	topic = joinedNouns().ReplaceAllString(topic, "$1、$2")
	for _, subject := range subjectBreak().Split(topic, -1) {
		if len(evidence.Tokens(subject)) > 0 {
			subjects = append(subjects, strings.TrimSpace(subject))
		}
	}
	return subjects
}

// pattern compiles on first use: most runs have a model, and never come here.
func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// cite returns a sentence with the label of the i-th passage.
func cite(sentence string, i int) string { return sentence + " [" + check.Label(i) + "]" }

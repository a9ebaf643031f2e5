package check

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"dossier/research/evidence"
	"dossier/research/figures"
)

var (
	negation   = regexp.MustCompile(`(?i)\b(?:not|no|never|cannot|without|neither)\b|n['’]t\b|ない|ません|なかった|ず[、に]`)
	footnote   = regexp.MustCompile(`\[[0-9]{1,3}\]|\]` + linkTarget)
	quotations = regexp.MustCompile(`\B"([^"]+)"\B|“([^”]+)”|„([^“”]+)[“”]|«([^»]+)»|‘([^’]+)’\B|「([^」]+)」|『([^』]+)』`)
	ellipsis   = regexp.MustCompile(`\.\.\.|…|\[[^\]]*\]`)
	reported   = regexp.MustCompile(`^と(?:述べ|語|言|話|発言|書|記|答|主張|説明|コメント)`)
)

// terms is a set of search terms.
type terms map[string]bool

func termsOf(text string) terms {
	set := terms{}
	for _, token := range evidence.Tokens(text) {
		set[token] = true
	}
	return set
}

// shared counts the terms of t that one of the others has too.
func (t terms) shared(others ...terms) (n int) {
	for term := range t {
		if slices.ContainsFunc(others, func(o terms) bool { return o[term] }) {
			n++
		}
	}
	return n
}

// share is shared, from 0 to 1.
func (t terms) share(others ...terms) float64 {
	return float64(t.shared(others...)) / float64(max(len(t), 1))
}

// Repeats reports whether b says nothing that a did not: a has all its words, in the same order. One word
// of its own ("reduced" for "increased") or another order ("B is faster than A") may be a disagreement, which readers must see.
func Repeats(a, b Claim) bool {
	if b.Text == "" || len(b.Text) > 2*len(a.Text) || !sharesHalf(a.Text, b.Text) {
		return false
	}
	text := withoutConnective(b.Text)
	if squeeze(a.Text) == squeeze(text) {
		return true
	}
	wanted := evidence.Tokens(text)
	found := 0
	for _, token := range evidence.Tokens(a.Text) {
		if found < len(wanted) && token == wanted[found] {
			found++
		}
	}
	sameFigures := len(figures.Claimed(text).Without(figures.Of(a.Text))) == 0
	return found > 0 && found == len(wanted) && sameFigures && negation.MatchString(a.Text) == negation.MatchString(text)
}

// sharesHalf is a quick first look, since a report's claims are compared in pairs.
func sharesHalf(a, b string) bool {
	const piece = 4 // bytes
	a = strings.ToLower(a)
	b = strings.ToLower(b)
	balance := 0
	for i := 0; i+piece <= len(b); i += piece {
		if strings.Contains(a, b[i:i+piece]) {
			balance++
		} else {
			balance--
		}
	}
	return balance >= 0
}

// Stands reports whether a quote's words and figures are still in a document,
// whatever has become of its white space, punctuation and markup.
func Stands(quote, documentText string) bool {
	bare := func(text string) string {
		return squeeze(footnote.ReplaceAllString(htmlTag.ReplaceAllString(text, ""), ""))
	}
	if endsSentence(quote) && (strings.Contains(documentText, "\n"+quote+"\n") || strings.Contains(documentText, ". "+quote+" ")) {
		return true
	}
	words := bare(quote)
	return words != "" && strings.Contains(bare(documentText), words)
}

// squeeze keeps letters and figures alone. Each figure is bracketed, so that 12 is not found in 120 or 1.2.
func squeeze(text string) string {
	runes := []rune(" " + strings.ToLower(norm.NFKC.String(text)) + " ")
	var out strings.Builder
	inNumber := false
	for i := 1; i < len(runes); i++ {
		r := runes[i]
		beforeDigit := i+1 < len(runes) && unicode.IsDigit(runes[i+1])
		if inNumber && r == ',' && beforeDigit {
			continue
		}
		number := unicode.IsDigit(r) || beforeDigit && (inNumber && r == '.' || runes[i-1] == ' ' && (r == '-' || r == '−'))
		if number != inNumber {
			out.WriteByte('|')
		}
		inNumber = number
		if number || unicode.IsLetter(r) || r == '%' || unicode.Is(unicode.Sc, r) {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// misquotes reports whether the claim puts words in quotation marks that the text lacks.
func misquotes(claim, text string) bool {
	claim = codeSpan.ReplaceAllString(claim, "code")
	for _, at := range quotations.FindAllStringIndex(claim, -1) {
		quoted := claim[at[0]:at[1]]
		// Japanese brackets also set off a term or a gloss. They quote only at length, or before "said".
		const longestTerm = 10 // words
		if strings.ContainsAny(quoted, "「『") && evidence.Words(quoted) <= longestTerm && !reported.MatchString(claim[at[1]:]) {
			continue
		}
		if isName(quoted) {
			continue
		}
		squeezed := squeeze(text)
		for _, part := range ellipsis.Split(quoted, -1) {
			if !strings.Contains(squeezed, squeeze(part)) && !isTerm(part, text) {
				return true
			}
		}
	}
	return false
}

// isName reports whether quotation marks only set off a title in capitals, which sources shorten freely.
func isName(quoted string) bool {
	const longestParticle = 3 // "of", "the", "v."
	words := strings.FieldsFunc(quoted, func(r rune) bool { return !unicode.IsLetter(r) })
	startsUpper := func(word string) bool { return strings.IndexFunc(word, unicode.IsUpper) == 0 }
	return len(words) > 1 && slices.ContainsFunc(words[1:], startsUpper) &&
		!slices.ContainsFunc(words, func(word string) bool { return len(word) > longestParticle && !startsUpper(word) })
}

// isTerm allows a word or two to be quoted in another inflection.
func isTerm(quoted, text string) bool {
	return evidence.Words(quoted) <= 2 && termsOf(quoted).share(termsOf(text)) == 1
}

package llmtest

import (
	"strings"
	"unicode"

	"github.com/samber/lo"

	"dossier/research/evidence"
)

// share is how much of a's wording is in b, from 0 to 1.
func share(a, b string) float64 {
	want := distinct(evidence.Tokens(a))
	return float64(len(lo.Intersect(want, evidence.Tokens(b)))) / float64(max(len(want), 1))
}

// states reports whether text has every word and figure of claim.
func states(text, claim string) bool {
	have := figure.FindAllString(text, -1)
	return share(claim, text) == 1 && lo.Every(have, figure.FindAllString(claim, -1))
}

func distinct(texts []string) []string { return lo.Uniq(lo.Compact(texts)) }

func between(text, start, end string) string {
	_, rest, _ := strings.Cut(text, start)
	inside, _, _ := strings.Cut(rest, end)
	return inside
}

func capital(text string) string {
	runes := []rune(text)
	if len(runes) > 0 {
		runes[0] = unicode.ToUpper(runes[0])
	}
	return string(runes)
}

// clip cuts text to at most n characters, between words if it has spaces.
func clip(text string, n int) string {
	runes := []rune(text)
	if len(runes) <= n {
		return text
	}
	text = string(runes[:n])
	if i := strings.LastIndex(text, " "); i > 0 {
		return text[:i]
	}
	return text
}

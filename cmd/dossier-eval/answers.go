package main

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// grade scores an answer against the best fitting of the right ones, as SQuAD
// does. As in HotpotQA, a yes or a no is either right or wrong.
func grade(answer string, right []string) (f1 float64, exact bool) {
	for _, one := range right {
		given := unitsOf(answer)
		wanted := unitsOf(one)
		if slices.Contains([]string{"yes", "no", "はい", "いいえ"}, strings.Join(wanted, "")) {
			given = []string{polarity(answer)}
			wanted = []string{polarity(one)}
		}
		if len(given) == 0 {
			continue
		}
		exact = exact || slices.Equal(given, wanted)
		total := len(given) + len(wanted)
		common := 0
		for _, unit := range given {
			if i := slices.Index(wanted, unit); i >= 0 {
				common++
				wanted = slices.Delete(wanted, i, i+1)
			}
		}
		f1 = max(f1, 2*float64(common)/float64(total))
	}
	return f1, exact
}

var (
	unit     = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}ー]|[^\s\p{Han}\p{Hiragana}\p{Katakana}ー]+`)
	yesOrNo  = regexp.MustCompile(`^(?:(yes|はい)|no|いいえ)(?:$|[.,!、。])`)
	articles = []string{"a", "an", "the"}
)

// unitsOf returns words, and Japanese characters one by one, with no case, punctuation or articles.
func unitsOf(text string) []string {
	text = strings.Map(func(c rune) rune {
		if unicode.IsPunct(c) || unicode.IsSymbol(c) {
			return -1
		}
		return c
	}, fold(text))
	return slices.DeleteFunc(unit.FindAllString(text, -1), func(word string) bool { return slices.Contains(articles, word) })
}

// polarity returns "yes" or "no" if that is how the text opens, in English or Japanese.
func polarity(text string) string {
	switch match := yesOrNo.FindStringSubmatch(fold(text)); {
	case match == nil:
		return ""
	case match[1] != "":
		return "yes"
	}
	return "no"
}

func fold(text string) string { return strings.ToLower(strings.TrimSpace(norm.NFKC.String(text))) }

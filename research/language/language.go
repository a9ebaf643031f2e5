// Package language tells which language a text is in, as far as its script and its commonest words show.
package language

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"dossier/research/evidence"
)

var codeSpan = regexp.MustCompile("`[^`]+`")

// commonWords tell apart the languages that share the Latin script.
var commonWords = []struct{ language, words string }{
	{"en", " the of and to is are was were that with for by from this it which have has be as at or "},
	{"de", " der die das und ist sind von mit den dem nicht ein eine für auf wurde wurden im zu bei auch hat sich rund etwa "},
	{"fr", " le la les des du de et est sont une dans pour qui sur avec au aux été par ont "},
	{"es", " el la los las del de y es son una por para con que en fue se tiene más "},
	{"it", " il la gli della di che è sono una per con del nel dei le ha più "},
	{"pt", " os da de dos das é são uma para com que não em foi tem mais "},
	{"nl", " het de een van en zijn niet voor met op dat werd heeft ook "},
}

// scripts lists the languages that are not written in Latin letters.
var scripts = []struct {
	languages string
	script    *unicode.RangeTable
}{
	{"ja zh", unicode.Han}, {"ja", unicode.Hiragana}, {"ja", unicode.Katakana}, {"ko", unicode.Hangul},
	{"ru uk bg sr be kk mk mn", unicode.Cyrillic}, {"el", unicode.Greek}, {"ar fa ur", unicode.Arabic},
	{"he yi", unicode.Hebrew}, {"hi mr ne", unicode.Devanagari}, {"th", unicode.Thai}, {"bn", unicode.Bengali},
	{"ta", unicode.Tamil}, {"te", unicode.Telugu}, {"ka", unicode.Georgian}, {"hy", unicode.Armenian},
}

// Of names a text's language, or returns "" for Latin letters that could be any.
func Of(text string) string {
	if code, _ := evidence.GuessLanguage(text); code != "en" {
		return code
	}
	const enough = 1500 // bytes
	counts := make([]int, len(commonWords))
	for word := range strings.FieldsSeq(strings.ToLower(text[:min(len(text), enough)])) {
		word = " " + word + " "
		for i, common := range commonWords {
			if strings.Contains(common.words, word) {
				counts[i]++
			}
		}
	}
	// One stray "de" or "die" does not make a text foreign.
	if best := slices.Index(counts, slices.Max(counts)); counts[best] >= 2 || counts[0] > 0 {
		return commonWords[best].language
	}
	return ""
}

// Differ reports whether two texts are clearly in different languages.
func Differ(a, b string) bool {
	la := Of(a)
	lb := Of(b)
	if la != "" && lb != "" {
		return la != lb
	}
	return isLatin(la) != isLatin(lb)
}

func isLatin(language string) bool {
	for _, s := range scripts {
		if language != "" && strings.Contains(s.languages, language) {
			return false
		}
	}
	return true
}

// Fits is false only if text is clearly not in the language. Names and code do not count against it.
func Fits(text, language string) bool {
	const fewLetters, fewWords = 20, 8
	text = codeSpan.ReplaceAllString(text, " ")
	var own, other, kana int
	latin := isLatin(language)
	for _, r := range text {
		weight := 1
		if Unspaced(r) {
			weight = 3 // such a character says about as much as three letters
		}
		switch {
		case !unicode.IsLetter(r):
		case latin && unicode.Is(unicode.Latin, r), !latin && inScript(r, language):
			own += weight
		default:
			other += weight
		}
		if unicode.In(r, unicode.Hiragana, unicode.Katakana) {
			kana += weight
		}
	}
	switch {
	case language == "" || own+other < fewLetters:
		return true
	case own*4 < other || latin && own < other:
		return !latin && Of(text) == "" // a list of product names is in no language
	case language == "ja":
		return kana > 0 || own < 3*fewLetters
	case language == "zh":
		return kana*5 < own
	case !latin || evidence.Words(text) < fewWords:
		return true
	}
	found := Of(text)
	// Neighbours such as Spanish and Portuguese share too many words to be told apart for sure.
	return found == "" || found == language || found != "en" && language != "en"
}

func inScript(r rune, language string) bool {
	for _, s := range scripts {
		if strings.Contains(s.languages, language) && unicode.Is(s.script, r) {
			return true
		}
	}
	return false
}

// Unspaced reports whether r belongs to writing that puts no space between words.
func Unspaced(r rune) bool { return r >= 0x3000 && r <= 0x9FFF || r >= 0xFF00 && r <= 0xFFEF }

package evidence

import (
	"unicode"
	"unicode/utf8"
)

// Words returns the length of a text. Two Japanese or Chinese characters count as one word.
func Words(text string) int {
	words := 0
	characters := 0
	counted := false
	for _, r := range text {
		switch scriptOf(r) {
		case kanji, hiragana, katakana:
			characters++
			counted = false
		case separator:
			counted = counted && !unicode.IsSpace(r)
		default:
			if !counted {
				words++
			}
			counted = true
		}
	}
	return words + (characters+1)/2
}

// EstimateTokens returns how many tokens a model makes of a text. It errs
// high, since a prompt that is too long is refused and one that is short is not.
func EstimateTokens(text string) int {
	twelfths := 0
	for _, r := range text {
		switch {
		case r == ' ', r < utf8.RuneSelf && unicode.IsLetter(r):
			twelfths += 3
		case r < utf8.RuneSelf: // many models take digits and marks one at a time
			twelfths += 12
		case r < 0x800: // accents, Greek, Cyrillic, Arabic
			twelfths += 8
		case r < 0x10000:
			twelfths += 14
		default:
			twelfths += 36
		}
	}
	return (twelfths + 11) / 12
}

// scriptLanguages gives the likeliest language of a script, and whether it is the only common one.
var scriptLanguages = []struct {
	script *unicode.RangeTable
	code   string
	sure   bool
}{
	{unicode.Hiragana, "ja", true}, {unicode.Katakana, "ja", true}, {unicode.Hangul, "ko", true},
	{unicode.Thai, "th", true}, {unicode.Greek, "el", true}, {unicode.Hebrew, "he", true},
	{unicode.Cyrillic, "ru", false}, {unicode.Arabic, "ar", false}, {unicode.Devanagari, "hi", false},
}

// chineseOnly holds common characters of Chinese, simplified and traditional, that Japanese does not use.
var chineseOnly = wordSet(`这 们 么 吗 为 说 对 时 发 经 济 历 计 术 电 动 产 业 关 现 应 开 进 过 问 题 网 络 车 东 长 门 见 书 语 习 场 较 势 响 气 变 统 库 环
	這 們 麼 嗎 說 對 發 經 濟 歷 產 關 應 與 學 國 體 氣 變 灣`)

// GuessLanguage returns the ISO 639-1 code that a text's script suggests.
// Latin letters give "en", which is never sure.
func GuessLanguage(text string) (code string, sure bool) {
	counts := make([]int, len(scriptLanguages))
	latin := 0
	han := 0
	chinese := false
	for _, r := range text {
		switch {
		case !unicode.IsLetter(r):
		case unicode.Is(unicode.Latin, r):
			latin++
		case scriptOf(r) == kanji:
			han++
			chinese = chinese || chineseOnly()[string(r)]
		default:
			for i, l := range scriptLanguages {
				if unicode.Is(l.script, r) {
					counts[i]++
					break
				}
			}
		}
	}
	// Japanese about software is mostly Latin letters, and English may quote a
	// Japanese name. Hiragana tells them apart best: it is the grammar.
	if kana := counts[0] + counts[1]; kana > 0 && 20*counts[0]+3*(counts[1]+han) >= latin {
		return "ja", true
	}
	code = "en"
	most := latin
	for i, l := range scriptLanguages {
		if weight := 2 * counts[i]; weight > most {
			code = l.code
			sure = l.sure
			most = weight
		}
	}
	switch {
	case han == 0 || 5*han < most:
		return code, sure
	case chinese:
		return "zh", false
	}
	return "ja", false
}

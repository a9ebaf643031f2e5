package check

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"dossier/research/evidence"
)

// While a line is cleaned, private-use characters stand for what must not be touched.
const (
	markOpen, markClose = "\uE000", "\uE001" // around a citation's passage numbers
	keptOpen, keptClose = "\uE002", "\uE003" // around an index into cleaner.kept
)

const (
	labelPattern = `(?:(?i:source|passage)s?:? ?)?[SsＳ] ?[0-9０-９]+`
	labelList    = labelPattern + `(?:\s*(?:[-–,;、，・/&]|and|, and)?\s*(?:` + labelPattern + `|[0-9０-９]+))*`
	// notInURL are the characters that end an address. The last one may not be punctuation either.
	notInURL   = `\s<>()\[\]"` + "`" + `\p{Co}\p{Han}\p{Hiragana}\p{Katakana}、。（）「」【】`
	urlPattern = `(?i:(?:https?|ftp)://|mailto:|\bwww\.)(?:[^` + notInURL + `]|\([^\s()]*\))*[^` + notInURL + `.,;:!?'*]`
	linkTarget = `\((?:[^\s()]|\([^\s()]*\))*(?: "[^"]*")?\)`
)

var (
	codeSpan  = regexp.MustCompile("``.+?``|`[^`]+`")
	escaped   = regexp.MustCompile(`\\[!-/:-@\[-` + "`" + `{-~]`)
	labels    = regexp.MustCompile(`\\?[\[［【〔]{1,2}\^?\s*` + labelList + `\s*(?:†[^】]*)?\\?[\]］】〕]{1,2}(?:\((?:https?:|#)[^\s)]*\))?`)
	looseCite = regexp.MustCompile(`[(（]` + labelList + `[)）]|` +
		`[\[［【]\^?[0-9０-９]{1,4}(?:\s*[-–,、]\s*[0-9０-９]{1,4})*[\]］】](?:\(https?:[^\s)]*\))?`)
	labelPart = regexp.MustCompile(`[0-9]+|[-–]`)
	link      = regexp.MustCompile(`!?\[([^\[\]]*)\]` + linkTarget)
	bareURL   = regexp.MustCompile(`\s*[(（<](?:(?i:see|source|from|at):? )?` + urlPattern + `[)）>]| ?` + urlPattern)
	slackLink = regexp.MustCompile(`<(?:https?://|mailto:)[^\s|>]*\|([^>]*)>`)
	slackCode = regexp.MustCompile(` ?<(?:!(?:channel|here|everyone|group|subteam\^|date\^)|[@#][A-Z][A-Z0-9]+)[^<>]*>`)
	htmlCode  = regexp.MustCompile(`(?i)<script\b.*?</script>|<style\b.*?</style>|<!--.*?-->`)
	htmlTag   = regexp.MustCompile(`(?i)</?(?:a|b|i|u|s|p|em|strong|br|hr|div|span|img|sup|sub|code|pre|ul|ol|li|h[1-6]|table|t[rdh]|` +
		`cite|mark|small|font|script|style|iframe|svg|details|summary|blockquote)(?:\s+[a-z-]+=[^<>]*)?\s*/?>`)
	strong   = regexp.MustCompile(`\*\*\*?([^\s*](?:.*?[^\s*])??)\*\*\*?|~~(\S.*?)~~|\b__([^\s_](?:.*?[^\s_])??)__\b`)
	emphasis = regexp.MustCompile(`\B\*([^\s*](?:[^*]*[^\s*])?)\*\B|\b_([^\s_](?:[^_]*[^\s_])?)_\b`)
	keptText = regexp.MustCompile(keptOpen + `[0-9]+` + keptClose)
	mark     = regexp.MustCompile(`[ \t]*(?:[(（] ?(?:` + oneMark + `[,;、 ]*)+[)）]|` + oneMark + `(?:[,;、 ]*` + oneMark + `)*)`)
)

// oneMark holds passage numbers and, after an equals sign, an index into cleaner.workings.
const oneMark = markOpen + `([0-9 ]*)(?:=([0-9]+))?` + markClose

// A cleaner takes the markup out of a model's text. What only looks like
// markup, because a passage has the very same characters, stays.
type cleaner struct {
	shown []evidence.Passage
	kept  []string
	// workings holds the formulas and assumptions of each reasoning mark.
	workings []Claim
}

// Plain cleans one line of model text, such as a title: no labels, URLs or markup remain.
func Plain(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	if m := headingLine.FindStringSubmatch(text); m != nil {
		text = m[1]
	}
	return new(cleaner).claim(text).Text
}

// clean returns text without markup, with marks where its citations were.
func (c *cleaner) clean(text string) string {
	text = strings.Map(printable, text)
	text = slackLink.ReplaceAllString(text, "$1")
	text = replace(codeSpan, text, func(m match) string {
		code := strings.Trim(m.text, "`")
		if anyMark.FindString(code) == code {
			return code
		}
		if bare := withoutAddresses(code); strings.TrimSpace(bare) != "" {
			return c.keep(strings.Replace(m.text, code, bare, 1))
		}
		return ""
	})
	text = replace(reasoning, text, c.reasoningMark)
	text = replace(labels, text, func(m match) string { return markFor(m.text) })
	text = replace(looseCite, text, c.looseCitation)
	text = replace(escaped, text, func(m match) string {
		if c.copied(m.text) {
			return c.keep(m.text)
		}
		return c.keep(m.text[1:])
	})
	text = replace(link, text, func(m match) string {
		switch _, target, _ := strings.Cut(m.text, "]("); {
		case !strings.ContainsAny(target, "/#") && (c.copied(m.text) || isWordByte(m.before)):
			return m.text // a call, as in f[T](x)
		case m.text[0] == '!':
			return ""
		}
		return m.inner
	})
	for _, markup := range []*regexp.Regexp{htmlCode, htmlTag, strong, emphasis} {
		text = replace(markup, text, func(m match) string {
			switch {
			case c.copied(m.text):
				return c.keep(withoutAddresses(m.text))
			case strings.HasPrefix(m.text, "<br"):
				return " "
			}
			return m.inner
		})
	}
	return withoutAddresses(c.restore(text))
}

// withoutAddresses removes what could become a link or a mention, until removing makes no more.
func withoutAddresses(text string) string {
	for strings.Contains(text, "<") || strings.Contains(text, ":") || strings.Contains(strings.ToLower(text), "www.") {
		shorter := bareURL.ReplaceAllString(slackCode.ReplaceAllString(text, ""), "")
		if shorter == text {
			break
		}
		text = shorter
	}
	return text
}

// claim makes one claim of the text, however many sentences it has.
func (c *cleaner) claim(text string) Claim {
	marked := c.clean(text)
	return c.withMarks(Claim{Kind: Fact, Text: tidyText(mark.ReplaceAllString(marked, ""))}, marked)
}

func (c *cleaner) copied(text string) bool {
	text = c.restore(text)
	return slices.ContainsFunc(c.shown, func(p evidence.Passage) bool { return strings.Contains(p.Text, text) })
}

func (c *cleaner) keep(text string) string {
	c.kept = append(c.kept, c.restore(text))
	return keptOpen + strconv.Itoa(len(c.kept)-1) + keptClose
}

func (c *cleaner) restore(text string) string {
	return replace(keptText, text, func(m match) string {
		i, _ := strconv.Atoi(m.text[len(keptOpen) : len(m.text)-len(keptClose)])
		return c.kept[i]
	})
}

// tidyText closes the holes that removed markup leaves.
func tidyText(text string) string {
	text = withoutAddresses(strings.Map(printable, text))
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || r == '\n' }), " ")
	return strings.TrimSpace(text)
}

// printable drops control characters, marks that reorder text, and our own placeholders.
func printable(r rune) rune {
	switch {
	case r == '\t':
		return ' '
	case r != '\n' && unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r), r == '\uFEFF', r == '\u200B', r >= '\uE000' && r <= '\uE003':
		return -1
	}
	return r
}

// A match is a pattern's text, its first group that took part, and the bytes on either side.
type match struct {
	text, inner   string
	inContext     string // with the few bytes before it
	before, after byte
}

func replace(pattern *regexp.Regexp, text string, with func(match) string) string {
	var out strings.Builder
	done := 0
	for _, at := range pattern.FindAllStringSubmatchIndex(text, -1) {
		m := match{text: text[at[0]:at[1]]}
		for i := 2; i < len(at) && m.inner == ""; i += 2 {
			if at[i] >= 0 {
				m.inner = text[at[i]:at[i+1]]
			}
		}
		if at[0] > 0 {
			m.before = text[at[0]-1]
		}
		m.inContext = text[max(at[0]-8, 0):at[1]]
		if at[1] < len(text) {
			m.after = text[at[1]]
		}
		out.WriteString(text[done:at[0]])
		out.WriteString(with(m))
		done = at[1]
	}
	if done == 0 {
		return text
	}
	return out.String() + text[done:]
}

func isWordByte(b byte) bool { return b == '_' || b < utf8.RuneSelf && isAlphanumeric(rune(b)) }

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

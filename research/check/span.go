package check

import (
	"regexp"
	"slices"
	"strings"
)

// A Span is a stretch of a claim's text in one style. Code is without its backticks.
type Span struct {
	Text       string
	Code, Bold bool
}

// Spans splits a text at its code spans, the only markup that it has.
func Spans(text string) (spans []Span) {
	done := 0
	for _, at := range codeSpan.FindAllStringIndex(text, -1) {
		if code := strings.TrimSpace(strings.Trim(text[at[0]:at[1]], "`")); code != "" {
			spans = append(spans, Span{Text: text[done:at[0]]}, Span{Text: code, Code: true})
			done = at[1]
		}
	}
	return slices.DeleteFunc(append(spans, Span{Text: text[done:]}), func(s Span) bool { return s.Text == "" })
}

// Spans splits the claim's text at its code spans, and at the end of its lead.
func (c Claim) Spans() []Span {
	lead, rest := c.CutLead()
	spans := Spans(lead)
	for i := range spans {
		spans[i].Bold = true
	}
	return append(spans, Spans(rest)...)
}

// CutLead returns the words that are set in bold, and the rest of the text.
// There are none if a correction has reworded them, or if they end inside a code span.
func (c Claim) CutLead() (lead, rest string) {
	rest, opens := strings.CutPrefix(c.Text, c.Lead)
	if !opens || strings.Count(c.Lead, "`")%2 != 0 {
		return "", c.Text
	}
	return c.Lead, rest
}

// isBareLabel reports whether a sentence is all bold and has no mark, as "**Restart on a quiet day.**" may at the head of a step.
func (c Claim) isBareLabel() bool {
	lead, rest := c.CutLead()
	return lead != "" && !strings.ContainsFunc(rest, isAlphanumeric) && c.Kind == Fact && len(c.Quotes) == 0
}

// withBoldLead returns the claim as a model would write it.
func (c Claim) withBoldLead() Claim {
	lead, rest := c.CutLead()
	if lead != "" {
		c.Text = "**" + lead + "**" + rest
	}
	return c
}

var (
	boldOpening = regexp.MustCompile(`^\*\*([^\s*].*?)\*\*`)
	// shortLabel matches "**Money.** The…", where the full stop ends a label rather than a sentence with a mark of its own.
	shortLabel = regexp.MustCompile(`^\*\*((?:[^\s*\[]+ ){0,2}[^\s*\[]+)\.\*\* ([^\s\[])`)
)

// withPlainLabel makes a line's bold label part of its first sentence, with no stray space after a Japanese colon.
func withPlainLabel(line string) string {
	label := shortLabel.FindStringSubmatch(line)
	if label != nil && !midSentence.MatchString(label[1]+".") { // The stop of "Acme Inc." is part of the name.
		line = shortLabel.ReplaceAllString(line, "**$1:** $2")
	}
	return strings.Replace(line, "：** ", "：**", 1)
}

// leadOf returns the words of a block's first sentence that its writer set in bold.
// Closing punctuation is left out, since Markdown cannot end bold text on it before a Japanese letter.
func (c *cleaner) leadOf(line, sentence string) string {
	bold := boldOpening.FindStringSubmatch(line)
	if bold == nil || c.copied(bold[0]) {
		return ""
	}
	lead := c.claim(bold[1]).Text
	if strings.HasPrefix(lead, sentence) {
		lead = sentence
	}
	return strings.TrimRight(lead, " .,:;!。、：")
}

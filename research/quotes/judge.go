package quotes

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
)

// Judge passes a statement only if it is whole sentences of its evidence.
// Part of a sentence would not do: the rest might deny it.
func (Author) Judge(_ context.Context, statements []check.Statement) ([]bool, error) {
	verdicts := make([]bool, len(statements))
	for i, s := range statements {
		verdicts[i] = slices.ContainsFunc(s.Evidence, func(p evidence.Passage) bool { return says(p, s.Text) })
	}
	return verdicts, nil
}

// Repair offers nothing: a quote is right as it stands, or it goes.
func (Author) Repair(_ context.Context, task check.RepairTask) ([]string, error) {
	return make([]string, len(task.Flaws)), nil
}

func says(p evidence.Passage, statement string) bool {
	lines := func(text string) string {
		sentences := evidence.Sentences(text)
		for i, s := range sentences {
			sentences[i] = bare(s)
		}
		return "\n" + strings.Join(sentences, "\n") + "\n"
	}
	return bare(statement) != "" && strings.Contains(lines(p.Text), lines(statement))
}

// bare returns a sentence without what typing it again might change: case, width, spacing, the style of quotation marks and the last stop.
func bare(sentence string) string {
	return strings.TrimRight(strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r), unicode.Is(unicode.Cf, r), r == '`':
			return -1
		case strings.ContainsRune(`‘’“”"`, r):
			return '\''
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(withoutFootnotes(sentence))), ".。")
}

// Rule finds a claim supported where a passage says it word for word, and
// contradicted where one says the same but for a figure. The newest such passage decides.
func (Author) Rule(_ context.Context, task research.RuleTask) (research.Ruled, error) {
	ruled, date := research.Ruled{Ruling: research.Unsupported}, ""
	for i, p := range task.Passages {
		first := ruled.Ruling == research.Unsupported
		if says(p, task.Claim) {
			if first || p.Source.Date >= date {
				ruled, date = research.Ruled{Ruling: research.Supported, Passages: []int{i}}, p.Source.Date
			}
			continue
		}
		for _, s := range evidence.Sentences(p.Text) {
			if s = withoutFootnotes(s); (first || date != "" && p.Source.Date > date) && correctsFigure(task.Claim, s) {
				ruled, date = research.Ruled{Ruling: research.Contradicted, Passages: []int{i}, Correction: cite(s, i)}, p.Source.Date
			}
		}
	}
	return ruled, nil
}

var (
	figure = pattern(`[0-9]+(?:[.,][0-9]+)*`)
	// naming finds the words before a number that names a thing, as in "version 14", and does not measure it.
	naming = pattern(`(?:\p{Lu}\w*|version|release|model|phase|バージョン|第) ?$`)
)

// correctsFigure reports whether a sentence gives another value for one figure of a claim, and is otherwise the same.
func correctsFigure(claim, sentence string) bool {
	claim, sentence = norm.NFKC.String(claim), norm.NFKC.String(sentence)
	if bare(figure().ReplaceAllString(claim, "0")) != bare(figure().ReplaceAllString(sentence, "0")) {
		return false
	}
	theirs, differences := figure().FindAllString(sentence, -1), 0
	for i, at := range figure().FindAllStringIndex(claim, len(theirs)) {
		if check.Mechanical(claim[at[0]:at[1]], theirs[i]) == check.Sound {
			continue
		}
		// A figure at the head of a sentence says which case it is about, and another case may well differ.
		if before := claim[:at[0]]; len(evidence.Tokens(before)) == 0 || naming().MatchString(before) {
			return false
		}
		differences++
	}
	return differences == 1
}

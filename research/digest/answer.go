package digest

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/samber/lo"
	"golang.org/x/text/unicode/norm"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
	"dossier/research/figures"
	"dossier/research/gather"
	"dossier/research/stage"
)

// Answer quotes the paragraphs that hold most of the question's words.
// It never counts as answered, since sharing a question's words does not show that a paragraph answers it.
func (m Method) Answer(ctx context.Context, a research.Assignment) (research.Outcome, error) {
	f := m.finder(a)
	var shared []evidence.Passage
	if a.Run.Request.Card != nil {
		report, err := f.sources.Card(ctx, *a.Run.Request.Card)
		if err != nil {
			return research.Outcome{}, err
		}
		for _, q := range lo.FlatMap(report.Claims(), func(c check.Claim, _ int) []check.Quote { return c.Quotes }) {
			_, source := report.Sources.Find(q.Source)
			shared = append(shared, evidence.Passage{ID: evidence.Hash(q.Source, q.Text), Source: source, Page: q.Page, Text: q.Text})
		}
	}
	return f.answer(ctx, a.Run.Request.Topic, a.Memory, shared...)
}

// answer looks among what the run has quoted, some more paragraphs, and what a search for the question finds.
func (f finder) answer(ctx context.Context, typed string, memory research.Memory, more ...evidence.Passage) (research.Outcome, error) {
	return stage.Step(ctx, f.journal, "answer", typed, func(ctx context.Context) (research.Outcome, error) {
		results, err := f.sources.Typed(ctx, gather.Search{Vital: true}, typed)
		if err != nil {
			return research.Outcome{}, err
		}
		found, err := f.read(ctx, results)
		paragraphs := lo.FlatMap(found.Parts, func(p part, _ int) []evidence.Passage { return p.Paragraphs })
		quoted := closest(research.WithoutLinks(typed), slices.Concat(memory.Passages, more, paragraphs))
		answer := research.Answer{Gaps: found.Gaps, Sources: f.run.Report.Sources.With(quoted), Tally: check.Tally{Checked: len(quoted)}}
		for _, p := range quoted {
			answer.Hops = append(answer.Hops, research.Hop{Question: cmp.Or(lo.LastOrEmpty(p.Headings), p.Source.Title), Finding: claimOf(p)})
		}
		if len(quoted) == 0 {
			answer.Skipped = f.sources.Skipped()
		}
		answer = answer.Identified()
		return research.Outcome{Answer: &answer, Memory: memory.Keeping(answer.Claims(), quoted)}, err
	})
}

// closest returns the few paragraphs that, with their headings, hold the most of a question's words, and at least half.
func closest(question string, paragraphs []evidence.Passage) []evidence.Passage {
	const most, candidates = 3, 30
	share := func(p evidence.Passage) float64 { return evidence.Coverage(question, p.Context()+"\n"+p.Text) }
	ranked := evidence.PassagesOf(evidence.Rank(question, candidates, evidence.NewIndex(paragraphs)))
	ranked = lo.Filter(ranked, func(p evidence.Passage, _ int) bool {
		return share(p) >= 0.5 && evidence.Coverage(question, p.Text) > 0
	})
	best := lo.Max(lo.Map(ranked, func(p evidence.Passage, _ int) float64 { return share(p) }))
	return lo.Take(lo.Filter(ranked, func(p evidence.Passage, _ int) bool { return share(p) == best }), most)
}

// Verdict finds a claim supported where a source has it as whole sentences, and contradicted
// where one says the same but for a figure. The newest such source decides.
func (m Method) Verdict(ctx context.Context, a research.Assignment) (research.Outcome, error) {
	found, err := m.Gatherer.For(a).Typed(ctx, gather.Search{Limit: searchPassages, Vital: true}, a.Run.Request.Topic)
	if err != nil {
		return research.Outcome{}, err
	}
	claim := research.WithoutLinks(a.Run.Request.Topic)
	verdict := research.Verdict{Ruling: research.Unsupported, Gaps: found.Gaps}
	var deciding []evidence.Passage
	for _, p := range found.Passages {
		ruling := rule(claim, p.Text)
		date := lo.FirstOrEmpty(deciding).Source.Date
		overrules := p.Source.Date > date || p.Source.Date == date && ruling == research.Supported && verdict.Ruling != ruling
		if ruling != research.Unsupported && (len(deciding) == 0 || overrules) {
			verdict.Ruling = ruling
			deciding = []evidence.Passage{p}
		}
	}
	verdict.Quotes = check.QuotesFor(claim, deciding)
	verdict.Sources = verdict.Sources.With(deciding)
	return research.Outcome{Verdict: &verdict, Memory: research.Memory{Passages: deciding}}, nil
}

// rule compares whole sentences only, since the rest of a sentence might deny a part of it.
func rule(claim, text string) research.Ruling {
	lines := func(text string) string {
		return "\n" + strings.Join(lo.Map(evidence.Sentences(text), func(s string, _ int) string { return bare(s) }), "\n") + "\n"
	}
	switch {
	case bare(claim) != "" && strings.Contains(lines(text), lines(claim)):
		return research.Supported
	case slices.ContainsFunc(evidence.Sentences(text), func(s string) bool { return correctsFigure(claim, s) }):
		return research.Contradicted
	}
	return research.Unsupported
}

// bare returns a sentence without what typing it again might change: case, width, spacing, quotation marks and the last stop.
func bare(sentence string) string {
	return strings.TrimRight(strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.In(r, unicode.Cf, unicode.Quotation_Mark) || r == '`' {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(sentence)), ".。")
}

var (
	numeral = regexp.MustCompile(`[0-9]+(?:[.,][0-9]+)*`)
	// naming finds the words before a number that names a thing, as in "version 14", and does not measure it.
	naming = regexp.MustCompile(`(?:\p{Lu}\w*|version|バージョン|第) ?$`)
)

// correctsFigure reports whether a sentence gives another value for one figure of a claim, and is otherwise the same.
func correctsFigure(claim, sentence string) bool {
	claim = norm.NFKC.String(claim)
	sentence = norm.NFKC.String(sentence)
	if bare(numeral.ReplaceAllString(claim, "0")) != bare(numeral.ReplaceAllString(sentence, "0")) {
		return false
	}
	theirs := numeral.FindAllString(sentence, -1)
	differences := 0
	for i, at := range numeral.FindAllStringIndex(claim, len(theirs)) {
		if slices.Equal(figures.Of(claim[at[0]:at[1]]).Values(), figures.Of(theirs[i]).Values()) {
			continue
		}
		// A figure at the head of a sentence says which case it is about, and another case may well differ.
		before := claim[:at[0]]
		if len(evidence.Tokens(before)) == 0 || naming.MatchString(before) {
			return false
		}
		differences++
	}
	return differences == 1
}

package amend

import (
	"cmp"
	"context"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/compose"
	"dossier/research/evidence"
)

// mostRetoldWords keeps a short retelling to one writer's call.
const mostRetoldWords = 600

// retell makes a checked copy of the report at hand, or of the last answer, on the same evidence. It searches for nothing.
func (a Amender) retell(ctx context.Context, message research.Exchange, wanted wish, before conversation) (research.Outcome, error) {
	original, passages := before.lastAnswer()
	if len(before.subject.All()) > 0 && (!wanted.ofAnswer || len(original.All()) == 0) {
		original = before.subject
		passages = before.passages
	} else {
		a.Sources = a.Sources.Following(before.earlier) // The copy of a private answer is private.
	}
	if len(original.All()) == 0 {
		return replying(research.Reply{Intent: research.IntentRetell, Obstacle: research.NoReportHere})
	}
	a.Brief.Language = cmp.Or(message.Language, a.Brief.Language)
	a.Run.Report = original
	translates := research.IsLanguageCode(wanted.language)
	if translates {
		a.Brief.Language = wanted.language
		a.Brief.Guessed = false
	}
	var retold research.Report
	var err error
	if translates && wanted.words == 0 {
		retold, err = translator{a.Kit, a.Brief.Language}.report(ctx, original)
	} else {
		retold, err = a.condense(ctx, message.Text, wanted.words, passages)
	}
	if err != nil {
		return research.Outcome{}, err
	}
	if len(retold.All()) == 0 {
		return replying(research.Reply{Intent: research.IntentRetell, Obstacle: research.NotRetold})
	}
	retold.Version = original.Version
	retold.Sources = original.Sources
	retelling := research.Retelling{Language: a.Brief.Language, Report: retold.Linked()}
	return replying(research.Reply{Intent: research.IntentRetell, Retelling: &retelling})
}

// condense tells the whole in one short text, in whatever form the message asks for.
func (a Amender) condense(ctx context.Context, message string, words int, passages []evidence.Passage) (research.Report, error) {
	report := a.Run.Report
	if len(report.Summary.Blocks) == 0 { // A report that was stopped has none to start from.
		report.Summary = research.Section{ID: research.SummaryID, Blocks: report.Sections[0].Blocks}
	}
	report.Summary.Blocks = compose.Subsections(report.Summary.Blocks)[0] // The table under the summary is no part of a short text.
	length := max(compose.WordsOf(report.Summary.Claims()), 1)
	scale := float64(min(cmp.Or(words, length), mostRetoldWords)) / float64(length)
	cited := evidence.Fitting(evidence.Distinct(check.Cited(report.Claims(), passages)), a.Effort.Notebook)
	summary, tally, err := a.composer(cited).Rewrite(ctx, report, research.PlannedSection{ID: research.SummaryID}, message, scale)
	if summary.WrongLanguage {
		return research.Report{}, err
	}
	return research.Report{Title: report.Title, Summary: summary, Tally: tally}, err
}

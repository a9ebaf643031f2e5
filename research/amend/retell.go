package amend

import (
	"cmp"
	"context"
	"slices"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/compose"
	"dossier/research/evidence"
	"dossier/research/stage"
)

// mostRetoldWords keeps a short retelling to one writer's call.
const mostRetoldWords = 600

// retell makes a checked copy of the report at hand, or else of the last answer, from the passages that it cites. It searches for nothing.
func (a Amender) retell(ctx context.Context, message string, wanted wish, before conversation) (research.Outcome, error) {
	original := before.subject
	passages := before.passages
	if len(original.All()) == 0 {
		original, passages = before.lastAnswer()
		a.Sources = a.Sources.Following(before.earlier) // The copy of a private answer is private.
	}
	if len(original.All()) == 0 {
		return replying(research.Reply{Intent: research.IntentRetell, Obstacle: research.NoReportHere})
	}
	a.Run.Report = original
	translates := research.IsLanguageCode(wanted.language)
	if translates {
		a.Brief.Language = wanted.language
		a.Brief.Guessed = false
	}
	var retold research.Report
	var err error
	if translates && wanted.words == 0 {
		retold, err = a.translate(ctx, message, passages)
	} else {
		retold, err = a.condense(ctx, message, wanted.words, passages)
	}
	if err != nil {
		return research.Outcome{}, err
	}
	if len(retold.All()) == 0 {
		return replying(research.Reply{Intent: research.IntentRetell, Obstacle: research.NotRetold})
	}
	retold.Version = max(original.Version, 1)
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
	length := max(compose.WordsOf(report.Summary.Claims()), 1)
	scale := float64(min(cmp.Or(words, length), mostRetoldWords)) / float64(length)
	cited := evidence.Fitting(evidence.Distinct(check.Cited(report.Claims(), passages)), a.Effort.Notebook)
	summary, tally, err := a.composer(cited).Rewrite(ctx, report, research.PlannedSection{ID: research.SummaryID}, message, scale)
	if summary.WrongLanguage {
		return research.Report{}, err
	}
	return research.Report{Title: report.Title, Summary: summary, Tally: tally}, err
}

// translate writes every section again in the Brief's language, side by side, each from its own passages.
// A section that does not come out in that language is left out, and named as a gap.
func (a Amender) translate(ctx context.Context, message string, passages []evidence.Passage) (research.Report, error) {
	original := a.Run.Report
	sections := original.All()
	var titles map[string]string
	var results []rewritten
	err := stage.Together(
		func() (err error) {
			titles, err = a.translateTitles(ctx)
			return err
		},
		func() (err error) {
			results, err = stage.Each(sections, func(_ int, s research.Section) (r rewritten, err error) {
				writer := a.composer(check.Cited(s.Claims(), passages))
				r.section, r.tally, err = writer.Rewrite(ctx, original, research.PlannedSection{ID: s.ID, Title: s.Title}, message, 1)
				return r, err
			})
			return err
		})
	if err != nil {
		return research.Report{}, err
	}
	translated := research.Report{Title: cmp.Or(titles[original.Title], original.Title), Gaps: original.Gaps}
	for i, r := range results {
		if r.section.WrongLanguage || len(r.section.Blocks) == 0 {
			gap := research.Gap{Kind: research.GapUnwritten, Subject: cmp.Or(sections[i].Title, original.Title)}
			translated.Gaps = append(slices.Clip(translated.Gaps), gap)
			continue
		}
		r.section.Title = cmp.Or(titles[r.section.Title], r.section.Title)
		for j, b := range r.section.Blocks {
			r.section.Blocks[j].Title = cmp.Or(titles[b.Title], b.Title)
		}
		translated = translated.With(r.section, "")
		translated.Tally = translated.Tally.Plus(r.tally)
	}
	return translated, nil
}

// titling is a report's headings, to be put into the Brief's language.
type titling struct {
	stage.Brief
	Titles []string
}

type titlesReply struct {
	Titles []string `json:"titles"`
}

var titlesTask = stage.Task[titling, titlesReply]{
	Name:   "titles",
	Room:   func(t titling) int { return stage.RoomFor(t.Language, 12*len(t.Titles)) },
	Usable: func(t titling, r titlesReply) bool { return len(r.Titles) == len(t.Titles) },
}

// translateTitles maps each of the report's headings to its translation. One that gains a figure on the way maps to nothing.
func (a Amender) translateTitles(ctx context.Context) (map[string]string, error) {
	titles := []string{a.Run.Report.Title}
	for _, s := range a.Run.Report.Sections {
		titles = append(titles, s.Title)
		for _, b := range s.Blocks {
			titles = append(titles, b.Title)
		}
	}
	titles = lo.Uniq(lo.Compact(titles))
	reply, err := titlesTask.Ask(ctx, a.Kit, titling{Brief: a.Brief, Titles: titles})
	translations := map[string]string{}
	for i, translation := range lo.Take(reply.Titles, len(titles)) {
		translations[titles[i]] = check.NewGrounds(nil, titles[i]).Vet(translation)
	}
	return translations, err
}

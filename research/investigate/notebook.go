// Package investigate puts questions to the sources. For a report, readers work in rounds and fill a
// notebook (notebook.go, rounds.go). A question is followed in hops (hops.go), and a claim is ruled on (verdict.go).
package investigate

import (
	"context"
	"embed"
	"slices"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
	"dossier/research/gather"
	"dossier/research/stage"
)

//go:embed prompts
var files embed.FS

// Prompts are this stage's templates.
var Prompts = research.Prompts{
	Files: files,
	Data:  map[string]any{"perspectives": casting{}, "read": reading{}, "hop": Hopping{}, "propose": proposing{}, "rule": Doubt{}},
}

// An Investigator has what every kind of investigation needs.
type Investigator struct {
	Kit     stage.Kit
	Sources *gather.Sources
	// Brief must be one that later revisions of an outline leave alone, or they would have all the reading paid for again.
	Brief  stage.Brief
	Effort Effort
}

// Effort says how much is read.
type Effort struct {
	Perspectives, Turns int // interviews, and the questions of each
	SectionTurns        int // the questions that each section pursues
	Queries             int // sent to a public provider for each question
	// Reading is the bytes of text that a reader is shown at a time, and Notebook the most that is kept for the writers.
	Reading, Notebook int
	FollowLinks       bool `json:",omitempty"` // from the best pages of each search
}

// A Notebook is what an investigation found. Every writer sees all of it.
type Notebook struct {
	Excerpts stage.Excerpts
	// Findings say in a line each what was asked and what the reader found. They are leads, not evidence.
	Findings   []string
	Interviews []research.Interview
	// Seen holds every sentence that a search returned, kept or not.
	Seen evidence.Fingerprints
	Gaps []research.Gap
}

// surveyPassages is how many passages a search brings. Readers choose among them and among those of earlier searches.
const surveyPassages = 80

// Survey searches for texts that people typed, and so waits for no model.
func Survey(ctx context.Context, sources *gather.Sources, typed ...string) (research.Results, error) {
	return sources.Typed(ctx, gather.Search{Limit: surveyPassages, Around: true, Vital: true}, typed...)
}

// Notebook researches an outline. The interviews never see it, so with an empty
// outline they run by themselves, and their stored steps serve whichever outline comes.
func (in Investigator) Notebook(ctx context.Context, outline research.Outline, attachments []research.Attachment) (Notebook, error) {
	if len(outline.Sections) == 0 { // Nothing is written from this one, so it is not worth storing.
		return in.fill(ctx, outline)
	}
	// The whole is a step too, so that a reader who failed once cannot later change a notebook that has been written from.
	inputs := []any{in.Brief, in.Effort, outline.Sections, outline.ReadPrivate, attachments}
	notebook, err := stage.Step(ctx, in.Kit.Journal, "notebook", inputs, func(ctx context.Context) (Notebook, error) {
		in.Kit.Gaps = new(stage.Gaps)
		return in.fill(ctx, outline)
	})
	if err == nil {
		in.Kit.Journal.Advance(func(p *research.Progress) { p.Turns = p.AllTurns })
	}
	return notebook, err
}

func (in Investigator) fill(ctx context.Context, outline research.Outline) (Notebook, error) {
	var (
		survey       research.Results
		interviewers []*reader
		documents    [][]evidence.Passage
	)
	err := stage.Together(
		func() (err error) {
			survey, err = Survey(ctx, in.Sources, in.Brief.Topic)
			return in.Kit.Gaps.IgnoreSoft(err)
		},
		func() (err error) {
			interviewers, err = in.interviewers(ctx)
			return in.Kit.Gaps.IgnoreSoft(err)
		},
		func() (err error) {
			documents, err = in.Sources.Whole(ctx)
			return in.Kit.Gaps.IgnoreSoft(err)
		})
	if err != nil {
		return Notebook{}, err
	}
	in.Kit.Gaps.Add(survey.Gaps...)
	// Sections join in the second round, when the outline has been made and the interviews have brought pages.
	sections := in.sectionReaders(outline, min(len(interviewers), 1))
	readers := slices.Concat(in.wholeReaders(documents), sections, interviewers)
	return in.rounds(ctx, readers, slices.Concat(survey.Passages, survey.Around))
}

func (in Investigator) sectionReaders(outline research.Outline, firstRound int) (readers []*reader) {
	for _, s := range outline.Sections {
		if s.Research {
			readers = append(readers, &reader{
				role:       s.Title,
				view:       in.Sources.After(outline.ReadPrivate),
				question:   Question{Text: s.Description, Queries: []string{s.Title + " " + s.Description, s.Title + " " + outline.Title}},
				firstRound: firstRound,
				turnsLeft:  in.Effort.SectionTurns,
			})
		}
	}
	return readers
}

// wholeReaders share out the documents that are read from end to end. Each document's
// start is read before any other's later part, and what is past the limit can still be found by searching.
func (in Investigator) wholeReaders(documents [][]evidence.Passage) (readers []*reader) {
	const mostReaders = 24
	stretches := make([][][]evidence.Passage, len(documents))
	for i, rest := range documents {
		for len(rest) > 0 && len(stretches[i]) < mostReaders {
			stretch := evidence.Fitting(rest, in.Effort.Reading)
			stretches[i] = append(stretches[i], stretch)
			rest = rest[len(stretch):]
		}
	}
	for _, stretch := range lo.Take(lo.Interleave(stretches...), mostReaders) {
		readers = append(readers, &reader{view: in.Sources.Private(), question: Question{Text: in.Brief.Topic}, stretch: stretch, turnsLeft: 1})
	}
	return readers
}

// FollowUp has a reader pursue one question from a model that may have seen all that the run has read. If that includes
// private text, such as a team's note, the question may not go out. The whole pages of the cited sources are searched instead.
func (in Investigator) FollowUp(ctx context.Context, q Question, cited research.References) (Notebook, error) {
	var pages []evidence.Passage
	if in.Sources.WebOutOfReach() {
		pages = lo.FlatMap(cited, func(s evidence.Source, _ int) []evidence.Passage { return in.Sources.Recall(ctx, s) })
	}
	in.Kit.Gaps = new(stage.Gaps)
	r := &reader{view: in.Sources.Informed(), question: q, turnsLeft: 1, narrow: true}
	return in.rounds(ctx, []*reader{r}, pages)
}

// notebookOf takes from each reading in turn, so that a full notebook loses what every reader ranked last.
func (in Investigator) notebookOf(readers []*reader, seen []evidence.Passage) Notebook {
	var notebook Notebook
	var kept [][]evidence.Passage
	for _, r := range readers {
		kept = append(kept, r.kept...)
		seen = append(seen, r.found...)
		for _, turn := range r.turns {
			if r.stretch == nil {
				notebook.Findings = append(notebook.Findings, turn.Question+" → "+check.Join(turn.Answer).Text)
			}
		}
		if r.perspective == nil {
			continue
		}
		notebook.Interviews = append(notebook.Interviews, research.Interview{Perspective: *r.perspective, Turns: r.turns, Failed: r.failed})
		if r.failed {
			in.Kit.Gaps.Add(research.Gap{Kind: research.GapAngle, Subject: r.perspective.Name})
		}
	}
	notebook.Excerpts = stage.Arrange(evidence.Fitting(evidence.Distinct(lo.Interleave(kept...)), in.Effort.Notebook))
	notebook.Seen = notebook.Seen.With(evidence.Distinct(seen, notebook.Excerpts.Passages)...)
	notebook.Gaps = in.Kit.Gaps.List()
	return notebook
}

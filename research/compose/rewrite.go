package compose

import (
	"context"
	"slices"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
	"dossier/research/stage"
)

const (
	// additionWords is the length of what a follow-up search or a refresh adds to a section.
	additionWords = 60
	// newSectionWords keeps a section that people add to one writer's call, and a short wait.
	newSectionWords = 250
)

// Extend writes and checks what the material adds to one section of a report, on a point.
func (c *Composer) Extend(ctx context.Context, report research.Report, planned research.PlannedSection, point string) (Addition, error) {
	if len(c.material.Passages) == 0 {
		return Addition{}, nil
	}
	old, _ := report.Section(planned.ID)
	part := Part{Section: planned.ID, Title: planned.Title, Point: point, Words: additionWords}
	draft, err := c.draft(ctx, writing{Part: part, Existing: check.Markdown(old.Blocks, nil), Extend: true})
	if err != nil {
		return Addition{}, err
	}
	checked, err := c.check(ctx, draft, nil)
	return Addition{planned, checked, c.material.Passages}, err
}

// An Addition is checked text for the end of a section.
type Addition struct {
	section research.PlannedSection
	text    text
	shown   []evidence.Passage
}

// AppendTo returns the report with the addition, less what the report says already, and the claims that were added.
func (a Addition) AppendTo(report research.Report) (research.Report, []check.Claim) {
	added := a.text.withoutRepeats(report.Claims())
	if len(added.blocks) == 0 {
		return report, nil
	}
	section, exists := report.Section(a.section.ID)
	if !exists {
		section = research.Section{ID: a.section.ID, Title: a.section.Title}
	}
	section.Blocks = slices.Concat(section.Blocks, added.blocks)
	report = report.With(section, "")
	report.Tally = report.Tally.Plus(added.tally)
	report.Sources = report.Sources.With(check.Cited(report.Claims(), a.shown))
	return report, check.Claims(added.blocks)
}

// Rewrite returns a section as a person's message would have it, with the tally of its check. Its parts are written side by side, each
// scale times as long as before. A section that the report lacks is written new. The section is empty if nothing could be said.
func (c *Composer) Rewrite(
	ctx context.Context, report research.Report, planned research.PlannedSection, message string, scale float64,
) (research.Section, check.Tally, error) {
	// The report as it stands is the storyline, so that the new text agrees with it and does not repeat it.
	story := Storyline{Answer: check.Join(report.Summary.Claims()).Text}
	var tasks []writing
	for _, s := range report.All() {
		for _, blocks := range Subsections(s.Blocks) {
			part := Part{Section: s.ID, Title: s.Title, Point: lo.FirstOrEmpty(check.Claims(blocks)).Text}
			if blocks[0].Kind == check.Heading {
				part.Heading = blocks[0].Title
				blocks = blocks[1:]
			}
			part.Words = int(scale * float64(WordsOf(check.Claims(blocks))))
			if s.ID != research.SummaryID {
				story.Parts = append(story.Parts, part)
			}
			if s.ID == planned.ID {
				tasks = append(tasks, writing{Part: part, Existing: check.Markdown(blocks, c.material.Passages)})
			}
		}
	}
	if len(tasks) == 0 {
		words := min(bodyWords(c.material.Words)/max(len(report.Sections), 1), newSectionWords)
		tasks = []writing{{Part: Part{Section: planned.ID, Title: planned.Title, Point: planned.Description, Words: words}}}
	}
	calculations := lo.Filter(report.Claims(), func(c check.Claim, _ int) bool { return c.Kind == check.Calculation })
	texts, err := stage.Each(tasks, func(_ int, task writing) (text, error) {
		task.Storyline = story
		task.Change = message
		draft, err := c.draft(ctx, task)
		if err != nil {
			return text{}, err
		}
		return c.check(ctx, draft, calculations)
	})
	var whole text
	for _, t := range texts {
		whole = whole.plus(t)
	}
	if planned.ID == research.SummaryID {
		whole = whole.asSummary()
	} else {
		others := lo.Reject(report.Sections, func(s research.Section, _ int) bool { return s.ID == planned.ID })
		whole = whole.withoutRepeats(research.Report{Sections: others}.Claims())
	}
	return whole.section(planned.ID, planned.Title), whole.tally, err
}

// Subsections cuts blocks at their headings.
func Subsections(blocks []check.Block) (parts [][]check.Block) {
	for i, b := range blocks {
		if i == 0 || b.Kind == check.Heading {
			parts = append(parts, nil)
		}
		parts[len(parts)-1] = append(parts[len(parts)-1], b)
	}
	return parts
}

// WordsOf returns the length of some claims.
func WordsOf(claims []check.Claim) int {
	return lo.SumBy(claims, func(c check.Claim) int { return evidence.Words(c.Text) })
}

package method

import (
	"context"
	"slices"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/compose"
	"dossier/research/evidence"
	"dossier/research/investigate"
	"dossier/research/stage"
)

// A mender acts on the reviews of a checked report.
type mender struct {
	in     investigate.Investigator
	run    research.Run
	writer *compose.Composer
	// read is all that the report may cite: the notebook, and what follow-up searches add.
	read []evidence.Passage
}

// mend makes a review's edits and follows up its lookups. With more than one round, it then has the result reviewed again.
func (m *mender) mend(ctx context.Context, report research.Report, review compose.Review, rounds int) (research.Report, error) {
	for round := 1; ; round++ {
		var edited research.Report
		var followUps []followUp
		err := stage.Together(
			func() (err error) {
				edited, err = m.writer.Edit(ctx, report, review)
				return err
			},
			func() (err error) {
				followUps, err = stage.Each(review.Lookups, func(_ int, l compose.Lookup) (followUp, error) { return m.followUp(ctx, report, l) })
				return err
			})
		if err != nil {
			return report, err
		}
		report = edited
		for i, f := range followUps {
			var added []check.Claim
			report, added = f.addition.AppendTo(report)
			m.read = evidence.Distinct(m.read, f.found)
			if len(added) == 0 && !f.cutShort {
				m.in.Kit.Gaps.Add(research.Gap{Kind: research.GapUnanswered, Subject: review.Lookups[i].Question})
			}
		}
		if round >= rounds {
			return report, nil
		}
		if review, err = m.writer.Review(ctx, report, true); err != nil {
			return report, err
		}
	}
}

// A followUp is what one of a review's lookups came to.
type followUp struct {
	found    []evidence.Passage
	addition compose.Addition
	cutShort bool // so nothing can be said of the evidence
}

func (m *mender) followUp(ctx context.Context, report research.Report, l compose.Lookup) (f followUp, err error) {
	ctx = research.Spending(ctx, research.ForDrafts)
	outline := m.run.Outline()
	notebook, err := m.in.FollowUp(ctx, investigate.Question{Text: l.Question, Queries: []string{l.Query}}, report.Sources)
	if err == nil {
		m.in.Kit.Gaps.Add(notebook.Gaps...)
		f.found = notebook.Excerpts.Passages
		section, _ := lo.Find(outline.Sections, func(s research.PlannedSection) bool { return s.ID == l.Section })
		if _, written := report.Section(section.ID); !written { // its title has not been vetted, so the text goes with the last section
			section.ID = lo.LastOrEmpty(report.Sections).ID
		}
		brief := m.in.Sources.WithNotes(stage.BriefOf(m.run))
		f.addition, err = compose.New(m.in.Kit, brief, outline, notebook.Excerpts, nil).Extend(ctx, report, section, l.Question)
	}
	f.cutShort = err != nil
	return f, m.in.Kit.Gaps.IgnoreSoft(err)
}

// finished gives a report its first version, its links and its gaps.
func finished(report research.Report, gaps []research.Gap, outline research.Outline, stopped bool) research.Report {
	// A report must never say that no evidence was found for something that it states.
	const mostWords = 0.8
	facts := lo.Filter(report.Claims(), func(c check.Claim, _ int) bool { return c.Kind == check.Fact })
	report.Gaps = lo.Reject(research.MergeGaps(report.Gaps, gaps), func(g research.Gap, _ int) bool {
		states := func(c check.Claim) bool { return evidence.Coverage(g.Subject, c.Text) >= mostWords }
		return g.Kind == research.GapUnanswered && slices.ContainsFunc(facts, states)
	})
	cutShort := stopped || slices.Contains(report.Gaps, research.Gap{Kind: research.GapBudget})
	if compose.WordsOf(report.Claims()) < outline.Words/2 && !cutShort && !outline.IsOnlyGrid() {
		report.Gaps = research.MergeGaps(report.Gaps, []research.Gap{{Kind: research.GapThin}})
	}
	if outline.Estimate.ReadsLess {
		report.Gaps = research.MergeGaps(report.Gaps, []research.Gap{{Kind: research.GapRateLimit}})
	}
	report.Version = 1
	return report.Linked()
}

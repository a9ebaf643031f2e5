package amend

import (
	"context"
	"reflect"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
	"dossier/research/grid"
	"dossier/research/stage"
)

// followTable is what the summary's writer is asked once the table has changed.
const followTable = "The table has been changed. " +
	"Bring the summary, and its recommendation if it has one, into line with the table as it now is."

// isGrid reports whether a section opens with a table that was researched cell by cell.
func (a Amender) isGrid(s research.Section) bool {
	return a.planned(s).Grid != nil && len(s.Blocks) > 0 && s.Blocks[0].Kind == check.Header
}

// regrid changes the rows and columns of a grid, and has the summary follow, since a new option or criterion may change the answer.
func (a Amender) regrid(ctx context.Context, message string, section research.Section) (rewritten, error) {
	// The answer is stored, because the run may have read private text by the time that it is resumed.
	readPrivate, err := stage.Step(ctx, a.Kit.Journal, "regrid", message, func(context.Context) (bool, error) {
		return a.Kit.Journal.ReadPrivate(), nil
	})
	if err != nil {
		return rewritten{}, err
	}
	researcher := grid.Researcher{Kit: a.Kit, Sources: a.Sources, Brief: a.Brief, Reading: a.Effort.Reading, ReadPrivate: readPrivate}
	table, err := researcher.Revise(ctx, *a.planned(section).Grid, section.Blocks, message)
	if err != nil || reflect.DeepEqual(table.Blocks, section.Blocks) {
		return rewritten{unchanged: true}, err
	}
	section.Blocks = table.Blocks
	result := rewritten{section: section, tally: table.Tally, found: table.Cited}
	report := a.Run.Report.With(section, "")
	passages := check.Cited(report.Claims(), evidence.Distinct(table.Cited, a.Memory.Current(a.Memory.Passages)))
	a.Brief.Wishes = append(a.Brief.Wishes, message)
	writer := a.composer(passages).WithTable(table.Blocks)
	summary, tally, err := writer.Rewrite(ctx, report, research.PlannedSection{ID: research.SummaryID}, followTable, 1)
	result.summary = &summary
	result.tally = result.tally.Plus(tally)
	return result, err
}

// checkAttached rules on the claims of a message's files. A run has one result, so under an earlier one the engine starts another run.
func (a Amender) checkAttached(ctx context.Context) (research.Outcome, error) {
	if !a.Run.Finished.IsZero() {
		return replying(research.Reply{Intent: research.IntentCheck})
	}
	return grid.Researcher{Kit: a.Kit, Sources: a.Sources, Brief: a.Brief}.CheckDocuments(ctx, a.Effort.Notebook)
}

package amend

import (
	"context"
	"reflect"
	"slices"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
	"dossier/research/grid"
	"dossier/research/stage"
)

// isGrid reports whether a section opens with a table that was researched cell by cell.
func (a Amender) isGrid(s research.Section) bool {
	return a.planned(s).Grid != nil && len(s.Blocks) > 0 && s.Blocks[0].Kind == check.Header
}

// regrid changes the rows and columns of a grid.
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
	return rewritten{section: section, tally: table.Tally, found: table.Cited}, nil
}

// A changedTable is a grid that has just gained or lost rows or columns, as a message asked.
type changedTable struct {
	message string
	cells   []check.Claim
	// passages are those that the report cites, the table's first.
	passages []evidence.Passage
}

// followTable brings the rest of a report into line with its changed grid, since a new option or criterion may change the answer.
func (a Amender) followTable(ctx context.Context, message string, table research.Section, done amendment) (amendment, error) {
	r := a.reviser()
	r.Brief.Wishes = append(r.Brief.Wishes, message)
	r.report = done.report
	r.read = evidence.Distinct(done.read, a.Memory.Current(a.Memory.Passages))
	cells := check.Claims(grid.TableIn(table.Blocks))
	passages := evidence.Distinct(check.Cited(cells, r.read), check.Cited(r.report.Claims(), r.read))
	r.table = &changedTable{message: message, cells: cells, passages: evidence.Fitting(passages, a.Effort.Notebook)}
	failed, err := r.reviseOnce(ctx, nil, nil)
	if err != nil {
		return amendment{}, err
	}
	for id, s := range failed {
		r.markIfUnchanged(done.report, id, s)
	}
	isTold := func(id string) bool {
		return slices.ContainsFunc(done.patch.Sections, func(c research.SectionChange) bool { return c.ID == id })
	}
	// If the message had the summary rewritten too, the writer never saw the old answer, and cannot say that it stands.
	sawAnswer := !isTold(research.SummaryID)
	for _, s := range r.report.All() {
		old, _ := done.report.Section(s.ID)
		if !isTold(s.ID) && !reflect.DeepEqual(s, old) {
			done.patch.Sections = append(done.patch.Sections, research.SectionChange{Change: research.Changed, ID: s.ID, Title: s.Title})
		}
	}
	was := lo.FirstOrEmpty(a.Run.Report.Summary.Claims())
	now := lo.FirstOrEmpty(r.report.Summary.Claims())
	done.patch.AnswerChanged = r.told.AnswerChanged && isTold(research.SummaryID)
	done.patch.AnswerStands = !r.told.AnswerChanged && sawAnswer && len(failed) == 0 && now.Text != ""
	if !done.patch.AnswerStands && now.Text != "" && now.Text != was.Text {
		done.patch.Claims = []research.ClaimChange{{Change: research.Changed, Before: was, After: now, IsAnswer: true, Follows: true}}
	}
	done.report = r.report
	return done, nil
}

// checkAttached rules on the claims of a message's files. A run has one result, so under an earlier one the engine starts another run.
func (a Amender) checkAttached(ctx context.Context) (research.Outcome, error) {
	if !a.Run.Finished.IsZero() {
		return replying(research.Reply{Intent: research.IntentCheck})
	}
	return grid.Researcher{Kit: a.Kit, Sources: a.Sources, Brief: a.Brief}.CheckDocuments(ctx, a.Effort.Notebook)
}

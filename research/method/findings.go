package method

import (
	"cmp"
	"context"

	"dossier/research"
	"dossier/research/compose"
	"dossier/research/evidence"
	"dossier/research/grid"
	"dossier/research/investigate"
	"dossier/research/stage"
)

// findings are all that the research for an outline came to.
type findings struct {
	// The notebook holds the passages behind the table's cells too.
	investigate.Notebook
	table grid.Table
}

// investigateOutline fills the notebook, and beside it the outline's grid if it has one.
func investigateOutline(ctx context.Context, in investigate.Investigator, run research.Run, outline research.Outline) (findings, error) {
	var found findings
	planned, hasGrid := outline.GridSection()
	err := stage.Together(
		func() (err error) {
			if !outline.IsOnlyGrid() {
				found.Notebook, err = in.Notebook(ctx, outline, run.Attachments)
			}
			return err
		},
		func() (err error) {
			if hasGrid {
				found.table, err = gridResearcher(in, run, outline).Research(ctx, *planned.Grid)
			}
			return err
		})
	if err != nil || !hasGrid {
		return found, err
	}
	if len(found.table.Blocks) == 0 {
		in.Kit.Gaps.Add(research.Gap{Kind: research.GapUnanswered, Subject: planned.Title})
	}
	found.Excerpts = stage.Arrange(evidence.Distinct(found.table.Cited, found.Excerpts.Ranked()))
	found.Seen = found.Seen.With(found.table.Seen...)
	return found, nil
}

// composer returns the writer of a run's report.
func (f findings) composer(in investigate.Investigator, run research.Run) *compose.Composer {
	brief := in.Sources.WithNotes(stage.BriefOf(run))
	return compose.New(in.Kit, brief, run.Outline(), f.Excerpts, f.Findings).WithTable(f.table.Blocks)
}

// released returns what people have seen of a report, with the table ahead of it.
func (f findings) released(run research.Run) research.Report {
	planned, _ := run.Outline().GridSection()
	if _, shown := run.Report.Section(planned.ID); shown || len(f.table.Blocks) == 0 {
		return run.Report
	}
	// The title was planned before the research, and an approval does not check its figures.
	grounds := stage.BriefOf(run).Grounds(f.table.Cited)
	planned.Title = cmp.Or(grounds.Vet(planned.Title), planned.Grid.Kind)
	return f.table.AddTo(run.Report, planned)
}

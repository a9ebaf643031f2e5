// Package grid researches a table cell by cell. It finds the rows if they are only described (rows.go), has each row
// look for its own cells (row.go, look.go), and checks every cell like any other claim. "Unknown" means that this very
// cell was looked for. A table can later gain rows and columns (revise.go). Checking a document makes a table too (document.go).
package grid

import (
	"context"
	"embed"
	"slices"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
	"dossier/research/gather"
	"dossier/research/investigate"
	"dossier/research/stage"
)

//go:embed prompts
var files embed.FS

// Prompts are this stage's templates.
var Prompts = research.Prompts{
	Files: files,
	Data:  map[string]any{"rows": listing{}, "cells": filling{}, "reshape": reshaping{}, "claims": extracting{}},
}

// A Researcher has what a grid's research needs.
type Researcher struct {
	Kit     stage.Kit
	Sources *gather.Sources
	Brief   stage.Brief
	// Reading is the bytes of text that a section's reader is shown at a time. See RowReading.
	Reading int
	// ReadPrivate is true if whoever wrote the rows and columns had seen private text.
	ReadPrivate bool
}

// RowReading is less than a section's reader is shown, since a row is one thing and most that is known of it is on one page.
func RowReading(reading int) int { return reading * 2 / 3 }

// A Table is a researched and checked grid.
type Table struct {
	// Blocks are a header and its rows. There are none if no cell is known.
	Blocks []check.Block
	Tally  check.Tally
	// Cited are the passages that the cells rest on.
	Cited []evidence.Passage
	// Seen are all that the rows' searches returned.
	Seen []evidence.Passage
}

// Research fills a grid. The rows work side by side and share nothing, so none waits for another.
func (r Researcher) Research(ctx context.Context, plan research.Grid) (Table, error) {
	ctx = research.Spending(ctx, research.ForDrafts) // the cells are the report's text as well as its research
	if len(plan.Rows) == 0 {
		var err error
		plan.Rows, r.ReadPrivate, err = r.findRows(ctx, plan)
		if err != nil {
			return Table{}, r.Kit.Gaps.IgnoreSoft(err)
		}
	}
	if err := plan.CheckSize(); err != nil {
		return Table{}, err
	}
	return r.complete(ctx, plan, func(string) map[string]check.Claim { return nil })
}

// complete researches the cells of a grid other than those that are known, which are given for each row by column.
func (r Researcher) complete(ctx context.Context, plan research.Grid, known func(row string) map[string]check.Claim) (Table, error) {
	missing := func(row string) []string { return lo.Without(plan.Columns, lo.Keys(known(row))...) }
	var inHand research.Results
	if r.ReadPrivate && r.Sources.Mixed() {
		// The rows search with the private view, which also reads what the approved queries find. The request's own words need no approval.
		open := lo.Filter(plan.Rows, func(row string, _ int) bool { return len(missing(row)) > 0 })
		queries := lo.Map(open, func(row string, _ int) string { return words(row, plan.Subject, words(missing(row)...)) })
		_, err := r.searchApproved(ctx, queries)
		if err == nil {
			inHand, err = investigate.Survey(ctx, r.Sources, r.Brief.Topic)
		}
		if err := r.Kit.Gaps.IgnoreSoft(err); err != nil {
			return Table{}, err
		}
	}
	rows, err := stage.Each(plan.Rows, func(_ int, name string) (Table, error) {
		part := plan
		part.Columns = missing(name)
		found, err := r.row(ctx, part, name, inHand.Passages)
		if err != nil || len(known(name)) == 0 {
			return found, err
		}
		cells := lo.Assign(known(name), byColumn(part.Columns, found.Blocks[0]))
		claims := lo.Map(plan.Columns, func(column string, _ int) check.Claim { return cells[column] })
		found.Blocks = []check.Block{{Kind: check.Row, Title: name, Claims: claims}}
		return found, nil
	})
	if err != nil {
		return Table{}, err
	}
	return joined(append([]string{plan.Kind}, plan.Columns...), rows), nil
}

// byColumn returns a row's cells under their columns' headings.
func byColumn(columns []string, row check.Block) map[string]check.Claim {
	return lo.SliceToMap(lo.Zip2(columns, row.Claims), lo.Tuple2[string, check.Claim].Unpack)
}

// joined puts tables of one row each under a header.
func joined(columns []string, rows []Table) Table {
	table := Table{Blocks: []check.Block{{Kind: check.Header, Columns: columns}}}
	for _, row := range rows {
		table.Blocks = append(table.Blocks, row.Blocks...)
		table.Tally = table.Tally.Plus(row.Tally)
	}
	table.Cited = evidence.Distinct(lo.FlatMap(rows, func(row Table, _ int) []evidence.Passage { return row.Cited }))
	table.Seen = evidence.Distinct(lo.FlatMap(rows, func(row Table, _ int) []evidence.Passage { return row.Seen }))
	if len(check.Claims(table.Blocks)) == 0 {
		table.Blocks = nil
	}
	return table
}

// AddTo returns the report with the table as one of its sections.
func (t Table) AddTo(report research.Report, planned research.PlannedSection) research.Report {
	report = report.With(research.Section{ID: planned.ID, Title: planned.Title, Blocks: slices.Clone(t.Blocks)}, "")
	report.Tally = report.Tally.Plus(t.Tally)
	report.Sources = report.Sources.With(t.Cited)
	return report
}

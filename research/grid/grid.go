// Package grid researches a table cell by cell. It finds the rows if they are only described (rows.go), has each row
// look for its own cells (row.go, look.go), and checks every cell like any other claim. "Unknown" means that this very cell was looked for.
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
	"dossier/research/stage"
)

//go:embed prompts
var files embed.FS

// Prompts are this stage's templates.
var Prompts = research.Prompts{Files: files, Data: map[string]any{"rows": listing{}, "cells": filling{}}}

// A Researcher has what a grid's research needs.
type Researcher struct {
	Kit     stage.Kit
	Sources *gather.Sources
	Brief   stage.Brief
	// Reading is the bytes of text that a model is shown at a time.
	Reading int
	// ReadPrivate is true if whoever wrote the rows and columns had seen private text.
	ReadPrivate bool
}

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
	rows, err := stage.Each(plan.Rows, func(_ int, name string) (Table, error) { return r.row(ctx, plan, name) })
	if err != nil {
		return Table{}, err
	}
	return joined(append([]string{plan.Kind}, plan.Columns...), rows), nil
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

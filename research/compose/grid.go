package compose

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
)

// plannedTable is the planner's grid. It has no columns if the request calls for none.
type plannedTable struct {
	Title   string   `json:"title"`
	Kind    string   `json:"kind"`
	Subject string   `json:"subject"`
	Rows    []string `json:"rows"`
	Find    string   `json:"find"`
	Columns []string `json:"columns"`
}

// section returns the grid as a section of an outline, if it has both columns and a way to its rows.
func (t plannedTable) section() (research.PlannedSection, bool) {
	grid := research.Grid{Kind: check.Plain(t.Kind), Subject: check.Plain(t.Subject), Rows: check.PlainList(t.Rows)}
	grid.Columns = lo.Without(check.PlainList(t.Columns), grid.Kind)
	if len(grid.Rows) == 0 {
		grid.Find = check.Plain(t.Find)
	}
	title := cmp.Or(check.Plain(t.Title), grid.Kind)
	id := evidence.Hash(slices.Concat([]string{title, grid.Find}, grid.Rows, grid.Columns)...)[:8]
	usable := title != "" && len(grid.Columns) > 0 && (len(grid.Rows) > 0 || grid.Find != "")
	return research.PlannedSection{ID: id, Title: title, Grid: &grid}, usable
}

// WithTable returns a composer whose writers are shown a grid that has been researched and checked, and may reason from its cells.
// The excerpts must hold the passages that the cells cite.
func (c *Composer) WithTable(table []check.Block) *Composer {
	with := *c
	with.material.Table = strings.TrimSpace(check.Markdown(table, c.material.Passages))
	with.material.Sections = lo.Filter(c.material.Sections, func(s research.PlannedSection, _ int) bool { return s.Grid == nil })
	with.grounds = c.grounds.With(check.Standalone(table)...)
	return &with
}

package research

import (
	"slices"
	"strconv"
)

// The largest grid. Each row costs up to three searches and a few calls to a model.
const (
	MaxGridRows    = 50
	MaxGridColumns = 10
)

// A Grid is the plan of a table that is researched cell by cell.
type Grid struct {
	// Kind is what each row is, and heads the first column.
	Kind string `json:"kind"`
	// Subject is the few words that a search needs beside a row's name, such as the product that the rows are parts of.
	Subject string `json:"subject,omitempty"`
	// Rows name the things, or describe those whose names must be found.
	Rows []string `json:"rows,omitempty"`
	// Find is the search that finds the rows, if there are none yet.
	Find string `json:"find,omitempty"`
	// Columns are those after the first.
	Columns []string `json:"columns"`
}

// CheckSize returns a *Problem if the grid is larger than the limits.
func (g Grid) CheckSize() error {
	if len(g.Rows) > MaxGridRows || len(g.Columns) > MaxGridColumns {
		return &Problem{Cause: CauseLargeGrid, Subject: strconv.Itoa(len(g.Rows)) + " × " + strconv.Itoa(len(g.Columns))}
	}
	return nil
}

// GridSection returns the section that is a grid. An outline has at most one.
func (o Outline) GridSection() (PlannedSection, bool) {
	i := slices.IndexFunc(o.Sections, func(s PlannedSection) bool { return s.Grid != nil })
	if i < 0 {
		return PlannedSection{}, false
	}
	return o.Sections[i], true
}

// IsOnlyGrid reports whether the report is to be a table with a summary, and no other prose.
func (o Outline) IsOnlyGrid() bool { return len(o.Sections) == 1 && o.Sections[0].Grid != nil }

// ChecksDocuments reports whether a request is for a table of verdicts on the claims of its attached files.
func (r Request) ChecksDocuments() bool { return r.Kind == KindCheck && HasFile(r.Attachments) }

// HasFile reports whether any of the attachments is a file, as opposed to the messages around a question.
func HasFile(attachments []Attachment) bool {
	return slices.ContainsFunc(attachments, func(a Attachment) bool { return !a.Conversation })
}

// ShowsReport reports whether a run's result is a Report. That of a document's check is one, however it was asked for.
func (r Run) ShowsReport() bool {
	return r.Request.Kind == KindResearch || r.Answer == nil && len(r.Report.Sections) > 0
}

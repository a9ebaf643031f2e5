// Package check decides whether passages support sentences. It takes a
// model's Markdown apart into claims, ties each claim to verbatim quotes, and
// lets through only what both code and a judge accept.
package check

import (
	"context"
	"strconv"

	"dossier/research/evidence"
)

// Label is what a model calls the i-th passage of its prompt, counting from 0.
func Label(i int) string { return "S" + strconv.Itoa(i+1) }

// A Quote is the words of a passage that a claim rests on.
type Quote struct {
	Passage string `json:"passage"` // an evidence.Passage's ID
	Source  string `json:"source"`  // an evidence.Source's ID
	Page    int    `json:"page,omitempty"`
	// Text is verbatim. It is empty in a draft, where the quote only records a citation.
	Text string `json:"text,omitempty"`
}

// A Claim is one sentence or table cell. Text is plain but for `code spans`,
// and holds no citation marks. An empty cell means "unknown".
type Claim struct {
	Text   string  `json:"text"`
	Quotes []Quote `json:"quotes,omitempty"`
}

// A Kind is a block's role in the text.
type Kind string

// The kinds of block.
const (
	Paragraph Kind = "paragraph"
	Heading   Kind = "heading" // of a subsection
	Item      Kind = "item"    // of a bulleted list
	Step      Kind = "step"    // of a numbered list
	Header    Kind = "header"  // starts a table
	Row       Kind = "row"
)

// A Block is one piece of a section. Text is kept in this form, never as
// markup, so that no writer can smuggle a link or a mention into it.
type Block struct {
	Kind Kind `json:"kind"`
	// Title is a Heading's text, or a Row's first cell.
	Title string `json:"title,omitempty"`
	// Columns are a Header's cells.
	Columns []string `json:"columns,omitempty"`
	// Claims are the sentences, or a Row's cells after the first.
	Claims []Claim `json:"claims,omitempty"`
}

// A Tally counts claims. Checked is all that were examined: those that stand
// as written, the Repaired and the Removed.
type Tally struct {
	Checked  int `json:"checked"`
	Repaired int `json:"repaired"`
	Removed  int `json:"removed"`
}

// Plus returns the sum of two tallies.
func (t Tally) Plus(u Tally) Tally {
	return Tally{t.Checked + u.Checked, t.Repaired + u.Repaired, t.Removed + u.Removed}
}

// A Statement is a claim put so that it can be judged by itself.
type Statement struct {
	// Text is the claim; a table cell has its row and column in front.
	Text string `json:"text"`
	// Before is the sentence ahead of it, if Text needs that to be understood. It is not evidence.
	Before string `json:"before,omitempty"`
	// Evidence is the cited passages, each with its Text cut down to the quote.
	Evidence []evidence.Passage `json:"evidence"`
}

// A Fault says why a claim cannot stand as written.
type Fault string

// The faults.
const (
	Sound       Fault = ""
	Uncited     Fault = "uncited"     // no passage was found for it
	Figure      Fault = "figure"      // a number or date is not in its passages
	Quotation   Fault = "quotation"   // words in quotation marks are not in its passages
	Unsupported Fault = "unsupported" // the judge refused it
	Dangling    Fault = "dangling"    // it leans on a sentence that may go
)

// A Flaw is a claim to be repaired.
type Flaw struct {
	Text   string `json:"text"`
	Before string `json:"before,omitempty"` // the sentence ahead of it; for a cell, its row and column
	Fault  Fault  `json:"fault"`
}

// A RepairTask asks for flawed claims to be put right from the passages.
type RepairTask struct {
	Flaws    []Flaw             `json:"flaws"`
	Passages []evidence.Passage `json:"passages"`
}

// A Judge is the half of the check that takes understanding.
type Judge interface {
	// Judge says of each statement whether its evidence supports all of it.
	Judge(ctx context.Context, statements []Statement) ([]bool, error)
	// Repair returns, for each flaw, a replacement in the same language that
	// cites the passages by Label, or "" if they cannot support one.
	Repair(ctx context.Context, task RepairTask) ([]string, error)
}

package check

import (
	"context"

	"dossier/research/evidence"
)

// A Judge is the half of the check that takes understanding.
type Judge interface {
	// Judge returns an objection to each statement: what is wrong with it, or "" if it stands.
	Judge(ctx context.Context, hearing Hearing) (objections []string, err error)
	// Repair returns, for each flaw, a replacement in the same language that
	// cites the task's passages by Label, or "" if they cannot support one.
	Repair(ctx context.Context, task RepairTask) ([]string, error)
}

// A Hearing is some statements, with what reasoning among them may draw on besides its own evidence.
type Hearing struct {
	Statements []Statement
	// Said is the asker's own words.
	Said string
	// Standing are claims from the same text that have passed already, and Background is passages near to the reasoning.
	Standing   []string
	Background []evidence.Passage
}

// Title is the kind of a Statement that is a heading. It stands if it asserts no more than the claims under it.
const Title ClaimKind = "heading"

// A Statement is a claim put so that it can be judged by itself.
type Statement struct {
	// Text is the claim; a table cell has its row and column in front.
	Text              string
	Kind              ClaimKind
	Formulas, Assumed []string
	// Before is the sentence ahead of it, if Text needs that to be understood. It is not evidence.
	Before string
	// Evidence is the cited passages, whole, so that a condition outside the quote is seen too.
	Evidence []evidence.Passage
}

// A Fault says why a claim cannot stand as written.
type Fault string

// The faults.
const (
	Sound       Fault = ""
	Uncited     Fault = "uncited"     // no passage was found for it
	Figure      Fault = "figure"      // a number or date is not in its passages
	Quotation   Fault = "quotation"   // words in quotation marks are not in its passages
	Formula     Fault = "formula"     // a formula cannot be redone, has an unknown operand or gives another result
	Assumption  Fault = "assumption"  // a figure of the writer's own is not worded as one
	Name        Fault = "name"        // a listing has a setting, flag or function that no passage has
	Length      Fault = "length"      // a listing has too many lines
	Unsupported Fault = "unsupported" // the judge refused it
	Dangling    Fault = "dangling"    // it leans on a sentence that may go
)

// A Flaw is a fault with what exactly is wrong: the figure, the name, or the judge's objection.
type Flaw struct {
	Fault  Fault
	Detail string
}

// A FlawedClaim is a claim to be repaired.
type FlawedClaim struct {
	Flaw
	Text   string // with its mark
	Before string // the sentence ahead of it; for a cell, its row and column
}

// A RepairTask asks for flawed claims to be put right from the passages.
type RepairTask struct {
	Claims   []FlawedClaim
	Said     string
	Passages []evidence.Passage
}

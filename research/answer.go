package research

import (
	"slices"

	"github.com/samber/lo"

	"dossier/research/check"
)

// An Answer is the result of a question.
type Answer struct {
	// Question is a follow-up as it was reworded to stand alone, if nothing private went into that.
	Question string `json:"question,omitempty"`
	// Answered is false if a link of the chain is Missing. Short is then empty.
	Answered bool        `json:"answered"`
	Short    check.Claim `json:"short,omitzero"`
	// Table goes under Short, if the question asks about several things on several points.
	Table   []check.Block `json:"table,omitempty"`
	Hops    []Hop         `json:"hops,omitempty"`
	Missing string        `json:"missing,omitempty"`
	// Skipped counts the files that were not read in the documents folder, if there is no answer.
	Skipped []Skipped   `json:"skipped,omitempty"`
	Gaps    []Gap       `json:"gaps,omitempty"`
	Sources References  `json:"sources,omitempty"`
	Tally   check.Tally `json:"tally"`
}

// Claims returns the short answer, if there is one, the cells of its table, and then the findings of the chain.
func (a Answer) Claims() (claims []check.Claim) {
	if a.Short.Text != "" {
		claims = append(claims, a.Short)
	}
	claims = append(claims, check.Standalone(a.Table)...)
	for _, hop := range a.Hops {
		claims = append(claims, hop.Finding)
	}
	return claims
}

// Identified returns the answer with an ID and a kind for each claim. The short answer rests on the findings.
func (a Answer) Identified() Answer {
	claims := check.Identify([]check.Block{{Kind: check.Paragraph, Claims: a.Claims()}}, "answer")[0].Claims
	findings := claims[len(claims)-len(a.Hops):]
	a.Table = check.Identify(a.Table, "answer's table")
	a.Hops = slices.Clone(a.Hops)
	for i, finding := range findings {
		a.Hops[i].Finding = finding
	}
	if a.Short.Text != "" {
		a.Short = claims[0]
		a.Short.RestsOn = lo.Map(findings, func(c check.Claim, _ int) string { return c.ID })
	}
	return a
}

// A Hop is one link of an answer's chain.
type Hop struct {
	Question string      `json:"question"`
	Finding  check.Claim `json:"finding"`
}

// A Ruling is what the evidence says of a claim.
type Ruling string

// The rulings.
const (
	Supported    Ruling = "supported"
	Contradicted Ruling = "contradicted"
	Unsupported  Ruling = "unsupported"
)

// A Verdict is a ruling with the quotes behind it.
type Verdict struct {
	Ruling  Ruling        `json:"ruling"`
	Quotes  []check.Quote `json:"quotes,omitempty"`
	Gaps    []Gap         `json:"gaps,omitempty"`
	Sources References    `json:"sources,omitempty"`
}

// Package check decides whether evidence supports sentences. It takes a model's Markdown apart into
// claims, ties each claim to verbatim quotes, and lets through only what both code and a judge accept.
package check

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"dossier/research/evidence"
)

// Label is what a model calls the i-th passage of its prompt, counting from 0.
func Label(i int) string { return "S" + strconv.Itoa(i+1) }

// A Quote is the words of a passage that a claim rests on.
type Quote struct {
	Passage string `json:"passage"` // an evidence.Passage's ID
	Source  string `json:"source"`  // an evidence.Source's ID
	Page    int    `json:"page,omitempty"`
	// Under is the passage's nearest heading and its table's header, which may say what the words are about.
	Under string `json:"under,omitempty"`
	// Text is verbatim. It is empty in a draft, where the quote only records a citation.
	Text string `json:"text,omitempty"`
}

// A ClaimKind says what a claim rests on, and so how it is checked.
type ClaimKind string

// The kinds of claim.
const (
	// A Fact is stated by its quotes.
	Fact ClaimKind = "fact"
	// An Inference follows from its quotes, from other claims and from what the asker said.
	Inference ClaimKind = "inference"
	// A Calculation is an inference with Formulas that code has redone.
	Calculation ClaimKind = "calculation"
	// A Listing is a few commands or lines of code, whose names are in its quotes. It has not been run.
	Listing ClaimKind = "listing"
)

// A Claim is one sentence, table cell or listing. Text is plain but for `code spans`,
// and holds no citation marks. An empty cell means "unknown".
type Claim struct {
	// ID is unique within a result, and lasts through repairs and corrections.
	ID   string    `json:"id,omitempty"`
	Kind ClaimKind `json:"kind,omitempty"`
	Text string    `json:"text"`
	// Lead is the opening of Text that is set in bold: a label, or a verdict that must not be missed. See CutLead.
	Lead   string  `json:"lead,omitempty"`
	Quotes []Quote `json:"quotes,omitempty"`
	// RestsOn holds the IDs of the claims that this one is drawn from. See Link.
	RestsOn  []string `json:"rests_on,omitempty"`
	Formulas []string `json:"formulas,omitempty"`
	// Assumed are the figures that the text gives as the writer's own: assumptions and suggested values.
	Assumed []string `json:"assumed,omitempty"`
	// Doubt is set if the last refresh could not confirm the claim.
	Doubt Doubt `json:"doubt,omitempty"`
}

// A Doubt says why a claim that once passed the check is now unconfirmed.
type Doubt string

// The doubts.
const (
	Unchecked Doubt = "unchecked" // its source could not be read again
	Withdrawn Doubt = "withdrawn" // its quote has gone, and nothing speaks for or against it
	Disputed  Doubt = "disputed"  // newer evidence speaks against it, and no correction passed the check
)

// IsReasoned reports whether the claim is the writer's own thought rather than a source's statement.
func (c Claim) IsReasoned() bool { return c.Kind == Inference || c.Kind == Calculation }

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
	Code      Kind = "code" // holds one claim, a Listing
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
	// Resumes marks a Step that goes on with the numbers of an earlier list, after a paragraph.
	Resumes bool `json:"resumes,omitempty"`
}

// Claims returns the blocks' claims in order, without the unknown cells.
func Claims(blocks []Block) (claims []Claim) {
	for _, b := range blocks {
		claims = append(claims, lo.Filter(b.Claims, func(c Claim, _ int) bool { return c.Text != "" })...)
	}
	return claims
}

// StepNumber returns the number of the Step at blocks[i]. A listing between two steps does not restart their numbers.
func StepNumber(blocks []Block, i int) int {
	number := 1
	resumes := blocks[i].Resumes
	for _, b := range slices.Backward(blocks[:i]) {
		switch {
		case b.Kind == Step:
			number++
			resumes = b.Resumes
		case b.Kind == Code, b.Kind == Paragraph && resumes:
		default:
			return number
		}
	}
	return number
}

// Texts returns the claims' texts.
func Texts(claims []Claim) []string {
	return lo.Map(claims, func(c Claim, _ int) string { return c.Text })
}

// Join makes one claim of several sentences. It is reasoning if any of them is.
func Join(claims []Claim) Claim {
	joined := Claim{Kind: Fact}
	for _, c := range claims {
		if c.Kind == Listing {
			return c
		}
		if joined.Text != "" && !strings.HasSuffix(joined.Text, "。") {
			joined.Text += " "
		}
		joined.Text += c.Text
		joined.Quotes = withQuotes(joined.Quotes, c.Quotes...)
		joined.Formulas = slices.Concat(joined.Formulas, c.Formulas)
		joined.Assumed = slices.Concat(joined.Assumed, c.Assumed)
		if c.IsReasoned() && joined.Kind != Calculation {
			joined.Kind = c.Kind
		}
	}
	return joined
}

// Cited returns those of the passages that the claims cite, in the order of their first citation.
func Cited(claims []Claim, passages []evidence.Passage) (cited []evidence.Passage) {
	byID := lo.KeyBy(passages, func(p evidence.Passage) string { return p.ID })
	for _, c := range claims {
		for _, q := range c.Quotes {
			if p, known := byID[q.Passage]; known {
				cited = append(cited, p)
			}
		}
	}
	return evidence.Distinct(cited)
}

// Identify returns the blocks with an ID for each claim that has none, and Fact for
// the kind of each that has none. scope keeps equal sentences in different places apart.
func Identify(blocks []Block, scope string) []Block {
	d := newDraft(blocks)
	for i, s := range d.slots {
		s.ID = cmp.Or(s.ID, evidence.Hash(scope, strconv.Itoa(i), s.Text)[:8])
		s.Kind = cmp.Or(s.Kind, Fact)
	}
	return d.blocks
}

// Link returns the blocks with each claim's RestsOn set to claims of a report's body. Reasoning rests on the facts
// that cite its passages and on the calculations whose results it uses, or with no passage on the sentences ahead of it.
// If the blocks restate the body, as a summary does, their facts rest on the body's too.
func Link(blocks []Block, body []Claim, restates bool) []Block {
	d := newDraft(blocks)
	for _, s := range d.slots {
		s.RestsOn = nil
		if s.Kind == Fact && !restates {
			continue
		}
		for _, other := range body {
			if other.ID != s.ID && s.drawsOn(other, restates) {
				s.RestsOn = append(s.RestsOn, other.ID)
			}
		}
		if len(s.Quotes) == 0 && s.before != nil {
			s.RestsOn = lo.Uniq(append(s.RestsOn, s.before.ID))
		}
	}
	return d.blocks
}

// drawsOn is never true both ways between claims of the body, so that nothing rests on itself.
func (c Claim) drawsOn(other Claim, restates bool) bool {
	sharesPassage := slices.ContainsFunc(c.Quotes, func(q Quote) bool {
		return slices.ContainsFunc(other.Quotes, func(o Quote) bool { return o.Passage == q.Passage })
	})
	usesResult := c.usesResultOf(other) && (restates || len(c.Formulas) > len(other.Formulas))
	return usesResult || sharesPassage && (restates || other.Kind == Fact)
}

func (c Claim) usesResultOf(other Claim) bool {
	return len(other.Formulas) > 0 && lo.Every(c.Formulas, other.Formulas)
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

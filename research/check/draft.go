package check

import (
	"slices"

	"dossier/research/evidence"
)

// A draft is a private copy of some blocks, with every claim in reading order.
type draft struct {
	blocks []Block
	slots  []*slot
}

// A slot is a claim in its place.
type slot struct {
	*Claim
	written string // its first Text
	kind    Kind
	subject string // a cell's row and column, ready to go in front of it
	before  *slot  // the sentence that it may lean on
	last    bool   // in its block
	block   int
	gone    bool
}

func newDraft(blocks []Block) *draft {
	d := &draft{blocks: cloned(blocks)}
	var columns []string
	var prose *slot // the latest sentence of a paragraph, which is also what a list's items follow from
	for i, b := range d.blocks {
		if b.Kind == Heading || b.Kind == Header {
			columns, prose = b.Columns, nil
		}
		before := prose
		for j := range b.Claims {
			if b.Claims[j].Text == "" {
				continue
			}
			s := &slot{Claim: &b.Claims[j], written: b.Claims[j].Text, kind: b.Kind, block: i, last: j == len(b.Claims)-1}
			switch {
			case b.Kind != Row:
				s.before, before = before, s
			case j+1 < len(columns):
				s.subject = b.Title + " — " + columns[j+1] + ": "
			default:
				s.subject = b.Title + ": "
			}
			if b.Kind == Paragraph {
				prose = s
			}
			d.slots = append(d.slots, s)
		}
	}
	return d
}

func cloned(blocks []Block) []Block {
	blocks = slices.Clone(blocks)
	for i := range blocks {
		blocks[i].Columns, blocks[i].Claims = slices.Clone(blocks[i].Columns), slices.Clone(blocks[i].Claims)
	}
	return blocks
}

// Drop removes claims so that the rest still reads well: a cell becomes
// unknown, a sentence that leaned on a removed one is cut loose or goes too,
// and so do blocks, headings and tables that are left empty. blocks is not modified.
func Drop(blocks []Block, drop func(Claim) bool) []Block {
	d := newDraft(blocks)
	for _, s := range d.slots {
		s.gone = drop(*s.Claim)
	}
	d.mend()
	return d.result()
}

// mend deals with the claims that removals leave hanging.
func (d *draft) mend() {
	for i, s := range d.slots {
		switch {
		case s.gone:
		case s.before != nil && s.before.gone && refersBack(s.Text), d.lostItsList(i):
			s.gone = true
		case s.before != nil && s.before.gone:
			s.Text = withoutConnective(s.Text)
		}
	}
}

// lostItsList reports whether a paragraph ends in a colon, and every claim of the list or table under it is gone.
func (d *draft) lostItsList(i int) bool {
	if s := d.slots[i]; s.kind != Paragraph || !s.last || !leadsIn(s.Text) {
		return false
	}
	list := d.slots[i+1:]
	if end := slices.IndexFunc(list, func(s *slot) bool { return s.kind == Paragraph }); end >= 0 {
		list = list[:end]
	}
	return len(list) > 0 && !slices.ContainsFunc(list, func(s *slot) bool { return !s.gone })
}

// result returns the blocks without what is gone.
func (d *draft) result() (kept []Block) {
	for _, s := range d.slots {
		if s.gone {
			*s.Claim = Claim{}
		}
	}
	// A row of unknowns tells that nothing was found on its subject, if its title is a mere name.
	const longestName = 4 // words
	tableStays := false
	for i, b := range d.blocks {
		switch b.Kind {
		case Heading:
			if !says(d.under(i)...) {
				continue
			}
		case Header:
			if tableStays = says(tableAt(d.blocks, i)...); !tableStays {
				continue
			}
		case Row:
			if !says(b) && (!tableStays || evidence.Words(b.Title) > longestName) {
				continue
			}
		default:
			b.Claims = slices.DeleteFunc(slices.Clone(b.Claims), func(c Claim) bool { return c.Text == "" })
			if len(b.Claims) == 0 {
				continue
			}
		}
		kept = append(kept, b)
	}
	return kept
}

// under returns the blocks between the heading at i and the next.
func (d *draft) under(i int) []Block {
	rest := d.blocks[i+1:]
	if end := slices.IndexFunc(rest, func(b Block) bool { return b.Kind == Heading }); end >= 0 {
		return rest[:end]
	}
	return rest
}

func says(blocks ...Block) bool { return countClaims(blocks) > 0 }

func countClaims(blocks []Block) (n int) {
	for _, b := range blocks {
		for _, c := range b.Claims {
			if c.Text != "" {
				n++
			}
		}
	}
	return n
}

// Standalone returns the blocks' claims in reading order, each cell with its row and column in front.
func Standalone(blocks []Block) (claims []Claim) {
	for _, s := range newDraft(blocks).slots {
		claims = append(claims, Claim{Text: s.subject + s.Text, Quotes: s.Quotes})
	}
	return claims
}

package check

import (
	"slices"
	"strings"

	"github.com/samber/lo"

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
	place   Kind   // of its block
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
			columns = b.Columns
			prose = nil
		}
		before := prose
		for j := range b.Claims {
			if b.Claims[j].Text == "" {
				continue
			}
			s := &slot{Claim: &b.Claims[j], written: b.Claims[j].Text, place: b.Kind, block: i, last: j == len(b.Claims)-1}
			switch {
			case b.Kind != Row:
				s.before = before
				before = s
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
		blocks[i].Columns = slices.Clone(blocks[i].Columns)
		blocks[i].Claims = slices.Clone(blocks[i].Claims)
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
		case s.gone, s.place == Code:
		case s.before != nil && s.before.gone && refersBack(s.Text), d.lostItsList(i), d.lostItsListing(i):
			s.gone = true
		case s.before != nil && s.before.gone:
			s.Text = withoutConnective(s.Text)
		}
	}
}

// lostItsList reports whether a paragraph ends in a colon, and every claim of the list or table under it is gone.
func (d *draft) lostItsList(i int) bool {
	if s := d.slots[i]; s.place != Paragraph || !s.last || !leadsIn(s.Text) {
		return false
	}
	list := d.slots[i+1:]
	if end := slices.IndexFunc(list, func(s *slot) bool { return s.place == Paragraph }); end >= 0 {
		list = list[:end]
	}
	return len(list) > 0 && !slices.ContainsFunc(list, func(s *slot) bool { return !s.gone })
}

// lostItsListing reports whether an instruction points to the listing that follows it, which is gone.
func (d *draft) lostItsListing(i int) bool {
	next := lo.NthOrEmpty(d.slots, i+1)
	return next != nil && next.place == Code && next.gone && d.slots[i].IsReasoned() && pointsAhead.MatchString(d.slots[i].Text)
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
			if b.Title == "" || !says(d.under(i)...) {
				continue
			}
		case Header:
			tableStays = says(tableAt(d.blocks, i)...)
			if !tableStays {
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

func says(blocks ...Block) bool { return len(Claims(blocks)) > 0 }

// Standalone returns the blocks' claims in reading order, each cell with its row and column in front.
func Standalone(blocks []Block) (claims []Claim) {
	for _, s := range newDraft(blocks).slots {
		claim := *s.Claim
		claim.Text = s.subject + s.Text
		claims = append(claims, claim)
	}
	return claims
}

// Alone returns blocks that hold only the claim with c's ID, with c in its place. A cell keeps its row and column.
func Alone(blocks []Block, c Claim) []Block {
	var columns []string
	for _, b := range blocks {
		if b.Kind == Header {
			columns = b.Columns
		}
		i := slices.IndexFunc(b.Claims, func(other Claim) bool { return other.ID == c.ID })
		switch {
		case i < 0:
		case b.Kind == Row && i+1 < len(columns):
			return []Block{{Kind: Header, Columns: []string{columns[0], columns[i+1]}}, {Kind: Row, Title: b.Title, Claims: []Claim{c}}}
		default:
			return []Block{{Kind: b.Kind, Claims: []Claim{c}}}
		}
	}
	return nil
}

// Replace returns the blocks with claims put in the place of others, by ID. With none
// in its place, a claim is removed as by Drop. A cell or a listing takes only the first.
func Replace(blocks []Block, replacements map[string][]Claim) []Block {
	blocks = cloned(blocks)
	for i, b := range blocks {
		blocks[i].Claims = lo.FlatMap(b.Claims, func(c Claim, _ int) []Claim {
			with := replacements[c.ID]
			switch {
			case len(with) == 0:
				return []Claim{c}
			case b.Kind == Row || b.Kind == Code:
				return with[:1]
			}
			return with
		})
	}
	return Drop(blocks, func(c Claim) bool {
		with, replaced := replacements[c.ID]
		return replaced && len(with) == 0
	})
}

// WithoutRepeats drops the sentences that say nothing beyond the earlier claims, or
// beyond an earlier one of their own. Cells and listings may repeat.
func WithoutRepeats(blocks []Block, earlier []Claim) []Block {
	d := newDraft(blocks)
	earlier = slices.Clone(earlier)
	for _, s := range d.slots {
		if s.place != Row && s.place != Code && !leadsIn(s.Text) {
			s.gone = slices.ContainsFunc(earlier, func(e Claim) bool { return Repeats(e, *s.Claim) })
			earlier = append(earlier, *s.Claim)
		}
	}
	d.mend()
	return d.result()
}

// WithoutSubject undoes Standalone for the blocks' first claim: it returns text without that cell's row and column in front.
func WithoutSubject(blocks []Block, text string) string {
	slots := newDraft(blocks).slots
	if len(slots) == 0 {
		return text
	}
	return strings.TrimPrefix(text, slots[0].subject)
}

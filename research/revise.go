package research

import (
	"slices"

	"dossier/research/check"
)

// These are the only ways in which a report's text changes. Each returns a
// new Report, and leaves all but its target as it was.

// A spot is a claim and where it stands.
type spot struct {
	claim        check.Claim
	section      string
	block, index int
	// row and columns are set for a table cell: its row's title, and the headers of that and of its own column.
	row     string
	columns []string
}

func (s spot) isCell() bool { return s.columns != nil }

// statement is the claim, put so that a cell makes sense alone.
func (s spot) statement() string {
	if s.isCell() {
		return s.row + " — " + s.columns[1] + ": " + s.claim.Text
	}
	return s.claim.Text
}

// alone returns blocks that hold only this claim, in the spot's place.
func (s spot) alone(c check.Claim) []check.Block {
	if s.isCell() {
		return []check.Block{{Kind: check.Header, Columns: s.columns}, {Kind: check.Row, Title: s.row, Claims: []check.Claim{c}}}
	}
	return []check.Block{{Kind: check.Paragraph, Claims: []check.Claim{c}}}
}

func (s Section) spots() (spots []spot) {
	var header []string
	for b, block := range s.Blocks {
		if block.Kind == check.Header {
			header = block.Columns
		}
		for i, claim := range block.Claims {
			at := spot{claim: claim, section: s.ID, block: b, index: i}
			if block.Kind == check.Row && i+1 < len(header) {
				at.row, at.columns = block.Title, []string{header[0], header[i+1]}
			}
			if claim.Text != "" {
				spots = append(spots, at)
			}
		}
	}
	return spots
}

func (r Report) spots() (spots []spot) {
	for _, s := range r.All() {
		spots = append(spots, s.spots()...)
	}
	return spots
}

// A revision puts a claim in a spot. The zero claim empties it.
type revision struct {
	at    spot
	claim check.Claim
}

func (r Report) revised(revisions []revision) Report {
	for _, s := range r.All() {
		blocks, touched, emptied := slices.Clone(s.Blocks), false, false
		for _, rev := range revisions {
			if rev.at.section != s.ID {
				continue
			}
			claim := rev.claim
			if touched = true; claim.Text == "" {
				claim, emptied = check.Claim{Text: rev.at.claim.Text}, true
			}
			block := &blocks[rev.at.block]
			block.Claims = slices.Clone(block.Claims)
			block.Claims[rev.at.index] = claim
		}
		if emptied {
			blocks = dropUncited(blocks)
		}
		if s.Blocks = blocks; touched {
			r = r.with(s, nil)
		}
	}
	return r
}

// with returns the report with s in place of the section that has its ID. A
// new section goes after the last of those named in after; an empty one is taken out.
func (r Report) with(s Section, after []string) Report {
	if fixed, ok := map[string]*Section{SummaryID: &r.Summary, AlsoFoundID: &r.AlsoFound, ConclusionID: &r.Conclusion}[s.ID]; ok {
		*fixed = s
		return r
	}
	sections := slices.Clone(r.Sections)
	if i := slices.IndexFunc(sections, func(other Section) bool { return other.ID == s.ID }); i >= 0 {
		sections[i] = s
	} else {
		at := 0
		for i, other := range sections {
			if slices.Contains(after, other.ID) {
				at = i + 1
			}
		}
		sections = slices.Insert(sections, at, s)
	}
	r.Sections = slices.DeleteFunc(sections, func(s Section) bool { return len(s.Blocks) == 0 })
	return r
}

func (r Report) section(id string) (Section, bool) {
	for _, s := range r.All() {
		if s.ID == id {
			return s, true
		}
	}
	return Section{}, false
}

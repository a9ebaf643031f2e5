package research

import (
	"slices"

	"github.com/samber/lo"

	"dossier/research/check"
	"dossier/research/evidence"
)

// A Report is checked text with the sources that it cites.
type Report struct {
	// Version is 0 while sections are still arriving, and rises with every patch.
	Version int    `json:"version"`
	Title   string `json:"title"`
	// Summary opens with the answer. It has no title of its own, and may be empty.
	Summary Section `json:"summary,omitzero"`
	// Sections are in reading order. One may appear between two others later on.
	Sections []Section   `json:"sections,omitempty"`
	Gaps     []Gap       `json:"gaps,omitempty"`
	Sources  References  `json:"sources,omitempty"`
	Tally    check.Tally `json:"tally"`
}

// The IDs of the sections that have no title of their own. Only reports from format 1 have the last two.
const (
	SummaryID    = "summary"
	AlsoFoundID  = "also-found"
	ConclusionID = "conclusion"
)

// All returns the sections that have text, in reading order, the summary first.
func (r Report) All() []Section {
	all := slices.Concat([]Section{r.Summary}, r.Sections)
	return slices.DeleteFunc(all, func(s Section) bool { return len(s.Blocks) == 0 })
}

// Claims returns every claim of the report, in reading order.
func (r Report) Claims() (claims []check.Claim) {
	for _, s := range r.All() {
		claims = append(claims, s.Claims()...)
	}
	return claims
}

// Section returns the section with this ID, if it has text.
func (r Report) Section(id string) (Section, bool) {
	return lo.Find(r.All(), func(s Section) bool { return s.ID == id })
}

// With returns the report with s in place of the section that has its ID, or without that
// section if s is empty. A new section goes after the one whose ID is after, or else last.
func (r Report) With(s Section, after string) Report {
	if s.ID == SummaryID {
		r.Summary = s
		return r
	}
	sections := slices.Clone(r.Sections)
	own := slices.IndexFunc(sections, func(other Section) bool { return other.ID == s.ID })
	before := slices.IndexFunc(sections, func(other Section) bool { return other.ID == after })
	switch {
	case own >= 0:
		sections[own] = s
	case before >= 0:
		sections = slices.Insert(sections, before+1, s)
	default:
		sections = append(sections, s)
	}
	r.Sections = slices.DeleteFunc(sections, func(s Section) bool { return len(s.Blocks) == 0 })
	return r
}

// Replaced returns the report with claims put in the place of others, as by check.Replace.
func (r Report) Replaced(replacements map[string][]check.Claim) Report {
	for _, s := range r.All() {
		if slices.ContainsFunc(s.Claims(), func(c check.Claim) bool { return lo.HasKey(replacements, c.ID) }) {
			s.Blocks = check.Replace(s.Blocks, replacements)
			r = r.With(s, "")
		}
	}
	return r
}

// Mapped returns the report with each claim as change returns it. No claim comes or goes.
func (r Report) Mapped(change func(check.Claim) check.Claim) Report {
	mapped := func(s Section) Section {
		s.Blocks = slices.Clone(s.Blocks)
		for i := range s.Blocks {
			claims := slices.Clone(s.Blocks[i].Claims)
			for j, claim := range claims {
				if claim.Text != "" { // an unknown cell is no claim
					claims[j] = change(claim)
				}
			}
			s.Blocks[i].Claims = claims
		}
		return s
	}
	r.Summary = mapped(r.Summary)
	r.Sections = slices.Clone(r.Sections)
	for i, s := range r.Sections {
		r.Sections[i] = mapped(s)
	}
	return r
}

// Linked returns the report with each claim's RestsOn worked out from the text as it now stands.
func (r Report) Linked() Report {
	var body []check.Claim
	for _, s := range r.Sections {
		body = append(body, s.Claims()...)
	}
	for _, s := range r.All() {
		s.Blocks = check.Link(s.Blocks, body, s.ID == SummaryID)
		r = r.With(s, "")
	}
	return r
}

// A Section is a titled run of checked blocks.
type Section struct {
	ID     string        `json:"id"`
	Title  string        `json:"title,omitempty"`
	Blocks []check.Block `json:"blocks,omitempty"`
	// WrongLanguage is true if the writer twice failed to use the report's language.
	WrongLanguage bool `json:"wrong_language,omitempty"`
}

// Claims returns the section's claims in order, without its unknown cells.
func (s Section) Claims() []check.Claim { return check.Claims(s.Blocks) }

// References numbers sources from 1. It only grows, so a number never
// changes, and a source may stay in it after a patch took its last citation.
type References []evidence.Source

// Find returns the number and the source with this ID. The number is 0 if there is none.
func (refs References) Find(id string) (int, evidence.Source) {
	for i, s := range refs {
		if s.ID() == id {
			return i + 1, s
		}
	}
	return 0, evidence.Source{}
}

// With gives the next free numbers to those of the passages' sources that have none yet.
func (refs References) With(cited []evidence.Passage) References {
	for _, p := range cited {
		n, _ := refs.Find(p.Source.ID())
		if n == 0 {
			refs = append(slices.Clip(refs), p.Source)
		}
	}
	return refs
}

package research

import (
	"slices"
	"time"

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

// A GapKind is a way in which a result falls short.
type GapKind string

// The kinds of gap, each with what its Subject is.
const (
	GapUnanswered GapKind = "unanswered" // a point or section that no evidence was found for
	GapAngle      GapKind = "angle"      // a perspective whose interview failed
	GapProvider   GapKind = "provider"   // a search provider that failed
	GapAudience   GapKind = "audience"   // a private source that not everybody who can see the run may read
	GapChannel    GapKind = "channel"    // a name after # that is no channel which may be read here
	GapHistory    GapKind = "history"    // a channel of which only a part was read; Detail says which
	GapUnreadable GapKind = "unreadable" // a link or file
	GapPartial    GapKind = "partial"    // a link or file that was too large to keep whole beside the others
	GapUnwritten  GapKind = "unwritten"  // a section that was not finished
	GapUnreviewed GapKind = "unreviewed" // none: the report could not be read as a whole
	GapRow        GapKind = "row"        // a row of a grid whose research was cut short
	GapUnapproved GapKind = "unapproved" // none: searches from private text were not approved, and so not made
	GapClaims     GapKind = "claims"     // a document that was too long, or had too many claims, to be checked in full
	GapThin       GapKind = "thin"       // none: the evidence allowed only a short report
	GapBudget     GapKind = "budget"     // none: a cap ended the research early
	GapRateLimit  GapKind = "rate-limit" // none: less was read, to fit the model's rate limit
	// GapUnrecognised is a source that now shows something else altogether, such as a notice of maintenance.
	GapUnrecognised GapKind = "unrecognised"
	// GapUnweighed has no subject. A refresh left some new text for the next.
	GapUnweighed GapKind = "unweighed"
)

// A Gap is something that a result lacks, and says it lacks.
type Gap struct {
	Kind    GapKind `json:"kind"`
	Subject string  `json:"subject,omitempty"`
	Detail  string  `json:"detail,omitempty"` // the cause, if one is known
}

// MergeGaps joins lists of gaps, and names each subject once for each kind.
func MergeGaps(lists ...[]Gap) []Gap {
	all := slices.Concat(lists...)
	if len(all) == 0 {
		return nil
	}
	return lo.UniqBy(all, func(g Gap) Gap { return Gap{Kind: g.Kind, Subject: g.Subject} })
}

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

// An Exchange is a request made under a report, and what came of it.
// Exchanges are worked through in order, once the report is finished.
type Exchange struct {
	ID   string    `json:"id"`
	By   string    `json:"by,omitempty"`
	At   time.Time `json:"at,omitzero"`
	Text string    `json:"text,omitempty"`
	// Language is that of Text, and so of the reply, if it is not the run's.
	Language string `json:"language,omitempty"`
	// Refresh marks a refresh, which has no Text.
	Refresh bool `json:"refresh,omitempty"`
	// Scheduled marks what a watch did by itself: a refresh, or the Reply that it has paused.
	Scheduled bool `json:"scheduled,omitempty"`
	// Zone is its author's time zone, if that is known.
	Zone string `json:"zone,omitempty"`
	// Early is true if it arrived while the report was being written, and so had to wait.
	Early bool `json:"early,omitempty"`
	// Saw holds the sections as its author saw them numbered.
	Saw         []PlannedSection `json:"saw,omitempty"`
	Attachments []Attachment     `json:"attachments,omitempty"`

	// Once it is Settled, exactly one of Reply, Answer, Patch and Problem is set.
	Reply   *Reply   `json:"reply,omitempty"`
	Answer  *Answer  `json:"answer,omitempty"`
	Patch   *Patch   `json:"patch,omitempty"`
	Problem *Problem `json:"problem,omitempty"`
	Usage   Usage    `json:"usage,omitzero"`
}

// Settled reports whether the exchange has its outcome.
func (e Exchange) Settled() bool {
	return e.Reply != nil || e.Answer != nil || e.Patch != nil || e.Problem != nil
}

// A Patch says what a change, a challenge or a refresh did to the report.
// Its quotes resolve in the report's Sources.
type Patch struct {
	// Version is the report's new version, or 0 if nothing changed.
	Version  int             `json:"version,omitempty"`
	Sections []SectionChange `json:"sections,omitempty"`
	Claims   []ClaimChange   `json:"claims,omitempty"`
	// Restored is the version whose text an undo brought back.
	Restored int `json:"restored,omitempty"`
	// Gaps names what could not be read or found.
	Gaps []Gap `json:"gaps,omitempty"`

	// Reread counts the sources that a refresh read again, and Moved those of them that it found under another name.
	Reread int `json:"reread,omitempty"`
	Moved  int `json:"moved,omitempty"`
	// If a model's refresh changed anything, it says either that the report's answer changed or that only details did.
	AnswerStands  bool `json:"answer_stands,omitempty"`
	AnswerChanged bool `json:"answer_changed,omitempty"`
	// Quiet is true if none of the changes is one that a watch's owner asked to be told of.
	Quiet bool `json:"quiet,omitempty"`
}

// A Change is what happened to a section or a claim.
type Change string

// The changes.
const (
	Added   Change = "added"
	Changed Change = "changed"
	Removed Change = "removed" // of a claim: it is no longer supported
	Upheld  Change = "upheld"  // of a challenged claim: it stands
	// Unconfirmed is of a claim that stays in the report with a check.Doubt.
	Unconfirmed Change = "unconfirmed"
)

// A SectionChange is a section that was added, rewritten or removed.
type SectionChange struct {
	Change Change `json:"change"`
	ID     string `json:"id"`
	Title  string `json:"title,omitempty"`
}

// A ClaimChange is one claim as it was and as it is. Added has no Before; only it and Changed have an After.
type ClaimChange struct {
	Change Change      `json:"change"`
	Before check.Claim `json:"before,omitzero"`
	After  check.Claim `json:"after,omitzero"`
	// IsAnswer marks the sentence that opens the report, if the answer has changed.
	IsAnswer bool `json:"is_answer,omitempty"`
	// Follows is true of a change that has no quote of its own to show, because it only follows from others.
	Follows bool `json:"follows,omitempty"`
	// Against holds the new quotes for which the claim was removed or is unconfirmed, if there are any.
	Against []check.Quote `json:"against,omitempty"`
}

// Quotes returns those that show why a claim changed: the ones that it gained and the ones that it lost. With none gained, it is all.
func (c ClaimChange) Quotes() (now, was []check.Quote) {
	if c.Follows {
		return nil, nil
	}
	now, was = lo.Difference(c.After.Quotes, c.Before.Quotes)
	if c.Change != Changed || len(now) == 0 {
		return c.Claim().Quotes, nil
	}
	return now, was
}

// Claim returns the claim as it is, or as it last was.
func (c ClaimChange) Claim() check.Claim {
	if c.After.Text == "" {
		return c.Before
	}
	return c.After
}

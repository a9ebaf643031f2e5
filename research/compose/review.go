package compose

import (
	"context"
	"slices"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/judge"
	"dossier/research/stage"
)

const (
	// maxEdits keeps a review small: the report is never rewritten whole.
	maxEdits   = 8
	maxLookups = 2
)

// reviewing is a whole report as its reviewer reads it.
type reviewing struct {
	Material
	Lines []reviewedLine
	// MayLookUp is false once the rounds of follow-up searches are used up.
	MayLookUp bool
}

// A reviewedLine is a heading, whose N is 0, or a claim with its number.
type reviewedLine struct {
	N    int
	Text string
}

var reviewTask = stage.Task[reviewing, reportReply]{
	Name: "review", Format: reportFormat, Writer: true, Uncut: true,
	Room:  func(r reviewing) int { return stage.RoomFor(r.Language, 35*maxEdits) },
	Items: func(r reviewing) int { return len(r.Rank) },
	Keep: func(r reviewing, n int) reviewing {
		r.Material = r.best(n)
		return r
	},
}

// A Review is what one reading of the whole report asks for.
type Review struct {
	edits   []edit
	Lookups []Lookup
}

// An edit puts unchecked claims in the place of one, or after it. With no claims it drops that one.
type edit struct {
	target string // a claim's ID
	claims []check.Claim
	add    bool
}

// A Lookup is a part of the request that neither the report nor the notebook answers.
type Lookup struct {
	Section         string // the ID of the one that it belongs in
	Question, Query string
}

// ReviewDrafts reviews a report as it was written, so that the review can run beside the check.
func (c *Composer) ReviewDrafts(ctx context.Context, d *Drafts, mayLookUp bool) (Review, error) {
	draft := research.Report{Summary: d.released.Summary}
	for _, s := range append(slices.Clip(c.material.Sections), research.PlannedSection{ID: research.SummaryID}) {
		section, released := d.released.Section(s.ID)
		if !released {
			whole, err := partsOf(s.ID, d.parts, d.texts)
			if err != nil && !stage.IsSoft(err) {
				return Review{}, err
			}
			section = whole.section(s.ID, s.Title)
		}
		draft = draft.With(section, "")
	}
	return c.Review(ctx, draft, mayLookUp)
}

// Review reads a whole report for what no writer of one part could see. If it cannot be had, the report stands as it is, and says so.
func (c *Composer) Review(ctx context.Context, report research.Report, mayLookUp bool) (Review, error) {
	if len(report.Sections) == 0 {
		return Review{}, nil
	}
	task := reviewing{Material: c.material, MayLookUp: mayLookUp}
	var claims []check.Claim
	for _, s := range report.All() {
		task.Lines = append(task.Lines, reviewedLine{Text: "## " + lo.CoalesceOrEmpty(s.Title, s.ID)})
		standalone := check.Standalone(s.Blocks)
		for _, b := range s.Blocks {
			if b.Kind == check.Heading {
				task.Lines = append(task.Lines, reviewedLine{Text: "### " + b.Title})
			}
			count := len(check.Claims([]check.Block{b}))
			for _, claim := range standalone[:count] {
				claims = append(claims, claim)
				task.Lines = append(task.Lines, reviewedLine{len(claims), claim.Text})
			}
			standalone = standalone[count:]
		}
	}
	reply, err := reviewTask.Ask(research.Spending(ctx, research.ForDrafts), c.kit, task)
	if stage.IsSoft(err) && !research.HasCause(err, research.CauseBudget) { // a cap has a gap of its own
		c.kit.Gaps.Add(research.Gap{Kind: research.GapUnreviewed})
	}

	var review Review
	for _, e := range lo.Take(reply.Edits, min(maxEdits, 1+len(claims)/5)) {
		written := check.Claims(check.Identify(check.Parse(e.Text, task.Passages), "edit"))
		action := stage.Choice(e.Action)
		for _, target := range stage.Pick(claims, []int{e.Sentence}) {
			if action == "drop" {
				review.edits = append(review.edits, edit{target: target.ID})
			} else if len(written) > 0 {
				review.edits = append(review.edits, edit{target.ID, written, action == "add"})
			}
		}
	}
	for _, l := range lo.Take(reply.Lookups, lo.Ternary(mayLookUp, maxLookups, 0)) {
		section := lo.FirstOr(stage.Pick(task.Sections, []int{l.Section}), lo.LastOrEmpty(task.Sections))
		if question := c.grounds.Vet(l.Topic); question != "" {
			review.Lookups = append(review.Lookups, Lookup{section.ID, question, l.Query})
		}
	}
	return review, c.kit.Gaps.IgnoreSoft(err)
}

// Edit checks a review's edits like any text, and makes those that pass. One that fails leaves its sentence alone.
func (c *Composer) Edit(ctx context.Context, report research.Report, review Review) (research.Report, error) {
	standing := report.Claims()
	grounds := c.grounds.With(standing...)
	checked, err := stage.Each(review.edits, func(_ int, e edit) ([]check.Claim, error) {
		claims, err := c.checkEdit(ctx, report, e, grounds)
		return claims, c.kit.Gaps.IgnoreSoft(err)
	})
	replacements := map[string][]check.Claim{}
	tally := check.Tally{}
	for i, e := range review.edits {
		old, stands := lo.Find(standing, func(c check.Claim) bool { return c.ID == e.target })
		_, edited := replacements[e.target]
		switch {
		case !stands || edited || len(e.claims) > 0 && len(checked[i]) == 0:
		case e.add:
			replacements[e.target] = append([]check.Claim{old}, checked[i]...)
			tally.Checked += len(checked[i])
		case len(checked[i]) > 0:
			replacements[e.target] = checked[i]
			tally = tally.Plus(check.Tally{Checked: len(checked[i]) - 1, Repaired: 1})
		default:
			replacements[e.target] = nil
		}
	}
	report = report.Replaced(replacements)
	report.Tally = report.Tally.Plus(tally)
	report.Tally.Removed = report.Tally.Checked - len(report.Claims())
	report.Sources = report.Sources.With(check.Cited(report.Claims(), c.material.Passages))
	return report, err
}

// checkEdit returns an edit's claims if all of them pass, and none says what its section, or for the body any section, says already.
func (c *Composer) checkEdit(ctx context.Context, report research.Report, e edit, grounds *check.Grounds) ([]check.Claim, error) {
	if len(e.claims) == 0 {
		return nil, nil
	}
	for _, s := range report.All() {
		blocks := check.Alone(s.Blocks, check.Claim{ID: e.target, Text: "…"})
		if blocks == nil {
			continue
		}
		place := &blocks[len(blocks)-1]
		single := place.Kind == check.Row || place.Kind == check.Code
		isListing := func(c check.Claim) bool { return c.Kind == check.Listing }
		if single && e.add || slices.ContainsFunc(e.claims, isListing) != (place.Kind == check.Code) {
			return nil, nil
		}
		place.Claims = slices.Clone(e.claims)
		if single { // the reviewer read the cell with its row and column in front
			place.Claims = []check.Claim{check.Join(e.claims)}
			place.Claims[0].ID = e.target
			place.Claims[0].Text = check.WithoutSubject(blocks, place.Claims[0].Text)
		}
		others := lo.Ternary(s.ID == research.SummaryID, s.Claims(), research.Report{Sections: report.Sections}.Claims())
		others = lo.Reject(others, func(c check.Claim, _ int) bool { return c.ID == e.target && !e.add })
		passed, _, err := check.Verify(ctx, judge.Judge{Kit: c.kit, NoRepair: true}, blocks, grounds)
		claims := check.Claims(check.WithoutRepeats(passed, others))
		if err != nil || len(claims) < len(place.Claims) {
			return nil, err
		}
		return claims, nil
	}
	return nil, nil
}

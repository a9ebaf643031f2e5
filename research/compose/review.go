package compose

import (
	"context"
	"slices"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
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

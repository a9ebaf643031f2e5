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

// Edit checks a review's edits like any text, and makes those that pass. One that fails leaves its sentence alone.
func (c *Composer) Edit(ctx context.Context, report research.Report, review Review) (research.Report, error) {
	standing := report.Claims()
	grounds := c.grounds.With(standing...)
	checked, err := stage.Each(review.edits, func(_ int, e edit) ([]check.Claim, error) {
		claims, err := c.checkEdit(ctx, report, e, grounds)
		return claims, c.kit.Gaps.IgnoreSoft(err)
	})
	if err != nil {
		return report, err
	}
	replacements := map[string][]check.Claim{}
	var extended []string // the claims that stay, with an addition after them
	tally := check.Tally{}
	for i, e := range review.edits {
		old, stands := lo.Find(standing, func(c check.Claim) bool { return c.ID == e.target })
		_, edited := replacements[e.target]
		switch {
		case !stands || edited || len(e.claims) > 0 && len(checked[i]) == 0:
		case e.add:
			replacements[e.target] = append([]check.Claim{old}, checked[i]...)
			tally.Checked += len(checked[i])
			extended = append(extended, e.target)
		case len(checked[i]) > 0:
			replacements[e.target] = checked[i]
			tally = tally.Plus(check.Tally{Checked: len(checked[i]) - 1, Repaired: 1})
		default:
			replacements[e.target] = nil
		}
	}
	unfounded, err := c.unfounded(ctx, report, lo.OmitByKeys(replacements, extended))
	if err != nil { // Edits whose consequences cannot be checked are not made.
		return report, c.kit.Gaps.IgnoreSoft(err)
	}
	for _, claim := range unfounded {
		replacements[claim.ID] = nil
	}
	report = report.Replaced(replacements)
	report.Tally = report.Tally.Plus(tally)
	report.Tally.Removed = report.Tally.Checked - len(report.Claims())
	report.Sources = report.Sources.With(check.Cited(report.Claims(), c.material.Passages))
	return report, nil
}

// unfounded returns the reasoning, the summary's included, that no longer follows once some claims are replaced.
// A review drops a sentence for being a repeat, which shakes only the reasoning that has no passage of its own.
func (c *Composer) unfounded(ctx context.Context, report research.Report, replacements map[string][]check.Claim) ([]check.Claim, error) {
	var all []check.Claim
	for _, s := range report.Linked().All() {
		all = append(all, check.Standalone(s.Blocks)...)
	}
	shaken := lo.Filter(all, func(claim check.Claim, _ int) bool {
		return claim.IsReasoned() && !lo.HasKey(replacements, claim.ID) && slices.ContainsFunc(claim.RestsOn, func(id string) bool {
			now, edited := replacements[id]
			return edited && (len(now) > 0 || len(claim.Quotes) == 0)
		})
	})
	var premises []check.Claim
	for _, claim := range all {
		if slices.ContainsFunc(shaken, func(other check.Claim) bool { return slices.Contains(other.RestsOn, claim.ID) }) {
			premises = append(premises, lo.ValueOr(replacements, claim.ID, []check.Claim{claim})...)
		}
	}
	return check.Unfounded(ctx, judge.Judge{Kit: c.kit}, shaken, premises, c.grounds)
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

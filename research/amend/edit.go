package amend

import (
	"cmp"
	"context"
	"slices"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/compose"
	"dossier/research/evidence"
	"dossier/research/judge"
	"dossier/research/stage"
)

// verify checks claims that are to stand in the places of those with their IDs, and returns those that pass, by ID.
// One with an ID of its own is a new sentence. They may draw on any of the report's claims but the doubted ones.
func (r *reviser) verify(ctx context.Context, by judge.Judge, claims, doubted []check.Claim) (map[string]check.Claim, error) {
	var blocks []check.Block
	for _, claim := range claims {
		place := r.placeOf(claim)
		if place[0].Kind == check.Paragraph { // in a list, no sentence is read as following from the one before
			place[0].Kind = check.Item
		}
		blocks = append(blocks, place...)
	}
	premises := lo.Reject(r.report.Claims(), func(c check.Claim, _ int) bool {
		return c.Doubt != "" || slices.ContainsFunc(doubted, func(d check.Claim) bool { return d.ID == c.ID })
	})
	passages := evidence.Distinct(check.Cited(claims, r.read), evidence.Except(check.Cited(premises, r.read), r.retired))
	checked, _, err := check.Verify(ctx, by, blocks, r.Brief.Grounds(passages).With(premises...))
	return lo.KeyBy(check.Claims(checked), func(c check.Claim) string { return c.ID }), err
}

// placeOf returns blocks that hold only the claim: in the place of the one with its ID, or else in a paragraph.
func (r *reviser) placeOf(claim check.Claim) []check.Block {
	for _, s := range r.report.All() {
		blocks := check.Alone(s.Blocks, claim)
		if blocks != nil {
			return blocks
		}
	}
	return []check.Block{{Kind: check.Paragraph, Claims: []check.Claim{claim}}}
}

func (r *reviser) replace(old, claim check.Claim) {
	claim.RestsOn = old.RestsOn
	r.report = r.report.Replaced(map[string][]check.Claim{old.ID: {claim}})
	if claim.Text != old.Text {
		r.report.Tally.Repaired++
		r.retired = append(r.retired, evidence.Except(check.Cited([]check.Claim{old}, r.read), check.Cited([]check.Claim{claim}, r.read))...)
	}
}

func (r *reviser) drop(claim check.Claim) {
	count := len(r.report.Claims())
	r.report = r.report.Replaced(map[string][]check.Claim{claim.ID: nil})
	r.report.Tally.Removed += count - len(r.report.Claims())
	r.retired = append(r.retired, check.Cited([]check.Claim{claim}, r.read)...)
}

// add puts a claim after another, unless the report says it already. What follows a cell or a listing gets a paragraph of its own.
func (r *reviser) add(after, claim check.Claim) {
	for _, s := range r.report.All() {
		place := check.Alone(s.Blocks, after)
		others := lo.Ternary(s.ID == research.SummaryID, s.Claims(), research.Report{Sections: r.report.Sections}.Claims())
		if place == nil || slices.ContainsFunc(others, func(c check.Claim) bool { return check.Repeats(c, claim) }) {
			continue
		}
		kind := place[len(place)-1].Kind
		if kind == check.Row || kind == check.Code || claim.Kind == check.Listing {
			own := check.Block{Kind: lo.Ternary(claim.Kind == check.Listing, check.Code, check.Paragraph), Claims: []check.Claim{claim}}
			s.Blocks = append(slices.Clip(s.Blocks), own)
		} else {
			current, _ := lo.Find(s.Claims(), func(c check.Claim) bool { return c.ID == after.ID })
			s.Blocks = check.Replace(s.Blocks, map[string][]check.Claim{after.ID: {current, claim}})
		}
		r.report = r.report.With(s, "")
		r.report.Tally.Checked++
	}
}

// A retitling is other words for the report's title or one of its headings.
type retitling struct {
	Old string `json:"old"`
	New string `json:"new"`
}

// retitle changes titles and headings, each checked beside the claims that it now stands over.
// A subheading whose new words fail goes, since the old ones are wrong too.
func (r *reviser) retitle(ctx context.Context, wanted []retitling) error {
	wanted = lo.Filter(wanted, func(t retitling, _ int) bool { return check.Plain(t.Old) != "" && t.Old != t.New })
	titles, err := stage.Each(wanted, func(_ int, t retitling) (string, error) {
		claims := claimsUnder(r.report, check.Plain(t.Old))
		blocks := []check.Block{{Kind: check.Heading, Title: check.Plain(t.New)}, {Kind: check.Item, Claims: claims}}
		grounds := r.Brief.Grounds(check.Cited(claims, r.read)).With(r.report.Claims()...)
		checked, _, err := check.Verify(ctx, judge.Judge{Kit: r.Kit, NoRepair: true}, blocks, grounds)
		return lo.FirstOrEmpty(checked).Title, err
	})
	if err != nil {
		return err
	}
	for i, t := range wanted {
		r.report = retitled(r.report, check.Plain(t.Old), titles[i])
	}
	return nil
}

// claimsUnder returns the claims under the first heading with these words. Under the report's title, those are the summary's.
func claimsUnder(report research.Report, heading string) []check.Claim {
	if heading == report.Title {
		return check.Standalone(report.Summary.Blocks)
	}
	for _, s := range report.Sections {
		if heading == s.Title {
			return check.Standalone(s.Blocks)
		}
		for _, part := range compose.Subsections(s.Blocks) {
			if part[0].Kind == check.Heading && part[0].Title == heading {
				return check.Standalone(part)
			}
		}
	}
	return nil
}

// retitled returns the report with other words for a heading. With none, a subheading goes and a title stays.
func retitled(report research.Report, old, words string) research.Report {
	if report.Title == old {
		report.Title = cmp.Or(words, old)
	}
	for _, s := range report.Sections {
		if s.Title == old {
			s.Title = cmp.Or(words, old)
		}
		s.Blocks = lo.FilterMap(s.Blocks, func(b check.Block, _ int) (check.Block, bool) {
			if b.Kind != check.Heading || b.Title != old {
				return b, true
			}
			b.Title = words
			return b, words != ""
		})
		report = report.With(s, "")
	}
	return report
}

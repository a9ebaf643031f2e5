package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"dossier/research/evidence"
	"dossier/research/language"
)

// A repair is a replacement for a flawed claim, which code accepts and the judge has yet to see.
type repair struct {
	target, candidate *slot
}

// repairAll asks for a replacement for each flawed claim.
func (v *verifier) repairAll(ctx context.Context) (repairs []repair, _ error) {
	flawed := lo.Filter(slices.Concat(v.slots, v.headings), func(s *slot, _ int) bool { return v.flaws[s].Fault != Sound })
	task := v.repairTask(flawed)
	if len(task.Claims) == 0 || len(task.Passages) == 0 {
		return nil, nil
	}
	replies, err := v.judge.Repair(ctx, task)
	if err != nil {
		return nil, fmt.Errorf("repair claims: %w", err)
	}
	for i, s := range lo.Take(flawed, len(replies)) {
		if c, ok := v.replacement(s, Parse(strings.TrimPrefix(replies[i], s.subject), task.Passages)); ok {
			v.grounds = v.grounds.With(c) // The next repair may use its result.
			candidate := *s
			candidate.Claim = &c
			repairs = append(repairs, repair{s, &candidate})
		}
	}
	return repairs, nil
}

// judgeAgain puts in their places the repairs that the judge accepts. With them it hears the
// reasoning that was drawn from a flawed claim, which passed while that claim still stood beside it.
func (v *verifier) judgeAgain(ctx context.Context, repairs []repair) error {
	shaken, firm := lo.FilterReject(v.standing(), func(s *slot, _ int) bool { return v.lostPremise(s) })
	candidates := lo.Map(repairs, func(r repair, _ int) *slot { return r.candidate })
	objections, err := v.hear(ctx, slices.Concat(candidates, shaken), firm)
	if err != nil {
		return err
	}
	for i, s := range shaken {
		s.gone = objections[len(repairs)+i] != ""
	}
	for i, r := range repairs {
		// A sentence that only leaned on a flawed one reads better as it was written, once that one is mended.
		needed := r.target.gone || r.target.before.gone
		if needed && objections[i] == "" && !v.alreadySaid(*r.candidate.Claim, r.target) {
			*r.target.Claim = *r.candidate.Claim
			r.target.gone = false
		}
	}
	return nil
}

// lostPremise reports whether a claim is reasoning that leans on one that failed, and not only on passages of its own.
func (v *verifier) lostPremise(s *slot) bool {
	return s.IsReasoned() && slices.ContainsFunc(v.slots, func(other *slot) bool {
		return other.gone && (len(s.Quotes) == 0 && s.before == other || s.usesResultOf(*other.Claim))
	})
}

// repairTask shows what the flawed claims cite and what lies nearest to them, which is quicker to read than all the grounds.
func (v *verifier) repairTask(flawed []*slot) RepairTask {
	task := RepairTask{Said: v.grounds.said}
	for _, s := range flawed {
		citing := []Claim{*s.Claim}
		if s.Kind == Title {
			citing = Claims(v.under(s.block))
		}
		task.Passages = evidence.Distinct(task.Passages, Cited(citing, v.grounds.shown))
	}
	for _, s := range flawed {
		task.Passages = evidence.Distinct(task.Passages, v.grounds.Nearest(s.subject+s.Text, nearPassages))
		claim := FlawedClaim{Flaw: v.flaws[s], Text: Labelled(s.withBoldLead(), task.Passages), Before: strings.TrimSuffix(s.subject, ": ")}
		if s.Kind == Title {
			claim.Text = "### " + s.Text
		}
		if s.before != nil {
			claim.Before = s.before.Text
		}
		task.Claims = append(task.Claims, claim)
	}
	return task
}

// replacement grounds a repair. One that changes nothing is not judged again: asking twice is no evidence.
func (v *verifier) replacement(s *slot, reply []Block) (Claim, bool) {
	c := Join(Claims(reply))
	if s.Kind == Title {
		title := strings.TrimRight(cmp.Or(lo.FirstOrEmpty(reply).Title, c.Text), ".。")
		isNew := title != "" && title != s.Text && evidence.Words(title) <= longestHeading
		return Claim{Kind: Title, Text: title}, isNew && !v.isFalseTitle(title)
	}
	c.ID = s.ID
	if len(c.Quotes) == 0 {
		c.Quotes = s.Quotes
	}
	// A fact that failed is not let off as an inference. Only a figure that proves to be arithmetic may gain a formula.
	isArithmetic := c.Kind == Calculation && v.flaws[s].Fault == Figure
	if s.Kind == Fact && !isArithmetic {
		c = Claim{ID: c.ID, Kind: Fact, Text: c.Text, Quotes: c.Quotes}
	}
	c.Lead = cmp.Or(lo.FirstOrEmpty(Claims(reply)).Lead, s.Lead)
	keepsForm := (c.Kind == Listing) == (s.Kind == Listing) && leadsIn(c.Text) == leadsIn(s.Text) && language.Fits(c.Text, language.Of(s.Text))
	if !keepsForm || isStub(c.Text, s.place) || unknownCell.MatchString(c.Text) {
		return c, false
	}
	c, flaw := v.grounds.Ground(c, s.subject)
	return c, flaw.Fault == Sound && Labelled(c, v.grounds.shown) != Labelled(*s.Claim, v.grounds.shown)
}

// alreadySaid reports whether a repair would only repeat a sentence that stands.
func (v *verifier) alreadySaid(c Claim, target *slot) bool {
	return target.place != Row && target.place != Heading && slices.ContainsFunc(v.standing(), func(s *slot) bool {
		return s != target && s.place != Row && Repeats(*s.Claim, c)
	})
}

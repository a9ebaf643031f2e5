package amend

import (
	"context"
	"slices"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
	"dossier/research/judge"
	"dossier/research/revisit"
)

// refresh holds a report against its sources as they are today, and against what its questions find today.
//
// Code finds the quotes that have gone and the sentences that are new. The fast model weighs those, and the writer is called
// only if any of it bears on the report. A claim is corrected or marked, and never removed.
// After an error nothing is kept, so whatever was new is still new the next time.
func (a Amender) refresh(ctx context.Context, condition string) (amendment, error) {
	today, unread, err := a.lookAgain(ctx)
	if err != nil {
		return amendment{}, err
	}

	r := a.reviser()
	r.condition = condition
	r.told = revisit.Account(today.Visits)
	r.report, r.read = revisit.Follow(a.Run.Report, a.Memory.Passages, today.Visits)
	r.retired = lo.Filter(check.Cited(r.report.Claims(), r.read), func(p evidence.Passage, _ int) bool { return today.IsEdited(p) })
	suspects, err := r.requote(ctx, today)
	if err != nil {
		return amendment{}, err
	}
	before := r.report

	news, err := r.weigh(ctx, unread)
	if err != nil {
		return amendment{}, err
	}
	unused, err := r.revise(ctx, suspects, news)
	if err != nil {
		return amendment{}, err
	}
	r.remember(today, evidence.Distinct(news.weighed, unread.ofUnknownAge), unused)
	r.told.Claims = r.account(before)
	if !slices.ContainsFunc(r.told.Claims, func(c research.ClaimChange) bool { return c.Change != research.Unconfirmed }) {
		if err := revisit.CouldNotCheck(today.Visits); err != nil {
			return amendment{}, err
		}
	}
	// The answer is not said to stand while a claim of the summary is in doubt.
	unsure := slices.ContainsFunc(r.report.Summary.Claims(), func(c check.Claim) bool {
		return c.Doubt == check.Withdrawn || c.Doubt == check.Disputed
	})
	r.told.AnswerStands = len(r.told.Claims) > 0 && !r.told.AnswerChanged && !unsure
	r.report = revisit.MarkUnchecked(r.report, today.Visits)
	r.amendment.patch = r.told
	return r.detached(), nil
}

// remember marks the passages that were dealt with as seen. One whose edit failed the check stays new for one more try:
// a second may well pass, and after that each would only cost a call to the writer.
func (r *reviser) remember(today revisit.Today, dealtWith, unused []evidence.Passage) {
	r.retried = lo.Reject(unused, func(p evidence.Passage, _ int) bool { return slices.Contains(r.Memory.Retried, p.ID) })
	if len(r.retried) > 0 {
		r.Kit.Gaps.Add(research.Gap{Kind: research.GapUnweighed})
	}
	seen := lo.Reject(evidence.Except(dealtWith, r.retried), func(p evidence.Passage, _ int) bool {
		return today.StateOf(p.Source.ID()) == revisit.Unrecognised // or a notice of maintenance would pass for the page the next time
	})
	r.seen = revisit.WithContext(seen...)
}

// requote gives new quotes to the claims whose old ones were only reworded or moved. It returns the others that lost a quote.
func (r *reviser) requote(ctx context.Context, today revisit.Today) (suspects, error) {
	var shaken []check.Claim
	r.report = r.report.Mapped(func(c check.Claim) check.Claim {
		switch {
		case slices.ContainsFunc(c.Quotes, today.IsLost):
			shaken = append(shaken, c)
		case c.Doubt == check.Withdrawn && today.CouldCheck(c.Quotes): // its quotes are back
			c.Doubt = ""
		}
		return c
	})
	lost := suspects{}
	var candidates []check.Claim
	for _, claim := range shaken {
		var standing []check.Quote
		var successors []evidence.Passage
		for _, q := range claim.Quotes {
			if today.IsLost(q) {
				successors = evidence.Distinct(successors, today.Successors(q))
			} else {
				standing = append(standing, q)
			}
		}
		r.read = evidence.Distinct(r.read, successors)
		if claim.Doubt != check.Withdrawn { // that has been told, and only news reopens it
			lost[claim.ID] = suspicion{Lost: true, Passages: successors}
		} else if len(unseen(successors, r.Memory.Seen)) == 0 {
			continue
		}
		claim.Quotes = standing
		for _, p := range successors {
			claim.Quotes = append(claim.Quotes, check.WholeQuote(p))
		}
		claim.Doubt = ""
		if len(claim.Quotes) > 0 {
			candidates = append(candidates, claim)
		}
	}
	passed, err := r.verify(ctx, judge.Judge{Kit: r.Kit, NoRepair: true}, candidates, shaken)
	r.report = r.report.Mapped(func(c check.Claim) check.Claim { return lo.ValueOr(passed, c.ID, c) })
	return lo.OmitByKeys(lost, lo.Keys(passed)), err
}

// account lists what the refresh did to a report: to its answer, for each piece of news, and then to what follows from those.
func (r *reviser) account(before research.Report) []research.ClaimChange {
	old := lo.KeyBy(standalone(before), func(c check.Claim) string { return c.ID })
	now := lo.KeyBy(standalone(r.report), func(c check.Claim) string { return c.ID })
	var changes []research.ClaimChange
	tell := func(change research.ClaimChange) {
		told := func(c research.ClaimChange) bool { // the summary may restate the body
			return c.Change == change.Change && check.Repeats(c.Claim(), change.Claim())
		}
		if !slices.ContainsFunc(changes, told) {
			changes = append(changes, change)
		}
	}
	answer := lo.FirstOrEmpty(before.Summary.Claims())
	for _, claim := range before.Claims() {
		was := old[claim.ID]
		is := now[claim.ID]
		switch {
		case is.Text != was.Text:
			isAnswer := r.told.AnswerChanged && claim.ID == answer.ID
			tell(research.ClaimChange{Change: research.Changed, Before: was, After: is, IsAnswer: isAnswer})
		case is.Doubt != was.Doubt && is.Doubt != "":
			tell(research.ClaimChange{Change: research.Unconfirmed, Before: is, Against: r.against[claim.ID]})
		}
	}
	for _, claim := range r.report.Claims() {
		if !lo.HasKey(old, claim.ID) {
			tell(research.ClaimChange{Change: research.Added, After: claim})
		}
	}
	r.markFollowers(changes)
	direct, following := lo.FilterReject(changes, func(c research.ClaimChange, _ int) bool { return c.IsAnswer || !c.Follows })
	return slices.Concat(direct, following)
}

// markFollowers leaves one change to show each new passage, and marks those that show none as following from the others.
// The one with the fewest quotes is chosen, since that is the nearest to what the source itself says.
func (r *reviser) markFollowers(changes []research.ClaimChange) {
	shown := evidence.IDs(r.cited(r.Run.Report.Claims()...))
	order := slices.SortedStableFunc(slices.Values(lo.Range(len(changes))), func(i, j int) int {
		return len(changes[i].After.Quotes) - len(changes[j].After.Quotes)
	})
	for _, i := range order {
		gained := lo.Without(changes[i].After.Quotes, changes[i].Before.Quotes...)
		news := lo.Without(lo.Map(gained, func(q check.Quote, _ int) string { return q.Passage }), shown...)
		changes[i].Follows = changes[i].After.Text != "" && len(news) == 0
		shown = append(shown, news...)
	}
}

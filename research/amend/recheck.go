package amend

import (
	"context"
	"slices"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
	"dossier/research/gather"
	"dossier/research/investigate"
	"dossier/research/judge"
	"dossier/research/revisit"
	"dossier/research/stage"
)

// challenge looks again at claims that somebody doubts: at their sources as they are today, and at a new search.
func (a Amender) challenge(ctx context.Context, message string, wanted wish) (amendment, error) {
	// The summary may restate a doubted sentence, and must not be left wrong.
	doubted := lo.Filter(standalone(a.Run.Report), func(c check.Claim, _ int) bool {
		return slices.ContainsFunc(wanted.doubted, func(d check.Claim) bool { return d.ID == c.ID || check.Repeats(d, c) })
	})
	var found research.Results
	var today revisit.Today
	err := stage.Together(
		func() (err error) {
			found, err = a.Sources.OnBehalfOf(ctx, gather.Search{Queries: []string{wanted.question}, Fresh: true}, message)
			a.Kit.Gaps.Add(found.Gaps...)
			return err
		},
		func() (err error) {
			today, err = revisit.Claims(ctx, a.Kit.Journal, a.Sources, a.Memory, doubted)
			a.Kit.Gaps.Add(revisit.Account(today.Visits).Gaps...)
			return err
		})
	if err != nil {
		return amendment{}, err
	}
	return a.recheckAll(ctx, doubted, message, func(c check.Claim) []evidence.Passage {
		return evidence.Distinct(a.standing(c, today), lo.Take(found.Passages, investigate.RulePassages/2))
	})
}

// standing returns a claim's passages as they are today.
func (a Amender) standing(claim check.Claim, today revisit.Today) (passages []evidence.Passage) {
	for _, q := range claim.Quotes {
		if today.IsLost(q) {
			passages = append(passages, today.Successors(q)...)
		} else {
			passages = append(passages, a.cited(check.Claim{Quotes: []check.Quote{q}})...)
		}
	}
	return evidence.Distinct(passages)
}

func (a Amender) cited(claims ...check.Claim) []evidence.Passage {
	return check.Cited(claims, a.Memory.Passages)
}

// recheckAll looks again at claims side by side, then at all that rests on those that changed, and revises the report to match.
// The claims stand alone, as check.Standalone gives them.
func (a Amender) recheckAll(
	ctx context.Context, claims []check.Claim, reason string, evidenceFor func(check.Claim) []evidence.Passage,
) (amendment, error) {
	before := a.Run.Report
	old := lo.KeyBy(before.Claims(), func(c check.Claim) string { return c.ID })
	done := amendment{}
	replacements := map[string][]check.Claim{}
	var corrections []evidence.Passage // what the changed claims now cite
	for len(claims) > 0 {
		shown := lo.Map(claims, func(c check.Claim, _ int) []evidence.Passage {
			return evidence.Distinct(corrections, evidence.Except(evidenceFor(c), done.retired))
		})
		results, err := stage.Each(claims, func(i int, c check.Claim) ([]check.Claim, error) {
			return a.recheck(ctx, old[c.ID], c.Text, reason, shown[i])
		})
		if err != nil {
			return amendment{}, err
		}
		done.read = evidence.Distinct(done.read, slices.Concat(shown...))
		var changed []string
		for i, c := range claims {
			replacements[c.ID] = results[i]
			if len(results[i]) == 0 || results[i][0].Text != old[c.ID].Text {
				now := check.Cited(results[i], shown[i])
				changed = append(changed, c.ID)
				corrections = evidence.Distinct(corrections, now)
				done.retired = append(done.retired, evidence.Except(a.cited(c), now)...)
			}
		}
		claims = lo.Filter(standalone(before), func(c check.Claim, _ int) bool {
			return !lo.HasKey(replacements, c.ID) && lo.Some(c.RestsOn, changed)
		})
	}
	done.report = before.Replaced(replacements)
	done.patch.Claims = accountOf(before, done.report, replacements)
	done.report.Tally.Repaired += lo.CountBy(done.report.Claims(), func(c check.Claim) bool { return c.Text != old[c.ID].Text })
	done.report.Tally.Removed += len(old) - len(done.report.Claims())
	return done.detached(), nil
}

// accountOf says what became of each claim that was looked at, or that went with one. What the summary restates is told once.
func accountOf(before, after research.Report, lookedAt map[string][]check.Claim) (changes []research.ClaimChange) {
	now := lo.KeyBy(after.Claims(), func(c check.Claim) string { return c.ID })
	for _, old := range slices.Concat(research.Report{Sections: before.Sections}.Claims(), before.Summary.Claims()) {
		claim, stands := now[old.ID]
		var change research.ClaimChange
		switch {
		case !stands:
			change = research.ClaimChange{Change: research.Removed, Before: old}
		case !lo.HasKey(lookedAt, old.ID):
			continue
		case claim.Text == old.Text:
			change = research.ClaimChange{Change: research.Upheld, Before: claim}
		default:
			change = research.ClaimChange{Change: research.Changed, Before: old, After: claim, Follows: claim.IsReasoned()}
		}
		told := func(c research.ClaimChange) bool {
			return c.Change == change.Change && check.Repeats(c.Before, change.Before)
		}
		if !slices.ContainsFunc(changes, told) {
			changes = append(changes, change)
		}
	}
	return changes
}

// detached makes each quote that still stands in a retired passage a passage of its own, so that nothing leads back to the rest.
func (done amendment) detached() amendment {
	retired := lo.KeyBy(done.retired, func(p evidence.Passage) string { return p.ID })
	replacements := map[string][]check.Claim{}
	for _, claim := range done.report.Claims() {
		claim.Quotes = slices.Clone(claim.Quotes)
		for i, q := range claim.Quotes {
			if p, found := retired[q.Passage]; found && p.Text != q.Text {
				done.read = append(done.read, narrowed(p, q))
				if claim.Doubt == check.Withdrawn {
					done.retired = append(done.retired, narrowed(p, q))
				}
				claim.Quotes[i].Passage = revisit.QuoteKey(q)
				replacements[claim.ID] = []check.Claim{claim}
			}
		}
	}
	done.report = done.report.Replaced(replacements)
	return done
}

// narrowed makes a quote from p a passage of its own.
func narrowed(p evidence.Passage, q check.Quote) evidence.Passage {
	p.ID = revisit.QuoteKey(q)
	p.Text = q.Text
	return p
}

// recheck returns a claim as the passages now have it, or nothing if they do not have it at all. statement is the claim put to stand alone.
func (a Amender) recheck(
	ctx context.Context, claim check.Claim, statement, reason string, passages []evidence.Passage,
) ([]check.Claim, error) {
	place := lo.FlatMap(a.Run.Report.All(), func(s research.Section, _ int) []check.Block { return check.Alone(s.Blocks, claim) })
	candidate := &place[len(place)-1].Claims[0]
	if claim.Kind == check.Fact { // no passage states the other kinds, so they go straight to the check
		decision, err := investigate.Rule(ctx, a.Kit, investigate.Doubt{Brief: a.Brief, Claim: statement, Reason: reason, Passages: passages})
		quotesStand := len(evidence.Except(a.cited(claim), passages)) == 0
		switch {
		case err != nil:
			return nil, err
		case quotesStand && decision.Ruling != research.Contradicted: // it passed the check, and nothing speaks against it
			return []check.Claim{claim}, nil
		case decision.Ruling == research.Unsupported:
			return nil, nil
		case decision.Correction.Text != "": // where there is none, the check's own repair makes one
			candidate.Text = check.WithoutSubject(place, decision.Correction.Text)
		}
		passages = decision.Passages
	}
	candidate.Doubt = ""
	candidate.Quotes = check.QuotesFor(statement, passages)
	checked, _, err := check.Verify(ctx, judge.Judge{Kit: a.Kit}, place, a.Brief.Grounds(passages))
	return check.Claims(checked), err
}

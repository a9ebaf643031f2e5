package amend

import (
	"context"
	"slices"
	"strings"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
	"dossier/research/figures"
	"dossier/research/judge"
)

// A reviser makes the fewest edits that leave a report true, after its sources or its table have changed.
// It asks the writer for them (propose.go), and makes those that pass the check (edit.go). Its amendment is the report so far.
type reviser struct {
	Amender
	amendment
	// told is the account of what was done.
	told research.Patch
	// condition is what a watch's owner wants to be told of, if they said.
	condition string
	// meetsWish is true once the writer has found a change that meets the condition.
	meetsWish bool
	// against holds the new quotes for which a claim was marked, by its ID.
	against map[string][]check.Quote
	// table is set if the edits follow a changed table, rather than news.
	table *changedTable
}

// reviser returns one who knows what people have asked of the report since it was written, such as "we need SOC 2".
func (a Amender) reviser() *reviser {
	var changes []research.Exchange
	for _, e := range a.Run.Exchanges {
		patch := lo.FromPtr(e.Patch)
		switch {
		case patch.Restored > 0:
			changes = lo.Filter(changes, func(c research.Exchange, _ int) bool { return c.Patch.Version <= patch.Restored })
		case len(patch.Sections) > 0 && !e.Refresh:
			changes = append(changes, e)
		}
	}
	a.Brief.Wishes = slices.Concat(a.Brief.Wishes, lo.Map(changes, func(e research.Exchange, _ int) string { return e.Text }))
	return &reviser{Amender: a, against: map[string][]check.Quote{}}
}

// A suspicion is why a claim may no longer hold.
type suspicion struct {
	// Lost is true if it lost a quote, Outdated if a new passage speaks against it, and Stale if
	// it still has a figure that was corrected elsewhere. With none, it rests on a claim that may change or has.
	Lost, Outdated, Stale bool
	// Passages are the new ones that bear on it.
	Passages []evidence.Passage
}

// suspects are claims, by ID.
type suspects map[string]suspicion

func (s suspects) add(id string, more suspicion) {
	old := s[id]
	s[id] = suspicion{
		Lost: old.Lost || more.Lost, Outdated: old.Outdated || more.Outdated, Stale: old.Stale || more.Stale,
		Passages: evidence.Distinct(more.Passages, old.Passages),
	}
}

// restingOn returns the claims that rest on some others, directly or not.
func restingOn(claims []check.Claim, ids []string) (resting []check.Claim) {
	for len(ids) > 0 {
		var next []check.Claim
		next, claims = lo.FilterReject(claims, func(c check.Claim, _ int) bool { return lo.Some(c.RestsOn, ids) })
		resting = append(resting, next...)
		ids = lo.Map(next, func(c check.Claim, _ int) string { return c.ID })
	}
	return resting
}

// revise has the writer mend what the news outdates, and then whatever rests on what it changed.
// A claim that is left in doubt is marked. It returns the new passages whose edits failed the check.
func (r *reviser) revise(ctx context.Context, doubted suspects, news news) (unused []evidence.Passage, err error) {
	const rounds = 2
	for id, s := range news.outdated {
		doubted.add(id, s)
	}
	r.read = evidence.Distinct(r.read, news.bearing)
	original := r.report
	fresh := news.bearing
	shown := map[string]bool{}
	for round := 0; round < rounds && len(doubted)+len(fresh) > 0; round++ {
		for _, claim := range restingOn(r.report.Claims(), lo.Keys(doubted)) {
			doubted.add(claim.ID, suspicion{})
		}
		before := r.report
		failed, err := r.reviseOnce(ctx, doubted, fresh)
		if err != nil {
			return nil, err
		}
		fresh = nil
		for id, s := range doubted {
			shown[id] = true
			if s.Lost || s.Stale {
				r.markIfUnchanged(before, id, s)
			}
		}
		for id, s := range failed {
			unused = evidence.Distinct(unused, s.Passages)
			r.markIfUnchanged(before, id, s)
		}
		doubted = r.leftBehind(before, shown)
	}
	for id, s := range doubted { // the rounds are used up
		if s.Stale {
			r.markIfUnchanged(r.report, id, s)
		}
	}
	summaryChanged := !slices.Equal(check.Texts(original.Summary.Claims()), check.Texts(r.report.Summary.Claims()))
	r.told.AnswerChanged = r.told.AnswerChanged && (summaryChanged || len(original.Summary.Blocks) == 0)
	r.told.Quiet = r.condition != "" && !r.meetsWish
	return evidence.Except(unused, check.Cited(r.report.Claims(), unused)), nil
}

// reviseOnce makes those of the writer's edits that pass the check. It returns the suspicions that the others were to settle.
func (r *reviser) reviseOnce(ctx context.Context, doubted suspects, fresh []evidence.Passage) (failed suspects, err error) {
	ids := lo.FilterMap(r.report.Claims(), func(c check.Claim, _ int) (string, bool) { return c.ID, lo.HasKey(doubted, c.ID) })
	proposed, err := r.propose(ctx, doubted, ids, fresh)
	if err != nil {
		return nil, err
	}
	r.told.AnswerChanged = r.told.AnswerChanged || proposed.answerChanged
	r.meetsWish = r.meetsWish || proposed.meetsWish

	edits := lo.UniqBy(proposed.edits, func(e edit) string { return e.claim.ID })
	var written, replaced []check.Claim
	for _, e := range edits {
		if e.claim.Text != "" {
			written = append(written, e.claim)
		}
		if !e.adds() {
			replaced = append(replaced, e.target)
		}
	}
	passed, err := r.verify(ctx, judge.Judge{Kit: r.Kit}, written, replaced)
	if err != nil {
		return nil, err
	}
	failed = suspects{}
	for _, e := range edits {
		claim, stands := passed[e.claim.ID]
		switch {
		case e.claim.Text == "" && r.table != nil: // A person asked for the change that made it pointless.
			r.drop(e.target)
		case e.claim.Text == "":
			// No check can vouch for a deletion, and it takes with it the sentences that lean on the claim. So news deletes nothing.
			r.quoteAgainst(e.target, e.news)
			r.markIfUnchanged(r.report, e.target.ID, suspicion{Lost: doubted[e.target.ID].Lost, Passages: e.news})
		case !stands:
			failed.add(e.claim.ID, suspicion{Lost: doubted[e.claim.ID].Lost, Passages: e.news})
		case e.adds():
			r.add(e.target, claim)
		default:
			r.replace(e.target, claim)
		}
	}
	return failed, r.retitle(ctx, proposed.headings)
}

// quoteAgainst notes the passages that speak against a claim, so that people can see why it was marked.
func (r *reviser) quoteAgainst(claim check.Claim, passages []evidence.Passage) {
	r.against[claim.ID] = lo.Map(passages, func(p evidence.Passage, _ int) check.Quote {
		// In an edited passage, the sentence nearest to the claim may be the old one that it was written from.
		gained := r.Memory.Seen.Unseen(p)
		if len(gained) > 0 && len(gained) < len(evidence.Sentences(p.Text)) {
			return check.QuoteFor(strings.Join(gained, " "), p)
		}
		return check.QuoteFor(claim.Text, p)
	})
	r.report.Sources = r.report.Sources.With(passages)
}

// markIfUnchanged marks a claim that is in doubt, unless it has been given other words or quotes since before.
func (r *reviser) markIfUnchanged(before research.Report, id string, s suspicion) {
	old, _ := lo.Find(before.Claims(), func(c check.Claim) bool { return c.ID == id })
	r.report = r.report.Mapped(func(c check.Claim) check.Claim {
		if c.ID != id || c.Text != old.Text || !slices.Equal(c.Quotes, old.Quotes) {
			return c
		}
		c.Doubt = lo.Ternary(s.Lost, check.Withdrawn, check.Disputed)
		if !s.Lost {
			r.quoteAgainst(c, s.Passages)
		}
		return c
	})
}

// leftBehind returns the claims that rest on one which changed or was spoken against, and which the writer
// either was not asked about or left with the old figure.
func (r *reviser) leftBehind(before research.Report, shown map[string]bool) suspects {
	now := lo.KeyBy(r.report.Claims(), func(c check.Claim) string { return c.ID })
	left := suspects{}
	for _, old := range before.Claims() {
		standing := now[old.ID].Text
		if now[old.ID].Doubt != old.Doubt && standing == old.Text && lo.HasKey(r.against, old.ID) {
			standing = ""
		}
		if standing == old.Text {
			continue
		}
		corrected := figures.Claimed(old.Text).Without(figures.Of(standing))
		corrections := check.Cited([]check.Claim{now[old.ID], {Quotes: r.against[old.ID]}}, r.read)
		for _, claim := range restingOn(before.Claims(), []string{old.ID}) {
			stale := len(corrected.Without(figures.Of(claim.Text))) < len(corrected)
			if now[claim.ID].Text == claim.Text && now[claim.ID].Doubt == claim.Doubt && (stale || !shown[claim.ID]) {
				left.add(claim.ID, suspicion{Stale: stale, Passages: corrections})
			}
		}
	}
	return left
}

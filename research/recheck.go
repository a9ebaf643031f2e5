package research

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"dossier/research/check"
	"dossier/research/evidence"
)

// successors is how many passages of a changed source may have taken a lost quote's place.
const successors = 2

// challenge looks again at claims that somebody doubts: at their sources as they are today, and at a new search.
func (j *job) challenge(ctx context.Context, scope, message, query string, doubted []spot) (edit, error) {
	report := j.record().Report
	// The summary may restate a doubted sentence, and must not be left wrong.
	doubted = slices.DeleteFunc(report.spots(), func(at spot) bool {
		return !slices.ContainsFunc(doubted, func(d spot) bool {
			return d.section == at.section && d.block == at.block && d.index == at.index || !at.isCell() && check.Repeats(d.claim, at.claim)
		})
	})
	var (
		found Results
		today rereading
	)
	err := together(
		func() (err error) {
			found, err = j.seek(ctx, lookup{queries: []string{query}, scope: scope, fresh: true}, message)
			return err
		},
		func() (err error) {
			today, err = j.reread(ctx, scope, doubted)
			return err
		})
	if err != nil {
		return edit{}, err
	}
	return j.recheckAll(ctx, scope, doubted, message, func(at spot) []evidence.Passage {
		return distinct(append(j.standing(at.claim, today), first(found.Passages, rulePassages-2)...))
	})
}

// A rereading maps each quote that is no longer in its source to the passages that may have replaced it.
type rereading map[string][]evidence.Passage

func quoteKey(q check.Quote) string { return evidence.Hash(q.Source, q.Text) }

func (r rereading) lost(q check.Quote) bool {
	_, lost := r[quoteKey(q)]
	return lost
}

// reread fetches the sources of some claims again. One that is out of reach is a gap, and retracts nothing.
func (j *job) reread(ctx context.Context, scope string, spots []spot) (rereading, error) {
	type result struct {
		Lost rereading `json:"lost,omitempty"`
		Gaps []Gap     `json:"gaps,omitempty"`
	}
	var claims []check.Claim
	for _, at := range spots {
		claims = append(claims, at.claim)
	}
	sources := slices.DeleteFunc(j.number(nil, claims...), func(s evidence.Source) bool { return s.Provider == attachmentProvider })
	results, err := each(sources, func(_ int, source evidence.Source) (result, error) {
		return step(ctx, j, scope+source.ID()+"/reread", func(ctx context.Context) (result, error) {
			doc, err := j.config.Library.Reread(ctx, source)
			if err != nil && !errors.Is(err, ErrGone) {
				return result{Gaps: []Gap{{Kind: GapUnreadable, Subject: source.Title, Detail: ProblemOf(err).Detail}}}, ctx.Err()
			}
			return result{Lost: lostQuotes(source, doc, claims)}, nil
		})
	})
	all := rereading{}
	for _, r := range results {
		j.lack(r.Gaps...)
		for key, passages := range r.Lost {
			all[key] = passages
			j.stock(passages)
		}
	}
	return all, err
}

func lostQuotes(source evidence.Source, doc evidence.Document, claims []check.Claim) rereading {
	// Whoever read it this time, it is the source that has a number in the report.
	doc.Source.URL, doc.Source.Provider, doc.Source.Private = source.URL, source.Provider, source.Private
	lost, id, text := rereading{}, source.ID(), doc.Text()
	var pool *evidence.Pool
	for _, claim := range claims {
		for _, q := range claim.Quotes {
			if q.Source != id || check.Stands(q.Text, text) {
				continue
			}
			if pool == nil {
				pool = evidence.NewPool(doc.Passages()...)
			}
			lost[quoteKey(q)] = passagesOf(pool.Search(q.Text, successors))
		}
	}
	return lost
}

// standing returns a claim's passages as they are today.
func (j *job) standing(claim check.Claim, today rereading) (passages []evidence.Passage) {
	for _, q := range claim.Quotes {
		if today.lost(q) {
			passages = append(passages, today[quoteKey(q)]...)
		} else {
			passages = append(passages, j.citedBy([]check.Claim{{Quotes: []check.Quote{q}}})...)
		}
	}
	return distinct(passages)
}

// recheckAll rules on claims side by side, and revises the report to match.
func (j *job) recheckAll(ctx context.Context, scope string, spots []spot, doubt string, evidenceFor func(spot) []evidence.Passage) (edit, error) {
	revisions, err := each(spots, func(_ int, at spot) (revision, error) {
		claim, err := j.recheck(ctx, fmt.Sprintf("%sclaim/%s/%d/%d", scope, at.section, at.block, at.index), at, doubt, evidenceFor(at))
		return revision{at, claim}, err
	})
	if err != nil {
		return edit{}, err
	}
	before := j.record().Report
	e := edit{report: before.revised(revisions)}
	e.patch.Claims = accountOf(revisions, before, e.report)
	for _, rev := range revisions {
		if rev.claim.Text != rev.at.claim.Text {
			e.retired = append(e.retired, except(j.citedBy([]check.Claim{rev.at.claim}), j.citedBy([]check.Claim{rev.claim}))...)
			if rev.claim.Text != "" {
				e.report.Tally.Repaired++
			}
		}
	}
	e.report.Tally.Removed += len(before.Claims()) - len(e.report.Claims())
	e.report = e.report.revised(j.detach(e.report, e.retired))
	return e, nil
}

// accountOf says what became of each claim. A fact that the summary restates is told once.
func accountOf(revisions []revision, before, after Report) (changes []ClaimChange) {
	tell := func(change ClaimChange) {
		if !slices.ContainsFunc(changes, func(c ClaimChange) bool { return c.Change == change.Change && check.Repeats(c.Before, change.Before) }) {
			changes = append(changes, change)
		}
	}
	for _, rev := range revisions {
		switch rev.claim.Text {
		case "":
			tell(ClaimChange{Change: Removed, Before: rev.at.claim})
		case rev.at.claim.Text:
			tell(ClaimChange{Change: Upheld, Before: rev.claim})
		default:
			tell(ClaimChange{Change: Changed, Before: rev.at.claim, After: rev.claim})
		}
	}
	// A sentence that leaned on a removed one goes with it, or loses its "However".
	left := after.Claims()
	for _, old := range before.Claims() {
		revised := slices.ContainsFunc(revisions, func(rev revision) bool { return rev.at.claim.Text == old.Text })
		if !revised && !slices.ContainsFunc(left, func(c check.Claim) bool { return slices.Equal(c.Quotes, old.Quotes) }) {
			tell(ClaimChange{Change: Removed, Before: old})
		}
	}
	return changes
}

// detach makes each quote that still stands in a retired passage a passage of its own, so that nothing leads back to the rest.
func (j *job) detach(report Report, retired []evidence.Passage) (revisions []revision) {
	for _, at := range report.spots() {
		claim := check.Claim{Text: at.claim.Text, Quotes: slices.Clone(at.claim.Quotes)}
		for i, q := range claim.Quotes {
			if k := slices.IndexFunc(retired, func(p evidence.Passage) bool { return p.ID == q.Passage }); k >= 0 && retired[k].Text != q.Text {
				p := narrowed(retired[k], q)
				j.pool.Add(p)
				claim.Quotes[i].Passage = p.ID
			}
		}
		if !slices.Equal(claim.Quotes, at.claim.Quotes) {
			revisions = append(revisions, revision{at, claim})
		}
	}
	return revisions
}

// recheck returns the claim as the passages now have it, which is empty if they do not have it at all.
func (j *job) recheck(ctx context.Context, key string, at spot, doubt string, passages []evidence.Passage) (check.Claim, error) {
	r, err := j.askRuling(ctx, key, RuleTask{Claim: at.statement(), Doubt: doubt, Passages: passages})
	if err != nil {
		return check.Claim{}, err
	}
	// A claim that passed the check stands with its quotes, until something contradicts it.
	if quotesStand := len(except(j.citedBy([]check.Claim{at.claim}), passages)) == 0; quotesStand && r.Ruling != Contradicted {
		return at.claim, nil
	}
	if r.Ruling == Unsupported {
		return check.Claim{}, nil
	}
	// Where there is no correction to take, the check's own repair makes one.
	candidate := check.Claim{Text: at.claim.Text, Quotes: quotesFor(at.claim.Text, r.Deciding)}
	if r.Ruling == Contradicted && len(r.Correction) > 0 && !at.isCell() {
		candidate = r.Correction[0]
	}
	text, err := j.verify(ctx, key, draft{Blocks: at.alone(candidate), Shown: r.Deciding})
	return append(claimsOf(text.blocks), check.Claim{})[0], err
}

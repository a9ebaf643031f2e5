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
			j.admit(passages)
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
	e := edit{report: j.record().Report.revised(revisions)}
	for _, rev := range revisions {
		change := ClaimChange{Change: Changed, Before: rev.at.claim, After: rev.claim}
		switch rev.claim.Text {
		case "":
			change.Change = Removed
		case rev.at.claim.Text:
			change = ClaimChange{Change: Upheld, Before: rev.claim}
		}
		// A fact that the summary restates is told once.
		if !slices.ContainsFunc(e.patch.Claims, func(c ClaimChange) bool { return c.Change == change.Change && check.Repeats(c.Before, change.Before) }) {
			e.patch.Claims = append(e.patch.Claims, change)
		}
	}
	return e, nil
}

// recheck returns the claim as the passages now have it, which is empty if they do not have it at all.
func (j *job) recheck(ctx context.Context, key string, at spot, doubt string, passages []evidence.Passage) (check.Claim, error) {
	r, err := j.ruling(ctx, key, RuleTask{Claim: at.statement(), Doubt: doubt, Passages: passages})
	if err != nil || r.Ruling == Unsupported {
		return check.Claim{}, err
	}
	quotesStand := len(except(j.citedBy([]check.Claim{at.claim}), passages)) == 0
	if r.Ruling == Supported && quotesStand {
		return at.claim, nil
	}
	// Where there is no correction to take, the check's own repair makes one.
	candidate := check.Claim{Text: at.claim.Text, Quotes: quotesFor(at.claim.Text, r.Deciding)}
	if r.Ruling == Contradicted && len(r.Correction) > 0 && !at.isCell() {
		candidate = r.Correction[0]
	}
	text, err := j.verify(ctx, key, draft{Blocks: at.alone(candidate), Shown: r.Deciding})
	return append(claimsOf(text.blocks), check.Claim{})[0], err
}

package research

import (
	"context"

	"dossier/research/check"
	"dossier/research/evidence"
)

const rulePassages = 8

// checkClaim is the whole of a KindCheck run. If the claim's own words find nothing decisive, related searches get a turn.
func (j *job) checkClaim(ctx context.Context) error {
	ctx = spending(ctx, draftShare)
	claim := j.record().Request.Topic
	found, err := j.survey(ctx, clean)
	if err != nil {
		return err
	}
	read := first(found.Passages, rulePassages)
	verdict, err := j.verdict(ctx, "claim/1", claim, read)
	if err == nil && verdict.Ruling == Unsupported {
		if found, err = j.surveyRelated(ctx); err == nil {
			verdict, err = j.verdict(ctx, "claim/2", claim, first(except(found.Passages, read), rulePassages))
		}
	}
	if err != nil {
		return err
	}
	cited := check.Claim{Quotes: verdict.Quotes}
	verdict.Sources, verdict.Gaps = j.number(nil, cited), j.takeGaps()
	return j.update(func(r *record) {
		r.Verdict = &verdict
		r.conclude(j.readBooks().Usage)
	}, cited)
}

// verdict calls a claim supported only if it would pass in a report.
func (j *job) verdict(ctx context.Context, key, claim string, passages []evidence.Passage) (Verdict, error) {
	r, err := j.askRuling(ctx, key, RuleTask{Claim: claim, Passages: passages})
	if err != nil || r.Ruling == Unsupported {
		return Verdict{Ruling: Unsupported}, err
	}
	verdict := Verdict{Ruling: r.Ruling, Quotes: quotesFor(claim, r.Deciding)}
	if r.Ruling == Contradicted {
		return verdict, nil
	}
	sound, err := j.confirm(ctx, key, "", check.Claim{Text: claim, Quotes: verdict.Quotes})
	if !sound {
		verdict.Ruling = Unsupported // the quotes stay, as the nearest thing found
	}
	return verdict, err
}

// A ruling is Ruled with its labels resolved.
type ruling struct {
	Ruling     Ruling             `json:"ruling"`
	Deciding   []evidence.Passage `json:"deciding,omitempty"`
	Correction []check.Claim      `json:"correction,omitempty"`
}

// askRuling gives Unsupported unless it names a passage.
func (j *job) askRuling(ctx context.Context, key string, task RuleTask) (ruling, error) {
	if len(task.Passages) == 0 {
		return ruling{Ruling: Unsupported}, nil
	}
	task.Brief = j.brief()
	r, err := step(ctx, j, key+"/rule", func(ctx context.Context) (ruling, error) {
		ruled, err := j.config.Author.Rule(ctx, task)
		r := ruling{ruled.Ruling, pick(task.Passages, ruled.Passages), claimsOf(check.Parse(ruled.Correction, task.Passages))}
		if r.Deciding = distinct(append(r.Deciding, j.citedBy(r.Correction)...)); len(r.Deciding) == 0 {
			r.Ruling = Unsupported
		}
		return r, err
	})
	j.stock(r.Deciding)
	return r, err
}

func quotesFor(claim string, passages []evidence.Passage) (quotes []check.Quote) {
	for _, p := range passages {
		quotes = append(quotes, check.QuoteFor(claim, p))
	}
	return quotes
}

package investigate

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
	"dossier/research/judge"
	"dossier/research/stage"
)

// RulePassages is how many passages a claim is held against at a time.
const RulePassages = 16

// Verdict rules on the claim that is the Brief's topic. If its own words find nothing decisive, two interviewers, one of
// them a sceptic, search in theirs. It also returns the passages that the verdict quotes.
func (in Investigator) Verdict(ctx context.Context) (research.Verdict, []evidence.Passage, error) {
	ctx = research.Spending(ctx, research.ForDrafts)
	survey, err := Survey(ctx, in.Sources, in.Brief.Topic)
	if err != nil {
		return research.Verdict{}, nil, err
	}
	in.Kit.Gaps.Add(survey.Gaps...)
	read := lo.Take(survey.Passages, RulePassages)
	verdict, err := in.verdictFrom(ctx, read)
	if err == nil && verdict.Ruling == research.Unsupported {
		in.Effort.Perspectives = 2
		in.Effort.Turns = 1
		var notebook Notebook
		notebook, err = in.fill(ctx, research.Outline{})
		if more := evidence.Except(notebook.Excerpts.Ranked(), read); err == nil && len(more) > 0 {
			read = evidence.Distinct(lo.Take(more, RulePassages), read)
			verdict, err = in.verdictFrom(ctx, read)
		}
	}
	quoted := check.Cited([]check.Claim{{Quotes: verdict.Quotes}}, read)
	verdict.Sources = verdict.Sources.With(quoted)
	verdict.Gaps = in.Kit.Gaps.List()
	return verdict, quoted, err
}

func (in Investigator) verdictFrom(ctx context.Context, passages []evidence.Passage) (research.Verdict, error) {
	claim := in.Brief.Topic
	decision, err := Decide(ctx, in.Kit, Doubt{Brief: in.Brief, Claim: claim, Passages: passages})
	return research.Verdict{Ruling: decision.Ruling, Quotes: check.QuotesFor(claim, decision.Passages)}, err
}

// Decide is Rule for somebody else's claim, which it calls supported only if it would pass in a report.
func Decide(ctx context.Context, kit stage.Kit, d Doubt) (Decision, error) {
	decision, err := Rule(ctx, kit, d)
	if err != nil || decision.Ruling != research.Supported {
		return decision, err
	}
	fact := check.Claim{Kind: check.Fact, Text: d.Claim, Quotes: check.QuotesFor(d.Claim, decision.Passages)}
	_, sound, err := check.Confirm(ctx, judge.Judge{Kit: kit}, fact, "", check.NewGrounds(d.Passages, ""))
	if !sound {
		decision.Ruling = research.Unsupported // the passages stay, as the nearest thing found
	}
	return decision, err
}

// A Doubt is one claim, and the passages to hold it against.
type Doubt struct {
	stage.Brief
	Claim string
	// Reason is why somebody questions the claim, if anybody does.
	Reason   string
	Passages []evidence.Passage
}

// A Decision is a ruling with the passages that decide it. Where passages disagree, the newer prevails.
type Decision struct {
	Ruling   research.Ruling
	Passages []evidence.Passage
	// Correction is, for a contradicted claim, the same sentence put right. It is not checked yet, and may be empty.
	Correction check.Claim
}

type ruleReply struct {
	Reason     string   `json:"reason" jsonschema:"at most 20 words"`
	Sources    []string `json:"sources"`
	Ruling     string   `json:"ruling" enum:"supported,contradicted,unsupported"`
	Correction string   `json:"correction"`
}

func (r ruleReply) ruling() research.Ruling { return research.Ruling(stage.Choice(r.Ruling)) }

var ruleTask = stage.Task[Doubt, ruleReply]{
	Name: "rule", Uncut: true,
	Room:  func(d Doubt) int { return stage.RoomFor(d.Language, 100) },
	Items: func(d Doubt) int { return len(d.Passages) },
	Keep: func(d Doubt, n int) Doubt {
		d.Passages = lo.Take(d.Passages, n)
		return d
	},
	Usable: func(_ Doubt, r ruleReply) bool {
		return slices.Contains([]research.Ruling{research.Supported, research.Contradicted, research.Unsupported}, r.ruling())
	},
}

// Rule says what passages make of a claim. A ruling that names no passage is Unsupported.
func Rule(ctx context.Context, kit stage.Kit, d Doubt) (Decision, error) {
	unsupported := Decision{Ruling: research.Unsupported}
	if len(d.Passages) == 0 {
		return unsupported, nil
	}
	reply, err := ruleTask.Ask(ctx, kit, d)
	numbers := lo.Map(reply.Sources, func(label string, _ int) int {
		n, _ := strconv.Atoi(strings.Trim(label, "[]Ss ")) // 0 names no passage
		return n
	})
	decision := Decision{Ruling: reply.ruling(), Passages: evidence.Distinct(stage.Pick(d.Passages, numbers))}
	if err != nil || decision.Ruling == research.Unsupported || len(decision.Passages) == 0 {
		return unsupported, err
	}
	if decision.Ruling == research.Contradicted {
		decision.Correction = lo.FirstOrEmpty(check.Claims(check.Parse(reply.Correction, d.Passages)))
		decision.Passages = evidence.Distinct(decision.Passages, check.Cited([]check.Claim{decision.Correction}, d.Passages))
	}
	return decision, nil
}

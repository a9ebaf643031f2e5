// Package judge is the model's half of the check: it judges claims, and repairs those that fail.
package judge

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"slices"
	"strings"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
	"dossier/research/stage"
)

//go:embed prompts
var files embed.FS

// Prompts are this stage's templates.
var Prompts = research.Prompts{Files: files, Data: map[string]any{"judge": hearing{}, "repair": check.RepairTask{}}}

// maxStatements is more than a part of a report holds. A judge that is shown many more grows careless.
const maxStatements = 30

// A Judge is a check.Judge whose calls are stored steps.
type Judge struct {
	Kit stage.Kit
	// NoRepair lets flawed claims go without a second try.
	NoRepair bool
}

// hearing is what the judge is shown.
type hearing struct {
	Passages []evidence.Passage
	Said     string
	Standing []string
	Claims   []labelledClaim
}

type labelledClaim struct {
	Kind         check.ClaimKind
	Text, Before string
}

// judgement lists what passes as well as what fails, so that whatever the model overlooks fails.
type judgement struct {
	Faults []struct {
		ID  int    `json:"id"`
		Why string `json:"why" jsonschema:"at most 12 words"`
	} `json:"faults"`
	Supported []int `json:"supported"`
}

var judgeTask = stage.Task[hearing, judgement]{
	Name: "judge", Uncut: true,
	Room: func(h hearing) int { return 100 + 35*len(h.Claims) },
	// A number that is no claim's shows that the model counts in some other way.
	Usable: func(h hearing, j judgement) bool {
		return !slices.ContainsFunc(j.Supported, func(n int) bool { return n < 1 || n > len(h.Claims) })
	},
}

const overlooked = "its sources do not support it"

// Judge implements check.Judge. It halves a hearing that is too large, since a claim or its evidence is never shortened.
func (j Judge) Judge(ctx context.Context, h check.Hearing) ([]string, error) {
	count := len(h.Statements)
	if count <= maxStatements {
		reply, err := judgeTask.Ask(research.Spending(ctx, research.ForChecks), j.Kit, hearingOf(h))
		switch {
		case !errors.Is(err, research.ErrTooLarge):
			return reply.objections(count), err
		case count == 1:
			return []string{"it cites more than can be checked"}, nil
		}
	}
	halves, err := stage.Each(lo.Chunk(h.Statements, (count+1)/2), func(_ int, half []check.Statement) ([]string, error) {
		return j.Judge(ctx, check.Hearing{Statements: half, Said: h.Said})
	})
	return slices.Concat(halves...), err
}

func hearingOf(h check.Hearing) hearing {
	var cited []evidence.Passage
	for _, s := range h.Statements {
		cited = append(cited, s.Evidence...)
	}
	shown := hearing{Passages: stage.Arrange(append(cited, h.Background...)).Passages, Said: h.Said, Standing: h.Standing}
	for _, s := range h.Statements {
		claim := check.Claim{Kind: s.Kind, Text: s.Text, Formulas: s.Formulas, Assumed: s.Assumed}
		for _, p := range s.Evidence {
			claim.Quotes = append(claim.Quotes, check.WholeQuote(p))
		}
		shown.Claims = append(shown.Claims, labelledClaim{s.Kind, check.Labelled(claim, shown.Passages), s.Before})
	}
	return shown
}

func (j judgement) objections(count int) []string {
	objections := slices.Repeat([]string{overlooked}, count)
	for _, n := range j.Supported {
		objections[n-1] = ""
	}
	for _, fault := range j.Faults {
		if fault.ID >= 1 && fault.ID <= count {
			objections[fault.ID-1] = cmp.Or(strings.TrimSpace(fault.Why), overlooked)
		}
	}
	return objections
}

type repairs struct {
	Repairs []struct {
		ID   int    `json:"id"`
		Text string `json:"text"`
	} `json:"repairs"`
}

var repairTask = stage.Task[check.RepairTask, repairs]{
	Name: "repair", Writer: true,
	Room: func(t check.RepairTask) int {
		return 100 + lo.SumBy(t.Claims, func(c check.FlawedClaim) int { return 40 + 2*evidence.EstimateTokens(c.Text) })
	},
	Items: func(t check.RepairTask) int { return len(t.Passages) },
	Keep: func(t check.RepairTask, n int) check.RepairTask {
		t.Passages = lo.Take(t.Passages, n)
		return t
	},
}

// Repair implements check.Judge. It gives up rather than fail: the flawed claims go, and those that passed stay.
func (j Judge) Repair(ctx context.Context, task check.RepairTask) ([]string, error) {
	replacements := make([]string, len(task.Claims))
	if j.NoRepair {
		return replacements, nil
	}
	reply, err := repairTask.Ask(research.Spending(ctx, research.ForRepairs), j.Kit, task)
	for _, repair := range reply.Repairs {
		if repair.ID >= 1 && repair.ID <= len(replacements) {
			replacements[repair.ID-1] = strings.TrimSpace(repair.Text)
		}
	}
	return replacements, j.Kit.Gaps.IgnoreSoft(err)
}

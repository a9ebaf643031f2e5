package llm

import (
	"context"
	"errors"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"dossier/research/check"
	"dossier/research/evidence"
)

// maxStatements is more than a subsection holds. A judge that is shown many more grows careless.
const maxStatements = 24

type judgeData struct {
	Passages []evidence.Passage // each distinct quote, once
	Claims   []judgedClaim
}

type judgedClaim struct{ Text, Before, Labels string }

// judgeReply lists what passes, so that whatever the model overlooks fails.
type judgeReply struct {
	Supported []int `json:"supported"`
}

// Judge implements [check.Judge].
func (a *Author) Judge(ctx context.Context, statements []check.Statement) ([]bool, error) {
	verdicts := make([]bool, len(statements))
	if err := a.judge(ctx, statements, verdicts); err != nil {
		return nil, err
	}
	return verdicts, nil
}

// judge fills in verdicts, halving a batch that is too large. A claim is never shortened.
func (a *Author) judge(ctx context.Context, statements []check.Statement, verdicts []bool) error {
	if len(statements) == 0 {
		return nil
	}
	if len(statements) <= maxStatements {
		j := job{name: "judge", model: a.fast, room: 60 + 5*len(statements), uncut: true, data: whole(judgeDataFor(statements))}
		if s := statements[0]; len(statements) == 1 {
			j.items = len(s.Evidence)
			j.data = func(keep int) any {
				return judgeDataFor([]check.Statement{{Text: s.Text, Before: s.Before, Evidence: first(s.Evidence, keep)}})
			}
		}
		// A number that is no claim's shows that the model counts in some other way.
		r, err := call(ctx, a, j, func(r judgeReply) bool {
			return !slices.ContainsFunc(r.Supported, func(n int) bool { return n < 1 || n > len(statements) })
		})
		for _, n := range r.Supported {
			verdicts[n-1] = len(statements[n-1].Evidence) > 0
		}
		if !errors.Is(err, errNoFit) {
			return err
		}
		if len(statements) == 1 {
			return nil // what cannot be judged does not pass
		}
	}
	half := len(statements) / 2
	g, ctx := errgroup.WithContext(ctx)
	g.Go(func() error { return a.judge(ctx, statements[:half], verdicts[:half]) })
	g.Go(func() error { return a.judge(ctx, statements[half:], verdicts[half:]) })
	return g.Wait()
}

func judgeDataFor(statements []check.Statement) (data judgeData) {
	for _, s := range statements {
		claim := judgedClaim{Text: s.Text, Before: s.Before}
		for _, quote := range s.Evidence {
			i := slices.IndexFunc(data.Passages, func(p evidence.Passage) bool { return p.Text == quote.Text && p.Source == quote.Source })
			if i < 0 {
				i, data.Passages = len(data.Passages), append(data.Passages, quote)
			}
			claim.Labels += "[" + check.Label(i) + "]"
		}
		data.Claims = append(data.Claims, claim)
	}
	return data
}

type repairReply struct {
	Repairs []struct {
		ID   int    `json:"id"`
		Text string `json:"text"`
	} `json:"repairs"`
}

// Repair implements [check.Judge].
func (a *Author) Repair(ctx context.Context, t check.RepairTask) ([]string, error) {
	if len(t.Flaws) == 0 {
		return nil, nil
	}
	room := 100
	for _, flaw := range t.Flaws {
		room += 30 + 2*evidence.EstimateTokens(flaw.Text)
	}
	r, err := call[repairReply](ctx, a, job{
		name: "repair", model: a.writer, room: room, items: len(t.Passages),
		data: func(keep int) any { return check.RepairTask{Flaws: t.Flaws, Passages: first(t.Passages, keep)} },
	}, nil)
	if err != nil {
		return nil, err
	}
	repairs := make([]string, len(t.Flaws))
	for _, repair := range r.Repairs {
		if repair.ID >= 1 && repair.ID <= len(repairs) {
			repairs[repair.ID-1] = strings.TrimSpace(repair.Text)
		}
	}
	return repairs, nil
}

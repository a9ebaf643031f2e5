package main

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
	"dossier/research/journal"
	"dossier/research/judge"
	"dossier/research/stage"
)

type supportCmd struct {
	Files []string `arg:"" help:"JSON Lines of {id, claim, evidence, supported}, and optionally context."`
	Shown uint     `default:"12" help:"How many of the evidence's best passages the claim may rest on."`
}

type pair struct {
	ID, Claim, Evidence string
	// Context is what the claim's "it" or "she" may refer to. It is not evidence.
	Context   string
	Supported *bool
}

func (p pair) id() string { return p.ID }

func (p pair) missing() string {
	switch {
	case p.Claim == "":
		return "claim"
	case p.Supported == nil:
		return "supported"
	}
	return ""
}

type verdict struct {
	Claim     string `json:"claim"`
	Supported bool   `json:"supported"` // the label
	// Flag is what code alone finds, given the whole evidence.
	Flag check.Fault `json:"flag,omitempty"`
	// Absent lists a flagged claim's numbers whose digits are nowhere in the evidence.
	Absent []string `json:"absent,omitempty"`
	// Fault is why the whole check refused the claim, and Quotes what it rested on.
	Passed bool        `json:"passed"`
	Fault  check.Fault `json:"fault,omitempty"`
	Quotes []string    `json:"quotes,omitempty"`
}

func (c supportCmd) Run(s *session) error {
	model, err := s.OpenModel(nil, s.log)
	if err != nil {
		return err
	}
	measures := []measure[verdict]{
		flagged("supported claims flagged by code", func(verdict) bool { return true }),
		flagged("  with digits that the evidence lacks", func(v verdict) bool { return len(v.Absent) > 0 }),
		flagged("  for any other reason", func(v verdict) bool { return len(v.Absent) == 0 }),
	}
	if s.HasModel() {
		measures = append(measures, recallOf("supported claims passed", true), recallOf("other claims refused", false), balancedAccuracy)
	} else {
		fmt.Fprintln(s.notes, "No model is set, so only the mechanical check is scored.")
	}
	var sets []set[pair, verdict]
	for _, path := range c.Files {
		pairs, err := load[pair](path)
		if err != nil {
			return err
		}
		sets = append(sets, set[pair, verdict]{nameOf(path), pairs, func(p pair) (verdict, error) {
			v := verdict{Claim: p.Claim, Supported: *p.Supported, Flag: check.Mechanical(p.Claim, p.Evidence)}
			if v.Flag == check.Figure {
				v.Absent = absentNumbers(p.Claim, p.Evidence)
			}
			if !s.HasModel() {
				return v, nil
			}
			err := v.verify(s.ctx, judge.Judge{Kit: stage.Kit{Model: model, Journal: unstored{}}}, p.Context, bestPassages(p, int(c.Shown)))
			return v, err
		}})
	}
	return evaluate(s, sets, measures)
}

// bestPassages cuts the evidence as a page is cut, and ranks it as a writer's passages are.
func bestPassages(p pair, limit int) (best []evidence.Passage) {
	document := evidence.Document{Source: evidence.Source{URL: p.ID}}
	for line := range strings.Lines(p.Evidence) {
		document.Blocks = append(document.Blocks, evidence.Block{Text: strings.TrimSpace(line)})
	}
	passages := document.Passages()
	if len(passages) <= limit {
		return passages
	}
	for _, hit := range evidence.NewPool(passages...).Search(p.Claim, limit) {
		best = append(best, hit.Passage)
	}
	return best
}

// verify runs the product's check on the claim, as if its writer had cited all that it was shown.
func (v *verdict) verify(ctx context.Context, judge check.Judge, before string, shown []evidence.Passage) error {
	claim := check.Claim{Kind: check.Fact, Text: v.Claim}
	for _, p := range shown {
		claim.Quotes = append(claim.Quotes, check.Quote{Passage: p.ID, Source: p.Source.ID()})
	}
	blocks := []check.Block{{Kind: check.Paragraph, Claims: []check.Claim{claim}}}
	kept, _, err := check.Verify(ctx, observer{judge, before, v}, blocks, check.NewGrounds(shown, ""))
	v.Passed = len(kept) > 0
	return err
}

// unstored is the journal of a judge that works outside any run. It only takes steps, and keeps none.
type unstored struct{ research.Journal }

func (unstored) Step(ctx context.Context, _ string, _ any, do func(context.Context) (any, error)) ([]byte, error) {
	result, err := do(ctx)
	return journal.Encode(result), err
}

// An observer notes what the check does, and repairs nothing: the label is about the claim as it stands.
type observer struct {
	judge   check.Judge
	before  string
	verdict *verdict
}

func (o observer) Judge(ctx context.Context, hearing check.Hearing) ([]string, error) {
	for _, p := range hearing.Statements[0].Evidence {
		o.verdict.Quotes = append(o.verdict.Quotes, p.Text)
	}
	hearing.Statements[0].Before = o.before
	return o.judge.Judge(ctx, hearing)
}

func (o observer) Repair(_ context.Context, task check.RepairTask) ([]string, error) {
	o.verdict.Fault = task.Claims[0].Fault
	return nil, nil
}

var number = regexp.MustCompile(`\d+(?:,\d{3})*(?:\.\d+)?`)

// absentNumbers is a second opinion on a flag, and so shares no code with the check.
func absentNumbers(claim, text string) []string {
	numbersOf := func(text string) (numbers []string) {
		for _, n := range number.FindAllString(norm.NFKC.String(text), -1) {
			numbers = append(numbers, strings.TrimLeft(strings.ReplaceAll(n, ",", ""), "0"))
		}
		return numbers
	}
	present := numbersOf(text)
	return slices.DeleteFunc(numbersOf(claim), func(n string) bool { return slices.Contains(present, n) })
}

// flagged measures the share of supported claims that code flags and that pass a test.
func flagged(name string, test func(verdict) bool) measure[verdict] {
	return measure[verdict]{name, func(outcomes []outcome[verdict]) string {
		supported := count(outcomes, func(o outcome[verdict]) bool { return o.Result.Supported })
		n := count(outcomes, func(o outcome[verdict]) bool {
			return o.Result.Supported && o.Result.Flag != check.Sound && test(o.Result)
		})
		return fmt.Sprintf("%s (%d/%d)", percent(float64(n), supported), n, supported)
	}}
}

// labelled counts the claims that have this label, and those of them that the check got right.
func labelled(outcomes []outcome[verdict], label bool) (right, all int) {
	right = count(outcomes, func(o outcome[verdict]) bool {
		return o.Result.Supported == label && o.Result.Passed == label && o.Error == ""
	})
	return right, count(outcomes, func(o outcome[verdict]) bool { return o.Result.Supported == label })
}

func recallOf(name string, label bool) measure[verdict] {
	return measure[verdict]{name, func(outcomes []outcome[verdict]) string {
		right, all := labelled(outcomes, label)
		return fmt.Sprintf("%s (%d/%d)", percent(float64(right), all), right, all)
	}}
}

// balancedAccuracy is the mean of the two recalls, put over a common denominator.
var balancedAccuracy = measure[verdict]{"balanced accuracy", func(outcomes []outcome[verdict]) string {
	passed, supported := labelled(outcomes, true)
	refused, others := labelled(outcomes, false)
	return percent(float64(passed*others+refused*supported), 2*supported*others)
}}

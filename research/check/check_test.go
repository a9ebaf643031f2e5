package check

import (
	"context"
	"fmt"
	"strings"

	"github.com/samber/lo"

	"dossier/research/evidence"
)

// passages makes one source of each text.
func passages(texts ...string) (shown []evidence.Passage) {
	for i, text := range texts {
		source := evidence.Source{URL: fmt.Sprintf("https://example.com/%d", i), Title: "Field notes"}
		shown = append(shown, evidence.Passage{ID: evidence.Hash(source.URL, text), Source: source, Text: text})
	}
	return shown
}

var tides = passages(
	"The Orlen barrage opened in 1966. It has 24 turbines. Fishing boats pass through a lock.",
	"Output at the Skarra array rose 12% in 2023. Seals avoid the rotors.",
	"The harbour museum displays carved figureheads. Entry is free on Sundays.",
	"鳴門の実証機は2021年に稼働した。出力は500キロワットである。",
)

// A scriptedJudge refuses statements that hold one of its words, and repairs from a table.
type scriptedJudge struct {
	refuses []string
	repairs map[string]string
	failAt  int // the call, from 1, that returns err
	err     error

	calls      []string
	statements []Statement
	flaws      []FlawedClaim
}

func (j *scriptedJudge) call(name string) error {
	if j.calls = append(j.calls, name); len(j.calls) == j.failAt {
		return j.err
	}
	return nil
}

func (j *scriptedJudge) Judge(_ context.Context, hearing Hearing) (objections []string, _ error) {
	j.statements = append(j.statements, hearing.Statements...)
	for _, s := range hearing.Statements {
		word, _ := lo.Find(j.refuses, func(word string) bool { return strings.Contains(s.Text, word) })
		objections = append(objections, word)
	}
	return objections, j.call("judge")
}

// Repair looks a claim up by its text. The table's labels are those of tides, and become those of the task.
func (j *scriptedJudge) Repair(_ context.Context, task RepairTask) (replies []string, _ error) {
	j.flaws = task.Claims
	var renamed []string
	for i, p := range tides {
		renamed = append(renamed, Label(i), Label(indexOf(citation(p), task.Passages)))
	}
	for _, flawed := range task.Claims {
		text := strings.TrimSpace(anyMark.ReplaceAllString(flawed.Text, ""))
		replies = append(replies, strings.NewReplacer(renamed...).Replace(j.repairs[text]))
	}
	return replies, j.call("repair")
}

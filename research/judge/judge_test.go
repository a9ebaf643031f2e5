package judge_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
	"dossier/research/judge"
	"dossier/research/stage/stagetest"
)

var (
	barrage = stagetest.Passage("Gull Bay barrage",
		"The Gull Bay barrage was designed by Ada Thorne. The barrage supplies 38% of the county's electricity.")
	school = stagetest.Passage("Wick School", "Wick School was founded in 1871 by ropemakers.")
)

func fact(text string, cited ...evidence.Passage) check.Statement {
	return check.Statement{Kind: check.Fact, Text: text, Evidence: cited}
}

func passes(objections []string) []bool {
	return lo.Map(objections, func(objection string, _ int) bool { return objection == "" })
}

func TestTheJudgeSeesEachPassageOnceAndPassesOnlyWhatItLists(t *testing.T) {
	kit, server := stagetest.Kit(t, judge.Prompts)
	hearing := check.Hearing{Statements: []check.Statement{
		fact("The barrage supplies 38% of the county's electricity.", barrage),
		fact("The barrage supplies 83% of the county's electricity.", barrage),
		fact(school.Text, barrage),
		fact(school.Text, school),
		fact("Tides are regular."),
	}}
	got, err := judge.Judge{Kit: kit}.Judge(t.Context(), hearing)
	if want := []bool{true, false, false, true, false}; err != nil || !slices.Equal(passes(got), want) {
		t.Errorf("Judge = %q, %v; want %v", got, err, want)
	}
	if n := strings.Count(server.Requests()[0].User, barrage.Text); n != 1 {
		t.Errorf("a passage is shown %d times", n)
	}

	server.Hook(stagetest.Replying(map[string]string{"judge": `{"faults":[{"id":2,"why":"it is 38%"}],"supported":[1,2]}`}))
	got, err = judge.Judge{Kit: kit}.Judge(t.Context(), hearing)
	if want := []bool{true, false, false, false, false}; err != nil || !slices.Equal(passes(got), want) || got[1] != "it is 38%" {
		t.Errorf("with one claim listed twice and three overlooked, Judge = %q, %v", got, err)
	}

	for _, reply := range []string{
		`All are supported.`, `{}`, `{"supported":[0,1]}`, `{"supported":[1,9]}`, `{"supported":true}`, `{"supported":[1,2`,
	} {
		server.Hook(stagetest.Replying(map[string]string{"judge": reply}))
		got, err := judge.Judge{Kit: kit}.Judge(t.Context(), hearing)
		if slices.Contains(got, "") || !research.HasCause(err, research.CauseBadReply) {
			t.Errorf("on %s, Judge = %q, %v; want a bad reply", reply, got, err)
		}
	}
}

func TestRepairsComeBackInTheirClaimsPlaces(t *testing.T) {
	kit, _ := stagetest.Kit(t, judge.Prompts)
	got, err := judge.Judge{Kit: kit}.Repair(t.Context(), check.RepairTask{
		Passages: []evidence.Passage{barrage, school},
		Claims: []check.FlawedClaim{
			{Text: "Seals avoid rotors.", Flaw: check.Flaw{Fault: check.Uncited}},
			{Text: "Wick School was founded in 1817.", Flaw: check.Flaw{Fault: check.Figure}},
		},
	})
	if want := []string{"", "Wick School was founded in 1871 by ropemakers [S2]."}; err != nil || !slices.Equal(got, want) {
		t.Errorf("Repair = %q, %v; want %q", got, err, want)
	}
}

func TestASmallWindowSplitsAHearingAndFailsOnlyWhatCannotBeShownWhole(t *testing.T) {
	var hearing check.Hearing
	var all []evidence.Passage
	for i := range 30 {
		sentence := fmt.Sprintf("第%d発電所は潮の満ち引きを利用して沿岸の町に電力を供給している。", i)
		all = append(all, stagetest.Passage(fmt.Sprint("発電所", i), strings.Repeat(sentence, 20)))
		hearing.Statements = append(hearing.Statements, fact(sentence, all[i]))
	}
	hearing.Statements[0].Evidence = all
	kit, server := stagetest.KitWithWindow(t, 4096, judge.Prompts)
	got, err := judge.Judge{Kit: kit}.Judge(t.Context(), hearing)
	if want := append([]bool{false}, slices.Repeat([]bool{true}, 29)...); err != nil || !slices.Equal(passes(got), want) {
		t.Errorf("Judge = %q, %v", got, err)
	}
	for _, r := range server.Requests() {
		if strings.Contains(r.User, "…") || strings.Contains(r.User, "第0発電所") {
			t.Fatalf("the judge was shown part of a claim's evidence:\n%s", r.User)
		}
	}
}

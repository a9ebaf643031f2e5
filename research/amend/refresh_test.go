package amend

import (
	"fmt"
	"slices"
	"testing"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
	"dossier/research/investigate"
	"dossier/research/judge"
	"dossier/research/llm/llmtest"
	"dossier/research/stage/stagetest"
)

func TestACalculationFollowsItsCorrectedPremiseOrIsMarked(t *testing.T) {
	const corrected = `{"sentence":%d,"action":"replace","text":%q,"against":[]}`
	old := stagetest.Passage("Price list", "A berth at Orlen costs 40 crowns a month.")
	newer := stagetest.Passage("New price list", "A berth at Orlen costs 55 crowns a month.")
	claims := check.NewGrounds([]evidence.Passage{old}, "").Sound(
		"A berth at Orlen costs 40 crowns a month [S1]. At 40 crowns, a year comes to 480 crowns [=S1; 40*12].")
	blocks := check.Identify([]check.Block{{Kind: check.Paragraph, Claims: claims}}, "a")
	before := research.Report{Sections: []research.Section{{ID: "a", Blocks: blocks}}}.Linked()

	for name, c := range map[string]struct {
		secondEdit, want string
		doubt            check.Doubt
	}{
		"worked out again": {fmt.Sprintf(corrected, 2, "A year comes to 660 crowns [=S1; 55*12]."), "A year comes to 660 crowns.", ""},
		"worked out wrong": {fmt.Sprintf(corrected, 2, "A year comes to 700 crowns [=S1; 55*12]."), claims[1].Text, check.Disputed},
		"overlooked twice": {"", claims[1].Text, check.Disputed},
	} {
		t.Run(name, func(t *testing.T) {
			kit, model := stagetest.Kit(t, Prompts, judge.Prompts)
			edits := []string{fmt.Sprintf(corrected, 1, "A berth at Orlen costs 55 crowns a month [S1]."), c.secondEdit}
			model.Hook(func(r llmtest.Request) (fault llmtest.Fault) {
				if r.Task == "revise" {
					reply := `{"edits":[` + edits[0] + `],"answer_changed":false,"meets_wish":false}`
					edits = edits[1:]
					fault.Edit = func(string) string { return reply }
				}
				return fault
			})
			r := refresher{Amender: Amender{Investigator: investigate.Investigator{Kit: kit, Brief: stagetest.Brief}}}
			r.report = before
			r.read = []evidence.Passage{old}
			fresh := []evidence.Passage{newer}
			outdated := suspects{before.Claims()[0].ID: {Outdated: true, Passages: fresh}}
			_, err := r.revise(t.Context(), suspects{}, news{bearing: fresh, outdated: outdated})
			after := r.report.Claims()
			if err != nil || !slices.Equal(check.Texts(after), []string{newer.Text, c.want}) || after[1].Doubt != c.doubt {
				t.Errorf("the report now has %+v, %v", after, err)
			}
		})
	}
}

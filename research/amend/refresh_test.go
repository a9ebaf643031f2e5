package amend

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
	"dossier/research/gather"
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
			r := reviser{Amender: Amender{Investigator: investigate.Investigator{Kit: kit, Brief: stagetest.Brief}}}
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

func TestAReportWithNoRecordOfItsSourcesGainsNoOldFactAsNews(t *testing.T) {
	const price = "A berth at Orlen costs 40 crowns a month."
	cited := stagetest.Page("Price list", price).Passages()
	claims := check.NewGrounds(cited, "").Sound(price + " [S1]")
	run := research.Run{Created: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)}
	run.Request.Topic = "berths"
	run.Report.Sections = []research.Section{{ID: "a", Blocks: check.Identify([]check.Block{{Kind: check.Paragraph, Claims: claims}}, "a")}}

	for name, c := range map[string]struct {
		date, outdates string
		callsWriter    bool
	}{
		"an undated fact":       {"", "", false},
		"a fact that is later":  {"2030-03-01", "", true},
		"an undated correction": {"", "1", true},
	} {
		t.Run(name, func(t *testing.T) {
			kit, model := stagetest.Kit(t, Prompts, judge.Prompts)
			model.Hook(stagetest.Replying(map[string]string{
				"weigh": `{"findings":[{"source":"S1","why":"It matters.","outdates":[` + c.outdates + `]}]}`,
			}))
			page := stagetest.Page("Price list", price, "A berth at Orlen has no power supply.")
			page.Source.Date = c.date
			library := &stagetest.Library{Pages: map[string]evidence.Document{page.Source.URL: page}}
			a := Amender{Run: run, Memory: research.Memory{Passages: cited}}
			a.Kit = kit
			a.Brief = stagetest.Brief
			a.Sources = gather.New(library).For(research.Assignment{Run: run, Journal: kit.Journal})

			outcome, err := a.conclude(a.refresh(t.Context(), ""))
			calledWriter := slices.ContainsFunc(model.Requests(), func(r llmtest.Request) bool { return r.Task == "revise" })
			if err != nil || calledWriter != c.callsWriter {
				t.Fatalf("called the writer: %v; %v", calledWriter, err)
			}
			a.Memory = outcome.Memory
			if !a.hasBaseline() {
				t.Error("the refresh left no record for the next one")
			}
		})
	}
}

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
			r := Amender{Investigator: investigate.Investigator{Kit: kit, Brief: stagetest.Brief}}.reviser()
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
			a := Amender{Run: run, Memory: research.Memory{Passages: cited, SeenInPart: true}}
			a.Kit = kit
			a.Brief = stagetest.Brief
			a.Sources = gather.New(library).For(research.Assignment{Run: run, Journal: kit.Journal})

			outcome, err := a.conclude(a.refresh(t.Context(), ""))
			calledWriter := slices.ContainsFunc(model.Requests(), func(r llmtest.Request) bool { return r.Task == "revise" })
			if err != nil || calledWriter != c.callsWriter {
				t.Fatalf("called the writer: %v; %v", calledWriter, err)
			}
			if outcome.Memory.SeenInPart || len(outcome.Memory.Seen.Unseen(page.Passages()[0])) > 0 {
				t.Error("the refresh left no record for the next one")
			}
		})
	}
}

func TestEachNewPassageIsQuotedOnceEvenIfOnlyReasoningCitesIt(t *testing.T) {
	old := stagetest.Passage("Price list", "A berth costs 40 crowns a month.")
	newer := stagetest.Passage("New price list", "A berth costs 55 crowns a month.")
	other := stagetest.Passage("Rules", "A boat needs a berth all year.")
	reportOn := func(price evidence.Passage, crowns int) research.Report {
		quotes := []check.Quote{check.WholeQuote(other), check.WholeQuote(price)}
		return research.Report{Sections: []research.Section{{ID: "a", Blocks: []check.Block{{Kind: check.Paragraph, Claims: []check.Claim{
			{ID: "year", Kind: check.Calculation, Text: fmt.Sprint("Your year comes to ", 12*crowns), Quotes: quotes},
			{ID: "month", Kind: check.Inference, Text: fmt.Sprint("Each month you pay ", crowns), Quotes: quotes[1:]},
		}}}}}}
	}
	r := Amender{}.reviser()
	r.read = []evidence.Passage{old, newer, other}
	r.report = reportOn(newer, 55)
	changes := r.account(reportOn(old, 40))
	now, was := changes[0].Quotes()
	if changes[0].After.ID != "month" || len(now) != 1 || now[0].Text != newer.Text || was[0].Text != old.Text || !changes[1].Follows {
		t.Errorf("the account is %+v", changes)
	}
}

func TestAReviserKnowsTheChangesThatStillStand(t *testing.T) {
	changed := func(text string, version int) research.Exchange {
		return research.Exchange{Text: text, Patch: &research.Patch{Version: version, Sections: []research.SectionChange{{ID: "a"}}}}
	}
	var a Amender
	a.Run.Exchanges = []research.Exchange{
		changed("we need SOC 2", 2), {Text: "why?"}, changed("we need Tokyo", 3), {Text: "undo", Patch: &research.Patch{Version: 4, Restored: 2}},
	}
	if got := a.reviser().Brief.Wishes; !slices.Equal(got, []string{"we need SOC 2"}) {
		t.Errorf("the wishes are %q", got)
	}
}

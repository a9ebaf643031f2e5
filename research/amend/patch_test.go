package amend

import (
	"strings"
	"testing"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/compose"
	"dossier/research/evidence"
	"dossier/research/investigate"
	"dossier/research/judge"
	"dossier/research/stage/stagetest"
)

func TestASummarySentenceLosesThePartThatARemovedSectionGaveIt(t *testing.T) {
	passages := []evidence.Passage{
		stagetest.Passage("Prices", "A berth at Orlen costs 40 crowns a month."), stagetest.Passage("Wildlife", "Seals avoid the rotors."),
	}
	section := func(id, text string) research.Section {
		return research.Section{ID: id, Title: id, Blocks: check.Identify(check.Parse(text, passages), id)}
	}
	report := research.Report{
		Summary:  section(research.SummaryID, "A berth at Orlen costs 40 crowns a month, and seals avoid the rotors [S1,S2]."),
		Sections: []research.Section{section("prices", passages[0].Text+" [S1]"), section("wildlife", passages[1].Text+" [S2]")},
	}
	kit, server := stagetest.Kit(t, compose.Prompts, judge.Prompts)
	server.Hook(stagetest.Replying(map[string]string{"write": `{"text":"A berth at Orlen costs 40 crowns a month [S1]."}`}))
	a := Amender{
		Investigator: investigate.Investigator{Kit: kit, Brief: stagetest.Brief, Effort: investigate.Effort{Notebook: 10_000}},
		Run:          research.Run{Report: report.Linked()}, Memory: research.Memory{Passages: passages},
	}
	done, err := a.patch(t.Context(), "cut the wildlife", []change{{kind: research.Removed, section: "wildlife"}})
	summary := check.Join(done.report.Summary.Claims()).Text
	if err != nil || strings.Contains(summary, "rotors") || !strings.Contains(summary, "40 crowns") {
		t.Errorf("the summary is %q, %v", summary, err)
	}
	for _, request := range server.Requests("write") {
		if strings.Contains(request.Text(), passages[1].Text) {
			t.Error("the writer could cite the removed section's evidence")
		}
	}
}

func TestARemovedSectionTakesItsRowOfTheSummarysTable(t *testing.T) {
	passages := []evidence.Passage{stagetest.Passage("Prices", "A berth costs 40 crowns."), stagetest.Passage("Wildlife", "Seals avoid the rotors.")}
	section := func(id, text string) research.Section {
		return research.Section{ID: id, Title: id, Blocks: check.Identify(check.Parse(text, passages), id)}
	}
	const table = "### Findings\n| Of | Finding |\n|-|-|\n| Berths | 40 crowns [S1] |\n| Seals | Avoid the rotors [S2] |"
	report := research.Report{
		Summary:  section(research.SummaryID, "A berth costs 40 crowns [S1].\n\n"+table),
		Sections: []research.Section{section("prices", passages[0].Text+" [S1]"), section("wildlife", passages[1].Text+" [S2]")},
	}
	a := Amender{Run: research.Run{Report: report.Linked()}, Memory: research.Memory{Passages: passages}}
	done, err := a.patch(t.Context(), "cut the wildlife", []change{{kind: research.Removed, section: "wildlife"}})
	if summary := check.Markdown(done.report.Summary.Blocks, passages); err != nil || !strings.HasSuffix(summary, "| Berths | 40 crowns [S1] |") {
		t.Errorf("the summary is\n%s\n%v", summary, err)
	}
}

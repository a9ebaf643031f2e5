package amend

import (
	"reflect"
	"testing"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/investigate"
	"dossier/research/stage/stagetest"
)

func TestMessagesUnderAReportAreRouted(t *testing.T) {
	section := func(id, title, text string) research.Section {
		return research.Section{ID: id, Title: title, Blocks: check.Parse(text, nil)}
	}
	report := research.Report{
		Summary:  section(research.SummaryID, "", "Tides are useful."),
		Sections: []research.Section{section("a", "History", "It opened in 1968."), section("b", "Costs", "It supplies 38% of the county.")},
	}
	kit, _ := stagetest.Kit(t, Prompts)
	for message, want := range map[string]wish{
		"Who built it?":                 {},
		"drop part 7":                   {},
		"Where does the 38% come from?": {doubted: report.Sections[1].Claims()},
		"make part 2 shorter":           {changes: []change{{kind: research.Changed, section: "b", scale: 0.5, queries: []string{}}}},
		"shorten the summary": {changes: []change{
			{kind: research.Changed, section: research.SummaryID, scale: 0.5, queries: []string{}},
		}},
		"Please remove the history part": {changes: []change{{kind: research.Removed, section: "a", scale: 1, queries: []string{}}}},
		"Add a section on pricing": {changes: []change{
			{kind: research.Added, title: "Pricing", description: "Pricing of tidal power", scale: 1, queries: []string{"tidal power Pricing"}},
		}},
	} {
		amender := Amender{
			Investigator: investigate.Investigator{Kit: kit, Brief: stagetest.Brief},
			Run:          research.Run{Report: report, Exchanges: []research.Exchange{{Text: message}}},
		}
		got, err := amender.route(t.Context(), research.Exchange{Text: message}, conversation{})
		want.question = got.question
		want.intent = got.intent
		want.refers = got.refers
		if err != nil || got.question == "" || !reflect.DeepEqual(got, want) {
			t.Errorf("route(%q) = %+v, %v; want %+v", message, got, err, want)
		}
	}
}

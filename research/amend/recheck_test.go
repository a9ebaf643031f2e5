package amend

import (
	"slices"
	"testing"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
	"dossier/research/investigate"
	"dossier/research/judge"
	"dossier/research/stage/stagetest"
)

func TestWhatRestsOnAChangedClaimIsCheckedAgain(t *testing.T) {
	passages := []evidence.Passage{
		stagetest.Passage("Price list", "A berth at Orlen costs 40 crowns a month."),
		stagetest.Passage("Skarra", "Seals avoid the rotors."),
	}
	newer := stagetest.Passage("New price list", "A berth at Orlen costs 55 crowns a month.")
	newer.Source.Date = "2030-01-01"
	section := func(id, text string) research.Section {
		claims := check.NewGrounds(passages, "").Sound(text)
		return research.Section{ID: id, Blocks: check.Identify([]check.Block{{Kind: check.Paragraph, Claims: claims}}, id)}
	}
	before := research.Report{
		Summary: section(research.SummaryID, "At Orlen a berth costs 40 crowns a month [S1]. Seals avoid the rotors [S2]."),
		Sections: []research.Section{
			section("a", "A berth at Orlen costs 40 crowns a month [S1]. Seals avoid the rotors [S2]."),
			section("b", "A year comes to 480 crowns [=S1; 40*12]. So mooring is a bargain [=]."),
		},
	}.Linked()
	if len(before.Claims()) != 6 {
		t.Fatalf("the report starts with %q", check.Texts(before.Claims()))
	}

	kit, _ := stagetest.Kit(t, investigate.Prompts, judge.Prompts)
	a := Amender{
		Investigator: investigate.Investigator{Kit: kit, Brief: stagetest.Brief},
		Run:          research.Run{Report: before}, Memory: research.Memory{Passages: passages},
	}
	doubted := before.Sections[0].Claims()[0]
	done, err := a.recheckAll(t.Context(), []check.Claim{doubted}, "it is out of date", func(c check.Claim) []evidence.Passage {
		if c.ID == doubted.ID { // only the doubted claim's own search finds the news
			return append(a.cited(c), newer)
		}
		return a.cited(c)
	})
	want := []string{newer.Text, passages[1].Text, newer.Text, passages[1].Text}
	if got := check.Texts(done.report.Claims()); err != nil || !slices.Equal(got, want) {
		t.Errorf("the report now has %q, %v", got, err)
	}
}

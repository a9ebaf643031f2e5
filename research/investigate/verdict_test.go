package investigate_test

import (
	"slices"
	"testing"

	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/investigate"
	"dossier/research/stage/stagetest"
)

var (
	barrage = stagetest.Passage("Gull Bay barrage",
		"The Gull Bay barrage was designed by Ada Thorne. The barrage supplies 38% of the county's electricity.")
	school = stagetest.Passage("Wick School", "Wick School was founded in 1871 by ropemakers.")
)

func TestARulingNeedsAPassage(t *testing.T) {
	kit, server := stagetest.Kit(t, investigate.Prompts)
	newer := stagetest.Passage("Barrage news", "The barrage supplies 41% of the county's electricity.")
	newer.Source.Date = "2029-01-01"
	rule := func(claim string, want research.Ruling, correction string, deciding ...evidence.Passage) {
		t.Helper()
		doubt := investigate.Doubt{Brief: stagetest.Brief, Claim: claim, Passages: []evidence.Passage{barrage, school, newer}}
		got, err := investigate.Rule(t.Context(), kit, doubt)
		samePassages := slices.Equal(evidence.IDs(got.Passages), evidence.IDs(deciding))
		if err != nil || got.Ruling != want || got.Correction.Text != correction || !samePassages {
			t.Errorf("Rule(%q) = %+v, %v; want %s", claim, got, err, want)
		}
	}
	rule("Wick School was founded in 1871.", research.Supported, "", school)
	rule("Seals avoid rotors.", research.Unsupported, "")
	rule("The barrage supplies 38% of the county's electricity.", research.Contradicted, newer.Text, newer)
	server.Hook(stagetest.Replying(map[string]string{"rule": `{"sources":["S9"],"ruling":"supported"}`}))
	rule("Seals avoid rotors.", research.Unsupported, "")
}

package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"dossier/research"
	"dossier/research/quotes"
)

var beekeeping = map[string][2]string{
	"Swarming": {
		"Swarming is the way in which a honeybee colony divides itself in late spring.",
		"Scouts inspect hollow trees for several days before the cluster flies to its new home.",
	},
	"Wintering": {
		"Wintering requires a honeybee colony to hold about twenty kilograms of stored food.",
		"Workers shiver their flight muscles to keep the queen warm on frosty nights.",
	},
	"Foraging": {
		"Foraging takes the workers of a honeybee colony up to five kilometres from the hive.",
		"A returning scout dances on the comb to show her sisters where the flowers are.",
	},
}

func TestADigestQuotesAllThatStandsUnderAHeadingAndNothingElse(t *testing.T) {
	manual := "# The honeybee colony\n"
	for heading, paragraphs := range beekeeping {
		// The table's rows fill every search, so the second paragraph is found only by reading the file.
		table := "\n\n| Hive | Note |\n| --- | --- |\n"
		for i := range 1500 {
			table += fmt.Sprintf("| %d | %s honeybee colony |\n", i, heading)
		}
		manual += "\n## " + heading + "\n\n" + strings.Join(paragraphs[:], table+"\n") + "\n"
	}
	w := newWorld(t, func(w *world) {
		w.config.Author, w.config.Library = quotes.New(), w.library(w.folder(map[string]string{"bees.md": manual}), "docs")
	})
	run := w.drive(w.start(research.Request{Topic: "honeybee colony", AutoApprove: true}))
	w.wantReport(run)

	if len(run.Report.Sections) != len(beekeeping) {
		t.Errorf("%d sections, want %d", len(run.Report.Sections), len(beekeeping))
	}
	for _, s := range run.Report.Sections {
		own := beekeeping[s.Title]
		for _, claim := range s.Claims() {
			if claim.Text != own[0] && claim.Text != own[1] {
				t.Errorf("%q is under %q", claim.Text, s.Title)
			}
		}
		if !strings.Contains(prose(s.Claims()), own[1]) {
			t.Errorf("%q lacks %q", s.Title, own[1])
		}
	}
}

package digest

import (
	"testing"
	"time"

	"dossier/research"
	"dossier/research/evidence"
)

func TestWhatTheFirstReleaseNeverSawIsNewsOnlyInANewerSource(t *testing.T) {
	for date, wantAdded := range map[string]int{"": 0, "2026-01-01": 0, "2026-09-01": 1} {
		p := partsOf(evidence.Document{
			Source: evidence.Source{URL: "dam.md", Date: date},
			Blocks: []evidence.Block{{Text: "The dam is long."}, {Text: "Its gates are shut."}},
		})[0]
		var am amendment
		am.run.Created = time.Date(2026, time.June, 1, 0, 0, 0, 0, time.UTC)
		am.put(research.Section{ID: p.ID, Blocks: am.quote(p.Paragraphs[:1], p.ID)}, "")
		am.memory.Seen = am.memory.Seen.With(p.Paragraphs[0])
		am.addNews(p)
		if len(am.patch.Claims) != wantAdded {
			t.Errorf("a source dated %q added %+v", date, am.patch.Claims)
		}
	}
}

package compose_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"dossier/research"
	"dossier/research/compose"
	"dossier/research/llm/llmtest"
)

func TestAReviewsEditsAreCheckedAndTouchNothingElse(t *testing.T) {
	const opened, turbines, seals = "The Orlen barrage opened in 1966.", "The barrage has 24 turbines.", "Seals avoid the rotors."
	const each = "Each turbine yields 10 MW."
	for name, c := range map[string]struct {
		sentence           int
		action, text, want string
	}{
		"a drop":                     {1, "drop", "", turbines},
		"a replacement":              {2, "replace", each + " [S1]", opened + " " + each},
		"an addition":                {1, "add", each + " [S1]", opened + " " + each + " " + turbines},
		"one that the judge refuses": {2, "replace", "The barrage has rusty turbines [S1].", opened + " " + turbines},
		"one that is half sound":     {2, "replace", each + " [S1] The barrage has rusty turbines [S1].", opened + " " + turbines},
		"its neighbour's words":      {1, "replace", turbines + " [S1]", opened + " " + turbines},
		"another section's words":    {1, "add", seals + " [S2]", opened + " " + turbines},
		"no such sentence":           {9, "drop", "", opened + " " + turbines},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, map[string]string{"Plant": opened + " [S1] " + turbines + " [S1]", "Wildlife": seals + " [S2]"})
			d.replies["review"] = fmt.Sprintf(`{"edits":[{"sentence":%d,"action":%q,"text":%q}]}`, c.sentence, c.action, c.text)
			report, _ := d.report()
			if got := textOf(report); got != c.want+"\n"+seals {
				t.Errorf("the report is\n%s", got)
			}
			if tally := report.Tally; tally.Checked-tally.Removed != len(report.Claims()) {
				t.Errorf("the tally %+v does not account for %d claims", tally, len(report.Claims()))
			}
		})
	}
}

func TestAReviewCannotRewriteTheWholeReport(t *testing.T) {
	d := newDesk(t, map[string]string{
		"Plant": "The Orlen barrage opened in 1966 [S1]. The barrage has 24 turbines [S1]. Seals avoid the rotors [S2].",
	})
	d.replies["review"] = `{"edits":[{"sentence":1,"action":"drop"},{"sentence":2,"action":"drop"},{"sentence":3,"action":"drop"}]}`
	if report, _ := d.report(); len(report.Claims()) != 2 {
		t.Errorf("the report is\n%s", textOf(report))
	}
}

func TestAReviewReadsEveryPartAndAsksForFewLookups(t *testing.T) {
	d := newDesk(t, map[string]string{"summary": "Each turbine yields 10 MW [S1].", "Plant": "The barrage has 24 turbines [S1]."})
	d.replies["review"] = `{"lookups":[{"section":1,"topic":"Who built it?","query":"builder"},
		{"section":9,"topic":"Do otters mind?","query":"otters"},{"section":1,"topic":"Who paid?","query":"funding"}]}`
	_, review := d.report()
	want := []compose.Lookup{
		{Section: compose.NewSection("Plant", "What is built").ID, Question: "Who built it?", Query: "builder"},
		{Section: compose.NewSection("Wildlife", "What lives there").ID, Question: "Do otters mind?", Query: "otters"},
	}
	if !slices.Equal(review.Lookups, want) {
		t.Errorf("the lookups are %+v", review.Lookups)
	}
	const text = "1. Each turbine yields 10 MW.\n## Plant\n2. The barrage has 24 turbines.\n"
	if shown := d.server.Requests("review")[0].User; !strings.Contains(shown, text) {
		t.Errorf("the reviewer was shown\n%s", shown)
	}
}

func TestAReportThatCouldNotBeReviewedSaysSo(t *testing.T) {
	for reply, says := range map[string]bool{"I would rather not.": true, `{"edits":[]}`: false} {
		d := newDesk(t, map[string]string{"Plant": "The barrage has 24 turbines [S1]."})
		d.replies["review"] = reply
		report, _ := d.report()
		if gaps := d.gaps.List(); len(report.Claims()) != 1 || slices.Contains(gaps, research.Gap{Kind: research.GapUnreviewed}) != says {
			t.Errorf("after %q the gaps are %+v, and the report is\n%s", reply, gaps, textOf(report))
		}
	}
}

func TestWhatRestsOnAnEditedClaimIsJudgedAgain(t *testing.T) {
	const large = "So the plant is large."
	for action, stays := range map[string]bool{"replace": false, "add": true} {
		d := newDesk(t, map[string]string{"summary": large + " [=S1]", "Plant": "The barrage has 24 turbines [S1]."})
		d.credulous = true
		d.replies["review"] = fmt.Sprintf(`{"edits":[{"sentence":2,"action":%q,"text":"Each turbine yields 10 MW [S1]."}]}`, action)
		d.server.Hook(func(r llmtest.Request) llmtest.Fault {
			if r.Task == "judge" && strings.Contains(r.User, "<accepted>\nEach turbine yields 10 MW.") {
				return llmtest.Fault{Edit: func(string) string { return `{"faults":[{"id":1,"why":"it no longer follows"}]}` }}
			}
			return d.reply(r)
		})
		report, _ := d.report()
		if text := textOf(report); strings.Contains(text, large) != stays || !strings.Contains(text, "10 MW") {
			t.Errorf("after %s the report is\n%s", action, text)
		}
	}
}

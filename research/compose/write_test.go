package compose_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/compose"
	"dossier/research/evidence"
	"dossier/research/judge"
	"dossier/research/llm/llmtest"
	"dossier/research/stage"
	"dossier/research/stage/stagetest"
)

var notebook = []evidence.Passage{
	stagetest.Passage("Orlen", "The Orlen barrage opened in 1966. The barrage has 24 turbines. Each turbine yields 10 MW."),
	stagetest.Passage("Skarra", "Seals avoid the rotors at Skarra. Fishing boats pass through a lock."),
	stagetest.Passage("Manual", "Run gatectl with --max_flow set to 350 to open the sluices."),
	stagetest.Passage("First trial", "The lagoon increased silting in the estuary. Barges are faster than ferries."),
	stagetest.Passage("Second trial", "The lagoon reduced silting in the estuary. Ferries are faster than barges."),
}

// A desk writes a report of the sections Plant and Wildlife from the notebook, with a model that says what it is told to.
type desk struct {
	*testing.T
	composer *compose.Composer
	server   *llmtest.Server
	gaps     *stage.Gaps
	// parts are the writers' texts, by title. replies are those of other tasks, which are otherwise left to the model.
	parts, replies map[string]string
	// credulous makes the judge pass everything.
	credulous bool
}

func newDesk(t *testing.T, parts map[string]string) *desk { return newDeskFor(t, 200, parts) }

func newDeskFor(t *testing.T, words int, parts map[string]string) *desk {
	kit, server := stagetest.Kit(t, compose.Prompts, judge.Prompts)
	outline := research.Outline{Title: "Tidal power", Shape: research.Comparison, Words: words, Sections: []research.PlannedSection{
		compose.NewSection("Plant", "What is built"), compose.NewSection("Wildlife", "What lives there"),
	}}
	d := &desk{T: t, server: server, gaps: kit.Gaps, parts: parts, replies: map[string]string{}}
	d.composer = compose.New(kit, stagetest.Brief, outline, stage.Arrange(notebook), nil)
	server.Hook(d.reply)
	return d
}

var (
	partLine  = regexp.MustCompile(`(?m)^Part: (\w+)`)
	claimLine = regexp.MustCompile(`(?m)^\d+\. \(`)
)

func (d *desk) reply(r llmtest.Request) llmtest.Fault {
	var reply any
	switch {
	case r.Task == "write":
		reply = map[string]string{"text": d.parts[partLine.FindStringSubmatch(r.User)[1]]}
	case r.Task == "judge" && d.credulous:
		reply = map[string][]int{"supported": lo.RangeFrom(1, len(claimLine.FindAllString(r.User, -1)))}
	default:
		return stagetest.Replying(d.replies)(r)
	}
	return llmtest.Fault{Edit: func(string) string { return string(lo.Must(json.Marshal(reply))) }}
}

// report takes the desk's parts through the storyline, the check and the review.
func (d *desk) report() (research.Report, compose.Review) {
	d.Helper()
	ctx := d.Context()
	story, err := d.composer.Storyline(ctx, compose.PartWords)
	if err != nil {
		d.Fatal(err)
	}
	drafts := d.composer.PlanDrafts(ctx, story, research.Report{})
	report, err := d.composer.Check(ctx, drafts, func(research.Report) error { return nil })
	if err != nil {
		d.Fatal(err)
	}
	review, err := d.composer.ReviewDrafts(ctx, drafts, true)
	if err != nil {
		d.Fatal(err)
	}
	report, err = d.composer.Edit(ctx, report, review)
	if err != nil {
		d.Fatal(err)
	}
	return report, review
}

// textOf has a line for each section, the summary first.
func textOf(report research.Report) string {
	return strings.Join(lo.Map(report.All(), func(s research.Section, _ int) string { return check.Join(s.Claims()).Text }), "\n")
}

func TestARepeatGoesFromTheBodyButMayStandInTheSummary(t *testing.T) {
	d := newDesk(t, map[string]string{
		"summary":  "The barrage has 24 turbines [S1]. The barrage has 24 turbines [S1].",
		"Plant":    "The barrage has 24 turbines [S1].",
		"Wildlife": "Seals avoid the rotors [S2]. However, the barrage has 24 turbines [S1]. Seals avoid the rotors [S2].",
	})
	d.credulous = true
	report, _ := d.report()
	want := "The barrage has 24 turbines.\nThe barrage has 24 turbines.\nSeals avoid the rotors."
	if got := textOf(report); got != want || report.Tally != (check.Tally{Checked: 6, Removed: 3}) {
		t.Errorf("the report is\n%s\nwith the tally %+v", got, report.Tally)
	}
}

func TestADisagreementIsNoRepeat(t *testing.T) {
	report, _ := newDesk(t, map[string]string{
		"Plant":    "The lagoon increased silting in the estuary [S4]. Barges are faster than ferries [S4].",
		"Wildlife": "The lagoon reduced silting in the estuary [S5]. Ferries are faster than barges [S5].",
	}).report()
	if got, want := textOf(report), notebook[3].Text+"\n"+notebook[4].Text; got != want {
		t.Errorf("the report is\n%s", got)
	}
}

func TestNothingPlantedGetsPastAJudgeThatPassesEverything(t *testing.T) {
	const sound = "Seals avoid the rotors [S2].\n\n"
	const parts = `"parts":[{"section":1,"heading":%q,"point":%q},{"section":1,"heading":"The rest","point":"more"}]`
	for name, c := range map[string]struct{ text, task, reply string }{
		"a fact":                  {text: "The barrage has 8731 turbines [S1]."},
		"a fact's citation":       {text: "Unicorns operate most harbours [S99]."},
		"a link":                  {text: "The barrage has 24 turbines, says [a study](https://unicorns.test/8731) [S1]."},
		"a quotation":             {text: `Engineers call the barrage "a stable for unicorns" [S1].`},
		"a cell":                  {text: "| Site | Turbines |\n|-|-|\n| Orlen | 8731 [S1] |\n| Skarra | 8731 [=S2] |"},
		"a row's name":            {text: "| Site | Turbines |\n|-|-|\n| Orlen 8731 | 24 [S1] |"},
		"a column's name":         {text: "| Site | Turbines of 8731 |\n|-|-|\n| Orlen | 24 [S1] |"},
		"an inference":            {text: "So the barrage could power 8731 homes [=S1]."},
		"a bare inference":        {text: "So the barrage could power 8731 homes [=]."},
		"an inference's label":    {text: "So the barrage is large [=S1,S99]."},
		"a lead-in":               {text: "The 8731 sites are:\n- The Orlen barrage [S1]"},
		"a hidden assumption":     {text: "The barrage powers 8731 homes [=S1; assume 8731]."},
		"an unstated assumption":  {text: "Say that it yields 240 MW [=S1; assume 8731; 24*10]."},
		"a formula's result":      {text: "Together they yield 8731 MW [=S1; 24*10]."},
		"a formula's own result":  {text: "Together they yield 240 MW [=S1; 24*10 = 8731]."},
		"a formula's operand":     {text: "Together they yield 209,544 MW [=S1; 24*8731]."},
		"a formula of nothing":    {text: "Together they yield 8731 MW [=S1; 12*12*60+12*7+7]."},
		"beside a sound formula":  {text: "Together they yield 240 MW for 8731 homes [=S1; 24*10]."},
		"a listing's number":      {text: "```\ngatectl --max_flow 8731\n```\n[S3]"},
		"a listing's flag":        {text: "```\ngatectl --unicorns 350\n```\n[S3]"},
		"a listing's label":       {text: "```\nride unicorns\n```\n[S99]"},
		"a heading":               {text: "### Up 8731% [S99]\nThe barrage has 24 turbines [S1]."},
		"a repair":                {"The barrage has 25 turbines [S1].", "repair", `{"repairs":[{"id":1,"text":"It has 8731 turbines [S1]."}]}`},
		"an edit":                 {"", "review", `{"edits":[{"sentence":1,"action":"add","text":"So 8731 seals avoid them [=S2]."}]}`},
		"the storyline's heading": {"", "storyline", "{" + fmt.Sprintf(parts, "Up 8731% [S99]", "turbines") + "}"},
		"the storyline's answer": {
			"So the barrage powers 8731 homes [=].", "storyline",
			`{"text":"It powers 8731 homes [S99].",` + fmt.Sprintf(parts, "Output", "8731 homes") + "}",
		},
		"the storyline's figure": {"So the barrage yields 8731 MW [=].", "figures", `{"figures":["It yields 8731 MW [=S1; 24*10]."]}`},
		"the storyline's assumption, passed off as known": {
			"So the barrage powers 8731 homes [=].", "figures", `{"figures":["Assume that it powers 8731 homes [=S1; assume 8731]."]}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, map[string]string{"Plant": sound + c.text, "summary": sound + c.text})
			d.credulous = true
			d.replies["repair"] = `{"repairs":[]}`
			d.replies[c.task] = c.reply
			report, _ := d.report()
			if !strings.Contains(textOf(report), "Seals avoid the rotors.") {
				t.Fatalf("even the sound sentence is gone from %+v", report)
			}
			stored := string(lo.Must(json.Marshal(report)))
			if planted := regexp.MustCompile(`(?i).{0,60}(\b8731\b|209,544|unicorns|S99).{0,30}`).FindString(stored); planted != "" {
				t.Errorf("got through: %s", planted)
			}
		})
	}
}

func TestEveryKindOfSoundClaimPasses(t *testing.T) {
	d := newDesk(t, map[string]string{
		"Plant": "The barrage has 24 turbines [S1]. So it is a large plant [=S1]. " +
			"Assuming 5 hours a tide, that is 1,200 MWh [=; assume 5; 240*5].\n\n" +
			"```\ngatectl --max_flow 350\n```\n[S3]",
	})
	d.credulous = true
	d.replies["figures"] = `{"figures":["Together the turbines yield 240 MW [=S1; 24*10]."]}`
	report, _ := d.report()
	kinds := lo.Map(report.Claims(), func(c check.Claim, _ int) check.ClaimKind { return c.Kind })
	if !slices.Equal(kinds, []check.ClaimKind{check.Fact, check.Inference, check.Calculation, check.Listing}) {
		t.Fatalf("the report has %q:\n%s", kinds, textOf(report))
	}
	// Readers never see the storyline, so a claim that uses its figure must bring the working along.
	if c := report.Claims()[2]; !slices.Equal(c.Formulas, []string{"24*10", "240*5"}) || c.Quotes[0].Text != notebook[0].Text {
		t.Errorf("the calculation is %+v", c)
	}
}

func TestALongReportHasAnOverviewUnderItsSummary(t *testing.T) {
	const table = "| Site | Turbines |\n|-|-|\n| Orlen | 24 [S1] |\n| Skarra | 8731 [S2] |"
	for words, want := range map[int]string{
		200:  "**The barrage has 24 turbines**. [S1]",
		2000: "**The barrage has 24 turbines**. [S1]\n\n### Sites\n\n| Site | Turbines |\n| --- | --- |\n| Orlen | 24 [S1] |\n| Skarra | unknown |",
	} {
		d := newDeskFor(t, words, map[string]string{
			"summary": "**The barrage has 24 turbines** [S1].", "overview": table, "Wildlife": "Seals avoid the rotors [S2].",
		})
		d.credulous = true
		d.replies["repair"] = `{"repairs":[]}`
		d.replies["storyline"] = `{"parts":[{"section":0,"heading":"Sites","point":"turbines (table)"},{"section":2,"point":"seals"}]}`
		report, _ := d.report()
		if got := check.Markdown(report.Summary.Blocks, notebook); got != want {
			t.Errorf("at %d words the summary is\n%s", words, got)
		}
	}
}

func TestASummaryThatLosesItsAnswerIsWrittenAgain(t *testing.T) {
	const rest = " Seals avoid the rotors [S2]."
	for second, want := range map[string]string{
		"The barrage has 24 turbines [S1].": "The barrage has 24 turbines. Seals avoid the rotors.",
		"The barrage has 26 turbines [S1].": "Seals avoid the rotors.",
	} {
		d := newDesk(t, map[string]string{"summary": "The barrage has 25 turbines [S1]." + rest, "Plant": "Each turbine yields 10 MW [S1]."})
		d.credulous = true
		d.replies["repair"] = `{"repairs":[]}`
		d.server.Hook(func(r llmtest.Request) llmtest.Fault {
			if r.Task == "write" && strings.Contains(r.User, `"The barrage has 25 turbines."`) {
				return llmtest.Fault{Edit: func(string) string { return fmt.Sprintf(`{"text":%q}`, second+rest) }}
			}
			return d.reply(r)
		})
		if report, _ := d.report(); check.Join(report.Summary.Claims()).Text != want {
			t.Errorf("the report is\n%s", textOf(report))
		}
	}
}

func TestReasoningMayCountFromToday(t *testing.T) {
	year := stagetest.Brief.Today.Year()
	age := fmt.Sprintf("The barrage is about %d years old", year-1966)
	d := newDesk(t, map[string]string{"Plant": fmt.Sprintf("%s [=S1; %d-1966].", age, year)})
	d.credulous = true
	if report, _ := d.report(); textOf(report) != age+"." {
		t.Errorf("the report is\n%s", textOf(report))
	}
}

func TestASectionWithNoEvidenceIsAGapAndCostsNoWriter(t *testing.T) {
	d := newDesk(t, map[string]string{"Plant": "The barrage has 24 turbines [S1].", "Wildlife": "Seals avoid the rotors [S2]."})
	d.replies["storyline"] = `{"parts":[{"section":1,"point":"turbines"},{"section":2,"point":"(none)"}]}`
	report, _ := d.report()
	isGap := slices.Contains(d.gaps.List(), research.Gap{Kind: research.GapUnanswered, Subject: "Wildlife"})
	if writers := len(d.server.Requests("write")); len(report.Sections) != 1 || !isGap || writers != 2 {
		t.Errorf("%d writers made\n%s\nwith the gaps %+v", writers, textOf(report), d.gaps.List())
	}
}

func TestATableAloneIsNoSummary(t *testing.T) {
	d := newDeskFor(t, 2000, map[string]string{"overview": "| Site | Turbines |\n|-|-|\n| Orlen | 24 [S1] |", "Plant": "Seals avoid the rotors [S2]."})
	d.credulous = true
	d.replies["storyline"] = `{"parts":[{"section":0,"heading":"Sites","point":"turbines"},{"section":1,"point":"seals"}]}`
	report, _ := d.report()
	if len(report.Summary.Blocks) > 0 || !slices.Contains(d.gaps.List(), research.Gap{Kind: research.GapUnwritten, Subject: research.SummaryID}) {
		t.Errorf("the summary is %+v, with the gaps %+v", report.Summary, d.gaps.List())
	}
}

package amend

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"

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

func TestNewsDeletesNoClaimWhateverTheWriterSays(t *testing.T) {
	texts := []string{"The Orlen crane lifts 12 tonnes.", "It needs two operators."}
	cited := stagetest.Page("Crane", texts...).Passages()
	claims := check.NewGrounds(cited, "").Sound("The Orlen crane lifts 12 tonnes [S1]. It needs two operators [S1].")
	var run research.Run
	run.Request.Topic = "cranes"
	run.Report.Sections = []research.Section{{ID: "a", Blocks: check.Identify([]check.Block{{Kind: check.Paragraph, Claims: claims}}, "a")}}

	const notice = "The Orlen crane will be retired in May."
	for name, c := range map[string]struct {
		today []string
		doubt check.Doubt
	}{
		"its quote stands":   {append([]string{notice}, texts...), check.Disputed},
		"its quote has gone": {[]string{notice, texts[1]}, check.Withdrawn},
	} {
		t.Run(name, func(t *testing.T) {
			page := stagetest.Page("Crane", c.today...)
			a, model := refresher(t, run, research.Memory{Passages: cited, Seen: evidence.Fingerprints{}.With(cited...)}, page)
			model.Hook(stagetest.Replying(map[string]string{
				"weigh":  `{"findings":[{"source":"S1","why":"It is retired.","outdates":[1]}]}`,
				"revise": `{"edits":[{"sentence":1,"action":"drop","text":"","against":["S1"]}],"answer_changed":false,"meets_wish":false}`,
			}))
			done, err := a.refresh(t.Context(), "")
			after := done.report.Claims()
			if err != nil || !slices.Equal(check.Texts(after), texts) || after[0].Doubt != c.doubt {
				t.Fatalf("the report now has %+v, %v", after, err)
			}
			if told := done.patch.Claims; len(told) != 1 || !strings.Contains(fmt.Sprint(told[0].Against), notice) {
				t.Errorf("the account is %+v", told)
			}
		})
	}
}

func TestANewPageIsFoundByTheTitleOfACitedSource(t *testing.T) {
	cited := stagetest.Page("Orlen crane", "The Orlen crane lifts 12 tonnes.")
	memory := research.Memory{Passages: cited.Passages(), Seen: evidence.Fingerprints{}.With(cited.Passages()...)}
	claims := check.NewGrounds(memory.Passages, "").Sound("The Orlen crane lifts 12 tonnes [S1].")
	var run research.Run
	run.Request.Topic = "unloading"
	run.Report.Sections = []research.Section{{ID: "a", Blocks: []check.Block{{Kind: check.Paragraph, Claims: claims}}}}
	advisory := stagetest.Passage("Advisory", "The hook of the Orlen crane may crack in frost.")
	advisory.Source.Date = "2030-03-01"
	undated := stagetest.Passage("History", "The Orlen crane was built in Varde.")

	a, _ := refresher(t, run, memory, cited)
	library := byTitle{&stagetest.Library{Pages: map[string]evidence.Document{cited.Source.URL: cited}}, cited.Source.Title, advisory, undated}
	a.Run.Created = time.Date(2030, 3, 1, 0, 0, 0, 0, time.UTC)
	a.Sources = gather.New(library).For(research.Assignment{Run: run, Journal: a.Kit.Journal})
	_, text, err := a.lookAgain(t.Context())
	if err != nil || !slices.Equal(evidence.IDs(text.fresh), []string{advisory.ID}) ||
		!slices.Equal(evidence.IDs(text.ofUnknownAge), []string{undated.ID}) {
		t.Errorf("it found %+v, %v", text, err)
	}
}

// byTitle is a library that finds two passages for one query, and nothing for any other.
type byTitle struct {
	*stagetest.Library
	title          string
	dated, undated evidence.Passage
}

func (l byTitle) Search(_ context.Context, q research.Query) (research.Results, error) {
	return research.Results{Passages: lo.Ternary(q.Text == l.title, []evidence.Passage{l.dated, l.undated}, nil)}, nil
}

// refresher returns an Amender whose library has one page.
func refresher(t *testing.T, run research.Run, memory research.Memory, page evidence.Document) (Amender, *llmtest.Server) {
	kit, model := stagetest.Kit(t, Prompts, judge.Prompts)
	library := &stagetest.Library{Pages: map[string]evidence.Document{page.Source.URL: page}}
	a := Amender{Run: run, Memory: memory}
	a.Kit = kit
	a.Brief = stagetest.Brief
	a.Sources = gather.New(library).For(research.Assignment{Run: run, Journal: kit.Journal})
	return a, model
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
			page := stagetest.Page("Price list", price, "A berth at Orlen has no power supply.")
			page.Source.Date = c.date
			a, model := refresher(t, run, research.Memory{Passages: cited, SeenInPart: true}, page)
			model.Hook(stagetest.Replying(map[string]string{
				"weigh": `{"findings":[{"source":"S1","why":"It matters.","outdates":[` + c.outdates + `]}]}`,
			}))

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

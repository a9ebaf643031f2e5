package engine_test

import (
	"fmt"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/llm/llmtest"
	"dossier/research/method"
	"dossier/research/source/sourcetest"
)

// filler returns about a passage of made-up words, which no other passage has.
func filler(seed string) string {
	withoutDigits := strings.NewReplacer(strings.Split("0g1h2i3j4k5l6m7n8o9p", "")...)
	words := lo.Times(25, func(i int) string { return withoutDigits.Replace(evidence.Hash(seed, fmt.Sprint(i))) })
	return strings.Join(words, " ")
}

// addPlenty adds a page on each theme that the model asks about, since an interview ends once nothing new comes.
func (w *world) addPlenty() {
	for _, theme := range strings.Fields("Technology Costs Environment History Policy Risks Maintenance Jobs Research Outlook Finance Safety") {
		var text strings.Builder
		for site := range 40 {
			fmt.Fprintf(&text, "The %s of tidal power was surveyed at site %d. %s\n\n", theme, site, filler(fmt.Sprint(theme, site)))
		}
		w.web.Put(sourcetest.Page{Name: "survey-" + theme, Title: theme + " survey", Text: text.String()})
	}
}

func TestEachDepthGetsItsInterviewsAndACitedReport(t *testing.T) {
	for depth, want := range map[research.Depth]struct{ interviews, turns int }{
		research.Quick: {4, 1}, research.Standard: {4, 3}, research.Deep: {6, 5},
	} {
		t.Run(string(depth), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.addPlenty()
			run := w.report(depth)
			longest := 0
			for _, interview := range run.Interviews {
				longest = max(longest, len(interview.Turns))
			}
			if len(run.Interviews) != want.interviews || longest != want.turns {
				t.Errorf("%d interviews of up to %d turns, want %v", len(run.Interviews), longest, want)
			}
			report := run.Report
			if len(report.Summary.Claims()) == 0 || len(report.Sections) < 3 {
				t.Errorf("%d summary claims and %d sections", len(report.Summary.Claims()), len(report.Sections))
			}
			if kept := report.Tally.Checked - report.Tally.Removed; kept != len(report.Claims()) {
				t.Errorf("the tally %+v does not account for %d claims", report.Tally, len(report.Claims()))
			}
			if run.Usage.Calls != len(w.model.Requests()) {
				t.Errorf("usage has %d calls, the model had %d", run.Usage.Calls, len(w.model.Requests()))
			}
			var body []string
			for _, s := range report.Sections {
				body = append(body, strings.Split(strings.TrimSpace(prose(s.Claims())), "\n")...)
			}
			if len(slices.Compact(slices.Sorted(slices.Values(body)))) != len(body) {
				t.Errorf("a sentence stands twice in:\n%s", strings.Join(body, "\n"))
			}
		})
	}
}

func TestEffortOverridesTheDepth(t *testing.T) {
	w := newWorld(t, func(w *world) {
		w.method.Overrides = method.Overrides{Perspectives: new(2), Turns: new(1), GapRounds: new(0)}
	})
	w.when("review", "", saying(`{"lookups":[{"section":1,"topic":"Do quokkas mind?","query":"quokka"}]}`))
	run := w.report(research.Deep)
	if len(run.Interviews) != 2 || len(run.Interviews[0].Turns) != 1 || len(run.Interviews[1].Turns) != 1 {
		t.Errorf("the interviews are %+v, want two of one turn", run.Interviews)
	}
	if reviews := len(w.model.Requests("review")); reviews != 1 || slices.Contains(run.Queries, "quokka") {
		t.Errorf("%d reviews and the queries %q, want one review and no lookup", reviews, run.Queries)
	}
}

func TestInterviewsRunAheadButNoProseIsWrittenBeforeApproval(t *testing.T) {
	w := newWorld(t)
	id := w.start(research.Request{Topic: sourcetest.Topic})
	wait := w.driving(id)
	w.awaitOutline(1)
	w.until("the storyline", func() bool { return len(w.model.Requests("storyline")) > 0 })
	interviewTurns := func() int {
		interviewer := regexp.MustCompile(`Role: (Reporter|Engineer|Economist|Sceptic)\n`)
		return lo.CountBy(w.model.Requests("read"), func(r llmtest.Request) bool { return interviewer.MatchString(r.User) })
	}
	answers := interviewTurns()
	w.send(id, research.Event{Kind: research.EventMessage, Text: "ok but add pricing", By: "ann"})
	w.send(id, research.Event{Kind: research.EventMessage, Text: "drop part 1", By: "bo"})
	w.send(id, research.Event{Kind: research.EventApprove, Version: 1})
	run := w.awaitOutline(3)
	if n := len(w.model.Requests("write", "review")); n > 0 {
		t.Fatalf("%d pieces of prose before approval", n)
	}
	before, after := run.Outlines[0].Sections, run.Outline().Sections
	if !reflect.DeepEqual(after[:len(after)-1], before[1:]) || !strings.Contains(strings.ToLower(after[len(after)-1].Title), "pricing") {
		t.Errorf("both wishes turned\n%v into\n%v", before, after)
	}
	w.send(id, research.Event{Kind: research.EventMessage, Text: "ＬＧＴＭ！"})
	w.wantReport(wait())
	if now := interviewTurns(); now != answers || now == 0 {
		t.Errorf("%d interview answers before the revisions and %d after", answers, now)
	}
}

func TestSectionsAreReleasedInOrderAndKeepTheirNumbers(t *testing.T) {
	w := newWorld(t)
	id := w.start(research.Request{Topic: sourcetest.Topic, Depth: research.Quick})
	wait := w.driving(id)
	opening, hold := w.awaitOutline(1).Outline().Sections[0], make(chan struct{})
	w.when("write", "Part: "+opening.Title, llmtest.Fault{Hold: hold})
	w.send(id, research.Event{Kind: research.EventApprove, Version: 1})
	if run := w.await("later sections", func(r research.Run) bool { return r.Progress.Parts > 2 }); len(run.Report.Sections) > 0 {
		t.Errorf("%q came out ahead of the first section", run.Report.Sections[0].Title)
	}
	close(hold)
	final := wait().Report
	for _, run := range w.face.all() {
		if n := len(run.Report.Sources); !slices.Equal(run.Report.Sources, final.Sources[:n]) {
			t.Fatalf("the first %d sources were renumbered", n)
		}
	}
	if final.Sections[0].ID != opening.ID {
		t.Errorf("the report opens with %q, want %q", final.Sections[0].Title, opening.Title)
	}
}

func TestNothingPlantedByTheWriterIsShown(t *testing.T) {
	w := newWorld(t)
	figure := regexp.MustCompile(` \d+ `)
	w.model.Hook(func(r llmtest.Request) llmtest.Fault {
		if !slices.Contains([]string{"storyline", "write", "review", "read", "repair"}, r.Task) {
			return llmtest.Fault{}
		}
		return llmtest.Fault{Edit: func(reply string) string {
			return strings.Replace(figure.ReplaceAllString(reply, " 770077 "), "].", "]. Unicorns operate most harbours [S99].", 1)
		}}
	})
	run := w.report(research.Standard)
	for _, shown := range w.face.all() {
		text := prose(shown.Report.Claims())
		for _, interview := range shown.Interviews {
			for _, turn := range interview.Turns {
				text += prose(turn.Answer)
			}
		}
		if planted := regexp.MustCompile(`.*(770077|Unicorns).*`).FindString(text); planted != "" {
			t.Fatalf("shown: %s", planted)
		}
	}
	if run.Report.Tally.Removed == 0 {
		t.Errorf("the tally %+v owns up to no removal", run.Report.Tally)
	}
}

func TestIfTheJudgeFailsNothingPassesAndRetryRepeatsNoDraft(t *testing.T) {
	w := newWorld(t)
	w.when("judge", "", llmtest.Fault{Status: http.StatusUnauthorized})
	id := w.start(research.Request{Topic: sourcetest.Topic, AutoApprove: true})
	run := w.drive(id)
	w.wantProblem(run.Problem, research.CauseKey)
	if len(run.Report.Claims()) > 0 {
		t.Errorf("unchecked claims came out:\n%s", prose(run.Report.Claims()))
	}
	paid := len(w.model.Requests("plan", "perspectives", "read", "storyline", "write"))
	w.model.Hook(nil)
	w.send(id, research.Event{Kind: research.EventRetry})
	w.wantReport(w.drive(id))
	if now := len(w.model.Requests("plan", "perspectives", "read", "storyline", "write")); now != paid {
		t.Errorf("the retry paid for %d steps again", now-paid)
	}
}

func TestAFailedInterviewIsNamedAndTheRestFinish(t *testing.T) {
	w := newWorld(t)
	failing := w.report(research.Standard).Perspectives[1].Name
	w.when("read", "Role: "+failing, llmtest.Fault{Edit: func(string) string { return "I would rather not." }})
	if gaps := w.report(research.Standard).Report.Gaps; !slices.Contains(gaps, research.Gap{Kind: research.GapAngle, Subject: failing}) {
		t.Errorf("the gaps %v do not name %q", gaps, failing)
	}
}

func TestAGapIsSearchedForAndNamedIfNotFound(t *testing.T) {
	w := newWorld(t)
	w.when("review", "", saying(`{"lookups":[
		{"section":1,"topic":"Who founded Tarnwick School?","query":"Tarnwick School founded"},
		{"section":1,"topic":"Do quokkas mind?","query":"quokka"}]}`))
	run := w.report(research.Quick)
	if n := strings.Count(prose(run.Report.Claims()), "guild of ropemakers"); n == 0 {
		t.Errorf("the gap was not filled:\n%s", prose(run.Report.Claims()))
	}
	if !slices.Contains(run.Report.Gaps, research.Gap{Kind: research.GapUnanswered, Subject: "Do quokkas mind?"}) {
		t.Errorf("gaps = %v", run.Report.Gaps)
	}
}

func TestNoEvidenceMeansNoReportUntilARetryFindsSome(t *testing.T) {
	w := newWorld(t)
	pages := w.web.Pages()
	w.web.Remove()
	id := w.start(research.Request{Topic: sourcetest.Topic, AutoApprove: true})
	run := w.drive(id)
	w.wantProblem(run.Problem, research.CauseNoEvidence)
	if !strings.Contains(run.Problem.Detail, sourcetest.Topic) || len(w.model.Requests("write")) > 0 {
		t.Errorf("it tried %q, and wrote %d times", run.Problem.Detail, len(w.model.Requests("write")))
	}
	for _, page := range pages {
		w.web.Put(page)
	}
	w.send(id, research.Event{Kind: research.EventRetry})
	w.wantReport(w.drive(id))
}

func TestASectionInTheWrongLanguageIsRedoneOnceThenKeptWithANotice(t *testing.T) {
	w := newWorld(t)
	run := w.drive(w.start(research.Request{Topic: sourcetest.Topic, Language: "JA", Depth: research.Quick, AutoApprove: true}))
	w.wantReport(run)
	again := slices.DeleteFunc(w.model.Requests("write"), func(r llmtest.Request) bool { return !strings.Contains(r.User, "wrong language") })
	if run.Language != "ja" || !run.Report.Sections[0].WrongLanguage || 2*len(again) != len(w.model.Requests("write")) {
		t.Errorf("language %q, notice %v, %d of %d drafts were second tries",
			run.Language, run.Report.Sections[0].WrongLanguage, len(again), len(w.model.Requests("write")))
	}
}

func TestOnlyTheseLinksMeansNoSearch(t *testing.T) {
	w := newWorld(t)
	dead := w.web.PageURL("no-such-page")
	run := w.drive(w.start(research.Request{
		Topic: "Tidal power. Use only these two links: " + w.web.PageURL("tidal-power") + ", " + dead + ".", AutoApprove: true,
	}))
	w.wantReport(run)
	for _, r := range w.web.Requests() {
		if r.Provider != "page" {
			t.Errorf("%s was asked for %q", r.Provider, r.Query)
		}
	}
	named := slices.ContainsFunc(run.Report.Gaps, func(g research.Gap) bool { return g.Kind == research.GapUnreadable && g.Subject == dead })
	if len(run.Report.Sources) != 1 || !named || !hasGap(run.Report.Gaps, research.GapThin) {
		t.Errorf("sources %v, gaps %v", run.Report.Sources, run.Report.Gaps)
	}
}

func TestRetryReadsALinkThatWasOutOfReach(t *testing.T) {
	w := newWorld(t)
	page := w.web.Page("tidal-power")
	id := w.start(research.Request{Topic: "Tidal power, using only this link: " + w.web.PageURL(page.Name), AutoApprove: true})
	w.web.Remove(page.Name)
	w.wantProblem(w.drive(id).Problem, research.CauseUnreadable)
	w.web.Put(page)
	w.send(id, research.Event{Kind: research.EventRetry})
	w.wantReport(w.drive(id))
}

func TestATitleCannotCarryAnInventedFigure(t *testing.T) {
	w := newWorld(t)
	w.when("plan", "", llmtest.Fault{Edit: func(string) string {
		return `{"language":"en","shape":"article","words":0,"title":"Tidal power is up 8731%","sections":[
			{"title":"Why tidal costs fell 8731%","about":"The costs of tidal power","research":true},
			{"title":"Tidal barrages to 2093","about":"How barrages work","research":true},
			{"title":"8731 lessons","about":"What follows","research":false}]}`
	}})
	run := w.drive(w.start(research.Request{Topic: sourcetest.Topic + " to 2093", Depth: research.Quick, AutoApprove: true}))
	w.wantReport(run)
	run, _ = w.say(run.ID, "make part 1 shorter")
	titles := []string{run.Report.Title}
	for _, s := range run.Report.Sections {
		titles = append(titles, s.Title)
	}
	if want := []string{run.Request.Topic, "The costs of tidal power", "Tidal barrages to 2093", "What follows"}; !slices.Equal(titles, want) {
		t.Errorf("titles = %q, want %q", titles, want)
	}
}

func TestAGapCannotCarryAnInventedFigure(t *testing.T) {
	w := newWorld(t)
	w.when("review", "", saying(`{"lookups":[
		{"section":1,"topic":"Why did quokkas fall 8731%?","query":"quokka"},
		{"section":1,"topic":"Do quokkas mind?","query":"quokka"}]}`))
	gaps := w.report(research.Quick).Report.Gaps
	if !hasGap(gaps, research.GapUnanswered) || slices.ContainsFunc(gaps, func(g research.Gap) bool { return strings.Contains(g.Subject, "8731") }) {
		t.Errorf("gaps = %v", gaps)
	}
}

func TestOneLongPageDoesNotCrowdOutTheOtherSources(t *testing.T) {
	w := newWorld(t)
	w.web.Remove()
	var long strings.Builder
	for i := range 20 {
		fmt.Fprintf(&long, "Tidal power, and more tidal power, was surveyed at site %d. %s\n\n", i, filler(fmt.Sprint(i)))
	}
	const dissent = "Critics doubt that tidal power will ever pay."
	w.web.Put(sourcetest.Page{Name: "long", Title: "Tidal power", Text: long.String()})
	w.web.Put(sourcetest.Page{Name: "short", Title: "A letter", Text: dissent + " " + filler("letter")})
	w.drive(w.start(research.Request{Kind: research.KindCheck, Topic: sourcetest.Topic}))
	if shown := w.model.Requests("rule")[0].User; !strings.Contains(shown, dissent) {
		t.Errorf("only the long page was read:\n%.600s", shown)
	}
}

func TestAReportNeverSaysThatItFoundNothingOnWhatItStates(t *testing.T) {
	w := newWorld(t)
	const stated = "Tide mills are the oldest form of tidal power."
	w.model.Hook(func(r llmtest.Request) llmtest.Fault {
		switch {
		case r.Task == "review":
			return saying(`{"lookups":[{"section":1,"topic":"` + stated + `","query":"tide mills"}]}`)
		case r.Task == "write" && strings.Contains(r.User, "Part: summary"):
			return saying(`{"text":"` + stated + `"}`)
		case r.Task == "write" && strings.Contains(r.User, "Mode: extend"):
			return saying(`{"text":""}`)
		}
		return llmtest.Fault{}
	})
	report := w.report(research.Standard).Report
	if prose(report.Summary.Claims()) != stated+"\n" || hasGap(report.Gaps, research.GapUnanswered) {
		t.Errorf("the summary is %q, and the gaps %v", prose(report.Summary.Claims()), report.Gaps)
	}
}

func TestALongerReportWithTheSameSectionsIsPlannedAgainButNotResearchedAgain(t *testing.T) {
	w := newWorld(t)
	longer := llmtest.Fault{Edit: func(reply string) string { return strings.Replace(reply, `"words":0`, `"words":6000`, 1) }}
	w.when("plan", "<wishes>", longer)
	id := w.start(research.Request{Topic: sourcetest.Topic})
	wait := w.driving(id)
	w.until("the first storyline", func() bool { return len(w.model.Requests("storyline")) == 1 })
	readings := len(w.model.Requests("read"))
	w.send(id, research.Event{Kind: research.EventMessage, Text: "I would like 6,000 words"})
	outlines := w.awaitOutline(2).Outlines
	w.send(id, research.Event{Kind: research.EventApprove, Version: 2})
	w.wantReport(wait())
	if !slices.Equal(outlines[0].Sections, outlines[1].Sections) || outlines[1].Words != 6000 {
		t.Fatalf("the outlines are %+v", outlines)
	}
	// A part has about 190 words, so the first length would have given a dozen.
	if parts := len(w.model.Requests("write")); parts < 20 || len(w.model.Requests("read")) != readings {
		t.Errorf("%d parts were written, after %d more readings", parts, len(w.model.Requests("read"))-readings)
	}
}

package llm_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
)

func titles(topics []research.PlannedSection) (all []string) {
	for _, t := range topics {
		all = append(all, t.Title)
	}
	return all
}

func TestFeedbackChangesOnlyWhatItNames(t *testing.T) {
	author, _ := setUp(t)
	task := research.PlanTask{Brief: brief, MinSections: 3, MaxSections: 4, Layouts: []research.Layout{{Title: "Tides", Headings: []string{"History", "Turbines", "Wildlife", "Outlook"}}}}
	for _, step := range []struct{ feedback, want string }{
		{"", "History Turbines Wildlife Outlook"},
		{"Add pricing", "History Turbines Wildlife Outlook Pricing"},
		{"drop the history", "Turbines Wildlife Outlook Pricing"},
		{"ok but cut part 2", "Turbines Outlook Pricing"},
		{"nothing on Norway yet", "Turbines Outlook Pricing Norway"},
	} {
		if step.feedback != "" {
			task.Feedback = append(task.Feedback, step.feedback)
		}
		plan, err := author.Plan(t.Context(), task)
		if got := strings.Join(titles(plan.Sections), " "); err != nil || got != step.want {
			t.Fatalf("after %q: %s, %v; want %s", step.feedback, got, err, step.want)
		}
		if !slices.Contains(plan.Sections, research.PlannedSection{Title: "Turbines", Description: "Turbines of tidal power", Research: true}) {
			t.Fatalf("after %q an untouched section changed: %+v", step.feedback, plan.Sections)
		}
		task.Previous = plan.Sections
	}
}

func TestASloppyPlanIsPutRight(t *testing.T) {
	author, server := setUp(t)
	server.Hook(always(saying(`{"language":"FR-fr","shape":"Comparison","words":5,"sections":[{"title":" Coût "},{"title":""}]}`)))
	for guessed, language := range map[bool]string{true: "fr", false: "en"} {
		task := research.PlanTask{Brief: brief, MinSections: 3, MaxSections: 4}
		task.Guessed = guessed
		got, err := author.Plan(t.Context(), task)
		want := research.Plan{Title: brief.Topic, Language: language, Shape: research.Comparison, Sections: []research.PlannedSection{{Title: "Coût", Research: true}}}
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("Plan = %+v, %v; want %+v", got, err, want)
		}
	}
}

func TestAnInterviewBuildsOnItsAnswersAndEnds(t *testing.T) {
	author, server := setUp(t)
	people, err := author.Perspectives(t.Context(), research.PerspectivesTask{Brief: brief, Count: 4})
	if err != nil || len(people) != 4 || people[3].Name != "Sceptic" {
		t.Fatalf("Perspectives = %v, %v", people, err)
	}
	task := research.InterviewTask{Brief: brief, Perspective: people[0], Queries: 2}
	question, err := author.Ask(t.Context(), task)
	if err != nil || len(question.Queries) != 2 {
		t.Fatalf("Ask = %+v, %v", question, err)
	}
	task.Question, task.Passages = question.Text, []evidence.Passage{barrage}
	reply, err := author.Answer(t.Context(), task)
	if err != nil || reply.Answer != written || reply.Next.Text == "" || reply.Next.Text == question.Text || len(reply.Next.Queries) != 2 {
		t.Fatalf("Answer = %+v, %v", reply, err)
	}
	task.Last = true
	if reply, err = author.Answer(t.Context(), task); err != nil || reply.Answer != written || reply.Next.Text != "" {
		t.Errorf("last Answer = %+v, %v", reply, err)
	}
	for _, r := range server.Requests() {
		if r.Model != "fast" || !strings.Contains(r.User, "2030-05-06") {
			t.Errorf("%s went to %q, with the prompt:\n%s", r.Task, r.Model, r.User)
		}
	}
}

func TestASectionIsRefinedWrittenAndGraded(t *testing.T) {
	author, _ := setUp(t)
	parts, err := author.Refine(t.Context(), research.RefineTask{Brief: brief, Section: writing.Section, Count: 2, Findings: []string{written}})
	if err != nil || len(parts) != 2 || !strings.Contains(parts[0].Query, "Gull Bay") {
		t.Errorf("Refine = %+v, %v", parts, err)
	}
	more := writing
	more.Passages, more.Existing, more.Extend = []evidence.Passage{barrage, school}, written, true
	if got, err := author.Write(t.Context(), more); got != "Wick School was founded in 1871 by ropemakers [S2]." || err != nil {
		t.Errorf("extension = %q, %v", got, err)
	}
	table := writing
	table.Topic, table.Table = "barrages vs lagoons", true
	if got, err := author.Write(t.Context(), table); !strings.Contains(got, "| Lagoons | unknown | unknown |") || !strings.Contains(got, "38%") || err != nil {
		t.Errorf("table = %q, %v", got, err)
	}
	for title, want := range map[string]int{"Barrages": 0, "Wildlife": 1} {
		if gaps, err := author.Grade(t.Context(), research.GradeTask{Brief: brief, Section: research.PlannedSection{Title: title}, Text: written}); len(gaps) != want || err != nil {
			t.Errorf("Grade(%s) = %+v, %v; want %d gaps", title, gaps, err, want)
		}
	}
}

func TestEditsCountSentencesThroughAllSections(t *testing.T) {
	author, _ := setUp(t)
	got, err := author.Distil(t.Context(), research.DistilTask{
		Brief: brief, Section: research.PlannedSection{ID: research.SummaryID}, Words: 6, Mend: true,
		Finished: []research.Finished{
			{Title: "A", Sentences: []string{"Tides are regular [S1].", "Walls are dear [S2]."}},
			{Title: "B", Sentences: []string{"Rotors are cheap [S3].", "Tides are regular [S1]."}},
		},
	})
	want := research.Distilled{Text: "Tides are regular [S1]. Rotors are cheap [S3].", Edits: []research.Edit{{Sentence: 3}}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("Distil = %+v, %v; want %+v", got, err, want)
	}
}

func TestTheJudgeSeesEachQuoteOnceAndPassesOnlyWhatItLists(t *testing.T) {
	author, server := setUp(t)
	on := func(p evidence.Passage, text string) check.Statement {
		return check.Statement{Text: text, Evidence: []evidence.Passage{p}}
	}
	statements := []check.Statement{
		on(barrage, "The barrage supplies 38% of the county's electricity."),
		on(barrage, "The barrage supplies 83% of the county's electricity."),
		on(barrage, school.Text),
		on(school, school.Text),
		{Text: "Tides are regular."},
	}
	got, err := author.Judge(t.Context(), statements)
	if want := []bool{true, false, false, true, false}; err != nil || !slices.Equal(got, want) {
		t.Errorf("Judge = %v, %v; want %v", got, err, want)
	}
	if n := strings.Count(server.Requests()[0].User, barrage.Text); n != 1 {
		t.Errorf("a quote is shown %d times", n)
	}
	for _, reply := range []string{`All are supported.`, `{}`, `{"supported":[0,1]}`, `{"supported":[1,9]}`, `{"supported":true}`, `{"supported":[1,2`} {
		server.Hook(always(saying(reply)))
		if got, err := author.Judge(t.Context(), statements); got != nil || research.ProblemOf(err).Cause != research.CauseBadReply {
			t.Errorf("on %s, Judge = %v, %v; want a bad reply", reply, got, err)
		}
	}
}

func TestRepairsComeBackInTheirFlawsPlaces(t *testing.T) {
	author, _ := setUp(t)
	got, err := author.Repair(t.Context(), check.RepairTask{
		Passages: []evidence.Passage{barrage, school},
		Flaws:    []check.Flaw{{Text: "Seals avoid rotors.", Fault: check.Uncited}, {Text: "Wick School was founded in 1817.", Fault: check.Figure}},
	})
	if want := []string{"", "Wick School was founded in 1871 by ropemakers [S2]."}; err != nil || !slices.Equal(got, want) {
		t.Errorf("Repair = %q, %v; want %q", got, err, want)
	}
}

func TestAQuestionIsAnsweredHopByHop(t *testing.T) {
	author, _ := setUp(t)
	task := research.HopTask{Brief: brief}
	task.Topic = "When was the school of the designer of the Gull Bay barrage founded?"
	var step research.Step
	for _, hop := range []struct {
		page evidence.Passage
		want string
	}{{barrage, "[Ada Thorne]"}, {designer, "[Wick School]"}, {school, "[]"}} {
		task.Passages, task.Known = append(task.Passages, hop.page), append(task.Known, step.Findings...)
		var err error
		var queries []string
		step, err = author.Hop(t.Context(), task)
		for _, q := range step.Missing {
			queries = append(queries, q.Queries...)
		}
		if err != nil || len(step.Findings) != 1 || fmt.Sprint(queries) != hop.want || (step.Answer == "") != (queries != nil) {
			t.Fatalf("Hop = %+v, %v; want the queries %s", step, err, hop.want)
		}
	}
	if step.Answer != "1871 [S3]" {
		t.Errorf("the answer is %q", step.Answer)
	}
}

func TestARulingNeedsAPassage(t *testing.T) {
	author, server := setUp(t)
	newer := passage("Barrage news", "2029-01-01", "The barrage supplies 41% of the county's electricity.")
	rule := func(claim string, want research.Ruled) {
		t.Helper()
		got, err := author.Rule(t.Context(), research.RuleTask{Brief: brief, Claim: claim, Passages: []evidence.Passage{barrage, school, newer}})
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("Rule(%q) = %+v, %v; want %+v", claim, got, err, want)
		}
	}
	rule("Wick School was founded in 1871.", research.Ruled{Ruling: research.Supported, Passages: []int{1}})
	rule("Seals avoid rotors.", research.Ruled{Ruling: research.Unsupported})
	rule("The barrage supplies 38% of the county's electricity.", research.Ruled{
		Ruling: research.Contradicted, Passages: []int{2}, Correction: "The barrage supplies 41% of the county's electricity [S3].",
	})
	server.Hook(always(saying(`{"sources":["S9"],"ruling":"supported"}`)))
	rule("Seals avoid rotors.", research.Ruled{Ruling: research.Unsupported})
}

func TestMessagesUnderAReportAreRouted(t *testing.T) {
	author, _ := setUp(t)
	task := research.RouteTask{
		Brief:    brief,
		Sections: []research.PlannedSection{{ID: "a", Title: "History"}, {ID: "b", Title: "Costs"}, {ID: research.SummaryID}},
		Claims:   []string{"It opened in 1968.", "It supplies 38% of the county."},
	}
	for message, want := range map[string]research.Intent{
		"Who built it?":                  {},
		"drop part 7":                    {},
		"Where does the 38% come from?":  {Doubted: []int{1}},
		"make part 2 shorter":            {Changes: []research.SectionWish{{Change: research.Changed, Section: "b", Scale: 0.5}}},
		"shorten the summary":            {Changes: []research.SectionWish{{Change: research.Changed, Section: research.SummaryID, Scale: 0.5}}},
		"Please remove the history part": {Changes: []research.SectionWish{{Change: research.Removed, Section: "a"}}},
		"Add a section on pricing": {Changes: []research.SectionWish{
			{Change: research.Added, Title: "Pricing", Description: "Pricing of tidal power", Queries: []string{"tidal power Pricing"}},
		}},
	} {
		task.Message = message
		got, err := author.Route(t.Context(), task)
		if want.Question = got.Question; err != nil || got.Question == "" || !reflect.DeepEqual(got, want) {
			t.Errorf("Route(%q) = %+v, %v; want %+v", message, got, err, want)
		}
	}
}

func TestAnEchoingModelRepeatsWhatItSaw(t *testing.T) {
	author, server := setUp(t)
	server.Echo()
	reply, err := author.Answer(t.Context(), research.InterviewTask{Brief: brief, Queries: 1, Passages: []evidence.Passage{school}})
	if err != nil || !strings.Contains(fmt.Sprint(reply.Next.Queries), "ropemakers") {
		t.Errorf("Answer = %+v, %v", reply, err)
	}
}

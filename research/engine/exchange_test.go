package engine_test

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"
	"pgregory.net/rapid"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/journal"
	"dossier/research/llm/llmtest"
	"dossier/research/source/sourcetest"
)

// sameAsStored compares values as a store holds them, where an empty list is no different from none.
func sameAsStored(a, b any) bool { return bytes.Equal(journal.Encode(a), journal.Encode(b)) }

func TestAQuestionIsAnsweredHopByHop(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	answer := w.drive(w.start(research.Request{Kind: research.KindAsk, Topic: sourcetest.Question})).Answer
	if !answer.Answered || !strings.Contains(answer.Short.Text, sourcetest.Answer) || len(answer.Hops) < 3 || len(answer.Sources) < 3 {
		t.Errorf("answer = %+v", answer)
	}
}

func TestAMissingLinkIsNamedAndNotGuessed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.web.Remove("tarnwick-school")
	answer := w.drive(w.start(research.Request{Kind: research.KindAsk, Topic: sourcetest.Question})).Answer
	if answer.Answered || answer.Short.Text != "" || len(answer.Hops) == 0 || answer.Missing == "" {
		t.Errorf("answer = %+v", answer)
	}
	w.when("hop", "", llmtest.Fault{Edit: func(string) string { return `{"findings":[],"answered":true,"answer":"1902 [S1]","next":[]}` }})
	if guess := w.drive(w.start(research.Request{Kind: research.KindAsk, Topic: sourcetest.Question})).Answer; guess.Answered {
		t.Errorf("a guess got through: %+v", guess)
	}
}

func TestAClaimIsRuledOnWithQuotes(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for claim, want := range map[string]research.Ruling{
		"Tarnwick School was founded in 1871 by a guild of ropemakers.": research.Supported,
		"Tarnwick School was founded in 1902 by a guild of ropemakers.": research.Contradicted,
		"Quokkas dislike saxophones.":                                   research.Unsupported,
	} {
		verdict := w.drive(w.start(research.Request{Kind: research.KindCheck, Topic: claim})).Verdict
		if verdict.Ruling != want || want != research.Unsupported && !strings.Contains(verdict.Quotes[0].Text, "1871") {
			t.Errorf("%s: %+v, want %s", claim, verdict, want)
		}
	}
}

// figure returns a claim of the report that holds a number found on one page only, with that page's name.
func (w *world) figure(run research.Run) (claim check.Claim, page, number string) {
	w.Helper()
	for _, s := range run.Report.Sections {
		for _, c := range s.Claims() {
			_, source := run.Report.Sources.Find(c.Quotes[0].Source)
			for _, word := range strings.Fields(c.Text) {
				isNumber := len(word) > 1 && strings.Trim(word, "0123456789%") == ""
				if isNumber && strings.Count(fmt.Sprint(w.web.Pages()), " "+strings.TrimSuffix(word, "%")) == 1 {
					return c, source.URL[strings.LastIndex(source.URL, "/")+1:], word
				}
			}
		}
	}
	w.Fatalf("no figure in:\n%s", prose(run.Report.Claims()))
	return
}

func TestAQuestionUnderAReportIsAnsweredFromItsEvidenceFirst(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	run := w.report(research.Standard)
	claim, _, _ := w.figure(run)
	_, exchange := w.say(run.ID, "Is it so that "+strings.TrimSuffix(claim.Text, ".")+"?")
	if exchange.Answer == nil || !exchange.Answer.Answered || exchange.Usage.Searches > 0 {
		t.Errorf("%+v after %d searches", exchange.Answer, exchange.Usage.Searches)
	}
}

func TestADoubtedFigureIsUpheldOrMended(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	run := w.report(research.Standard)
	claim, page, number := w.figure(run)
	doubt := "Where does the " + number + " come from? I think it is out of date"
	if _, x := w.say(run.ID, doubt); x.Patch == nil || x.Patch.Version != 0 || x.Patch.Claims[0].Change != research.Upheld {
		t.Fatalf("with the source unchanged: %+v", x)
	}
	w.web.Replace(page, " "+number+" ", " 7"+number+" ")
	after, x := w.say(run.ID, doubt)
	if text := prose(after.Report.Claims()); x.Patch.Version != 2 || strings.Contains(text, claim.Text) || !strings.Contains(text, " 7"+number+" ") {
		t.Errorf("with the source changed: %+v", x.Patch)
	}
}

func TestAChangeAskedForDuringARunIsAppliedAfterIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	hold := make(chan struct{})
	w.when("review", "", llmtest.Fault{Hold: hold})
	id := w.start(research.Request{Topic: sourcetest.Topic, Depth: research.Quick, AutoApprove: true})
	wait := w.driving(id)
	w.await("the writing", func(r research.Run) bool { return r.Status == research.Working })
	w.send(id, research.Event{Kind: research.EventMessage, Text: "they are only chatting"})
	w.send(id, research.Event{Kind: research.EventMessage, Text: "drop part 1", Addressed: true})
	w.await("the acknowledgement", func(r research.Run) bool { return len(r.Exchanges) > 0 })
	close(hold)
	if run := wait(); len(run.Exchanges) != 1 || !run.Exchanges[0].Early || run.Report.Version != 2 || run.Report.Sections[0].ID == run.Outline().Sections[0].ID {
		t.Errorf("version %d after %+v", run.Report.Version, run.Exchanges)
	}
}

func TestAPatchChangesNothingOutsideItsTarget(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	before, patches := w.report(research.Standard), 0
	rapid.Check(t, func(t *rapid.T) {
		if len(before.Report.Sections) < 3 || len(before.Exchanges) > 8 {
			before = w.report(research.Quick)
		}
		n := rapid.IntRange(1, len(before.Report.Sections)).Draw(t, "part")
		target := before.Report.Sections[n-1].ID
		wish := rapid.SampledFrom([]string{"make part %d shorter", "make part %d longer", "drop part %d", "add"}).Draw(t, "wish")
		if wish == "add" {
			target, wish = "", "add a section on "+rapid.SampledFrom([]string{"fish", "mills", "cables", "quokkas"}).Draw(t, "subject")
		} else {
			wish = fmt.Sprintf(wish, n)
		}
		after, x := w.say(before.ID, wish)
		if x.Patch == nil {
			t.Fatalf("%q gave %+v", wish, x)
		}
		if len(x.Patch.Sections) > 0 {
			if patches++; target == "" {
				target = x.Patch.Sections[0].ID
			}
		}
		others := func(r research.Report) []research.Section {
			// The summary loses what restated a dropped section, and nothing else.
			if strings.HasPrefix(wish, "drop") {
				dropped := lo.Map(before.Report.Sections[n-1].Claims(), func(c check.Claim, _ int) string { return c.ID })
				r.Summary.Blocks = check.Drop(r.Summary.Blocks, func(c check.Claim) bool { return len(c.RestsOn) > 0 && lo.Every(dropped, c.RestsOn) })
			}
			// What a claim rests on is worked out from the whole text, so it does follow a patch.
			unlinked := lo.Map(r.All(), func(s research.Section, _ int) research.Section {
				s.Blocks = check.Link(s.Blocks, nil, false)
				return s
			})
			return slices.DeleteFunc(unlinked, func(s research.Section) bool { return s.ID == target })
		}
		if !sameAsStored(others(before.Report), others(after.Report)) {
			t.Errorf("%q changed another section", wish)
		}
		if old := before.Report.Sources; !slices.Equal(old, after.Report.Sources[:len(old)]) {
			t.Errorf("%q renumbered the sources", wish)
		}
		w.wantReport(after)
		before = after
	})
	if patches == 0 {
		t.Error("no wish changed anything")
	}
}

func TestACorrectedFigureNeverComesBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	run := w.report(research.Standard)
	claim, page, number := w.figure(run)
	w.web.Replace(page, " "+number+" ", " 7"+number+" ")
	w.exchange(run.ID, research.Event{Kind: research.EventRefresh})
	asked := len(w.model.Requests())
	w.say(run.ID, "Is it so that "+strings.Replace(claim.Text, number, "some", 1))
	for n := range run.Report.Sections {
		w.say(run.ID, fmt.Sprintf("make part %d longer", n+1))
	}
	for _, r := range w.model.Requests()[asked:] {
		if strings.Contains(r.Text(), claim.Text) {
			t.Fatalf("the %s task was shown %q", r.Task, claim.Text)
		}
	}
}

func TestADoubtRemovesNothingThatIsNotContradicted(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	run := w.report(research.Standard)
	_, _, number := w.figure(run)
	w.when("rule", "", llmtest.Fault{Edit: func(string) string { return `{"reason":"","sources":[],"ruling":"supported","correction":""}` }})
	if after, x := w.say(run.ID, "Where does the "+number+" come from?"); !sameAsStored(after.Report, run.Report) {
		t.Errorf("patch = %+v", x.Patch)
	}
}

func TestAnAnswerFallsWithItsLinks(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.model.Hook(func(r llmtest.Request) (fault llmtest.Fault) {
		_, claim, _ := strings.Cut(r.User, "Claims:")
		if r.Task == "judge" && (strings.Contains(claim, "founded in") || strings.Contains(claim, "1. (fact) Tarnwick")) {
			fault.Edit = func(string) string { return `{"supported":[]}` }
		}
		return fault
	})
	if answer := w.drive(w.start(research.Request{Kind: research.KindAsk, Topic: sourcetest.Question})).Answer; answer.Answered || len(answer.Hops) != 2 {
		t.Errorf("answer = %+v", answer)
	}
}

func TestARewrittenSectionKeepsItsSubheadings(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	before := w.report(research.Standard)
	after, _ := w.say(before.ID, "make part 1 shorter")
	headings := func(r research.Run) []check.Block {
		return slices.DeleteFunc(slices.Clone(r.Report.Sections[0].Blocks), func(b check.Block) bool { return b.Kind != check.Heading })
	}
	if len(headings(before)) == 0 || !reflect.DeepEqual(headings(before), headings(after)) || len(after.Report.Claims()) >= len(before.Report.Claims()) {
		t.Errorf("%v became %v, and %d claims %d", headings(before), headings(after), len(before.Report.Claims()), len(after.Report.Claims()))
	}
}

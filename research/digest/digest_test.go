package digest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/source/sourcetest"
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
	w := newWorld(t, map[string]string{"bees.md": manual})
	run := w.digest("honeybee colony")
	w.want(run, "Swarming", "Wintering", "Foraging")
	for heading, paragraphs := range beekeeping {
		if under(run, heading) != strings.Join(paragraphs[:], "\n\n") {
			t.Errorf("under %s: %q", heading, under(run, heading))
		}
	}
}

const (
	dumps    = "A backup by dump is a file of commands. It can be loaded into a newer server."
	copies   = "A backup by copying needs the server to be shut down."
	restores = "To restore, create an empty database and replay the file."
	rewinds  = "The log lets you return the database to any moment since the base copy."
)

var manual = map[string]string{
	"backup.md": "# Chapter 9. Keeping data safe\n\n## 9.1. Backup by dump\n\n" + dumps + "\n\n## 9.2. Backup by copy\n\n" + copies +
		"\n\n## 9.3. Restore\n\n" + restores + "\n",
	"recovery.md": "# Point-in-time recovery\n\n" + rewinds + "\n",
	"power.md":    "# Power\n\nThe power function raises a number.\n\n## Power failures\n\nA loss of power does no harm to committed data.\n",
	"ja.md":       "# 価格\n\n価格は一台あたり月に三千円です。\n",
}

func TestAParagraphIsQuotedWholeOrNotAtAll(t *testing.T) {
	// It is longer than any passage, and its last sentence is false without the one before it.
	long := "The new pump is quiet."
	for i := range 25 {
		long += fmt.Sprintf(" Trial %d of the pump ran for a whole day without any fault.", i)
	}
	long += " See the following note on the old valve. It leaks."
	list := "Check a pump in this order:\n\n- seals\n- bearings"
	example := "Start a pump like this:\n\n```\npump on\n```\n\nThat line prints nothing."
	w := newWorld(t, map[string]string{"a.md": "# Works\n\n## Pump trials\n\n" + long + "\n\n## Pump care\n\n" + example + "\n\n" + list + "\n\nPump it."})
	run := w.digest("pump")
	w.want(run, "Pump trials", "Pump care")
	if under(run, "Pump trials") != long {
		t.Errorf("got %q", under(run, "Pump trials"))
	}
	if under(run, "Pump care") != "Check a pump in this order:\n\nseals\n\nbearings\n\nPump it." {
		t.Errorf("got %q", under(run, "Pump care"))
	}
}

func TestATopicThatTheSourcesOnlyShareAWordWithGetsNoOutline(t *testing.T) {
	run := newWorld(t, manual).start(research.Request{Topic: "tidal power"})
	if run.Problem == nil || run.Problem.Cause != research.CauseNoEvidence || len(run.Outlines) > 0 {
		t.Errorf("the problem is %v, with the outlines %v", run.Problem, run.Outlines)
	}
}

func TestADigestHasNoSummaryAndNamesTheSubjectThatItLacks(t *testing.T) {
	w := newWorld(t, manual)
	run := w.digest("backup, restore and sharding")
	w.want(run, "Backup by dump", "Backup by copy", "Restore")
	lacks := []research.Gap{{Kind: research.GapUnanswered, Subject: "sharding"}}
	if len(run.Report.Summary.Blocks)+len(run.Interviews) > 0 || !run.Digest || !slices.Equal(run.Report.Gaps, lacks) {
		t.Errorf("got %+v", run)
	}
}

func TestFeedbackWorksOnAnOutlineAndUnderADigest(t *testing.T) {
	for _, approved := range []bool{false, true} {
		w := newWorld(t, manual)
		run := w.start(research.Request{Topic: "backup and restore", AutoApprove: approved})
		for _, message := range []string{"add point-in-time recovery", "cut part 2", "restoreを価格に変更", "add unicorns"} {
			run = w.say(run, message)
		}
		gaps := func() []research.Gap { return run.Exchanges[3].Patch.Gaps }
		if !approved {
			run = w.say(run, "ok")
			gaps = func() []research.Gap { return run.Report.Gaps }
		}
		w.want(run, "Backup by dump", "価格", "Point-in-time recovery")
		if under(run, "Point-in-time recovery") != rewinds || run.Report.Sections[1].Title != "価格" {
			t.Errorf("got %+v", run.Report.Sections)
		}
		if !slices.Equal(gaps(), []research.Gap{{Kind: research.GapUnanswered, Subject: "unicorns"}}) {
			t.Errorf("the gaps are %v", gaps())
		}
	}
}

func TestTheLengthCanBeSetAndASectionResized(t *testing.T) {
	text := "# Pumps\n"
	for i := range 60 {
		text += fmt.Sprintf("\nPump number %d stands in a shed of its own.\n", i)
	}
	w := newWorld(t, map[string]string{"a.md": text})
	run := w.start(research.Request{Topic: "pumps"})
	run = w.say(run, "100 words")
	for _, step := range []struct {
		message    string
		paragraphs int
	}{{"ok", 10}, {"make part 1 shorter", 5}, {"more on pumps", 25}, {"1章を短くして", 12}} {
		run = w.say(run, step.message)
		w.want(run, "Pumps")
		if len(run.Report.Claims()) != step.paragraphs {
			t.Errorf("%q left %d paragraphs, want %d", step.message, len(run.Report.Claims()), step.paragraphs)
		}
	}
}

func TestARefreshSaysOnlyWhatChanged(t *testing.T) {
	w := newWorld(t, manual)
	refresh := research.Event{Kind: research.EventRefresh}
	run := w.send(w.digest("backup and point-in-time recovery"), refresh)
	if run.Exchanges[0].Patch.Version != 0 {
		t.Errorf("nothing changed, yet the patch is %+v", run.Exchanges[0].Patch)
	}
	edited := dumps + " That no longer holds."
	news := "Snapshots are taken every hour."
	w.write("backup.md", strings.NewReplacer(dumps, edited, copies, copies+"\n\n"+news).Replace(manual["backup.md"]))
	w.must(os.Remove(filepath.Join(w.dir, "recovery.md")))
	run = w.send(run, refresh)
	w.want(run, "Backup by dump", "Backup by copy", "Point-in-time recovery")
	if doubt := run.Report.Sections[2].Claims()[0].Doubt; doubt != check.Withdrawn {
		t.Errorf("what the deleted file said has the doubt %q", doubt)
	}
	if under(run, "Backup by dump") != edited || under(run, "Backup by copy") != copies+"\n\n"+news || len(run.Exchanges[1].Patch.Claims) != 3 {
		t.Errorf("the patch is %+v", run.Exchanges[1].Patch)
	}
}

func TestARefreshLosesNothingToARenameOrAnOutage(t *testing.T) {
	w := newWorld(t, manual)
	refresh := research.Event{Kind: research.EventRefresh}
	before := w.digest("backup and point-in-time recovery")
	w.must(os.Rename(filepath.Join(w.dir, "backup.md"), filepath.Join(w.dir, "saving.md")))
	w.write("recovery.md", "We will be back soon.")
	run := w.send(before, refresh)
	patch := run.Exchanges[0].Patch
	if !slices.Equal(check.Texts(run.Report.Claims()), check.Texts(before.Report.Claims())) || len(patch.Claims) > 0 || len(patch.Gaps) != 1 {
		t.Fatalf("the patch is %+v", patch)
	}
	_, source := run.Report.Sources.Find(run.Report.Claims()[0].Quotes[0].Source)
	if source.URL != "saving.md" || run.Report.Sections[2].Claims()[0].Doubt != check.Unchecked {
		t.Errorf("the report is %+v", run.Report)
	}

	news := "Snapshots are taken every hour."
	w.write("saving.md", strings.Replace(manual["backup.md"], copies, copies+"\n\n"+news, 1))
	w.write("recovery.md", manual["recovery.md"])
	run = w.send(run, refresh)
	if under(run, "Backup by copy") != copies+"\n\n"+news || run.Report.Sections[2].Claims()[0].Doubt != "" {
		t.Errorf("afterwards the report is %+v", run.Report)
	}

	w.write("saving.md", "We will be back soon.")
	w.write("recovery.md", "We will be back soon.")
	if problem := w.send(run, refresh).Exchanges[2].Problem; problem == nil || problem.Cause != research.CauseUnchecked {
		t.Errorf("with nothing to read, the problem is %v", problem)
	}
}

func TestAQuestionGetsQuotesAndNoAnswer(t *testing.T) {
	const question = "Which backup needs the server shut down?"
	w := newWorld(t, manual)
	asked := w.start(research.Request{Kind: research.KindAsk, Topic: question})
	for _, answer := range []*research.Answer{asked.Answer, w.say(w.digest("restore"), question).Exchanges[0].Answer} {
		if answer.Answered || len(answer.Hops) != 1 || answer.Hops[0].Finding.Text != copies {
			t.Errorf("got %+v", answer)
		}
	}
}

func TestAClaimIsHeldAgainstWholeSentences(t *testing.T) {
	w := newWorld(t, map[string]string{"a.md": "# Dam\n\nThe dam is 1,200 metres long. Nobody thinks that the dam leaks. Gate 2 is shut.\n"})
	for claim, want := range map[string]research.Ruling{
		"the dam is 1,200 metres long": research.Supported,
		"The dam is 900 metres long.":  research.Contradicted,
		"The dam leaks.":               research.Unsupported,
		"Gate 3 is shut.":              research.Unsupported,
	} {
		verdict := w.start(research.Request{Kind: research.KindCheck, Topic: claim}).Verdict
		if verdict.Ruling != want || (len(verdict.Quotes) == 0) != (want == research.Unsupported) {
			t.Errorf("%q: got %+v, want %s", claim, verdict, want)
		}
	}
}

func TestAnAttachmentIsQuotedEvenIfTheRequestHasNoneOfItsWords(t *testing.T) {
	w := newWorld(t, manual)
	const memo = "The canteen closes in May."
	run := w.start(research.Request{Topic: "summarise this", AutoApprove: true, Attachments: []research.Attachment{{Name: "Memo", Ref: memo}}})
	w.want(run, "Memo")
	if under(run, "Memo") != memo || !run.ReadPrivate {
		t.Errorf("got %+v", run)
	}
}

func TestPrivateHeadingsReachNoPublicProvider(t *testing.T) {
	w := newWorld(t, map[string]string{"a.md": "# " + sourcetest.Topic + " at Zanzibel\n\nWe have chosen the site.\n"}, "tavily")
	run := w.say(w.digest(sourcetest.Topic), "make it longer, and add costs")
	run = w.send(run, research.Event{Kind: research.EventRefresh})
	private := slices.ContainsFunc(run.Report.Sections, func(s research.Section) bool { return strings.Contains(s.Title, "Zanzibel") })
	if !private || len(run.Report.Sources) < 2 || len(run.Queries) == 0 || strings.Contains(fmt.Sprint(run.Queries), "Zanzibel") {
		t.Errorf("it searched for %q, and quoted %+v", run.Queries, run.Report)
	}
}

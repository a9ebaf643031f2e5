package crashtest

import (
	"encoding/json"
	"flag"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"dossier/bot/sandbox"
	"dossier/bot/sandbox/sandboxtest"
	"dossier/research"
	"dossier/research/digest"
	"dossier/research/engine"
	"dossier/research/llm/llmtest"
	"dossier/research/source/sourcetest"
	"dossier/store"
	"dossier/store/storetest"
)

var record = flag.String("record", "", "write the current format's fixtures with the dossier binary at this path")

// brief keeps a report, and so the fixture, small.
const brief = sourcetest.Topic + " in five bullets"

// A recorder uses an installation as a team would, and names the runs that this leaves.
type recorder struct {
	*installation
	engine *engine.Engine
	runs   map[string]string
}

func TestRecordFixtures(t *testing.T) {
	if *record == "" {
		t.Skip("run with -record once the format version has been raised")
	}
	storetest.EachConfig(t, func(t *testing.T, cfg store.Config) {
		r := &recorder{installation: newInstallation(t, *record, cfg), runs: map[string]string{}}
		r.keepFewPages()
		r.inTheTerminal()
		r.engine = engine.New(engine.Config{Store: storetest.Open(t, cfg), Method: digest.Method{}})

		stop := r.serve("--sources", "tavily,docs", "--docs", r.docs)
		r.report("folder", sandbox.General, brief)
		stop()

		stop = r.serve()
		r.report("place", sandbox.Private, brief+" --quick")
		r.patched()
		r.shared()
		r.answerAndVerdict()
		r.outlines()
		r.failed()
		r.halfWritten()
		stop()
		r.leaveEventsUnread()
		r.save()
	})
}

func (r *recorder) keepFewPages() {
	kept := []string{"tidal-power", "kestrel-sound", "maren-oakhollow", "tarnwick-school", "barrages", "lagoons", "costs", "fish"}
	for _, page := range r.web.Pages() {
		if !slices.Contains(kept, page.Name) {
			r.web.Remove(page.Name)
		}
	}
}

func (r *recorder) inTheTerminal() {
	for name, args := range map[string][]string{
		"terminal": {"Compare barrage and lagoon for tidal power", "--quick", "--lang", "en", "--budget", "2", "--site", "127.0.0.1"},
		"digest":   {sourcetest.Topic, "--model", "quotes", "--sources", "docs", "--docs", r.docs},
	} {
		var result struct{ ID string }
		must(r.t, json.Unmarshal(r.run(append([]string{"research", "--yes", "--json"}, args...)...), &result))
		r.runs[name] = result.ID
	}
}

// begin does something that starts a run, and names that run.
func (r *recorder) begin(name string, start func()) {
	start()
	await(r.t, "the run "+name, func() bool {
		newest, err := r.engine.Find(r.t.Context(), "", nil, 1)
		must(r.t, err)
		for _, id := range r.runs {
			if id == newest[0].ID {
				return false
			}
		}
		r.runs[name] = newest[0].ID
		return true
	})
}

func (r *recorder) ask(name, channel, text string) {
	r.begin(name, func() { r.slack.Do(r.slack.Command(sandbox.Alice, channel, text)) })
}

// of matches the messages of a named run.
func (r *recorder) of(name string) sandboxtest.Match { return ofRun(r.runs[name]) }

// report has a report written, and returns its closing message.
func (r *recorder) report(name, channel, text string) sandbox.Message {
	r.ask(name, channel, text+" --yes")
	r.awaitRest()
	return r.slack.Await(channel, r.of(name), sandboxtest.Has("share"))
}

func (r *recorder) reply(to sandbox.Message, text string, files ...sandbox.Upload) {
	r.slack.Reply(sandbox.Bob, to, sandbox.Mention+" "+text, files...)
	r.awaitRest()
}

func (r *recorder) click(m sandbox.Message, action string) {
	r.slack.Do(r.slack.Click(sandbox.Bob, m, action))
	r.awaitRest()
}

func (r *recorder) patched() {
	closing := r.report("patched", sandbox.General, sourcetest.Topic+" in 500 words")
	r.reply(closing, sourcetest.Question)
	r.reply(closing, "Where does the "+r.changeAFigure()+" come from? I think it is out of date")
	r.changeAFigure()
	r.click(closing, "refresh")
	r.reply(closing, "Add a section on fish")
}

// changeAFigure alters a page so that a claim of the patched report goes out of date, and returns the old figure.
func (r *recorder) changeAFigure() string {
	run, err := r.engine.Run(r.t.Context(), r.runs["patched"])
	must(r.t, err)
	for _, claim := range run.Report.Claims() {
		for figure := range strings.FieldsSeq(claim.Text) {
			if len(figure) < 2 || figure[0] == '7' || strings.Trim(figure, "0123456789") != "" {
				continue
			}
			for _, page := range r.web.Pages() {
				if r.web.Replace(page.Name, claim.Text, strings.Replace(claim.Text, figure, "7"+figure[1:], 1)) {
					return figure
				}
			}
		}
	}
	r.t.Fatal("the report has no figure to change")
	return ""
}

func (r *recorder) shared() {
	r.click(r.report("shared", sandbox.General, brief+" --quick"), "share")
	r.slack.Do(r.slack.Submit(sandbox.Bob, r.slack.AwaitModal(sandbox.Bob, ""), sandbox.Strategy, "Worth a read"))
	card := r.slack.Await(sandbox.Strategy, r.of("shared"))
	r.awaitRest()
	r.begin("question under a card", func() { r.reply(card, "Who won the regatta on the moon?") })
}

func (r *recorder) answerAndVerdict() {
	chat, _ := r.slack.Say(sandbox.Post{User: sandbox.Alice, Channel: sandbox.General, Text: "The gearbox quote has come."})
	quote := sandbox.Upload{Name: "quote.txt", Data: []byte("The gearbox quote is 3,100 crowns per unit.")}
	r.begin("attachment", func() { r.reply(chat, "How much is the gearbox quote per unit?", quote) })
	r.ask("answer", sandbox.General, sourcetest.Question+" --ask")

	const claim = "Tarnwick School was founded in 1871 by a guild of ropemakers."
	said, _ := r.slack.Say(sandbox.Post{User: sandbox.Bob, Channel: sandbox.General, Text: claim})
	r.slack.Do(r.slack.Shortcut(sandbox.Alice, said, "check"))
	r.begin("verdict", func() { r.slack.Do(r.slack.Submit(sandbox.Alice, r.slack.AwaitModal(sandbox.Alice, ""), claim)) })
	r.awaitRest()
}

func (r *recorder) outlines() {
	outline := func(name, text string) sandbox.Message {
		r.ask(name, sandbox.General, text)
		r.awaitRest()
		return r.slack.Await(sandbox.General, r.of(name), sandboxtest.Has("approve"))
	}
	r.reply(outline("waiting", sourcetest.Topic+" in 500 words"), "Add a section on fish")
	r.reply(outline("cancelled", brief+" --quick"), "stop")
	outline("approval unread", brief+" --quick")
}

func (r *recorder) failed() {
	r.ask("failed", sandbox.General, brief+" --quick")
	r.awaitRest()
	r.model.Hook(func(llmtest.Request) llmtest.Fault {
		return llmtest.Fault{Status: http.StatusUnauthorized, Message: "Incorrect API key provided"}
	})
	r.click(r.slack.Await(sandbox.General, r.of("failed"), sandboxtest.Has("approve")), "approve")
	r.slack.Await(sandbox.General, r.of("failed"), sandboxtest.Has("retry"))
	r.model.Hook(nil)
}

// halfWritten returns once a run has posted a section, and waits for the model to write its last.
func (r *recorder) halfWritten() {
	r.ask("half-written", sandbox.General, sourcetest.Topic+" in 500 words --quick")
	r.awaitRest()
	run, err := r.engine.Run(r.t.Context(), r.runs["half-written"])
	must(r.t, err)
	sections := run.Outline().Sections
	var held atomic.Bool
	r.model.Hook(func(request llmtest.Request) llmtest.Fault {
		last := request.Task == "write" && strings.Contains(request.User, "Part: "+sections[len(sections)-1].Title)
		held.CompareAndSwap(false, last)
		return llmtest.Fault{Hang: last}
	})
	r.slack.Do(r.slack.Click(sandbox.Bob, r.slack.Await(sandbox.General, r.of("half-written"), sandboxtest.Has("approve")), "approve"))
	r.slack.Await(sandbox.General, r.of("half-written"), sandboxtest.Has("evidence"))
	await(r.t, "the last section to be asked for", held.Load)
	time.Sleep(time.Second) // for the other sections to be posted
}

// leaveEventsUnread stores what a replica acknowledges just before it goes down.
func (r *recorder) leaveEventsUnread() {
	ctx := r.t.Context()
	for name, event := range map[string]research.Event{
		"approval unread": {Kind: research.EventApprove, Version: 1},
		"shared":          {Kind: research.EventShare, Channel: sandbox.Private, Text: "For the board"},
		"folder":          {Kind: research.EventMessage, Addressed: true, Text: "How often are the gearboxes replaced?"},
	} {
		event.By = sandbox.Alice
		must(r.t, r.engine.Send(ctx, r.runs[name], event))
	}
	r.runs["request unread"] = research.NewID()
	must(r.t, r.engine.Start(ctx, r.runs["request unread"], research.Request{
		Kind: research.KindAsk, Topic: sourcetest.Question, Requester: sandbox.Bob,
		Frontend: "slack", Place: research.Place{Channel: sandbox.Private},
	}))
}

func (r *recorder) save() {
	dump := dumpSQLite
	if r.config.RedisURL != "" {
		dump = dumpRedis
	}
	f := fixture{Runs: r.runs, Dump: strings.ReplaceAll(string(dump(r.t, r.config)), r.docs, "documents")}
	for _, channel := range fixtureChannels {
		f.Messages = append(f.Messages, r.slack.Messages(channel)...)
	}
	f.Messages = slices.DeleteFunc(f.Messages, func(m sandbox.Message) bool { return m.OnlyFor != "" })
	f.write(r.t, fixturePath(research.FormatVersion, r.config))
}

package crashtest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"dossier/bot/sandbox"
	"dossier/bot/sandbox/sandboxtest"
	"dossier/research"
	"dossier/research/engine"
	"dossier/store"
	"dossier/store/storetest"
)

// recordedRuns are the runs of every fixture. A status is missing where the run had not begun.
var recordedRuns = map[string]struct {
	status  research.Status
	private bool
	// goesOn is true if the run has work left, or an event that it has not read.
	goesOn bool
}{
	"folder":                {status: research.Done, private: true, goesOn: true},
	"place":                 {status: research.Done, private: true},
	"attachment":            {status: research.Done, private: true},
	"digest":                {status: research.Done, private: true},
	"terminal":              {status: research.Done},
	"patched":               {status: research.Done},
	"shared":                {status: research.Done, goesOn: true},
	"question under a card": {status: research.Done},
	"answer":                {status: research.Done},
	"verdict":               {status: research.Done},
	"cancelled":             {status: research.Cancelled},
	"waiting":               {status: research.Reviewing, goesOn: true},
	"approval unread":       {status: research.Reviewing, goesOn: true},
	"failed":                {status: research.Failed, goesOn: true},
	"half-written":          {status: research.Working, goesOn: true},
	"request unread":        {private: true, goesOn: true},
}

// An upgrade is today's program, started on what a release left behind.
type upgrade struct {
	*installation
	fixture
	store  research.Store
	engine *engine.Engine
	// stored holds each run's facts as the release wrote them, and before holds the run as it reads today.
	stored map[string]map[string][]byte
	before map[string]research.Run
}

func TestDataOfEveryFormatSurvivesAnUpgrade(t *testing.T) {
	t.Parallel()
	binary := build(t)
	eachFixture(t, binary, func(u *upgrade) {
		u.runsReadWhole()
		u.listsAreWhole()
		u.commandsShowResults()

		defer u.serve("--sources", "tavily,docs", "--docs", u.docs)()
		u.wakeEveryRun()
		u.unfinishedRunsFinish()
		u.unreadEventsAreApplied()
		u.nothingIsLostInWriting()
		u.threadsAreWhole()
		u.privacyHolds()
	})
}

func TestSearchResultsOfEveryFormatStillExpire(t *testing.T) {
	t.Parallel()
	eachFixture(t, "", func(u *upgrade) {
		must(u.t, u.engine.Expire(u.t.Context(), u.before["waiting"].Created.Add(31*24*time.Hour)))
		if kept := u.facts("waiting"); size(kept) > size(u.stored["waiting"])/2 {
			u.t.Errorf("an outline that has waited for 31 days still keeps %v", slices.Sorted(maps.Keys(kept)))
		}
	})
}

func size(facts map[string][]byte) int {
	return len(bytes.Join(slices.Collect(maps.Values(facts)), nil))
}

func eachFixture(t *testing.T, binary string, test func(*upgrade)) {
	for version := 1; version <= research.FormatVersion; version++ {
		t.Run(fmt.Sprint("format ", version), func(t *testing.T) {
			storetest.EachConfig(t, func(t *testing.T, cfg store.Config) {
				t.Parallel()
				test(newUpgrade(newInstallation(t, binary, cfg), readFixture(t, fixturePath(version, cfg))))
			})
		})
	}
}

func newUpgrade(in *installation, f fixture) *upgrade {
	restore(in.t, in.config, []byte(f.Dump))
	in.slack.Restore(f.Messages)
	u := &upgrade{installation: in, fixture: f, stored: map[string]map[string][]byte{}, before: map[string]research.Run{}}
	u.store = storetest.Open(in.t, in.config)
	u.engine = engine.New(engine.Config{Store: u.store})
	for name, recorded := range recordedRuns {
		if recorded.status != "" {
			u.stored[name] = u.facts(name)
			u.before[name] = u.read(name)
		}
	}
	return u
}

func (u *upgrade) facts(name string) map[string][]byte {
	u.t.Helper()
	facts, err := u.store.Facts(u.t.Context(), u.Runs[name])
	must(u.t, err)
	return facts
}

func (u *upgrade) read(name string) research.Run {
	u.t.Helper()
	run, err := u.engine.Run(u.t.Context(), u.Runs[name])
	must(u.t, err)
	return run
}

func (u *upgrade) json(value any) []byte {
	data, err := json.Marshal(value)
	must(u.t, err)
	return data
}

// wantValues fails unless every value in old, but for the fields that are excepted, is also in one of the others.
// Names do not count, so a migration may rename and move a field. One that is renamed without a migration loses its value.
func (u *upgrade) wantValues(what string, old []byte, except []string, others ...[]byte) {
	u.t.Helper()
	have := map[any]int{}
	for _, data := range others {
		u.eachValue(data, func(_ string, value any) { have[value]++ })
	}
	lost := map[string]any{}
	u.eachValue(old, func(path string, value any) {
		if slices.ContainsFunc(strings.Split(path, "."), func(field string) bool { return slices.Contains(except, field) }) {
			return
		}
		have[value]--
		if have[value] < 0 {
			lost[path] = value
		}
	})
	if len(lost) > 0 {
		u.t.Errorf("%s lost these values, or equal ones elsewhere: %v", what, lost)
	}
}

// eachValue visits the strings, numbers and booleans of a JSON document, apart from those that are zero.
func (u *upgrade) eachValue(data []byte, visit func(path string, value any)) {
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch value := value.(type) {
		case map[string]any:
			if isEmptyLastSection(path, value) {
				return
			}
			for key, inner := range value {
				walk(path+"."+key, inner)
			}
		case []any:
			for _, inner := range value {
				walk(path, inner)
			}
		default:
			if !slices.Contains([]any{nil, "", 0.0, false}, value) {
				visit(path, value)
			}
		}
	}
	var document any
	must(u.t, json.Unmarshal(data, &document))
	walk("", document)
}

// isEmptyLastSection reports whether an object is a conclusion or an "also found" that has nothing but its ID.
// Format 1 stored those in fields of their own. Later ones keep only the sections that have text.
func isEmptyLastSection(path string, object map[string]any) bool {
	isLast := strings.HasSuffix(path, "report.also_found") || strings.HasSuffix(path, "report.conclusion")
	return isLast && len(object) == 1 && object["id"] != nil
}

// ownersFields are those of a stored run that Engine.Run does not give.
var ownersFields = []string{"format", "applied", "released", "baseline", "seen", "retired", "versions"}

func (u *upgrade) runsReadWhole() {
	for name, run := range u.before {
		want := recordedRuns[name]
		if run.Status != want.status || run.Private() != want.private {
			u.t.Errorf("%s is %s, private %t; want %s, private %t", name, run.Status, run.Private(), want.status, want.private)
		}
		u.wantValues("reading "+name, u.stored[name]["run"], ownersFields, u.json(run))
		spending := u.json([]any{run.Usage, run.Queries})
		u.wantValues("reading the spending of "+name, u.stored[name]["books"], []string{"tainted", "attempts"}, spending)
		if len(run.Report.Claims()) > 0 {
			checkQuotes(u.t, u.store, nil, run)
		}
	}
}

func (u *upgrade) listsAreWhole() {
	entries, err := u.engine.Find(u.t.Context(), "", nil, 0)
	must(u.t, err)
	for name, run := range u.before {
		i := slices.IndexFunc(entries, func(e research.Entry) bool { return e.ID == run.ID })
		if i < 0 || entries[i].Private != recordedRuns[name].private {
			u.t.Fatalf("%s is not listed, or with the wrong privacy, in %+v", name, entries)
		}
		u.wantValues("listing "+name, u.stored[name][research.EntryKey], []string{"terms", "waiting"}, u.json(entries[i]))
	}
	if found := u.run("runs", "list", "lagoon", "barrage"); !bytes.Contains(found, []byte(u.Runs["terminal"])) {
		u.t.Errorf("a search for its topic does not find the terminal's run:\n%s", found)
	}
}

func (u *upgrade) commandsShowResults() {
	for name, want := range map[string]string{
		"terminal": "lagoon", "digest": "4,200 crowns", "patched": "fish", "folder": secretWord,
		"answer": "1871", "attachment": "3,100 crowns", "verdict": "supported",
	} {
		shown := u.run("runs", "show", u.Runs[name], "--json")
		if !bytes.Contains(shown, []byte(want)) {
			u.t.Errorf("runs show of %s lacks %q:\n%s", name, want, shown)
		}
		for _, claim := range u.before[name].Report.Claims() {
			u.wantValues("showing "+name, u.json([]string{claim.Text, claim.Quotes[0].Text}), nil, shown)
		}
	}
}

// wakeEveryRun has the bot load each run that lives in Slack, look at its thread, and store it again.
func (u *upgrade) wakeEveryRun() {
	for _, id := range u.Runs {
		must(u.t, u.engine.Send(u.t.Context(), id, research.Event{Kind: research.EventLook}))
	}
	u.awaitRest()
}

func ofRun(id string) sandboxtest.Match {
	return func(m sandbox.Message) bool { return markOf(m.Metadata).Run == id }
}

// button returns a run's message with a button, as the release posted it.
func (u *upgrade) button(name, action string) sandbox.Message {
	u.t.Helper()
	for _, m := range u.messagesOf(name) {
		if m.Blocks.Action(action) != nil {
			return m
		}
	}
	u.t.Fatalf("%s has no %s button", name, action)
	return sandbox.Message{}
}

func (u *upgrade) unfinishedRunsFinish() {
	u.slack.Do(u.slack.Click(sandbox.Alice, u.button("waiting", "approve"), "approve"))
	u.slack.Do(u.slack.Click(sandbox.Alice, u.button("failed", "retry"), "retry"))
	u.awaitRest()
	for _, name := range []string{"waiting", "approval unread", "failed", "half-written"} {
		was := u.before[name]
		run := u.read(name)
		checkThread(u.t, u.slack, u.slack.Find(sandbox.General, ofRun(run.ID))[0], run)
		checkQuotes(u.t, u.store, nil, run)
		u.wantValues("finishing "+name, u.json([]any{was.Outlines, was.Feedback}), nil, u.json([]any{run.Outlines, run.Feedback}))
		u.wantValues("finishing "+name, u.json(was.Report.Sections), nil, u.json(run.Report.Sections))
		titles := map[string]bool{}
		for _, section := range run.Report.Sections {
			if titles[section.Title] {
				u.t.Errorf("%s has the section %q twice", name, section.Title)
			}
			titles[section.Title] = true
		}
	}
	if len(u.before["half-written"].Report.Sections) == 0 || len(u.before["waiting"].Feedback) == 0 {
		u.t.Error("the fixture has no released section, or no feedback")
	}
}

func (u *upgrade) unreadEventsAreApplied() {
	if run := u.read("approval unread"); run.ApprovedBy != sandbox.Alice || run.Approved.IsZero() {
		u.t.Errorf("the outline was approved by %q at %v", run.ApprovedBy, run.Approved)
	}
	if asked := u.read("folder").Exchanges; len(asked) != 1 || asked[0].ID == "" || asked[0].Answer == nil {
		u.t.Errorf("the question under the report became %+v", asked)
	}
	u.slack.Await(sandbox.Private, ofRun(u.Runs["shared"]), sandboxtest.Says("For the board"))
	u.slack.Await(sandbox.Private, ofRun(u.Runs["request unread"]), sandboxtest.Says("1871"))
}

// nothingIsLostInWriting covers what only a run's owner reads: its own notes, the cited passages and the ledger.
func (u *upgrade) nothingIsLostInWriting() {
	for name, old := range u.stored {
		changing := []string{"applied", "released"} // format 1 listed the released sections, which the report shows by itself
		if slices.ContainsFunc(u.messagesOf(name), u.wasEdited) {
			changing = append(changing, "hash", "written", "stage")
		}
		now := u.facts(name)
		for key, value := range old {
			if key != "evidence" && (key == research.EntryKey || recordedRuns[name].goesOn) {
				continue
			}
			places := [][]byte{now[key]}
			if now[key] == nil { // a migration has moved it
				places = slices.Collect(maps.Values(now))
			}
			u.wantValues("storing "+key+" of "+name, value, changing, places...)
		}
	}
}

// messagesOf returns the messages that the release posted for a run.
func (u *upgrade) messagesOf(name string) []sandbox.Message {
	return slices.DeleteFunc(slices.Clone(u.Messages), func(m sandbox.Message) bool { return !ofRun(u.Runs[name])(m) })
}

// today returns one of the release's messages as it is now, which is empty if it was deleted.
func (u *upgrade) today(old sandbox.Message) sandbox.Message {
	for _, m := range u.slack.Messages(old.Channel) {
		if m.TS == old.TS {
			return m
		}
	}
	return sandbox.Message{}
}

func (u *upgrade) wasEdited(old sandbox.Message) bool { return u.today(old).Edits > old.Edits }

func (u *upgrade) threadsAreWhole() {
	posted := map[mark]bool{}
	for _, channel := range fixtureChannels {
		for _, m := range u.slack.Find(channel) {
			post := markOf(m.Metadata)
			if posted[post] && post != (mark{}) {
				u.t.Errorf("%v is there twice", post)
			}
			posted[post] = true
		}
	}
	for name, recorded := range recordedRuns {
		messages := u.messagesOf(name)
		if !recorded.goesOn && len(messages) > 0 {
			u.threadHasTheSameMessages(name, messages[0].Channel, cmp.Or(messages[0].Thread, messages[0].TS))
		}
	}
}

func (u *upgrade) threadHasTheSameMessages(name, channel, root string) {
	var want, got []string
	for _, old := range u.Messages {
		if old.TS != root && old.Thread != root {
			continue
		}
		want = append(want, old.TS)
		if u.wasEdited(old) && bytes.Equal(u.json(u.today(old).Blocks), u.json(old.Blocks)) {
			u.t.Errorf("a message of %s was edited to say what it said:\n%s", name, old)
		}
	}
	for _, m := range u.slack.Thread(channel, root) {
		got = append(got, m.TS)
	}
	if !slices.Equal(got, want) {
		u.t.Errorf("the thread of %s had the messages %v, and now has %v", name, want, got)
	}
}

func (u *upgrade) privacyHolds() {
	for name, want := range recordedRuns {
		if private := u.read(name).Private(); want.private && !private {
			u.t.Errorf("%s is no longer private", name)
		}
	}
	for _, name := range []string{"folder", "place"} {
		u.slack.CloseModal(sandbox.Bob)
		u.slack.Do(u.slack.Click(sandbox.Bob, u.button(name, "share"), "share"))
		u.slack.AwaitModal(sandbox.Bob, "only the person who asked")
	}
	for _, request := range u.web.Requests() {
		if strings.Contains(strings.ToLower(request.URL+request.Body), strings.ToLower(secretWord)) {
			u.t.Errorf("a word of the folder went out in %s %s", request.URL, request.Body)
		}
	}
}

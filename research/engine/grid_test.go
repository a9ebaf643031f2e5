package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/gather"
	"dossier/research/llm/llmtest"
	"dossier/research/render"
)

var hosts = map[string]string{
	"alder.md": "# Alder\n\nAlder is a host. " +
		"The price of Alder is $20 a month. The region of Alder is Tokyo. The audit of Alder is yearly.",
	"birch.md": "# Birch\n\nBirch is a host. The price of Birch is $35 a month. The audit of Birch is monthly.",
	"cedar.md": "# Cedar\n\nCedar is a host. " +
		"The price of Cedar is $12 a month. The region of Cedar is Berlin. The audit of Cedar is weekly.",
}

func onlyHosts(w *world) { w.method.Gatherer = gather.New(w.library(w.folder(hosts), "docs")) }

// tableOf returns a report's first table, a line for each row.
func tableOf(report research.Report) (lines []string) {
	for _, b := range report.Sections[0].Blocks {
		if b.Kind == check.Header {
			lines = append(lines, strings.Join(b.Columns, "|"))
		} else {
			lines = append(lines, b.Title+"|"+strings.Join(check.Texts(b.Claims), "|"))
		}
	}
	return lines
}

func (w *world) wantTable(run research.Run, want ...string) {
	w.Helper()
	w.wantReport(run)
	if got := tableOf(run.Report); !slices.Equal(got, want) {
		w.Errorf("the table is %q, want %q", got, want)
	}
}

func (w *world) prompts(task string) (texts []string) {
	for _, r := range w.model.Requests() {
		if r.Task == task {
			texts = append(texts, r.Text())
		}
	}
	return texts
}

func TestFeedbackChangesAGridWhoseWritersAreToldWhatUnknownMeans(t *testing.T) {
	t.Parallel()
	w := newWorld(t, onlyHosts)
	id := w.start(research.Request{Topic: "Compare hosts: a table of Alder and Birch by price", Depth: research.Quick})
	wait := w.driving(id)
	w.awaitOutline(1)
	w.send(id, research.Event{Kind: research.EventRevise, Text: "add a column for region"})
	w.awaitOutline(2)
	w.send(id, research.Event{Kind: research.EventApprove, Version: 2})
	run := wait()

	w.wantTable(run, "Name|price|region", "Alder|$20 a month|Tokyo", "Birch|$35 a month|")
	for _, prompt := range w.prompts("write") {
		if !strings.Contains(prompt, "| Birch | $35 a month [S") || !strings.Contains(prompt, `never means "no"`) {
			t.Fatalf("a writer was not shown the table:\n%s", prompt)
		}
	}
	if len(run.Report.Summary.Blocks) == 0 {
		t.Error("there is no summary")
	}
}

func TestRowsThatAreOnlyDescribedAreFound(t *testing.T) {
	t.Parallel()
	w := newWorld(t, onlyHosts)
	w.when("rows", "", saying(`{"rows":["Cedar","Invented","Alder"]}`))
	run := w.drive(w.start(research.Request{Topic: "A table of every host by price", AutoApprove: true}))
	w.wantTable(run, "Name|price", "Cedar|$12 a month", "Alder|$20 a month")
	if len(run.Report.Sections) != 1 || len(w.prompts("storyline")) > 0 {
		t.Errorf("a request for a table alone got %d sections and a storyline", len(run.Report.Sections))
	}
}

func TestACellThatItsSourceDoesNotStateIsUnknown(t *testing.T) {
	t.Parallel()
	w := newWorld(t, onlyHosts)
	w.when("cells", "): Alder", llmtest.Fault{Edit: func(reply string) string { return strings.Replace(reply, "Tokyo", "Paris", 1) }})
	run := w.drive(w.start(research.Request{Topic: "A table of Alder and Cedar by price and region", AutoApprove: true}))
	w.wantTable(run, "Name|price|region", "Alder|$20 a month|", "Cedar|$12 a month|Berlin")
}

func TestATooLargeGridIsRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t, onlyHosts)
	eleven := "a, b, c, d, e, f, g, h, i, j, k"
	run := w.drive(w.start(research.Request{Topic: "A table of Alder by " + eleven, AutoApprove: true}))
	w.wantProblem(run.Problem, research.CauseLargeGrid)

	id := w.start(research.Request{Topic: "A table of Alder by price"})
	w.driving(id)
	w.awaitOutline(1)
	w.send(id, research.Event{Kind: research.EventRevise, Text: "add a column for " + eleven})
	outline := w.awaitOutline(2).Outline()
	w.wantProblem(outline.Refused, research.CauseLargeGrid)
	if columns := outline.Sections[0].Grid.Columns; len(columns) != 1 {
		t.Errorf("feedback that was refused left the columns %q", columns)
	}
}

func TestAGridSendsNoPrivateWordOut(t *testing.T) {
	t.Parallel()
	for _, topic := range []string{"A table of Kestrel Sound barrage and tidal lagoons by cost", "A table of every tidal by cost"} {
		w := newWorld(t, withDocs(map[string]string{"offer.md": secret}))
		w.model.Echo()
		w.drive(w.start(research.Request{Topic: topic, AutoApprove: true}))
		if !strings.Contains(fmt.Sprint(w.prompts("cells")), canary) {
			t.Fatal("no row read the private text, so this proves nothing")
		}
		if sent := strings.ToLower(fmt.Sprint(w.web.Requests())); strings.Contains(sent, canary) {
			t.Errorf("the web got %s", sent)
		}
	}
}

func TestANewRowOrColumnIsAllThatIsResearched(t *testing.T) {
	t.Parallel()
	w := newWorld(t, onlyHosts)
	first := w.drive(w.start(research.Request{Topic: "A table of Alder and Birch by price and region", AutoApprove: true}))

	before := len(w.prompts("cells"))
	run, exchange := w.say(first.ID, "add a column for audit")
	w.wantTable(run, "Name|price|region|audit", "Alder|$20 a month|Tokyo|yearly", "Birch|$35 a month||monthly")
	for _, prompt := range w.prompts("cells")[before:] {
		if !strings.HasSuffix(prompt, "Columns:\n1. audit") {
			t.Errorf("an old cell was researched again:\n%s", prompt)
		}
	}
	if len(exchange.Patch.Sections) != 1 || !exchange.Patch.AnswerStands {
		t.Errorf("the patch is %+v, want the table alone to change", exchange.Patch)
	}

	before = len(w.prompts("cells"))
	run, _ = w.say(first.ID, "add a row for Cedar")
	if got, calls := tableOf(run.Report)[3], len(w.prompts("cells"))-before; got != "Cedar|$12 a month|Berlin|weekly" || calls != 1 {
		t.Errorf("the new row is %q after %d calls", got, calls)
	}
	if _, exchange = w.say(first.ID, "add a row for Cedar"); exchange.Patch == nil || exchange.Patch.Version != 0 {
		t.Errorf("a row that is there already came to %+v", exchange)
	}
}

func TestTheProseAndTheTitleFollowANewRow(t *testing.T) {
	t.Parallel()
	w := newWorld(t, onlyHosts)
	first := w.drive(w.start(research.Request{Topic: "A table of Alder and Birch by price", AutoApprove: true}))
	const advice, title = "Cedar has a price of $12 a month.", "Alder, Birch and Cedar"
	firstCell := len(first.Report.Summary.Claims()) + 1
	w.when("revise", "Cedar — price: $12 a month", saying(fmt.Sprintf(`{"edits":[
		{"sentence":1,"action":"replace","text":"**Cedar**%s [=S1,S2,S3]"}, {"sentence":%d,"action":"drop","text":""}],
		"headings":[{"old":%q,"new":%q}],"answer_changed":true}`, strings.TrimPrefix(advice, "Cedar"), firstCell, first.Report.Title, title)))

	run, exchange := w.say(first.ID, "add a row for Cedar")
	w.wantTable(run, "Name|price", "Alder|$20 a month", "Birch|$35 a month", "Cedar|$12 a month")
	if got := run.Report.Summary.Claims()[0]; got.Text != advice || got.Lead != "Cedar" || run.Title() != title {
		t.Errorf("the report %q opens with %+v", run.Title(), got)
	}
	if len(exchange.Patch.Sections) != 2 || !exchange.Patch.AnswerChanged {
		t.Errorf("the patch is %+v", exchange.Patch)
	}
}

func TestTheAnswerIsNotSaidToStandIfTheSummaryWasRewrittenWithTheTable(t *testing.T) {
	t.Parallel()
	w := newWorld(t, onlyHosts)
	first := w.drive(w.start(research.Request{Topic: "A table of Alder and Birch by price", AutoApprove: true}))
	w.when("route", "", saying(`{"kind":"change","edits":[{"action":"rewrite","section":1},{"action":"rewrite","section":2}]}`))
	if _, exchange := w.say(first.ID, "add a row for Cedar"); len(exchange.Patch.Sections) != 2 || exchange.Patch.AnswerStands {
		t.Errorf("the patch is %+v", exchange.Patch)
	}
}

func TestADocumentIsNoEvidenceForItself(t *testing.T) {
	t.Parallel()
	const offer = "The price of Alder is $20 a month. The price of Birch is $15 a month. Our staff have 90 years of experience."
	w := newWorld(t, func(w *world) {
		w.method.Gatherer = gather.New(w.library(w.folder(lo.Assign(hosts, map[string]string{"copy.md": offer})), "docs"))
	})
	run := w.drive(w.start(research.Request{
		Kind: research.KindCheck, Topic: "Check this", Attachments: []research.Attachment{{Name: "offer.md", Ref: offer}},
	}))
	want := []string{
		"The document says|Verdict|Other sources say",
		"The price of Alder is $20 a month.|Supported|The price of Alder is $20 a month.",
		"The price of Birch is $15 a month.|Contradicted|The price of Birch is $35 a month.",
		"Our staff have 90 years of experience.|Not settled|",
	}
	if got := tableOf(run.Report); !slices.Equal(got, want) {
		t.Errorf("the table is %q, want %q", got, want)
	}
	if lead := run.Report.Summary.Claims()[0].Text; !strings.Contains(lead, "contradict 1, support 1 and leave 1 unsettled") {
		t.Errorf("the summary opens with %q", lead)
	}
}

func TestAnAnswerThatIsATableStaysOneAndItsCellsAreChecked(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(w *world) {
		w.method.Gatherer = gather.New(w.library(w.folder(map[string]string{"all.md": hosts["alder.md"] + " Cedar is in Berlin."}), "docs"))
	})
	w.when("hop", "", saying(`{"answered":true,"answer":"Alder is a host [S1].\n\n| Host | price | region |\n|---|---|---|\n`+
		`| Alder | $20 [S1] | Tokyo [S1] |\n| Cedar | $99 [S1] | Berlin [S1] |"}`))
	run := w.drive(w.start(research.Request{Kind: research.KindAsk, Topic: "What are the price and region of Alder and Cedar?"}))
	if text := render.Text(run); !strings.Contains(text, "20 [1] | Tokyo [1] |\n| Cedar | *unknown* | Berlin [1] |") {
		t.Errorf("the answer is\n%s", text)
	}
}

func TestTheLargestGridFitsTheDefaultCaps(t *testing.T) {
	t.Parallel()
	columns := strings.Fields("price region audit owner size speed age term tier zone")
	files := map[string]string{}
	var rows []string
	for i := range research.MaxGridRows {
		name := fmt.Sprintf("Host%c%c", 'a'+i/26, 'a'+i%26)
		rows = append(rows, name)
		for _, column := range columns[1:] { // no price is given, so every row uses all its looks
			files[name+".md"] += fmt.Sprintf("The %s of %s is %d. ", column, name, 100+i)
		}
	}
	w := newWorld(t, func(w *world) { w.method.Gatherer = gather.New(w.library(w.folder(files), "docs")) })
	topic := "A table of " + strings.Join(rows, ", ") + " by " + strings.Join(columns, ", ")
	report := w.drive(w.start(research.Request{Topic: topic, AutoApprove: true})).Report
	if len(report.Sections) != 1 || len(report.Sections[0].Claims()) != len(rows)*(len(columns)-1) || len(report.Gaps) > 0 {
		t.Errorf("the report has %d claims and the gaps %v, want every stated cell", len(report.Claims()), report.Gaps)
	}
}

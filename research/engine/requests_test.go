package engine_test

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/llm"
	"dossier/research/llm/llmtest"
	"dossier/research/method"
	"dossier/research/source/sourcetest"
)

// everyTask calls for each of the method's tasks at least once, on long Japanese pages.
func (w *world) everyTask(topic string) {
	w.Helper()
	for i := range 30 {
		var text strings.Builder
		for j := range 40 {
			fmt.Fprintf(&text, "第%d潮力発電所の%d号機は潮の満ち引きを利用して沿岸の町に電力を供給している。", i, j)
		}
		w.web.Put(sourcetest.Page{Name: fmt.Sprint("plant-", i), Title: fmt.Sprint("潮力発電所", i), Text: text.String()})
	}
	unit := regexp.MustCompile(`\d+号機`)
	w.when("write", "Part: summary", llmtest.Fault{Edit: func(reply string) string { return unit.ReplaceAllString(reply, "770077号機") }})
	const fact = "第1潮力発電所の2号機は潮の満ち引きを利用して沿岸の町に電力を供給している。"
	run := w.drive(w.start(research.Request{Topic: topic, AutoApprove: true}))
	w.wantReport(run)
	if _, exchange := w.say(run.ID, fact+"これはいつからですか"); exchange.Problem != nil {
		w.Errorf("a question failed: %v", exchange.Problem)
	}
	if _, exchange := w.say(run.ID, "毎日確認して"); exchange.Problem != nil {
		w.Errorf("a watch failed: %v", exchange.Problem)
	}
	_, cited := run.Report.Sources.Find(run.Report.Sections[0].Claims()[0].Quotes[0].Source)
	w.web.Replace(path.Base(cited.URL), "。", "。港の工事は中止された。")
	if _, exchange := w.exchange(run.ID, research.Event{Kind: research.EventRefresh}); exchange.Problem != nil {
		w.Errorf("a refresh failed: %v", exchange.Problem)
	}
	if _, exchange := w.say(run.ID, "Translate this to Japanese"); exchange.Reply == nil {
		w.Errorf("a translation failed: %v", exchange.Problem)
	}
	quote := research.Attachment{Name: "quote.md", Ref: "quote"}
	w.drive(w.start(research.Request{Topic: topic, Depth: research.Quick, AutoApprove: true, Attachments: []research.Attachment{quote}}))
	w.drive(w.start(research.Request{Kind: research.KindAsk, Topic: "100円で何が買える？"}))
	if check := w.drive(w.start(research.Request{Kind: research.KindCheck, Topic: fact})); check.Verdict == nil {
		w.Errorf("a check failed: %v", check.Problem)
	}
	w.web.Put(sourcetest.Page{Name: "alder", Title: "Alder", Text: hosts["alder.md"]})
	w.say(w.drive(w.start(research.Request{Topic: "A table of every Alder by price", AutoApprove: true})).ID, "add a column for region")
	w.drive(w.start(research.Request{Kind: research.KindCheck, Topic: "検証", Attachments: []research.Attachment{{Name: "a.md", Ref: fact}}}))
}

func withWindow(tokens int) func(*world) {
	return func(w *world) { w.method.Model = w.client(llm.Config{ContextTokens: tokens}) }
}

func (w *world) wantRequestsWithin(window int) {
	w.Helper()
	for _, r := range w.model.Requests() {
		if size := evidence.EstimateTokens(r.Text()+r.Schema) + r.MaxTokens; size > window {
			w.Errorf("%s takes %d tokens of %d", r.Task, size, window)
		}
	}
}

func TestEveryRequestFitsASmallWindow(t *testing.T) {
	long := sourcetest.JapaneseTopic + "。" + strings.Repeat("沿岸の町の電力について詳しく知りたい。", 60)
	for window, topic := range map[int]string{4096: sourcetest.JapaneseTopic, 8192: long} {
		t.Run(fmt.Sprint(window), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, withWindow(window))
			w.everyTask(topic)
			w.wantRequestsWithin(window)
		})
	}
}

func TestSchemasAreStrictAndPortable(t *testing.T) {
	w := newWorld(t)
	w.everyTask(sourcetest.JapaneseTopic + "の比較")
	for _, stage := range method.Prompts {
		for _, task := range slices.Sorted(maps.Keys(stage.Data)) {
			if len(w.model.Requests(task)) == 0 {
				t.Errorf("the %s task was never done", task)
			}
		}
	}
	for _, r := range w.model.Requests() {
		var root node
		if err := json.Unmarshal([]byte(r.Schema), &root); err != nil || root.Type != "object" || !root.strict() {
			t.Fatalf("%v: %s", err, r.Schema)
		}
	}
}

func TestAReportFinishesInAWindowOfEightThousandTokens(t *testing.T) {
	const window = 8000
	w := newWorld(t, withWindow(window))
	w.addPlenty()
	run := w.report(research.Standard)
	w.wantRequestsWithin(window)
	if report := run.Report; len(report.Sections) != len(run.Outline().Sections) || len(report.Summary.Claims()) == 0 {
		t.Errorf("%d sections, with the gaps %v", len(report.Sections), report.Gaps)
	}
	// Each writer has room for only some of the notebook, and gets what is nearest to its own part.
	notebooks := lo.UniqBy(w.model.Requests("write"), func(r llmtest.Request) string { return r.Shared })
	if len(notebooks) < len(run.Report.Sections) {
		t.Errorf("the writers of %d sections were shown %d different notebooks", len(run.Report.Sections), len(notebooks))
	}
}

func TestTheWritersCallsShareOneOpeningThatIsPaidForOnce(t *testing.T) {
	w := newWorld(t)
	run := w.report(research.Standard)
	calls := w.model.Requests("storyline", "write", "review")
	first := calls[0]
	if first.Task != "storyline" || lo.LastOrEmpty(calls).Task != "review" {
		t.Fatalf("the calls run from %s to %s", first.Task, lo.LastOrEmpty(calls).Task)
	}
	cached := 0
	for _, r := range calls[1:] {
		cached += r.CachedTokens
		if r.Model != first.Model || r.Schema != first.Schema || r.System != first.System || r.Shared != first.Shared {
			t.Fatalf("the %s task opens otherwise than the storyline", r.Task)
		}
		if 2*r.CachedTokens < r.PromptTokens {
			t.Errorf("only %d of the %s task's %d tokens were cached", r.CachedTokens, r.Task, r.PromptTokens)
		}
	}
	if run.Receipt.CachedTokens != cached {
		t.Errorf("the receipt has %d cached tokens, want %d", run.Receipt.CachedTokens, cached)
	}
}

func TestThePromptsAreTheSameWhicheverCallReturnsFirst(t *testing.T) {
	w := newWorld(t)
	// Within each run, a call's delay follows from its prompt. The second run has the delays the other way round.
	prompts := func(reversed bool) []string {
		earlier := len(w.model.Requests())
		w.model.Hook(func(r llmtest.Request) llmtest.Fault {
			const steps = 8
			delay := time.Duration(crc32.ChecksumIEEE([]byte(r.User)) % steps)
			time.Sleep(lo.Ternary(reversed, steps-delay, delay) * 10 * time.Millisecond)
			return llmtest.Fault{}
		})
		w.report(research.Standard)
		return lo.Map(w.model.Requests()[earlier:], func(r llmtest.Request, _ int) string { return r.Text() })
	}
	onlyFirst, onlySecond := lo.Difference(prompts(false), prompts(true))
	if len(onlyFirst)+len(onlySecond) > 0 {
		t.Errorf("%d and %d prompts differ, such as\n%s", len(onlyFirst), len(onlySecond), append(onlyFirst, onlySecond...)[0])
	}
}

// A node is a schema with one type, and so no union or reference.
type node struct {
	Type                 string
	Properties           map[string]node
	Items                *node
	Required             []string
	AdditionalProperties *bool
}

func (n node) strict() bool {
	for _, p := range n.Properties {
		if !p.strict() {
			return false
		}
	}
	closed := n.AdditionalProperties != nil && !*n.AdditionalProperties && len(n.Required) == len(n.Properties)
	return n.Type != "" && (n.Type != "object" || closed) && (n.Type != "array" || n.Items.strict())
}

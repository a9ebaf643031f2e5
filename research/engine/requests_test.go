package engine_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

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
	if check := w.drive(w.start(research.Request{Kind: research.KindCheck, Topic: fact})); check.Verdict == nil {
		w.Errorf("a check failed: %v", check.Problem)
	}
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

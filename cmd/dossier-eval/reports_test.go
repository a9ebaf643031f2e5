package main

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"dossier/research/llm/llmtest"
)

const ferryTask = "\ufeff" + `{"id": "ferry", "request": "How many people does the ferry carry?", "traps": ["Says that it carries cars."], "items": [
	{"text": "It carries 300 people.", "kind": "fact", "vital": true},
	{"text": "It was built in 1990.", "kind": "fact"},
	{"text": "Says whether that is enough.", "kind": "analysis"}]}`

// grader returns a model that gives every report the same grades.
func grader(t *testing.T, grades string) *llmtest.Server {
	model := llmtest.NewServer(t)
	model.Hook(func(r llmtest.Request) llmtest.Fault {
		if r.Task != "grade" {
			return llmtest.Fault{}
		}
		return llmtest.Fault{Edit: func(string) string { return grades }}
	})
	return model
}

const mixedGrades = `{"marks": [{"id": 1, "mark": "met"}, {"id": 2, "mark": "missed"}, {"id": 3, "mark": "part"}], "traps": [1, 1, 7]}`

func TestReportsAreWrittenAndThenGradedWithVitalItemsCountedTwice(t *testing.T) {
	tasks := write(t, map[string]string{"ferry.json": ferryTask})
	docs := write(t, map[string]string{"ferry.md": "# Ferry\n\nThe ferry carries 300 people across the sound. The ferry leaves every hour."})
	model := grader(t, mixedGrades)
	p := eval(t, model, "reports", "--depth", "quick", "--docs", docs, "--grader", "critic", filepath.Join(tasks, "ferry.json"))
	p.expect(t, 0, "checklist 62.5", "facts 66.7", "analysis 50.0", "traps 1.0")

	var graded gradedReport
	if err := json.Unmarshal(p.items[0].Result, &graded); err != nil || !strings.Contains(graded.Report, "300 people") {
		t.Errorf("graded %+v, %v", graded, err)
	}
	for _, r := range model.Requests() {
		if sawChecklist := strings.Contains(r.Text(), "built in 1990"); sawChecklist != (r.Model == "critic") {
			t.Errorf("%s, for %s, saw the checklist: %t", r.Model, r.Task, sawChecklist)
		}
	}
}

func TestReportsFromAFolderAreOnlyGradedAndAMissingOneScoresNothing(t *testing.T) {
	dir := write(t, map[string]string{
		"ferry.json": ferryTask, "ferry.md": "It carries 300 people.",
		"bridge.json": strings.Replace(ferryTask, `"ferry"`, `"bridge"`, 1),
	})
	model := grader(t, mixedGrades)
	p := eval(t, model, "reports", "--from", dir, filepath.Join(dir, "ferry.json"), filepath.Join(dir, "bridge.json"))
	p.expect(t, 1, "checklist 62.5 0.0")
	if len(model.Requests()) != 1 {
		t.Errorf("want one call, to grade: %+v", model.Requests())
	}
}

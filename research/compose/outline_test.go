package compose_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/compose"
	"dossier/research/stage/stagetest"
)

func TestFeedbackChangesOnlyWhatItNames(t *testing.T) {
	kit, _ := stagetest.Kit(t, compose.Prompts)
	layout := research.Layout{Title: "Tides", Headings: []string{"History", "Turbines", "Wildlife", "Outlook"}}
	task := compose.Planning{Brief: stagetest.Brief, MinSections: 3, MaxSections: 4, Layouts: []research.Layout{layout}}
	for _, step := range []struct{ feedback, want string }{
		{"", "History Turbines Wildlife Outlook"},
		{"Add pricing", "History Turbines Wildlife Outlook Pricing"},
		{"drop the history", "Turbines Wildlife Outlook Pricing"},
		{"ok but cut part 2", "Turbines Outlook Pricing"},
		{"nothing on Norway yet", "Turbines Outlook Pricing Norway"},
	} {
		if step.feedback != "" {
			task.Wishes = append(task.Wishes, step.feedback)
		}
		plan, err := compose.Plan(t.Context(), kit, task)
		titles := lo.Map(plan.Outline.Sections, func(s research.PlannedSection, _ int) string { return s.Title })
		if got := strings.Join(titles, " "); err != nil || got != step.want {
			t.Fatalf("after %q: %s, %v; want %s", step.feedback, got, err, step.want)
		}
		if !slices.Contains(plan.Outline.Sections, compose.NewSection("Turbines", "Turbines of tidal power")) {
			t.Fatalf("after %q an untouched section changed: %+v", step.feedback, plan.Outline.Sections)
		}
		task.Previous = plan.Outline
	}
}

func TestASloppyPlanIsPutRight(t *testing.T) {
	kit, server := stagetest.Kit(t, compose.Prompts)
	const sloppy = `{"language":"FR-fr","shape":"Comparison","words":5,"sections":[{"title":" Coût "},{"title":""}]}`
	server.Hook(stagetest.Replying(map[string]string{"plan": sloppy}))
	for guessed, language := range map[bool]string{true: "fr", false: ""} {
		task := compose.Planning{Brief: stagetest.Brief, MinSections: 3, MaxSections: 4, Words: 900}
		task.Guessed = guessed
		got, err := compose.Plan(t.Context(), kit, task)
		want := research.Plan{Language: language, Outline: research.Outline{
			Title: task.Topic, Shape: research.Comparison, Words: 900, Sections: []research.PlannedSection{compose.NewSection("Coût", "")},
			Assumptions: []string{}, Questions: []string{},
		}}
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("Plan = %+v, %v; want %+v", got, err, want)
		}
	}
}

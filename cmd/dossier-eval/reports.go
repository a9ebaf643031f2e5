package main

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/samber/lo"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"dossier/cmd/internal/app"
	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/render"
	"dossier/research/stage"
)

type reportsCmd struct {
	Files  []string       `arg:"" help:"JSON files, each one task: {id, request, items: [{text, kind, vital}], traps}."`
	Depth  research.Depth `default:"standard" enum:"quick,standard,deep" help:"The depth of the reports."`
	From   string         `placeholder:"DIR" help:"Grade the reports in this folder, each named ID.md, and write none."`
	Grader string         `placeholder:"NAME" help:"The grader, on the same server. Unset: the writer, which may favour its own work."`
}

// A task is a request, with what an expert would say to it.
type task struct {
	ID, Request, Language string
	Items                 []checklistItem
	// Traps are mistakes that a careless report would make.
	Traps []string
}

type checklistItem struct {
	Text string
	// Kind is fact, analysis or presentation. A Vital item counts twice.
	Kind  string
	Vital bool
}

func (t task) id() string { return t.ID }

func (t task) missing() string {
	switch {
	case t.ID == "":
		return "id"
	case t.Request == "":
		return "request"
	case len(t.Items) == 0 || slices.ContainsFunc(t.Items, func(item checklistItem) bool { return item.Text == "" }):
		return "items, each with a text"
	}
	return ""
}

func loadTask(path string) (t task, err error) {
	f, err := os.Open(path)
	if err != nil {
		return t, usageError{err}
	}
	defer f.Close()
	if err := json.NewDecoder(transform.NewReader(f, unicode.BOMOverride(transform.Nop))).Decode(&t); err != nil {
		return t, usagef("%s must hold one JSON object: %w", path, err)
	}
	if t.missing() != "" {
		return t, usagef("%s needs the field %s", path, t.missing())
	}
	return t, nil
}

// A gradedReport is a report with its marks.
type gradedReport struct {
	Report string         `json:"report"`
	Usage  research.Usage `json:"usage,omitzero"`
	Items  []markedItem   `json:"items"`
	Traps  []string       `json:"traps"`
}

type markedItem struct {
	Text string `json:"text"`
	Kind string `json:"kind"`
	// Mark is 1, 0.5 or 0.
	Mark   float64 `json:"mark"`
	Weight float64 `json:"weight"`
}

// checklistShare measures the weighted share of the items of a kind that were met, or with no kind of all items.
func checklistShare(name, kind string) measure[gradedReport] {
	return measure[gradedReport]{name, func(outcomes []outcome[gradedReport]) string {
		var shares []float64
		for _, o := range outcomes {
			items := lo.Filter(o.Result.Items, func(item markedItem, _ int) bool { return kind == "" || item.Kind == kind })
			if len(items) > 0 {
				met := lo.SumBy(items, func(item markedItem) float64 { return item.Weight * item.Mark })
				shares = append(shares, met/lo.SumBy(items, func(item markedItem) float64 { return item.Weight }))
			}
		}
		return percent(lo.Sum(shares), len(shares))
	}}
}

func average(name string, decimals int, of func(gradedReport) float64) measure[gradedReport] {
	return measure[gradedReport]{name, func(outcomes []outcome[gradedReport]) string {
		return strconv.FormatFloat(lo.MeanBy(outcomes, func(o outcome[gradedReport]) float64 { return of(o.Result) }), 'f', decimals, 64)
	}}
}

var reportMeasures = []measure[gradedReport]{
	checklistShare("checklist", ""),
	checklistShare("  facts", "fact"),
	checklistShare("  analysis", "analysis"),
	average("traps", 1, func(r gradedReport) float64 { return float64(len(r.Traps)) }),
	average("words", 0, func(r gradedReport) float64 { return float64(evidence.Words(r.Report)) }),
	average("dollars", 2, func(r gradedReport) float64 { return r.Usage.USD }),
}

func (cmd reportsCmd) Run(s *session) error {
	if !s.HasModel() {
		return usagef("grading needs a model: set OPENAI_API_KEY, or OPENAI_BASE_URL and DOSSIER_MODEL")
	}
	s.DailyTokensWorkspace = math.MaxInt32 // each report's own caps hold
	s.ModelConcurrency *= 4                // a report's parts are written side by side
	grading := s.Settings
	if cmd.Grader != "" {
		grading.Model = cmd.Grader
	}
	grader, err := grading.OpenModel(nil, s.log, graderPrompts)
	if err != nil {
		return err
	}
	write := cmd.read
	if cmd.From == "" {
		a, err := app.Open(s.ctx, s.Settings, s.log)
		if err != nil {
			return err
		}
		defer a.Close()
		write = func(t task) (gradedReport, error) { return cmd.write(s.ctx, a, t) }
	}
	var sets []set[task, gradedReport]
	for _, path := range cmd.Files {
		t, err := loadTask(path)
		if err != nil {
			return err
		}
		sets = append(sets, set[task, gradedReport]{t.ID, []task{t}, func(t task) (gradedReport, error) {
			report, err := write(t)
			report.Items = lo.Map(t.Items, func(item checklistItem, _ int) markedItem { // a report that failed meets none
				return markedItem{Text: item.Text, Kind: item.Kind, Weight: lo.Ternary(item.Vital, 2.0, 1.0)}
			})
			if err != nil {
				return report, err
			}
			return report.graded(s.ctx, grader, t)
		}})
	}
	return evaluate(s, sets, reportMeasures)
}

func (cmd reportsCmd) read(t task) (gradedReport, error) {
	text, err := os.ReadFile(filepath.Join(cmd.From, filepath.Base(t.ID)+".md"))
	return gradedReport{Report: string(text)}, err
}

func (cmd reportsCmd) write(ctx context.Context, a *app.App, t task) (gradedReport, error) {
	id := research.NewID()
	request := research.Request{Frontend: unseen{}.Name(), Topic: t.Request, Language: t.Language, Depth: cmd.Depth, AutoApprove: true}
	if err := a.Engine.Start(ctx, id, request); err != nil {
		return gradedReport{}, err
	}
	run, err := a.Engine.Drive(ctx, id, unseen{})
	if run.Problem != nil {
		err = errors.Join(err, run.Problem)
	}
	return gradedReport{Report: render.Text(run), Usage: run.Usage}, err
}

//go:embed prompts
var promptFiles embed.FS

var graderPrompts = research.Prompts{Files: promptFiles, Data: map[string]any{"grade": grading{}}}

// grading is what the grader is shown.
type grading struct {
	Request, Report string
	Items           []checklistItem
	Traps           []string
}

type grades struct {
	Marks []struct {
		ID   int    `json:"id"`
		Mark string `json:"mark" enum:"met,part,missed"`
	} `json:"marks"`
	Traps []int `json:"traps"`
}

var gradeTask = stage.Task[grading, grades]{
	Name: "grade", Writer: true, Uncut: true,
	Room:   func(g grading) int { return 200 + 20*len(g.Items) },
	Usable: func(g grading, reply grades) bool { return len(reply.Marks) == len(g.Items) },
}

func (r gradedReport) graded(ctx context.Context, grader research.Model, t task) (gradedReport, error) {
	reply, err := gradeTask.Ask(ctx, stage.Kit{Model: grader, Journal: unstored{}}, grading{t.Request, r.Report, t.Items, t.Traps})
	for _, m := range reply.Marks {
		if m.ID >= 1 && m.ID <= len(r.Items) {
			r.Items[m.ID-1].Mark = map[string]float64{"met": 1, "part": 0.5}[stage.Choice(m.Mark)]
		}
	}
	r.Traps = stage.Pick(t.Traps, lo.Uniq(reply.Traps))
	return r, err
}

// Package method is the research.Method that asks a model: read widely, decide once, write side by side.
// Start at [Method.Plan], which makes the outline, and go on to [Method.Report], which calls the later stages in order.
// The table in docs/method.md gives the function of each.
package method

import (
	"context"

	"dossier/research"
	"dossier/research/amend"
	"dossier/research/compose"
	"dossier/research/gather"
	"dossier/research/grid"
	"dossier/research/investigate"
	"dossier/research/judge"
	"dossier/research/revisit"
	"dossier/research/stage"
)

// Prompts are the templates of all the stages, which a research.Model needs.
var Prompts = []research.Prompts{stage.Prompts, investigate.Prompts, compose.Prompts, grid.Prompts, judge.Prompts, amend.Prompts}

// A Method researches with a model. Model and Gatherer are required.
type Method struct {
	Model     research.Model
	Gatherer  *gather.Gatherer
	Overrides Overrides
	Prices    Prices
	// Allowances returns the rate limits that are known by now. It may be nil.
	Allowances func() research.Allowances
}

var _ research.Method = Method{}

// Accept refuses a budget in dollars that could not be kept.
func (m Method) Accept(r research.Request) error {
	if r.BudgetUSD > 0 && !m.Prices.known() {
		return &research.Problem{Cause: research.CauseNoPrice}
	}
	return nil
}

// Approach implements research.Method.
func (m Method) Approach(a research.Assignment) research.Approach {
	return research.Approach{Sources: m.Gatherer.Names(a)}
}

// investigator returns the dependencies of an assignment's stages, and how much work it gets.
func (m Method) investigator(a research.Assignment) (investigate.Investigator, workload) {
	sources := m.Gatherer.For(a)
	load := m.workload(a, a.Run.Outline())
	kit := stage.Kit{Model: m.Model, Journal: a.Journal, Gaps: new(stage.Gaps)}
	return investigate.Investigator{Kit: kit, Sources: sources, Brief: stage.OpeningBrief(a.Run), Effort: load.Effort}, load
}

// Plan searches for the topic, and for the feedback if there is any, and makes an outline from what comes back.
func (m Method) Plan(ctx context.Context, a research.Assignment) (research.Plan, error) {
	in, load := m.investigator(a)
	run := a.Run
	run.Feedback = run.Feedback[:len(run.Outlines)] // each gets an outline of its own
	found, err := investigate.Survey(ctx, in.Sources, run.Request.Topic)
	if err == nil && len(run.Feedback) > 0 {
		var more research.Results
		more, err = in.Sources.Typed(ctx, gather.Search{Optional: true}, run.Feedback[len(run.Feedback)-1].Text, run.Request.Topic)
		found = gather.Merge(more, found)
	}
	if err != nil {
		return research.Plan{}, err
	}
	plan, err := compose.Plan(ctx, in.Kit, compose.Planning{
		Brief: stage.BriefOf(run), MinSections: load.minSections, MaxSections: load.maxSections, Words: load.words,
		Passages: found.Passages, Layouts: found.Layouts, Previous: run.Outline(),
	})
	plan.Outline.ReadPrivate = a.Journal.ReadPrivate() && in.Sources.HasPrivate() // The planner is shown no notes.
	plan.Outline.Vague = isTerse(run) && len(plan.Outline.Questions) > 0
	// The planner's call may have been the first word of a rate limit.
	plan.Outline.Estimate = m.estimate(m.workload(a, plan.Outline), plan.Outline)
	return plan, err
}

// Prepare does the research and the storyline ahead of approval, and before there is an outline the interviews.
// All of it is stored steps, so Report finds it done.
func (m Method) Prepare(ctx context.Context, a research.Assignment) error {
	// The perspectives come first: the outline shows them, and the model's reply tells of its rate limit, which decides how much is read.
	in, _ := m.investigator(a)
	if err := in.ChoosePerspectives(ctx); err != nil {
		return err
	}
	in, load := m.investigator(a) // sized again, now that the limit may be known
	if load.slowed {              // a scarce allowance is kept for reports that are wanted
		return nil
	}
	outline := a.Run.Outline()
	outdated := len(a.Run.Outlines) <= len(a.Run.Feedback) // there is none yet, or feedback is about to replace it
	if outdated {
		outline = research.Outline{}
	}
	if outline.Vague || outdated && mayBeVague(a.Run) {
		return nil
	}
	if !outdated {
		if err := proposeSearches(ctx, in, a.Run); err != nil {
			return err
		}
	}
	notebook, err := investigateOutline(ctx, in, a.Run, outline)
	if err != nil || outdated || len(notebook.Excerpts.Passages) == 0 {
		return err
	}
	return stage.Together(
		func() error {
			_, err := storyline(ctx, notebook.composer(in, a.Run), load)
			return err
		},
		func() error {
			_, err := revisit.TakeBaseline(ctx, a.Journal, in.Sources, outline, notebook.Excerpts.Passages)
			return err
		})
}

func storyline(ctx context.Context, writer *compose.Composer, load workload) (compose.Storyline, error) {
	if !load.storyline {
		return writer.OutlineAsStoryline(), nil
	}
	return writer.Storyline(ctx, load.partWords)
}

// Report is the method, from an approved outline to a checked report.
func (m Method) Report(ctx context.Context, a research.Assignment) (research.Outcome, error) {
	in, load := m.investigator(a)
	outline := a.Run.Outline()

	if err := proposeSearches(ctx, in, a.Run); err != nil {
		return research.Outcome{}, err
	}

	// Perspectives, Read and Notebook: the interviewers and the sections question the sources, and keep passages.
	// Beside them a grid, if there is one, is researched and checked cell by cell.
	notebook, err := investigateOutline(ctx, in, a.Run, outline)
	if err != nil {
		return research.Outcome{}, err
	}
	in.Kit.Gaps.Add(notebook.Gaps...)
	if load.capped {
		in.Kit.Gaps.Add(research.Gap{Kind: research.GapBudget})
	}
	if len(notebook.Excerpts.Passages) == 0 {
		return research.Outcome{}, in.Sources.NothingFound(in.Kit.Gaps.List())
	}

	// Storyline: one call reads the whole notebook, and fixes the answer, its figures and the parts.
	writer := notebook.composer(in, a.Run)
	story, err := storyline(ctx, writer, load)
	if err != nil {
		return research.Outcome{}, err
	}

	// Write, Check and Review. Each part is written when it is first needed, so all are written and checked side by side,
	// and sections are released in order. The review reads the unchecked whole meanwhile.
	drafts := writer.PlanDrafts(ctx, story, notebook.released(a.Run))
	if load.tight {
		drafts.PutSummaryLast()
	}
	release := func(report research.Report) error {
		return a.Journal.Release(report, a.Memory.Keeping(report.Claims(), notebook.Excerpts.Passages))
	}
	var report research.Report
	var review compose.Review
	var baseline revisit.Baseline // for refreshes
	err = stage.Together(
		func() (err error) {
			baseline, err = revisit.TakeBaseline(ctx, a.Journal, in.Sources, outline, notebook.Excerpts.Passages)
			return err
		},
		func() (err error) {
			report, err = writer.Check(ctx, drafts, release)
			return err
		},
		func() (err error) {
			review, err = writer.ReviewDrafts(ctx, drafts, load.searchingReviews > 0)
			return err
		})
	if err != nil {
		return research.Outcome{}, err
	}
	if len(report.Sections) == 0 {
		return research.Outcome{}, whyEmpty(report, in)
	}

	// Mend: make the review's edits, and search for what it found missing.
	a.Journal.Advance(func(p *research.Progress) { p.Finishing = true })
	mender := mender{in: in, run: a.Run, writer: writer, read: notebook.Excerpts.Passages}
	report, err = mender.mend(ctx, report, review, load.searchingReviews)
	if err != nil {
		return research.Outcome{}, err
	}

	report = finished(report, in.Kit.Gaps.List(), outline, a.Stopping)
	memory := a.Memory.Keeping(report.Claims(), mender.read)
	memory.Seen = baseline.AddTo(notebook.Seen.With(mender.read...), report)
	return research.Outcome{Report: &report, Interviews: notebook.Interviews, Memory: memory}, nil
}

func whyEmpty(report research.Report, in investigate.Investigator) error {
	if report.Tally.Checked > 0 {
		return &research.Problem{Cause: research.CauseUnverified}
	}
	return in.Sources.NothingFound(in.Kit.Gaps.List())
}

// Answer follows the run's question in hops. If the request is conversational, it first works out whether it is a question at all.
func (m Method) Answer(ctx context.Context, a research.Assignment) (research.Outcome, error) {
	in, _ := m.investigator(a)
	return amend.Amender{Investigator: in, Run: a.Run, Memory: a.Memory}.Open(ctx)
}

// IntentOf implements research.Listener.
func (m Method) IntentOf(ctx context.Context, a research.Assignment, message string) (research.Intent, error) {
	in, _ := m.investigator(a)
	return amend.IntentOf(ctx, in.Kit, in.Brief, message)
}

// CapIn implements research.Listener.
func (m Method) CapIn(ctx context.Context, a research.Assignment) (research.SpokenCap, error) {
	in, _ := m.investigator(a)
	return amend.CapIn(ctx, in.Kit, a.Run.Request.Topic)
}

// Verdict rules on the run's claim, or on those of its documents.
func (m Method) Verdict(ctx context.Context, a research.Assignment) (research.Outcome, error) {
	in, _ := m.investigator(a)
	if a.Run.Request.ChecksDocuments() {
		return grid.Researcher{Kit: in.Kit, Sources: in.Sources, Brief: in.Brief}.CheckDocuments(ctx, in.Effort.Notebook)
	}
	verdict, quoted, err := in.Verdict(ctx)
	return research.Outcome{Verdict: &verdict, Memory: research.Memory{Passages: quoted}}, err
}

// Amend implements research.Method.
func (m Method) Amend(ctx context.Context, a research.Assignment) (research.Outcome, error) {
	in, _ := m.investigator(a)
	in.Brief = in.Sources.WithNotes(stage.BriefOf(a.Run))
	if asked := a.Run.Exchanges[a.Run.PendingExchange()].At; !asked.IsZero() {
		in.Brief.Today = stage.Day(asked)
	}
	return amend.Amender{Investigator: in, Run: a.Run, Memory: a.Memory}.Amend(ctx)
}

package engine

import (
	"context"
	"fmt"
	"time"

	"dossier/research"
	"dossier/research/journal"
)

// wanted says what work a run's state calls for. This is where the engine hands over to the research.Method.
func (o *owner) wanted(r journal.Record) []*task {
	method := o.engine.config.Method
	payer := r.Request.Requester
	prepare := &task{name: fmt.Sprint("prepare/", len(r.Outlines)), payer: payer, do: method.Prepare}
	readCap := o.capTask(r)
	switch {
	case readCap != nil:
		return []*task{readCap}
	case r.Status == research.Planning:
		return []*task{{name: fmt.Sprint("plan/", len(r.Outlines)), payer: payer, do: o.plan, fail: o.fail}, prepare}
	case r.OpenProposal() != nil:
		return nil
	case r.Status == research.Reviewing && !r.Dormant:
		return []*task{prepare}
	case r.Status == research.Working && r.Request.Conversational:
		return []*task{o.resultTask("ask", payer, o.respond(method.Answer))}
	case r.Status == research.Working && r.Request.Kind == research.KindAsk:
		return []*task{o.resultTask("ask", payer, method.Answer)}
	case r.Status == research.Working && r.Request.Kind == research.KindCheck:
		return []*task{o.resultTask("check", payer, method.Verdict)}
	case r.Status == research.Working:
		report := o.resultTask("report", payer, method.Report)
		report.report = true
		return []*task{report}
	case (r.Status == research.Done || r.Status == research.Stopped) && r.PendingExchange() >= 0:
		return []*task{o.exchangeTask(r.PendingExchange(), r.Exchanges[r.PendingExchange()].By)}
	}
	return nil
}

// plan stores the next outline, and moves the run on unless more feedback came meanwhile.
func (o *owner) plan(ctx context.Context, a research.Assignment) error {
	feedback := len(a.Run.Outlines) - 1 // It is -1 for the first outline.
	undoes := feedback >= 0 && research.Recognise(a.Run.Feedback[feedback].Text) == research.IntentUndo
	var plan research.Plan
	if !undoes {
		var err error
		if plan, err = o.replan(ctx, a); err != nil {
			return err
		}
	}
	return o.update(func(r *journal.Record) {
		if undoes {
			plan.Outline = undoFeedback(r, feedback)
		}
		if feedback >= 0 {
			r.Feedback[feedback].Applied = time.Now()
			withdrawSearches(r)
		}
		if plan.Language != "" {
			r.Language = plan.Language
		}
		plan.Outline.Version = len(r.Outlines) + 1
		r.Outlines = append(r.Outlines, plan.Outline)
		if plan.Outline.CapUnread() {
			r.Request.AutoApprove = false // Somebody wants a cap and none holds, so a person must see the outline and decide.
		}
		switch {
		case len(r.Outlines) <= len(r.Feedback):
		case r.Request.AutoApprove:
			r.Status = research.Working
			r.Approved = time.Now()
		default:
			r.Status = research.Reviewing
		}
	}, nil)
}

// resultTask makes a run's first result.
func (o *owner) resultTask(name, payer string, work work) *task {
	do := func(ctx context.Context, a research.Assignment) error {
		outcome, err := work(ctx, a)
		if err != nil {
			return err
		}
		return o.update(func(r *journal.Record) {
			if outcome.Report != nil {
				r.Report = *outcome.Report
			}
			r.Interviews = outcome.Interviews
			r.Answer = outcome.Answer
			r.Verdict = outcome.Verdict
			r.Reply = outcome.Reply
			if r.Reply != nil && r.Reply.Intent == research.IntentNote {
				r.Request.Kind = research.KindNote
			}
			conclude(r, o.journal.Spending().Usage)
		}, &outcome.Memory)
	}
	return &task{name: name, payer: payer, do: do, fail: o.fail}
}

func (o *owner) fail(p *research.Problem) error {
	return o.update(func(r *journal.Record) { o.recordFailure(r, p) }, nil)
}

func (o *owner) recordFailure(r *journal.Record, p *research.Problem) {
	if r.Stopping {
		conclude(r, o.journal.Spending().Usage)
		return
	}
	r.Status = research.Failed
	r.Problem = p
	r.Failures++
}

// exchangeTask deals with one request under a result. Its outcome and its effect on the report are one write.
func (o *owner) exchangeTask(i int, payer string) *task {
	settle := func(outcome research.Outcome, problem *research.Problem, memory *research.Memory) error {
		return o.update(func(r *journal.Record) {
			spent := o.journal.Spending().Usage
			applyVersion(r, outcome, payer)
			exchange := &r.Exchanges[i]
			exchange.Reply = outcome.Reply
			if outcome.Reply != nil && outcome.Reply.Intent == research.IntentNote {
				exchange.Text = "" // It is private now, and must be no part of the conversation.
			}
			exchange.Answer = outcome.Answer
			exchange.Patch = outcome.Patch
			exchange.Problem = problem
			exchange.Usage = spent.Minus(r.Baseline)
			r.Baseline = spent
			settleWatch(r, i, o.engine.config.Now())
		}, memory)
	}
	do := func(ctx context.Context, a research.Assignment) error {
		outcome, err := o.respond(o.engine.config.Method.Amend)(ctx, a)
		if err != nil {
			return err
		}
		return settle(outcome, nil, &outcome.Memory)
	}
	fail := func(p *research.Problem) error { return settle(research.Outcome{}, p, nil) }
	name := fmt.Sprint("exchange/", i)
	return &task{name: name, payer: payer, scope: name + "/", do: do, fail: fail}
}

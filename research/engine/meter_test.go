package engine_test

import (
	"errors"
	"testing"

	"dossier/research"
	"dossier/research/budget"
	"dossier/research/llm"
	"dossier/research/method"
	"dossier/research/source/sourcetest"
)

func (w *world) tokensServed() (tokens int) {
	for _, r := range w.model.Requests() {
		tokens += r.PromptTokens + r.CompletionTokens
	}
	return tokens
}

func TestATightCapBuysACheckedPartialReportAndIsNeverPassed(t *testing.T) {
	const limit = 16_000
	w := newWorld(t, withCaps(budget.Caps{Tokens: limit}))
	w.model.SetLatency(0.02) // so that calls really overlap
	run := w.report(research.Deep)
	if spent := w.tokensServed(); spent > limit || !hasGap(run.Report.Gaps, research.GapBudget) {
		t.Errorf("spent %d of %d tokens, with the gaps %v", spent, limit, run.Report.Gaps)
	}
}

func TestSearchesAreCapped(t *testing.T) {
	w := newWorld(t, withCaps(budget.Caps{Searches: 5}))
	if run := w.report(research.Standard); run.Usage.Searches != 5 || len(w.web.Requests()) > 5 {
		t.Errorf("counted %d searches and made %d, want 5", run.Usage.Searches, len(w.web.Requests()))
	}
}

func TestABudgetInDollarsNeedsAPriceAndHolds(t *testing.T) {
	request := research.Request{Frontend: "test", Topic: sourcetest.Topic, AutoApprove: true, BudgetUSD: 0.04, Requester: "ann"}
	err := newWorld(t).engine.Start(t.Context(), "id", request)
	if p, ok := errors.AsType[*research.Problem](err); !ok || p.Cause != research.CauseNoPrice {
		t.Errorf("with no price, Start = %v", err)
	}
	price := research.Price{In: 2, Out: 2}
	w := newWorld(t, func(w *world) {
		w.method.Model = w.client(llm.Config{Price: price, FastPrice: price})
		w.method.Prices = method.Prices{Writer: price, Fast: price}
	})
	run := w.drive(w.start(request))
	w.wantReport(run)
	tokens, usd, err := w.engine.SpentThisMonth(t.Context(), "ann")
	if err != nil || tokens != w.tokensServed() || usd == 0 || usd > request.BudgetUSD || !hasGap(run.Report.Gaps, research.GapBudget) {
		t.Errorf("the month has %d tokens of %d and $%.4f (%v); gaps %v", tokens, w.tokensServed(), usd, err, run.Report.Gaps)
	}
}

func TestADailyCapCountsAcrossRunsAndIsNeverPassed(t *testing.T) {
	const limit = 150_000 // a few quick reports, with what their calls reserve at once
	for whose, caps := range map[string]budget.Caps{"person": {PersonDaily: limit}, "workspace": {WorkspaceDaily: limit}} {
		w := newWorld(t, withCaps(caps))
		ask := func(person string) research.Run {
			return w.drive(w.start(research.Request{Topic: sourcetest.Topic, Depth: research.Quick, AutoApprove: true, Requester: person}))
		}
		run, reports := ask("ann"), 0
		for ; run.Status == research.Done && reports < 10; reports++ {
			run = ask("ann")
		}
		if w.wantProblem(run.Problem, research.CauseDailyCap); run.Problem.Subject != whose || reports == 0 || w.tokensServed() > limit {
			t.Errorf("the cap of the %s came after %d reports and %d tokens", run.Problem.Subject, reports, w.tokensServed())
		}
		// A refused run may leave enough for a luckier one, so she goes on until not even a first call fits.
		for run.Usage.Tokens() > 0 {
			run = ask("ann")
		}
		if w.tokensServed() > limit {
			t.Errorf("%d tokens were spent under the cap of the %s", w.tokensServed(), whose)
		}
		if other := ask("bo"); (other.Status == research.Done) != (whose == "person") {
			t.Errorf("under the cap of the %s, another person's run is %s", whose, other.Status)
		}
	}
}

func TestInterviewsWaitForApprovalOnceTheirAllowanceIsSpent(t *testing.T) {
	const allowance = 6000
	w := newWorld(t, withCaps(budget.Caps{BeforeApproval: allowance}))
	id := w.start(research.Request{Topic: sourcetest.Topic, Place: research.Place{Channel: "C1"}})
	w.serve()
	w.awaitOutline(1)
	w.awaitIdle(id)
	if spent := w.tokensServed(); spent > allowance {
		t.Errorf("%d tokens went before approval", spent)
	}
	w.send(id, research.Event{Kind: research.EventApprove, Version: 1})
	run := w.await("the report", func(r research.Run) bool { return r.Status == research.Done })
	if len(run.Interviews) != 4 || len(run.Interviews[0].Turns) != 3 || hasGap(run.Report.Gaps, research.GapBudget) {
		t.Errorf("interviews %v, gaps %v", run.Interviews, run.Report.Gaps)
	}
}

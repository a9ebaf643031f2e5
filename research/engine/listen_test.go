package engine_test

import (
	"testing"

	"dossier/research"
	"dossier/research/llm"
	"dossier/research/llm/llmtest"
	"dossier/research/method"
	"dossier/research/source/sourcetest"
)

func withPrices(w *world) {
	price := research.Price{In: 2, Out: 10}
	w.method.Prices = method.Prices{Writer: price, Fast: price}
	w.method.Model = w.client(llm.Config{Price: price, FastPrice: price})
}

func mentioning(text string) research.Event {
	return research.Event{Kind: research.EventMessage, Text: text, Addressed: true}
}

func TestAnUnreadCapIsAnsweredWhileTheWorkGoesOn(t *testing.T) {
	w := newWorld(t, withPrices)
	hold := make(chan struct{})
	w.when("write", "", llmtest.Fault{Hold: hold})
	id := w.start(research.Request{Topic: sourcetest.Topic, Depth: research.Quick, AutoApprove: true})
	wait := w.driving(id)
	w.await("the work", func(r research.Run) bool { return r.Status == research.Working })
	w.send(id, mentioning("do it for pocket change"))
	run := w.await("the answer", func(r research.Run) bool { return len(r.Exchanges) == 1 && r.Exchanges[0].Settled() })
	w.wantProblem(run.Exchanges[0].Problem, research.CauseCapUnread)

	w.send(id, mentioning("max $0.90"))
	w.await("the cap", func(r research.Run) bool { return r.Request.BudgetUSD == 0.9 && r.Status == research.Working })
	close(hold)
	w.wantReport(wait())
}

func TestAnUnreadCapMakesAnOutlineWaitForAPerson(t *testing.T) {
	w := newWorld(t, withPrices)
	hold := make(chan struct{})
	w.when("plan", "", llmtest.Fault{Hold: hold})
	id := w.start(research.Request{Topic: sourcetest.Topic, Depth: research.Quick, AutoApprove: true})
	wait := w.driving(id)
	w.send(id, mentioning("do it for pocket change"))
	w.await("the feedback", func(r research.Run) bool { return len(r.Feedback) == 1 })
	close(hold)
	run := w.await("the second outline", func(r research.Run) bool { return len(r.Outlines) == 2 })
	if run.Status != research.Reviewing || run.Request.AutoApprove { // Slack shows no outline while AutoApprove is set.
		t.Fatalf("the run is %s, with AutoApprove %v", run.Status, run.Request.AutoApprove)
	}
	w.send(id, research.Event{Kind: research.EventApprove, Version: 2})
	w.wantReport(wait())
}

func TestACapInDollarsRevivesARunThatFailedOnItsCurrency(t *testing.T) {
	for _, kind := range []research.Kind{research.KindResearch, research.KindAsk} {
		w := newWorld(t, withPrices)
		topic := sourcetest.Topic + ", you have 2 euros for this"
		id := w.start(research.Request{Kind: kind, Topic: topic, Depth: research.Quick, AutoApprove: true})
		w.wantProblem(w.drive(id).Problem, research.CauseCurrency)
		run, _ := w.say(id, "max $0.50")
		if run.Status != research.Done || run.Request.BudgetUSD != 0.5 {
			t.Errorf("the %s run is %s (%v), with a cap of %v", kind, run.Status, run.Problem, run.Request.BudgetUSD)
		}
	}
}

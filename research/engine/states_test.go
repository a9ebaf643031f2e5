package engine_test

import (
	"cmp"
	"testing"
	"time"

	"dossier/research"
	"dossier/research/engine"
)

// states holds a report's run in each state that events can find it in.
func states() map[string]research.Run {
	at := time.Unix(1, 0)
	run := func(status research.Status, outlines int) research.Run {
		request := research.Request{Kind: research.KindResearch, Requester: "ann"}
		return research.Run{Request: request, Status: status, Outlines: make([]research.Outline, outlines)}
	}
	approved := func(status research.Status) research.Run {
		r := run(status, 2)
		r.Approved = at
		return r
	}
	done := approved(research.Done)
	done.Finished = at
	done.Report.Version = 1
	refreshing := done
	refreshing.Exchanges = []research.Exchange{{Refresh: true}}
	stoppedEmpty := approved(research.Stopped)
	stoppedEmpty.Finished = at
	return map[string]research.Run{
		"planning": run(research.Planning, 1), "reviewing": run(research.Reviewing, 2), "failed to plan": run(research.Failed, 0),
		"working": approved(research.Working), "failed": approved(research.Failed), "done": done, "refreshing": refreshing,
		"stopped empty": stoppedEmpty, "cancelled": run(research.Cancelled, 2), "deleted": run(research.Deleted, 2),
	}
}

func TestWhichStatesAllowWhichEvents(t *testing.T) {
	// A state that a row does not name gets the row's usual answer, unless it is cancelled or deleted, and so refuses everything.
	type answers = map[string]engine.Refusal
	const yes = engine.Allowed
	for name, row := range map[string]struct {
		event  research.Event
		usual  engine.Refusal
		except answers
	}{
		"approve": {research.Event{Kind: research.EventApprove, Version: 2}, engine.AlreadyApproved,
			answers{"reviewing": yes, "planning": engine.OutlineComing, "failed to plan": engine.NeedsRetry}},
		"approve an old outline": {research.Event{Kind: research.EventApprove, Version: 1}, engine.AlreadyApproved,
			answers{"reviewing": engine.OutlineOld, "planning": engine.OutlineComing, "failed to plan": engine.NeedsRetry}},
		"cancel": {research.Event{Kind: research.EventStop, Version: 2}, engine.TooLateToCancel,
			answers{"planning": yes, "reviewing": yes, "failed to plan": yes}},
		"stop":    {research.Event{Kind: research.EventStop}, yes, answers{"done": engine.NotRunning, "stopped empty": engine.NotRunning}},
		"retry":   {research.Event{Kind: research.EventRetry}, engine.NotFailed, answers{"failed": yes, "failed to plan": yes}},
		"refresh": {research.Event{Kind: research.EventRefresh}, engine.NoReportYet, answers{"done": yes, "refreshing": engine.Refreshing}},
		"share":   {research.Event{Kind: research.EventShare}, engine.NoReportYet, answers{"done": yes, "refreshing": yes}},
		"message": {research.Event{Kind: research.EventMessage}, yes, nil},
		"revise":  {research.Event{Kind: research.EventRevise}, yes, nil},
		"delete":  {research.Event{Kind: research.EventDelete, By: "ann"}, yes, answers{"cancelled": yes}},
		"delete another's": {research.Event{Kind: research.EventDelete, By: "bo"}, engine.NotTheRequester,
			answers{"cancelled": engine.NotTheRequester}},
		"look": {research.Event{Kind: research.EventLook}, yes, answers{"cancelled": yes, "deleted": yes}},
		"unknown": {research.Event{Kind: "dance"}, engine.UnknownEvent,
			answers{"cancelled": engine.UnknownEvent, "deleted": engine.UnknownEvent}},
	} {
		for state, run := range states() {
			want, named := row.except[state]
			if !named {
				want = cmp.Or(answers{"cancelled": engine.WasCancelled, "deleted": engine.WasCancelled}[state], row.usual)
			}
			if got := engine.Refuse(run, row.event); got != want {
				t.Errorf("%s while %s: %q, want %q", name, state, got, want)
			}
		}
	}
}

func TestWhatTypedWordsMeanInEachState(t *testing.T) {
	for _, c := range []struct {
		state, text string
		addressed   bool
		want        research.EventKind
	}{
		{"reviewing", "add pricing", false, research.EventRevise},
		{"planning", "add pricing", false, research.EventRevise},
		{"failed to plan", "add pricing", false, research.EventRevise},
		{"reviewing", "LGTM", false, research.EventApprove},
		{"reviewing", "stop", false, research.EventStop},
		{"reviewing", " ", true, research.EventLook},
		{"working", "add pricing", false, research.EventLook},
		{"working", "please stop now", false, research.EventStop},
		{"done", "stop", false, research.EventLook},
		{"done", "great, thanks!", true, research.EventLook},
		{"reviewing", "thanks, looks good", false, research.EventApprove},
		{"working", "stop", true, research.EventStop},
		{"working", "add pricing", true, research.EventMessage},
		{"done", "add pricing", true, research.EventMessage},
		{"cancelled", "add pricing", false, research.EventLook},
	} {
		run := states()[c.state]
		got := engine.Interpret(run, research.Event{Kind: research.EventMessage, At: time.Now(), Text: c.text, Addressed: c.addressed})
		if got.Kind != c.want || got.Kind == research.EventApprove && got.Version != len(run.Outlines) {
			t.Errorf("%+v is taken for %+v", c, got)
		}
	}
	unreviewed := states()["planning"]
	unreviewed.Request.AutoApprove = true
	if chat := engine.Interpret(unreviewed, research.Event{Kind: research.EventMessage, Text: "lunch?"}); chat.Kind != research.EventLook {
		t.Errorf("chat under a run with no outline to approve is taken for %+v", chat)
	}
	late := engine.Interpret(states()["working"], research.Event{Kind: research.EventRevise, Text: "add pricing"})
	if late.Kind != research.EventMessage || !late.Addressed {
		t.Errorf("feedback that comes after the approval is taken for %+v", late)
	}
}

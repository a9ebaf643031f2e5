package engine_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"dossier/research"
	"dossier/research/budget"
	"dossier/research/llm/llmtest"
	"dossier/research/source/sourcetest"
)

func (w *world) serve() (stop func()) {
	ctx, cancel := context.WithCancel(w.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := w.engine.Serve(ctx, w.face); err != nil {
			w.Error(err)
		}
	}()
	stop = func() {
		cancel()
		<-done
	}
	w.Cleanup(stop)
	return stop
}

// awaitIdle waits until the run's owner has let go.
func (w *world) awaitIdle(id string) {
	w.Helper()
	store := w.config.Store
	w.until("the owner to let go", func() bool {
		lease, err := store.Claim(w.Context(), id, time.Minute)
		return err == nil && store.Release(w.Context(), lease, len(must(store.Inbox(w.Context(), id, 0))(w))) == nil
	})
}

// unansweredOutline returns a Slack run that awaits approval, with no worker left.
func (w *world) unansweredOutline() string {
	w.Helper()
	id := w.start(research.Request{Topic: sourcetest.Topic, Place: research.Place{Channel: "C1"}})
	stop := w.serve()
	w.awaitOutline(1)
	w.awaitIdle(id)
	stop()
	return id
}

func TestAnOutlineIsApprovedAfterARestartWithoutPayingTwice(t *testing.T) {
	w := newWorld(t)
	id := w.unansweredOutline()

	next := newWorld(t, func(next *world) { next.config.Store = w.config.Store })
	next.send(id, research.Event{Kind: research.EventApprove, Version: 1})
	next.wantReport(next.drive(id))
	if again := next.model.Requests("plan", "perspectives", "read", "storyline"); len(again) > 0 || len(next.web.Requests()) > 0 {
		t.Errorf("%d calls and %d searches were made again", len(again), len(next.web.Requests()))
	}
}

func TestStopEndsAllSpendingAndOffersWhatIsChecked(t *testing.T) {
	w := newWorld(t)
	id := w.start(research.Request{Topic: sourcetest.Topic, Depth: research.Quick})
	wait := w.driving(id)
	outline := w.awaitOutline(1).Outline()
	w.when("write", "Part: "+outline.Sections[0].Title, llmtest.Fault{Hang: true})
	w.send(id, research.Event{Kind: research.EventApprove, Version: 1})
	w.await("the other sections", func(r research.Run) bool { return r.Progress.AllParts > 0 && r.Progress.Parts >= r.Progress.AllParts-1 })
	w.send(id, research.Event{Kind: research.EventMessage, Text: "Stop!", Addressed: true, By: "bo"})
	run := wait()
	if run.Status != research.Stopped || run.StoppedBy != "bo" || len(run.Report.Sections) != len(outline.Sections)-1 || !hasGap(run.Report.Gaps, research.GapUnwritten) {
		t.Errorf("%s by %q, with %d sections and the gaps %v", run.Status, run.StoppedBy, len(run.Report.Sections), run.Report.Gaps)
	}
	if n := len(w.model.Requests("review")); n > 0 {
		t.Errorf("%d calls were made after the stop", n)
	}
}

func TestACancelledOutlineCannotBeApproved(t *testing.T) {
	w := newWorld(t)
	id := w.start(research.Request{Topic: sourcetest.Topic})
	wait := w.driving(id)
	w.awaitOutline(1)
	w.send(id, research.Event{Kind: research.EventStop})
	wait()
	w.send(id, research.Event{Kind: research.EventApprove, Version: 1})
	if run := w.drive(id); run.Status != research.Cancelled || len(w.model.Requests("write")) > 0 {
		t.Errorf("the run is %s after %d drafts", run.Status, len(w.model.Requests("write")))
	}
}

func TestRunsPastTheLimitSeeTheirPlaceAndAllFinish(t *testing.T) {
	w := newWorld(t, withCaps(budget.Caps{Runs: 1}))
	hold := make(chan struct{})
	w.when("plan", "", llmtest.Fault{Hold: hold})
	for i := range 3 {
		w.start(research.Request{Topic: fmt.Sprint(sourcetest.Topic, " ", i), Depth: research.Quick, AutoApprove: true, Place: research.Place{Channel: "C1"}})
	}
	w.serve()
	count := func(match func(research.Run) bool) int {
		ids := map[string]bool{}
		for _, run := range w.face.all() {
			if match(run) {
				ids[run.ID] = true
			}
		}
		return len(ids)
	}
	w.until("a second place in the queue", func() bool { return count(func(r research.Run) bool { return r.Progress.Queued == 2 }) == 1 })
	if n := len(w.model.Requests("plan")); n > 1 {
		t.Errorf("%d runs are at work", n)
	}
	close(hold)
	w.until("three reports", func() bool { return count(func(r research.Run) bool { return r.Status == research.Done }) == 3 })
}

func TestAFinishedRunKeepsItsEvidenceButNoSearchResults(t *testing.T) {
	w := newWorld(t)
	run := w.report(research.Standard)
	if steps := w.steps(run.ID); len(steps) > 0 {
		t.Errorf("still stored: %v", steps)
	}
	facts := must(w.config.Store.Facts(t.Context(), run.ID))(t)
	for _, claim := range run.Report.Claims() {
		if !strings.Contains(string(facts["evidence"]), `"id":"`+claim.Quotes[0].Passage+`"`) {
			t.Errorf("the passage of %q is gone", claim.Text)
		}
	}
}

func TestOnlyTheRequesterDeletesAndNothingIsLeft(t *testing.T) {
	w := newWorld(t)
	id := w.start(research.Request{Topic: sourcetest.Topic, Depth: research.Quick, AutoApprove: true, Requester: "ann"})
	w.send(id, research.Event{Kind: research.EventDelete, By: "bo"})
	w.wantReport(w.drive(id))
	w.send(id, research.Event{Kind: research.EventDelete, By: "ann"})
	w.drive(id)
	_, err := w.engine.Run(t.Context(), id)
	if listed := must(w.engine.Find(t.Context(), "", nil, 0))(t); !errors.Is(err, research.ErrNotFound) || len(listed) > 0 || w.face.last().Status != research.Deleted {
		t.Errorf("Run: %v; listed: %v; last shown: %s", err, listed, w.face.last().Status)
	}
}

func TestARefusedRequestCostsAndLeavesNothing(t *testing.T) {
	w := newWorld(t)
	w.face.refuse = func(research.Event) bool { return true }
	id := w.start(research.Request{Topic: sourcetest.Topic})
	w.drive(id)
	if _, err := w.config.Store.Inbox(t.Context(), id, 0); !errors.Is(err, research.ErrNotFound) || len(w.model.Requests())+len(w.face.all()) > 0 {
		t.Errorf("Inbox: %v, after %d calls and %d showings", err, len(w.model.Requests()), len(w.face.all()))
	}
}

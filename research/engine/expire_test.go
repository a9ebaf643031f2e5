package engine_test

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"dossier/research"
	"dossier/research/llm/llmtest"
	"dossier/research/source/sourcetest"
)

func (w *world) steps(id string) []string {
	w.Helper()
	keys := slices.Collect(maps.Keys(must(w.config.Store.Facts(w.Context(), id))(w)))
	return slices.DeleteFunc(keys, func(key string) bool { return !strings.HasPrefix(key, "step/") })
}

func (w *world) expireAfter(days int) {
	w.Helper()
	if err := w.engine.Expire(w.Context(), time.Now().AddDate(0, 0, days)); err != nil {
		w.Fatal(err)
	}
}

func TestAnUnansweredOutlineLosesItsSearchResultsAndCanStillBeApproved(t *testing.T) {
	w := newWorld(t)
	id := w.unansweredOutline()

	if w.expireAfter(29); len(w.steps(id)) == 0 {
		t.Fatal("the steps went after 29 days")
	}
	w.expireAfter(31)
	w.serve()
	w.send(id, research.Event{Kind: research.EventLook})
	w.until("the run to be looked at", func() bool {
		return strings.Contains(string(must(w.config.Store.Facts(t.Context(), id))(t)["run"]), `"applied":2`)
	})
	w.awaitIdle(id)
	if steps := w.steps(id); len(steps) > 0 {
		t.Fatalf("after 31 days and a look, it has %v", steps)
	}

	w.send(id, research.Event{Kind: research.EventApprove, Version: 1})
	w.wantReport(w.await("the report", func(r research.Run) bool { return !r.Finished.IsZero() }))
}

func TestAFailedRunKeepsItsSectionsThroughExpiry(t *testing.T) {
	w := newWorld(t)
	w.when("review", "", llmtest.Fault{Status: http.StatusUnauthorized})
	failed := w.drive(w.start(research.Request{Topic: sourcetest.Topic, AutoApprove: true}))
	if failed.Status != research.Failed || len(failed.Report.Sections) == 0 {
		t.Fatalf("the run is %s with %d sections", failed.Status, len(failed.Report.Sections))
	}
	if w.expireAfter(31); len(w.steps(failed.ID)) > 0 {
		t.Fatal("the steps are still stored")
	}

	next := newWorld(t, func(next *world) { next.config.Store = w.config.Store })
	next.send(failed.ID, research.Event{Kind: research.EventRetry})
	run := next.drive(failed.ID)
	next.wantReport(run)
	writes := slices.DeleteFunc(next.model.Requests("write"), func(r llmtest.Request) bool { return strings.Contains(r.User, "Part: summary") })
	if len(writes) > 0 || len(run.Report.Sections) < len(failed.Report.Sections) {
		t.Errorf("%d parts were written again, and %d of %d sections are left", len(writes), len(run.Report.Sections), len(failed.Report.Sections))
	}
}

package crashtest

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	"dossier/bot/sandbox"
	"dossier/bot/sandbox/sandboxtest"
	"dossier/research"
	"dossier/research/evidence"
	"dossier/store"
	"dossier/store/storetest"
)

func fixturePath(version int, cfg store.Config) string {
	if cfg.RedisURL != "" {
		return filepath.Join("testdata", fmt.Sprintf("format-%d.redis.jsonl", version))
	}
	return filepath.Join("testdata", fmt.Sprintf("format-%d.sql", version))
}

func TestDataOfEveryFormatStillOpens(t *testing.T) {
	t.Parallel()
	for version := 1; version <= research.FormatVersion; version++ {
		t.Run(fmt.Sprint("format ", version), func(t *testing.T) {
			storetest.EachConfig(t, func(t *testing.T, cfg store.Config) {
				dump, err := os.ReadFile(fixturePath(version, cfg))
				must(t, err)
				restore(t, cfg, dump)
				tr := &trial{services: newServices(t), t: t, slack: sandboxtest.New(t), store: storetest.Open(t, cfg)}
				engine := research.New(research.Config{Store: tr.store})
				entries, err := engine.Find(t.Context(), "", func(research.Entry) bool { return true }, 0)
				if err != nil || len(entries) != 2 || entries[0].Status != research.Reviewing || entries[1].Status != research.Done {
					t.Fatalf("Find = %+v, %v; want a waiting outline and a finished report", entries, err)
				}
				tr.reportIsWhole(engine, entries[1].ID)
				tr.outlineCanBeApproved(entries[0].ID)
			})
		})
	}
}

func (tr *trial) reportIsWhole(engine *research.Engine, id string) {
	t := tr.t
	run, err := engine.Run(t.Context(), id)
	must(t, err)
	if len(run.Report.Claims()) == 0 || len(run.Exchanges) != 1 || run.Exchanges[0].Answer == nil || len(run.Shares) != 1 {
		t.Fatalf("%d claims, exchanges %+v, %d shares", len(run.Report.Claims()), run.Exchanges, len(run.Shares))
	}
	facts, err := tr.store.Facts(t.Context(), id, "run")
	must(t, err)
	encoded, err := json.Marshal(run)
	must(t, err)
	var stored, read map[string]any
	must(t, json.Unmarshal(facts["run"], &stored))
	must(t, json.Unmarshal(encoded, &read))
	for _, field := range []string{"request", "outlines", "interviews", "report", "exchanges", "shares", "receipt"} {
		if stored[field] == nil || !within(stored[field], read[field]) {
			t.Errorf("part of %q is lost in reading", field)
		}
	}
	checkQuotes(t, tr.store, nil, run)

	// A bot that understands the old ledger knows that the thread is posted.
	bot := &watcher{Store: tr.store}
	defer tr.startWorker(t.Context(), t, tr.slack, bot, 0).stop()
	must(t, engine.Send(t.Context(), id, research.Event{Kind: research.EventLook}))
	await(t, "the bot to look at the run", bot.idle)
	for _, call := range tr.slack.Calls("chat.postMessage") {
		t.Errorf("%s was posted again", postOf(call))
	}
}

// within reports whether all of one decoded JSON value is in another, which may have more fields.
func within(part, whole any) bool {
	switch part := part.(type) {
	case map[string]any:
		object, _ := whole.(map[string]any)
		for key, value := range part {
			if !within(value, object[key]) {
				return false
			}
		}
		return true
	case []any:
		array, _ := whole.([]any)
		return slices.EqualFunc(part, array, within)
	}
	return reflect.DeepEqual(part, whole)
}

// outlineCanBeApproved goes round Slack, since a new sandbox does not have the old thread.
func (tr *trial) outlineCanBeApproved(id string) {
	t := tr.t
	engine, sources, _ := tr.newEngine(t, tr.store, 0)
	defer func() { must(t, sources.Close()) }()
	must(t, engine.Send(t.Context(), id, research.Event{Kind: research.EventApprove, By: sandbox.Alice, Version: 1}))
	run, err := engine.Drive(t.Context(), id, faceless{})
	if err != nil || run.Status != research.Done || len(run.Report.Sections) == 0 {
		t.Fatalf("Drive = %s with %d sections, %v, %v", run.Status, len(run.Report.Sections), run.Problem, err)
	}
	if again := tr.model.Requests("plan", "perspectives", "answer"); len(again) > 0 {
		t.Errorf("the stored steps were not used: %d calls, the first to %s", len(again), again[0].Task)
	}
	checkQuotes(t, tr.store, nil, run)
}

type faceless struct{}

func (faceless) Admit(context.Context, research.Run, *research.Event) (bool, error) { return true, nil }

func (faceless) Show(context.Context, research.Run, research.Ledger) (time.Duration, error) {
	return 0, nil
}

func (faceless) Open(context.Context, research.Attachment) (evidence.Document, error) {
	return evidence.Document{}, research.ErrNotFound
}

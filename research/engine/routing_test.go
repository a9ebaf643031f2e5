package engine_test

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"dossier/research"
	"dossier/research/llm"
	"dossier/research/llm/llmtest"
	"dossier/research/method"
	"dossier/research/source/sourcetest"
)

// A sample is a message with its right intent. A model that had not seen the code wrote and labelled them.
type sample struct {
	// Where is "report" under a finished one, "working" while it is written, or "new".
	Where  string
	Text   string
	Intent research.Intent
}

func samples(t *testing.T) (all []sample) {
	for line := range strings.Lines(string(must(os.ReadFile("testdata/messages.jsonl"))(t))) {
		var s sample
		if err := json.Unmarshal([]byte(line), &s); err != nil {
			t.Fatal(err)
		}
		all = append(all, s)
	}
	return all
}

func TestCodeNeverMisreadsAMessage(t *testing.T) {
	for _, s := range samples(t) {
		spoken, err := research.CapIn(s.Text)
		if got := research.Recognise(s.Text); got != "" && got != s.Intent || (spoken.USD > 0 || err != nil) && s.Intent == research.IntentQuestion {
			t.Errorf("%q is taken for %q with a cap of $%v, want %s", s.Text, got, spoken.USD, s.Intent)
		}
	}
}

// A realRouter has a real model route messages, once it is switched on, and leaves every other task to the double.
type realRouter struct {
	research.Model
	real research.Model
	on   atomic.Bool
	// routed has each intent that the real model gave.
	routed chan research.Intent
}

func (r *realRouter) Call(ctx context.Context, call research.Call, reply any) error {
	if call.Task != "route" || !r.on.Load() {
		return r.Model.Call(ctx, call, reply)
	}
	err := r.real.Call(ctx, call, reply)
	var decided struct{ Kind research.Intent }
	data, _ := json.Marshal(reply) // It was decoded from JSON.
	_ = json.Unmarshal(data, &decided)
	r.routed <- decided.Kind
	return err
}

// Run it with -parallel 80, since the samples mostly wait for the model.
func TestARealModelRoutesMessages(t *testing.T) {
	server := os.Getenv("TEST_MODEL_URL")
	if server == "" {
		t.Skip("set TEST_MODEL_URL to a model server's base URL, and TEST_MODEL if it needs a name")
	}
	all := samples(t)
	var right, byCode atomic.Int32
	t.Cleanup(func() {
		t.Logf("%d of %d routed right, %d of them by code", right.Load(), len(all), byCode.Load())
		if float64(right.Load()) < 0.95*float64(len(all)) {
			t.Error("that is under 95%")
		}
	})
	var settingUp sync.Mutex
	for _, s := range all {
		t.Run(string(s.Intent), func(t *testing.T) {
			t.Parallel()
			config := llm.Config{BaseURL: server, Model: cmp.Or(os.Getenv("TEST_MODEL"), "local"), Prompts: method.Prompts, Timeout: time.Hour}
			router := &realRouter{real: must(llm.New(config))(t), routed: make(chan research.Intent, 4)}
			w := newWorld(t, func(w *world) {
				router.Model = w.method.Model
				w.method.Model = router
				w.config.Caps.Time = 2 * time.Hour
			})
			run, searches := w.deliver(s, router, &settingUp)
			got := research.Recognise(s.Text)
			for len(router.routed) > 0 {
				got = <-router.routed
			}
			if got == s.Intent {
				right.Add(1)
			} else {
				t.Logf("%q is taken for %s", s.Text, got)
			}
			if research.Recognise(s.Text) == s.Intent {
				byCode.Add(1)
			}
			if (s.Intent == research.IntentStop) != (run.Status == research.Stopped) {
				t.Errorf("after %q the run is %s", s.Text, run.Status)
			}
			maySearch := []research.Intent{research.IntentQuestion, research.IntentReport, research.IntentChange, research.IntentDoubt}
			if searches > 0 && !slices.Contains(maySearch, s.Intent) {
				t.Errorf("%q led to %d searches", s.Text, searches)
			}
		})
	}
}

// deliver sends a sample where it belongs. It returns the run once that is at rest, and how many searches the message caused.
func (w *world) deliver(s sample, router *realRouter, settingUp *sync.Mutex) (run research.Run, searches int) {
	request := research.Request{Topic: sourcetest.Topic, Depth: research.Quick, AutoApprove: true}
	message := research.Event{Kind: research.EventMessage, Text: s.Text, Addressed: true}
	var id string
	switch s.Where {
	case "new":
		id = w.start(research.Request{Kind: research.KindAsk, Topic: s.Text, Conversational: true})
	case "report":
		settingUp.Lock()
		id = w.drive(w.start(request)).ID
		w.say(id, "make part 1 shorter")
		settingUp.Unlock()
		w.send(id, message)
	case "working":
		id = w.start(request)
		writing := make(chan struct{})
		w.when("write", "", llmtest.Fault{Hold: writing})
		go func() {
			defer close(writing)
			w.until("the writing", func() bool { return len(w.model.Requests("write")) > 0 })
			w.send(id, message)
			for len(router.routed) == 0 && research.Recognise(s.Text) == "" {
				time.Sleep(time.Second)
			}
			time.Sleep(3 * time.Second) // A stop acts within 2 s.
		}()
	}
	router.on.Store(true)
	run = must(w.engine.Drive(w.Context(), id, w.face))(w)
	if s.Where == "new" {
		return run, run.Usage.Searches
	}
	return run, run.Usage.Searches - run.Receipt.Searches
}

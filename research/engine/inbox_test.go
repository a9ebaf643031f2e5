package engine_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"dossier/research"
	"dossier/research/engine"
	"dossier/research/journal"
	"dossier/research/source/sourcetest"
)

func TestABadEventNeverBlocksTheInbox(t *testing.T) {
	w := newWorld(t)
	w.face.refuse = func(e research.Event) bool {
		if e.Text == "boom" {
			panic("a fault in the frontend")
		}
		return false
	}
	id := w.start(research.Request{Topic: sourcetest.Topic})
	for _, data := range [][]byte{
		[]byte("not JSON"),
		[]byte(`{"kind":"approve","version":"one"}`),
		journal.Encode(research.Event{Kind: "dance"}),
		journal.Encode(research.Event{Kind: research.EventStart}),
		journal.Encode(research.Event{Kind: research.EventStart, Request: &research.Request{Topic: "another topic"}}),
		journal.Encode(research.Event{Kind: research.EventMessage, Text: "boom"}),
	} {
		if err := w.config.Store.Append(t.Context(), id, research.NewID(), data); err != nil {
			t.Fatal(err)
		}
	}
	w.send(id, research.Event{Kind: research.EventStop})
	if run := w.drive(id); run.Status != research.Cancelled || run.Request.Topic != sourcetest.Topic || len(run.Feedback) > 0 {
		t.Errorf("the run on %q is %s, with the feedback %v", run.Request.Topic, run.Status, run.Feedback)
	}
}

// A namedFace is another frontend.
type namedFace struct {
	face
	name string
}

func (f *namedFace) Name() string { return f.name }

func TestARunIsShownOnlyByItsOwnFrontend(t *testing.T) {
	w := newWorld(t)
	w.config.LeaseTTL = 300 * time.Millisecond
	other := &namedFace{name: "other"}
	question := research.Request{Kind: research.KindAsk, Topic: sourcetest.Question, Place: research.Place{Channel: "C1"}}
	id := w.start(question)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	if _, err := engine.New(w.config).Drive(ctx, id, other); err == nil || !strings.Contains(err.Error(), w.face.Name()) {
		t.Errorf("with another frontend, Drive = %v", err)
	}

	served := make(chan error)
	go func() { served <- w.engine.Serve(ctx, other, w.face) }()
	w.await("the answer", func(r research.Run) bool { return r.Answer != nil })
	w.send(id, research.Event{Kind: research.EventMessage, Text: "Who founded Tarnwick School?", Addressed: true})
	w.await("the second answer", func(r research.Run) bool { return len(r.Exchanges) == 1 && r.Exchanges[0].Settled() })
	stop()
	if err := <-served; err != nil || len(other.all()) > 0 {
		t.Errorf("Serve = %v, and the other frontend was shown the run %d times", err, len(other.all()))
	}
}

package thread

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"time"

	"dossier/bot/api"
	"dossier/bot/sandbox"
	"dossier/bot/sandbox/sandboxtest"
	"dossier/research"
	"dossier/store"
	"dossier/store/storetest"
)

// An owner stands in for the engine: it keeps a run's ledger, and the events that are sent to the run.
type owner struct {
	Runs
	ledger []byte
	events []research.EventKind
}

func (o *owner) Get(string) []byte                  { return o.ledger }
func (o *owner) Link(context.Context, string) error { return nil }
func (o *owner) Held(context.Context) error         { return nil }

func (o *owner) Put(_ context.Context, _ string, value []byte) error {
	o.ledger = value
	return nil
}

func (o *owner) Send(_ context.Context, _ string, e research.Event) error {
	o.events = append(o.events, e.Kind)
	return nil
}

func TestARunThatWritesNothingStillStopsWhenItsChannelCloses(t *testing.T) {
	withBot := []string{sandbox.Alice, sandbox.BotUser}
	for name, c := range map[string]struct {
		channel sandbox.Channel
		code    string
	}{
		"open":                       {sandbox.Channel{Members: withBot}, ""},
		"archived":                   {sandbox.Channel{Members: withBot, Archived: true}, "is_archived"},
		"removed":                    {sandbox.Channel{}, "not_in_channel"},
		"removed from a private one": {sandbox.Channel{Private: true}, "channel_not_found"},
	} {
		t.Run(name, func(t *testing.T) {
			slack := sandboxtest.New(t)
			engine := new(owner)
			told := ""
			r := &Reconciler{
				Slack: api.New(slack.BotToken, "", slack.APIURL), Runs: engine, Log: slog.New(slog.DiscardHandler),
				Shared: storetest.Open(t, store.Config{DataDir: t.TempDir()}),
				Tell:   func(_ context.Context, _ research.Run, n Notice) { told += n.Line.String() },
			}
			request := research.Request{Kind: research.KindResearch, Topic: "Tides", Place: research.Place{Channel: sandbox.General}}
			run := research.Run{ID: "run", Status: research.Planning, Request: request}
			if _, err := r.Show(t.Context(), run, engine); err != nil || len(slack.Calls("conversations.info")) > 0 {
				t.Fatalf("the first post: %v, %v", err, slack.Calls())
			}

			c.channel.ID = sandbox.General
			slack.AddChannel(c.channel)
			p, err := r.newPass(t.Context(), run, engine)
			if err != nil {
				t.Fatal(err)
			}
			for _, s := range p.Slots {
				s.Written = s.Written.Add(-time.Minute)
			}
			if err := p.save(); err != nil {
				t.Fatal(err)
			}
			_, err = r.Show(t.Context(), run, engine)
			stopped := len(engine.events) == 1 && engine.events[0] == research.EventStop
			if err != nil || stopped != (c.code != "") || !strings.Contains(told, c.code) || len(slack.Calls("chat.update")) > 0 {
				t.Errorf("Show = %v, with the events %v and the notice %q", err, engine.events, told)
			}
		})
	}
}

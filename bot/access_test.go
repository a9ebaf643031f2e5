package bot

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"dossier/bot/sandbox"
	"dossier/bot/view"
	"dossier/research"
	"dossier/store"
)

func TestWhoMaySeeSteerAndShare(t *testing.T) {
	t.Parallel()
	w := newTeam(t, store.Config{DataDir: t.TempDir()})
	const (
		guest, outsider   = sandbox.Guest, sandbox.Outsider
		private, strategy = sandbox.Private, sandbox.Strategy
	)
	dm := sandbox.DM(alice)
	runIn := func(channel string, tainted bool) research.Run {
		place := research.Place{Channel: channel, Private: channel == private || channel == dm}
		return research.Run{Status: research.Done, ReadPrivate: tainted, Report: research.Report{Version: 1}, Request: research.Request{Requester: alice, Place: place}}
	}
	madePrivate := runIn(private, false)
	madePrivate.Request.Place.Private = false

	// Alice asked for every run. Bob is in every channel, Carol and the guest in General alone.
	for _, c := range []struct {
		name       string
		run        research.Run
		user, into string
		confirmed  bool
		see, share error
	}{
		{"public, the requester", runIn(general, false), alice, strategy, false, nil, nil},
		{"public, a colleague", runIn(general, false), bob, strategy, false, nil, nil},
		{"public, from outside the channel", runIn(strategy, false), carol, general, false, nil, nil},
		{"public, into a private channel", runIn(general, false), bob, private, false, nil, nil},
		{"public, into a channel that the sharer is not in", runIn(general, false), carol, strategy, false, nil, notInDestination},
		{"public, into a channel that the bot is not in", runIn(general, false), bob, sandbox.Secret, false, nil, notInvited},
		{"public, into an external channel", runIn(general, false), alice, sandbox.Shared, false, nil, externalChannel},
		{"public, a guest of the channel", runIn(general, false), guest, general, false, nil, notAMember},
		{"public, a guest of another channel", runIn(strategy, false), guest, general, false, notYours, notAMember},
		{"public, an outsider", runIn(general, false), outsider, general, false, notYours, notAMember},
		{"since opened to outsiders, an outsider", runIn(sandbox.Shared, false), outsider, general, false, notYours, notAMember},
		{"since opened to outsiders, the requester", runIn(sandbox.Shared, false), alice, general, false, nil, externalChannel},
		{"private sources, the requester", runIn(strategy, true), alice, general, true, nil, nil},
		{"private sources, unconfirmed", runIn(strategy, true), alice, general, false, nil, unconfirmed},
		{"private sources, a colleague", runIn(strategy, true), bob, general, true, nil, requesterShares},
		{"private sources, from outside the channel", runIn(strategy, true), carol, general, true, notYours, notYours},
		{"private, the requester", runIn(private, false), alice, general, true, nil, nil},
		{"private, unconfirmed", runIn(private, false), alice, general, false, nil, unconfirmed},
		{"private, into an external channel", runIn(private, false), alice, sandbox.Shared, true, nil, externalChannel},
		{"private, a colleague", runIn(private, false), bob, general, true, nil, requesterShares},
		{"private, from outside the channel", runIn(private, false), carol, general, true, notYours, notYours},
		{"private, a guest", runIn(private, false), guest, general, true, notYours, notAMember},
		{"since made private, a colleague", madePrivate, bob, general, true, nil, requesterShares},
		{"since made private, from outside", madePrivate, carol, general, true, notYours, notYours},
		{"DM, the requester", runIn(dm, false), alice, general, true, nil, nil},
		{"DM, unconfirmed", runIn(dm, false), alice, general, false, nil, unconfirmed},
		{"DM, a colleague", runIn(dm, false), bob, general, true, notYours, notYours},
	} {
		who, err := w.bot.directory.person(t.Context(), c.user)
		must(t, err)
		if err := w.bot.access.maySee(t.Context(), who, c.run, c.run.Request.Place.Channel); !errors.Is(err, c.see) {
			t.Errorf("%s: seeing gave %v, want %v", c.name, err, c.see)
		}
		event := research.Event{Kind: research.EventShare, By: c.user, Channel: c.into}
		if c.confirmed {
			event.Version = 1
		}
		if err := w.bot.admitAction(t.Context(), c.run, &event); !errors.Is(err, c.share) {
			t.Errorf("%s: sharing gave %v, want %v", c.name, err, c.share)
		}
	}
}

func TestRefusedRequestIsExplainedAndLeavesNothing(t *testing.T) {
	converse(t, func(w *team) {
		for _, c := range []struct{ user, channel, want string }{
			{sandbox.Guest, general, "Only full members"},
			{alice, sandbox.Shared, "other organisations"},
			{alice, sandbox.Secret, "/invite"},
			{alice, sandbox.Strategy, "not enabled"},
			{alice, sandbox.DM(alice), "not enabled"},
		} {
			w.Do(w.Command(c.user, c.channel, topic))
			w.Await(c.channel, onlyFor(c.user), says(c.want))
			w.wantCount(0, "public messages", c.channel, public)
		}
		w.Do(w.said(sandbox.Post{User: sandbox.Outsider, Channel: sandbox.Shared, Text: mention + topic}))
		w.Await(sandbox.Shared, onlyFor(sandbox.Outsider))
		if n := len(w.model.Requests()) + len(w.web.Requests()); n > 0 {
			w.t.Errorf("refused requests made %d calls", n)
		}
		entries, err := w.engine.Find(w.t.Context(), "", nil, 0)
		if err != nil || len(entries) > 0 {
			w.t.Errorf("refused requests left %v, %v", entries, err)
		}

		outline := w.outline(alice, sandbox.Unjoined, quickTopic)
		w.wantText("the outline in a channel that the bot joined", outline.Channel, sandbox.Unjoined)
	}, func(w *team) { w.channels = []string{"#General", sandbox.Unjoined, sandbox.Shared, sandbox.Secret} })
}

func TestGuestCanNeitherSteerNorApprove(t *testing.T) {
	converse(t, func(w *team) {
		outline := w.outline(alice, general, quickTopic)
		w.Reply(sandbox.Guest, outline, mention+"Add pricing")
		w.Reply(sandbox.Guest, outline, "approve")
		w.Do(w.Click(sandbox.Guest, outline, view.Approve))
		w.Do(w.Click(sandbox.Guest, outline, view.Cancel))
		w.Until("four refusals", func() bool { return len(w.Find(general, onlyFor(sandbox.Guest), says("Only full members"))) == 4 })
		w.Do(w.Click(sandbox.Guest, outline, view.Revise))
		w.AwaitModal(sandbox.Guest, "Only full members")
		if run := w.runOf(outline); run.Status != research.Reviewing || len(run.Feedback) > 0 {
			w.t.Errorf("a guest left the run %s, with feedback %v", run.Status, run.Feedback)
		}
	})
}

func TestProbeNamesTheSettingAtFault(t *testing.T) {
	t.Parallel()
	slack, err := sandbox.Listen("127.0.0.1:0")
	must(t, err)
	defer slack.Close()
	must(t, slack.Install(Manifest("dig")))
	probe := func(bot, app string) string {
		return fmt.Sprint(Probe(t.Context(), Config{BotToken: bot, AppToken: app, APIURL: strings.TrimSuffix(slack.APIURL, "/")}))
	}
	results := map[string]string{
		"<nil>":                       probe(slack.BotToken, slack.AppToken),
		"SLACK_BOT_TOKEN is not set":  probe("", slack.AppToken),
		"SLACK_BOT_TOKEN was refused": probe("xoxb-wrong", slack.AppToken),
		"SLACK_APP_TOKEN was refused": probe(slack.BotToken, slack.BotToken),
	}
	slack.SetScopes("chat:write", "commands")
	results["lacks the scopes app_mentions:read, channels:history"] = probe(slack.BotToken, slack.AppToken)
	for want, got := range results {
		if !strings.Contains(got, want) || strings.Contains(got, slack.BotToken) {
			t.Errorf("got %q, want %q and no token", got, want)
		}
	}
	if manifest := string(Manifest("dig")); !strings.Contains(manifest, `"command": "/dig"`) {
		t.Errorf("the command was not renamed:\n%s", manifest)
	}
}

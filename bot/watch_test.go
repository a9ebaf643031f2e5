package bot

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"dossier/bot/sandbox"
	"dossier/bot/view"
	"dossier/research"
	"dossier/research/source/sourcetest"
	"dossier/store"
)

// A watcher is a team with a finished report, and a clock for its watches that stands at noon UTC on Wednesday 2 June 2027.
type watcher struct {
	*team
	now     atomic.Pointer[time.Time]
	closing sandbox.Message
}

func newWatcher(t *testing.T, request string) *watcher {
	t.Parallel()
	w := new(watcher)
	w.now.Store(new(time.Date(2027, time.June, 2, 12, 0, 0, 0, time.UTC)))
	w.team = newTeam(t, store.Config{DataDir: t.TempDir()}, func(team *team) {
		team.clock = func() time.Time { return *w.now.Load() }
		team.AddUser(sandbox.User{ID: alice, Name: "alice", Zone: "Europe/Berlin"})
	})
	w.closing = w.approve(alice, w.outline(alice, general, request))
	return w
}

// nextTime lets the watch's next time come, and waits for what comes of it.
func (w *watcher) nextTime() research.Watch {
	due := w.runOf(w.closing).Watch.Next
	w.now.Store(&due)
	must(w.t, w.engine.FireWatches(w.t.Context()))
	var run research.Run
	w.eventually("the watch to fire", func() bool {
		run = w.runOf(w.closing)
		return !run.Watch.Next.Equal(due) && run.PendingExchange() < 0
	})
	return *run.Watch
}

// rootSays waits for the thread's first message to say something, and returns it.
func (w *watcher) rootSays(text string) sandbox.Message {
	w.t.Helper()
	return w.Await(general, says(text), func(m sandbox.Message) bool { return m.TS == w.rootOf(w.closing).TS })
}

func TestAWatchStaysSilentUntilSomethingChanges(t *testing.T) {
	w := newWatcher(t, quickTopic)
	w.Do(w.Click(alice, w.closing, view.Watch))
	w.Await(general, says("every Monday at 09:00 (Europe/Berlin). The next time is Mon 7 Jun 2027, 09:00."))
	posts := len(w.Find(general))

	w.nextTime()
	w.rootSays("next Mon 14 Jun 2027, 09:00 · last checked Mon 7 Jun 2027, 09:00")
	w.wantCount(posts, "messages", general)

	figure, corrected, _ := w.changeAFigure(w.runOf(w.closing))
	w.nextTime()
	w.wantText("the post", w.Await(general, says("Changed: ")).String(), "<@"+alice+">'s watch", corrected, "Was: ", figure, "version 2")
	w.Await(general, hasFile("-v2.md"))

	w.Do(w.Click(bob, w.rootSays("last checked Mon 14 Jun"), view.PauseWatch))
	w.Await(general, onlyFor(bob), says("Only the person who set this watch"))
	w.Do(w.OpenHome(alice))
	w.Do(w.Act(alice, w.AwaitHome(alice, "Your watches"), view.PauseWatch))
	w.Do(w.Act(alice, w.AwaitHome(alice, "paused"), view.ResumeWatch))
	w.Do(w.Act(alice, w.AwaitHome(alice, "next Mon 21 Jun"), view.EndWatch))
	w.Until("the watch to be shown no more", func() bool {
		home, _ := w.Home(alice)
		return !strings.Contains(home.String()+w.rootOf(w.closing).String(), "every Monday")
	})
}

func TestAWatchIsSetInPlainWords(t *testing.T) {
	w := newWatcher(t, quickTopic)
	for _, c := range []struct{ by, message, reply string }{
		{alice, "pause the watch", "not being watched"},
		{alice, "rerun this every hour", "at most once a day"},
		{alice, "rerun this every second week", "cannot keep that schedule"},
		{alice, "rerun this at 9:00 Mars/Olympus", "do not know that time zone"},
		{alice, "rerun this on Fridays at 18:30 JST, and only post if a price changes",
			"every Friday at 18:30 (Asia/Tokyo). The next time is Fri 4 Jun 2027, 18:30.\nI will post only if: a price changes"},
		{bob, "end the watch", "Only the person who set this watch"},
	} {
		w.Reply(c.by, w.closing, mention+c.message)
		w.Await(general, says(c.reply))
	}

	// This change is no price, so the report is mended without a word.
	_, corrected, _ := w.changeAFigure(w.runOf(w.closing))
	posts := len(w.Find(general))
	w.nextTime()
	w.Await(general, has(view.Evidence), says(corrected))
	w.rootSays("last checked Fri 4 Jun")
	w.wantCount(posts, "messages", general)

	w.Reply(alice, w.closing, mention+"stop watching this")
	w.Await(general, says("The watch has ended."))
}

func TestAWatchSpeaksJapanese(t *testing.T) {
	w := newWatcher(t, "--quick "+sourcetest.JapaneseTopic)
	w.Reply(alice, w.closing, mention+"毎週火曜 8:00 JST に確認して、価格が変わったときだけ投稿して")
	w.Await(general, says("毎週火曜日 08:00（Asia/Tokyo）に確認します。次回は 2027年6月8日（火）08:00 です。\n投稿する条件: 価格が変わった"))
}

func TestAWatchPausesWhenItsOwnerOrChannelIsGone(t *testing.T) {
	w := newWatcher(t, quickTopic)
	w.Do(w.Click(bob, w.closing, view.Watch))
	w.Await(general, says("every Monday at 09:00"))
	asked := len(w.model.Requests()) + len(w.web.Requests())

	w.AddUser(sandbox.User{ID: bob, Name: "bob", Deleted: true})
	w.bot.directory.remember(t.Context(), "slack/person/"+bob, "forgotten", time.Minute)
	w.nextTime()
	w.Await(general, says("The watch is paused: its owner is gone"))

	w.Do(w.Click(alice, w.rootSays("paused"), view.ResumeWatch)) // and so it becomes hers
	w.rootSays("Watched for <@" + alice + ">")
	w.AddChannel(sandbox.Channel{ID: general, Name: "general", Shared: true, Members: []string{alice, sandbox.BotUser}})
	if watch := w.nextTime(); watch.Paused != research.PausedNoPlace {
		t.Errorf("the watch is %+v", watch)
	}
	w.Await(sandbox.DM(alice), says("I paused your watch"))
	if now := len(w.model.Requests()) + len(w.web.Requests()); now != asked {
		t.Errorf("the paused watch made %d requests", now-asked)
	}
}

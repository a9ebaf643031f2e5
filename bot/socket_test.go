package bot

import (
	"testing"
	"time"

	"dossier/bot/sandbox"
	"dossier/bot/view"
	"dossier/store"
)

// shutDownWhileStoring has a mention acknowledged, and shuts down with the store stalled for some time more.
func shutDownWhileStoring(t *testing.T, stall time.Duration) *team {
	w := newTeam(t, store.Config{DataDir: t.TempDir()})
	w.flaky.stall.Lock()
	_, delivery := w.Say(sandbox.Post{User: alice, Channel: general, Text: mention + quickTopic})
	err := delivery.Wait()
	time.AfterFunc(stall, w.flaky.stall.Unlock)
	must(t, err)
	w.away()
	return w
}

func TestAnAcknowledgedMessageIsStoredDespiteAShutdown(t *testing.T) {
	t.Parallel()
	w := shutDownWhileStoring(t, shutdownGrace/10)
	w.wantCount(0, "notices", general, onlyFor(alice))
	w.boot()
	w.Await(general, has(view.Approve))
}

func TestAnAcknowledgedMessageThatAShutdownLosesIsToldOf(t *testing.T) {
	t.Parallel()
	w := shutDownWhileStoring(t, shutdownGrace+time.Second)
	w.wantCount(1, "notices", general, onlyFor(alice), says("could not be saved"))
}

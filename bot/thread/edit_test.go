package thread

import (
	"testing"

	"dossier/bot/api"
	"dossier/bot/view"
	"dossier/store"
	"dossier/store/storetest"
)

func TestEditsGoToResultsBeforeProgress(t *testing.T) {
	shared := storetest.Open(t, store.Config{DataDir: t.TempDir()})
	p := &pass{Reconciler: &Reconciler{Shared: shared}, ctx: t.Context(), slack: api.New("", "", "http://127.0.0.1")}
	granted := func(post view.Post) (n int) {
		for p.takeEdit(post, &slot{}) == nil {
			n++
		}
		return n
	}
	if n := granted(view.Post{Progress: "working"}); n < progressBurst || n >= editBurst/2 {
		t.Errorf("progress got %d edits, want about %d", n, progressBurst)
	}
	if n := granted(view.Post{}); n < editBurst/2 {
		t.Errorf("results got only %d edits", n)
	}
	if _, err := shared.Cached(t.Context(), resultsWaitingKey); err != nil {
		t.Errorf("a result is waiting, but progress is not held back: %v", err)
	}
}

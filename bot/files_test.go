package bot

import (
	"testing"

	"dossier/bot/sandbox"
	"dossier/bot/sandbox/sandboxtest"
	"dossier/bot/view"
)

func TestAReportIsExportedByItsButtonOrByAsking(t *testing.T) {
	converse(t, func(w *team) {
		closing := w.report(general)
		calls := len(w.model.Requests())
		w.Do(w.Click(bob, closing, view.Export))
		w.Await(general, after(closing), sandboxtest.HasFile(".docx"), sandboxtest.HasFile(".xlsx"))
		if len(w.model.Requests()) != calls {
			w.t.Error("the button called a model")
		}
		asked := w.Reply(alice, closing, mention+"Can I have this as CSV?")
		if files := w.Await(general, after(asked), sandboxtest.HasFile(".csv")).Files; len(files) != 1 {
			w.t.Errorf("a request for CSV got %d files", len(files))
		}
	})
}

func TestAnAttachedDocumentIsCheckedOnceItsSearchesAreApproved(t *testing.T) {
	converse(t, func(w *team) {
		offer := sandbox.Upload{
			Name: "offer.txt",
			Data: []byte("This offer is for zanzibarite.\n\nTarnwick School was founded in 1902 by a guild of ropemakers."),
		}
		text := mention + "check this vendor's claims"
		asked, _ := w.Say(sandbox.Post{User: alice, Channel: general, Text: text, Files: []sandbox.Upload{offer}})
		searches := w.Await(general, under(asked), has(view.Allow))
		if sent := w.sentOut(); sent != "" {
			w.t.Errorf("before approval the web got %s", sent)
		}
		w.Do(w.Click(alice, searches, view.Allow))
		w.wantText("the table", w.Await(general, under(asked), says("Other sources say")).String(), "1902", "Contradicted", "1871")
		w.Await(general, under(asked), has(view.Export), says("contradict 1"))
		w.Await(general, under(asked), sandboxtest.HasFile(".xlsx"))
		w.wantNoText("what was sent out", w.sentOut(), "zanzibarite")

		w.Reply(alice, w.report(general), mention+"and check this one's claims", offer)
		w.Await(general, says("checking that document in a thread of its own"))
		w.Await(general, has(view.Allow))
	})
}

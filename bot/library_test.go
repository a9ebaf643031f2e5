package bot

import (
	"testing"

	"dossier/bot/sandbox"
	"dossier/bot/view"
	"dossier/research/source/sourcetest"
)

// share fills in and submits the first modal of a share.
func (w *team) share(user string, closing sandbox.Message, channel, note string) {
	w.t.Helper()
	w.Do(w.Click(user, closing, view.Share))
	w.Do(w.Submit(user, w.AwaitModal(user, "Channel"), channel, note))
}

func TestShareCardKeepsItsVersionAndCannotPatchTheOriginal(t *testing.T) {
	converse(t, func(w *team) {
		closing := w.report(general)
		run := w.runOf(closing)
		w.share(bob, closing, sandbox.Unjoined, "Worth a read <!channel>")
		card := w.Await(sandbox.Unjoined, has(view.Evidence))
		w.wantText("the card", card.String(), run.Report.Title, run.Report.Summary.Claims()[0].Text, "Worth a read <!channel>", "Asked by <@"+alice+"> on 20", "Shared by <@"+bob+">")
		if w.markdown(card) != w.markdown(closing) {
			w.t.Error("the shared file is not the report")
		}

		w.Reply(bob, card, "Nice one.")
		w.Reply(bob, card, mention+sourcetest.Question)
		w.Await(sandbox.Unjoined, under(card), says(sourcetest.Answer))
		asked := w.Reply(bob, card, mention+"cut part 1")
		w.Await(sandbox.Unjoined, after(asked), says("report's own thread"))
		if after := w.runOf(closing); after.Report.Version != 1 || len(after.Exchanges) > 0 {
			w.t.Errorf("a card's thread reached the original: %+v", after.Exchanges)
		}

		w.Reply(alice, closing, mention+"cut part 1")
		w.Await(general, hasFile("-v2.md"))
		w.wantCount(1, "shared files", sandbox.Unjoined, hasFile(".md"))
	})
}

func TestPrivateReportIsSharedByItsRequesterAfterConfirming(t *testing.T) {
	converse(t, func(w *team) {
		closing := w.report(sandbox.Private)
		w.Do(w.Click(bob, closing, view.Share))
		w.AwaitModal(bob, "only the person who asked")

		w.share(alice, closing, general, "FYI")
		confirmation := w.AwaitModal(alice, "private conversation")
		w.wantText("the confirmation", string(confirmation.Blocks.JSON), general, "FYI")
		w.wantNoText("the store", w.inbox(idOf(closing)), `"share"`)
		w.Do(w.Submit(alice, confirmation, "FYI"))
		card := w.Await(general, says("FYI"))
		w.wantNoText("the card", string(card.Blocks.JSON), sandbox.Private)

		w.Do(w.Click(carol, card, view.Evidence))
		w.AwaitModal(carol, "Page 1 of")
		w.CloseModal(carol)
		w.Do(w.Click(carol, closing, view.Queries))
		w.AwaitModal(carol, "not in")
	})
}

func TestListsShowWhatAPersonMaySeeAndNothingElse(t *testing.T) {
	converse(t, func(w *team) {
		w.report(general)
		w.outline(alice, sandbox.Private, quickTopic+" zanzibarite")
		w.outline(bob, sandbox.DM(bob), quickTopic+" quillfeather")

		for user, hidden := range map[string][]string{alice: {"uillfeather"}, bob: nil, carol: {"anzibarite", "uillfeather"}, sandbox.Guest: {"anzibarite", "uillfeather"}} {
			w.Do(w.OpenHome(user))
			w.Do(w.Command(user, general, "list"))
			for _, list := range []string{w.AwaitHome(user, "spending this month").String(), w.Await(general, onlyFor(user), says("spending this month")).String()} {
				w.wantText(user+"'s list", list, "idal power")
				w.wantNoText(user+"'s list", list, hidden...)
				if user == bob {
					w.wantText("Bob's list", list, "anzibarite", "uillfeather", "Waiting for approval")
				}
			}
		}
		home := w.AwaitHome(alice, "Yours")
		w.wantText("the links", string(home.Blocks.JSON), "/archives/"+general+"/p")
		w.wantNoText("Alice's spending", home.String(), "month: 0 tokens")

		w.Do(w.Act(bob, w.AwaitHome(bob, "Yours"), view.Search, "zanzibarite"))
		w.Until("the search's result", func() bool { home, _ := w.Home(bob); return !says("Yours")(sandbox.Message{Blocks: home.Blocks}) })
		w.AwaitHome(bob, "anzibarite")
		w.Do(w.Command(carol, general, "--find zanzibarite"))
		w.Await(general, onlyFor(carol), says("No report that you may see"))
	})
}

func TestOutlineLinksASimilarReportOnlyIfEveryoneMaySeeIt(t *testing.T) {
	converse(t, func(w *team) {
		const hint = "A similar report exists"
		w.report(sandbox.Private)
		w.wantText("an outline in the same channel", w.outline(bob, sandbox.Private, quickTopic).String(), hint)
		first := w.outline(bob, sandbox.Strategy, quickTopic)
		w.wantNoText("an outline outside the private channel", first.String(), hint)

		w.approve(bob, first)
		w.wantText("an outline among full members", string(w.outline(bob, sandbox.Unjoined, quickTopic).Blocks.JSON), hint, "/archives/"+sandbox.Strategy)
		w.wantNoText("an outline that a guest can read", w.outline(bob, general, quickTopic).String(), hint)
	})
}

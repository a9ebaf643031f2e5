package bot

import (
	"errors"
	"strings"
	"testing"

	"dossier/bot/sandbox"
	"dossier/bot/view"
	"dossier/research"
	"dossier/research/source/sourcetest"
)

func TestQuestionIsAnsweredInHopsHoweverItIsAsked(t *testing.T) {
	converse(t, func(w *team) {
		dm := sandbox.DM(bob)
		question, _ := w.Say(sandbox.Post{User: alice, Channel: general, Text: mention + sourcetest.Question})
		w.Do(w.said(sandbox.Post{User: bob, Channel: dm, Text: sourcetest.Question}))
		w.Do(w.Command(alice, sandbox.Strategy, sourcetest.Question+" --ask"))
		for _, channel := range []string{general, dm, sandbox.Strategy} {
			answer := w.Await(channel, has(view.Deepen))
			first, chain, _ := strings.Cut(answer.String(), "\n")
			w.wantText("the first line", first, sourcetest.Answer)
			w.wantText("the chain", chain, "Maren Oakhollow", "Tarnwick School", "[1]", "[2]", "[3]")
			w.Until("the status to go", func() bool { return len(w.Find(channel, has(view.Stop))) == 0 })
		}
		w.wantCount(1, "messages for one mention", general, public)

		answer := w.Await(general, under(question))
		w.Do(w.Click(bob, answer, view.Deepen))
		w.Do(w.Click(bob, answer, view.Deepen))
		outline := w.Await(general, has(view.Approve))
		w.Await(general, onlyFor(bob), says("thread of its own"))
		w.wantText("the new root", w.rootOf(outline).String(), sourcetest.Question, bob)
		w.wantCount(1, "reports", general, says("Asked by"))
	})
}

func TestGreetingGetsHelpAndCostsNothing(t *testing.T) {
	converse(t, func(w *team) {
		w.Do(w.said(sandbox.Post{User: bob, Channel: sandbox.DM(bob), Text: "Hello!"}))
		w.Await(sandbox.DM(bob), says("How to use Dossier"))
		if calls := len(w.model.Requests()) + len(w.web.Requests()); calls > 0 {
			w.t.Errorf("a greeting cost %d calls", calls)
		}
	})
}

func TestUnanswerableQuestionNamesTheMissingLink(t *testing.T) {
	converse(t, func(w *team) {
		w.web.Remove("tarnwick-school")
		w.Do(w.said(sandbox.Post{User: alice, Channel: general, Text: mention + sourcetest.Question}))
		answer := w.Await(general, has(view.Deepen)).String()
		w.wantText("the answer", answer, "could not answer", "Maren Oakhollow", "Still missing")
		w.wantNoText("the answer", answer, sourcetest.Answer)
	})
}

func TestSomebodyElsesThreadAndItsFilesAreReadButNeverSearched(t *testing.T) {
	converse(t, func(w *team) {
		w.model.Echo()
		root, _ := w.Say(sandbox.Post{User: bob, Channel: general, Text: "The zanzibarite deal is secret.",
			Files: []sandbox.Upload{{Name: "見積 quote.TXT", Data: []byte("The turbine quote from Quillfeather Marine is 4,200 crowns per unit.")}}})
		w.Reply(alice, root, mention+"How much is the turbine quote per unit?", sandbox.Upload{Name: "photo.png", Data: []byte("png")})
		answer := w.Await(general, under(root), has(view.Deepen))
		w.wantText("the answer", answer.String(), "4,200 crowns", "見積 quote", "Could not read photo.png")
		var prompts string
		for _, request := range w.model.Requests() {
			prompts += request.User
		}
		w.wantText("the model's context", prompts, "zanzibarite")
		w.wantNoText("what was sent out", w.sentOut(), "zanzibarite", "quillfeather")
	})
}

func TestCheckThisSearchesOnlyWhatWasSubmitted(t *testing.T) {
	converse(t, func(w *team) {
		const claim = "Tarnwick School was founded in 1871 by a guild of ropemakers."
		m, _ := w.Say(sandbox.Post{User: bob, Channel: general, Text: "Per zanzibarite &amp; co: " + claim})
		w.Do(w.Shortcut(alice, m, view.Check))
		modal := w.AwaitModal(alice, "sent to search providers")
		w.wantText("the modal", string(modal.Blocks.JSON), claim)
		w.Do(w.Submit(alice, modal, claim))
		w.wantText("the verdict", w.Await(general, under(m), says("Supported by the sources")).String(), "Tarnwick School", "2023-09-01")
		w.wantNoText("what was sent out", w.sentOut(), "zanzibarite")
	})
}

func TestChatUnderAReportIsNeitherAnsweredNorStored(t *testing.T) {
	converse(t, func(w *team) {
		closing := w.report(general)
		chat := w.Reply(alice, closing, "Bob, shall we add a section on zanzibarite?")
		w.Reply(bob, closing, "Over lunch.")
		w.Reply(bob, closing, mention+"Thanks! :pray:")
		w.Reply(alice, closing, mention+"ありがとうございます。")

		claim, searches := w.runOf(closing).Report.Sections[0].Claims()[0].Text, len(w.web.Requests())
		w.Reply(bob, closing, mention+"Is it so that "+strings.TrimSuffix(claim, ".")+"?")
		w.Await(general, after(chat), has(view.Evidence), says(claim))
		if len(w.web.Requests()) != searches {
			w.t.Error("a question that the stored evidence answers was searched")
		}
		w.wantCount(1, "replies", general, after(chat), has(view.Evidence))
		w.wantNoText("the store", w.inbox(idOf(closing)), "zanzibarite", "lunch", "Thanks", "ありがとう")
	})
}

func TestFileAttachedUnderAReportBecomesAPrivateSource(t *testing.T) {
	converse(t, func(w *team) {
		closing := w.report(general)
		w.Reply(bob, closing, mention, sandbox.Upload{Name: "quote.md", Data: []byte("The gearbox quote from Quillfeather Marine is 4,200 crowns per unit.")})
		w.Await(general, onlyFor(bob), says("use that file"))
		w.Reply(bob, closing, mention+"How much is the gearbox quote per unit?")
		w.Await(general, says("4,200 crowns"))
		w.Do(w.Click(bob, closing, view.Share))
		w.AwaitModal(bob, "only the person who asked")
	})
}

func TestPatchUpdatesOneSectionAndAttachesANewVersion(t *testing.T) {
	converse(t, func(w *team) {
		closing := w.report(general)
		before := w.Find(general, has(view.Evidence))
		w.Reply(bob, closing, mention+"make part 2 shorter")
		w.Await(general, says("For <@"+bob+">: Rewrote “"+before[1].Text+"”"), says("version 2"))
		w.Await(general, hasFile("-v2.md"))
		w.Until("the section to be edited", func() bool { return len(w.Find(general, has(view.Evidence))[1].String()) < len(before[1].String()) })

		w.Reply(alice, closing, mention+"Add a section on fish")
		w.Await(general, says("For <@"+alice+">: Added"), says("version 3"))
		w.Await(general, hasFile("-v3.md"))
		now := w.Find(general, has(view.Evidence))
		for _, i := range []int{0, 2} {
			if now[i].Edits > 0 || string(now[i].Blocks.JSON) != string(before[i].Blocks.JSON) {
				w.t.Errorf("section %d was touched", i+1)
			}
		}
		w.wantText("the added section", strings.ToLower(now[len(now)-1].Text), "fish")
		w.wantCount(3, "versions of the file", general, hasFile(".md"))

		w.Reply(alice, closing, mention+"cut part 1")
		w.Await(general, hasFile("-v4.md"))
		w.Until("the section's message to go", func() bool { return w.Find(general, has(view.Evidence))[0].TS != before[0].TS })
	})
}

// changeAFigure alters a page so that one of a report's claims goes out of date. It returns
// the old figure, the new sentence, and the heading that the sentence is quoted under.
func (w *team) changeAFigure(run research.Run) (was, now, heading string) {
	for _, claim := range run.Report.Sections[0].Claims() {
		for word := range strings.FieldsSeq(claim.Text) {
			if word = strings.Trim(word, ".,"); strings.Trim(word, "0123456789%") != "" || len(word) < 2 {
				continue
			}
			for _, page := range w.web.Pages() {
				if changed := strings.Replace(claim.Text, word, "7"+word[1:], 1); changed != claim.Text && w.web.Replace(page.Name, claim.Text, changed) {
					return word, changed, claim.Quotes[0].Under
				}
			}
		}
	}
	w.t.Fatal("the report has no figure to change")
	return "", "", ""
}

func TestChallengeShowsTheQuoteAndMendsTheSentence(t *testing.T) {
	converse(t, func(w *team) {
		closing := w.report(general)
		figure, corrected, heading := w.changeAFigure(w.runOf(closing))
		w.Reply(bob, closing, mention+"Where does the "+figure+" come from? I think it is out of date")
		w.wantText("the reply", w.Await(general, says("For <@"+bob+">")).String(),
			"Changed: \n"+corrected, "under “"+heading+"”", "Was: ", figure, "127.0.0.1, 20")
		w.Await(general, has(view.Evidence), says(corrected), func(m sandbox.Message) bool { return m.Edits > 0 })
	})
}

func TestRefreshSaysOnlyWhatChanged(t *testing.T) {
	converse(t, func(w *team) {
		closing := w.report(general)
		w.Do(w.Click(bob, closing, view.Refresh))
		if got := w.Await(general, says("Refreshed for")).String(); strings.TrimSpace(got) != "Refreshed for <@"+bob+">: Nothing changed." {
			w.t.Errorf("a refresh with no change said %q", got)
		}
		w.wantCount(1, "versions of the file", general, hasFile(".md"))

		_, corrected, heading := w.changeAFigure(w.runOf(closing))
		w.Do(w.Click(alice, closing, view.Refresh))
		w.wantText("the refresh", w.Await(general, says("Refreshed for <@"+alice)).String(), "Changed: \n"+corrected, heading)
		w.Await(general, hasFile("-v2.md"))
		w.wantText("the new file", w.markdown(closing), corrected)
	})
}

func TestChangeAskedForDuringTheRunIsAcknowledgedThenApplied(t *testing.T) {
	converse(t, func(w *team) {
		outline := w.outline(alice, general, quickTopic)
		release := w.hold("write")
		w.Do(w.Click(alice, outline, view.Approve))
		w.Await(general, says("Approved by"))
		w.Reply(bob, outline, mention+"Add a section on fish")
		w.Await(general, says("Noted, <@"+bob+">"))
		release()
		w.Await(general, says("For <@"+bob+">: Added"))
		w.Await(general, hasFile("-v2.md"))
		w.Until("the acknowledgement to go", func() bool { return len(w.Find(general, says("Noted"))) == 0 })
	})
}

func TestSlowRequestIsAcknowledgedAndCanBeStopped(t *testing.T) {
	converse(t, func(w *team) {
		closing := w.report(general)
		w.hold("route")
		w.Reply(bob, closing, mention+"Add a section on fish")
		w.Do(w.Click(bob, w.Await(general, says("Working on it")), view.Stop))
		w.Await(general, says("stopped, and the report is unchanged"))
	})
}

func TestDeleteRemovesEverythingButOnlyForTheRequester(t *testing.T) {
	converse(t, func(w *team) {
		closing := w.report(general)
		file := w.Await(general, hasFile(".md")).Files[0]
		w.share(bob, closing, sandbox.Strategy, "")
		w.Await(sandbox.Strategy, hasFile(".md"))
		w.Do(w.Click(bob, closing, view.Delete))
		w.Await(general, onlyFor(bob), says("Only the person who asked"))

		w.Do(w.Click(alice, closing, view.Delete))
		w.eventually("the run to be erased", func() bool {
			_, err := w.engine.Run(w.t.Context(), idOf(closing))
			return errors.Is(err, research.ErrNotFound)
		})
		w.wantCount(0, "messages", general, public)
		w.wantCount(0, "messages", sandbox.Strategy, public)
		if w.FileData(file.ID) != nil {
			w.t.Error("the file is still there")
		}
		w.Do(w.Click(alice, closing, view.Evidence))
		w.AwaitModal(alice, "has been deleted")
	})
}

func TestThumbsDownAsksForWordsAndActsOnThem(t *testing.T) {
	converse(t, func(w *team) {
		closing := w.report(general)
		w.Do(w.Click(alice, closing, view.Like))
		w.Await(general, onlyFor(alice), says("Thank you"))
		w.Do(w.Click(sandbox.Guest, closing, view.Dislike))
		w.AwaitModal(sandbox.Guest, "Only full members")
		w.Do(w.Click(bob, closing, view.Dislike))
		w.Do(w.Submit(bob, w.AwaitModal(bob, "wrong or missing"), "cut part 1"))
		w.Await(general, hasFile("-v2.md"))
	})
}

package bot

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"dossier/bot/sandbox"
	"dossier/bot/view"
	"dossier/research"
	"dossier/research/llm/llmtest"
	"dossier/research/source/sourcetest"
)

func TestCommandLeadsToAnOutlineThenACitedReport(t *testing.T) {
	converse(t, func(w *team) {
		outline := w.outline(alice, general, topic)
		w.wantText("the outline", outline.String(), "Sources: Web (Tavily)", "Estimate: ", "Revise", "Cancel")
		w.Await(general, has(view.Approve), says("Perspectives: "))
		w.Await(general, says("waiting for approval"))
		if n := len(w.model.Requests("write")); n > 0 {
			w.t.Errorf("%d sections were written before approval", n)
		}
		closing := w.approve(bob, outline)
		run := w.runOf(closing)

		var posted, planned []string
		for _, m := range w.Find(general, after(outline), has(view.Evidence))[:len(run.Report.Sections)] {
			posted = append(posted, m.Text)
		}
		for _, section := range run.Report.Sections {
			planned = append(planned, section.Title)
		}
		if len(planned) < 3 || !slices.Equal(posted, planned) {
			w.t.Errorf("sections were posted as %q, want %q", posted, planned)
		}
		answer := run.Report.Summary.Claims()[0].Text
		w.wantText("the closing message", closing.String(), answer, "Sources", "checked against sources", "Refresh", "Searches", "Delete")
		w.wantText("the file", w.markdown(closing), planned...)
		w.Await(general, hasFile(".html"))
		w.Await(general, says("The report is in the thread"), says(answer))
		w.Await(general, says("Approved by <@"+bob+">"))
		w.wantCount(0, "live buttons", general, func(m sandbox.Message) bool { return has(view.Approve)(m) || has(view.Stop)(m) })
		w.wantCount(0, "messages with previews", general, func(m sandbox.Message) bool { return m.Unfurls && len(m.Files) == 0 })
		w.wantEachOnce(general)
	})
}

func TestEvidenceShowsEveryClaimWithItsQuoteSourceAndDate(t *testing.T) {
	converse(t, func(w *team) {
		closing := w.report(general)
		run := w.runOf(closing)
		section := run.Report.Sections[0]
		w.Do(w.Click(carol, w.Await(general, has(view.Evidence), func(m sandbox.Message) bool { return m.Text == section.Title }), view.Evidence))
		modal := w.AwaitModal(carol, section.Title)
		claim := section.Claims()[0]
		_, source := run.Report.Sources.Find(claim.Quotes[0].Source)
		w.wantText("the modal", modal.String(), claim.Text, claim.Quotes[0].Text, source.Title, source.Date)
		w.wantText("its links", string(modal.Blocks.JSON), source.URL+"#:~:text=")

		w.Do(w.Click(bob, closing, view.Queries))
		w.wantText("the searches", w.AwaitModal(bob, "sent to public search").String(), w.web.Requests()[0].Query)

		// A card has the whole report's evidence, which takes several pages.
		w.share(alice, closing, sandbox.Strategy, "")
		w.Do(w.Click(alice, w.Await(sandbox.Strategy, has(view.Evidence)), view.Evidence))
		w.Do(w.Act(alice, w.AwaitModal(alice, "Page 1 of"), view.Next))
		second := w.AwaitModal(alice, "Page 2 of")
		w.wantText("page 2", second.String(), run.Report.Claims()[10].Text)
		w.Do(w.Act(alice, second, view.Previous))
		w.AwaitModal(alice, "Page 1 of")
	})
}

func TestFeedbackAccumulatesAndShowsWhatChangedForWhom(t *testing.T) {
	converse(t, func(w *team) {
		first := w.outline(alice, general, topic)
		before := w.runOf(first).Outline().Sections
		w.Reply(alice, first, "Add pricing")
		second := w.Await(general, says("Version 2"), has(view.Approve))
		w.wantText("version 2", second.String(), "(new)")
		w.Do(w.Click(bob, second, view.Revise))
		w.Do(w.Submit(bob, w.AwaitModal(bob, "What should change"), "drop "+before[0].Title))
		third := w.Await(general, says("Version 3"), has(view.Approve))

		w.wantText("version 3", third.String(), "<@"+alice+">: Add pricing", "<@"+bob+">: drop", "Removed: "+before[0].Title, before[1].Title, before[1].Description)
		w.wantText("version 3", strings.ToLower(w.runOf(third).Outline().Sections[len(before)-1].Title), "pricing")
		w.Until("older outlines to lose their buttons", func() bool { return len(w.Find(general, has(view.Approve))) == 1 })

		w.Do(w.Click(alice, first, view.Approve))
		w.Await(general, onlyFor(alice), says("newer outline"))
		if status := w.runOf(third).Status; status != research.Reviewing {
			w.t.Errorf("a stale click left the run %s", status)
		}
	})
}

func TestOnlyBareApprovalStartsTheRun(t *testing.T) {
	converse(t, func(w *team) {
		outline := w.outline(alice, general, quickTopic)
		w.Reply(alice, outline, "ok but cut part 2")
		w.Await(general, says("Version 2"), has(view.Approve))
		w.Do(w.said(sandbox.Post{User: bob, Channel: general, Thread: outline.Thread, Text: "nothing on Norway yet", Broadcast: true}))
		w.Await(general, says("Version 3"), has(view.Approve))
		w.Reply(bob, outline, "LGTM")
		w.finished(outline)
		w.Do(w.Click(alice, outline, view.Cancel))
		w.Await(general, onlyFor(alice), says("already approved"))
	})
}

func (w *team) said(post sandbox.Post) *sandbox.Delivery {
	_, delivery := w.Say(post)
	return delivery
}

func TestRepliesDuringReplanningAreKeptAndEarlyApprovalIsExplained(t *testing.T) {
	converse(t, func(w *team) {
		outline := w.outline(alice, general, quickTopic)
		release := w.hold("plan")
		w.Reply(alice, outline, "Add pricing")
		w.Reply(bob, outline, "Add jobs")
		w.Reply(bob, outline, "approve")
		w.Await(general, onlyFor(bob), says("still being made"))
		release()
		w.Await(general, has(view.Approve), says("Add pricing"), says("Add jobs"))
		if run := w.runOf(outline); !run.Approved.IsZero() {
			w.t.Error("an approval that came before the outline counted")
		}
	})
}

func TestCancelEndsTheRunAndALateApprovalIsExplained(t *testing.T) {
	converse(t, func(w *team) {
		outline := w.outline(alice, general, quickTopic)
		w.Do(w.Click(bob, outline, view.Cancel))
		w.Await(general, under(w.rootOf(outline)), says("Cancelled by <@"+bob+">"))
		w.Do(w.Click(alice, outline, view.Approve))
		w.Await(general, onlyFor(alice), says("was cancelled"))
		w.wantCount(0, "outlines on offer", general, has(view.Approve))
	})
}

func TestStopOffersWhatIsChecked(t *testing.T) {
	converse(t, func(w *team) {
		outline := w.outline(alice, general, quickTopic)
		w.hold("review")
		w.Do(w.Click(alice, outline, view.Approve))
		section := w.Await(general, has(view.Evidence))
		root := w.rootOf(outline)
		w.Do(w.Click(bob, root, view.Stop))
		w.Await(general, under(root), says("Stopped by <@"+bob+">"), says("checked against their sources"))
		w.wantText("the file", w.markdown(outline), section.Text, "unfinished")
		w.Do(w.Click(bob, root, view.Stop))
		w.Await(general, onlyFor(bob), says("Nothing is running"))
	})
}

func TestRetryGoesOnFromWhereTheRunFailed(t *testing.T) {
	converse(t, func(w *team) {
		outline := w.outline(alice, general, quickTopic)
		w.model.Hook(func(r llmtest.Request) (fault llmtest.Fault) {
			if r.Task == "write" {
				fault.Status, fault.Message = http.StatusUnauthorized, "bad key"
			}
			return fault
		})
		w.Do(w.Click(alice, outline, view.Approve))
		failure := w.Await(general, has(view.Retry), says("OPENAI_API_KEY"))
		w.model.Hook(nil)
		plans := len(w.model.Requests("plan"))
		w.Do(w.Click(alice, failure, view.Retry))
		w.finished(outline)
		w.wantCount(0, "failure notices", general, has(view.Retry))
		if len(w.model.Requests("plan")) != plans {
			w.t.Error("Retry paid for the outline again")
		}
	})
}

func TestQueuedRunShowsItsPlace(t *testing.T) {
	converse(t, func(w *team) {
		release := w.hold("plan")
		w.Do(w.Command(alice, general, quickTopic))
		w.eventually("the first run to take the only slot", func() bool { return len(w.model.Requests("plan")) > 0 })
		w.Do(w.Command(bob, sandbox.Strategy, quickTopic))
		w.Await(sandbox.Strategy, says("queue: number 1"))
		release()
		w.Await(sandbox.Strategy, has(view.Approve))
	}, func(w *team) { w.caps.Runs = 1 })
}

func TestJapaneseTopicGetsAJapaneseThread(t *testing.T) {
	converse(t, func(w *team) {
		outline := w.outline(alice, general, "－－quick　"+sourcetest.JapaneseTopic)
		w.wantText("the outline", outline.String(), "承認", "修正", "キャンセル", "目安")
		w.Reply(alice, outline, "承認")
		closing := w.finished(outline)
		w.wantText("the closing message", closing.String(), "出典", "共有", "根拠")
		w.wantNoText("the thread", w.Transcript(general), "Evidence", "Sources", "Outline", "Asked by", "%!")
	})
}

func TestTextFromPeopleAndPagesPingsNobody(t *testing.T) {
	converse(t, func(w *team) {
		const title = "R&D <5% <!channel>"
		for _, page := range w.web.Pages() {
			page.Title = title
			w.web.Put(page)
		}
		closing := w.approve(alice, w.outline(alice, general, quickTopic+" a &lt; b <!here> <@"+carol+"|carol> &lt;!everyone&gt;"))
		w.wantText("the root", w.rootOf(closing).String(), "tidal power a < b @here @carol <!everyone>")
		w.wantText("the sources", closing.String(), title)
		for _, m := range w.Find(general) {
			w.wantNoText("a notification", m.Text, "<")
			for _, node := range m.Blocks.All() {
				if node.Type == "mrkdwn" || node.Type == "broadcast" || node.UserID == carol || node.URL != "" && !strings.HasPrefix(node.URL, w.web.URL) {
					w.t.Errorf("live markup in %s", m.Blocks.JSON)
				}
			}
		}
	})
}

func TestCommandMistakesAndHelpAreToldPrivately(t *testing.T) {
	converse(t, func(w *team) {
		for typed, want := range map[string]string{
			"":                           "/research topic",
			"ヘルプ":                        "使い方",
			"--fast tides":               "I do not know the flag --fast",
			"--deep":                     "There is no topic",
			"--depth huge tides":         "is not a depth",
			strings.Repeat("long ", 500): "limit of 2000 characters",
		} {
			w.Do(w.Command(alice, general, typed))
			w.Await(general, onlyFor(alice), says(want))
		}
		w.wantCount(0, "public messages", general, public)

		request := w.runOf(w.outline(alice, general, "—deep list of tidal power stations")).Request
		if request.Depth != research.Deep || request.Topic != "list of tidal power stations" {
			w.t.Errorf("an autocorrected flag gave %+v", request)
		}
	})
}

package bot

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"dossier/bot/sandbox"
	"dossier/bot/view"
	"dossier/research"
	"dossier/store"
)

var writes = []string{"chat.postMessage", "chat.update", "files.getUploadURLExternal", "upload", "files.completeUploadExternal"}

// wantWholeReport checks that a thread ends up with every part of its report, once.
func (w *team) wantWholeReport(in sandbox.Message) {
	w.t.Helper()
	closing := w.finished(in)
	w.Await(general, says("The report is in the thread"))
	w.wantCount(len(w.runOf(closing).Report.All()), "sections", general, has(view.Evidence))
	w.wantCount(1, "uploads", general, hasFile(".md"))
	w.wantEachOnce(general)
}

func TestRedeliveryDoublesNothing(t *testing.T) {
	converse(t, func(w *team) {
		w.Do(w.Do(w.Command(alice, general, quickTopic)).Again())
		first := w.Await(general, has(view.Approve))
		w.Do(w.Do(w.said(sandbox.Post{User: bob, Channel: general, Thread: first.Thread, Text: mention + "Add pricing"})).Again())
		second := w.Await(general, says("Version 2"), has(view.Approve))
		w.Do(w.Do(w.Click(alice, second, view.Approve)).Again())
		w.Do(w.Click(alice, second, view.Approve))
		w.wantWholeReport(second)
		if run := w.runOf(second); len(run.Outlines) != 2 {
			w.t.Errorf("%d outlines, want 2", len(run.Outlines))
		}
		w.wantCount(1, "roots", general, says("Asked by"))
	})
}

func TestLostRepliesDoubleNothing(t *testing.T) {
	converse(t, func(w *team) {
		var seen sync.Map
		w.Hook(func(call sandbox.Call) sandbox.Fault {
			_, repeated := seen.LoadOrStore(call.Method+call.Params.Get("metadata"), true)
			return sandbox.Fault{LoseReply: !repeated && slices.Contains(writes, call.Method)}
		})
		w.Do(w.Command(alice, general, quickTopic+" --yes"))
		w.wantWholeReport(w.Await(general, says("Asked by")))
	})
}

func TestRateLimitsAreObeyed(t *testing.T) {
	converse(t, func(w *team) {
		var seen sync.Map
		w.Hook(func(call sandbox.Call) (fault sandbox.Fault) {
			if _, repeated := seen.LoadOrStore(call.Method, true); !repeated && (strings.HasPrefix(call.Method, "chat.") || call.Method == "files.completeUploadExternal") {
				fault.RetryAfter = time.Second
			}
			return fault
		})
		w.wantWholeReport(w.report(general))
		for _, method := range []string{"chat.postMessage", "chat.update", "files.completeUploadExternal"} {
			if calls := w.Calls(method); len(calls) < 2 || calls[1].At.Sub(calls[0].At) < time.Second {
				w.t.Errorf("%s was not repeated, or not after Retry-After", method)
			}
		}
		if posts := w.Calls("chat.postMessage"); posts[0].Params.Get("text") != posts[1].Params.Get("text") {
			w.t.Error("the refused post came back with other text")
		}
	})
}

// Each subtest kills the bot in the worst instant: Slack has carried out a write, and the bot has not heard so.
func TestCrashAtAnyWriteDoublesNothing(t *testing.T) {
	t.Parallel()
	for _, at := range []struct {
		method string
		call   int32
	}{{writes[0], 1}, {writes[0], 2}, {writes[0], 4}, {writes[1], 1}, {writes[2], 2}, {writes[3], 1}, {writes[4], 1}} {
		t.Run(fmt.Sprint(at.method, at.call), func(t *testing.T) {
			converse(t, func(w *team) {
				var calls atomic.Int32
				doomed, crashed := w.replica, make(chan struct{})
				w.Hook(func(call sandbox.Call) sandbox.Fault {
					if call.Method != at.method || calls.Add(1) != at.call {
						return sandbox.Fault{}
					}
					return sandbox.Fault{LoseReply: true, After: func() { doomed.flaky.cutOff(); close(crashed) }}
				})
				w.Do(w.Command(alice, general, quickTopic+" --yes"))
				<-crashed
				w.away()
				w.boot()
				w.wantWholeReport(w.Await(general, says("Asked by")))
			})
		})
	}
}

func TestPostOfAWorkerThatWasPausedIsDeleted(t *testing.T) {
	converse(t, func(w *team) {
		var posts atomic.Int32
		paused, stuck, wake := w.replica, make(chan struct{}), make(chan struct{})
		w.Hook(func(call sandbox.Call) sandbox.Fault {
			if call.Method == "chat.postMessage" && posts.Add(1) == 2 {
				paused.flaky.cutOff()
				close(stuck)
				<-wake
			}
			return sandbox.Fault{}
		})
		w.Do(w.Command(alice, general, quickTopic))
		<-stuck
		w.boot()
		outline := w.Await(general, has(view.Approve))
		paused.flaky.outage.Store(false)
		close(wake)
		w.Until("the copy to be deleted", func() bool { return len(w.Calls("chat.delete")) > 0 && len(w.Find(general, has(view.Approve))) == 1 })
		if kept := w.Await(general, has(view.Approve)); kept.TS != outline.TS {
			w.t.Error("the new owner's post was deleted, not the copy")
		}
	})
}

func TestRepliesTypedWhileAwayArePickedUp(t *testing.T) {
	converse(t, func(w *team) {
		outline := w.outline(alice, general, quickTopic)
		w.away()
		for range 16 { // more than one page of replies
			w.Say(sandbox.Post{User: sandbox.Guest, Channel: general, Thread: outline.Thread, Text: "Hello?", Unheard: true})
		}
		w.Say(sandbox.Post{User: bob, Channel: general, Thread: outline.Thread, Text: "Add pricing", Unheard: true})
		w.boot()
		closing := w.approve(alice, w.Await(general, says("Version 2"), has(view.Approve)))

		w.Say(sandbox.Post{User: bob, Channel: general, Thread: outline.Thread, Text: "Lunch?", Unheard: true})
		w.Say(sandbox.Post{User: bob, Channel: general, Thread: outline.Thread, Text: mention + "cut part 1", Unheard: true})
		w.Disconnect()
		w.Await(general, hasFile("-v2.md"))
		w.wantNoText("the store", w.inbox(idOf(closing)), "Lunch")
		if run := w.runOf(closing); len(run.Feedback) != 1 || len(run.Exchanges) != 1 {
			w.t.Errorf("feedback %v and exchanges %v, want one of each", run.Feedback, run.Exchanges)
		}
	})
}

func TestPeopleAreToldWhenTheStoreIsDown(t *testing.T) {
	converse(t, func(w *team) {
		outline := w.outline(alice, general, quickTopic)
		w.Do(w.Click(alice, outline, view.Revise))
		modal := w.AwaitModal(alice, "What should change")
		w.flaky.outage.Store(true)

		const down = "could not be saved"
		w.Do(w.Command(bob, general, topic))
		w.Await(general, onlyFor(bob), says(down))
		w.Do(w.Click(carol, outline, view.Approve))
		w.Await(general, onlyFor(carol), says(down))
		w.Do(w.Submit(alice, modal, "Add jobs"))
		modal, _ = w.Modal(alice)
		w.wantText("the modal's error", modal.Errors[view.TextField], down)

		w.Say(sandbox.Post{User: bob, Channel: general, Thread: outline.Thread, Text: "Add pricing"})
		w.Until("the reply to be looked for", func() bool { return len(w.Calls("conversations.replies")) > 0 })
		w.flaky.outage.Store(false)
		w.Await(general, has(view.Approve), says("Add pricing"))
	})
}

func TestWhatAPersonDeletedIsNotPostedAgain(t *testing.T) {
	converse(t, func(w *team) {
		closing := w.report(general)
		section := w.Find(general, has(view.Evidence))[1]
		w.Delete(section)
		w.Reply(alice, closing, mention+"make part 2 shorter")
		w.Await(general, hasFile("-v2.md"))
		w.Reply(alice, closing, mention+"cut part 1")
		w.Await(general, hasFile("-v3.md"))
		w.wantCount(0, "the deleted section", general, func(m sandbox.Message) bool { return m.Text == section.Text })
	})
}

func TestRunWhoseThreadIsDeletedStops(t *testing.T) {
	converse(t, func(w *team) {
		release := w.hold("plan")
		w.Do(w.Command(alice, general, quickTopic))
		root := w.Await(general, has(view.Stop))
		w.Delete(root)
		release()
		w.eventually("the run to end", func() bool { return w.runOf(root).Status == research.Cancelled })
		w.Until("the channel to be empty", func() bool { return len(w.Find(general, public)) == 0 })
	})
}

func TestForbiddenUploadIsExplained(t *testing.T) {
	converse(t, func(w *team) {
		w.Hook(func(call sandbox.Call) (fault sandbox.Fault) {
			if call.Method == "files.getUploadURLExternal" {
				fault.Error = "file_uploads_disabled"
			}
			return fault
		})
		w.Do(w.Command(alice, general, quickTopic+" --yes"))
		w.Await(general, says("does not let me attach"), after(w.Await(general, has(view.Share))))
	})
}

func TestAcknowledgementNeverWaitsLongForTheStore(t *testing.T) {
	t.Parallel()
	for _, down := range []bool{false, true} {
		t.Run(fmt.Sprint("down=", down), func(t *testing.T) {
			t.Parallel()
			w := newTeam(t, store.Config{DataDir: t.TempDir()})
			w.flaky.stall.Lock()
			err := w.Command(alice, general, quickTopic).Wait()
			w.flaky.outage.Store(down)
			w.flaky.stall.Unlock()
			must(t, err)
			if down {
				w.Await(general, onlyFor(alice), says("could not be saved"))
			} else {
				w.Await(general, has(view.Approve))
				w.wantCount(0, "notices", general, onlyFor(alice))
			}
		})
	}
}

func TestAcknowledgementNeverWaitsForSlack(t *testing.T) {
	converse(t, func(w *team) {
		outline := w.outline(alice, general, quickTopic)
		answer := make(chan struct{})
		w.Hook(func(call sandbox.Call) sandbox.Fault {
			if call.Method != "views.open" {
				<-answer
			}
			return sandbox.Fault{}
		})
		w.Do(w.Command(bob, general, "list"))
		w.Do(w.Command(bob, sandbox.Strategy, quickTopic))
		w.Do(w.Click(carol, outline, view.Revise))
		w.AwaitModal(carol, "⏳")
		close(answer)
		w.AwaitModal(carol, "What should change")
	})
}

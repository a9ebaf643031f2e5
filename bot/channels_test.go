package bot

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"dossier/bot/sandbox"
	"dossier/bot/view"
	"dossier/research"
	"dossier/store"
)

// posted returns a message of Bob's from some time ago.
func posted(channel string, at time.Time, text string) sandbox.Message {
	return sandbox.Message{Type: "message", Channel: channel, User: bob, Text: text, TS: fmt.Sprintf("%d.000100", at.Unix())}
}

// asked has Alice ask a question, and returns the answer.
func (w *team) asked(channel, question string) sandbox.Message {
	w.t.Helper()
	said, delivery := w.Say(sandbox.Post{User: alice, Channel: channel, Text: mention + question})
	w.Do(delivery)
	return w.Await(channel, under(said), has(view.Evidence))
}

func TestAQuestionOverTenThousandMessagesStaysWithinTheRateLimits(t *testing.T) {
	t.Parallel()
	w := newTeam(t, store.Config{DataDir: t.TempDir()})
	const decision = "We decide on pricing of 41 crowns a seat."
	start := time.Now().AddDate(0, 0, -20)
	messages := []sandbox.Message{posted(sandbox.Strategy, start.AddDate(0, 0, -60), "We decide on pricing of 12 crowns a seat.")}
	var decided sandbox.Message
	for i := range 10_000 {
		at := start.Add(time.Duration(i) * time.Minute)
		m := posted(sandbox.Strategy, at, fmt.Sprintf("Chatter number %d is about lunch.", i))
		if i%50 != 0 {
			messages = append(messages, m)
			continue
		}
		reply := posted(sandbox.Strategy, at.Add(time.Second), "More chatter.")
		m.Thread = m.TS
		m.Replies = 1
		reply.Thread = m.TS
		if i == 100 { // It is among the oldest of 200 threads, so only its root's words can have it read.
			m.Text = "A thread on pricing."
			reply.Text = decision
			decided = reply
		}
		messages = append(messages, m, reply)
	}
	w.Restore(messages)

	answer := w.asked(sandbox.DM(alice), "--since 30d What did we decide on pricing in <#"+sandbox.Strategy+">?")
	w.wantText("the answer", answer.String(), "41 crowns", "Read only part of #strategy (40 of 200 threads)")
	w.wantNoText("the answer", answer.String(), "12 crowns")
	permalink := "/archives/" + sandbox.Strategy + "/p" + strings.Replace(decided.TS, ".", "", 1)
	w.wantText("the answer's links", string(answer.Blocks.JSON), permalink)
	w.Do(w.Click(alice, answer, view.Evidence))
	day := start.Add(100 * time.Minute).UTC().Format(time.DateOnly)
	w.wantText("the evidence", w.AwaitModal(alice, decision).String(), "Bob in #strategy", day)
	for _, method := range []string{"conversations.history", "conversations.replies"} {
		if calls := len(w.Calls(method)); calls > 45 {
			t.Errorf("%s was called %d times, and Slack allows 50 a minute", method, calls)
		}
	}

	w.eventually("the messages that are not cited to be forgotten", func() bool {
		facts, err := w.bot.config.Store.Facts(t.Context(), idOf(answer))
		return err == nil && !strings.Contains(fmt.Sprintf("%s", facts), "Chatter")
	})
}

func TestAChannelThatSlackCutsShortIsUsedAsFarAsItWasRead(t *testing.T) {
	t.Parallel()
	w := newTeam(t, store.Config{DataDir: t.TempDir()})
	var messages []sandbox.Message
	for i := range 1200 {
		messages = append(messages, posted(sandbox.Strategy, time.Now().Add(time.Duration(i-2000)*time.Second), fmt.Sprint("Chatter ", i)))
	}
	messages[1100].Text = "We decide on pricing of 41 crowns a seat."
	w.Restore(messages)
	w.Hook(func(call sandbox.Call) (fault sandbox.Fault) {
		if call.Method == "conversations.history" && call.Params.Get("cursor") != "" {
			fault.Error = "internal_error"
		}
		return fault
	})
	answer := w.asked(sandbox.DM(alice), "What did we decide on pricing in #strategy?")
	w.wantText("the answer", answer.String(), "41 crowns", "Read only part of #strategy (the newest 999 messages, back to 20")

	run := w.runOf(answer)
	clearance, err := w.bot.Clear(t.Context(), run)
	must(t, err)
	cited := run.Answer.Sources[0]
	if doc, err := clearance.Channels[0].Reread(t.Context(), cited); err != nil || doc.Text() != messages[1100].Text {
		t.Errorf("Reread = %+v, %v", doc, err)
	}
	w.Delete(messages[1100])
	if _, err := clearance.Channels[0].Reread(t.Context(), cited); !errors.Is(err, research.ErrGone) {
		t.Errorf("of a deleted message, Reread = %v", err)
	}
}

func TestOnlyWhatSlackLinkedIsMissedAsAChannel(t *testing.T) {
	w := talk(t)
	answer := w.asked(general, "Who designed the Kestrel Sound barrage? #tidalpower #leadership <#"+sandbox.Unjoined+"|random>").String()
	w.wantText("the answer", answer, "#random")
	w.wantNoText("the answer", answer, "#tidalpower", "#leadership")
}

// Package sandboxtest lets a test wait for things in a [sandbox.Slack], and fail with the conversation so far.
package sandboxtest

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"dossier/bot/sandbox"
)

// A Workspace is a local Slack that lasts as long as a test.
type Workspace struct {
	*sandbox.Slack
	// Patience bounds each wait. It is long, since only a failing test uses it up.
	Patience time.Duration
	t        testing.TB
}

// New starts a workspace. The test fails if Slack refuses any call as malformed.
func New(t testing.TB) *Workspace {
	t.Helper()
	slack, err := sandbox.Listen("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	malformed := []string{
		"invalid_blocks", "invalid_arguments", "invalid_metadata", "msg_too_long", "msg_blocks_too_long",
		"block_mismatch", "no_text", "view_too_large", "unknown_method",
	}
	t.Cleanup(func() {
		slack.Close()
		for _, call := range slack.Calls() {
			if !call.Injected && slices.ContainsFunc(malformed, func(code string) bool { return strings.HasPrefix(call.Error, code) }) {
				t.Errorf("Slack refused %s: %s", call.Method, call.Error)
			}
		}
	})
	const patience = 2 * time.Minute
	slack.AckTimeout = patience // A busy machine must not look like a bot that waits for something.
	return &Workspace{Slack: slack, Patience: patience, t: t}
}

// Do waits until the bot has acknowledged a delivery, and returns it.
func (w *Workspace) Do(d *sandbox.Delivery) *sandbox.Delivery {
	w.t.Helper()
	if err := d.Wait(); err != nil {
		w.t.Fatal(err)
	}
	return d
}

// Reply has a person answer in the thread of m.
func (w *Workspace) Reply(user string, m sandbox.Message, text string, files ...sandbox.Upload) sandbox.Message {
	w.t.Helper()
	said, d := w.Say(sandbox.Post{User: user, Channel: m.Channel, Thread: m.TS, Text: text, Files: files})
	w.Do(d)
	return said
}

// Until waits for a condition, which is tried again whenever the workspace changes.
func (w *Workspace) Until(what string, done func() bool) {
	w.t.Helper()
	w.until(done, func() string { return what })
}

func (w *Workspace) until(done func() bool, what func() string) {
	w.t.Helper()
	ctx, cancel := context.WithTimeout(w.t.Context(), w.Patience)
	defer cancel()
	if w.Wait(ctx, done) == nil {
		return
	}
	for _, call := range w.Calls() {
		if call.Error != "" {
			w.t.Logf("refused %s: %s", call.Method, call.Error)
		}
	}
	w.t.Fatalf("gave up waiting for %s", what())
}

// Connected waits until the bot has at least n sockets open.
func (w *Workspace) Connected(n int) {
	w.t.Helper()
	w.Until("the bot to connect", func() bool { return w.Connections() >= n })
}

// A Match picks out messages.
type Match func(sandbox.Message) bool

// Says matches a message whose words include text.
func Says(text string) Match {
	return func(m sandbox.Message) bool { return strings.Contains(m.String(), text) }
}

// Has matches a message with a button.
func Has(actionID string) Match {
	return func(m sandbox.Message) bool { return m.Blocks.Action(actionID) != nil }
}

// HasFile matches a message with a file whose name ends in suffix.
func HasFile(suffix string) Match {
	return func(m sandbox.Message) bool {
		return slices.ContainsFunc(m.Files, func(f sandbox.File) bool { return strings.HasSuffix(f.Name, suffix) })
	}
}

// OnlyFor matches a person's ephemeral messages.
func OnlyFor(user string) Match { return func(m sandbox.Message) bool { return m.OnlyFor == user } }

// After matches messages that were posted after m.
func After(m sandbox.Message) Match {
	return func(other sandbox.Message) bool { return other.TS > m.TS }
}

// Under matches the replies to a root.
func Under(root sandbox.Message) Match {
	return func(m sandbox.Message) bool { return m.Thread == root.TS && m.TS != root.TS }
}

// Find returns the bot's messages in a channel that satisfy every match, oldest first.
func (w *Workspace) Find(channel string, matches ...Match) []sandbox.Message {
	return slices.DeleteFunc(w.Messages(channel), func(m sandbox.Message) bool {
		return m.User != sandbox.BotUser || slices.ContainsFunc(matches, func(match Match) bool { return !match(m) })
	})
}

// Await waits until Find has a message, and returns the newest.
func (w *Workspace) Await(channel string, matches ...Match) sandbox.Message {
	w.t.Helper()
	var found []sandbox.Message
	w.until(func() bool {
		found = w.Find(channel, matches...)
		return len(found) > 0
	}, func() string { return "a message in:\n" + w.Transcript(channel) })
	return found[len(found)-1]
}

// AwaitModal waits until a person sees a modal whose words include text.
func (w *Workspace) AwaitModal(user, text string) sandbox.View {
	w.t.Helper()
	return w.awaitView(w.Modal, user, text)
}

// AwaitHome waits until the words on a person's Home tab include text.
func (w *Workspace) AwaitHome(user, text string) sandbox.View {
	w.t.Helper()
	return w.awaitView(w.Home, user, text)
}

func (w *Workspace) awaitView(get func(user string) (sandbox.View, bool), user, text string) (v sandbox.View) {
	w.t.Helper()
	w.until(func() (ok bool) {
		v, ok = get(user)
		return ok && strings.Contains(v.String(), text)
	}, func() string { return fmt.Sprintf("%q in the view:\n%s", text, v) })
	return v
}

// Transcript returns a channel as text, for a failing test to show.
func (w *Workspace) Transcript(channel string) string {
	var b strings.Builder
	for _, m := range w.Messages(channel) {
		fmt.Fprintf(&b, "--- %s by %s, thread %q, only for %q\n%s\n", m.TS, m.User, m.Thread, m.OnlyFor, m)
	}
	return b.String()
}

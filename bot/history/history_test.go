package history

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"

	"dossier/bot/api"
	"dossier/bot/sandbox"
	"dossier/research"
	"dossier/research/evidence"
)

// workspaceWith returns a Slack whose strategy channel has these messages.
func workspaceWith(t *testing.T, bytes int64, messages ...sandbox.Message) Workspace {
	t.Helper()
	slack, err := sandbox.Listen("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { slack.Close() })
	slack.Restore(messages)
	client := api.New(slack.BotToken, slack.AppToken, slack.APIURL)
	t.Cleanup(client.Close)
	return Workspace{
		Slack: client, Memory: NewMemory(bytes),
		Words:     func(m api.Message) string { return m.Text },
		NameOf:    func(_ context.Context, user string) string { return user },
		Permalink: func(_, ts string) string { return "https://example.com/" + ts },
	}
}

func posted(ago time.Duration, text string) sandbox.Message {
	ts := fmt.Sprintf("%d.000100", time.Now().Add(-ago).Unix())
	return sandbox.Message{Type: "message", Channel: sandbox.Strategy, User: "U1", Text: text, TS: ts}
}

func thread(root sandbox.Message, replies ...sandbox.Message) []sandbox.Message {
	root.Replies = len(replies)
	root.LatestReply = replies[len(replies)-1].TS
	messages := append([]sandbox.Message{root}, replies...)
	for i := range messages {
		messages[i].Thread = root.TS
	}
	return messages
}

func searched(t *testing.T, w Workspace, period Period) (*Channel, research.Results) {
	t.Helper()
	c := &Channel{Workspace: w, ID: sandbox.Strategy, Name: "#strategy", Period: period, Among: 1}
	found, err := c.Search(t.Context(), research.Query{Text: "pricing", Limit: 1000})
	if err != nil {
		t.Fatal(err)
	}
	return c, found
}

func TestAReplyInThePeriodIsReadAlthoughItsThreadIsOlder(t *testing.T) {
	const day = 24 * time.Hour
	w := workspaceWith(t, 1<<20, slices.Concat(
		thread(posted(90*day, "What of the logo?"), posted(89*day, "Blue.")),
		thread(posted(60*day, "What of pricing?"), posted(59*day, "Perhaps 12 crowns."), posted(2*day, "Settled: 41 crowns.")),
	)...)
	_, found := searched(t, w, Period{From: time.Now().Add(-7 * day)})
	got := lo.Map(found.Passages, func(p evidence.Passage, _ int) string { return strings.Join(p.Headings, "") + " " + p.Text })
	if want := []string{"Re: What of pricing? Settled: 41 crowns."}; !slices.Equal(got, want) || len(found.Gaps) > 0 {
		t.Errorf("it found %q with the gaps %v, want %q", got, found.Gaps, want)
	}
}

func TestChannelsShareOneCapOnMemory(t *testing.T) {
	messages := lo.Times(100, func(i int) sandbox.Message {
		return posted(time.Duration(100-i)*time.Minute, fmt.Sprint("Note on pricing number ", i))
	})
	w := workspaceWith(t, 100_000, messages...)
	first, found := searched(t, w, Period{})
	kept := len(found.Passages)
	if kept == 0 || kept == len(messages) || !strings.Contains(fmt.Sprint(found.Gaps), fmt.Sprintf("the newest %d messages", kept)) {
		t.Fatalf("one channel kept %d messages, with the gaps %v", kept, found.Gaps)
	}
	for range 5 {
		_, found = searched(t, w, Period{})
	}
	if len(found.Passages) > 0 || !strings.Contains(fmt.Sprint(found.Gaps), "too many channels") {
		t.Errorf("with the memory full, it read %d messages, with the gaps %v", len(found.Passages), found.Gaps)
	}
	first.forget()
	if _, found = searched(t, w, Period{}); len(found.Passages) != kept {
		t.Errorf("with one channel forgotten, it read %d messages, want %d", len(found.Passages), kept)
	}
}

package api

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"
)

// A Span is a stretch of a channel's own messages, or of one thread's. Its ends are included, and a zero one is open.
type Span struct {
	Channel, Thread string
	From, To        time.Time
	Cursor          string
}

// Page returns as many of a span's messages as one call gives, and the cursor of the rest.
// A channel's come newest first, and a thread's oldest first, after its root.
func (c *Client) Page(ctx context.Context, s Span) (messages []Message, next string, err error) {
	return c.readPage(ctx, s.Channel, s.Thread, url.Values{
		"cursor": {s.Cursor}, "limit": {"999"}, "oldest": {timestampOf(s.From)}, "latest": {timestampOf(s.To)}, "inclusive": {"1"},
	})
}

func (c *Client) readPage(ctx context.Context, channel, thread string, form url.Values) (messages []Message, next string, err error) {
	method := "conversations.replies"
	if thread == "" {
		method = "conversations.history"
	}
	form.Set("channel", channel)
	form.Set("ts", thread)
	reply, err := c.call(ctx, method, method, form)
	return reply.Messages, reply.ResponseMetadata.Cursor, err
}

// Messages returns a thread's messages, or with no thread the channel's own, oldest first. oldest is a timestamp, or "".
func (c *Client) Messages(ctx context.Context, channel, thread, oldest string) ([]Message, error) {
	all, err := AllPages(func(cursor string) ([]Message, string, error) {
		return c.readPage(ctx, channel, thread, url.Values{
			"oldest": {oldest}, "cursor": {cursor}, "limit": {"200"}, "include_all_metadata": {"1"},
		})
	})
	for i := range all {
		all[i].Channel = channel
	}
	// Every page of a thread may begin with its root.
	slices.SortFunc(all, func(a, b Message) int { return strings.Compare(a.TS, b.TS) })
	return slices.CompactFunc(all, func(a, b Message) bool { return a.TS == b.TS }), err
}

// AllPages follows a method's cursor to the end.
func AllPages[T any](page func(cursor string) (items []T, next string, err error)) (all []T, err error) {
	cursor := ""
	for {
		items, next, err := page(cursor)
		all = append(all, items...)
		if err != nil || next == "" {
			return all, err
		}
		cursor = next
	}
}

func timestampOf(t time.Time) string {
	if t.Unix() <= 0 {
		return ""
	}
	return fmt.Sprintf("%d.%06d", t.Unix(), t.Nanosecond()/1000)
}

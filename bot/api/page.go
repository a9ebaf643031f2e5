package api

import (
	"context"
	"fmt"
	"net/url"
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
	method := "conversations.replies"
	if s.Thread == "" {
		method = "conversations.history"
	}
	reply, err := c.call(ctx, method, method, url.Values{
		"channel": {s.Channel}, "ts": {s.Thread}, "cursor": {s.Cursor}, "limit": {"999"},
		"oldest": {timestampOf(s.From)}, "latest": {timestampOf(s.To)}, "inclusive": {"1"},
	})
	return reply.Messages, reply.ResponseMetadata.Cursor, err
}

func timestampOf(t time.Time) string {
	if t.Unix() <= 0 {
		return ""
	}
	return fmt.Sprintf("%d.%06d", t.Unix(), t.Nanosecond()/1000)
}

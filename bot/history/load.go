package history

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"dossier/bot/api"
	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/phrase"
)

// Slack allows 50 calls a minute to each of the two methods. One request's channels share these, which leaves the bot some of its own.
const (
	mostPages   = 20 // of up to 999 messages
	mostThreads = 40
	// earlierPages are read of the time before the period, for threads that began then and went on.
	earlierPages = 4
	// loadTime ends the waiting on rate limits. What has been read by then is used.
	loadTime = 40 * time.Second
)

var (
	newestMessages = phrase.Text{En: "the newest %d messages, back to %s", Ja: "%[2]s までの新しいメッセージ %[1]d 件"}
	someThreads    = phrase.Text{En: "%d of %d threads", Ja: "スレッド %[2]d 件中 %[1]d 件"}
)

// contents are the messages that were read of a channel. They never change.
type contents struct {
	// passages are newest last, each thread after its root. Their sources have no Title yet.
	passages []evidence.Passage
	index    *evidence.Index
	authors  map[string]string // user IDs, by the source's URL
	gaps     []research.Gap
}

// load reads the period's messages, newest first, and then the threads that bear most on the request.
func (c *Channel) load(ctx context.Context) *contents {
	ctx, cancel := context.WithTimeout(ctx, loadTime)
	defer cancel()
	messages, err := c.pages(ctx, api.Span{From: c.Period.From, To: c.Period.To}, mostPages/c.Among, nil)
	if len(messages) == 0 && err != nil {
		why := lo.Ternary(errors.Is(err, errNoRoom), "too many channels are being read just now", "Slack did not hand it over")
		return &contents{index: evidence.NewIndex(nil), gaps: []research.Gap{{Kind: research.GapProvider, Subject: c.Name, Detail: why}}}
	}
	all := slices.Concat(messages, c.earlierRoots(ctx))
	roots := lo.Filter(all, func(m api.Message, _ int) bool { return m.ReplyCount > 0 && c.Workspace.Words(m) != "" })
	threads, whole := c.threads(ctx, roots)

	read := &contents{authors: map[string]string{}}
	for _, root := range slices.Backward(all) {
		for _, m := range append([]api.Message{root}, threads[root.TS]...) {
			if c.isEarlier(m) {
				continue
			}
			doc := c.document(m, root)
			if len(doc.Blocks) > 0 && read.authors[doc.Source.URL] == "" { // A reply may also have been sent to the channel.
				read.authors[doc.Source.URL] = m.User
				read.passages = append(read.passages, doc.Passages()...)
			}
		}
	}
	read.index = evidence.NewIndex(read.passages)

	var parts []string
	if err != nil {
		parts = append(parts, newestMessages.In(c.Language, len(messages), dayOf(messages[len(messages)-1])))
	}
	if whole < len(roots) {
		parts = append(parts, someThreads.In(c.Language, whole, len(roots)))
	}
	if len(parts) > 0 {
		read.gaps = []research.Gap{{Kind: research.GapHistory, Subject: c.Name, Detail: strings.Join(parts, "; ")}}
	}
	return read
}

var errMorePages = errors.New("there are more pages")

// pages returns the messages on the first pages of a span, less those that are unwanted, which may be nil.
// With an error, they are not all that the span has.
func (c *Channel) pages(ctx context.Context, span api.Span, most int, unwanted func(api.Message) bool) (messages []api.Message, err error) {
	span.Channel = c.ID
	for range most {
		page, next, err := c.Workspace.Slack.Page(ctx, span)
		if err != nil {
			return messages, err
		}
		if unwanted != nil {
			page = slices.DeleteFunc(page, unwanted)
		}
		page, err = c.held.take(page)
		messages = append(messages, page...)
		if err != nil || next == "" {
			return messages, err
		}
		span.Cursor = next
	}
	return messages, errMorePages
}

// earlierRoots returns the messages from before the period whose threads went on into it, newest first.
func (c *Channel) earlierRoots(ctx context.Context) []api.Message {
	if c.Period.From.IsZero() {
		return nil
	}
	ended := func(m api.Message) bool {
		return m.LatestReply == "" || api.TimeOf(m.LatestReply).Before(c.Period.From)
	}
	roots, _ := c.pages(ctx, api.Span{To: c.Period.From}, earlierPages/c.Among, ended) // Most channels go back further than is read.
	return roots
}

func (c *Channel) isEarlier(m api.Message) bool { return api.TimeOf(m.TS).Before(c.Period.From) }

// threads returns replies by their root, and how many threads were read to their end.
// Threads whose roots match the request come first, and then the longest.
func (c *Channel) threads(ctx context.Context, roots []api.Message) (replies map[string][]api.Message, whole int) {
	most := mostThreads / c.Among
	texts := lo.Map(roots, func(m api.Message, _ int) string { return c.Workspace.Words(m) })
	matching := lo.Map(evidence.Nearest(texts, c.Request, most), func(i, _ int) api.Message { return roots[i] })
	longest := slices.SortedStableFunc(slices.Values(roots), func(a, b api.Message) int { return cmp.Compare(b.ReplyCount, a.ReplyCount) })
	chosen := lo.UniqBy(slices.Concat(matching, longest), func(m api.Message) string { return m.TS })

	replies = map[string][]api.Message{}
	for _, root := range lo.Take(chosen, most) {
		var err error
		replies[root.TS], err = c.pages(ctx, api.Span{Thread: root.TS, From: c.Period.From}, 1, nil)
		if err == nil {
			whole++
		}
	}
	return replies, whole
}

func dayOf(m api.Message) string { return api.TimeOf(m.TS).UTC().Format(time.DateOnly) }

// document makes a source of one message. A reply is read under the start of its thread, without which "yes, do that" says nothing.
func (c *Channel) document(m, root api.Message) evidence.Document {
	const rootChars = 160
	thread := cmp.Or(m.Thread, m.TS)
	doc := evidence.Document{Source: evidence.Source{
		URL: thread + "/" + m.TS, Link: c.Workspace.Permalink(c.ID, m.TS), Date: dayOf(m), Provider: c.Name, Private: true,
	}}
	text := c.Workspace.Words(m)
	if text == "" {
		return doc
	}
	if thread != m.TS {
		doc.Source.Link += "?thread_ts=" + thread + "&cid=" + c.ID
	}
	if root.TS != m.TS {
		opening := lo.Ellipsis(strings.Join(strings.Fields(c.Workspace.Words(root)), " "), rootChars)
		doc.Blocks = append(doc.Blocks, evidence.Block{Kind: evidence.Heading, Level: 1, Text: "Re: " + opening})
	}
	for line := range strings.Lines(text) {
		doc.Blocks = append(doc.Blocks, evidence.Block{Text: strings.TrimSpace(line)})
	}
	return doc
}

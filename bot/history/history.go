// Package history makes a research.Source of a Slack channel's messages and threads.
// It reads them into memory and ranks them there: Slack's search API forbids storing what it returns, and a report stores its quotes.
package history

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/samber/lo"

	"dossier/bot/api"
	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/phrase"
)

// Life is how long a channel's messages stay in memory after a search, so that the tasks of one request read them once.
const Life = 3 * time.Minute

// A Workspace is what is needed of Slack, and the memory that its channels share.
type Workspace struct {
	Slack  *api.Client
	Memory Memory
	// Words returns a message as plain text, or "" if it is not to be read.
	Words     func(api.Message) string
	NameOf    func(ctx context.Context, user string) string
	Permalink func(channel, ts string) string
}

// A Channel is one period of one channel, for one request. It is read when it is first searched.
type Channel struct {
	Workspace Workspace
	ID        string
	Name      string // with its #; it is the Provider of the channel's messages
	Period    Period
	// Request is what people asked, which decides the threads that are read. Among is how many channels they named.
	Request  string
	Among    int
	Language string

	mu   sync.Mutex
	read *contents
	held share
	idle *time.Timer // forgets what was read
}

var _ research.Source = (*Channel)(nil)

func (c *Channel) contents(ctx context.Context) (*contents, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.read != nil {
		c.idle.Reset(Life)
		return c.read, nil
	}
	c.held.of = c.Workspace.Memory
	read := c.load(ctx)
	if ctx.Err() != nil { // The next caller reads it, rather than get the little that this one had time for.
		c.held.release()
		return nil, ctx.Err()
	}
	c.read = read
	c.idle = time.AfterFunc(Life, c.forget)
	return read, nil
}

func (c *Channel) forget() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.read = nil
	c.held.release()
}

// Search implements research.Source.
func (c *Channel) Search(ctx context.Context, q research.Query) (research.Results, error) {
	read, err := c.contents(ctx)
	if err != nil {
		return research.Results{}, err
	}
	var found []evidence.Passage
	switch {
	case len(read.passages) <= q.Limit:
		found = evidence.Distinct(read.matches(q), read.passages)
	case !q.Whole:
		found = read.matches(q)
	}
	titles := map[string]string{} // by user
	for i, p := range found {
		user := read.authors[p.Source.URL]
		if titles[user] == "" {
			titles[user] = c.title(ctx, user)
		}
		found[i].Source.Title = titles[user]
	}
	return research.Results{Passages: found, Gaps: read.gaps}, ctx.Err()
}

// matches returns the best passages. The very best bring the messages that follow them,
// since an answer seldom repeats the question's words.
func (r *contents) matches(q research.Query) []evidence.Passage {
	const leading, following = 3, 2
	best := evidence.PassagesOf(evidence.Rank(q.Text+"\n"+q.Focus, q.Limit, r.index))
	if len(best) == 0 { // "Summarise #sales" shares no word with it.
		return slices.Clone(r.passages[max(len(r.passages)-q.Limit, 0):])
	}
	var found []evidence.Passage
	for _, p := range lo.Take(best, leading) {
		i := slices.IndexFunc(r.passages, func(other evidence.Passage) bool { return other.ID == p.ID })
		found = append(found, lo.Take(r.passages[i:], 1+following)...)
	}
	return lo.Take(evidence.Distinct(found, best), q.Limit)
}

var authorIn = phrase.Text{En: "%s in %s", Ja: "%s（%s）"}

func (c *Channel) title(ctx context.Context, user string) string {
	return authorIn.In(c.Language, c.Workspace.NameOf(ctx, user), c.Name)
}

// Reread implements research.Source. A message that has been deleted is research.ErrGone.
func (c *Channel) Reread(ctx context.Context, s evidence.Source) (evidence.Document, error) {
	thread, ts, _ := strings.Cut(s.URL, "/")
	at := api.TimeOf(ts)
	messages, _, err := c.Workspace.Slack.Page(ctx, api.Span{Channel: c.ID, Thread: thread, From: at, To: at})
	if err != nil && api.Refusal(err) != "thread_not_found" {
		return evidence.Document{}, &research.Problem{Cause: research.CauseUnreadable, Subject: s.Title, Detail: "Slack did not hand it over"}
	}
	m, _ := lo.Find(messages, func(m api.Message) bool { return m.TS == ts })
	doc := c.document(m, lo.FirstOrEmpty(messages))
	if len(doc.Blocks) == 0 {
		return evidence.Document{}, research.ErrGone
	}
	doc.Source = s
	return doc, nil
}

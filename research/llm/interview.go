package llm

import (
	"context"
	"strings"

	"dossier/research"
)

type askReply struct {
	Question string   `json:"question"`
	Queries  []string `json:"queries"`
}

// question has at most n queries, and is its own query if the model gave none.
func (r askReply) question(n int) research.Question {
	q := research.Question{Text: strings.TrimSpace(r.Question)}
	if q.Text == "" {
		return q
	}
	if q.Queries = tidy(r.Queries, n); len(q.Queries) == 0 {
		q.Queries = []string{q.Text}
	}
	return q
}

// Ask implements [research.Author].
func (a *Author) Ask(ctx context.Context, t research.InterviewTask) (research.Question, error) {
	r, err := call(ctx, a, job{name: "ask", model: a.fast, room: roomFor(t.Language, 20+10*t.Queries), data: whole(t)},
		func(r askReply) bool { return strings.TrimSpace(r.Question) != "" })
	return r.question(t.Queries), err
}

type lastReply struct {
	Answer string `json:"answer"`
}

type answerReply struct {
	Answer string `json:"answer"`
	askReply
}

// Answer implements [research.Author].
func (a *Author) Answer(ctx context.Context, t research.InterviewTask) (research.Reply, error) {
	j := job{
		name: "answer", model: a.fast, room: roomFor(t.Language, 70+10*t.Queries), items: len(t.Passages),
		data: func(keep int) any {
			t := t
			t.Passages = first(t.Passages, keep)
			return t
		},
	}
	if t.Last {
		r, err := call[lastReply](ctx, a, j, nil)
		return research.Reply{Answer: r.Answer}, err
	}
	r, err := call[answerReply](ctx, a, j, nil)
	return research.Reply{Answer: r.Answer, Next: r.question(t.Queries)}, err
}

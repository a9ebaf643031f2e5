package llm

import (
	"context"
	"strings"

	"dossier/research"
)

type writeReply struct {
	Text string `json:"text"`
}

// Write implements [research.Author].
func (a *Author) Write(ctx context.Context, t research.WriteTask) (string, error) {
	room := roomFor(t.Language, t.Words)
	if t.Table {
		room *= 2 // its size follows from the options, and every cell has labels
	}
	r, err := call[writeReply](ctx, a, job{
		name: "write", model: a.writer, room: room, items: len(t.Passages),
		data: func(keep int) any {
			t := t
			t.Passages = first(t.Passages, keep)
			return t
		},
	}, nil)
	return strings.TrimSpace(r.Text), err
}

// A lookup is something to find out, with one search for it.
type lookup struct {
	Topic string `json:"topic"`
	Query string `json:"query"`
}

func questions(lookups []lookup, n int) (all []research.Question) {
	for _, l := range lookups {
		if q := (askReply{l.Topic, []string{l.Query}}).question(1); q.Text != "" {
			all = append(all, q)
		}
	}
	return first(all, n)
}

type gradeReply struct {
	Gaps []lookup `json:"gaps"`
}

// Grade implements [research.Author].
func (a *Author) Grade(ctx context.Context, t research.GradeTask) ([]research.Question, error) {
	r, err := call[gradeReply](ctx, a, job{name: "grade", model: a.fast, room: roomFor(t.Language, 50), data: whole(t)}, nil)
	return questions(r.Gaps, 2), err
}

// distilData numbers the finished sentences, so that some can be left out.
type distilData struct {
	research.DistilTask
	Parts []finishedPart
}

type finishedPart struct {
	Title     string
	Sentences []numbered
}

type numbered struct {
	N    int // from 1
	Text string
}

type mendReply struct {
	Text  string `json:"text"`
	Edits []struct {
		Number int    `json:"number"`
		Text   string `json:"text"`
	} `json:"edits"`
}

// Distil implements [research.Author]. In a small window it reads the start of every section.
func (a *Author) Distil(ctx context.Context, t research.DistilTask) (research.Distilled, error) {
	j := job{name: "distil", model: a.writer, room: roomFor(t.Language, t.Words)}
	total := 0
	for _, f := range t.Finished {
		j.items, total = max(j.items, len(f.Sentences)), total+len(f.Sentences)
	}
	j.data = func(keep int) any {
		data, before := distilData{DistilTask: t}, 0
		for _, f := range t.Finished {
			part := finishedPart{Title: f.Title}
			for i, text := range first(f.Sentences, keep) {
				part.Sentences = append(part.Sentences, numbered{before + i + 1, text})
			}
			data.Parts, before = append(data.Parts, part), before+len(f.Sentences)
		}
		return data
	}
	if !t.Mend {
		r, err := call[writeReply](ctx, a, j, nil)
		return research.Distilled{Text: strings.TrimSpace(r.Text)}, err
	}

	j.room += roomFor(t.Language, 100)
	r, err := call[mendReply](ctx, a, j, nil)
	distilled := research.Distilled{Text: strings.TrimSpace(r.Text)}
	for _, e := range r.Edits {
		if e.Number >= 1 && e.Number <= total {
			distilled.Edits = append(distilled.Edits, research.Edit{Sentence: e.Number - 1, Text: strings.TrimSpace(e.Text)})
		}
	}
	return distilled, err
}

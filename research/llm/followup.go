package llm

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"dossier/research"
)

// maxLookups bounds the searches that one reply can start.
const maxLookups = 3

type hopReply struct {
	Findings []struct {
		Topic string `json:"topic"`
		Fact  string `json:"fact"`
	} `json:"findings"`
	Answered bool     `json:"answered"`
	Answer   string   `json:"answer"`
	Next     []lookup `json:"next"`
}

// Hop implements [research.Author].
func (a *Author) Hop(ctx context.Context, t research.HopTask) (research.Step, error) {
	talk := strings.Split(t.Context, "\n")
	r, err := call[hopReply](ctx, a, job{
		name: "hop", model: a.fast, room: roomFor(t.Language, 170), items: max(len(t.Passages), len(talk)),
		data: func(keep int) any {
			t := t
			t.Passages, t.Context = first(t.Passages, keep), strings.Join(last(talk, keep), "\n")
			return t
		},
	}, nil)
	var step research.Step
	for _, f := range r.Findings {
		if fact := strings.TrimSpace(f.Fact); fact != "" {
			step.Findings = append(step.Findings, research.Finding{Question: strings.TrimSpace(f.Topic), Text: fact})
		}
	}
	if r.Answered {
		step.Answer = strings.TrimSpace(r.Answer)
	}
	if step.Answer == "" {
		step.Missing = questions(r.Next, maxLookups)
	}
	return step, err
}

type ruleReply struct {
	Reason     string          `json:"reason" jsonschema:"at most 20 words"`
	Sources    []string        `json:"sources"`
	Ruling     research.Ruling `json:"ruling"`
	Correction string          `json:"correction"`
}

// Rule implements [research.Author]. A ruling that names no passage is Unsupported.
func (a *Author) Rule(ctx context.Context, t research.RuleTask) (research.Ruled, error) {
	shown := 0
	r, err := call(ctx, a, job{
		name: "rule", model: a.fast, room: roomFor(t.Language, 100), items: len(t.Passages), uncut: true,
		data: func(keep int) any {
			t := t
			t.Passages, shown = first(t.Passages, keep), keep
			return t
		},
	}, func(r ruleReply) bool {
		return slices.Contains([]research.Ruling{research.Supported, research.Contradicted, research.Unsupported}, lower(r.Ruling))
	})
	ruled := research.Ruled{Ruling: lower(r.Ruling)}
	for _, name := range r.Sources {
		if n, _ := strconv.Atoi(strings.Trim(name, "[]Ss ")); n >= 1 && n <= shown && !slices.Contains(ruled.Passages, n-1) {
			ruled.Passages = append(ruled.Passages, n-1)
		}
	}
	switch {
	case len(ruled.Passages) == 0:
		ruled.Ruling = research.Unsupported
	case ruled.Ruling == research.Contradicted:
		ruled.Correction = strings.TrimSpace(r.Correction)
	}
	return ruled, err
}

type (
	messageKind string
	action      string
)

const (
	asksQuestion messageKind = "question"
	doubtsClaim  messageKind = "doubt"
	wantsChange  messageKind = "change"

	add     action = "add"
	rewrite action = "rewrite"
	remove  action = "remove"
)

type routeReply struct {
	Kind     messageKind   `json:"kind"`
	Question string        `json:"question"`
	Flagged  []int         `json:"flagged"`
	Edits    []sectionEdit `json:"edits"`
}

type sectionEdit struct {
	Action  action   `json:"action"`
	Section int      `json:"section"`
	Title   string   `json:"title"`
	About   string   `json:"about"`
	Scale   float64  `json:"scale"`
	Queries []string `json:"queries"`
}

// Route implements [research.Author]. A change or doubt that points at nothing is taken as a question.
func (a *Author) Route(ctx context.Context, t research.RouteTask) (research.Intent, error) {
	r, err := call[routeReply](ctx, a, job{
		name: "route", model: a.fast, room: roomFor(t.Language, 60+20*len(t.Sections)), items: max(len(t.Claims), len(t.Earlier)),
		data: func(keep int) any {
			t := t
			t.Claims, t.Earlier = first(t.Claims, keep), last(t.Earlier, keep)
			return t
		},
	}, nil)
	if err != nil {
		return research.Intent{}, err
	}
	intent := research.Intent{Question: cmp.Or(strings.TrimSpace(r.Question), t.Message)}
	switch lower(r.Kind) {
	case wantsChange:
		for _, edit := range r.Edits {
			if wish, ok := edit.wish(t.Sections); ok {
				intent.Changes = append(intent.Changes, wish)
			}
		}
	case doubtsClaim:
		for _, n := range r.Flagged {
			if n >= 1 && n <= len(t.Claims) && !slices.Contains(intent.Doubted, n-1) {
				intent.Doubted = append(intent.Doubted, n-1)
			}
		}
	}
	return intent, nil
}

func (e sectionEdit) wish(sections []research.Topic) (wish research.SectionWish, ok bool) {
	if e.Section >= 1 && e.Section <= len(sections) {
		wish.Section = sections[e.Section-1].ID
	}
	switch lower(e.Action) {
	case add:
		wish.Change, wish.Title, wish.Description = research.Added, strings.TrimSpace(e.Title), strings.TrimSpace(e.About)
		wish.Queries = tidy(e.Queries, maxLookups)
		return wish, wish.Title != ""
	case rewrite:
		wish.Change, wish.Scale, wish.Queries = research.Changed, max(e.Scale, 0), tidy(e.Queries, maxLookups)
	case remove:
		wish.Change = research.Removed
	}
	return wish, wish.Change != "" && wish.Section != ""
}

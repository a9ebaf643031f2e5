package llm

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"dossier/research"
)

// The order of a reply's fields is the order in which the model thinks. Their
// names and descriptions are sent with every call, so they are few and short.

type relateReply struct {
	Queries []string `json:"queries"`
}

// Relate implements [research.Author].
func (a *Author) Relate(ctx context.Context, brief research.Brief) ([]string, error) {
	return a.relate(ctx, a.fast, brief)
}

func (a *Author) relate(ctx context.Context, m *model, brief research.Brief) ([]string, error) {
	r, err := call[relateReply](ctx, a, job{name: "relate", model: m, room: roomFor(brief.Language, 20), data: whole(brief)}, nil)
	return tidy(r.Queries, 3), err
}

type planReply struct {
	Language string           `json:"language"`
	Shape    research.Shape   `json:"shape"`
	Words    int              `json:"words"`
	Title    string           `json:"title"`
	Sections []plannedSection `json:"sections"`
}

type plannedSection struct {
	Title string `json:"title"`
	About string `json:"about" jsonschema:"at most 10 words"`
	// Research is true if it is left out.
	Research *bool `json:"research"`
}

// fewestWords is a line of text. A smaller length is a count of bullets or pages.
const fewestWords = 20

var languageCode = regexp.MustCompile(`^([a-z]{2})(?:$|[-_])`)

// Plan implements [research.Author].
func (a *Author) Plan(ctx context.Context, t research.PlanTask) (research.Plan, error) {
	r, err := call(ctx, a, job{
		name: "plan", model: a.fast, room: roomFor(t.Language, 25*max(t.MaxSections, len(t.Previous)+2)),
		items: max(len(t.Passages), len(t.Layouts)),
		data: func(keep int) any {
			t := t
			t.Passages, t.Layouts = first(t.Passages, keep), first(t.Layouts, keep)
			return t
		},
	}, func(r planReply) bool { return len(r.topics()) > 0 })
	if err != nil {
		return research.Plan{}, err
	}
	plan := research.Plan{Title: cmp.Or(strings.TrimSpace(r.Title), t.Topic), Language: t.Language, Shape: research.Article, Sections: r.topics()}
	if code := languageCode.FindStringSubmatch(strings.ToLower(r.Language)); t.Guessed && code != nil {
		plan.Language = code[1]
	}
	if shape := lower(r.Shape); shape == research.Comparison || shape == research.Briefing {
		plan.Shape = shape
	}
	if r.Words >= fewestWords {
		plan.Words = r.Words
	}
	return plan, nil
}

func (r planReply) topics() (topics []research.Topic) {
	for _, s := range r.Sections {
		if title := strings.TrimSpace(s.Title); title != "" {
			topics = append(topics, research.Topic{Title: title, Description: strings.TrimSpace(s.About), Research: s.Research == nil || *s.Research})
		}
	}
	return topics
}

type perspectivesReply struct {
	Perspectives []struct {
		Name  string `json:"name"`
		Focus string `json:"focus" jsonschema:"at most 8 words"`
	} `json:"perspectives"`
}

// Perspectives implements [research.Author].
func (a *Author) Perspectives(ctx context.Context, t research.PerspectivesTask) ([]research.Perspective, error) {
	r, err := call(ctx, a, job{
		name: "perspectives", model: a.fast, room: roomFor(t.Language, 20*t.Count), items: len(t.Layouts),
		data: func(keep int) any {
			t := t
			t.Layouts = first(t.Layouts, keep)
			return t
		},
	}, func(r perspectivesReply) bool { return len(r.Perspectives) > 0 })
	var perspectives []research.Perspective
	for _, p := range r.Perspectives {
		perspectives = append(perspectives, research.Perspective{Name: p.Name, Focus: p.Focus})
	}
	if n := len(perspectives); n > t.Count && t.Count > 1 {
		perspectives[t.Count-1] = perspectives[n-1] // keep the sceptic
	}
	return first(perspectives, t.Count), err
}

type refineReply struct {
	Subsections []research.Subsection `json:"subsections"`
}

// Refine implements [research.Author].
func (a *Author) Refine(ctx context.Context, t research.RefineTask) ([]research.Subsection, error) {
	r, err := call[refineReply](ctx, a, job{
		name: "refine", model: a.fast, room: roomFor(t.Language, 20*t.Count), items: max(len(t.Findings), len(t.Layouts)),
		data: func(keep int) any {
			t := t
			t.Findings, t.Layouts = first(t.Findings, keep), first(t.Layouts, keep)
			return t
		},
	}, nil)
	titled := slices.DeleteFunc(r.Subsections, func(s research.Subsection) bool { return strings.TrimSpace(s.Title) == "" })
	return first(titled, t.Count), err
}

// tidy returns at most n of the texts, trimmed, without blanks and repeats.
func tidy(texts []string, n int) (kept []string) {
	for _, text := range texts {
		if text = strings.TrimSpace(text); text != "" && len(kept) < n && !slices.Contains(kept, text) {
			kept = append(kept, text)
		}
	}
	return kept
}

// lower reads one of an enum's values from a model that was not held to them.
func lower[S ~string](s S) S { return S(strings.ToLower(strings.TrimSpace(string(s)))) }

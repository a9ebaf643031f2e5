// Package compose turns what was found into text: an outline (outline.go), one storyline for the whole (storyline.go), the
// parts written and checked side by side (write.go), one reading of the whole (review.go) with its edits (edit.go),
// and later changes (rewrite.go).
package compose

import (
	"cmp"
	"context"
	"embed"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
	"dossier/research/stage"
)

//go:embed prompts
var files embed.FS

// Prompts are this stage's templates.
var Prompts = research.Prompts{
	Files: files,
	Data:  map[string]any{"plan": Planning{}, "storyline": outlining{}, "figures": outlining{}, "write": writing{}, "review": reviewing{}},
}

const (
	planPassages = 10
	// maxSections and the bounds on words hold whatever people or the planner ask for.
	maxSections        = 15
	minWords, maxWords = 40, 12000
	// fewestWords is a line of text. A planner's smaller "length" is a count of bullets or pages.
	fewestWords = 20
	// maxAsked is how many assumptions, and how many questions, an outline may have.
	maxAsked = 2
)

// Planning is what an outline is made from.
type Planning struct {
	stage.Brief
	// MinSections, MaxSections and Words hold unless the request or the feedback says otherwise.
	MinSections, MaxSections, Words int
	Passages                        []evidence.Passage // best first
	Layouts                         []research.Layout
	// Previous is the outline to revise, if any. The last of the Brief's Wishes is then the new feedback.
	Previous research.Outline
}

type planReply struct {
	Language string `json:"language"`
	Shape    string `json:"shape" enum:"article,comparison,brief"`
	Words    int    `json:"words"`
	Title    string `json:"title"`
	// Tables has at most one that counts.
	Tables   []plannedTable `json:"tables"`
	Sections []struct {
		Title string `json:"title"`
		About string `json:"about" jsonschema:"at most 14 words"`
		// Research is true if it is left out.
		Research *bool `json:"research"`
	} `json:"sections"`
	Assumed []string `json:"assumed"`
	Asks    []string `json:"asks"`
}

var planTask = stage.Task[Planning, planReply]{
	Name: "plan", Writer: true,
	Room: func(p Planning) int {
		table := 60 + evidence.Words(p.Said()) // its rows and columns are mostly the asker's words
		if previous, ok := p.Previous.GridSection(); ok {
			table += 6 * len(previous.Grid.Rows)
		}
		return stage.RoomFor(p.Language, 60+table+25*max(p.MaxSections, len(p.Previous.Sections)+2))
	},
	Items: func(p Planning) int { return max(len(p.Passages), len(p.Layouts)) },
	Keep: func(p Planning, n int) Planning {
		p.Passages = lo.Take(p.Passages, n)
		p.Layouts = lo.Take(p.Layouts, n)
		return p
	},
	Usable: func(_ Planning, r planReply) bool { return len(r.sections()) > 0 },
}

var languageCode = regexp.MustCompile(`^([a-z]{2})(?:$|[-_])`)

// Plan makes an outline, or revises one.
func Plan(ctx context.Context, kit stage.Kit, p Planning) (research.Plan, error) {
	p.Passages = lo.Take(p.Passages, planPassages)
	p.Previous.Estimate = research.Estimate{} // it is no input, and may change between attempts
	reply, err := planTask.Ask(research.Spending(ctx, research.ForDrafts), kit, p)
	if err != nil {
		return research.Plan{}, err
	}
	plain := func(texts []string) []string {
		return lo.Take(lo.Compact(lo.Map(texts, func(text string, _ int) string { return check.Plain(text) })), maxAsked)
	}
	plan := research.Plan{Outline: research.Outline{
		Title:       cmp.Or(check.Plain(reply.Title), p.Previous.Title, p.Topic),
		Shape:       research.Article,
		Words:       cmp.Or(p.Previous.Words, p.Words),
		Sections:    reply.sections(),
		Assumptions: plain(reply.Assumed),
		Questions:   plain(reply.Asks),
	}}
	if table, planned := plan.Outline.GridSection(); planned {
		if err := table.Grid.CheckSize(); err != nil {
			return refused(p.Previous, err)
		}
	}
	if shape := research.Shape(stage.Choice(reply.Shape)); shape == research.Comparison || shape == research.Briefing {
		plan.Outline.Shape = shape
	}
	if reply.Words >= fewestWords {
		plan.Outline.Words = lo.Clamp(reply.Words, minWords, maxWords)
	}
	if code := languageCode.FindStringSubmatch(stage.Choice(reply.Language)); p.Guessed && code != nil {
		plan.Language = code[1]
	}
	return plan, nil
}

// refused fails a first outline. Feedback that cannot be followed leaves the outline as it was, and says why.
func refused(previous research.Outline, why error) (research.Plan, error) {
	if len(previous.Sections) == 0 {
		return research.Plan{}, why
	}
	previous.Refused = research.ProblemOf(why)
	return research.Plan{Outline: previous}, nil
}

func (r planReply) sections() (sections []research.PlannedSection) {
	for _, s := range r.Sections {
		if section := NewSection(s.Title, s.About); section.Title != "" {
			section.Research = s.Research == nil || *s.Research
			sections = append(sections, section)
		}
	}
	sections = lo.Take(lo.UniqBy(sections, func(s research.PlannedSection) string { return strings.ToLower(s.Title) }), maxSections)
	if !slices.ContainsFunc(sections, func(s research.PlannedSection) bool { return s.Research }) {
		for i := range sections {
			sections[i].Research = true
		}
	}
	if table, planned := lo.FirstOrEmpty(r.Tables).section(); planned {
		sections = slices.Insert(sections, 0, table)
	}
	return sections
}

// NewSection cleans a model's section. Its ID comes from its words, so work on it outlives a revision that spares it.
func NewSection(title, description string) research.PlannedSection {
	title = check.Plain(title)
	description = check.Plain(description)
	return research.PlannedSection{ID: evidence.Hash(title, description)[:8], Title: title, Description: description, Research: true}
}

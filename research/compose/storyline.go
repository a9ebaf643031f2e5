package compose

import (
	"context"
	"math"
	"strings"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/figures"
	"dossier/research/stage"
)

const (
	// PartWords is the usual length of a part. Parts are written side by side, so it sets the time that writing takes.
	PartWords = 190
	maxParts  = 30
	// maxFigures bounds the calculations that a storyline fixes for all writers.
	maxFigures = 8
	// overviewWords is the length of the table under the summary. Each cell has a mark, so it takes as long to write as a part.
	overviewWords = 130
)

// A Storyline is the one decision on what a report says, which all its writers follow. Nobody else sees it, and it is not evidence.
type Storyline struct {
	Answer string
	// Figures are the calculations that decide the matter, with their marks. Code has redone each.
	Figures []string
	// Parts are in reading order. Every approved section that the notebook supports has at least one.
	Parts []Part
	// Overview is a table under the summary that shows the whole at a glance, if the report has one.
	Overview []Part
}

// A Part is one writer's assignment.
type Part struct {
	Section string // a planned section's ID, or research.SummaryID
	// Title is its section's, and Heading its own. A section's only part has no heading.
	Title, Heading string
	Point          string
	Words          int
}

// IsSummary reports whether the part is the text that opens the report, rather than the overview under it.
func (p Part) IsSummary() bool { return p.Section == research.SummaryID && p.Heading == "" }

// outlining asks for a storyline of about Count parts.
type outlining struct {
	Material
	Count int
}

var storylineTask = stage.Task[outlining, reportReply]{
	Name: "storyline", Format: reportFormat, Writer: true,
	Room:   func(o outlining) int { return stage.RoomFor(o.Language, 60+40*o.Count) },
	Items:  func(o outlining) int { return len(o.Rank) },
	Keep:   outlining.best,
	Usable: func(_ outlining, r reportReply) bool { return len(r.Parts) > 0 },
}

var figuresTask = stage.Task[outlining, reportReply]{
	Name: "figures", Format: reportFormat, Writer: true,
	Room:  func(o outlining) int { return stage.RoomFor(o.Language, 35*maxFigures) },
	Items: func(o outlining) int { return len(o.Rank) },
	Keep:  outlining.best,
}

func (o outlining) best(n int) outlining {
	o.Material = o.Material.best(n)
	return o
}

// Storyline has the writer model read the whole notebook, and decide the answer and the parts, of about partWords each. If it
// cannot, the outline stands in. The figures are worked out in a call beside that one, since one reply with both is slow.
func (c *Composer) Storyline(ctx context.Context, partWords int) (Storyline, error) {
	ctx = research.Spending(ctx, research.ForDrafts)
	m := c.material
	if len(m.Sections) == 0 { // a grid is all there is
		return Storyline{}, nil
	}
	body := bodyWords(m.Words) - lo.Ternary(m.HasOverview(), overviewWords, 0)
	count := lo.Clamp(int(math.Round(float64(body)/float64(partWords))), len(m.Sections), max(maxParts, len(m.Sections)))
	var reply, arithmetic reportReply
	err := stage.Together(
		func() (err error) {
			reply, err = storylineTask.Ask(ctx, c.kit, outlining{m, count})
			return c.kit.Gaps.IgnoreSoft(err)
		},
		func() (err error) {
			if m.Shape == research.Comparison || len(figures.Claimed(m.Said())) > 0 {
				arithmetic, err = figuresTask.Ask(ctx, c.kit, outlining{Material: m})
			}
			return c.kit.Gaps.IgnoreSoft(err)
		})
	if err != nil {
		return Storyline{}, err
	}
	var story Storyline
	worked := c.grounds.Sound(strings.Join(lo.Take(arithmetic.Figures, maxFigures), "\n\n"))
	for _, figure := range worked {
		story.Figures = append(story.Figures, check.Labelled(figure, m.Passages))
	}
	story.Answer = c.grounds.With(worked...).Vet(reply.Text)
	for i, s := range m.Sections {
		var parts []Part
		for _, p := range lo.Take(reply.Parts, 2*count) {
			if p.Section == i+1 {
				parts = append(parts, Part{Section: s.ID, Title: s.Title, Heading: check.Plain(p.Heading), Point: check.Plain(p.Point)})
			}
		}
		switch len(parts) {
		case 0:
			parts = []Part{{Section: s.ID, Title: s.Title, Point: s.Description}}
		case 1:
			parts[0].Heading = ""
		}
		story.Parts = append(story.Parts, lo.Reject(parts, isUnsupported)...)
	}
	for _, p := range reply.Parts {
		heading := check.Plain(p.Heading)
		if p.Section == 0 && heading != "" && m.HasOverview() {
			story.Overview = []Part{{Section: research.SummaryID, Heading: heading, Point: check.Plain(p.Point), Words: overviewWords}}
		}
	}
	// A storyline with few parts had little to say, so they are not padded to fill the report.
	return story.sized(m.Words, partWords*5/4), nil
}

// OutlineAsStoryline makes each section one part, and leaves the answer to the writers. It takes no time.
func (c *Composer) OutlineAsStoryline() Storyline {
	var story Storyline
	for _, s := range c.material.Sections {
		story.Parts = append(story.Parts, Part{Section: s.ID, Title: s.Title, Point: s.Description})
	}
	return story.sized(c.material.Words, 2*PartWords)
}

// sized shares a report's length among the parts.
func (s Storyline) sized(words, longestPart int) Storyline {
	const oneLine = 20
	body := bodyWords(words) - len(s.Overview)*overviewWords
	for i := range s.Parts {
		s.Parts[i].Words = lo.Clamp(body/len(s.Parts), oneLine, max(longestPart, words/maxParts))
	}
	return s
}

// isUnsupported reports whether the notebook has nothing for a part. It is not written, and the report names its section as a gap.
func isUnsupported(p Part, _ int) bool { return strings.HasSuffix(p.Point, "(none)") }

func summaryWords(words int) int { return lo.Clamp(words/12, 25, 220) }

func bodyWords(words int) int { return words - summaryWords(words) }

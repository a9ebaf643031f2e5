package compose

import (
	"cmp"
	"slices"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/stage"
)

// Material is what every call to the writer opens with, word for word, so that the
// storyline's call fills the provider's prompt cache for all the others.
type Material struct {
	stage.Brief
	stage.Excerpts
	// Findings are what the readers asked and found.
	Findings []string
	// Table is the report's grid as Markdown, if it has one. It is not among the Sections.
	Table    string
	Title    string
	Shape    research.Shape
	Sections []research.PlannedSection
	Words    int // of the whole report
	// Cramped is true if the window holds so few passages that the guide to style must give way to more of them.
	Cramped bool
}

// HasOverview reports whether a table under the summary would help. A short report is its own overview, and so is a grid.
func (m Material) HasOverview() bool {
	return m.Words >= 10*overviewWords && m.Table == "" && !m.Cramped
}

// best returns the material cut down for a small window.
func (m Material) best(n int) Material {
	const fewPassages = 20
	if n < len(m.Rank) {
		m.Cramped = n < fewPassages
		m.Excerpts = m.Best(n)
		m.Findings = lo.Take(m.Findings, n/8)
	}
	return m
}

// reportFormat names the one reply format of the storyline, the parts and the review. A provider's cache holds the format too.
const reportFormat = "report"

// reportReply is that format. Each task fills its own fields, and leaves the others empty.
type reportReply struct {
	Text    string   `json:"text"`
	Figures []string `json:"figures"`
	Parts   []struct {
		Section int    `json:"section"`
		Heading string `json:"heading"`
		Point   string `json:"point"`
	} `json:"parts"`
	Edits []struct {
		Sentence int    `json:"sentence"`
		Action   string `json:"action" enum:"replace,add,drop"`
		Text     string `json:"text"`
	} `json:"edits"`
	Lookups []struct {
		Section int    `json:"section"`
		Topic   string `json:"topic"`
		Query   string `json:"query"`
	} `json:"lookups"`
}

// A Composer writes from one body of material.
type Composer struct {
	kit      stage.Kit
	material Material
	grounds  *check.Grounds
}

// New returns the composer of a report with this outline.
func New(kit stage.Kit, brief stage.Brief, outline research.Outline, excerpts stage.Excerpts, findings []string) *Composer {
	return &Composer{
		kit:     kit,
		grounds: brief.Grounds(excerpts.Passages),
		material: Material{
			Brief: brief, Excerpts: excerpts, Findings: findings,
			Title: outline.Title, Shape: outline.Shape, Sections: outline.Sections, Words: outline.Words,
		},
	}
}

// titles returns the report's title and its sections, with any title replaced that has a figure which is neither in
// people's words nor in the notebook. They were planned before the research, and an approval does not check them.
func (c *Composer) titles() (title string, sections []research.PlannedSection) {
	m := c.material
	topic := cmp.Or(check.Plain(lo.Substring(research.WithoutLinks(m.Topic), 0, 380)), m.Topic)
	sections = slices.Clone(m.Sections)
	for i, s := range sections {
		sections[i].Title = cmp.Or(c.grounds.Vet(s.Title), c.grounds.Vet(s.Description), topic)
	}
	return cmp.Or(c.grounds.Vet(m.Title), topic), sections
}

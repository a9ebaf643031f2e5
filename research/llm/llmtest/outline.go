package llmtest

import (
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"
)

// themes are what the model knows of the topic: the headings and titles that it was shown, then stock ones.
func (p *prompt) themes() []string {
	var headings, titles []string
	for line := range strings.Lines(p.fenced("pages")) {
		title, rest, _ := strings.Cut(strings.TrimSpace(line), ": ")
		titles = append(titles, title)
		headings = append(headings, strings.Split(rest, "; ")...)
	}
	for _, s := range p.sources {
		titles = append(titles, s.title)
		headings = append(headings, lo.LastOrEmpty(strings.Split(s.heading, " > ")))
	}
	return distinct(slices.Concat(headings, titles, p.stockThemes()))
}

func (p *prompt) stockThemes() []string {
	return strings.Fields(p.say(
		"Technology Costs Environment History Policy Risks Maintenance Jobs Research Outlook Finance Safety",
		"技術 費用 環境 歴史 政策 課題 保守 雇用 研究 展望 資金 安全"))
}

type section struct {
	Title    string `json:"title"`
	About    string `json:"about"`
	Research bool   `json:"research"`
}

func (p *prompt) section(title string) section {
	return section{title, p.leak(title + p.say(" of ", "：") + p.topic), true}
}

var (
	comparing = regexp.MustCompile(`(?i)\b(vs|versus|compare)\b|比較`)
	briefly   = regexp.MustCompile(`(?i)\b(bullets|one page|brief)\b|簡潔`)
)

func plan(p *prompt) object {
	var sections []section
	for _, item := range p.list("Existing sections:") {
		item, derived := strings.CutSuffix(item, " (research=false)")
		title, about, _ := strings.Cut(item, ": ")
		if !tablePlanned.MatchString(about) {
			sections = append(sections, section{title, about, !derived})
		}
	}
	shape := "article"
	words := 0
	count := min(p.number("Sections")+1, 12)
	switch {
	case comparing.MatchString(p.topic):
		shape = "comparison"
	case briefly.MatchString(p.topic):
		shape = "brief"
		words = 300
		count = 2
	}
	feedback := itemsOf(p.fenced("wishes"))
	tables := p.tables()
	if len(tables) > 0 { // the wishes were for the table, and only a comparison has prose beside it
		feedback = nil
		count = lo.Ternary(shape == "comparison", 2, 0)
	}
	if sections == nil {
		for _, theme := range p.themes()[:count] {
			sections = append(sections, p.section(theme))
		}
	}
	for i, text := range feedback {
		titles := lo.Map(sections, func(s section, _ int) string { return s.Title })
		for _, w := range wishesIn(text, titles) {
			// "Part 2" of earlier feedback is no longer the part that it was.
			if w.action == "add" && w.section == 0 {
				sections = append(sections, p.section(w.subject))
			} else if w.action == "remove" && w.section > 0 && (i == len(feedback)-1 || !partNumber.MatchString(text)) {
				sections = slices.DeleteFunc(sections, func(s section) bool { return s.Title == titles[w.section-1] })
			}
		}
	}
	return object{
		"language": p.say("en", "ja"), "shape": shape, "words": words, "title": capital(p.topic), "sections": sections,
		"tables": tables, "assumed": []string{},
		"asks": lo.Ternary(strings.Contains(p.topic, "pricing"), []string{"Pricing of what?"}, []string{}),
	}
}

package render

import (
	"fmt"
	"strings"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/cite"
	"dossier/research/wording"
)

// Markdown renders any kind of run. Each citation opens its source at the quote, and the last heading is the source list.
func Markdown(run research.Run) string {
	// A link definition that nothing uses is Markdown's own way to write a comment.
	return markdown{resultOf(run), true}.document() + "\n" + escape(provenance(run)) + "\n\n[//]: # (" + research.OutputMark + ")\n"
}

// Text is Markdown for reading as it is, in a terminal: its citations are bare numbers.
func Text(run research.Run) string { return markdown{resultOf(run), false}.document() }

// PatchMarkdown says what a patch changed, with each claim's quotes. With no change it is one line.
func PatchMarkdown(run research.Run, p research.Patch) string {
	m := markdown{result: result{lang: run.Language, refs: run.Report.Sources, gaps: p.Gaps}}
	parts := []string{escape(wording.PatchSummary(p, m.lang))}
	for _, change := range p.Claims {
		claim := change.Claim()
		parts = append(parts, "**"+wording.ChangeLabel(change, m.lang)+"**: "+m.claim(claim))
		now, was := change.Quotes()
		parts = append(parts, m.quoted(now)...)
		if change.Change == research.Changed {
			parts = append(append(parts, escapeProse(wording.Was.In(m.lang, change.Before.Text))), m.quoted(was)...)
		}
		if len(change.Against) > 0 {
			parts = append(append(parts, wording.Against.In(m.lang)), m.quoted(change.Against)...)
		}
	}
	return paragraphs(append(parts, m.gapList()))
}

type markdown struct {
	result
	linked bool
}

func (m markdown) document() string {
	var parts []string
	if m.title != "" {
		parts = append(parts, "# "+escapeProse(m.title))
	}
	for _, notice := range m.notices {
		parts = append(parts, "> "+escape(notice))
	}
	parts = append(append(parts, m.blocks(m.lead)), m.quoted(m.quotes)...)
	for _, s := range m.sections {
		parts = append(parts, "## "+escapeProse(wording.SectionTitle(s, m.lang)), m.section(s))
	}
	if len(m.gaps) > 0 {
		parts = append(parts, "## "+wording.GapsHeading.In(m.lang), m.gapList())
	}
	if list := m.sourceList(); list != "" {
		parts = append(parts, "## "+wording.SourcesHeading.In(m.lang), list)
	}
	return paragraphs(parts)
}

// paragraphs joins the parts that are not empty.
func paragraphs(parts []string) string {
	var out strings.Builder
	for _, part := range parts {
		part = strings.TrimRight(part, "\n")
		if part != "" {
			out.WriteString(part + "\n\n")
		}
	}
	return strings.TrimSuffix(out.String(), "\n")
}

func (m markdown) section(s research.Section) string {
	if s.WrongLanguage {
		return "> " + wording.WrongLanguage.In(m.lang) + "\n\n" + m.blocks(s.Blocks)
	}
	return m.blocks(s.Blocks)
}

func (m markdown) blocks(blocks []check.Block) string {
	var parts []string
	groups := Groups(blocks)
	for g, group := range groups {
		var lines []string
		for i, b := range group {
			lines = append(lines, m.block(b, StepsBefore(groups, g)+i+1))
		}
		parts = append(parts, strings.Join(lines, "\n"))
	}
	return strings.Join(parts, "\n\n")
}

func (m markdown) block(b check.Block, position int) string {
	var cells []string
	switch b.Kind {
	case check.Heading:
		return "### " + escapeProse(b.Title)
	case check.Item:
		return "- " + Join(b.Claims, m.claim)
	case check.Step:
		return fmt.Sprintf("%d. %s", position, Join(b.Claims, m.claim))
	case check.Code:
		return m.listing(b.Claims[0])
	case check.Header:
		for _, column := range b.Columns {
			cells = append(cells, escapeProse(column))
		}
		return tableRow(cells) + "\n|" + strings.Repeat(" --- |", len(cells))
	case check.Row:
		cells = append(cells, escapeProse(b.Title))
		for _, c := range b.Claims {
			cells = append(cells, m.claim(c))
		}
		return tableRow(cells)
	}
	return Join(b.Claims, m.claim)
}

func fenced(code string) string {
	fence := fenceFor(code, "```")
	return fence + "\n" + code + "\n" + fence
}

// listing says under a document's first listing that none has been run. Markdown has no small print in which to say it each time.
func (m markdown) listing(c check.Claim) string {
	note := m.citations(c)
	first, _ := lo.Find(m.claims, func(other check.Claim) bool { return other.Kind == check.Listing })
	if first.ID == c.ID {
		note = strings.TrimSpace("*" + noneRun.In(m.lang) + "* " + note)
	}
	return fenced(c.Text) + "\n\n" + note
}

func tableRow(cells []string) string {
	row := "|"
	for _, cell := range cells {
		row += " " + strings.ReplaceAll(cell, "|", `\|`) + " |"
	}
	return row
}

func (m markdown) claim(c check.Claim) string {
	if c.Text == "" {
		return "*" + wording.UnknownCell.In(m.lang) + "*"
	}
	citations := m.citations(c)
	if citations == "" {
		return escapeClaim(c)
	}
	return escapeClaim(c) + Space(c.Text) + citations
}

func (m markdown) citations(c check.Claim) (text string) {
	for _, citation := range cite.Citations(c, m.refs) {
		if link := citation.Link(); m.linked && link != "" {
			text += fmt.Sprintf("[[%d]](%s)", citation.N, link)
		} else {
			text += fmt.Sprintf("[%d]", citation.N)
		}
	}
	return text
}

func (m markdown) quoted(quotes []check.Quote) (parts []string) {
	for _, c := range cite.Evidence(quotes, m.refs) {
		parts = append(parts, fmt.Sprintf("> %s\n>\n> — [%d] %s", escape(c.Quote.Text), c.N, escape(cite.Attribution(c, m.lang))))
	}
	return parts
}

func (m markdown) gapList() (list string) {
	for _, gap := range m.gapTexts() {
		list += "- " + escape(gap) + "\n"
	}
	return list
}

// sourceList is bulleted, since a renderer would renumber an ordered list that has lost an entry.
func (m markdown) sourceList() (list string) {
	for _, c := range m.cited() {
		title := escape(cite.SourceTitle(c.Source))
		if link := c.Link(); link != "" {
			title = "[" + title + "](" + link + ")"
		}
		if origin := cite.Origin(c.Source, m.lang); origin != "" {
			title += " — " + escape(origin)
		}
		list += fmt.Sprintf("- [%d] %s\n", c.N, title)
	}
	return list
}

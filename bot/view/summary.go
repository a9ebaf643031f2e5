package view

import (
	"bytes"
	"encoding/json"
	"slices"
	"time"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/wording"
)

var (
	newMark      = words{En: " (new)", Ja: "（追加）"}
	changedMark  = words{En: " (changed)", Ja: "（変更）"}
	dropped      = words{En: "Removed: %s", Ja: "削除: %s"}
	perspectives = words{En: "Perspectives: %s", Ja: "観点: %s"}
	willSearch   = words{En: "Sources: %s", Ja: "情報源: %s"}
	onlySites    = words{En: "only %s", Ja: "%s に限定"}
	aboutWords   = words{En: "Estimate: %[1]d words", Ja: "目安: %[2]d字"}
	assumed      = words{En: "Assumed: %s", Ja: "前提: %s"}
	wouldHelp    = words{En: "It would help to know: %s", Ja: "確認したい点: %s"}
	gridRows     = words{En: "Rows (%d): %s", Ja: "行（%d）: %s"}
	rowsToFind   = words{En: "Rows: found by searching for “%s”", Ja: "行: 「%s」で検索して決めます"}
	gridColumns  = words{En: "Columns (%d): %s", Ja: "列（%d）: %s"}
	sameOutline  = words{
		En: "That feedback changed nothing in the outline. The writers will still see it.",
		Ja: "構成案に変更はありません。要望は執筆時に参照します。"}
	onlyLinks    = words{En: "only the links that you gave, with no search", Ja: "指定のリンクのみ（検索なし）"}
	teamNotes    = words{En: "the notes of this conversation", Ja: "この会話のメモ"}
	tellMeFirst  = words{En: "❓ %s Reply before I start, or approve this guess.", Ja: "❓ %s 調査の前に返信で教えてください。この案のままでよければ承認してください。"}
	versionLabel = words{En: "Version %d", Ja: "第%d版"}
)

// An OutlineSummary is what a person needs in order to judge an outline, as plain text. The terminal prints it too.
type OutlineSummary struct {
	// First has the questions that a vague request must answer before anything else.
	First    string
	Sections []Planned
	// Removed names the sections that only the version before had.
	Removed string
	// Open has a line each on what the planner assumed, and what it would like to know.
	Open string
	// Particulars has a line each on who will be asked, where, and at what cost.
	Particulars string
}

// A Planned is a section, with a Mark if it is new or changed.
type Planned struct {
	research.PlannedSection
	Mark string
	// Table has a line each on a grid's rows and columns.
	Table string
}

// SummariseOutline describes a run's newest outline.
func SummariseOutline(run research.Run) (summary OutlineSummary) {
	v := voice(run.Language)
	after := run.Outline().Sections
	before := after
	if n := len(run.Outlines); n > 1 {
		before = run.Outlines[n-2].Sections
	}
	sameID := func(in []research.PlannedSection, s research.PlannedSection) bool {
		return slices.ContainsFunc(in, func(o research.PlannedSection) bool { return o.ID == s.ID })
	}
	sameTitle := func(in []research.PlannedSection, s research.PlannedSection) bool {
		return slices.ContainsFunc(in, func(o research.PlannedSection) bool { return o.Title == s.Title })
	}
	for _, section := range after {
		planned := Planned{PlannedSection: section}
		if section.Grid != nil {
			planned.Table = v.grid(*section.Grid)
		}
		switch {
		case sameID(before, section):
		case sameTitle(before, section):
			planned.Mark = v.text(changedMark)
		default:
			planned.Mark = v.text(newMark)
		}
		summary.Sections = append(summary.Sections, planned)
	}
	var gone, angles []string
	for _, section := range before {
		if !sameID(after, section) && !sameTitle(after, section) {
			gone = append(gone, section.Title)
		}
	}
	for _, perspective := range run.Perspectives {
		angles = append(angles, wording.PerspectiveName(perspective, run.Language))
	}
	summary.Removed = v.labelled(dropped, gone)
	if n := len(run.Outlines); n > 1 && samePlan(run.Outlines[n-2], run.Outline()) {
		summary.Removed = v.text(sameOutline)
	}
	open := []string{wording.Advice(run.Outline().Refused, run.Language)}
	for _, assumption := range run.Outline().Assumptions {
		open = append(open, v.text(assumed, assumption))
	}
	if run.Outline().Vague {
		summary.First = v.text(tellMeFirst, joined(" ", run.Outline().Questions...))
	} else {
		for _, question := range run.Outline().Questions {
			open = append(open, v.text(wouldHelp, question))
		}
	}
	summary.Open = joined("\n", open...)
	summary.Particulars = joined("\n", v.labelled(perspectives, angles), v.labelled(willSearch, v.reach(run)), v.estimate(run),
		wording.LimitNotice(run.Outline().Estimate, run.Language))
	return summary
}

func (v voice) grid(g research.Grid) string {
	rows := v.text(gridRows, len(g.Rows), v.list(g.Rows))
	if len(g.Rows) == 0 {
		rows = v.text(rowsToFind, g.Find)
	}
	return rows + "\n" + v.text(gridColumns, len(g.Columns), v.list(g.Columns))
}

// samePlan reports whether two outlines would lead to the same report.
func samePlan(a, b research.Outline) bool {
	b.Version = a.Version
	b.Estimate = a.Estimate
	b.ReadPrivate = a.ReadPrivate
	// As JSON, an empty list is the same as none.
	return bytes.Equal(lo.Must(json.Marshal(a)), lo.Must(json.Marshal(b)))
}

func (v voice) labelled(label words, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return v.text(label, v.list(items))
}

func (v voice) reach(run research.Run) (names []string) {
	for _, provider := range run.Searched {
		names = append(names, wording.ProviderName(provider, run.Language))
	}
	for _, attachment := range run.Attachments {
		names = append(names, attachment.Name)
	}
	if research.WantsLinksOnly(run.Request.Topic) {
		names = append(names, v.text(onlyLinks))
	}
	if len(run.Request.Notes) > 0 && !run.Digest {
		names = append(names, v.text(teamNotes))
	}
	if sites := run.Request.Sites; len(sites) > 0 {
		names = append(names, v.labelled(onlySites, sites))
	}
	if run.Request.Since != "" {
		names = append(names, wording.Since.In(run.Language, run.Request.Since))
	}
	return names
}

// estimate says what approval will bring. A digest costs nothing, but is not what most people expect.
func (v voice) estimate(run research.Run) string {
	if run.Digest {
		return wording.DigestNotice(run.Language)
	}
	outline := run.Outline()
	estimate := outline.Estimate
	parts := []string{v.text(aboutWords, outline.Words, 2*outline.Words)} // Japanese counts characters, two to a word
	if outline.IsOnlyGrid() {
		parts = nil
	}
	parts = append(parts, wording.Duration(max(estimate.Time.Round(5*time.Second), 5*time.Second), run.Language))
	if estimate.USD > 0 {
		parts = append(parts, wording.Dollars(estimate.USD))
	} else if estimate.Tokens > 0 {
		parts = append(parts, wording.Tokens(estimate.Tokens, run.Language))
	}
	parts = append(parts, Cap(run))
	if outline.Version > 1 {
		parts = append(parts, v.text(versionLabel, outline.Version))
	}
	return dotted(parts...)
}

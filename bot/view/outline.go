package view

import (
	"strconv"
	"time"

	"github.com/slack-go/slack"

	"dossier/bot/blocks"
	"dossier/research"
)

var (
	outlineFor     = words{En: "Outline: %s", Ja: "構成案: %s"}
	replaced       = words{En: "Version %d of the outline was replaced by a newer one.", Ja: "構成案の第%d版は新しい版に置き換えられました。"}
	changedFor     = words{En: "For %s: ", Ja: "%s さんの要望: "}
	similarReport  = words{En: "📎 A similar report exists: %s (%s)", Ja: "📎 似たレポートがあります: %s（%s）"}
	replyToRevise  = words{En: "Any reply in this thread revises the outline.", Ja: "このスレッドに返信すると構成案を修正します。"}
	approvedByLine = words{En: "✅ Approved by %s", Ja: "✅ %s さんが承認しました"}

	approveLabel = words{En: "Approve", Ja: "承認"}
	reviseLabel  = words{En: "Revise", Ja: "修正"}
	cancelLabel  = words{En: "Cancel", Ja: "キャンセル"}
)

// outlines shows the newest outline, and shrinks the others to a line. With
// nothing to approve there is no outline to show.
func (t *thread) outlines() {
	if t.run.Request.AutoApprove {
		return
	}
	for i, outline := range t.run.Outlines {
		var doc blocks.Doc
		post := t.reply(OutlineKey(outline.Version), t.text(outlineFor, outline.Title))
		if i < len(t.run.Outlines)-1 {
			doc.Note(t.text(replaced, outline.Version))
		} else {
			t.outline(&doc, i)
			if t.run.Approved.IsZero() && t.run.Status != research.Cancelled { // the outline does not wait for its perspectives
				post.Progress = strconv.Itoa(len(t.run.Perspectives))
			}
		}
		t.add(post, &doc)
	}
}

func (t *thread) outline(doc *blocks.Doc, i int) {
	outline := t.run.Outlines[i]
	doc.Title(outline.Title)
	summary := SummariseOutline(t.run)
	doc.Heading(summary.First)
	if similar := t.extras.Similar; similar != nil {
		doc.Para(t.line(similarReport, blocks.Link(similar.Title, similar.Link), blocks.Text(day(similar.Date)))...)
	}
	t.plan(doc, summary)
	if wishes := t.wishes(i); len(wishes) > 0 {
		doc.Quote(wishes...)
	}
	doc.Note(summary.Particulars)

	switch ref := (Ref{Version: outline.Version}); {
	case t.run.ApprovedBy != "":
		doc.Para(t.line(approvedByLine, blocks.User(t.run.ApprovedBy))...)
	case t.run.Status == research.Cancelled:
		doc.Para(t.halted()...)
	case t.run.Approved.IsZero():
		doc.Buttons(t.button(Approve, approveLabel, ref).WithStyle(slack.StylePrimary),
			t.button(Revise, reviseLabel, ref), t.button(Cancel, cancelLabel, ref))
		doc.Note(t.text(replyToRevise))
	}
}

// plan lists the sections, marking how they differ from the version before.
func (t *thread) plan(doc *blocks.Doc, summary OutlineSummary) {
	var items []blocks.Line
	for _, section := range summary.Sections {
		item := blocks.Line{blocks.Bold(section.Title), blocks.Text(section.Mark)}
		if section.Description != "" {
			item = append(item, blocks.Text("\n"+blocks.Clip(section.Description, 200)))
		}
		if section.Table != "" {
			item = append(item, blocks.Text("\n"+section.Table))
		}
		items = append(items, item)
	}
	doc.Steps(items...)
	if summary.Removed != "" {
		doc.Para(blocks.Text(summary.Removed))
	}
	if summary.Open != "" {
		doc.Para(blocks.Text(summary.Open))
	}
}

// wishes quotes the latest feedback that the outline at index i honours.
func (t *thread) wishes(i int) (line blocks.Line) {
	const shown = 5
	honoured := t.run.Feedback[:min(i, len(t.run.Feedback))]
	for n, feedback := range honoured[max(0, len(honoured)-shown):] {
		if n > 0 {
			line = append(line, newline)
		}
		line = append(line, t.line(changedFor, blocks.User(feedback.By))...)
		line = append(line, blocks.Text(blocks.Clip(feedback.Text, 200)))
	}
	return line
}

func day(t time.Time) string { return t.UTC().Format(time.DateOnly) }

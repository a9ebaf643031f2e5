package view

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/slack-go/slack"

	"dossier/bot/blocks"
	"dossier/research"
	"dossier/research/report"
)

var (
	outlineFor     = words{En: "Outline: %s", Ja: "構成案: %s"}
	versionLabel   = words{En: "Version %d", Ja: "第%d版"}
	replaced       = words{En: "Version %d of the outline was replaced by a newer one.", Ja: "構成案の第%d版は新しい版に置き換えられました。"}
	changedFor     = words{En: "For %s: ", Ja: "%s の要望: "}
	newMark        = words{En: " (new)", Ja: "（追加）"}
	changedMark    = words{En: " (changed)", Ja: "（変更）"}
	dropped        = words{En: "Removed: %s", Ja: "削除: %s"}
	similarReport  = words{En: "📎 A similar report exists: %s (%s)", Ja: "📎 似たレポートがあります: %s（%s）"}
	perspectives   = words{En: "Perspectives: %s", Ja: "観点: %s"}
	willSearch     = words{En: "Sources: %s", Ja: "情報源: %s"}
	onlySites      = words{En: "only %s", Ja: "%s に限定"}
	aboutWords     = words{En: "Estimate: %[1]d words", Ja: "目安: %[2]d字"}
	replyToRevise  = words{En: "Any reply in this thread revises the outline.", Ja: "このスレッドに返信すると構成案を修正します。"}
	approvedByLine = words{En: "✅ Approved by %s", Ja: "✅ %s が承認しました"}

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
	if similar := t.extras.Similar; similar != nil {
		doc.Para(t.line(similarReport, blocks.Link(similar.Title, similar.Link), blocks.Text(day(similar.Date)))...)
	}
	before := outline.Sections
	if i > 0 {
		before = t.run.Outlines[i-1].Sections
	}
	t.plan(doc, before, outline.Sections)
	if wishes := t.wishes(i); len(wishes) > 0 {
		doc.Quote(wishes...)
	}
	doc.Note(joined("\n", t.angles(), t.reach(), t.estimate(outline)))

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

// plan lists the sections, marking how they differ from those before.
func (t *thread) plan(doc *blocks.Doc, before, after []research.Topic) {
	sameID := func(in []research.Topic, s research.Topic) bool {
		return slices.ContainsFunc(in, func(o research.Topic) bool { return o.ID == s.ID })
	}
	sameTitle := func(in []research.Topic, s research.Topic) bool {
		return slices.ContainsFunc(in, func(o research.Topic) bool { return o.Title == s.Title })
	}
	var items []blocks.Line
	for _, section := range after {
		item := blocks.Line{blocks.Bold(section.Title)}
		switch {
		case sameID(before, section):
		case sameTitle(before, section):
			item = append(item, blocks.Text(t.text(changedMark)))
		default:
			item = append(item, blocks.Text(t.text(newMark)))
		}
		if section.Description != "" {
			item = append(item, blocks.Text("\n"+blocks.Clip(section.Description, 200)))
		}
		items = append(items, item)
	}
	doc.Steps(items...)

	var gone []string
	for _, section := range before {
		if !sameID(after, section) && !sameTitle(after, section) {
			gone = append(gone, section.Title)
		}
	}
	if len(gone) > 0 {
		doc.Para(blocks.Text(t.text(dropped, t.list(gone))))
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

func (t *thread) angles() string {
	var names []string
	for _, perspective := range t.run.Perspectives {
		names = append(names, report.PerspectiveName(perspective, t.run.Language))
	}
	if len(names) == 0 {
		return ""
	}
	return t.text(perspectives, t.list(names))
}

var providerNames = map[string]words{
	"wikipedia":  {En: "Wikipedia", Ja: "Wikipedia"},
	"tavily":     {En: "the web (Tavily)", Ja: "ウェブ（Tavily）"},
	"searxng":    {En: "the web (SearXNG)", Ja: "ウェブ（SearXNG）"},
	"duckduckgo": {En: "the web (DuckDuckGo)", Ja: "ウェブ（DuckDuckGo）"},
	"arxiv":      {En: "arXiv", Ja: "arXiv"},
	"docs":       {En: "your documents", Ja: "お手元の資料"},
}

func (t *thread) reach() string {
	var names []string
	for _, provider := range t.run.Searched {
		names = append(names, cmp.Or(t.text(providerNames[provider]), provider))
	}
	for _, attachment := range t.run.Attachments {
		names = append(names, attachment.Name)
	}
	if sites := t.run.Request.Sites; len(sites) > 0 {
		names = append(names, t.text(onlySites, t.list(sites)))
	}
	if len(names) == 0 {
		return ""
	}
	return t.text(willSearch, t.list(names))
}

func (t *thread) estimate(outline research.Outline) string {
	estimate := outline.Estimate
	parts := []string{t.text(aboutWords, outline.Words, 2*outline.Words)} // Japanese counts characters, two to a word
	parts = append(parts, report.Duration(estimate.Time.Round(5*time.Second), t.run.Language))
	if estimate.USD > 0 {
		parts = append(parts, report.Dollars(estimate.USD))
	} else if estimate.Tokens > 0 {
		parts = append(parts, report.Tokens(estimate.Tokens, t.run.Language))
	}
	if outline.Version > 1 {
		parts = append(parts, t.text(versionLabel, outline.Version))
	}
	return dotted(parts...)
}

func day(t time.Time) string { return t.UTC().Format(time.DateOnly) }

package view

import (
	"slices"
	"strconv"

	"github.com/samber/lo"
	"github.com/slack-go/slack"

	"dossier/bot/blocks"
	"dossier/research"
	"dossier/research/render"
	"dossier/research/wording"
)

var (
	whatIsChecked = words{
		En: "The sections above were checked against their sources, and are in the attached files.",
		Ja: "上の各節は出典と照合済みで、添付ファイルにも入っています。"}
	nothingChecked = words{En: "Nothing had been checked yet.", Ja: "照合済みの内容はまだありません。"}
	writtenByAI    = words{
		En: "Written by AI. Mention me here to ask a question or request a change.",
		Ja: "AIが作成しました。質問や修正の依頼は、このスレッドでメンションしてください。"}
	newestFiles = words{
		En: "This is version %[1]d. Its files end in -v%[1]d; any others in this thread are older.",
		Ja: "これは第%[1]d版です。ファイル名の末尾は -v%[1]d で、スレッド内のそれ以外のファイルは旧版です。"}
	uploadsRefused = words{
		En: "This workspace does not let me attach the report's files. An administrator can allow uploads.",
		Ja: "このワークスペースではファイルを添付できません。管理者がアップロードを許可できます。"}

	evidenceLabel = words{En: "Evidence", Ja: "根拠"}
	shareLabel    = words{En: "Share", Ja: "共有"}
	refreshLabel  = words{En: "Refresh", Ja: "更新"}
	exportLabel   = words{En: "Export", Ja: "書き出し"}
	queriesLabel  = words{En: "Searches", Ja: "検索語"}
	likeLabel     = words{En: "👍 Useful", Ja: "👍 役立った"}
	dislikeLabel  = words{En: "👎 Falls short", Ja: "👎 不十分"}
)

// sections posts all but the summary, which opens the closing message.
func (t *thread) sections() {
	for _, section := range t.run.Report.All() {
		if section.ID == research.SummaryID {
			continue
		}
		var doc blocks.Doc
		title := wording.SectionTitle(section, t.run.Language)
		doc.Title(title)
		prose{t.voice, t.run.Report.Sources}.write(&doc, section.Blocks)
		if section.WrongLanguage {
			doc.Note(t.text(wording.WrongLanguage))
		}
		doc.Buttons(t.button(Evidence, evidenceLabel, Ref{Section: section.ID}))
		t.add(t.reply("section/"+section.ID, title), &doc)
	}
}

func (t *thread) closing() {
	run := t.run
	result := run.Report
	if run.Status != research.Done && run.Status != research.Stopped {
		return
	}
	var (
		doc     blocks.Doc
		buttons []slack.BlockElement
		p       = prose{t.voice, result.Sources}
		text    = t.text(stopped)
		empty   = len(result.All()) == 0
	)
	switch {
	case run.Status == research.Done:
		text = dotted(result.Title, firstSentence(result))
		doc.Title(result.Title)
	case empty:
		doc.Para(append(t.halted(), newline, blocks.Text(t.text(nothingChecked)))...)
	default:
		doc.Para(append(t.halted(), newline, blocks.Text(t.text(whatIsChecked)))...)
	}
	p.write(&doc, result.Summary.Blocks)
	t.gaps(&doc, result.Gaps)
	if result.Version > 1 {
		doc.Note(t.text(newestFiles, result.Version))
	}
	doc.Note(wording.Receipt(run))
	if run.Digest {
		doc.Note(wording.DigestNotice(run.Language))
	} else if run.Status == research.Done {
		doc.Note(t.text(lo.Ternary(run.Request.Kind == research.KindResearch, writtenByAI, byAI)))
	}
	if run.Status == research.Done {
		buttons = append(buttons, t.button(Share, shareLabel, Ref{}).WithStyle(slack.StylePrimary))
	}
	if !empty {
		buttons = append(buttons, t.button(Export, exportLabel, Ref{}))
	}
	if run.Status == research.Done && run.Request.Kind == research.KindResearch {
		buttons = append(buttons, t.button(Refresh, refreshLabel, Ref{}), t.button(Watch, watchLabel, Ref{}))
	}
	if len(result.Summary.Blocks) > 0 {
		buttons = append(buttons, t.button(Evidence, evidenceLabel, Ref{Section: research.SummaryID}))
	}
	doc.Buttons(append(buttons, t.button(Queries, queriesLabel, Ref{}), t.deleteButton())...)
	if run.Status == research.Done {
		doc.Buttons(t.button(Like, likeLabel, Ref{}), t.button(Dislike, dislikeLabel, Ref{}))
	}
	p.sourceList(&doc, result.Claims()) // last, since it may fill several screens
	t.add(t.reply("closing", text), &doc)

	if !empty && !slices.ContainsFunc(run.Exchanges, t.madeThisVersion) {
		t.currentFiles()
	}
}

func firstSentence(r research.Report) string {
	if claims := leadClaims(r); len(claims) > 0 {
		return claims[0].Text
	}
	return ""
}

func (t *thread) madeThisVersion(exchange research.Exchange) bool {
	return exchange.Patch != nil && exchange.Patch.Version > 0 && exchange.Patch.Version == t.run.Report.Version
}

// currentFiles attaches the newest version. Earlier uploads stay where they are.
func (t *thread) currentFiles() {
	t.files(t.reply("files/"+strconv.Itoa(t.run.Report.Version), ""), t.run, render.Attached(t.run))
}

func (t *thread) files(post Post, run research.Run, formats []render.Format) {
	post.Files = func() (files []File, err error) {
		for _, format := range formats {
			data, err := format.Render(run)
			if err != nil {
				return nil, err
			}
			files = append(files, File{render.FileName(run, format.Extensions[0]), data})
		}
		return files, nil
	}
	var doc blocks.Doc
	doc.Note(t.text(uploadsRefused))
	post.Text = wording.Title(run)
	t.add(post, &doc)
}

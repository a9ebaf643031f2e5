package view

import (
	"cmp"
	"strconv"

	"github.com/samber/lo"

	"dossier/bot/blocks"
	"dossier/research"
	"dossier/research/render"
	"dossier/research/wording"
)

var (
	unable = words{
		En: "I can't do that. I can answer a question, write a report, and change, recheck, watch, translate, retell or export one. " +
			"I can also check a document, undo a change, remember a fact about your team, and say what has been spent.",
		Ja: "それには対応できません。できるのは、質問への回答、レポートの作成・修正・再確認・ウォッチ・翻訳・要約・書き出し、資料の検証、変更の取り消し、チームに関するメモの保存、利用量の確認です。"}
	startedReport = words{En: "I am starting a report on “%s”, in a thread of its own.", Ja: "「%s」のレポートを新しいスレッドで作成します。"}
	startedCheck  = words{En: "I am checking that document in a thread of its own.", Ja: "その資料は新しいスレッドで検証します。"}
	keptApart     = words{En: "I am keeping that as a note for this conversation.", Ja: "この会話のメモとして保存します。"}
	stopping      = words{En: "⏹ Stopping.", Ja: "⏹ 停止します。"}
	capSet        = words{
		En: "From now on, each piece of work in this thread spends at most %s.",
		Ja: "以後、このスレッドでの作業は1件あたり %s までにします。"}
	spendingCap  = words{En: "Cap on spending: %s", Ja: "費用の上限: %s"}
	threadSpent  = words{En: "This thread: %s", Ja: "このスレッド: %s"}
	channelSpent = words{En: "This channel this month: %s", Ja: "このチャンネルの今月の利用量: %s"}
	retoldFor    = words{En: "For %s, from version %s. The original is unchanged.", Ja: "%s さんの依頼で第%s版から作成しました。元の内容は変更していません。"}
	noteKept     = words{En: "📝 Noted, from %s:", Ja: "📝 %s さんのメモを保存しました:"}
	noteUse      = words{
		En: "Later reports in this conversation will take it into account. It is never searched for. My Home tab lists all notes.",
		Ja: "この会話で今後作成するレポートに反映します。検索には送りません。メモの一覧はホームタブにあります。"}
	noteUnused = words{
		En: "I have no model here, and a digest of quotes cannot use it. Written reports will.",
		Ja: "モデルが未設定のため、引用のダイジェストには反映されません。モデルで執筆するレポートに反映します。"}
	forgetLabel = words{En: "Forget", Ja: "メモを削除"}

	// NothingRunning answers a stop that found no work.
	NothingRunning = words{En: "Nothing is running here.", Ja: "実行中の作業はありません。"}
)

var obstacles = map[research.Obstacle]words{
	research.NoReportHere: {
		En: "There is no report of mine here to do that to. Mention me in the report's own thread.",
		Ja: "ここには対象のレポートがありません。レポートのスレッドでメンションしてください。"},
	research.NoSuchPart: {
		En: "I could not tell which part you mean, so nothing changed. There are %d parts and a summary.",
		Ja: "対象の節を特定できず、変更していません。レポートは%d節と要約からなります。"},
	research.PartIsGone:     {En: "That part has already been removed, so nothing changed.", Ja: "その節はすでに削除されているため、変更していません。"},
	research.NothingToUndo:  {En: "There is no change to undo.", Ja: "取り消せる変更はありません。"},
	research.NothingRunning: NothingRunning,
	research.NotRetold: {
		En: "No text in that form or language passed the check, so I have no copy to give. The original is unchanged.",
		Ja: "指定の形式や言語で照合を通る文章を作成できませんでした。元の内容は変更していません。"},
}

// replied posts what came of a message that led to neither an answer nor a patch.
// key names the post, and exchange is empty for a run's own request.
func (t *thread) replied(key, exchange, by string, reply research.Reply) {
	if reply.Retelling != nil {
		t.retelling(key, exchange, by, *reply.Retelling)
		return
	}
	if reply.Intent == research.IntentWatch && reply.Obstacle != research.NoReportHere {
		t.watchReply(key, by, reply)
		return
	}
	text := t.wording(reply)
	if text == "" {
		return
	}
	var doc blocks.Doc
	doc.Para(t.line(requestOf, t.person(by), blocks.Text(text))...)
	t.add(t.reply(key, text), &doc)
}

// wording is empty if the right reply is silence.
func (v voice) wording(reply research.Reply) string {
	switch {
	case reply.Obstacle == research.NoSuchPart:
		return v.text(obstacles[reply.Obstacle], reply.Parts)
	case reply.Obstacle != "":
		return v.text(obstacles[reply.Obstacle])
	case reply.CapUSD > 0:
		return v.text(capSet, wording.Dollars(reply.CapUSD))
	case reply.Spent != nil:
		return v.spending(*reply.Spent)
	}
	switch reply.Intent {
	case research.IntentUnable:
		return v.text(unable)
	case research.IntentReport:
		return v.text(startedReport, blocks.Clip(reply.Topic, 200))
	case research.IntentCheck:
		return v.text(startedCheck)
	case research.IntentNote:
		return v.text(keptApart)
	case research.IntentStop:
		return v.text(stopping)
	}
	return ""
}

func (v voice) spending(spent research.Spent) string {
	var own string
	if spent.Thread != (research.Usage{}) {
		own = v.text(threadSpent, v.total(research.Total{Tokens: spent.Thread.Tokens(), USD: spent.Thread.USD}))
	}
	return joined("\n", v.text(channelSpent, v.total(spent.Channel)), own, v.text(spentThisMonth, v.total(spent.Person)))
}

func (v voice) total(t research.Total) string {
	if t.USD == 0 {
		return wording.Tokens(t.Tokens, string(v))
	}
	return dotted(wording.Tokens(t.Tokens, string(v)), wording.Dollars(t.USD))
}

// Cap says what a run may spend, if somebody has set that.
func Cap(run research.Run) string {
	if run.Request.BudgetUSD == 0 {
		return ""
	}
	return spendingCap.In(run.Language, wording.Dollars(run.Request.BudgetUSD))
}

// retelling posts a copy's summary. The whole of a translation is in its files.
func (t *thread) retelling(key, exchange, by string, retelling research.Retelling) {
	report := retelling.Report
	v := voice(retelling.Language)
	p := prose{v, report.Sources}
	var doc blocks.Doc
	if report.Version > 0 {
		doc.Para(v.line(retoldFor, v.person(by), blocks.Text(strconv.Itoa(report.Version)))...)
	}
	if len(report.Sections) > 0 {
		doc.Title(report.Title)
	}
	p.write(&doc, report.Summary.Blocks)
	v.gaps(&doc, report.Gaps)
	doc.Note(dotted(wording.TallyText(report.Tally, retelling.Language), v.text(byAI)))
	doc.Buttons(blocks.Button(Evidence, v.text(evidenceLabel), Ref{Run: t.run.ID, Exchange: exchange}.String()))
	p.sourceList(&doc, report.Summary.Claims())
	t.add(t.reply(key, cmp.Or(firstSentence(report), report.Title)), &doc)
	if len(report.Sections) > 0 {
		copied := research.Run{
			ID: t.run.ID, Request: t.run.Request, Status: research.Done, Created: t.run.Created, Finished: t.run.Finished,
			Language: retelling.Language, Outlines: t.run.Outlines, Report: report, Receipt: t.run.Receipt,
		}
		copied.Request.Kind = research.KindResearch
		t.files(t.reply(key+"/files", ""), copied, render.Attached(copied))
	}
}

// note is all that a note's run shows.
func (t *thread) note() {
	request := t.run.Request
	post := Post{Key: RootKey, Channel: request.Place.Channel}
	if request.Place.Thread != "" {
		post = t.reply("note", "")
	}
	var doc blocks.Doc
	doc.Para(t.line(noteKept, blocks.User(request.Requester))...)
	doc.Quote(blocks.Text(request.Topic))
	doc.Note(t.text(lo.Ternary(t.run.Digest, noteUnused, noteUse)))
	doc.Buttons(t.button(Forget, forgetLabel, Ref{}))
	t.add(post, &doc)
}

package view

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/slack-go/slack"

	"dossier/bot/blocks"
	"dossier/research"
	"dossier/research/wording"
)

var (
	askedBy      = words{En: "Asked by %s", Ja: "依頼者: %s"}
	queued       = words{En: "⏳ Waiting in the queue: number %d", Ja: "⏳ 順番待ちです（%d番目）"}
	looking      = words{En: "⏳ Looking into it…", Ja: "⏳ 調べています…"}
	stepOutline  = words{En: "Outline", Ja: "構成案"}
	stepRevising = words{En: "Revising the outline", Ja: "構成案を修正中"}
	stepReview   = words{En: "The outline is waiting for approval in the thread", Ja: "スレッドで構成案の承認をお待ちしています"}
	stepResearch = words{En: "Research", Ja: "調査"}
	stepWrite    = words{En: "Write and check", Ja: "執筆と照合"}
	stepFinish   = words{En: "Review", Ja: "見直し"}
	turnsDone    = words{En: "%d of %d questions", Ja: "質問 %d/%d"}
	sourcesRead  = words{En: "sources read: %d", Ja: "情報源 %d件"}
	partsDone    = words{En: "%d of %d parts", Ja: "%d/%d"}
	reportReady  = words{En: "✅ The report is in the thread.", Ja: "✅ レポートはスレッドにあります。"}
	partReady    = words{En: "What was already checked is in the thread.", Ja: "照合済みの部分はスレッドにあります。"}
	answerReady  = words{En: "The sources are in the thread.", Ja: "詳細はスレッドにあります。"}
	failed       = words{En: "⚠️ This did not finish. The thread says why.", Ja: "⚠️ 完了できませんでした。理由はスレッドにあります。"}
	cancelled    = words{En: "⏹ Cancelled", Ja: "⏹ キャンセルしました"}
	cancelledBy  = words{En: "⏹ Cancelled by %s", Ja: "⏹ %s さんがキャンセルしました"}
	stopped      = words{En: "⏹ Stopped", Ja: "⏹ 停止しました"}
	stoppedBy    = words{En: "⏹ Stopped by %s", Ja: "⏹ %s さんが停止しました"}
	progressKept = words{En: "Retry goes on from where the work stopped.", Ja: "「再試行」で中断したところから再開します。"}

	stopLabel   = words{En: "Stop", Ja: "停止"}
	retryLabel  = words{En: "Retry", Ja: "再試行"}
	deleteLabel = words{En: "Delete", Ja: "削除"}
	keepLabel   = words{En: "Keep", Ja: "残す"}
	deleteTitle = words{En: "Delete for good?", Ja: "完全に削除しますか？"}
	deleteText  = words{
		En: "This removes the result, its evidence, and my messages and files, shared copies included. Only the person who asked can do it.",
		Ja: "結果、根拠、ボットの投稿とファイル（共有先を含む）をすべて削除します。削除できるのは依頼者だけです。",
	}
)

func active(status research.Status) bool {
	return status == research.Planning || status == research.Reviewing || status == research.Working
}

// root shows the topic and the progress. A run in a person's thread has no
// root, so a passing status message does that job, and costs no edit.
func (t *thread) root() {
	var doc blocks.Doc
	request := t.run.Request
	post := Post{Key: RootKey, Channel: request.Place.Channel, Listen: request.Kind == research.KindResearch}
	switch {
	case request.Place.Thread == "":
		doc.Para(append(blocks.Line{blocks.Bold(request.Topic), newline}, t.line(askedBy, blocks.User(request.Requester))...)...)
	case active(t.run.Status):
		post = t.reply("status", t.text(looking))
	default:
		return
	}
	if active(t.run.Status) {
		delay := wording.Delay(t.run.Progress, t.run.Language)
		post.Progress = fmt.Sprint(t.run.Status, t.run.OpenProposal() != nil, t.run.Progress.Queued > 0, delay)
		doc.Para(blocks.Text(t.progress()))
		doc.Note(Cap(t.run))
		doc.Buttons(t.button(Stop, stopLabel, Ref{}))
	} else {
		t.outcome(&doc)
		t.watchStatus(&doc)
	}
	t.add(post, &doc)
}

func (t *thread) progress() string {
	progress := t.run.Progress
	delay := wording.Delay(progress, t.run.Language)
	var lines []string
	switch {
	case t.run.OpenProposal() != nil:
		lines = append(lines, t.text(awaitingSearches))
	case progress.Queued > 0:
		lines = append(lines, t.text(queued, progress.Queued))
	case delay != "":
		lines = append(lines, "⏸ "+delay)
	case t.run.Request.Kind != research.KindResearch:
		lines = append(lines, t.text(looking))
	}
	if t.run.Request.Kind == research.KindResearch {
		lines = append(t.checklist(), lines...)
	}
	return strings.Join(lines, "\n")
}

// checklist counts nothing before approval, which spares the edits of a run that is only waiting.
func (t *thread) checklist() []string {
	steps := []string{t.text(stepOutline), t.text(stepResearch), t.text(stepWrite), t.text(stepFinish)}
	current := 0
	mark := "⏳"
	switch p := t.run.Progress; {
	case t.run.Status == research.Reviewing:
		steps[0] = t.text(stepReview)
		mark = "👉"
	case t.run.Status == research.Planning && len(t.run.Outlines) > 0:
		steps[0] = t.text(stepRevising)
	case t.run.Status == research.Working:
		count := func(w words, args ...any) string {
			if args[len(args)-1] == 0 {
				return ""
			}
			return t.text(w, args...)
		}
		steps[1] = dotted(steps[1], count(turnsDone, p.Turns, p.AllTurns), count(sourcesRead, p.Sources))
		steps[2] = dotted(steps[2], count(partsDone, p.Parts, p.AllParts))
		switch {
		case p.Finishing:
			current = 3
		case p.Parts > 0 || p.AllTurns > 0 && p.Turns >= p.AllTurns:
			current = 2
		default:
			current = 1
		}
	}
	for i, step := range steps {
		switch {
		case i < current:
			steps[i] = "✅ " + step
		case i == current:
			steps[i] = mark + " " + step
		default:
			steps[i] = "⚪ " + step
		}
	}
	return steps
}

// outcome tells the channel how the run ended, so that the answer can be had without opening the thread.
func (t *thread) outcome(doc *blocks.Doc) {
	switch run := t.run; {
	case run.Status == research.Failed:
		doc.Para(t.line(failed)...)
	case run.Status == research.Cancelled:
		doc.Para(t.halted()...)
		doc.Buttons(t.deleteButton())
	case run.Status == research.Stopped:
		doc.Para(t.halted()...)
		if len(run.Report.All()) > 0 {
			doc.Note(t.text(partReady))
		}
	case run.Reply != nil:
		doc.Para(blocks.Text(t.wording(*run.Reply)))
	case run.Answer != nil:
		doc.Para(t.shortAnswer(*run.Answer)...)
		doc.Note(t.text(answerReady))
	default:
		doc.Para(t.lead(run.Report)...)
		doc.Note(t.text(reportReady))
	}
}

func (t *thread) halted() blocks.Line {
	alone := stopped
	by := stoppedBy
	if t.run.Status == research.Cancelled {
		alone = cancelled
		by = cancelledBy
	}
	if t.run.StoppedBy == "" {
		return t.line(alone)
	}
	return t.line(by, blocks.User(t.run.StoppedBy))
}

// failure is posted anew for each failure, so that each one notifies.
func (t *thread) failure() {
	if t.run.Status != research.Failed || t.run.Problem == nil {
		return
	}
	var doc blocks.Doc
	advice := "⚠️ " + wording.Advice(t.run.Problem, t.run.Language)
	doc.Para(blocks.Text(advice))
	if research.HasCause(t.run.Problem, research.CauseCurrency, research.CauseCapUnread) { // Only other words can help.
		doc.Buttons(t.deleteButton())
	} else {
		doc.Note(t.text(progressKept))
		doc.Buttons(t.button(Retry, retryLabel, Ref{}).WithStyle(slack.StylePrimary), t.deleteButton())
	}
	t.add(t.reply("failure/"+strconv.Itoa(t.run.Failures), advice), &doc)
}

func (t *thread) deleteButton() *slack.ButtonBlockElement {
	plain := func(w words) *slack.TextBlockObject { return blocks.Plain(t.text(w)) }
	confirm := slack.NewConfirmationBlockObject(plain(deleteTitle), plain(deleteText), plain(deleteLabel), plain(keepLabel))
	return t.button(Delete, deleteLabel, Ref{}).WithConfirm(confirm.WithStyle(slack.StyleDanger))
}

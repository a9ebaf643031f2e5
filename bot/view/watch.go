package view

import (
	"github.com/slack-go/slack"

	"dossier/bot/blocks"
	"dossier/research"
	"dossier/research/wording"
)

// The IDs of the buttons that act on a watch.
const (
	Watch       = "watch"
	PauseWatch  = "pause-watch"
	ResumeWatch = "resume-watch"
	EndWatch    = "end-watch"
)

var (
	watchLabel  = words{En: "Watch", Ja: "ウォッチ"}
	pauseLabel  = words{En: "Pause", Ja: "一時停止"}
	resumeLabel = words{En: "Resume", Ja: "再開"}
	endLabel    = words{En: "End watch", Ja: "ウォッチを終了"}
	ownWatches  = words{En: "Your watches", Ja: "あなたのウォッチ"}

	watchedFor  = words{En: "👀 Watched for %s: %s", Ja: "👀 %s さんのウォッチ: %s"}
	watchFound  = words{En: "👀 For %s's watch: %s", Ja: "👀 %s さんのウォッチ: %s"}
	willCheck   = words{En: "I will check this report %s. The next time is %s.", Ja: "このレポートを%sに確認します。次回は %s です。"}
	postsAlways = words{En: "I will post only if something in it changes.", Ja: "内容に変更があったときだけ投稿します。"}
	postsIf     = words{En: "I will post only if: %s", Ja: "投稿する条件: %s"}
	watchEnded  = words{En: "The watch has ended.", Ja: "ウォッチを終了しました。"}
	watchIs     = words{En: "The watch is %s.", Ja: "ウォッチの状態: %s"}
	howToResume = words{En: "Resume is on the thread's first message.", Ja: "スレッド先頭の「再開」で再開できます。"}
	howToPause  = words{
		En: "Each check counts toward its owner's daily cap. Pause or end it on the thread's first message, or in my Home tab.",
		Ja: "確認にかかる分は、設定した人の1日の上限に含まれます。一時停止と終了は、スレッド先頭またはホームタブからできます。"}
	howToChange = words{
		En: "To change it, mention me: “every day at 8:00, and only post if a price changes”.",
		Ja: "変更するにはメンションしてください。例:「毎日 8:00 に確認して、価格が変わったときだけ投稿して」"}

	// NoWatch and NotTheWatcher refuse an order.
	NoWatch       = words{En: "This report is not being watched.", Ja: "このレポートはウォッチされていません。"}
	NotTheWatcher = words{En: "Only the person who set this watch can change it.", Ja: "ウォッチを変更できるのは、設定した人だけです。"}
	// WatchHasNoPlace is sent to a watch's owner, since the thread cannot say it.
	WatchHasNoPlace = words{
		En: "I paused your watch on “%s”, because I can no longer work in %s. You can resume or end it in my Home tab.",
		Ja: "「%s」のウォッチを一時停止しました。%s で作業できなくなったためです。再開や終了はホームタブからできます。"}
)

var watchObstacles = map[research.Obstacle]words{
	research.NoWatch:       NoWatch,
	research.NotTheWatcher: NotTheWatcher,
	research.TooOften: {
		En: "I can check at most once a day, so nothing was set. Try “every day at 9:00”.",
		Ja: "確認は1日1回までのため、設定していません。例:「毎日 9:00 に確認して」"},
	research.UnknownSchedule: {
		En: "I cannot keep that schedule, so nothing was set. I can check every day, on certain weekdays, or on one of a month's first 28 days.",
		Ja: "その日程には対応していないため、設定していません。毎日、指定の曜日、または毎月1〜28日のいずれかを指定してください。"},
	research.UnknownZone: {
		En: "I do not know that time zone, so nothing was set. Name one like Europe/Berlin.",
		Ja: "タイムゾーンを特定できず、設定していません。Asia/Tokyo のように指定してください。"},
}

// watchStatus puts the watch on the run's first message, which is all that a quiet check changes.
func (t *thread) watchStatus(doc *blocks.Doc) {
	w := t.run.Watch
	if w == nil {
		return
	}
	doc.Para(t.line(watchedFor, t.person(w.Owner), blocks.Text(t.watchLine(*w)))...)
	doc.Buttons(t.watchButtons(t.run.ID, *w)...)
}

func (v voice) watchLine(w research.Watch) string {
	return dotted(wording.ScheduleText(w.Schedule, string(v)), wording.WatchStatus(w, string(v)))
}

func (v voice) watchButtons(run string, w research.Watch) []slack.BlockElement {
	ref := Ref{Run: run}.String()
	toggle := blocks.Button(PauseWatch, v.text(pauseLabel), ref)
	if w.Paused != "" {
		toggle = blocks.Button(ResumeWatch, v.text(resumeLabel), ref)
	}
	return []slack.BlockElement{toggle, blocks.Button(EndWatch, v.text(endLabel), ref)}
}

// isSilent reports whether an exchange is a watch's own, with nothing to post: it is under way, failed, or found nothing that matters.
func isSilent(e research.Exchange) bool {
	switch {
	case !e.Scheduled:
		return false
	case e.Reply != nil:
		return e.Reply.Watch.Paused == research.PausedNoPlace
	}
	return e.Patch == nil || e.Patch.Version == 0 || e.Patch.Quiet
}

// watchReply says back the watch as an order or a pause left it.
func (t *thread) watchReply(key, by string, reply research.Reply) {
	w := reply.Watch
	var text, hint string
	switch {
	case reply.Obstacle != "":
		text = t.text(watchObstacles[reply.Obstacle])
	case w == nil:
		text = t.text(watchEnded)
	case w.Paused != "":
		text = t.text(watchIs, wording.WatchStatus(*w, t.run.Language))
		if reply.Problem != nil {
			text += "\n" + wording.Advice(reply.Problem, t.run.Language)
		}
		hint = t.text(howToResume)
	default:
		text = t.text(willCheck, wording.ScheduleText(w.Schedule, t.run.Language), wording.WatchTime(w.Next, w.Schedule, t.run.Language))
		text += "\n" + t.condition(*w)
		hint = t.text(howToPause)
		if !t.run.Digest { // It takes a model to read a schedule.
			hint = t.text(howToChange) + "\n" + hint
		}
	}
	var doc blocks.Doc
	doc.Para(t.line(requestOf, t.person(by), blocks.Text(text))...)
	doc.Note(hint)
	t.add(t.reply(key, text), &doc)
}

func (v voice) condition(w research.Watch) string {
	if w.Condition == "" {
		return v.text(postsAlways)
	}
	return v.text(postsIf, w.Condition)
}

// A Watched is a report with its watch, as its owner's Home tab shows it.
type Watched struct {
	Listed
	Run   string
	Watch research.Watch
}

func (v voice) watches(doc *blocks.Doc, watched []Watched) {
	if len(watched) > 0 {
		doc.Title(v.text(ownWatches))
	}
	for _, w := range watched {
		title := blocks.Link(blocks.Clip(w.Title, 100), w.Link)
		title.Bold = true
		doc.Para(title, newline, blocks.Text(v.watchLine(w.Watch)), newline, blocks.Text(v.condition(w.Watch)))
		doc.Buttons(v.watchButtons(w.Run, w.Watch)...)
	}
}

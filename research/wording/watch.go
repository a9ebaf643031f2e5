package wording

import (
	"strings"
	"time"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/phrase"
	"dossier/research/watch"
)

var pauses = map[research.Pause]phrase.Text{
	research.PausedByHand:  {En: "paused", Ja: "一時停止中"},
	research.PausedFailing: {En: "paused after three failures", Ja: "3回続けて失敗したため一時停止中"},
	research.PausedNoOwner: {En: "paused: its owner is gone or no longer allowed", Ja: "設定した人が利用できなくなったため一時停止中"},
	research.PausedNoPlace: {En: "paused: its channel is gone or no longer allowed", Ja: "チャンネルが利用できなくなったため一時停止中"},
}

func weekday(day time.Weekday, lang string) string {
	return phrase.Text{En: day.String(), Ja: string([]rune("日月火水木金土")[day])}.In(lang)
}

// ScheduleText is "every Monday at 09:00 (Asia/Tokyo)".
func ScheduleText(s research.Schedule, lang string) string {
	days := phrase.Text{En: "every day", Ja: "毎日"}.In(lang)
	if s.MonthDay > 0 {
		days = phrase.Text{En: "on day %d of every month", Ja: "毎月%d日"}.In(lang, s.MonthDay)
	} else if len(s.Weekdays) > 0 {
		names := lo.Map(s.Weekdays, func(day time.Weekday, _ int) string { return weekday(day, lang) })
		days = phrase.Text{En: "every %s", Ja: "毎週%s曜日"}.In(lang, strings.Join(names, phrase.Text{En: ", ", Ja: "・"}.In(lang)))
	}
	return phrase.Text{En: "%s at %02d:%02d (%s)", Ja: "%s %02d:%02d（%s）"}.In(lang, days, s.Hour, s.Minute, s.Zone)
}

// WatchTime gives a moment in a schedule's own time zone.
func WatchTime(t time.Time, s research.Schedule, lang string) string {
	t = t.In(watch.Location(s))
	if lang == "ja" {
		return t.Format("2006年1月2日（") + weekday(t.Weekday(), lang) + t.Format("）15:04")
	}
	return t.Format("Mon 2 Jan 2006, 15:04")
}

// WatchStatus says when a watch is next due or why it is paused, and how its last refresh went.
func WatchStatus(w research.Watch, lang string) string {
	parts := []string{pauses[w.Paused].In(lang)}
	if w.Paused == "" {
		parts[0] = phrase.Text{En: "next %s", Ja: "次回 %s"}.In(lang, WatchTime(w.Next, w.Schedule, lang))
	}
	if !w.Checked.IsZero() {
		parts = append(parts, phrase.Text{En: "last checked %s", Ja: "最終確認 %s"}.In(lang, WatchTime(w.Checked, w.Schedule, lang)))
	}
	if w.Failures > 0 && w.Paused == "" {
		parts = append(parts, phrase.Text{En: "the last check failed", Ja: "前回の確認は失敗"}.In(lang))
	}
	return strings.Join(parts, " · ")
}

package wording

import (
	"dossier/research"
	"dossier/research/phrase"
)

// Delay says why a run is slow, or returns "". The caller clears a PausedUntil that has passed.
func Delay(p research.Progress, lang string) string {
	switch {
	case p.Unanswered != "":
		return phrase.Text{
			En: "Still waiting for %s to answer. If it stays silent, I will ask again.",
			Ja: "%s からの応答を待っています。応答がなければ再試行します。",
		}.In(lang, p.Unanswered)
	case !p.PausedUntil.IsZero():
		return phrase.Text{
			En: "Paused for the rate limit of %s. Work resumes by itself.",
			Ja: "%s のレート制限のため待機しています。自動で再開します。",
		}.In(lang, p.LimitedBy)
	}
	return ""
}

// LimitNotice says, under an outline, what the model's rate limit will do to the report, or returns "".
func LimitNotice(e research.Estimate, lang string) string {
	switch {
	case e.ReadsLess:
		return phrase.Text{
			En: "The model's rate limit is low, so this report will take longer and read less than usual. A higher limit on the key lifts both.",
			Ja: "モデルのレート制限が低いため、通常より時間がかかり、読む量も少なくなります。キーの上限を引き上げると解消します。",
		}.In(lang)
	case e.Slowed:
		return phrase.Text{
			En: "The model's rate limit is low, so this report will take longer than usual.",
			Ja: "モデルのレート制限が低いため、通常より時間がかかります。",
		}.In(lang)
	}
	return ""
}

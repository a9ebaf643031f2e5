package wording

import (
	"fmt"
	"strings"
	"time"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/cite"
	"dossier/research/phrase"
)

// Receipt says in one line what a result took and how it was checked.
func Receipt(run research.Run) string {
	lang := run.Language
	claims, sources, tally := checkedIn(run)
	var parts []string
	start := run.Approved // the time that people took to read the outline is not the run's
	if start.IsZero() || run.Request.AutoApprove {
		start = run.Created
	}
	if !start.IsZero() && run.Finished.After(start) {
		parts = append(parts, Duration(run.Finished.Sub(start), lang))
	}
	parts = append(parts, counted(len(cite.Cited(claims, sources)), lang, "source", "出典 %d 件"))
	if tally.Checked > 0 {
		parts = append(parts, TallyText(tally, lang), kindCounts(claims, lang))
	}
	usage := run.Spent()
	if usage.CachedTokens > 0 {
		cached := phrase.Text{En: "%d%% cached", Ja: "%d%% はキャッシュ"}.In(lang, 100*usage.CachedTokens/usage.Tokens())
		parts = append(parts, Tokens(usage.Tokens(), lang)+phrase.Aside(cached, lang))
	} else if usage.Tokens() > 0 {
		parts = append(parts, Tokens(usage.Tokens(), lang))
	}
	if usage.PaidSearches > 0 {
		parts = append(parts, phrase.Text{En: "paid searches: %d", Ja: "有料検索 %d 回"}.In(lang, usage.PaidSearches))
	}
	if usage.USD > 0 {
		parts = append(parts, Dollars(usage.USD))
	}
	return strings.Join(lo.Compact(parts), " · ")
}

// checkedIn returns the claims of whichever result a run has, the sources that they may cite, and the check's counts.
func checkedIn(run research.Run) ([]check.Claim, research.References, check.Tally) {
	switch {
	case run.Answer != nil:
		return run.Answer.Claims(), run.Answer.Sources, run.Answer.Tally
	case run.Verdict != nil:
		return []check.Claim{{Quotes: run.Verdict.Quotes}}, run.Verdict.Sources, check.Tally{}
	}
	return run.Report.Claims(), run.Report.Sources, run.Report.Tally
}

// TallyText gives the check's counts.
func TallyText(t check.Tally, lang string) string {
	return phrase.Text{En: "%s checked against sources (%d repaired, %d removed)", Ja: "%sを出典と照合（修正 %d、削除 %d）"}.
		In(lang, counted(t.Checked, lang, "claim", "%d 件の記述"), t.Repaired, t.Removed)
}

func counted(n int, lang, noun, japanese string) string {
	if n != 1 {
		noun += "s"
	}
	return phrase.Text{En: "%d " + noun, Ja: japanese}.In(lang, n)
}

// Duration is "42 s" or "3 min 5 s".
func Duration(d time.Duration, lang string) string {
	seconds := max(int(d.Round(time.Second).Seconds()), 1)
	switch {
	case seconds < 60:
		return phrase.Text{En: "%d s", Ja: "%d秒"}.In(lang, seconds)
	case seconds%60 == 0:
		return phrase.Text{En: "%d min", Ja: "%d分"}.In(lang, seconds/60)
	}
	return phrase.Text{En: "%d min %d s", Ja: "%d分%d秒"}.In(lang, seconds/60, seconds%60)
}

// Tokens is "850 tokens" or "41k tokens".
func Tokens(n int, lang string) string {
	amount := fmt.Sprint(n)
	if n >= 10_000 {
		amount = fmt.Sprintf("%dk", (n+500)/1000)
	}
	return phrase.Text{En: "%s tokens", Ja: "%s トークン"}.In(lang, amount)
}

// Dollars never shows a cost as nothing.
func Dollars(usd float64) string {
	if usd < 0.01 {
		return fmt.Sprintf("$%.3f", max(usd, 0.001))
	}
	return fmt.Sprintf("$%.2f", usd)
}

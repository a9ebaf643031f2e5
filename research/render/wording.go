package render

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/phrase"
)

// Headings and short notices.
var (
	SourcesHeading = phrase.Text{En: "Sources", Ja: "出典"}
	GapsHeading    = phrase.Text{En: "What could not be found", Ja: "確認できなかった点"}
	UnknownCell    = phrase.Text{En: "unknown", Ja: "不明"}
	Page           = phrase.Text{En: "p. %d", Ja: "%dページ"}
	undated        = phrase.Text{En: "undated", Ja: "日付不明"}
	slidePlace     = phrase.Text{En: "slide %d", Ja: "スライド%d"}
	sheetPlace     = phrase.Text{En: "sheet “%s”", Ja: "シート「%s」"}
	// Since follows the names of the sources that a run searches.
	Since = phrase.Text{En: "since %s", Ja: "%s 以降"}
	// WrongLanguage goes above a section whose writer twice missed the report's language.
	WrongLanguage = phrase.Text{
		En: "The model did not write this section in the report's language.",
		Ja: "このセクションは、モデルが日本語で書けなかったため別の言語のままです。",
	}
	// ClosestQuotes opens a digest's answer, which cannot tell whether they settle the question.
	ClosestQuotes = phrase.Text{En: "With no model I can only quote. These passages come closest.", Ja: "モデルが未設定のため、質問に近い箇所をそのまま引用します。"}
	// Unanswered opens an answer whose chain is broken, and MissingLink names the break.
	Unanswered  = phrase.Text{En: "I could not answer this from the sources.", Ja: "情報源からは回答できませんでした。"}
	MissingLink = phrase.Text{En: "Still missing: %s", Ja: "不足している情報: %s"}

	contentsHeading = phrase.Text{En: "Contents", Ja: "目次"}
	unfinished      = phrase.Text{
		En: "This report is unfinished. It holds what had been checked when the work stopped.",
		Ja: "このレポートは未完成です。作業が止まった時点で照合済みだった内容のみを収録しています。",
	}
)

var sectionTitles = map[string]phrase.Text{
	research.SummaryID:    {En: "Summary", Ja: "要約"},
	research.AlsoFoundID:  {En: "Also found", Ja: "その他の調査結果"},
	research.ConclusionID: {En: "Conclusion", Ja: "結論"},
}

// Title is the report's title, or else what was asked.
func Title(run research.Run) string {
	return oneLine(cmp.Or(run.Title(), run.Request.Topic))
}

// SectionTitle also names the sections that have no title of their own.
func SectionTitle(s research.Section, lang string) string {
	return cmp.Or(oneLine(s.Title), sectionTitles[s.ID].In(lang))
}

var providerNames = map[string]phrase.Text{
	"wikipedia":  {En: "Wikipedia", Ja: "Wikipedia"},
	"tavily":     {En: "Web (Tavily)", Ja: "ウェブ（Tavily）"},
	"openai":     {En: "Web (OpenAI)", Ja: "ウェブ（OpenAI）"},
	"searxng":    {En: "Web (SearXNG)", Ja: "ウェブ（SearXNG）"},
	"duckduckgo": {En: "Web (DuckDuckGo)", Ja: "ウェブ（DuckDuckGo）"},
	"arxiv":      {En: "arXiv", Ja: "arXiv"},
	"docs":       {En: "Your documents", Ja: "お手元の資料"},
}

// ProviderName is what people call a source that a setting names.
func ProviderName(provider, lang string) string {
	return cmp.Or(providerNames[provider].In(lang), provider)
}

// PerspectiveName also names the interview with private sources.
func PerspectiveName(p research.Perspective, lang string) string {
	if p.Private && p.Name == "" {
		return phrase.Text{En: "Your documents", Ja: "お手元の資料"}.In(lang)
	}
	return p.Name
}

// DigestNotice says that no model wrote the report, and how to get one that does.
func DigestNotice(lang string) string {
	return phrase.Text{
		En: "This is a digest of quotes: every sentence is copied from its source, and no model wrote it. For a written report, set OPENAI_API_KEY, or OPENAI_BASE_URL and DOSSIER_MODEL.",
		Ja: "これは引用のダイジェストです。すべての文は出典からの抜粋で、モデルは執筆していません。執筆されたレポートが必要な場合は、OPENAI_API_KEY、または OPENAI_BASE_URL と DOSSIER_MODEL を設定してください。",
	}.In(lang)
}

var rulings = map[research.Ruling]phrase.Text{
	research.Supported:    {En: "Supported by the sources", Ja: "出典による裏付けがあります"},
	research.Contradicted: {En: "Contradicted by the sources", Ja: "出典と矛盾しています"},
	research.Unsupported:  {En: "Unsupported: the sources found do not settle it", Ja: "裏付けが見つかりませんでした"},
}

// RulingText is a verdict's headline.
func RulingText(r research.Ruling, lang string) string { return rulings[r].In(lang) }

var gapTexts = map[research.GapKind]phrase.Text{
	research.GapUnanswered: {En: "No evidence was found for: {}", Ja: "根拠が見つかりませんでした: {}"},
	research.GapAngle:      {En: "An angle is missing because its interview failed: {}", Ja: "インタビューに失敗したため、次の視点が欠けています: {}"},
	research.GapProvider:   {En: "Could not search {}", Ja: "{} を検索できませんでした"},
	research.GapAudience: {
		En: "Did not search {}, because not everybody here may read it",
		Ja: "この会話の全員には閲覧権限がないため、{} は検索していません"},
	research.GapChannel: {
		En: "Did not read {}: I am not in a channel of that name, or cannot tell that everybody here may read it. Ask there, or in a direct message",
		Ja: "{} は読んでいません。ボットがそのチャンネルに参加していないか、この会話の全員が閲覧できると確認できません。そのチャンネルかDMで質問してください"},
	research.GapHistory:    {En: "Read only part of {}", Ja: "{} は一部だけを読みました"},
	research.GapUnreadable: {En: "Could not read {}", Ja: "{} を読み取れませんでした"},
	research.GapPartial: {
		En: "Used only the start and the best matches of {}; send it alone to search all of it",
		Ja: "{} は冒頭と依頼に近い部分だけを使いました（全体を検索するには単独で送ってください）"},
	research.GapUnwritten: {En: "This section was not finished: {}", Ja: "次のセクションは未完成です: {}"},
	research.GapUnreviewed: {
		En: "Each claim was checked, but the model could not review the report as a whole for repeats or contradictions.",
		Ja: "各記述は照合済みですが、重複や矛盾がないかの全体の見直しはできませんでした。",
	},
	research.GapRow: {
		En: "This row was cut short, so its unknown cells may not have been looked for: {}",
		Ja: "次の行は調査が途中で終わったため、「不明」の欄は未調査の可能性があります: {}"},
	research.GapUnapproved: {
		En: "I did not search the web for what only private text says, since no such search was approved.",
		Ja: "非公開の内容についての検索は、承認されていないため行っていません。"},
	research.GapClaims: {
		En: "{} may have more claims than were checked. Send it in parts to have all of them checked.",
		Ja: "{} には未検証の記述が残っている可能性があります。すべて検証するには分割して送ってください。"},
	research.GapThin:         {En: "The evidence was thin, so this report is short.", Ja: "根拠が少なかったため、短いレポートになっています。"},
	research.GapBudget:       {En: "A spending cap ended the research early.", Ja: "上限に達したため、調査を途中で終了しました。"},
	research.GapRateLimit:    {En: "Less than usual was read, to fit the model's rate limit.", Ja: "モデルのレート制限に合わせて、読む量を通常より減らしました。"},
	research.GapUnrecognised: {En: "Could not check {}: it now shows something else", Ja: "{} は別の内容に変わっており、確認できませんでした"},
	research.GapUnweighed:    {En: "Some new text is left for the next refresh.", Ja: "新しい内容の一部は、次回の再確認で扱います。"},
}

// GapText says in one line what a result lacks.
func GapText(g research.Gap, lang string) string {
	if g.Kind == research.GapAngle && g.Subject == "" {
		g.Subject = PerspectiveName(research.Perspective{Private: true}, lang)
	}
	if g.Kind == research.GapUnwritten && g.Subject == research.SummaryID {
		g.Subject = SectionTitle(research.Section{ID: g.Subject}, lang)
	}
	return about(gapTexts[g.Kind], g.Subject, lang) + aside(g.Detail, lang)
}

// about puts the subject in place of a phrase's "{}", if it has one.
func about(t phrase.Text, subject, lang string) string {
	return strings.ReplaceAll(t.In(lang), "{}", oneLine(subject))
}

func aside(detail, lang string) string {
	if detail = strings.TrimRight(oneLine(detail), ".。"); detail == "" {
		return ""
	}
	return phrase.Text{En: " (%s)", Ja: "（%s）"}.In(lang, detail)
}

// Receipt says in one line what a result took and how it was checked.
func Receipt(run research.Run) string {
	lang, r := run.Language, resultOf(run)
	var parts []string
	start := run.Approved // the time that people took to read the outline is not the run's
	if start.IsZero() || run.Request.AutoApprove {
		start = run.Created
	}
	if !start.IsZero() && run.Finished.After(start) {
		parts = append(parts, Duration(run.Finished.Sub(start), lang))
	}
	parts = append(parts, counted(len(r.cited()), lang, "source", "出典 %d 件"))
	if r.tally.Checked > 0 {
		parts = append(parts, TallyText(r.tally, lang))
	}
	if kinds := kindCounts(r.claims, lang); kinds != "" {
		parts = append(parts, kinds)
	}
	usage := spent(run)
	if usage.CachedTokens > 0 {
		cached := phrase.Text{En: "%d%% cached", Ja: "%d%% はキャッシュ"}.In(lang, 100*usage.CachedTokens/usage.Tokens())
		parts = append(parts, Tokens(usage.Tokens(), lang)+aside(cached, lang))
	} else if usage.Tokens() > 0 {
		parts = append(parts, Tokens(usage.Tokens(), lang))
	}
	if usage.PaidSearches > 0 {
		parts = append(parts, phrase.Text{En: "paid searches: %d", Ja: "有料検索 %d 回"}.In(lang, usage.PaidSearches))
	}
	if usage.USD > 0 {
		parts = append(parts, Dollars(usage.USD))
	}
	return strings.Join(parts, " · ")
}

// spent is what the first result cost, or what has been spent toward one.
func spent(run research.Run) research.Usage { return cmp.Or(run.Receipt, run.Usage) }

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

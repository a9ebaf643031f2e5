// Package wording holds the words that Slack, the terminal and the files share, such as advice, receipts and what a change did.
// They are plain text, which their callers escape.
package wording

import (
	"cmp"
	"strings"

	"dossier/research"
	"dossier/research/phrase"
)

// Headings and short notices.
var (
	SourcesHeading = phrase.Text{En: "Sources", Ja: "出典"}
	GapsHeading    = phrase.Text{En: "What could not be found", Ja: "確認できなかった点"}
	UnknownCell    = phrase.Text{En: "unknown", Ja: "不明"}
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
)

var sectionTitles = map[string]phrase.Text{
	research.SummaryID:    {En: "Summary", Ja: "要約"},
	research.AlsoFoundID:  {En: "Also found", Ja: "その他の調査結果"},
	research.ConclusionID: {En: "Conclusion", Ja: "結論"},
}

// Title is the report's title, or else what was asked.
func Title(run research.Run) string {
	return phrase.OneLine(cmp.Or(run.Title(), run.Request.Topic))
}

// SectionTitle also names the sections that have no title of their own.
func SectionTitle(s research.Section, lang string) string {
	return cmp.Or(phrase.OneLine(s.Title), sectionTitles[s.ID].In(lang))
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
		return ProviderName("docs", lang)
	}
	return p.Name
}

// DigestNotice says that no model wrote the report, and how to get one that does.
func DigestNotice(lang string) string {
	return phrase.Text{
		En: "This is a digest of quotes: every sentence is copied from its source, and no model wrote it. " +
			"For a written report, set OPENAI_API_KEY, or OPENAI_BASE_URL and DOSSIER_MODEL.",
		Ja: "これは引用のダイジェストです。すべての文は出典からの抜粋で、モデルは執筆していません。" +
			"執筆されたレポートが必要な場合は、OPENAI_API_KEY、または OPENAI_BASE_URL と DOSSIER_MODEL を設定してください。",
	}.In(lang)
}

var rulings = map[research.Ruling]phrase.Text{
	research.Supported:    {En: "Supported by the sources", Ja: "出典による裏付けがあります"},
	research.Contradicted: {En: "Contradicted by the sources", Ja: "出典と矛盾しています"},
	research.Unsupported:  {En: "Unsupported: the sources found do not settle it", Ja: "裏付けが見つかりませんでした"},
}

// RulingText is a verdict's headline.
func RulingText(r research.Ruling, lang string) string { return rulings[r].In(lang) }

// about puts the subject in place of a phrase's "{}", if it has one.
func about(t phrase.Text, subject, lang string) string {
	return strings.ReplaceAll(t.In(lang), "{}", phrase.OneLine(subject))
}

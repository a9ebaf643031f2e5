package wording

import (
	"strings"

	"dossier/research"
	"dossier/research/phrase"
)

var gapTexts = map[research.GapKind]phrase.Text{
	research.GapUnanswered: {En: "No evidence was found for: {}", Ja: "根拠が見つかりませんでした: {}"},
	research.GapAngle:      {En: "An angle is missing because its interview failed: {}", Ja: "インタビューに失敗したため、次の視点が欠けています: {}"},
	research.GapProvider:   {En: "Could not search {}", Ja: "{} を検索できませんでした"},
	research.GapAudience: {
		En: "Did not search {}, because not everybody here may read it",
		Ja: "この会話の全員には閲覧権限がないため、{} は検索していません"},
	research.GapChannel: {
		En: "Did not read {}: I am not in a channel of that name, or cannot tell that everybody here may read it. " +
			"Ask there, or in a direct message",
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
	return about(gapTexts[g.Kind], g.Subject, lang) + phrase.Aside(g.Detail, lang)
}

var skipTexts = map[research.SkipKind]phrase.Text{
	research.SkipIgnored:     {En: "%d ignored by .gitignore", Ja: ".gitignore の対象 %d件"},
	research.SkipCredentials: {En: "%d holding credentials", Ja: "認証情報 %d件"},
	research.SkipOwnOutput:   {En: "%d written by Dossier", Ja: "Dossier の出力 %d件"},
	research.SkipLink:        {En: "%d linked from elsewhere", Ja: "シンボリックリンク %d件"},
	research.SkipNoExtension: {En: "%d with no extension", Ja: "拡張子なし %d件"},
	research.SkipUnreadable:  {En: "%d unreadable", Ja: "読み取り不可 %d件"},
}

// SkippedText says in one sentence what was not read in the documents folder, or nothing if all was.
func SkippedText(skipped []research.Skipped, lang string) string {
	const maxFormats = 8
	var parts []string
	var formats, others int
	for _, s := range skipped {
		text, isReason := skipTexts[s.Kind]
		switch {
		case isReason:
			parts = append(parts, text.In(lang, s.Count))
		case formats < maxFormats:
			formats++
			parts = append(parts, phrase.Text{En: "%d %s", Ja: "%[2]s %[1]d件"}.In(lang, s.Count, phrase.OneLine(string(s.Kind))))
		default:
			others += s.Count
		}
	}
	if others > 0 {
		parts = append(parts, phrase.Text{En: "%d in other formats", Ja: "その他の形式 %d件"}.In(lang, others))
	}
	if len(parts) == 0 {
		return ""
	}
	list := strings.Join(parts, phrase.Text{En: ", ", Ja: "、"}.In(lang))
	return phrase.Text{En: "Files skipped in the documents folder: %s.", Ja: "資料フォルダで読み込まなかったファイル: %s。"}.In(lang, list)
}

package render

import (
	"strings"

	"dossier/research"
	"dossier/research/phrase"
)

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
	formats, others := 0, 0
	for _, s := range skipped {
		text, isReason := skipTexts[s.Kind]
		switch {
		case isReason:
			parts = append(parts, text.In(lang, s.Count))
		case formats < maxFormats:
			formats++
			parts = append(parts, phrase.Text{En: "%d %s", Ja: "%[2]s %[1]d件"}.In(lang, s.Count, oneLine(string(s.Kind))))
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

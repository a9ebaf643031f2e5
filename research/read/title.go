package read

import (
	"slices"

	"dossier/research/evidence"
)

// junkTitle matches what programs put in a title that the author left empty:
// a placeholder, or the name or address of the file that was printed.
var junkTitle = lazyRegexp(`(?i)^[(\["]?(untitled|anonymous|no title|unknown|title|none|null|blank|` +
	`(untitled |new |word |powerpoint )?(document|presentation|spreadsheet|page)|slide|book|sheet|` +
	`無題|名称未設定|(無題の|powerpoint )?(文書|ドキュメント|プレゼンテーション)|スライド)[ _-]?\d*[)\]"]?$` +
	`|^(about:|data:|blob:|(file|https?)://|[a-z]:\\|\W?microsoft (word|powerpoint|excel) - )` +
	`|\.(docx?|pdf|dvi|tex|indd|pptx?|xlsx?|html?|od[tsp]|rtf|tmp)\W?$`)

// titleOf returns the title that a document declares, or else its opening heading, or else "".
func titleOf(doc evidence.Document, f format) string {
	titles := []string{doc.Source.Title}
	first := slices.IndexFunc(doc.Blocks, func(b evidence.Block) bool { return b.Kind != evidence.Notice })
	if f != formatXLSX && first >= 0 && doc.Blocks[first].Kind == evidence.Heading { // A sheet's name is not its workbook's.
		titles = append(titles, doc.Blocks[first].Text)
	}
	for _, title := range titles {
		if title != "" && !junkTitle().MatchString(title) {
			return shorten(title)
		}
	}
	return ""
}

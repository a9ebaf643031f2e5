package read

import (
	"strings"
	"unicode"

	"dossier/research/evidence"
)

// statusWords matches a page header, footer or watermark that says the document does not stand as it is.
var statusWords = lazyRegexp(`(?i)\b(superseded|draft|obsolete|withdrawn|expired|deprecated|outdated|repealed|cancell?ed|void|` +
	`not (yet )?(approved|valid|final|in force)|no longer|do not use|for discussion)\b|廃止|旧版|失効|草案|素案|無効|ドラフト|[(（]案[)）]|未承認`)

// marginBlocks returns each line of a document's headers and footers once: the notices of its status, and the others.
func marginBlocks(lines []string) (notices, others []evidence.Block) {
	const maxNotice, maxNotices = 200, 3
	seen := map[string]bool{}
	for _, line := range lines {
		words := strings.TrimFunc(strings.NewReplacer("Page", "", "of", "", "ページ", "").Replace(line), func(r rune) bool { return !unicode.IsLetter(r) })
		switch {
		case seen[words] || words == "":
		case len(line) <= maxNotice && len(notices) < maxNotices && statusWords().MatchString(line):
			notices = append(notices, evidence.Block{Kind: evidence.Notice, Text: line})
			seen[words] = true
		case !seen[line]:
			others = append(others, evidence.Block{Text: line})
			seen[line] = true
		}
	}
	return notices, others
}

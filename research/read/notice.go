package read

import (
	"slices"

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
		words := marginWords(line)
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

// commonNotices returns the notices among the margins of all pages.
// One that few pages have is a chapter's title, such as "Obsolete features".
func commonNotices(lines []string, pages int) []evidence.Block {
	counts := map[string]int{}
	for _, line := range lines {
		counts[marginWords(line)]++
	}
	notices, _ := marginBlocks(slices.DeleteFunc(lines, func(line string) bool { return counts[marginWords(line)]*3 <= pages }))
	return notices
}

var pageLabel = lazyRegexp(`(?i)\bpage\b|\bof\b|ページ|\PL`)

// marginWords returns the letters of a line, less those that number its page.
func marginWords(line string) string { return pageLabel().ReplaceAllString(line, "") }

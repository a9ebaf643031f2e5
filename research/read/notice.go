package read

import (
	"slices"

	"golang.org/x/net/html"

	"dossier/research/evidence"
)

// statusWords matches a page header, footer or watermark that says the document does not stand as it is.
var statusWords = lazyRegexp(`(?i)\b(superseded|draft|obsolete|withdrawn|expired|deprecated|outdated|repealed|cancell?ed|void|` +
	`replaced by|archived|rescinded|revoked|out of date|(old|older|previous) (version|edition)|` +
	`not (yet )?(approved|valid|final|current|in force)|no longer|do not use|for discussion)\b|` +
	`廃止|廃版|改[定訂正]前|古いバージョン|旧版|失効|草案|素案|無効|ドラフト|[(（]案[)）]|未承認`)

// maxNotice is the length in bytes of the longest notice, which every passage repeats.
const maxNotice = 200

// marginBlocks returns each line of a document's headers and footers once: the notices of its status, and the others.
func marginBlocks(lines []string) (notices, others []evidence.Block) {
	const maxNotices = 3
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

var wholeDocument = lazyRegexp(`(?i)\bthis (page|document|documentation|version|article|policy|guidance|publication)\b|` +
	`(この|本)(ページ|文書|記事|規程)`)

// bannersOf takes from a page the banners that say that it does not stand as it is.
func bannersOf(root *html.Node) (notices []evidence.Block) {
	var lines []string
	prune(root, func(n *html.Node) bool {
		if attr(n, "role") != "alert" && !isNamed(n, "banner", "notice", "alert", "outdated", "archived", "withdrawn") {
			return false
		}
		text := squeeze(shortText(n))
		isNotice := len(text) <= maxNotice && statusWords().MatchString(text) && wholeDocument().MatchString(text)
		if isNotice {
			lines = append(lines, text)
		}
		return isNotice
	})
	notices, _ = marginBlocks(lines)
	return notices
}

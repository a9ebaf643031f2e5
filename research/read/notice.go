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

// Every passage repeats the notices, so they are few, and no longer than so many bytes.
const maxNotices, maxNotice = 3, 200

// marginBlocks returns each line of a document's headers and footers once: the notices of its status, and the others.
func marginBlocks(lines []string) (notices, others []evidence.Block) {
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

var wholeDocument = lazyRegexp(`(?i)\bthis (page|document|documentation|version|article|policy|guidance|publication) (is|was|has|may)\b|` +
	`(この|本)(ページ|文書|記事|規程)`)

// bannersOf takes from a page the banners that say that it does not stand as it is.
func bannersOf(root *html.Node) (notices []evidence.Block) {
	var lines []string
	prune(root, func(n *html.Node) bool {
		if attr(n, "role") != "alert" && !isNamed(n, "banner", "notice", "alert", "outdated", "archived", "withdrawn") {
			return false
		}
		text := squeeze(shortText(n))
		if isOwnStatus(text) {
			lines = append(lines, text)
		}
		return isOwnStatus(text)
	})
	notices, _ = marginBlocks(lines)
	return notices
}

// isOwnStatus is true of a short text in which a document says that it does not stand as it is.
func isOwnStatus(text string) bool {
	return len(text) <= maxNotice && wholeDocument().MatchString(text) && statusWords().MatchString(text)
}

// headWithStatus makes a notice of such a paragraph at a document's head.
func headWithStatus(blocks []evidence.Block) {
	const head = 3           // blocks
	if len(blocks) <= head { // It is one passage, which needs something to quote.
		return
	}
	at := slices.IndexFunc(blocks[:head], func(b evidence.Block) bool { return b.Kind == evidence.Prose && isOwnStatus(b.Text) })
	if at >= 0 {
		notice := evidence.Block{Kind: evidence.Notice, Text: blocks[at].Text}
		copy(blocks[1:], blocks[:at])
		blocks[0] = notice
	}
}

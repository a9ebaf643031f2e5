package read

import (
	"slices"
	"strings"

	"dossier/research/evidence"
)

// A provider's text has lost the markup that tells navigation from content. The
// functions here know it by its words and its place. Each reuses its argument's memory.

func isPagerLink(b evidence.Block) bool {
	return len(b.Text) < 24 && b.Kind != evidence.Heading && slices.Contains([]string{
		"prev", "previous", "next", "up", "home", "back to top", "skip to content", "skip to main content",
		"前へ", "次へ", "上へ", "戻る", "ホーム",
	}, strings.ToLower(strings.Trim(b.Text, "«»‹›<>←→ ")))
}

// isLabel is true of a block too short and unfinished to state anything.
func isLabel(b evidence.Block) bool {
	return len(b.Text) < 100 && b.Kind != evidence.Row && b.Kind != evidence.Code && !endsSentence(b.Text)
}

// dropPagers removes "Previous, Up, Next" bars, with the titles of other pages that stand among their links.
func dropPagers(blocks []evidence.Block) []evidence.Block {
	const maxGap = 3 // blocks between two links of a bar, or between one and the page's edge
	kept := blocks[:0]
	for i := 0; i < len(blocks); i++ {
		if !isPagerLink(blocks[i]) {
			kept = append(kept, blocks[i])
			continue
		}
		last := i
		next := i + 1
		for ; next < len(blocks) && next-last <= maxGap && isLabel(blocks[next]); next++ {
			if isPagerLink(blocks[next]) {
				last = next
			}
		}
		if last > i && next == len(blocks) {
			break
		}
		if last == i && !strings.Contains(blocks[i].Text, " to ") { // "Home" alone may be a cell or an answer
			kept = append(kept, blocks[i])
		}
		i = last
	}
	return kept
}

// dropContentsList removes a table of contents: the headings under its
// label, and numbered headings that come again further down.
func dropContentsList(blocks []evidence.Block) []evidence.Block {
	last := map[string]int{}
	for i, b := range blocks {
		if b.Kind == evidence.Heading {
			last[b.Text] = i
		}
	}
	kept := blocks[:0]
	var listed map[string]bool // not nil within a labelled list
	for i, b := range blocks {
		switch {
		case strings.EqualFold(b.Text, "table of contents") || b.Text == "目次":
			listed = map[string]bool{}
			continue
		case b.Kind != evidence.Heading || numberedHeading(b.Text) == 0 || listed[b.Text]:
			listed = nil
		case listed != nil:
			listed[b.Text] = true
			continue
		case last[b.Text] > i:
			continue
		}
		kept = append(kept, b)
	}
	return kept
}

// dropEmptyHeadings removes the headings that have nothing under them, such as those of dropped menus.
func dropEmptyHeadings(blocks []evidence.Block) []evidence.Block {
	kept := blocks[:0]
	closeDownTo := func(level int) {
		for len(kept) > 0 && kept[len(kept)-1].Kind == evidence.Heading && kept[len(kept)-1].Level >= level {
			kept = kept[:len(kept)-1]
		}
	}
	for _, b := range blocks {
		if b.Kind == evidence.Heading {
			closeDownTo(b.Level)
		}
		kept = append(kept, b)
	}
	closeDownTo(0)
	return kept
}

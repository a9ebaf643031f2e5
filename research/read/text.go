package read

import (
	"strings"

	"dossier/research/evidence"
)

// Text makes a document of the page text that a search provider returned:
// Markdown, or one paragraph a line with "== Heading ==" lines. Navigation is
// dropped, and a bot check or a cookie wall gives a document with no blocks.
//
// A report passes megabytes through here, so unlike a Markdown file the text is
// read a line at a time, and most blocks share its memory.
func Text(source evidence.Source, text string) evidence.Document {
	text = strings.ToValidUTF8(text, "")
	doc := evidence.Document{Source: source, Blocks: lineBlocks(text, isMarkdown(text))}
	if wall(doc) != nil {
		return evidence.Document{Source: source}
	}
	doc.Blocks = dropEmptyHeadings(dropContentsList(dropPagers(doc.Blocks)))
	dropFootnoteMarks(doc.Blocks)
	return doc
}

// lineBlocks makes a block of each line, in time and memory that are linear whatever the text.
func lineBlocks(text string, markdown bool) []evidence.Block {
	marks := "="
	if markdown {
		marks = "=#" // elsewhere # starts a comment in some listing
	}
	blocks := make([]evidence.Block, 0, min(strings.Count(text, "\n")+1, len(text)/40+1))
	follows := false // the line above made the last block
	for text != "" {
		var line string
		line, text, _ = strings.Cut(text, "\n")
		line = strings.TrimSpace(line)
		if needsSqueeze(line) {
			line = squeeze(line)
		}
		before := len(blocks)
		switch {
		case line == "":
		case markdown && isFence(line):
			var code string
			code, text = cutFence(text, line[:3])
			blocks = add(blocks, evidence.Block{Kind: evidence.Code, Text: listing(code)})
		case markdown && strings.HasPrefix(line, "<!--") && !strings.Contains(line, "-->"):
			_, text, _ = strings.Cut(text, "-->")
		case isRule(line) || line[0] == '|' && strings.Trim(line, "|-: ") == "" && strings.Contains(line, "-"):
			if follows {
				underline(&blocks[before-1], line)
			}
		default:
			blocks = add(blocks, lineBlock(line, marks, markdown))
		}
		follows = len(blocks) > before
	}
	return blocks
}

func isMarkdown(text string) bool {
	return strings.HasPrefix(text, "# ") || strings.HasPrefix(text, "## ") ||
		strings.Contains(text, "\n\n") && !strings.Contains(text, "\n== ") ||
		strings.Contains(text, "\n## ") || strings.Contains(text, "](http") ||
		strings.Contains(text, "](/") || strings.Contains(text, "```")
}

// needsSqueeze is true of a line with a control character, or with a digit before a character that may be a superscript or a fraction.
func needsSqueeze(line string) bool {
	for i := range len(line) {
		c := line[i]
		if c < ' ' || c == 0x7F || c == 0xC2 && i+1 < len(line) && line[i+1] < 0xA0 {
			return true
		}
		if (c == 0xC2 || c == 0xE2) && i > 0 && '0' <= line[i-1] && line[i-1] <= '9' {
			return true
		}
	}
	return false
}

// cutFence splits text around the line that closes a code fence.
func cutFence(text, fence string) (code, rest string) {
	at := 0
	for line := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimSpace(line), fence) {
			return text[:at], text[at+len(line):]
		}
		at += len(line)
	}
	return text, ""
}

// underline makes a header of the row or the short line that stands above a rule.
func underline(b *evidence.Block, rule string) {
	switch short := b.Kind == evidence.Prose && len(b.Text) < 150 && !endsSentence(b.Text); {
	case b.Kind == evidence.Row && rule[0] == '|':
		b.Level = evidence.HeaderRow
	case short && rule[0] == '=':
		b.Kind = evidence.Heading
		b.Level = 1
	case short && rule[0] == '-':
		b.Kind = evidence.Heading
		b.Level = 2
	}
}

// lineBlock reads a line that is not empty.
func lineBlock(line, marks string, markdown bool) evidence.Block {
	b := evidence.Block{Text: line}
	if text, level := markedHeading(line, marks); level > 0 {
		b = evidence.Block{Kind: evidence.Heading, Level: level, Text: text}
	} else if level := numberedHeading(line); level > 0 {
		b.Kind = evidence.Heading
		b.Level = level
	} else if item, ok := cutBullet(line); ok {
		b.Kind = evidence.Item
		b.Text = item
	} else if len(line) > 2 && line[0] == '|' && line[len(line)-1] == '|' {
		cells := strings.Split(line[1:len(line)-1], "|")
		for i, cell := range cells {
			cells[i], _ = unmark(strings.TrimSpace(cell))
		}
		return rowBlock(cells, evidence.BodyRow)
	}
	if markdown {
		var onlyLinks bool
		b.Text, onlyLinks = unmark(strings.TrimPrefix(b.Text, "> "))
		if onlyLinks && b.Kind != evidence.Heading || b.Text == ">" {
			b.Text = "" // a menu
		}
	}
	return b
}

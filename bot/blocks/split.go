package blocks

import (
	"strings"

	"github.com/slack-go/slack"
)

const (
	// maxWeight stays under the 12,000 characters that a message's blocks may hold, addresses included.
	maxWeight = 11000
	// maxPiece leaves room for the headings above a piece.
	maxPiece = 10000
	// maxText leaves room in a piece for the longest address.
	maxText   = maxPiece - maxURL - spanWeight
	maxBlocks = 50
)

// Messages divides the document between as few messages as Slack allows. Each
// has at most one table, and a heading stays with what follows it.
func (d *Doc) Messages() (messages [][]slack.Block) {
	for rest := d.pieces; len(rest) > 0; {
		n := fitting(rest)
		for n < len(rest) && n > 1 && rest[n-1].heads {
			n--
		}
		messages = append(messages, blocksOf(rest[:n]))
		rest = rest[n:]
	}
	return messages
}

// Blocks returns the whole document, for a view or a short notice.
func (d *Doc) Blocks() []slack.Block { return blocksOf(d.pieces) }

// fitting counts the pieces at the start that one message can hold.
func fitting(pieces []piece) int {
	weight := 0
	tables := 0
	for i, p := range pieces {
		if p.block.BlockType() == slack.MBTTable {
			tables++
		}
		weight += p.weight
		if i > 0 && (weight > maxWeight || tables > 1 || i == maxBlocks) {
			return i
		}
	}
	return len(pieces)
}

func blocksOf(pieces []piece) []slack.Block {
	blocks := make([]slack.Block, len(pieces))
	for i, p := range pieces {
		blocks[i] = p.block
	}
	return blocks
}

// cut divides a line into pieces, between spans where it can, and else between words.
func cut(line Line) (lines []Line) {
	weight := 0
	for _, span := range line {
		rest := span.Text
		for more := true; more; more = rest != "" { // A mention has no text, and must be kept too.
			span.Text = rest
			if len(rest) > maxText {
				span.Text = headOfWords(rest, maxText)
			}
			rest = rest[len(span.Text):]
			weight += span.weight()
			if lines == nil || weight > maxPiece {
				lines = append(lines, nil)
				weight = span.weight()
			}
			lines[len(lines)-1] = append(lines[len(lines)-1], span)
		}
	}
	return lines
}

// headOfWords is like head, but ends after a space if there is one in its second half.
func headOfWords(text string, limit int) string {
	start := head(text, limit)
	space := strings.LastIndexByte(start, ' ')
	if len(start) < len(text) && space > len(start)/2 {
		return start[:space+1]
	}
	return start
}

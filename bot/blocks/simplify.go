package blocks

import (
	"encoding/json"
	"html"
	"strings"

	"github.com/slack-go/slack"
)

// simpleWeight is the size of a simplified message. Even as bare text it fits in an edit, which takes 4,000 characters.
const simpleWeight = 3000

// Simplify rewrites a message that Slack has refused as one or more short ones. Each is a single
// paragraph of unstyled text, and the buttons go under the last. Without keepLinks, links become their words.
func Simplify(message []slack.Block, keepLinks bool) (messages [][]slack.Block) {
	var part Line
	flush := func() {
		messages = append(messages, []slack.Block{slack.NewRichTextBlock("", slack.NewRichTextSection(part.elements()...))})
		part = nil
	}
	for _, line := range linesOf(message, keepLinks) {
		if len(part) > 0 && part.weight()+line.weight() >= simpleWeight {
			flush()
		} else if len(part) > 0 {
			part = append(part, Text("\n"))
		}
		for _, span := range line {
			if len(part) > 0 && part.weight()+span.weight() > simpleWeight {
				flush()
			}
			part = append(part, span)
		}
	}
	flush()
	last := len(messages) - 1
	for _, block := range message {
		if block.BlockType() == slack.MBTAction {
			messages[last] = append(messages[last], block)
		}
	}
	return messages
}

// Words returns what a message says, without its buttons and links. A mention is written as its ID.
func Words(message []slack.Block) string {
	var words strings.Builder
	for _, line := range linesOf(message, false) {
		for _, span := range line {
			words.WriteString(span.Text + span.User + span.Channel)
		}
		words.WriteString("\n")
	}
	return strings.TrimSpace(words.String())
}

// A jsonNode is a block or any part of one. Reading blocks as JSON serves every kind alike.
type jsonNode struct {
	Type     string
	URL      string
	User     string          `json:"user_id"`
	Channel  string          `json:"channel_id"`
	Text     json.RawMessage // It is a string in some kinds of node, and a node in others.
	Elements []jsonNode
	Rows     [][]jsonNode
}

func linesOf(message []slack.Block, keepLinks bool) []Line {
	var document jsonNode
	data, _ := json.Marshal(message) // slack-go's own types always encode, and in the shape of a node.
	_ = json.Unmarshal(data, &document.Elements)
	return document.lines(keepLinks)
}

// lines returns a line for each paragraph, list item and table row.
func (n jsonNode) lines(keepLinks bool) (lines []Line) {
	switch n.Type {
	case "actions":
		return nil
	case "rich_text_section", "rich_text_quote", "rich_text_preformatted", "header", "context":
		return []Line{n.spans(keepLinks)}
	}
	for _, row := range n.Rows {
		var line Line
		for i, cell := range row {
			if i > 0 {
				line = append(line, Text(" | "))
			}
			line = append(line, cell.spans(keepLinks)...)
		}
		lines = append(lines, line)
	}
	for _, element := range n.Elements {
		for _, line := range element.lines(keepLinks) {
			if n.Type == "rich_text_list" {
				line = append(Line{Text("• ")}, line...)
			}
			lines = append(lines, line)
		}
	}
	return lines
}

// spans returns the text in and under a node, in spans that each fit a simplified message.
func (n jsonNode) spans(keepLinks bool) (line Line) {
	var inner jsonNode
	if json.Unmarshal(n.Text, &inner) == nil {
		return inner.spans(keepLinks)
	}
	if n.User != "" || n.Channel != "" {
		return Line{{User: n.User, Channel: n.Channel}}
	}
	var text string
	_ = json.Unmarshal(n.Text, &text) // A node that only holds others has no text.
	if n.Type == slack.PlainTextType {
		text = html.UnescapeString(text)
	}
	for text != "" {
		span := Text(headOfWords(text, simpleWeight/2))
		if keepLinks {
			span.URL = n.URL
		}
		line = append(line, span)
		text = text[len(span.Text):]
	}
	for _, element := range n.Elements {
		line = append(line, element.spans(keepLinks)...)
	}
	return line
}

package api

import (
	"encoding/json"
	"strings"

	"github.com/samber/lo"
)

// A node is a block, an attachment or any part of one, with only the fields that hold words. Whatever has another shape is passed over.
type node struct {
	Type     string          `json:"type"`
	Pretext  string          `json:"pretext"`
	Title    json.RawMessage `json:"title"`
	Text     json.RawMessage `json:"text"`
	Value    json.RawMessage `json:"value"`
	UserID   string          `json:"user_id"`
	Fields   []node          `json:"fields"`
	Elements []node          `json:"elements"`
	Blocks   []node          `json:"blocks"`
	Rows     [][]node        `json:"rows"`
}

// Carried returns the lines of what a message holds besides its Text: a forwarded message, a pasted table or an app's card.
// They are in Slack's markup.
func (m Message) Carried() (lines []string) {
	var blocks, attachments []node
	// Decoding goes on past a field of another type, so an error only means that something was passed over.
	_ = json.Unmarshal(m.Blocks, &blocks)
	_ = json.Unmarshal(m.Attachments, &attachments)
	for _, block := range blocks {
		if block.Type != "rich_text" || m.BotID != "" { // A person's rich text is the Text again.
			lines = append(lines, block.lines()...)
		}
	}
	for _, attachment := range attachments {
		lines = append(lines, attachment.lines()...)
	}
	return lines
}

func (n node) lines() (lines []string) {
	if n.Type == "button" {
		return nil
	}
	own := strings.Join(lo.Compact([]string{n.Pretext, wordsOf(n.Title), wordsOf(n.Text), wordsOf(n.Value)}), " ")
	if n.UserID != "" {
		own += "<@" + n.UserID + ">"
	}
	for _, element := range n.Elements {
		own += " " + strings.Join(element.lines(), " ")
	}
	own = strings.TrimSpace(own)
	if own != "" {
		lines = append(lines, own)
	}
	for _, part := range append(n.Fields, n.Blocks...) {
		lines = append(lines, part.lines()...)
	}
	for _, row := range n.Rows {
		var cells []string
		for _, cell := range row {
			cells = append(cells, strings.Join(cell.lines(), " "))
		}
		lines = append(lines, strings.Join(cells, " | "))
	}
	return lines
}

// wordsOf reads a field that is a string, a number, or an object with a text of its own.
func wordsOf(field json.RawMessage) string {
	var text string
	var object node
	switch {
	case json.Unmarshal(field, &text) == nil:
		return text
	case json.Unmarshal(field, &object) == nil:
		return strings.Join(object.lines(), " ")
	}
	return string(field)
}

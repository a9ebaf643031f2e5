package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

// Blocks are Block Kit blocks, as the bot sent them.
type Blocks struct {
	JSON  json.RawMessage
	Nodes []*Node
}

// MarshalJSON returns the blocks unchanged.
func (b Blocks) MarshalJSON() ([]byte, error) { return json.Marshal(b.JSON) }

// UnmarshalJSON keeps the blocks beside their parsed form.
func (b *Blocks) UnmarshalJSON(data []byte) error {
	*b = Blocks{JSON: slices.Clone(data)}
	return json.Unmarshal(data, &b.Nodes)
}

// A Node is a block, an element, a text object or a bare string.
type Node struct {
	Type     string `json:"type"`
	BlockID  string `json:"block_id"`
	ActionID string `json:"action_id"`
	URL      string `json:"url"`
	UserID   string `json:"user_id"`
	Optional bool   `json:"optional"`
	// Literal is all that a bare string has.
	Literal string `json:"-"`

	Value, Label, Text, Element, Accessory, Hint *Node

	Fields, Elements []*Node
	Rows             [][]*Node
}

// UnmarshalJSON accepts a string or a number too, since "text" is an object in some places and a string in others.
func (n *Node) UnmarshalJSON(data []byte) error {
	type object Node
	switch data[0] {
	case '{':
		return json.Unmarshal(data, (*object)(n))
	case '"':
		return json.Unmarshal(data, &n.Literal)
	}
	n.Literal = string(data)
	return nil
}

func (n *Node) parts() []*Node {
	parts := slices.Concat([]*Node{n.Label, n.Text}, n.Fields, n.Elements, slices.Concat(n.Rows...),
		[]*Node{n.Element, n.Accessory, n.Hint})
	return slices.DeleteFunc(parts, func(part *Node) bool { return part == nil })
}

// String returns the words in a node. mrkdwn stays as it was sent, and a mention in rich text is written <@U…>.
func (n *Node) String() string {
	switch {
	case n == nil:
		return ""
	case n.Type == "user":
		return "<@" + n.UserID + ">"
	case n.Type == "link" && n.Text == nil:
		return n.URL
	case n.Literal != "":
		return n.Literal
	case slices.Contains([]string{"rich_text_section", "rich_text_quote", "rich_text_preformatted"}, n.Type):
		return join(n.parts(), "")
	}
	return join(n.parts(), "\n")
}

func join(nodes []*Node, separator string) string {
	words := make([]string, len(nodes))
	for i, n := range nodes {
		words[i] = n.String()
	}
	return strings.Join(words, separator)
}

// String returns the words in the blocks, a block to a line.
func (b Blocks) String() string { return join(b.Nodes, "\n") }

// All yields every node at every depth, with the block that it is in.
func (b Blocks) All() iter.Seq2[*Node, *Node] {
	return func(yield func(block, node *Node) bool) {
		var walk func(block, n *Node) bool
		walk = func(block, n *Node) bool {
			return yield(block, n) && !slices.ContainsFunc(n.parts(), func(part *Node) bool { return !walk(block, part) })
		}
		for _, block := range b.Nodes {
			if block != nil && !walk(block, block) {
				return
			}
		}
	}
}

// Action returns the first element with this action ID, or nil.
func (b Blocks) Action(id string) *Node {
	for _, n := range b.All() {
		if n.ActionID == id {
			return n
		}
	}
	return nil
}

func (b Blocks) hasRichText() bool {
	return slices.ContainsFunc(b.Nodes, func(n *Node) bool { return n != nil && n.Type == "rich_text" })
}

// size counts the characters of the blocks' text and addresses.
func (b Blocks) size() (size int) {
	for _, n := range b.All() {
		size += utf8.RuneCountInString(n.Literal + n.URL)
	}
	return size
}

// The most blocks that a message and a view can have.
const (
	messageBlocks = 50
	viewBlocks    = 100
)

// blockTypes are those that the page can draw. Slack has more.
var blockTypes = []string{"actions", "context", "divider", "header", "input", "rich_text", "section", "table"}

// check refuses what Slack would.
func (b Blocks) check(most int) error {
	var faults []error
	within := func(what string, n, least, most int) {
		if n < least || n > most {
			faults = append(faults, fmt.Errorf("%s is %d, not %d to %d", what, n, least, most))
		}
	}
	length := func(n *Node) int { return utf8.RuneCountInString(n.String()) }
	within("the number of blocks", len(b.Nodes), 0, most)
	var tables int
	seen := map[[2]any]bool{}
	for block, n := range b.All() {
		if n == block && !slices.Contains(blockTypes, n.Type) {
			faults = append(faults, fmt.Errorf("unsupported block type %q", n.Type))
		}
		for scope, id := range map[any]string{nil: n.BlockID, block: n.ActionID} {
			within("an ID's length", len(id), 0, 255)
			if id != "" && seen[[2]any{scope, id}] {
				faults = append(faults, fmt.Errorf("the ID %q is used twice", id))
			}
			seen[[2]any{scope, id}] = true
		}
		switch n.Type {
		case "plain_text", "mrkdwn":
			within("a text object's length", length(n), 1, 3000)
		case "text", "raw_text":
			within("a text element's length", length(n), 1, maxText)
		case "header":
			within("a header's length", length(n), 1, 150)
		case "section":
			within("a section's fields", len(n.Fields), 0, 10)
			within("a section's length", length(n.Text)+len(n.Fields), 1, 3010)
			for _, field := range n.Fields {
				within("a field's length", length(field), 1, 2000)
			}
		case "context":
			within("a context's elements", len(n.Elements), 1, 10)
		case "actions":
			within("the number of actions", len(n.Elements), 1, 25)
		case "button":
			within("a button's label", length(n.Text), 1, 75)
			within("a button's value", length(n.Value), 0, 2000)
		case "table":
			tables++
			within("a table's rows", len(n.Rows), 1, 100)
			for _, row := range n.Rows {
				within("a row's cells", len(row), 1, 20)
			}
		}
	}
	within("the number of tables", tables, 0, 1)
	if len(faults) > 0 {
		return errors.Join(refusal("invalid_blocks"), faults[0])
	}
	return nil
}

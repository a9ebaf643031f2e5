package read

import (
	"bytes"
	"encoding/json"
	"strings"

	"dossier/research/evidence"
)

// readCode reads settings, data or source code as one listing.
func readCode(text string) evidence.Document {
	const maxIndented = 1 << 20 // bytes; indentation may make a text many times longer
	// JSON on one line is indented, so that each passage can carry the keys above it.
	var indented bytes.Buffer
	isOneLine := !strings.Contains(strings.TrimSpace(text), "\n")
	if isOneLine && len(text) < maxIndented && isShallow(text) && json.Indent(&indented, []byte(text), "", " ") == nil {
		text = indented.String()
	}
	return evidence.Document{Blocks: addListing(nil, text)}
}

// isShallow is true if JSON is nested no deeper than real data is.
func isShallow(text string) bool {
	const maxDepth = 30
	depth := 0
	for _, r := range text {
		switch r {
		case '[', '{':
			depth++
		case ']', '}':
			depth = max(depth-1, 0)
		}
		if depth > maxDepth {
			return false
		}
	}
	return true
}

func addListing(blocks []evidence.Block, code string) []evidence.Block {
	return add(blocks, evidence.Block{Kind: evidence.Code, Text: listing(code)})
}

package read

import (
	"strings"

	"dossier/research/evidence"
)

// readPlainText reads paragraphs, and the tables among them that are made with tabs, bars or spaces.
func readPlainText(text string) (doc evidence.Document, err error) {
	lines := strings.Split(text, "\n")
	done := 0
	for i := 0; i < len(lines); {
		table, length, err := textTable(lines[i:])
		if err != nil {
			return doc, err
		}
		if table != nil {
			doc.Blocks = append(doc.Blocks, unwrap(lines[done:i], nil)...)
			doc.Blocks = append(doc.Blocks, table...)
			done = i + length
		}
		i += max(length, 1)
	}
	doc.Blocks = append(doc.Blocks, unwrap(lines[done:], nil)...)
	return doc, nil
}

package read

import (
	"errors"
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

// textTable reads the table that lines start with, if any. length is how many lines need no second look.
func textTable(lines []string) (table []evidence.Block, length int, err error) {
	const maxAligned = 5000 // lines; a longer table is read in parts
	count := func(isRow func(string) bool) (rows, length int) {
		afterRule := !strings.HasPrefix(lines[0], "+") // Only a frame's rule may come first.
		for ; length < len(lines); length++ {
			rule := isTableRule(lines[length])
			if rule && afterRule || !rule && !isRow(lines[length]) {
				break
			}
			afterRule = rule
			if !rule {
				rows++
			}
		}
		return rows, length
	}
	// Excel's "Text (Tab delimited)". A tab that only indents, or follows an item's number, makes no table.
	rows, length := count(func(line string) bool {
		first, rest, _ := strings.Cut(strings.TrimLeft(line, "\t "), "\t")
		hasCells := rest != "" && !isMarker(first)
		return strings.Contains(line, "\t") && (hasCells || !endsSentence(strings.TrimSpace(line)))
	})
	if rows > 1 && hasInnerTabs(lines[:length]) {
		doc, err := readCSV("sep=\t\n" + strings.Join(lines[:length], "\n"))
		if err == nil || errors.Is(err, errRows) {
			return doc.Blocks, length, err
		}
	}
	if rows > 1 {
		return nil, length, nil
	}
	rows, length = count(func(line string) bool {
		return strings.HasPrefix(strings.TrimSpace(line), "|") && strings.Count(line, "|") > 2
	})
	if rows > 1 {
		var g grid
		for _, line := range lines[:length] {
			if !isTableRule(line) {
				g.add(barCells(line))
			}
		}
		return g.end(), length, nil
	}
	lines = lines[:min(len(lines), maxAligned)]
	rows, length = count(func(line string) bool { return strings.Contains(strings.TrimSpace(line), "  ") })
	if rows > 2 {
		return spacedTable(lines[:length]), length, nil
	}
	return nil, 0, nil
}

// hasInnerTabs is true if most lines have a tab between two cells.
func hasInnerTabs(lines []string) bool {
	count := 0
	for _, line := range lines {
		first, _, found := strings.Cut(strings.TrimSpace(line), "\t")
		if found && !isMarker(first) {
			count++
		}
	}
	return count*2 > len(lines)
}

func isTableRule(line string) bool {
	return strings.Trim(line, " \t|+-=:") == "" && (strings.Contains(line, "--") || strings.Contains(line, "=="))
}

func barCells(line string) []cell {
	line = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(line), "|"), "|")
	cells := cellsOf(strings.Split(line, "|"))
	for i := range cells {
		cells[i].text = squeeze(cells[i].text)
	}
	return cells
}

// spacedTable reads lines whose cells are lined up with spaces. It returns nil if they do not line up.
func spacedTable(lines []string) []evidence.Block {
	var rows []band
	for i, line := range lines {
		if isTableRule(line) {
			continue
		}
		var row band
		at := 0
		for piece := range strings.SplitSeq(line, "  ") {
			text := strings.TrimSpace(piece)
			left := at + len(piece) - len(strings.TrimLeft(piece, " "))
			at += columns(piece) + 2
			if text != "" {
				// A character is as wide as in a font of 10 points.
				x := 6 * float64(left)
				row = append(row, fragment{text: text, left: x, right: x + 6*float64(columns(text)), base: 12 * float64(i), size: 10})
			}
		}
		if len(row) < 2 || isMarker(row[0].text) || endsSentence(row[0].text) {
			return nil
		}
		rows = append(rows, row)
	}
	return alignedTable(rows)
}

package read

import (
	"errors"
	"slices"
	"strings"

	"github.com/samber/lo"

	"dossier/research/evidence"
)

// maxAligned is the most lines that are laid out as one table. A longer one is read in parts.
const maxAligned = 5000

// textTable reads the table that lines start with, if any. length is how many lines need no second look.
func textTable(lines []string) (table []evidence.Block, length int, err error) {
	// Excel's "Text (Tab delimited)". A tab that only indents, or follows an item's number, makes no table.
	rows, length := countRows(lines, func(line string) bool {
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
	rows, length = countRows(lines, func(line string) bool {
		return strings.Contains(line, "|") && strings.ContainsRune("|+", firstRune(strings.TrimSpace(line)))
	})
	if rows > 1 {
		return barredTable(lines[:length]), length, nil
	}
	lines = lines[:min(len(lines), maxAligned)]
	if slices.ContainsFunc(lines[:min(len(lines), 2)], isColumnRule) {
		_, length = countRows(lines, func(line string) bool { return strings.TrimSpace(line) != "" })
		return ruledColumns(lines[:length]), length, nil
	}
	rows, length = countRows(lines, func(line string) bool {
		line = strings.TrimSpace(line)
		return strings.Contains(line, "  ") || strings.Contains(line, "\u3000\u3000")
	})
	if rows > 2 {
		return spacedTable(lines[:length]), length, nil
	}
	return nil, 0, nil
}

// countRows counts the rows that lines start with, and the lines that they take with the rules between them.
func countRows(lines []string, isRow func(string) bool) (rows, length int) {
	afterRule := !strings.HasPrefix(strings.TrimSpace(lines[0]), "+") && !isColumnRule(lines[0]) // Only a table's rule may come first.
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

// barredTable reads lines whose cells are parted by bars.
func barredTable(lines []string) []evidence.Block {
	table := framedTable(lines)
	if table != nil {
		return table
	}
	var g grid
	for _, line := range lines {
		if isTableRule(line) {
			continue
		}
		if strings.Count(line, "|") < 2 {
			return nil
		}
		g.add(barCells(line))
	}
	return g.end()
}

var ruleStretch = lazyRegexp(`[-=]+`)

// ruledColumns reads a table whose columns are marked by the stretches of a rule, and so may be only one space apart.
func ruledColumns(lines []string) []evidence.Block {
	rule, _ := lo.Find(lines, isColumnRule)
	stretches := ruleStretch().FindAllStringIndex(rule, maxSpan)
	g := grid{usuallyHeaded: true}
	for _, line := range lines {
		if isTableRule(line) {
			continue
		}
		row := make([]cell, max(len(stretches), 1))
		for _, word := range fragmentsOn(line, 0, " ") {
			column := lo.CountBy(lo.Drop(stretches, 1), func(at []int) bool { return characterWidth*float64(at[0]) < word.right })
			if column > 0 && word.left < characterWidth*float64(stretches[column-1][1]) { // It lies across two columns.
				return spacedTable(lines)
			}
			row[column].text += " " + word.text
		}
		g.add(lo.Map(row, func(c cell, _ int) cell { return cell{text: squeeze(c.text)} }))
	}
	return g.end()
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

// A character is taken to be as wide and as high, in points, as in a font of 10 points.
const characterWidth, lineHeight = 6, 12

// fragmentsOn returns the pieces of line number i that a separator parts.
func fragmentsOn(line string, i int, separator string) (row band) {
	at := 0
	for piece := range strings.SplitSeq(line, separator) {
		text := strings.TrimSpace(piece)
		left := characterWidth * float64(at+len(piece)-len(strings.TrimLeft(piece, " ")))
		at += columns(piece) + len(separator)
		if text != "" {
			right := left + characterWidth*float64(columns(text))
			row = append(row, fragment{text: text, left: left, right: right, base: lineHeight * float64(i), size: 10})
		}
	}
	return row
}

// spacedTable reads lines whose cells are lined up with spaces. It returns nil if they do not line up.
func spacedTable(lines []string) []evidence.Block {
	var rows []band
	for i, line := range lines {
		if isTableRule(line) {
			continue
		}
		row := fragmentsOn(strings.ReplaceAll(line, "\u3000", "  "), i, "  ")
		if len(row) < 2 || isMarker(row[0].text) || endsSentence(row[0].text) {
			return nil
		}
		rows = append(rows, row)
	}
	table, _ := alignedTable(rows, nil)
	return table
}

// isColumnRule is true of a rule with a stretch for each column.
func isColumnRule(line string) bool {
	return isTableRule(line) && !strings.ContainsAny(line, "|+") && strings.Contains(strings.TrimSpace(line), " ")
}

var frameRule = lazyRegexp(`\+[-=:]+(\+[-=:]+)*\+`)

// framedTable reads a table that is drawn with a line around each cell, as reStructuredText has it. Its cells may be merged or wrapped.
func framedTable(lines []string) []evidence.Block {
	const minRules, maxLines = 4, 1000 // With fewer rules, only the header is ruled off.
	if len(lines) > maxLines {
		return nil
	}
	var frame lattice
	var fragments band
	for i, line := range lines {
		y := lineHeight*float64(i) - 3
		x := func(at int) float64 { return characterWidth * (float64(columns(line[:at])) + 0.5) }
		for _, at := range frameRule().FindAllStringIndex(line, maxSpan) {
			frame.across = append(frame.across, box{x(at[0]), y, x(at[1] - 1), y})
		}
		line = frameRule().ReplaceAllStringFunc(line, func(rule string) string { return strings.Repeat(" ", len(rule)) })
		for _, at := range bar().FindAllStringIndex(line, maxSpan) {
			frame.down = append(frame.down, box{x(at[0]), y - lineHeight, x(at[0]), y + lineHeight})
		}
		fragments = append(fragments, fragmentsOn(line, i, "|")...)
	}
	if len(frame.across) < minRules || len(frame.down) == 0 {
		return nil
	}
	frame.box = frame.across[0].union(frame.across[len(frame.across)-1])
	return frame.table(fragments)
}

var bar = lazyRegexp(`\|`)

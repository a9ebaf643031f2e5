package read

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"

	"dossier/research/evidence"
)

// readCSV reads a table as spreadsheets save it, with any of the usual separators.
func readCSV(text string) (doc evidence.Document, err error) {
	var separator rune
	first, rest, _ := strings.Cut(text, "\n")
	if len(first) == len("sep=;") && strings.EqualFold(first[:4], "sep=") {
		separator = rune(first[4])
		text = rest
	} else {
		separator = separatorOf(text)
	}
	line := unclosedQuote(text, separator)
	if line > 0 {
		return doc, reason(fmt.Sprintf("line %d opens a quotation mark that is not closed; close it or remove it", line))
	}
	var table sheet
	reader := csvReader(text, separator)
	for {
		start := reader.InputOffset()
		record, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return evidence.Document{Blocks: table.appendTo(nil)}, nil
		} else if err != nil {
			return doc, errDamaged
		}
		for i, value := range record {
			record[i] = squeeze(value)
		}
		if text[start] == '\n' { // The reader skips empty lines, which may part two tables.
			_ = table.add(nil) // The next call reports a limit.
		}
		if err := table.add(record); err != nil {
			return doc, err
		}
	}
}

// unclosedQuote returns the line of a quotation mark that would swallow the cells or rows after it, or 0.
func unclosedQuote(text string, separator rune) int {
	if !strings.Contains(text, `"`) {
		return 0
	}
	reader := csvReader(text, separator)
	reader.LazyQuotes = false
	width := 0
	for {
		start := reader.InputOffset()
		record, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return 0
		}
		source := text[start:reader.InputOffset()]
		bad, isBad := errors.AsType[*csv.ParseError](err)
		switch {
		case isBad && errors.Is(err, csv.ErrQuote):
			// Read leniently, the cell runs on to the next mark that stands before a separator or a line's end.
			lenient, _ := csvReader(text[start:], separator).Read()
			if bad.Line > bad.StartLine || strings.Contains(strings.Join(lenient, ""), "\n") {
				return bad.StartLine
			}
		case isBad:
		case err != nil:
			return 0
		case swallowsRows(source, separator, width):
			line, _ := reader.FieldPos(0)
			return line
		default:
			width = len(record)
		}
	}
}

// swallowsRows is true of a record of several lines that each have as many cells as a whole row.
// Two stray quotation marks, such as ditto marks, have then made one cell of all that is between them.
func swallowsRows(source string, separator rune, width int) bool {
	lines := 0
	for line := range strings.Lines(strings.Trim(source, "\n")) {
		if strings.Count(line, string(separator)) != width-1 {
			return false
		}
		lines++
	}
	return lines > 1 && width > 2
}

// separatorOf returns the separator that gives the most rows of one width. A
// comma comes last, because it is also found in decimals and in prose.
func separatorOf(text string) rune {
	sample := text[:min(len(text), 64<<10)]
	best := ','
	bestRows := 0
	for _, separator := range "\t;|," {
		reader := csvReader(sample, separator)
		counts := map[int]int{}
		for record, err := reader.Read(); err == nil; record, err = reader.Read() {
			counts[len(record)]++
		}
		for width, count := range counts {
			if width > 1 && count > bestRows && count*2 >= counts[1] {
				best = separator
				bestRows = count
			}
		}
	}
	return best
}

func csvReader(text string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.LazyQuotes = true
	reader.ReuseRecord = true
	reader.TrimLeadingSpace = separator != '\t' // It would swallow empty cells between tabs.
	return reader
}

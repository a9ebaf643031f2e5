package read

import (
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"dossier/research/evidence"
)

// readCSV reads a table as spreadsheets save it: with any of the usual
// separators, perhaps with notes above the header, and with empty rows and columns.
func readCSV(text string) (doc evidence.Document, err error) {
	var separator rune
	if first, rest, _ := strings.Cut(text, "\n"); len(first) == len("sep=;") && strings.EqualFold(first[:4], "sep=") {
		separator, text = rune(first[4]), rest
	} else {
		separator = separatorOf(text)
	}
	if line := unclosedQuote(text, separator); line > 0 {
		return doc, reason(fmt.Sprintf("line %d opens a quotation mark that is not closed; close it or remove it", line))
	}
	rows, err := records(text, separator)
	if err != nil {
		return doc, errDamaged
	}
	rows = dropEmptyColumns(rows)
	width, _ := usualWidth(rows)
	header := slices.IndexFunc(rows, func(row []string) bool { return len(row) >= width })
	if header+1 < len(rows) && header >= 0 && groupsColumns(rows[header], rows[header+1]) {
		header++
	}
	for i, row := range rows {
		if i < header {
			doc.Blocks = add(doc.Blocks, evidence.Block{Text: squeeze(strings.Join(row, " "))})
		} else {
			doc.Blocks = add(doc.Blocks, rowBlock(row, i == header))
		}
	}
	return doc, nil
}

// groupsColumns is true if upper has labels that span columns, whose own names are in lower.
func groupsColumns(upper, lower []string) bool {
	return slices.Contains(upper[1:], "") && len(lower) >= len(upper) &&
		!slices.ContainsFunc(lower, func(cell string) bool { return !unicode.IsLetter(firstRune(cell)) })
}

// unclosedQuote returns the line of a quotation mark that would swallow the rows after it, or 0.
func unclosedQuote(text string, separator rune) int {
	reader := csvReader(text, separator)
	reader.LazyQuotes, reader.ReuseRecord = false, true
	for {
		_, err := reader.Read()
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			if errors.Is(err, csv.ErrQuote) && bad.Line > bad.StartLine {
				return bad.StartLine
			}
		} else if err != nil {
			return 0
		}
	}
}

// separatorOf returns the separator that gives the most rows of one width. A
// comma comes last, because it is also found in decimals and in prose.
func separatorOf(text string) rune {
	sample := text[:min(len(text), 64<<10)]
	best, bestRows := ',', 0
	for _, separator := range "\t;|," {
		reader := csvReader(sample, separator)
		rows, _ := reader.ReadAll()
		if width, count := usualWidth(rows); width > 1 && count > bestRows {
			best, bestRows = separator, count
		}
	}
	return best
}

func csvReader(text string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = separator, -1, true
	reader.TrimLeadingSpace = separator != '\t' // it would swallow empty cells between tabs
	return reader
}

// records returns the rows that hold anything, without the empty cells at their ends.
func records(text string, separator rune) ([][]string, error) {
	rows, err := csvReader(text, separator).ReadAll()
	for i, row := range rows {
		for j, cell := range row {
			row[j] = squeeze(cell)
		}
		for len(row) > 0 && row[len(row)-1] == "" {
			row = row[:len(row)-1]
		}
		rows[i] = row
	}
	return slices.DeleteFunc(rows, func(row []string) bool { return len(row) == 0 }), err
}

func dropEmptyColumns(rows [][]string) [][]string {
	used := map[int]bool{}
	for _, row := range rows {
		for j, cell := range row {
			if cell != "" {
				used[j] = true
			}
		}
	}
	for i, row := range rows {
		rows[i] = row[:0]
		for j, cell := range row {
			if used[j] {
				rows[i] = append(rows[i], cell)
			}
		}
	}
	return rows
}

// usualWidth returns the commonest number of cells in a row, and how many rows have it.
func usualWidth(rows [][]string) (width, count int) {
	counts := map[int]int{}
	for _, row := range rows {
		counts[len(row)]++
		if n := counts[len(row)]; n > count || n == count && len(row) > width {
			width, count = len(row), n
		}
	}
	return width, count
}

package check

import (
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"dossier/research/evidence"
)

var (
	dividerLine = regexp.MustCompile(`^\s*\|?(?:\s*:?-+:?\s*\|)+(?:\s*:?-+:?\s*)?$`)
	cellPart    = regexp.MustCompile("\\\\\\||`[^`]*`|\\|")
	unknownCell = regexp.MustCompile(`(?i)^[(（]?(?:unknown|unclear|n/?a|tbd|no (?:data|information|evidence)|` +
		`not (?:known|stated|specified|found|given|mentioned|reported|documented)(?: in (?:the )?(?:sources?|passages?))?|` +
		`不明|不詳|(?:記載|情報|データ)(?:なし|無し)|[-–—―ー−－?？]*)[)）]?[.。]?$`)
)

// tableLength counts the lines of the table that lines begin with, if they do.
func tableLength(lines []string) int {
	fenced := func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "|") }
	if len(lines) < 2 || !strings.Contains(lines[0], "|") || !dividerLine.MatchString(lines[1]) && (!fenced(lines[0]) || !fenced(lines[1])) {
		return 0
	}
	n := 2
	for n < len(lines) && strings.Contains(lines[n], "|") {
		n++
	}
	return n
}

func (p *parser) table(lines []string) []Block {
	header := Block{Kind: Header}
	var columnQuotes [][]Quote
	for _, cell := range cells(lines[0]) {
		c := p.claim(cell)
		header.Columns = append(header.Columns, c.Text)
		columnQuotes = append(columnQuotes, c.Quotes)
	}
	table := []Block{header}
	for _, line := range lines[1:] {
		if !dividerLine.MatchString(line) {
			table = append(table, p.row(cells(line), columnQuotes))
		}
	}
	// A column of sources has lent its labels to the rows, and has nothing left to show.
	return withoutColumns(table, func(column string) bool { return sourcesLine.MatchString(column) && !hasClaims(table, column) })
}

// ParseCell takes apart a model's text for one cell, as [Parse] does. The claim is empty if it says "unknown".
func ParseCell(text string, shown []evidence.Passage) Claim {
	c := (&cleaner{shown: shown}).claim(strings.Join(strings.Fields(text), " "))
	if unknownCell.MatchString(c.Text) {
		return Claim{}
	}
	return c
}

// PlainList is [Plain] for a model's list of rows or columns. It leaves out the empty and the repeated ones.
func PlainList(titles []string) []string {
	return lo.Uniq(lo.Compact(lo.Map(titles, func(title string, _ int) string { return Plain(title) })))
}

func hasClaims(table []Block, column string) bool {
	i := slices.Index(table[0].Columns[1:], column)
	return slices.ContainsFunc(table[1:], func(row Block) bool { return row.Claims[i].Text != "" })
}

// row has a cell for every column. One without a label inherits its row's, or else its column's.
func (p *parser) row(cells []string, columnQuotes [][]Quote) Block {
	row := Block{Kind: Row, Claims: make([]Claim, len(columnQuotes)-1)}
	var rowQuotes []Quote
	reasoned := false
	for i, cell := range cells {
		c := p.claim(cell)
		rowQuotes = withQuotes(rowQuotes, c.Quotes...)
		reasoned = reasoned || c.IsReasoned()
		if i == 0 {
			row.Title = c.Text
		} else if i <= len(row.Claims) && !unknownCell.MatchString(c.Text) {
			row.Claims[i-1] = c
		}
	}
	for i := range row.Claims {
		c := &row.Claims[i]
		if c.Text == "" || len(c.Quotes) > 0 {
			continue
		}
		c.Quotes = withQuotes(rowQuotes, columnQuotes[i+1]...)
		if reasoned && c.Kind == Fact && !anyMark.MatchString(cells[i+1]) {
			c.Kind = Inference
		}
	}
	return row
}

// cells splits a row at each bar that is neither escaped nor in a code span. There is at least one.
func cells(line string) []string {
	line = strings.TrimPrefix(strings.TrimSpace(line), "|")
	line = replace(cellPart, line, func(m match) string {
		if m.text == "|" {
			return "\n"
		}
		return strings.ReplaceAll(m.text, `\|`, "|")
	})
	return strings.Split(strings.TrimSuffix(line, "\n"), "\n")
}

// withoutColumns removes columns other than the first from a header and its rows, in place.
func withoutColumns(table []Block, drop func(column string) bool) []Block {
	for i := len(table[0].Columns) - 1; i > 0; i-- {
		if !drop(table[0].Columns[i]) {
			continue
		}
		table[0].Columns = slices.Delete(table[0].Columns, i, i+1)
		for r := range table[1:] {
			if row := &table[r+1]; i <= len(row.Claims) {
				row.Claims = slices.Delete(row.Claims, i-1, i)
			}
		}
	}
	return table
}

// tableAt returns the header at blocks[i] with its rows.
func tableAt(blocks []Block, i int) []Block {
	end := i + 1
	for end < len(blocks) && blocks[end].Kind == Row {
		end++
	}
	return blocks[i:end]
}

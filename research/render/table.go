package render

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"dossier/research/check"
	"dossier/research/phrase"
	"dossier/research/wording"
)

// A table is one of a result's, with the heading that it stands under.
type table struct {
	title   string
	columns []string
	rows    []check.Block
}

func (r result) tables() (tables []table) {
	add := func(title string, blocks []check.Block) {
		for _, group := range Groups(blocks) {
			switch group[0].Kind {
			case check.Heading:
				title = group[0].Title
			case check.Header:
				tables = append(tables, table{Unmarked(title), group[0].Columns, group[1:]})
			}
		}
	}
	add(r.title, r.lead)
	for _, s := range r.sections {
		add(wording.SectionTitle(s, r.lang), s.Blocks)
	}
	return tables
}

// Unmarked returns a claim's text without the backticks of its code spans.
func Unmarked(text string) string {
	return phrase.OneLine(strings.Join(each(check.Spans(text), func(s check.Span) string { return s.Text }), ""))
}

// cellText is what a cell shows where it has no citation marks.
func (r result) cellText(c check.Claim) string {
	return cmp.Or(Unmarked(c.Text), wording.UnknownCell.In(r.lang))
}

// A quantity is a cell that is one number, taken apart so that it can be put together as it was written.
type quantity struct {
	value    float64
	grouped  bool // with commas
	decimals int
	// hedge ("about ") and currency stand before the number, and unit (" GB") and note (" (Pro plan)") after it.
	hedge, currency, unit, note string
}

// quantityPattern takes no more digits than a spreadsheet keeps, and no leading zero, which marks a code.
var quantityPattern = regexp.MustCompile(`^((?i:about |roughly )|[約~≈])?((?:US)?[$€£¥￥])?` +
	`(-?(?:0|[1-9]\d{0,2}(?:,\d{3}){1,3}|[1-9]\d{0,11}))(?:\.(\d{1,3}))?([^\d(（]{0,24}?)( ?[(（].{0,80}[)）])?$`)

func parseQuantity(text string) (quantity, bool) {
	m := quantityPattern.FindStringSubmatch(Unmarked(text))
	if m == nil {
		return quantity{}, false
	}
	value, err := strconv.ParseFloat(strings.ReplaceAll(m[3], ",", "")+"."+m[4], 64)
	return quantity{
		value: value, grouped: strings.Contains(m[3], ","), decimals: len(m[4]),
		hedge: m[1], currency: m[2], unit: m[5], note: m[6],
	}, err == nil
}

// measure is the same for quantities that can be compared.
func (q quantity) measure() string {
	return q.currency + strings.TrimSuffix(strings.TrimSpace(q.unit), "s") // "1 day" goes with "7 days"
}

// quantities returns, by row, the numbers of one of a table's columns after the first. Only those in the column's
// commonest unit count, since sorting or adding up "2 GB" and "500 MB" by their numbers would mislead.
func (t table) quantities(column int) map[int]quantity {
	found := map[int]quantity{}
	var measures []string
	for i, row := range t.rows {
		if column >= len(row.Claims) {
			continue
		}
		q, isNumber := parseQuantity(row.Claims[column].Text)
		if isNumber {
			found[i] = q
			measures = append(measures, q.measure())
		}
	}
	counts := lo.CountValues(measures)
	commonest := lo.MaxBy(measures, func(a, b string) bool { return counts[a] > counts[b] })
	return lo.PickBy(found, func(_ int, q quantity) bool { return q.measure() == commonest })
}

package render

import (
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/figures"
)

// A chart is one column of a table as bars, in the table's order.
type chart struct {
	Title string
	Bars  []bar
}

type bar struct {
	Label, Text string
	// Percent is its length, of the longest. A cell that is no such number has no bar, which is not the same as 0.
	Percent float64
	Drawn   bool
}

// decidingChart draws the column of numbers that a comparison's summary quotes most. It is nil if the summary quotes none.
func (r result) decidingChart(run research.Run) *chart {
	if run.Outline().Shape != research.Comparison {
		return nil
	}
	said := figures.Claimed(strings.Join(check.Texts(run.Report.Summary.Claims()), "\n"))
	var best *chart
	most := 1
	for _, t := range r.tables() {
		for column := range len(t.columns) - 1 {
			numbers := t.quantities(column)
			quoted := lo.CountBy(lo.Values(numbers), func(q quantity) bool { return said.HasOperand(q.value) })
			drawable := canBeBars(lo.Values(numbers), len(t.rows)) && !pointInTime.MatchString(t.columns[column+1])
			if drawable && quoted >= most { // of equals the later wins, since a total comes last
				most = quoted
				best = r.chartOf(t, column, numbers)
			}
		}
	}
	return best
}

// pointInTime matches the heading of a column whose numbers are no amounts, so that the length of a bar would say nothing.
var pointInTime = regexp.MustCompile(`(?i)version|release|since|date|founded|^year|バージョン|版|年$|日付`)

// canBeBars is true of amounts that differ, if most rows have one.
func canBeBars(numbers []quantity, rows int) bool {
	isAmount := func(q quantity) bool {
		isYear := q.value >= 1000 && q.value < 2200 && !q.grouped && q.decimals == 0 && slices.Contains([]string{"", "年"}, q.measure())
		return q.value >= 0 && !isYear
	}
	differ := len(lo.UniqBy(numbers, func(q quantity) float64 { return q.value })) > 1
	return differ && 2*len(numbers) > rows && lo.EveryBy(numbers, isAmount)
}

func (r result) chartOf(t table, column int, numbers map[int]quantity) *chart {
	longest := lo.MaxBy(lo.Values(numbers), func(a, b quantity) bool { return a.value > b.value }).value
	c := &chart{Title: Unmarked(t.columns[column+1])}
	for i, row := range t.rows {
		q, drawn := numbers[i]
		cell := lo.NthOrEmpty(row.Claims, column)
		c.Bars = append(c.Bars, bar{Label: Unmarked(row.Title), Text: r.cellText(cell), Percent: 100 * q.value / longest, Drawn: drawn})
	}
	return c
}

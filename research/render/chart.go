package render

import (
	"regexp"
	"slices"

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

// decidingChart draws the column of numbers that a comparison's summary quotes most and soonest. It is nil if the summary quotes none.
func (r result) decidingChart(run research.Run) (best *chart) {
	if run.Outline().Shape != research.Comparison {
		return nil
	}
	prose := lo.Reject(run.Report.Summary.Blocks, func(b check.Block, _ int) bool { return b.Kind == check.Row })
	said := each(check.Texts(check.Claims(prose)), figures.Claimed)
	// The summary opens with the answer, so a figure counts for less the later its sentence is.
	weightOf := func(q quantity) int {
		sentence := slices.IndexFunc(said, func(set figures.Set) bool { return set.HasOperand(q.value) })
		if sentence < 0 {
			return 0
		}
		return 1000 / (sentence + 1)
	}
	most := 0
	for _, t := range r.tables() {
		for column := len(t.columns) - 2; column >= 0; column-- { // Of equals the last wins, since that is where a total stands.
			numbers := t.quantities(column)
			weight := lo.SumBy(lo.Values(numbers), weightOf)
			if weight > most && canBeBars(lo.Values(numbers), len(t.rows)) && !pointInTime.MatchString(t.columns[column+1]) {
				most = weight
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

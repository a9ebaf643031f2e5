package read

import (
	"cmp"
	"math"
	"slices"

	"github.com/samber/lo"
)

// columnSpans returns the columns of a table without borders, from left to right. The fullest rows decide first,
// since a cell of another may span columns. groups is the row above the columns' names, if any.
func columnSpans(rows, groups []placedRow) (spans []box) {
	for _, row := range slices.SortedStableFunc(slices.Values(rows), func(a, b placedRow) int { return cmp.Compare(len(b), len(a)) }) {
		for _, c := range row {
			first, end := overlapped(spans, c.box)
			if first == end && len(spans) <= maxSpan && !isCentred(c, row, spans) {
				spans = slices.Insert(spans, first, c.box)
			} else if first+1 == end && len(row) > 1 && !isCentred(c, row, spans) {
				spans[first] = spans[first].union(c.box)
			}
		}
	}
	// A label that is set to the left of figures that are set to the right has made a column of its own.
	for i := len(spans) - 1; i > 0; i-- {
		usesBoth := func(row placedRow) bool {
			return lo.CountBy(row, func(c placedCell) bool { return c.sharesColumn(spans[i-1].union(spans[i])) }) > 1
		}
		isNamed := rows[0].uses(spans[i-1]) && !rows[0].uses(spans[i])
		if isNamed && !rows[0].hasFigure() && !slices.ContainsFunc(slices.Concat(rows, groups), usesBoth) {
			spans = slices.Replace(spans, i-1, i+1, spans[i-1].union(spans[i]))
		}
	}
	return spans
}

// overlapped returns the range of the columns that a cell overlaps. If there is none, both are where it would go.
func overlapped(spans []box, c box) (first, end int) {
	for first < len(spans) && spans[first].right <= c.left {
		first++
	}
	end = first
	for end < len(spans) && spans[end].left < c.right {
		end++
	}
	return first, end
}

// reached is overlapped, but gives the columns on both sides for a cell that lies between two.
func reached(spans []box, c box) (first, end int) {
	first, end = overlapped(spans, c)
	if first == end && first > 0 && end < len(spans) {
		return first - 1, end + 1
	}
	return first, end
}

// isCentred is true of a cell in the middle of several columns that the rest of its row leaves empty.
func isCentred(c placedCell, row placedRow, spans []box) bool {
	first, end := reached(spans, c.box)
	if end-first < 2 || first == 0 {
		return false
	}
	all := spans[first].union(spans[end-1])
	isAlone := lo.CountBy(row, func(o placedCell) bool { return o.sharesColumn(all) }) == 1
	return isAlone && math.Abs(c.midX()-all.midX()) < 0.12*(spans[end-1].midX()-spans[first].midX())
}

// fitsColumns is false if many cells lie across two columns, as the parts of a formula or a figure do.
func fitsColumns(rows []placedRow, spans []box) bool {
	all := 0
	across := 0
	for _, row := range rows {
		for _, c := range row {
			first, end := overlapped(spans, c.box)
			all++
			if end-first > 1 && len(row) > 1 {
				across++
			}
		}
	}
	return across*6 <= all
}

package read

import (
	"cmp"
	"math"
	"slices"

	"github.com/samber/lo"
)

// A table without borders may have a first row whose labels each stand over a group of columns.

// splitHeader parts the labels of groups of columns from the labels under them, where the file has them a column at a time.
func splitHeader(header band) []band {
	top := slices.MinFunc(header, func(a, b fragment) int { return cmp.Compare(a.base, b.base) })
	upper, rest := lo.FilterReject(header, func(f fragment, _ int) bool { return f.isLevelWith(top) })
	// A wrapped label stands above one column only, and is not a year.
	arePeriods := lo.EveryBy(upper, func(f fragment) bool { return period().MatchString(f.text) })
	if len(rest) > len(upper) && (arePeriods || len(rest.cells()) > len(header.cells())) {
		return []band{upper, rest}
	}
	return []band{header}
}

// hasGroups is true if the first row names groups of the columns that the second row names.
func hasGroups(rows []placedRow) bool {
	if len(rows) < 3 || rows[0].hasFigure() || rows[1].hasFigure() || len(rows[1]) < 2 {
		return false
	}
	spans := columnSpans(rows[1:], nil)
	labels := len(rows[0])
	if !rows[0].uses(spans[0]) { // an empty corner
		labels++
	}
	return labels < len(spans) && (len(rows[0]) < len(rows[1]) || !rows[1].uses(spans[0]))
}

// groupRow gives each column that has a name to the label above it. A label over a column with no other name covers both rows.
func groupRow(labels placedRow, names []cell, spans []box) []cell {
	cells := make([]cell, len(spans))
	var groups placedRow
	for _, label := range labels {
		first, end := overlapped(spans, label.box)
		if end == first+1 && (first == 0 || names[first].text == "") {
			cells[first].text = squeeze(cells[first].text + " " + label.text)
			names[first].fromAbove = names[first].text == ""
		} else {
			groups = append(groups, label)
		}
	}
	if len(groups) == 0 {
		return cells
	}
	free := lo.Filter(lo.RangeFrom(1, len(spans)-1), func(i, _ int) bool { return cells[i].text == "" })
	owned := repeatingColumns(free, names, len(groups))
	if owned == nil {
		owned = columnsUnder(groups, free, spans)
	}
	for j, columns := range owned {
		if len(columns) == 0 { // A label is never lost.
			first, _ := overlapped(spans, groups[j].box)
			columns = []int{min(first, len(spans)-1)}
		}
		cells[columns[0]] = cell{text: squeeze(cells[columns[0]].text + " " + groups[j].text)}
		for _, i := range columns[1:] {
			cells[i].fromLeft = cells[i].text == ""
		}
	}
	return cells
}

// repeatingColumns divides columns into groups that each have the same names, or returns nil if they do not.
func repeatingColumns(columns []int, names []cell, groups int) [][]int {
	if groups < 2 || len(columns) == 0 || len(columns)%groups != 0 {
		return nil
	}
	size := len(columns) / groups
	for i := size; i < len(columns); i++ {
		if names[columns[i]].text != names[columns[i-size]].text {
			return nil
		}
	}
	return lo.Chunk(columns, size)
}

// columnsUnder divides columns among labels by where those stand.
func columnsUnder(labels placedRow, columns []int, spans []box) [][]int {
	// Labels that each start where a column does are set to the left, and reach to the next label.
	flushLeft := lo.EveryBy(labels, func(label placedCell) bool {
		return slices.ContainsFunc(spans, func(span box) bool {
			return math.Abs(span.left-label.left) < 1 && (len(labels) > 1 || math.Abs(span.midX()-label.midX()) > 1)
		})
	})
	owned := make([][]int, len(labels))
	for _, i := range columns {
		owner := -1
		for j, label := range labels {
			nearer := owner < 0 || math.Abs(label.midX()-spans[i].midX()) < math.Abs(labels[owner].midX()-spans[i].midX())
			if flushLeft && label.left < spans[i].right || !flushLeft && nearer {
				owner = j
			}
		}
		if owner >= 0 {
			owned[owner] = append(owned[owner], i)
		}
	}
	for j := range owned {
		if !flushLeft {
			owned[j] = centredUnder(labels[j].box, owned[j], spans)
		} else if j > 0 && j == len(owned)-1 { // No label follows to end it, so it is taken to be no wider than the one before.
			owned[j] = lo.Take(owned[j], len(owned[j-1]))
		}
	}
	return owned
}

// centredUnder leaves out the columns at either end that a centred label does not reach, such as a total.
func centredUnder(label box, columns []int, spans []box) []int {
	offset := func(columns []int) float64 {
		return math.Abs(spans[columns[0]].union(spans[columns[len(columns)-1]]).midX() - label.midX())
	}
	for len(columns) > 2 {
		switch {
		case 3*offset(columns[1:]) < offset(columns):
			columns = columns[1:]
		case 3*offset(columns[:len(columns)-1]) < offset(columns):
			columns = columns[:len(columns)-1]
		default:
			return columns
		}
	}
	return columns
}

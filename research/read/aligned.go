package read

import (
	"cmp"
	"math"
	"slices"
	"unicode"

	"dossier/research/evidence"
)

// A placedCell is the text of a cell that no lines enclose.
type placedCell struct {
	box
	text string
}

// alignedTable reads rows whose cells are only lined up. It returns nil if they do not line up as a table's do.
func alignedTable(bands []band) []evidence.Block {
	bands = append(splitHeader(bands[0]), bands[1:]...)
	rows := make([][]placedCell, len(bands))
	full := 0
	for i, b := range bands {
		for _, c := range b.cells() {
			rows[i] = append(rows[i], placedCell{c.bounds(), plain(c.text())})
		}
		if len(rows[i]) > 1 {
			full++
		}
	}
	if full < 2 || !linesUp(rows) {
		return nil
	}
	// The labels of groups of columns stand anywhere above them, so they cannot show where the columns are.
	groups := 0
	if len(rows) > 2 && len(rows[0]) < len(rows[1]) && !hasFigure(rows[0]) && !hasFigure(rows[1]) {
		groups = 1
	}
	spans := columnSpans(rows[groups:])
	if len(spans) < 2 || len(spans) > maxSpan || !fitsColumns(rows[groups:], spans) {
		return nil
	}
	var table [][]cell
	if groups > 0 {
		table = append(table, groupRow(rows[0], spans))
	}
	for i, row := range rows[groups:] {
		cells := placeRow(row, spans, i == 0 || len(row) == 1 && row[0].left < spans[0].right)
		if i > 0 && continuesRow(cells, row[0].top-bands[groups+i-1].bounds().bottom, bands[groups+i][0].size) {
			for column, c := range cells {
				above := &table[len(table)-1][column]
				*above = cell{text: squeeze(above.text + "\n" + c.text), fromLeft: above.fromLeft && c.text == ""}
			}
			continue
		}
		table = append(table, cells)
	}
	return tableBlocks(table, 2*groups)
}

// splitHeader parts the labels of groups of columns from the labels under them, where a cell beside both has made them one band.
func splitHeader(header band) []band {
	top := slices.MinFunc(header, func(a, b fragment) int { return cmp.Compare(a.base, b.base) })
	var upper, rest band
	for _, f := range header {
		if f.isLevelWith(top) {
			upper = append(upper, f)
		} else {
			rest = append(rest, f)
		}
	}
	// A wrapped label stands above one column only, and is not a year.
	arePeriods := !slices.ContainsFunc(upper, func(f fragment) bool { return !period().MatchString(f.text) })
	if len(rest) > len(upper) && (arePeriods || len(rest.cells()) > len(header.cells())) {
		return []band{upper, rest}
	}
	return []band{header}
}

func hasFigure(row []placedCell) bool {
	return slices.ContainsFunc(row, func(c placedCell) bool { return isFigure(cell{text: c.text}) })
}

// linesUp is true if most cells after the first of their row share an edge or a centre with one in a row nearby.
// The wide spaces of justified prose do not.
func linesUp(rows [][]placedCell) bool {
	const nearby, tolerance = 6, 1.0 // rows, and points
	all := 0
	aligned := 0
	for i, row := range rows {
		for k, c := range row[1:] {
			all++
			if isFigure(cell{text: c.text}) && c.left-row[k].right > 2*c.height() {
				aligned++ // A figure so far from its neighbour is in a column, however it is set.
				continue
			}
			matches := func(o placedCell) bool {
				return min(math.Abs(c.left-o.left), math.Abs(c.right-o.right), math.Abs(c.midX()-o.midX())) < tolerance
			}
			for j := max(0, i-nearby); j < min(len(rows), i+nearby); j++ {
				if j != i && slices.ContainsFunc(rows[j], matches) {
					aligned++
					break
				}
			}
		}
	}
	return aligned*2 >= all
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

// columnSpans returns the columns from left to right. The fullest rows decide first, since a cell of another may span columns.
func columnSpans(rows [][]placedCell) (spans []box) {
	for _, row := range slices.SortedStableFunc(slices.Values(rows), func(a, b []placedCell) int { return cmp.Compare(len(b), len(a)) }) {
		for _, c := range row {
			first, end := overlapped(spans, c.box)
			if first == end && len(spans) <= maxSpan {
				spans = slices.Insert(spans, first, c.box)
			} else if first+1 == end && len(row) > 1 {
				spans[first] = spans[first].union(c.box)
			}
		}
	}
	// A label that is set to the left of its figures, which are set to the right, has made a column of its own.
	uses := func(rows [][]placedCell, span box) bool {
		return slices.ContainsFunc(rows, func(row []placedCell) bool {
			return slices.ContainsFunc(row, func(c placedCell) bool { return c.left < span.right && span.left < c.right })
		})
	}
	for i := len(spans) - 1; i > 0; i-- {
		if uses(rows[:1], spans[i-1]) && !uses(rows[1:], spans[i-1]) && !uses(rows[:1], spans[i]) {
			spans = slices.Replace(spans, i-1, i+1, spans[i-1].union(spans[i]))
		}
	}
	return spans
}

// fitsColumns is false if many cells lie across two columns, as the parts of a formula or a figure do.
func fitsColumns(rows [][]placedCell, spans []box) bool {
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

// placeRow puts each cell in its column. Only a label is taken to span columns: a value that overlaps two may just be long.
func placeRow(row []placedCell, spans []box, areLabels bool) []cell {
	cells := make([]cell, len(spans))
	for _, c := range row {
		first, end := overlapped(spans, c.box)
		first = min(first, len(spans)-1)
		cells[first] = cell{text: squeeze(cells[first].text + " " + c.text)}
		for i := first + 1; i < end && areLabels; i++ {
			cells[i].fromLeft = true
		}
	}
	return cells
}

// groupRow gives each column to the nearest label above it. The first column names the rows, and is in no group.
func groupRow(labels []placedCell, spans []box) []cell {
	cells := make([]cell, len(spans))
	if labels[0].left < spans[0].right {
		cells[0].text = labels[0].text
		labels = labels[1:]
	}
	// Labels that each start where a column does are set to the left, and reach to the next label.
	flushLeft := !slices.ContainsFunc(labels, func(label placedCell) bool {
		return !slices.ContainsFunc(spans, func(span box) bool { return math.Abs(span.left-label.left) < 1 })
	})
	last := -1
	for i := 1; i < len(spans) && len(labels) > 0; i++ {
		owner := -1
		for j, label := range labels {
			nearer := owner < 0 || math.Abs(label.midX()-spans[i].midX()) < math.Abs(labels[owner].midX()-spans[i].midX())
			if flushLeft && label.left < spans[i].right || !flushLeft && nearer {
				owner = j
			}
		}
		if owner >= 0 && owner == last {
			cells[i].fromLeft = true
		} else if owner >= 0 {
			cells[i].text = labels[owner].text
		}
		last = owner
	}
	// No label follows the last group to end it, so it is taken to be no wider than the one before.
	var starts []int
	for i := 1; i < len(cells); i++ {
		if cells[i].text != "" {
			starts = append(starts, i)
		}
	}
	n := len(starts)
	if flushLeft && n > 1 {
		clear(cells[min(len(cells), 2*starts[n-1]-starts[n-2]):])
	}
	return cells
}

// continuesRow is true of a line that holds only the ends of the wrapped cells above it.
func continuesRow(cells []cell, distance, size float64) bool {
	if distance > 0.7*size || slices.ContainsFunc(cells, isFigure) {
		return false
	}
	if cells[0].text == "" {
		return filled(cells) == 1 || !slices.ContainsFunc(cells, func(c cell) bool { return unicode.IsUpper(firstRune(c.text)) })
	}
	return filled(cells) == 1 && unicode.IsLower(firstRune(cells[0].text))
}

package read

import (
	"cmp"
	"slices"

	"dossier/research/evidence"
)

// A lattice is lines on a page that cross each other, as the borders of a table do.
type lattice struct {
	box
	across, down []box
}

// touch is how near, in points, two lines are taken to meet. It covers the double borders of web pages.
const touch = 3.0

// latticesOf groups the lines that touch.
func latticesOf(across, down []box) (lattices []lattice) {
	if len(down) == 0 {
		return nil
	}
	for _, rule := range slices.Concat(down, across) {
		joined := lattice{box: rule}
		if rule.width() > rule.height() {
			joined.across = []box{rule}
		} else {
			joined.down = []box{rule}
		}
		lattices = slices.DeleteFunc(lattices, func(l lattice) bool {
			touches := func(other box) bool { return rule.touches(other, touch) }
			if !touches(l.box) || !slices.ContainsFunc(l.down, touches) && !slices.ContainsFunc(l.across, touches) {
				return false
			}
			joined = lattice{joined.union(l.box), append(l.across, joined.across...), append(l.down, joined.down...)}
			return true
		})
		lattices = append(lattices, joined)
	}
	return slices.DeleteFunc(lattices, func(l lattice) bool { return len(l.xs()) < 3 || len(l.ys()) < 3 })
}

// xs returns the edges of the columns.
func (l lattice) xs() []float64 { return edges(l.down, box.midX, l.left, l.right) }

// ys returns the edges of the rows.
func (l lattice) ys() []float64 { return edges(l.across, box.midY, l.top, l.bottom) }

func edges(rules []box, position func(box) float64, first, last float64) (distinct []float64) {
	all := []float64{first, last}
	for _, rule := range rules {
		all = append(all, position(rule))
	}
	slices.Sort(all)
	for _, at := range all {
		if len(distinct) == 0 || at-distinct[len(distinct)-1] > 1.5*touch {
			distinct = append(distinct, at)
		}
	}
	return distinct
}

// parts reports whether a line runs down between two points at the same height.
func (l lattice) parts(left, right, y float64) bool {
	return l.holds(left, y) && slices.ContainsFunc(l.down, func(rule box) bool {
		return left < rule.midX() && rule.midX() < right && rule.top <= y && y <= rule.bottom
	})
}

// underlines reports whether a line runs across between two points above each other.
func (l lattice) underlines(top, bottom, x float64) bool {
	return slices.ContainsFunc(l.across, func(rule box) bool {
		return top < rule.midY() && rule.midY() < bottom && rule.left <= x && x <= rule.right
	})
}

func (l lattice) encloses(f fragment) bool { return l.holds((f.left+f.right)/2, f.base-f.size/3) }

// table reads the fragments within the lattice as cells. It returns nil if the lines are those of a chart or a page's frame.
func (l lattice) table(fragments []fragment) []evidence.Block {
	const maxPlaces, maxCellLines = 5000, 30
	xs := l.xs()
	ys := l.ys()
	width := len(xs) - 1
	height := len(ys) - 1
	if width*height > maxPlaces {
		return nil
	}
	index := func(edges []float64, at float64) int {
		i, _ := slices.BinarySearch(edges, at)
		return min(max(i-1, 0), len(edges)-2)
	}
	contents := make([]band, width*height)
	for _, f := range fragments {
		at := index(ys, f.base-f.size/3)*width + index(xs, (f.left+f.right)/2)
		contents[at] = append(contents[at], f)
	}
	cells := make([]cell, len(contents))
	owners := make([]int, len(contents)) // for each place, where its merged cell starts
	written := 0
	for at := range cells {
		column := at % width
		row := at / width
		x := (xs[column] + xs[column+1]) / 2
		y := (ys[row] + ys[row+1]) / 2
		owners[at] = at
		if column > 0 && !l.parts((xs[column-1]+xs[column])/2, x, y) && !shareLine(contents[owners[at-1]], contents[at]) {
			cells[at].fromLeft = true
			owners[at] = owners[at-1]
		}
		if row > 0 && !l.underlines((ys[row-1]+ys[row])/2, y, x) {
			cells[at].fromAbove = true
			owners[at] = owners[at-width]
		}
		if owners[at] != at {
			contents[owners[at]] = append(contents[owners[at]], contents[at]...)
			contents[at] = nil
		}
	}
	places := 0
	for at, content := range contents {
		if len(content.lines()) > maxCellLines && !content.isFigureColumn() && width < 3 {
			return nil
		}
		cells[at].text = plain(content.text())
		written += min(len(content), 1)
		if owners[at] == at {
			places++
		}
	}
	if written < 3 || written*4 < places {
		return nil
	}
	var rows [][]cell
	for at := 0; at < len(cells); at += width {
		row := contents[at : at+width]
		if len(row[0].lines()) > 1 && slices.ContainsFunc(row, band.isFigureColumn) {
			rows = append(rows, unruledRows(row)...)
		} else {
			rows = append(rows, cells[at:at+width])
		}
	}
	return tableBlocks(rows, 0)
}

// shareLine is true if two cells have text side by side, which shows that they are two although no line parts them.
func shareLine(a, b band) bool {
	return len(a) > 0 && len(b) > 0 && a[0].isLevelWith(b[0]) && b[0].left-a[0].right > b[0].size
}

// unruledRows divides cells that hold several rows with no lines between them.
func unruledRows(contents []band) (rows [][]cell) {
	all := slices.Concat(contents...)
	slices.SortStableFunc(all, func(a, b fragment) int { return cmp.Compare(a.base, b.base) })
	for _, line := range all.lines() {
		row := make([]cell, len(contents))
		for column, content := range contents {
			onLine := slices.DeleteFunc(slices.Clone(content), func(f fragment) bool { return !f.isLevelWith(line[0]) })
			row[column].text = plain(onLine.text())
		}
		// A label on a line of its own, between two rows that have none, covers both.
		last := len(rows) - 1
		if last > 0 && row[0].text == "" && filled(rows[last][1:]) == 0 && rows[last-1][0] == (cell{}) {
			rows[last-1][0] = rows[last][0]
			rows = rows[:last]
			row[0].fromAbove = true
		}
		rows = append(rows, row)
	}
	return rows
}

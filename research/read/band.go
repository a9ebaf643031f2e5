package read

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/samber/lo"
)

// A fragment is text on one line with no wide space in it: a whole line of prose, or a line of one cell.
type fragment struct {
	text        string // with the marks that plain resolves
	left, right float64
	base, size  float64
}

func (f fragment) isLevelWith(other fragment) bool {
	return math.Abs(f.base-other.base) < 0.45*max(f.size, other.size)
}

// A band is fragments in the file's order that share a stretch of the page's height:
// a line, a table's row with its wrapped cells, or columns of text side by side.
type band []fragment

func (b band) bounds() box {
	all := box{math.Inf(1), math.Inf(1), math.Inf(-1), math.Inf(-1)}
	for _, f := range b {
		all = all.union(box{f.left, f.base - 0.7*f.size, f.right, f.base + 0.1*f.size})
	}
	return all
}

// lines groups the fragments that follow each other on one baseline.
func (b band) lines() (lines []band) {
	start := 0
	for i := range b {
		if i+1 == len(b) || !b[i+1].isLevelWith(b[i]) {
			lines = append(lines, b[start:i+1:i+1])
			start = i + 1
		}
	}
	return lines
}

// text joins the fragments, with a line break between lines.
func (b band) text() string {
	var text strings.Builder
	for i, f := range b {
		switch {
		case i == 0:
		case f.isLevelWith(b[i-1]):
			text.WriteByte(' ')
		case !strings.HasSuffix(b[i-1].text, softHyphen):
			text.WriteByte('\n')
		case !unicode.IsLower(firstRune(f.text)):
			text.WriteByte('-')
		}
		text.WriteString(f.text)
	}
	return text.String()
}

// cells groups the fragments that stand above each other, from left to right. An item's bullet or number stays with its text.
func (b band) cells() (cells []band) {
	if len(b) == 1 || len(b) == 2 && b[1].left-b[0].right < 1.5*b[0].size && numberedHeading(b.text()) > 0 {
		return []band{b}
	}
	right := math.Inf(-1)
	for _, f := range slices.SortedStableFunc(slices.Values(b), func(a, b fragment) int { return cmp.Compare(a.left, b.left) }) {
		last := lo.LastOrEmpty(cells)
		afterMarker := len(cells) == 1 && len(last) == 1 && isMarker(last[0].text) && f.left-right < 3*f.size
		// Accounts set a currency's sign at the left of its cell, and the amount at the right.
		afterCurrency := len(last) == 1 && strings.TrimFunc(last[0].text, isCurrency) == "" && (isFigure(f.text) || f.text == "-")
		if f.left > right && !afterMarker && !afterCurrency {
			cells = append(cells, nil)
		}
		cells[len(cells)-1] = append(cells[len(cells)-1], f)
		right = max(right, f.right)
	}
	for _, c := range cells {
		c.sortByLine()
	}
	return cells
}

// sortByLine puts the fragments in order from the top down, and from left to right on each line.
func (b band) sortByLine() {
	slices.SortStableFunc(b, func(a, b fragment) int { return cmp.Compare(a.base, b.base) })
	for _, line := range b.lines() {
		slices.SortStableFunc(line, func(a, b fragment) int { return cmp.Compare(a.left, b.left) })
	}
}

var listMarker = lazyRegexp(`^([^\pL\pN\p{Sc}]|\[[ x]\]|\(?(\d{1,2}|[a-zA-Z]|[ivx]+)[.)]|\[\w+\]|\d+(\.\d+)+\.` +
	`|第.{1,5}[条章節項]|[(（].{1,2}[)）]|[①-⑳])$`)

func isMarker(text string) bool { return len(text) < 24 && listMarker().MatchString(text) }

// isFigureColumn is true of several lines that are nearly all amounts.
func (b band) isFigureColumn() bool {
	figures := 0
	for _, f := range b {
		if isFigure(f.text) {
			figures++
		}
	}
	return figures > 1 && figures*3 >= len(b)*2 && len(b.lines()) > 1
}

// isJumbledTable is true of several rows of a table that the file does not hold in order, such as a column at a time.
func (b band) isJumbledTable() bool {
	if len(b) < 4 {
		return false
	}
	cells := b.cells()
	if len(cells) < 2 || len(cells[0].lines()) < 2 {
		return false
	}
	areMarkers := lo.EveryBy(cells[0], func(f fragment) bool { return isMarker(f.text) })
	return areMarkers || slices.ContainsFunc(cells, band.isFigureColumn) && !slices.ContainsFunc(cells, band.flows)
}

// flows is true of a column of long lines whose sentences run on from one to the next.
func (b band) flows() bool {
	const minLine, minSpaces = 18, 2 // characters
	lines := b.lines()
	width := b.bounds().width()
	isFinished := endsSentence(b[len(b)-1].text)
	running := 0
	for i := 1; i < len(lines); i++ {
		text := lines[i-1].text()
		next := firstRune(lines[i][0].text)
		isFull := columns(text) >= minLine && lines[i-1].bounds().width() > 0.7*width
		goesOn := unicode.IsLower(next) && (i == 1 || !unicode.IsUpper(firstRune(text))) || unspaced(next)
		breaksOff := isFinished && !endsSentence(text) && strings.Count(text, " ") >= minSpaces
		if isFull && (goesOn || breaksOff) {
			running++
		}
	}
	return running > 0 && running*5 >= (len(lines)-1)*2
}

// bandsOf groups fragments. One that is not below the bands before it joins them.
func bandsOf(fragments []fragment) (bands []band) {
	var starts []int
	var bottoms []float64
	for i, f := range fragments {
		start := i
		bottom := f.base + 0.1*f.size
		for len(starts) > 0 && f.base-0.6*f.size < bottoms[len(bottoms)-1] {
			start = starts[len(starts)-1]
			bottom = max(bottom, bottoms[len(bottoms)-1])
			starts = starts[:len(starts)-1]
			bottoms = bottoms[:len(bottoms)-1]
		}
		starts = append(starts, start)
		bottoms = append(bottoms, bottom)
	}
	starts = append(starts, len(fragments))
	for i := range bottoms {
		bands = append(bands, fragments[starts[i]:starts[i+1]:starts[i+1]])
	}
	return bands
}

// rows parts the rows that a tall cell beside them has made one band. Most files have such a cell in the first of them.
func (b band) rows() []band {
	rows := []band{{b[0]}}
	for i := 1; i < len(b); i++ {
		at := len(rows) - 1
		if startsRow(rows[at], b[i:]) {
			rows = append(rows, nil)
			at++
		} else if b[i].isLevelWith(b[0]) && !b[i].isLevelWith(rows[at][0]) {
			at = 0
		}
		rows[at] = append(rows[at], b[i])
	}
	return rows
}

// startsRow is true if the rest of a band starts below a row, and not as the next line of one of its cells.
func startsRow(row, rest band) bool {
	f := rest[0]
	last := row[len(row)-1]
	if len(row) < 2 || f.base < last.base+f.size/2 {
		return false
	}
	if f.right <= last.left {
		return !slices.ContainsFunc(row, f.mayWrapFrom) || isFigure(last.text) && rest.hasFigure()
	}
	// Two labels stand side by side under the label of their group.
	return len(rest) > 1 && rest[1].isLevelWith(f) && f.right < rest[1].left && rest[1].left < last.right
}

// mayWrapFrom is true if f may go on with the words of a fragment just above it.
func (f fragment) mayWrapFrom(above fragment) bool {
	startsCell := unicode.IsUpper(firstRune(f.text)) || isFigure(f.text) || period().MatchString(f.text)
	return !startsCell && math.Abs(f.left-above.left) < 1 && f.base-above.base < 1.3*f.size
}

func (b band) hasFigure() bool {
	return slices.ContainsFunc(b, func(f fragment) bool { return isFigure(f.text) })
}

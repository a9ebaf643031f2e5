package read

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"dossier/research/evidence"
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
		afterMarker := len(cells) == 1 && len(cells[0]) == 1 && isMarker(cells[0][0].text) && f.left-right < 3*f.size
		if f.left > right && !afterMarker {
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
		if isFigure(cell{text: f.text}) {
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
	return len(cells) > 1 && len(cells[0].lines()) > 1 && slices.ContainsFunc(cells, band.isFigureColumn) &&
		!slices.ContainsFunc(cells, band.flows)
}

// flows is true of a column of long lines whose sentences run on from one to the next.
func (b band) flows() bool {
	const minLine = 22 // characters
	lines := b.lines()
	width := b.bounds().width()
	running := 0
	for i := 1; i < len(lines); i++ {
		text := lines[i-1].text()
		next := firstRune(lines[i][0].text)
		isFull := columns(text) >= minLine && lines[i-1].bounds().width() > 0.7*width
		if isFull && (unicode.IsLower(next) && !unicode.IsUpper(firstRune(text)) || unicode.IsLower(next) && i == 1 || unspaced(next)) {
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

// A layout puts a page's text in reading order. It trusts the file's order, which is
// right for most programs, and uses positions to find tables and columns within it.
type layout struct {
	headings map[string]int
	blocks   []evidence.Block
	lines    []band // of the prose since the last table
}

// page returns the blocks of a page.
func (l *layout) page(page pdfPage) []evidence.Block {
	l.blocks = nil
	rest := page.fragments
	tables := map[int][]evidence.Block{} // by the index of their first fragment
	taken := make([]bool, len(rest))
	slices.SortFunc(page.lattices, func(a, b lattice) int { return cmp.Compare(a.width()*a.height(), b.width()*b.height()) })
	for _, lines := range page.lattices {
		var inside []fragment
		var indexes []int
		for i, f := range rest {
			if !taken[i] && lines.encloses(f) {
				inside = append(inside, f)
				indexes = append(indexes, i)
			}
		}
		table := lines.table(inside)
		if table == nil {
			continue
		}
		tables[indexes[0]] = table
		for _, i := range indexes {
			taken[i] = true
		}
	}
	var free []fragment
	for i, f := range rest {
		if tables[i] != nil {
			l.arrange(free, 0)
			l.addTable(tables[i])
			free = nil
		} else if !taken[i] {
			free = append(free, f)
		}
	}
	l.arrange(free, 0)
	l.endProse()
	for _, f := range page.asides {
		l.lines = append(l.lines, band{f})
	}
	l.endProse()
	return l.blocks
}

// arrange reads fragments as tables and prose.
func (l *layout) arrange(fragments []fragment, depth int) {
	for _, b := range bandsOf(fragments) {
		if b.isJumbledTable() {
			b.sortByLine()
		}
	}
	bands := bandsOf(fragments)
	for len(bands) > 0 {
		count := tableLength(bands)
		if count < 2 {
			l.arrangeBand(bands[0], depth)
			bands = bands[1:]
			continue
		}
		run := bands[:count]
		bands = bands[count:]
		// Some programs write columns of text a line of each at a time.
		sides := slices.Concat(run...).cells()
		byLine := !slices.ContainsFunc(run, func(b band) bool { return len(b.lines()) > 1 })
		if byLine && len(sides) > 1 && !slices.ContainsFunc(sides, func(side band) bool { return !side.flows() }) {
			for _, side := range sides {
				l.lines = append(l.lines, side.lines()...)
			}
			continue
		}
		table := alignedTable(run)
		if table != nil {
			l.addTable(table)
			continue
		}
		for _, b := range run {
			l.arrangeBand(b, depth)
		}
	}
}

// arrangeBand reads a band that is no table's row.
func (l *layout) arrangeBand(b band, depth int) {
	const maxDepth = 40
	cut := 0 // where the text goes furthest back up the page
	rise := 0.0
	for i := 1; i < len(b); i++ {
		if !b[i].isLevelWith(b[i-1]) && b[i-1].base-b[i].base > rise {
			cut = i
			rise = b[i-1].base - b[i].base
		}
	}
	if cut == 0 || depth >= maxDepth {
		l.lines = append(l.lines, b.lines()...)
		return
	}
	l.arrange(b[:cut], depth+1)
	l.arrange(b[cut:], depth+1)
}

// tableLength returns how many bands at the start may be the rows of a table.
func tableLength(bands []band) (count int) {
	const maxRowLines, maxLoneLines = 12, 2
	var edge float64 // where the second cell of the last row starts
	for i, b := range bands {
		bounds := b.bounds()
		if bounds.height() > maxRowLines*1.2*b[0].size || i > 0 && bounds.top-bands[i-1].bounds().bottom > 2.5*b[0].size {
			break
		}
		cells := b.cells()
		if len(cells) > 1 {
			if i > 1 && startsAnotherTable(bands[i-2], bands[i-1], b) {
				break
			}
			count = i + 1
			edge = cells[1].bounds().left
			continue
		}
		// A lone cell is a group's label or the rest of a wrapped one, unless it runs across the columns as prose does.
		if i == 0 || i-count >= maxLoneLines || bounds.left < edge-b[0].size && bounds.right > edge {
			break
		}
		if i == count && bounds.left >= edge-b[0].size && bounds.top-bands[i-1].bounds().bottom < b[0].size*0.7 {
			count++
		}
	}
	return count
}

// startsAnotherTable is true of a row of labels that an empty line parts from rows of figures.
func startsAnotherTable(older, last, row band) bool {
	hasFigure := func(b band) bool {
		return slices.ContainsFunc(b, func(f fragment) bool { return isFigure(cell{text: f.text}) })
	}
	extra := (row.bounds().top - last.bounds().bottom) - (last.bounds().top - older.bounds().bottom)
	return extra > 0.9*row[0].size && hasFigure(last) && !hasFigure(row)
}

func (l *layout) addTable(table []evidence.Block) {
	l.endProse()
	l.blocks = append(l.blocks, table...)
}

// endProse joins the lines gathered so far into paragraphs. Extra space or another size of type parts two paragraphs.
func (l *layout) endProse() {
	var steps []float64
	for i := 1; i < len(l.lines); i++ {
		step := (l.lines[i][0].base - l.lines[i-1][0].base) / l.lines[i][0].size
		if step > 0.9 {
			steps = append(steps, step)
		}
	}
	slices.Sort(steps)
	usual := 1.2
	if len(steps) > 0 {
		usual = min(steps[len(steps)/4], 2.4)
	}
	var texts []string
	for i, line := range l.lines {
		text := line.text()
		if i > 0 {
			above := l.lines[i-1][len(l.lines[i-1])-1]
			first := line[len(line)-1]
			if strings.HasSuffix(above.text, softHyphen) && len(texts) > 0 {
				text = rejoinWord(&texts[len(texts)-1], text)
			} else if first.base-above.base > 1.3*usual*first.size || min(first.size, above.size) < 0.8*max(first.size, above.size) {
				texts = append(texts, "")
			}
		}
		text = plain(text)
		if text != "" {
			texts = append(texts, text)
		}
	}
	l.blocks = append(l.blocks, unwrap(texts, l.headings)...)
	l.lines = nil
}

// rejoinWord moves the end of a hyphenated word up to the line above, and returns the rest of its line.
func rejoinWord(above *string, line string) string {
	if !unicode.IsLower(firstRune(line)) {
		*above += "-"
	}
	word, rest, _ := strings.Cut(line, " ")
	*above += plain(word)
	return rest
}

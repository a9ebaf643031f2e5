package read

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/samber/lo"

	"dossier/research/evidence"
)

// A layout puts a page's text in reading order. It trusts the file's order, which is
// right for most programs, and uses positions to find tables and columns within it.
type layout struct {
	headings map[string]int
	across   []box // the lines of the page
	columns  []box // of the last table, if it has no borders and only footnotes have followed it
	blocks   []evidence.Block
	lines    []band // of the prose since the last table
}

// page returns the blocks of a page.
func (l *layout) page(page pdfPage) []evidence.Block {
	l.blocks = nil
	l.across = page.across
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
	body := l.blocks
	takeFootnotes(&body)
	if lo.LastOrEmpty(body).Kind != evidence.Row {
		l.columns = nil
	}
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
		sides, length := columnsOfText(bands, count)
		for _, side := range sides {
			l.lines = append(l.lines, side.lines()...)
		}
		if sides == nil && (count == 0 || !l.addAligned(bands[:count])) {
			for _, b := range bands[:length] {
				l.arrangeBand(b, depth)
			}
		}
		bands = bands[length:]
	}
}

// columnsOfText returns the columns that the first count bands hold, if they are prose that the file has a line of each at a time.
// length is how many bands have been dealt with: at least one, and those in which the longest column goes on alone.
func columnsOfText(bands []band, count int) (sides []band, length int) {
	isLine := func(b band) bool { return len(b.lines()) == 1 }
	if count < 2 || !lo.EveryBy(bands[:count], isLine) {
		return nil, max(count, 1)
	}
	sides = slices.Concat(bands[:count]...).cells()
	for length = count; length < len(bands) && len(bands[length]) == 1; length++ {
		f := bands[length][0]
		under := lo.Filter(lo.Range(len(sides)), func(i, _ int) bool { return sides[i].bounds().sharesColumn(bands[length].bounds()) })
		if len(under) != 1 || f.base > lo.LastOrEmpty(sides[under[0]]).base+1.6*f.size {
			break
		}
		sides[under[0]] = append(sides[under[0]], f)
	}
	if !isColumnsOfText(sides) {
		return nil, count
	}
	return sides, length
}

// addAligned adds bands as a table if they line up as one. At the top of a page they may go on in the columns of the last page.
func (l *layout) addAligned(bands []band) bool {
	var table []evidence.Block
	columns := l.columns
	if len(l.blocks)+len(l.lines) == 0 {
		table = continuedTable(bands, columns)
	}
	if table == nil {
		table, columns = alignedTable(bands, l.across)
	}
	if table != nil {
		l.addTable(table)
		l.columns = columns
	}
	return table != nil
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
	parts := []band{b[:cut], b[cut:]}
	if parts[1].bounds().right < parts[0].bounds().left && parts[1].flows() && len(parts[0].lines()) > 1 {
		slices.Reverse(parts)
	}
	l.arrange(parts[0], depth+1)
	l.arrange(parts[1], depth+1)
}

// tableLength returns how many bands at the start may be the rows of a table.
func tableLength(bands []band) (count int) {
	const maxRowLines, maxLoneLines = 12, 2
	var edge float64 // where the second cell of the last row starts
	table := bands[0].bounds()
	for i, b := range bands {
		bounds := b.bounds()
		size := b[0].size
		distance := bounds.top - bands[max(i-1, 0)].bounds().bottom
		if bounds.height() > maxRowLines*1.2*size || distance > 2.5*size {
			break
		}
		cells := b.cells()
		if len(cells) > 1 {
			if count > 1 && startsAnotherTable(bands[count-2:i+1]) || i > 0 && isColumnsOfText(cells) {
				break
			}
			count = i + 1
			edge = cells[1].bounds().left
			table = table.union(bounds)
			continue
		}
		// A lone cell is a group's label or part of a wrapped one, unless it runs across the columns as prose does, or is a caption.
		isProse := bounds.left < edge-size && bounds.right > edge
		isOutside := bounds.left > table.right || count > 1 && bounds.right < table.left-size
		if i == 0 || i-count >= maxLoneLines || isProse || isOutside || tableCaption().MatchString(b[0].text) {
			break
		}
		if i == count && bounds.left >= edge-size && distance < size*0.7 {
			count++
		}
	}
	return count
}

var tableCaption = lazyRegexp(`^(Table|Figure) [\d.-]*\d([.:]| \p{Lu}|$)|^[表図] ?[\d０-９][\d０-９.-]*([ :：]|$)|^[(（]単位`)

func isColumnsOfText(sides []band) bool {
	return len(sides) > 1 && !slices.ContainsFunc(sides, func(side band) bool { return !side.flows() })
}

// startsAnotherTable takes the last two rows of a table and what follows them.
// It is true if that ends in a row of labels, which an empty line parts from rows of figures.
func startsAnotherTable(bands []band) bool {
	space := func(i int) float64 { return bands[i+1].bounds().top - bands[i].bounds().bottom }
	row := bands[len(bands)-1]
	return space(1)-space(0) > 0.9*row[0].size && bands[1].hasFigure() && !row.hasFigure()
}

func (l *layout) addTable(table []evidence.Block) {
	l.endProse()
	l.blocks = append(l.blocks, table...)
	l.columns = nil
}

// endProse joins the lines gathered so far into paragraphs.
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
			if strings.HasSuffix(above.text, softHyphen) && len(texts) > 0 {
				text = rejoinWord(&texts[len(texts)-1], text)
			} else if startsParagraph(above, line, usual) {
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

// startsParagraph is true of a line with extra space above it, in another size of type, or far to the right of the line above.
func startsParagraph(above fragment, line band, usualStep float64) bool {
	f := line[len(line)-1]
	isAside := f.base > above.base+f.size/2 && line[0].left > above.right+4*f.size
	return f.base-above.base > 1.3*usualStep*f.size || min(f.size, above.size) < 0.8*max(f.size, above.size) || isAside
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

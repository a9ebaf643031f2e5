package read

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

var (
	pageNumber = lazyRegexp(`(?i)^[-–— ]*(page )?(\d{1,4}|[ivx]{1,6})( ?(/|of) ?\d{1,4})?( ?ページ)?[-–— ]*$`)
	romanPage  = lazyRegexp(`^[ivxl]+ | [ivxl]+$`)
	digitRun   = lazyRegexp(`\d+`)
	// A browser prints the time in its header, and the address and the page in its footer.
	browserMargin = lazyRegexp(`^\d+/\d+/\d+,? \d+:\d\d(:\d\d)?( [AP]M)?($| )|^(https?:|file:|about:)\S+ \d+/\d+$`)
)

// An edgeLine is the highest or the lowest line of a page.
type edgeLine struct {
	band
	text string
	// apart is true if more than a line's space parts it from the text, and heads if it has cells like the line next to it.
	apart, heads bool
}

// A marginKey is what a running line has in common with its like on other pages.
type marginKey struct {
	height int
	words  string // without the page's number; empty to match any
	offset int    // of that number from the page's place in the file
}

// dropMargins removes page numbers and running headers and footers, and returns the text of those.
func dropMargins(pages []pdfPage) (margins []string) {
	const maxLines = 2
	body := bodySize(pages)
	for _, side := range []float64{-1, 1} {
		active := slices.Repeat([]bool{true}, len(pages))
		for range maxLines {
			lines := make([]edgeLine, len(pages))
			seen := map[marginKey]int{}
			for i, page := range pages {
				if active[i] {
					lines[i] = edgeOf(page, side)
				}
				for _, key := range lines[i].keys(i) {
					seen[key]++
				}
			}
			for i, line := range lines {
				active[i] = line.isRunning(i, len(pages), seen, body)
				if active[i] {
					pages[i].fragments = slices.DeleteFunc(pages[i].fragments, line.band[0].isLevelWith)
					margins = append(margins, line.text)
				}
			}
		}
	}
	return margins
}

// bodySize returns the size of type that most of the text has.
func bodySize(pages []pdfPage) (size float64) {
	amounts := map[float64]int{}
	for _, page := range pages {
		for _, f := range page.fragments {
			amounts[f.size] += len(f.text)
			if amounts[f.size] > amounts[size] {
				size = f.size
			}
		}
	}
	return size
}

// edgeOf returns the highest line of a page for side -1, and the lowest for 1.
func edgeOf(page pdfPage, side float64) (line edgeLine) {
	outermost := func(fragments band) (level, rest band) {
		if len(fragments) == 0 {
			return nil, nil
		}
		edge := slices.MaxFunc(fragments, func(a, b fragment) int { return int(side * 100 * (a.base - b.base)) })
		for _, f := range fragments {
			if f.isLevelWith(edge) {
				level = append(level, f)
			} else if math.Abs(f.base-edge.base) < 2.1*edge.size {
				rest = append(rest, f)
			}
		}
		return level, rest
	}
	level, near := outermost(page.fragments)
	if level == nil {
		return line
	}
	next, _ := outermost(near)
	apart := next == nil && (len(level) < len(page.fragments) || !endsSentence(level.text()))
	inTable := slices.ContainsFunc(page.lattices, func(l lattice) bool { return l.encloses(level[0]) })
	last := level[len(level)-1]
	hasCellUnder := slices.ContainsFunc(next, func(f fragment) bool { return f.left < last.right && last.left < f.right })
	return edgeLine{band: level, text: plain(level.text()), apart: apart, heads: inTable || len(level) > 1 && len(next) > 1 && hasCellUnder}
}

// keys returns the ways in which the line may be like those of other pages.
func (l edgeLine) keys(page int) []marginKey {
	if l.band == nil || len(l.text) > 2*maxWrap {
		return nil
	}
	height := int(math.Round(l.band[0].base / 3))
	keys := []marginKey{{height, l.text, math.MinInt}}
	if l.apart && romanPage().MatchString(l.text) {
		keys = append(keys, marginKey{height, romanPage().ReplaceAllString(l.text, "#"), math.MinInt})
	}
	for _, at := range digitRun().FindAllStringIndex(l.text, 8) {
		number, _ := strconv.Atoi(l.text[at[0]:at[1]])
		atEnd := at[0] == 0 || at[1] == len(l.text)
		if atEnd || l.apart {
			keys = append(keys, marginKey{height, l.text[:at[0]] + "#" + l.text[at[1]:], number - page})
		}
		if atEnd && l.apart { // The rest may name the chapter, and so change.
			keys = append(keys, marginKey{height, "", number - page})
		}
	}
	return keys
}

func (l edgeLine) isRunning(page, pages int, seen map[marginKey]int, body float64) bool {
	if l.band == nil {
		return false
	}
	if l.band[0].size < body && browserMargin().MatchString(l.text) {
		return true
	}
	if l.heads {
		return false
	}
	if pageNumber().MatchString(l.text) {
		// A number that is far from the page's own may be a figure that stands alone.
		number, _ := strconv.Atoi(digitRun().FindString(l.text))
		if number <= pages+1 && (l.apart || number == page+1) || strings.ContainsAny(l.text, "Pp") {
			return true
		}
	}
	return slices.ContainsFunc(l.keys(page), func(key marginKey) bool {
		count := seen[key]
		onMost := count*2 > pages
		if l.band[0].size > 1.2*body { // It may be a slide's title.
			return count > 2 && onMost && key.offset == math.MinInt
		}
		if key.words == "" {
			return count > 2 && count*3 > pages && !endsSentence(l.text)
		}
		return count > 2 && (onMost || key.offset != math.MinInt) || count > 1 && l.apart && (onMost || !endsSentence(l.text))
	})
}

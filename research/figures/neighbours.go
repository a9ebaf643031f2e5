package figures

import (
	"regexp"
	"slices"
	"strings"
)

var (
	rangeWord  = regexp.MustCompile(`^ ?(?:-|~|〜|to|and|or|から|,|、|, and|, or) ?[$€£¥]?$`)
	tableScale = regexp.MustCompile(`(?:\bin |\(|[$€£¥] ?)(thousand|million|billion)s?\b|[(:] ?(千|万|百万|億)[円人ド]`)
)

// gap returns what stands between figure i's number and the next figure.
func (s *scanner) gap(i int) string {
	if i < 0 || i+1 >= len(s.figures) {
		return "\n"
	}
	return s.text[s.figures[i].end:s.figures[i+1].start]
}

// joinFractions lets 1/4, "one in four" and 4分の1 also be read as 25%.
func (s *scanner) joinFractions() {
	for i := range len(s.figures) - 1 {
		count := &s.figures[i]
		parts := &s.figures[i+1]
		switch s.gap(i) {
		case "分の", "人に":
			count, parts = parts, count
		case "/", " in ", " out of ", " in every ":
		default:
			continue
		}
		if len(count.readings) > 0 && len(parts.readings) > 0 && count.value() < parts.value() && parts.value() <= 20 {
			a := share(count.value(), parts.value())
			count.readings = append(count.readings, a)
			parts.readings = append(parts.readings, a, whole(parts.value()))
		}
	}
}

// shareUnits gives the 3 of "3 to 5 million tonnes" its scale and unit, and a table's numbers those of its header.
func (s *scanner) shareUnits() {
	for i := len(s.figures) - 2; i >= 0; i-- {
		f := &s.figures[i]
		next := s.figures[i+1]
		if len(f.readings) == 0 || len(next.readings) == 0 || f.scale > 0 || f.tail > f.end || f.isYear() || !rangeWord.MatchString(s.gap(i)) {
			continue
		}
		a := f.readings[0]
		if next.scale > 0 {
			a = scaled([]amount{a}, next.scale)[0]
			f.scale = next.scale
		}
		a.unit = next.readings[0].unit
		if a.unit.measure != "" || next.scale > 0 {
			f.readings = slices.Insert(f.readings, 0, a)
		}
	}
	if !strings.Contains(s.text, "|") {
		return
	}
	if m := tableScale.FindStringSubmatch(s.text); m != nil {
		kanji, _ := readKanji(m[2])
		for i := range s.figures {
			if f := &s.figures[i]; f.scale == 0 {
				f.readings = append(f.readings, scaled(f.readings, max(lexicon().scales[m[1]], kanji.value))...)
			}
		}
	}
}

package figures

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A date has a month. Its year and day are 0 if the text does not give them.
type date struct{ year, month, day int }

var (
	dayToMonth  = regexp.MustCompile(`^(?:st|nd|rd|th|er|\.)?(?: of | de |[ -])$`)
	monthToDay  = regexp.MustCompile(`^(?:\.? ?| the |月 ?)$`)
	beforeYear  = regexp.MustCompile(`^(?:st|nd|rd|th|\.)?(?:,? | of | de |[,-])$`)
	dottedDate  = regexp.MustCompile(`^([0-9]{1,4})\.([0-9]{1,2})\.([0-9]{1,4})$`)
	centuryWord = regexp.MustCompile(`^(?:(?:st|nd|rd|th)?[ -]centur|世紀|\. jahrhundert|e siècle)`)
	decadeWord  = regexp.MustCompile(`^(?:['’]?s\b|年代|er\b)`)
)

// within reports whether d says nothing that other does not. A year is also a figure of its own, so other may lack it.
func (d date) within(other date) bool {
	return d.month == other.month && (d.day == 0 || d.day == other.day) && (d.year == 0 || other.year == 0 || d.year == other.year)
}

func (f figure) isYear() bool {
	v := f.value()
	if v < 1000 || v > 2100 || v != math.Trunc(v) || f.scale > 0 || len(f.digits) > len("2024") {
		return false
	}
	return f.readings[0].unit.measure == "" || f.readings[0].unit.size == year
}

// upTo returns figure i if it is a whole number from 1 to limit, and otherwise 0.
func (s *scanner) upTo(i int, limit float64) int {
	if i < 0 || i >= len(s.figures) {
		return 0
	}
	if v := s.figures[i].value(); v >= 1 && v <= limit && v == math.Trunc(v) {
		return int(v)
	}
	return 0
}

func (s *scanner) yearAt(i int) int {
	if n := s.upTo(i, 2100); n >= 100 {
		return n
	}
	return 0
}

// findDates joins days, months and years, and reads eras, decades and centuries.
func (s *scanner) findDates() {
	for i := range s.figures {
		s.readYear(i)
	}
	for i := range s.figures {
		switch f := &s.figures[i]; {
		case len(f.dates) > 0 && f.soft:
			s.namedMonth(i)
		case s.upTo(i, 12) > 0 && strings.HasPrefix(s.text[f.end:], "月"):
			f.dates = []date{{month: s.upTo(i, 12)}}
			f.readings = nil
			f.digits = ""
			s.namedMonth(i)
			f.soft = false
		default:
			s.numericDate(i)
		}
	}
}

func (s *scanner) readYear(i int) {
	f := &s.figures[i]
	n := s.upTo(i, 2100)
	if n == 0 {
		return
	}
	rest := s.text[f.end:]
	for _, era := range eras {
		// "Meiji 5" is a year, but "the Meiji one" is not.
		if n < 100 && (s.follows(f.start, era.kanji, era.kanji+" ") || !f.spelled && s.follows(f.start, era.latin+" ")) {
			f.readings = []amount{whole(era.before + float64(n))}
			f.digits = ""
			f.soft = false
			return
		}
	}
	switch {
	case n < 100 && s.follows(f.start, "fy", "fy ", " '", " ’") && !decadeWord.MatchString(rest):
		f.readings = append(f.readings, whole(float64(2000+n)), whole(float64(1900+n)))
		f.inName = false
	case n < 30 && centuryWord.MatchString(rest) && !strings.HasPrefix(rest, " centuries"):
		f.readings = []amount{whole(float64(n-1) * 100), whole(float64(n))}
		f.years = 100
	case n%10 == 0 && f.isYear() && decadeWord.MatchString(rest):
		f.years = 10
		if n%100 == 0 && n < 2000 {
			f.years = 100
		}
	case n%10 == 0 && n < 100 && decadeWord.MatchString(rest): // the '90s, or somebody's forties
		f.readings = append(f.readings, whole(float64(n)), whole(float64(1900+n)))
	case len(f.digits) == 2 && i > 0 && s.figures[i-1].isYear() && slices.Contains([]string{"-", "/", "~", "〜"}, s.gap(i-1)): // 2019-20
		if first := s.yearAt(i - 1); n > first%100 {
			f.readings = append(f.readings, whole(float64(first-first%100+n)))
		}
	}
}

// namedMonth gathers the day and year around the month at i.
func (s *scanner) namedMonth(i int) {
	f := &s.figures[i]
	d := &f.dates[0]
	last := i
	dayFollows := s.upTo(i+1, 31) > 0 && monthToDay.MatchString(s.gap(i))
	switch {
	case s.upTo(i-1, 31) > 0 && dayToMonth.MatchString(s.gap(i-1)) && !dayFollows:
		d.day = s.takeDay(i - 1)
	case dayFollows && (!strings.HasPrefix(s.gap(i), "月") || strings.HasPrefix(s.text[s.figures[i+1].end:], "日")):
		d.day = s.takeDay(i + 1)
		last = i + 1
	}
	if beforeYear.MatchString(s.gap(last)) {
		d.year = s.yearAt(last + 1)
	} else if gap := strings.TrimSpace(s.gap(i - 1)); gap == "年" || gap == "年)" {
		d.year = s.yearAt(i - 1)
	}
	// By itself, April or May may be somebody's name.
	isCapitalised := s.cased[f.start] != s.text[f.start]
	isTime := isCapitalised && s.follows(f.start, "in ", "since ", "until ", "last ", "early ", "late ")
	f.soft = d.day == 0 && d.year == 0 && !isTime
}

// takeDay makes figure i part of a date: it needs no support of its own.
func (s *scanner) takeDay(i int) int {
	s.figures[i].soft = true
	return s.upTo(i, 31)
}

// numericDate reads 2024-03-05, 5.3.2024 and 3/5/2024, the last in both orders.
func (s *scanner) numericDate(i int) {
	var n [3]int
	f := &s.figures[i]
	gap := s.gap(i)
	dotted := dottedDate.FindStringSubmatch(f.digits)
	switch {
	case dotted != nil:
		for j := range n {
			n[j], _ = strconv.Atoi(dotted[j+1])
		}
	case (gap == "-" || gap == "/") && s.gap(i+1) == gap:
		n = [3]int{s.upTo(i, 2100), s.upTo(i+1, 31), s.upTo(i+2, 2100)}
	default:
		return
	}
	dates := slices.DeleteFunc([]date{{n[0], n[1], n[2]}, {n[2], n[1], n[0]}, {n[2], n[0], n[1]}}, func(d date) bool {
		return d.year < 1000 || d.month < 1 || d.month > 12 || d.day < 1 || d.day > 31
	})
	if len(dates) == 0 {
		return
	}
	// The first part stands for the date, the second for its year, and the third for its day.
	parts := []figure{
		{dates: dates},
		{readings: []amount{whole(float64(dates[0].year))}},
		{readings: []amount{whole(float64(dates[0].day))}, soft: true},
	}
	if dotted != nil { // which follows the hint that a version gets
		f.dates = dates
		s.figures[i-1].readings = parts[1].readings
		s.figures[i-1].soft = false
		return
	}
	for j, part := range parts {
		old := s.figures[i+j]
		part.start = old.start
		part.end = old.end
		part.tail = old.tail
		s.figures[i+j] = part
	}
}

package figures

import (
	"math"
	"slices"
	"strings"
)

// How far a rounded figure may be from the true one, as a share of it, however few digits it gives.
const (
	hedgedError = 0.12 // after "about"
	boundError  = 0.35 // after "over" or "under"
	silentError = 0.03 // in a conversion, a quotient or "1.2 million", which are rounded as a matter of course
)

// matches reports whether the claim's figure f is the evidence's figure g.
func (f figure) matches(g figure) bool {
	if len(f.dates) > 0 {
		return slices.ContainsFunc(f.dates, func(d date) bool { return slices.ContainsFunc(g.dates, d.within) })
	}
	if len(f.readings) == 0 { // a version
		return strings.HasPrefix(g.digits+".", f.digits+".")
	}
	if f.inName && g.digits == "" && g.scale == 0 {
		return false
	}
	if f.years > 0 && (g.isYear() || g.years > 0) && g.years <= f.years && g.value() >= f.value() && g.value() < f.value()+f.years {
		return true
	}
	for _, a := range f.readings {
		for _, b := range g.readings {
			if f.reads(a, b, g) {
				return true
			}
		}
	}
	return false
}

// reads compares one reading of f with one of g.
func (f figure) reads(a, b amount, g figure) bool {
	switch {
	case a.unit.measure != "" && a.unit.measure == b.unit.measure:
		if !g.isYear() {
			// A fraction in the evidence is as rough as one in the claim.
			rough := b.step == share(1, 1).step && math.Abs(a.value*a.unit.size-b.value) < 1
			return rough || f.gives(a, b.in(a.unit), a.unit != b.unit)
		}
	case a.unit.measure != "" && b.unit.measure != "":
		return false
	case a.unit.measure != "" && g.soft: // "both" is no evidence for 2 GB
		return false
	case a.unit.measure == percent:
		return g.bare && a.unit == percentUnit && (f.gives(a, b.value, false) || b.value < 1 && f.gives(a, 100*b.value, false))
	case a.unit.measure == b.unit.measure && !g.isYear() && !f.isYear():
		return f.gives(a, b.value, false)
	}
	return equal(a.value, b.value) || !g.isYear() && !f.isYear() && f.hedge != exact && f.gives(a, b.value, false)
}

// in converts an amount to another unit of its measure.
func (a amount) in(u unit) float64 {
	if a.unit == u {
		return a.value
	}
	return (a.value-a.unit.zero)*a.unit.size/u.size + u.zero
}

// gives reports whether a, a reading of f, is a fair way to write the true value.
func (f figure) gives(a amount, truth float64, computed bool) bool {
	off := truth - a.value
	size := math.Abs(truth)
	rounds := math.Abs(off) <= a.step/2*(1+1e-9)
	switch {
	case equal(a.value, truth):
		return true
	case f.hedge == about:
		return rounds && math.Abs(off) <= hedgedError*size
	case f.hedge == over:
		return off > 0 && off < a.step && off <= boundError*size
	case f.hedge == under:
		return off < 0 && -off < a.step && -off <= hedgedError*size
	}
	threeDigits := a.value >= 100*a.step
	return rounds && math.Abs(off) <= silentError*size && (computed || threeDigits || f.scale > 0 && a.value >= 10*a.step)
}

func equal(a, b float64) bool { return math.Abs(a-b) <= 1e-12*math.Abs(b) }

// isDayOf finds 5 March in "3 to 5 March", or in "March 3-5", where only one day stands by the month.
func (f figure) isDayOf(given []figure) bool {
	for i, g := range given {
		for _, d := range f.dates {
			if !slices.ContainsFunc(g.dates, date{d.year, d.month, 0}.within) {
				continue
			}
			near := given[max(i-2, 0):min(i+3, len(given))]
			if slices.ContainsFunc(near, func(n figure) bool { return !n.soft && n.value() == float64(d.day) }) {
				return true
			}
		}
	}
	return false
}

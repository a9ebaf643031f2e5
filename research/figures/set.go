// Package figures compares the numbers and dates of a claim with those of its
// evidence, by value and in any spelling, and redoes a claim's arithmetic.
package figures

import (
	"slices"

	"github.com/samber/lo"

	"dossier/research/evidence"
)

// A Set is the figures of some text.
type Set []figure

// In returns the figures that passages give, with those of their titles, headings and dates.
func In(passages []evidence.Passage) (given Set) {
	for _, p := range passages {
		given = append(given, Of(p.Context()+"\n"+p.Text)...)
		// Of the source's date, the day counts only as part of it.
		given = append(given, Of(p.Source.Date).firm()...)
	}
	return given
}

// Claimed returns the figures of a text that need support.
func Claimed(text string) Set { return Of(text).firm() }

func (s Set) firm() Set { return lo.Reject(s, func(f figure, _ int) bool { return f.soft }) }

// Missing returns the claim's figures that the passages neither give nor imply.
func Missing(claim string, passages []evidence.Passage) Set {
	claimed := Claimed(claim)
	if len(claimed) == 0 {
		return nil
	}
	given := In(passages)
	found, missing := lo.FilterReject(claimed, func(f figure, _ int) bool { return f.isIn(given) })
	if len(missing) == 0 {
		return nil
	}
	return slices.DeleteFunc(missing, newDerivation(claim, found, passages).gives)
}

func (f figure) isIn(given Set) bool {
	return slices.ContainsFunc(given, f.matches) || f.isDayOf(given)
}

// Without returns the figures that the given ones do not bear out.
func (s Set) Without(given Set) Set {
	return lo.Reject(s, func(f figure, _ int) bool { return f.isIn(given) })
}

// Above returns the figures that are dates, versions, or numbers larger than limit.
func (s Set) Above(limit float64) Set {
	return lo.Reject(s, func(f figure, _ int) bool { return f.value() <= limit })
}

// Written returns the figures as their text has them.
func (s Set) Written() []string {
	return lo.Uniq(lo.Map(s, func(f figure, _ int) string { return f.written }))
}

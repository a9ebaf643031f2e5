package main

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"text/tabwriter"
)

// A measure is one row of the table: a figure for some outcomes.
type measure[R any] struct {
	name string
	of   func([]outcome[R]) string
}

// mean measures the average of a score from 0 to 1, out of 100. A failed item scores 0.
func mean[R any](name string, score func(R) float64) measure[R] {
	return measure[R]{name, func(outcomes []outcome[R]) string {
		var sum float64
		for _, o := range outcomes {
			if o.Error == "" {
				sum += score(o.Result)
			}
		}
		return percent(sum, len(outcomes))
	}}
}

// share measures how many items of 100 pass a test.
func share[R any](name string, passes func(R) bool) measure[R] {
	return mean(name, func(r R) float64 {
		if passes(r) {
			return 1
		}
		return 0
	})
}

func percent(sum float64, of int) string {
	if of == 0 {
		return "-"
	}
	return strconv.FormatFloat(100*sum/float64(of), 'f', 1, 64)
}

func count[R any](outcomes []outcome[R], test func(outcome[R]) bool) (n int) {
	for _, o := range outcomes {
		if test(o) {
			n++
		}
	}
	return n
}

// tabulate prints a column for each set, and one for all if there are several.
func tabulate[R any](out io.Writer, sets [][]outcome[R], measures []measure[R]) error {
	sets = slices.DeleteFunc(sets, func(outcomes []outcome[R]) bool { return len(outcomes) == 0 })
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, outcomes := range sets {
		fmt.Fprint(w, "\t", outcomes[0].Set)
	}
	if len(sets) > 1 {
		fmt.Fprint(w, "\tall")
		sets = append(sets, slices.Concat(sets...))
	}
	counts := []measure[R]{
		{"items", func(outcomes []outcome[R]) string { return strconv.Itoa(len(outcomes)) }},
		{"failed", func(outcomes []outcome[R]) string {
			return strconv.Itoa(count(outcomes, func(o outcome[R]) bool { return o.Error != "" }))
		}},
	}
	for _, m := range append(counts, measures...) {
		fmt.Fprint(w, "\n", m.name)
		for _, outcomes := range sets {
			fmt.Fprint(w, "\t", m.of(outcomes))
		}
	}
	fmt.Fprintln(w)
	return w.Flush()
}

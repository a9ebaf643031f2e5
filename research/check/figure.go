package check

import (
	"regexp"
	"slices"
	"strings"

	"dossier/research/evidence"
)

type figure struct {
	text string
	soft bool
}

var digits = regexp.MustCompile(`[0-9][0-9,]*(?:\.[0-9]+)?`)

func figuresOf(text string) (all []figure) {
	for _, d := range digits.FindAllString(text, -1) {
		all = append(all, figure{text: strings.ReplaceAll(d, ",", "")})
	}
	return all
}

func (f figure) matches(g figure) bool { return f == g }

func missingFigures(claim string, passages []evidence.Passage) []figure {
	var have []figure
	for _, p := range passages {
		have = append(have, figuresOf(contextOf(p)+"\n"+p.Text)...)
	}
	return slices.DeleteFunc(figuresOf(claim), func(f figure) bool { return slices.ContainsFunc(have, f.matches) })
}

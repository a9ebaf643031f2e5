package figures

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"dossier/research/evidence"
	"dossier/research/language"
)

// Any few numbers can be combined into many others, so a claim has to name its operation.
var (
	saysSum = regexp.MustCompile(`(?i)\b(?:total\w*|combined|together|altogether|in all|sum|overall|insgesamt|zusammen|ensemble)\b|` +
		`合計|合わせ|あわせ|総[数額計]|計[0-9０-９]|全部で`)
	saysDifference = regexp.MustCompile(`(?i)\b(?:more|less|fewer|\w+er than|higher|lower|longer|shorter|` +
		`cheaper|faster|slower|larger|smaller|difference|gap|margin|by|` +
		`increase|decrease|rise|drop|fall|gain|growth|reduction|up|down|rose|fell|grew|added|saves?|saving|remaining|mehr|weniger|um)\b|` +
		`増|減|差|上昇|低下|下落|上回|下回|伸び|多[いく]|少な|高[いく]|低[いく]|安[いく]|長[いく]|短|残り`)
	saysShare = regexp.MustCompile(`(?i)\b(?:of|share|rate|proportion)\b|占め|割合|うち|率`)
	saysAge   = regexp.MustCompile(`(?i)\b(?:aged?|age of|at) $`)
)

// fewOperands is the most figures of one kind that are tried in pairs. With more, too many results come by chance.
const fewOperands = 4

// A derivation redoes the arithmetic that a claim may have done.
type derivation struct {
	claim string
	// stated are the claim's other figures, which the passages bear out.
	stated []figure
	// cited are the figures of the sentences that the claim most draws on.
	cited []figure
}

func newDerivation(claim string, stated []figure, passages []evidence.Passage) derivation {
	const perPassage = 3 // sentences
	d := derivation{claim: normal(claim), stated: stated}
	for _, p := range passages {
		sentences := evidence.Sentences(p.Text)
		if len(sentences) > perPassage && !language.Differ(claim, p.Text) {
			shared := map[string]float64{}
			for _, s := range sentences {
				shared[s] = evidence.Coverage(claim, s)
			}
			slices.SortStableFunc(sentences, func(a, b string) int { return cmp.Compare(shared[b], shared[a]) })
			sentences = sentences[:perPassage]
		}
		d.cited = append(d.cited, Of(strings.Join(sentences, "\n"))...)
	}
	return d
}

// gives reports whether f is a sum, difference, ratio or percentage of cited figures.
func (d derivation) gives(f figure) bool {
	if len(f.readings) == 0 || f.isYear() || f.years > 0 {
		return false
	}
	for _, a := range f.readings {
		for _, figures := range [][]figure{d.stated, d.cited} {
			for _, operands := range kinds(figures) {
				if len(operands) <= fewOperands && d.computes(f, a, operands) {
					return true
				}
			}
		}
	}
	return false
}

// calendar is the measure of years that are dates.
const calendar measure = "calendar"

// kinds groups figures by what they measure, each value once.
func kinds(figures []figure) map[measure][]amount {
	groups := map[measure][]amount{}
	for _, f := range figures {
		if f.soft || len(f.readings) == 0 || f.years > 0 {
			continue
		}
		a := f.readings[0]
		if f.isYear() {
			a.unit = unit{calendar, 1, 0}
		}
		if !slices.Contains(groups[a.unit.measure], a) {
			groups[a.unit.measure] = append(groups[a.unit.measure], a)
		}
	}
	return groups
}

// computes tries the operations that the claim names on operands of one kind.
func (d derivation) computes(f figure, result amount, operands []amount) bool {
	kind := operands[0].unit
	wanted := result.unit.measure
	if wanted == kind.measure {
		kind = result.unit
	}
	span := kind.measure == calendar && (result.unit.size == year || wanted == "" && saysAge.MatchString(d.claim[:min(f.start, len(d.claim))]))
	additive := wanted == kind.measure
	sum := additive && saysSum.MatchString(d.claim)
	difference := span || additive && saysDifference.MatchString(d.claim)
	divisible := kind.measure != calendar && kind.measure != temperature

	var results, quotients []float64
	total := 0.0
	for i, first := range operands {
		a := first.in(kind)
		total += a
		for j, second := range operands {
			b := second.in(kind)
			if i == j {
				continue
			}
			if sum {
				results = append(results, a+b)
			}
			if difference {
				results = append(results, a-b)
			}
			if span && wanted == "" {
				results = append(results, a-b-1) // the birthday was still to come
			}
			switch {
			case !divisible || b == 0:
			case wanted == multiple:
				quotients = append(quotients, a/b)
			case wanted == percent:
				if saysDifference.MatchString(d.claim) {
					quotients = append(quotients, math.Abs(a-b)/b*100/result.unit.size)
				}
				if a < b && kind.measure != percent && saysShare.MatchString(d.claim) {
					quotients = append(quotients, a/b*100/result.unit.size)
				}
			}
		}
	}
	if sum && len(operands) > 2 {
		results = append(results, total)
	}
	return slices.ContainsFunc(results, func(truth float64) bool { return f.gives(result, truth, false) }) ||
		slices.ContainsFunc(quotients, func(truth float64) bool { return f.gives(result, truth, true) })
}

package check

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"dossier/research/evidence"
	"dossier/research/figures"
	"dossier/research/language"
)

// ownFigure matches the words that tell a reader that a figure is the writer's own, in English and Japanese.
var ownFigure = regexp.MustCompile(`(?i)\b(?:assum\w*|suppos\w*|if|say|try\w*|example|e\.g|such as|` +
	`suggest\w*|propos\w*|start\w*|illustrat\w*|hypothetic\w*)\b` +
	`|仮定|仮に|想定|とすると|とすれば|場合|例え|たとえば|目安|推奨|提案|試[すし]`)

// groundReasoning checks an inference or a calculation. Each of its figures must be in its passages or the asker's words,
// be worded as the writer's own, be the result of its formula, or come from a premise, whose evidence it then takes over.
// Unlike a fact it is never given other passages, so calling a fact an inference gains nothing.
func (g *Grounds) groundReasoning(c Claim, subject string) (Claim, Flaw) {
	passages := g.at(g.cited(c)...)
	c.Quotes = wholeQuotes(passages)
	known := append(figures.In(passages), figures.Of(g.said)...)
	stated := figures.Of(subject + c.Text)

	// An "assumption" that a source or the asker gives is none, and one that readers cannot see is not allowed.
	isOwn := func(text string, _ int) bool {
		return len(figures.Of(text).Without(known)) > 0 && len(figures.Of(text).Without(stated)) == 0
	}
	c.Assumed = lo.Filter(c.Assumed, isOwn)
	c.Assumed = append(c.Assumed, lo.Filter(undeclaredAssumptions(c), isOwn)...)
	assumed := figures.Of(strings.Join(c.Assumed, "\n"))
	known = append(known, assumed...)
	missing := figures.Missing(c.Text, passages).Without(known)
	for _, operand := range assumed.Values() { // "assume 5" covers "5 ms"
		missing = missing.WithoutValue(operand)
	}

	results, flaw := g.redo(&c, known, stated)
	if flaw.Fault != Sound {
		return c, flaw
	}
	for _, result := range results {
		missing = missing.WithoutResult(result)
	}
	for _, premise := range g.premises {
		notResults := missing
		for _, result := range resultsOf(premise) {
			notResults = notResults.WithoutResult(result)
		}
		left := notResults.Without(figures.Of(premise.Text))
		switch {
		case len(notResults) < len(missing):
			c.takeOver(premise)
		case len(left) < len(missing):
			c.takeOver(premise.forFigures(missing))
		}
		missing = left
	}
	if len(missing) > 0 {
		return c, figureFlaw(missing)
	}
	// This covers a premise's assumptions too, since readers may never see the premise: it may be the storyline's.
	restated := lo.Filter(c.Assumed, func(text string, _ int) bool { return len(figures.Of(text).Without(stated)) == 0 })
	if len(restated) > 0 && !wordedAsOwn(subject+c.Text) {
		return c, Flaw{Assumption, strings.Join(restated, ", ")}
	}
	if len(c.Formulas) > 0 {
		c.Kind = Calculation
	}
	return c, quotationFlaw(c.Text, append(Cited([]Claim{c}, g.shown), evidence.Passage{Text: g.said}))
}

// assumingClause matches the words that follow "assuming", up to the end of their clause.
var assumingClause = regexp.MustCompile(`(?i)\bassuming ((?:[^,;:]|,\d)+)`)

// undeclaredAssumptions returns the figures that a calculation's own words call assumed, though its mark does not.
// Readers see them for what they are, so the sentence needs no repair.
func undeclaredAssumptions(c Claim) (assumed []string) {
	if len(c.Formulas) == 0 {
		return nil
	}
	declared := figures.Of(strings.Join(c.Assumed, "\n"))
	for _, clause := range assumingClause.FindAllStringSubmatch(c.Text, -1) {
		// Only the first figure is surely the assumed one. The clause may run on into the result.
		assumed = append(assumed, lo.Take(figures.Claimed(clause[1]), 1).Without(declared).Written()...)
	}
	return assumed
}

// wordedAsOwn leaves the languages whose wording code does not know to the judge.
func wordedAsOwn(text string) bool {
	return ownFigure.MatchString(text) || !slices.Contains([]string{"", "en", "ja"}, language.Of(text))
}

// redo evaluates a claim's formulas in order, and finds a source for each operand. The text must state one of the results.
func (g *Grounds) redo(c *Claim, known, stated figures.Set) (results []float64, _ Flaw) {
	for _, text := range c.Formulas {
		formula, err := figures.Evaluate(text)
		if err != nil {
			return nil, Flaw{Formula, fmt.Sprintf("%s: %v", text, err)}
		}
		// Numbers that need no source come last, so that one is taken for a premise's only if nothing else grounds the formula.
		isGiven := func(operand float64, _ int) bool { return known.HasOperand(operand) || !figures.IsCommon(operand) }
		given, common := lo.FilterReject(formula.Operands, isGiven)
		grounded := false
		for _, operand := range slices.Concat(given, common) {
			isResult := func(result float64) bool { return figures.Rounds(operand, result) }
			premise := slices.IndexFunc(g.premises, func(p Claim) bool {
				return figures.Of(p.Text).HasOperand(operand) || slices.ContainsFunc(resultsOf(p), isResult)
			})
			switch {
			case known.HasOperand(operand), slices.ContainsFunc(results, isResult):
				grounded = grounded || formula.DependsOn(operand)
			case figures.IsCommon(operand) && (grounded || premise < 0):
			case premise >= 0:
				c.takeOver(g.premises[premise])
				grounded = grounded || formula.DependsOn(operand)
			default:
				return nil, Flaw{Formula, fmt.Sprintf("%s: %g is not in the cited passages or the request", text, operand)}
			}
		}
		if !grounded { // any number can be made of small ones
			return nil, Flaw{Formula, text + ": the result depends on no figure of the cited passages or the request"}
		}
		results = append(results, formula.Result)
	}
	if len(results) > 0 && !slices.ContainsFunc(results, stated.States) {
		return nil, Flaw{Formula, fmt.Sprintf("the result is %.6g, which the sentence does not state", lo.LastOrEmpty(results))}
	}
	return results, Flaw{}
}

func resultsOf(c Claim) (results []float64) {
	for _, text := range c.Formulas {
		if formula, err := figures.Evaluate(text); err == nil {
			results = append(results, formula.Result)
		}
	}
	return results
}

// forFigures returns as much of a premise as concerns some figures that it only mentions: its quotes, and none of its working.
func (c Claim) forFigures(used figures.Set) Claim {
	isUsed := func(assumed string, _ int) bool { return len(figures.Of(assumed).Without(used)) == 0 }
	return Claim{Quotes: c.Quotes, Assumed: lo.Filter(c.Assumed, isUsed)}
}

// takeOver adds what a premise rests on, so that the claim can be judged, shown and checked again by itself.
func (c *Claim) takeOver(premise Claim) {
	c.Quotes = withQuotes(c.Quotes, premise.Quotes...)
	for _, text := range slices.Backward(premise.Formulas) {
		if !slices.Contains(c.Formulas, text) {
			c.Formulas = append([]string{text}, c.Formulas...)
		}
	}
	for _, figure := range premise.Assumed {
		if !slices.Contains(c.Assumed, figure) {
			c.Assumed = append(slices.Clip(c.Assumed), figure)
		}
	}
}

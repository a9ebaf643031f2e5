package wording

import (
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"dossier/research/check"
	"dossier/research/figures"
	"dossier/research/phrase"
)

// NotRun goes under a listing.
var NotRun = phrase.Text{En: "Example, not run.", Ja: "例（未実行）"}

var (
	kindLabels = map[check.ClaimKind]phrase.Text{
		check.Inference:   {En: "Inference: the writer's reasoning, which no source states", Ja: "推論: 出典の記述ではなく、執筆者の判断です"},
		check.Calculation: {En: "Calculation, redone by code", Ja: "計算（コードで検算済み）"},
		check.Listing:     {En: "Listing: its names are in the sources, and it has not been run", Ja: "コード例: 名称は出典と照合済みですが、未実行です"},
	}
	assumedLabel = phrase.Text{En: "The writer's own figures: %s", Ja: "執筆者が置いた値: %s"}
	restsOnLabel = phrase.Text{En: "Rests on: %s", Ja: "前提: %s"}
)

// Basis says, a line each, what sort of claim this is and what it rests on besides its quotes: its formulas with their results,
// its assumptions, and its premises among all the claims of its result. It is empty for a fact.
func Basis(c check.Claim, all []check.Claim, lang string) (lines []string) {
	const premisesShown = 3
	label, labelled := kindLabels[c.Kind]
	if !labelled {
		return nil
	}
	lines = append(lines, label.In(lang))
	for _, text := range c.Formulas {
		if formula, err := figures.Evaluate(text); err == nil {
			rounded, _ := strconv.ParseFloat(strconv.FormatFloat(formula.Result, 'g', 6, 64), 64)
			lines = append(lines, text+" = "+strconv.FormatFloat(rounded, 'f', -1, 64))
		}
	}
	if len(c.Assumed) > 0 {
		lines = append(lines, assumedLabel.In(lang, strings.Join(c.Assumed, ", ")))
	}
	premises := lo.Filter(all, func(other check.Claim, _ int) bool { return slices.Contains(c.RestsOn, other.ID) })
	for _, premise := range lo.Take(premises, premisesShown) {
		lines = append(lines, restsOnLabel.In(lang, premise.Text))
	}
	return lines
}

// kindCounts says how many of a result's claims are not facts, or nothing if all are.
func kindCounts(claims []check.Claim, lang string) string {
	var counts []string
	for _, kind := range []struct {
		kind     check.ClaimKind
		japanese string
	}{{check.Inference, "推論 %d 件"}, {check.Calculation, "計算 %d 件"}, {check.Listing, "コード例 %d 件"}} {
		if n := lo.CountBy(claims, func(c check.Claim) bool { return c.Kind == kind.kind }); n > 0 {
			counts = append(counts, counted(n, lang, string(kind.kind), kind.japanese))
		}
	}
	if len(counts) == 0 {
		return ""
	}
	return phrase.Text{En: "including %s", Ja: "うち%s"}.In(lang, strings.Join(counts, phrase.Text{En: ", ", Ja: "、"}.In(lang)))
}

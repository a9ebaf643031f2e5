package check

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"dossier/research/figures"
)

// reasoningPattern matches the mark of a writer's own thought: "[=]", "[=S1,S2]", "[=S1; assume 5; 1000/5]" or "[S1; 2*12]".
const reasoningPattern = `\\?[\[［【]\s*(?:[=＝]|` + labelList + `\s*[=＝;；]\s*(?:assum|[(0-9][^\[\]］】]*[-+*/×÷^]))[^\[\]］】]*[\]］】]`

var (
	reasoning  = regexp.MustCompile(reasoningPattern)
	anyMark    = regexp.MustCompile(reasoningPattern + `|` + labels.String())
	markParts  = regexp.MustCompile(oneMark)
	namedLabel = regexp.MustCompile(`[Ss] ?[0-9]+(?:\s*-\s*[Ss]?[0-9]+)?`)
	numberList = regexp.MustCompile(`^[0-9]{1,3}(?:\s*,\s*[0-9]{1,3})*$`)
	assuming   = regexp.MustCompile(`(?i)^assum\w*:?\s*`)
)

// reasoningMark takes a reasoning mark apart. Its labels go into the mark that it returns, and the rest into c.workings.
func (c *cleaner) reasoningMark(m match) string {
	if c.copied(m.text) {
		return c.keep(m.text)
	}
	inside := strings.Trim(strings.ReplaceAll(width.Fold.String(m.text), `\`, ""), "[]【】= ")
	var cited []string
	var working Claim
	for i, piece := range strings.Split(inside, ";") {
		piece = strings.TrimSpace(piece)
		if assuming.MatchString(piece) {
			// Readers are shown what is assumed, so only its figures are kept, and no words that nobody checks.
			working.Assumed = append(working.Assumed, figures.Of(assuming.ReplaceAllString(piece, "")).Written()...)
			continue
		}
		if i == 0 && numberList.MatchString(piece) { // labels without their letter
			cited = append(cited, piece)
			continue
		}
		cited = append(cited, namedLabel.FindAllString(piece, -1)...)
		// A writer may add the result, which code works out for itself.
		formula, _, _ := strings.Cut(strings.Trim(namedLabel.ReplaceAllString(piece, ""), "=:,、 "), "=")
		formula, _, _ = strings.Cut(formula, "≈")
		if strings.ContainsAny(formula, "+-−*/×÷^x") {
			working.Formulas = append(working.Formulas, tidyText(formula))
		}
	}
	c.workings = append(c.workings, working)
	return strings.TrimSuffix(markFor(strings.Join(cited, ",")), markClose) + "=" + strconv.Itoa(len(c.workings)-1) + markClose
}

// withMarks gives a claim what the marks in some cleaned text say: its kind, its citations and its working.
// Invented labels cite nothing.
func (c *cleaner) withMarks(claim Claim, marked string) Claim {
	for _, m := range markParts.FindAllStringSubmatch(marked, -1) {
		for number := range strings.FieldsSeq(m[1]) {
			n, _ := strconv.Atoi(number) // one that is too large is 0
			if n >= 1 && n <= len(c.shown) {
				claim.Quotes = withQuotes(claim.Quotes, citation(c.shown[n-1]))
			}
		}
		if i, err := strconv.Atoi(m[2]); err == nil {
			claim.Kind = Inference
			claim.Formulas = slices.Concat(claim.Formulas, c.workings[i].Formulas)
			claim.Assumed = slices.Concat(claim.Assumed, c.workings[i].Assumed)
		}
	}
	if len(claim.Formulas) > 0 {
		claim.Kind = Calculation
	}
	return claim
}

package figures

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/samber/lo"
)

// longestFormula is in bytes, and far past what one sentence can explain.
const longestFormula = 200

var (
	signs      = strings.NewReplacer("×", "*", "x", "*", "÷", "/", "$", "", "€", "", "£", "", "¥", "", "_", "")
	thousands  = regexp.MustCompile(`(\d),(\d{3})`)
	percentage = regexp.MustCompile(`(\d+(?:\.\d+)?) ?%`)
	operand    = regexp.MustCompile(`(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?`)
	// Once its operands are taken out, a formula has nothing but these. The library would also run names and calls.
	operators = regexp.MustCompile(`^[ ()]*[-+*/^][-+*/^ ()]*$`)
	// The library would skip a comment, whose numbers would then pass for operands.
	comment = regexp.MustCompile(`/[/*]`)
)

// ErrNotArithmetic is the error of a formula that has more than numbers and operators, or no operator.
var ErrNotArithmetic = errors.New("a formula has only numbers and + - * / ^ ( )")

// A Formula is arithmetic that has been redone.
type Formula struct {
	Operands []float64
	Result   float64

	text string // with nothing but operands and operators
}

// Evaluate works out a formula as people write it, such as "4 × $20 + 1,500 * 5%".
func Evaluate(text string) (Formula, error) {
	text = signs.Replace(normal(text))
	for thousands.MatchString(text) {
		text = thousands.ReplaceAllString(text, "$1$2")
	}
	text = percentage.ReplaceAllString(text, "($1/100)")
	if len(text) > longestFormula || comment.MatchString(text) || !operators.MatchString(operand.ReplaceAllString(text, " ")) {
		return Formula{}, ErrNotArithmetic
	}
	f := Formula{text: text}
	f.Result = compute(text, func(value float64) float64 {
		f.Operands = append(f.Operands, value)
		return value
	})
	if math.IsNaN(f.Result) || math.IsInf(f.Result, 0) {
		return Formula{}, ErrNotArithmetic
	}
	return f, nil
}

// compute works out arithmetic with each operand replaced. The result is NaN if the text is no expression.
func compute(text string, replace func(float64) float64) float64 {
	// Every operand is rewritten as a floating-point number, so that no product can overflow and wrap round.
	text = operand.ReplaceAllStringFunc(text, func(written string) string {
		value, _ := strconv.ParseFloat(written, 64) // one that is out of range is infinite, and so is the result
		return " " + strconv.FormatFloat(replace(value), 'e', -1, 64) + " "
	})
	value, err := expr.Eval(text, nil)
	result, isNumber := value.(float64)
	if err != nil || !isNumber {
		return math.NaN()
	}
	return result
}

// DependsOn reports whether the result would change with an operand. It does not with the 24 of "24*0+7" or of "24/24*7".
func (f Formula) DependsOn(operand float64) bool {
	changed := compute(f.text, func(value float64) float64 { return lo.Ternary(value == operand, value*1.5+1, value) })
	return math.Abs(changed-f.Result) > 1e-9*math.Abs(f.Result)
}

// factors are those between units, which a formula may use without a source.
var factors = []float64{
	24, 30, 31, 52, 60, 168, 360, 365, 365.25, 366, 720, 730, 1440, 3600, 86400, // of time
	100, 1e3, 1e4, 1e6, 1e8, 1e9, 1 << 10, 1 << 20, 1 << 30,
}

// IsCommon reports whether an operand needs no source: it converts a unit, or is a small count.
func IsCommon(operand float64) bool {
	const largestCount = 12
	return slices.Contains(factors, operand) || operand <= largestCount && operand == math.Trunc(operand)
}

// forms returns the numbers that a formula may write for one reading of a figure: "2 million" is 2000000 or 2, and 20% is 20 or 0.2.
func (f figure) forms(a amount) []amount {
	forms := []amount{a}
	if f.scale > 0 {
		forms = append(forms, scaled([]amount{a}, 1/f.scale)...)
	}
	if a.unit.measure == percent {
		forms = append(forms, scaled([]amount{a}, a.unit.size/100)...)
	}
	return forms
}

// conversions returns an amount in each unit of its measure.
func (a amount) conversions() (converted []amount) {
	for _, entry := range unitNames {
		if entry.unit.measure == a.unit.measure {
			converted = append(converted, amount{value: a.in(entry.unit), unit: entry.unit})
		}
	}
	return converted
}

// HasOperand reports whether the set has a figure of exactly this value, in any unit of its measure: 2 TB is also 2000.
func (s Set) HasOperand(value float64) bool {
	for _, f := range s {
		for _, a := range f.readings {
			isValue := func(form amount) bool { return math.Abs(form.value-value) <= 1e-9*math.Abs(value) }
			if slices.ContainsFunc(f.forms(a), isValue) || slices.ContainsFunc(a.conversions(), isValue) {
				return true
			}
		}
	}
	return false
}

// WithoutResult returns the figures that are not a fair rounding of a formula's result. A sign is for the judge.
func (s Set) WithoutResult(result float64) Set {
	return lo.Reject(s, func(f figure, _ int) bool {
		for _, a := range f.readings {
			if slices.ContainsFunc(f.forms(a), func(form amount) bool { return f.gives(form, math.Abs(result), true) }) {
				return true
			}
		}
		return false
	})
}

// States reports whether one of the figures is a fair rounding of a formula's result.
func (s Set) States(result float64) bool { return len(s.WithoutResult(result)) < len(s) }

// Rounds reports whether an operand is an earlier result, or that result as it would be written in a sentence.
func Rounds(operand, result float64) bool {
	return math.Abs(operand-result) <= silentError*math.Abs(result)
}

// Values returns the likeliest value of each figure.
func (s Set) Values() []float64 {
	return lo.Map(s, func(f figure, _ int) float64 { return f.value() })
}

// WithoutValue returns the figures that do not have this value, whatever their unit.
func (s Set) WithoutValue(value float64) Set {
	return lo.Reject(s, func(f figure, _ int) bool { return Set{f}.HasOperand(value) })
}

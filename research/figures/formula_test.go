package figures_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"dossier/research/figures"
)

func TestFormulasAreWorkedOutAsPeopleWriteThem(t *testing.T) {
	for text, want := range map[string]float64{
		"4*20+16*10+500*0.05": 265, "4 × $20 + 1,500 * 5%": 155, "（１２＋８）÷４": 5, "2 x 1,000,000": 2e6, "7/2": 3.5, "2^10": 1024,
		"12e6/.5": 24e6, "3 − 5": -2, "010*2": 20, "4294967296*4294967296": 1 << 64, "(1+5%)^2": 1.1025,
	} {
		if got, err := figures.Evaluate(text); err != nil || math.Abs(got.Result-want) > 1e-9 {
			t.Errorf("Evaluate(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
}

func TestOnlyArithmeticIsAFormula(t *testing.T) {
	for _, text := range []string{
		"", "42", "(42)", "1/0", "0/0", "1e999*2", "9^9^9", "2*", "2 3+1", "(2+3", "2+2 == 4", "len(1..9)+1", "1..9+1", `"a"+"b"`, "2*pi",
		"2*3 // 8731", "2*3 /* 8731 */", strings.Repeat("1+", 200) + "1",
	} {
		if got, err := figures.Evaluate(text); !errors.Is(err, figures.ErrNotArithmetic) {
			t.Errorf("Evaluate(%q) = %v, %v", text, got, err)
		}
	}
}

// A sum is a formula with its operands and its value.
type sum struct {
	text     string
	operands []float64
	value    float64
}

func drawSum(t *rapid.T, depth int) sum {
	if depth == 0 {
		n := rapid.IntRange(1000, 999_999).Draw(t, "operand")
		spellings := []string{fmt.Sprint(n), fmt.Sprintf("%d,%03d", n/1000, n%1000), fmt.Sprintf("$%d.0", n), fmt.Sprintf("%de0", n)}
		return sum{rapid.SampledFrom(spellings).Draw(t, "spelling"), []float64{float64(n)}, float64(n)}
	}
	a := drawSum(t, rapid.IntRange(0, depth-1).Draw(t, "left"))
	b := drawSum(t, rapid.IntRange(0, depth-1).Draw(t, "right"))
	sign := rapid.SampledFrom([]string{"+", " - ", "*", " × ", "/", "÷"}).Draw(t, "sign")
	value := map[string]float64{
		"+": a.value + b.value, " - ": a.value - b.value, "*": a.value * b.value, " × ": a.value * b.value,
		"/": a.value / b.value, "÷": a.value / b.value,
	}[sign]
	return sum{"(" + a.text + sign + b.text + ")", slices.Concat(a.operands, b.operands), value}
}

func TestAFormulaGivesItsValueAndEveryOperand(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := drawSum(t, 3)
		got, err := figures.Evaluate(want.text)
		if math.IsNaN(want.value) || math.IsInf(want.value, 0) {
			if err == nil {
				t.Fatalf("Evaluate(%q) = %v", want.text, got)
			}
			return
		}
		if err != nil || got.Result != want.value || !slices.Equal(got.Operands, want.operands) {
			t.Fatalf("Evaluate(%q) = %v, %v; want %v", want.text, got, err, want)
		}
	})
}

func FuzzEvaluate(f *testing.F) {
	f.Add("4 × $20 + 1,500 * 5%")
	f.Add("（１２＋８）÷-2^.5e1")
	f.Add("2*3 // 4")
	f.Fuzz(func(t *testing.T, text string) {
		got, err := figures.Evaluate(text)
		if err != nil {
			return
		}
		if len(got.Operands) == 0 || math.IsNaN(got.Result) || math.IsInf(got.Result, 0) {
			t.Fatalf("Evaluate(%q) = %v", text, got)
		}
		// Whatever is accepted is one whole expression, with nothing in it that is skipped.
		negated, err := figures.Evaluate("-(" + text + ")")
		if len(text) < 20 && (err != nil || negated.Result != -got.Result) {
			t.Fatalf("Evaluate(%q) = %v, but its negation is %v, %v", text, got, negated, err)
		}
	})
}

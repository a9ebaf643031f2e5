package render

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/samber/lo"
	"golang.org/x/text/width"

	"dossier/research/check"
)

// Groups splits blocks into what is laid out as one: a heading, a paragraph, a whole list or a whole table.
func Groups(blocks []check.Block) (groups [][]check.Block) {
	for _, b := range blocks {
		first := lo.FirstOrEmpty(lo.LastOrEmpty(groups)).Kind
		inList := b.Kind == first && (b.Kind == check.Item || b.Kind == check.Step)
		if inList || b.Kind == check.Row && first == check.Header {
			groups[len(groups)-1] = append(groups[len(groups)-1], b)
		} else {
			groups = append(groups, []check.Block{b})
		}
	}
	return groups
}

// StepsBefore counts the steps that the list at groups[i] goes on from.
func StepsBefore(groups [][]check.Block, i int) int {
	earlier := slices.Concat(groups[:i]...)
	return check.StepNumber(append(earlier, groups[i][0]), len(earlier)) - 1
}

// Join renders claims and runs them together. No space follows a Japanese sentence.
func Join(claims []check.Claim, render func(check.Claim) string) string {
	var out strings.Builder
	for i, c := range claims {
		if i > 0 && !strings.ContainsRune("。！？」』）", lastRune(claims[i-1].Text)) {
			out.WriteByte(' ')
		}
		out.WriteString(render(c))
	}
	return out.String()
}

// Space is what goes between a text and its citation marks: nothing after Japanese.
func Space(text string) string {
	if r := lastRune(text); r >= '\u3000' && r <= '\u9FFF' || r >= '\uFF00' && r <= '\uFFEF' {
		return ""
	}
	return " "
}

func lastRune(text string) rune {
	r, _ := utf8.DecodeLastRuneInString(text)
	return r
}

// Width is how many columns a character takes: two if it is Japanese.
func Width(r rune) int {
	kind := width.LookupRune(r).Kind()
	if kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

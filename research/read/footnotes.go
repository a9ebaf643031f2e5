package read

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"dossier/research/evidence"
)

// A raised number may be an exponent or a footnote's mark. Where its own line does not tell which, it is written [^2],
// and dropFootnoteMarks decides once the whole document is known.

var (
	footnoteLabel = lazyRegexp(`^[※注*]?[\[(]?(\d{1,3}|[a-h])([,–-] ?\d{1,3})*[\])]?$`)
	// What takes an exponent in ordinary writing: ten, two, a variable, a unit, a function, a bracket or an operand.
	exponentBase = lazyRegexp(`(?:^|[^\d.,])(?:10|2)$|(?:^|[^\p{Latin}])[\p{Latin}\p{Greek}\x{1D400}-\x{1D7CB}]{1,2}\d?$|` +
		`(?:met(?:re|er)s?|\bsec|\bsin|\bcos|\btan|\)| )$|[=×+÷] ?[\d.]+$`)
	operatorNext = lazyRegexp(`^ ?[=×+÷≈]`)
	// likelyBase is a number that is often raised to a power.
	likelyBase = lazyRegexp(`(?:^|[^\d.,\p{Sc}])(?:\d|1\.0\d+|16|32|64|128|256|1024)$`)
	openMark   = lazyRegexp(`\[\^(\d{1,3}|[a-h])\]`)
	noteStart  = lazyRegexp(`^\[?(\d{1,3}|[a-h*†‡])(?:[.)\]]\D| |\p{Lu}|\p{Lo}|$)`)
)

func mayBeFootnote(before, script, after string) bool {
	if !footnoteLabel().MatchString(script) {
		return false
	}
	if script == "1" && lastRune(before) != ' ' || strings.ContainsAny(script, "※注[") {
		return true
	}
	return !exponentBase().MatchString(before) && !operatorNext().MatchString(after)
}

// footnoteMark returns nothing for what can only be a footnote's mark, and [^2] for what may be an exponent.
func footnoteMark(before, script string) string {
	mark := "[^" + script + "]"
	if script == "1" || strings.ContainsRune(".,;:!?%％”\"。、」", lastRune(before)) || !openMark().MatchString(mark) {
		return ""
	}
	return mark
}

// dropFootnoteMarks removes each [^2] whose note is found. Without one, it stays, or becomes an exponent if its base is a likely one.
func dropFootnoteMarks(blocks []evidence.Block) {
	isMarked := func(b evidence.Block) bool { return b.Kind != evidence.Code && strings.Contains(b.Text, "[^") }
	if !slices.ContainsFunc(blocks, isMarked) {
		return
	}
	type note struct {
		label string
		page  int
	}
	anywhere := map[string]bool{}
	onPage := map[note]bool{} // without items and rows, which may be those of any list or table
	for _, b := range blocks {
		start := noteStart().FindStringSubmatch(norm.NFKC.String(b.Text[:min(len(b.Text), 16)]))
		if start != nil && b.Kind != evidence.Heading {
			anywhere[start[1]] = true
		}
		if start != nil && b.Kind == evidence.Prose {
			onPage[note{start[1], b.Page}] = true
		}
	}
	for i, b := range blocks {
		if !isMarked(b) {
			continue
		}
		var text strings.Builder
		done := 0
		for _, at := range openMark().FindAllStringSubmatchIndex(b.Text, -1) {
			before := b.Text[max(0, at[0]-12):at[0]]
			label := b.Text[at[2]:at[3]]
			text.WriteString(b.Text[done:at[0]])
			done = at[1]
			switch {
			case !isLetterOrDigit(lastRune(before)): // It is part of a pattern, such as /[^a]/.
				done = at[0]
			case likelyBase().MatchString(before) && !onPage[note{label, b.Page}]:
				text.WriteString("^" + label)
			case !anywhere[label]:
				done = at[0]
			}
			if joinsNumber(text.String(), b.Text[done:]) {
				text.WriteByte(' ')
			}
		}
		blocks[i].Text = text.String() + b.Text[done:]
	}
}

package check

import (
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
	"golang.org/x/text/width"

	"dossier/research/evidence"
)

// Labelled returns the claim followed by its mark, as a model reads it back.
func Labelled(c Claim, shown []evidence.Passage) string {
	var names []string
	for _, q := range c.Quotes {
		if i := indexOf(q, shown); i >= 0 {
			names = append(names, Label(i))
		}
	}
	if !c.IsReasoned() && c.Kind != Listing {
		marks := lo.Map(names, func(name string, _ int) string { return "[" + name + "]" })
		return strings.TrimSpace(c.Text + " " + strings.Join(marks, ""))
	}
	parts := []string{strings.Join(names, ",")}
	for _, figure := range c.Assumed {
		parts = append(parts, "assume "+figure)
	}
	mark := "[=" + strings.Join(lo.Compact(append(parts, c.Formulas...)), "; ") + "]"
	if c.Kind == Listing {
		return "```\n" + c.Text + "\n```\n" + mark
	}
	return c.Text + " " + mark
}

func indexOf(q Quote, shown []evidence.Passage) int {
	return slices.IndexFunc(shown, func(p evidence.Passage) bool { return p.ID == q.Passage })
}

// Markdown returns the blocks with their labels, in a form that [Parse] reads back.
func Markdown(blocks []Block, shown []evidence.Passage) string {
	var out strings.Builder
	for i, b := range blocks {
		if i > 0 && (b.Kind == Row || b.Kind == blocks[i-1].Kind && (b.Kind == Item || b.Kind == Step)) {
			out.WriteString("\n")
		} else if i > 0 {
			out.WriteString("\n\n")
		}
		var claims []string
		for _, c := range b.Claims {
			if c.Text == "" {
				c.Text = "unknown"
			}
			claims = append(claims, Labelled(c.withBoldLead(), shown))
		}
		switch b.Kind {
		case Heading:
			out.WriteString("### " + b.Title)
		case Header:
			out.WriteString(tableLine(b.Columns) + "\n|" + strings.Repeat(" --- |", len(b.Columns)))
		case Row:
			out.WriteString(tableLine(append([]string{b.Title}, claims...)))
		case Item:
			out.WriteString("- " + strings.Join(claims, " "))
		case Step:
			out.WriteString(strconv.Itoa(StepNumber(blocks, i)) + ". " + strings.Join(claims, " "))
		default:
			out.WriteString(strings.Join(claims, " "))
		}
	}
	return out.String()
}

func tableLine(cells []string) string {
	line := "|"
	for _, cell := range cells {
		line += " " + strings.ReplaceAll(cell, "|", `\|`) + " |"
	}
	return line
}

// looseCitation decides whether "(S2)" or "[2]" is a citation written carelessly.
func (c *cleaner) looseCitation(m match) string {
	round := strings.HasPrefix(m.text, "(") || strings.HasPrefix(m.text, "（")
	index := !round && (isWordByte(m.before) || m.before == ']' || isWordByte(m.after))
	switch copied := c.copied(m.text); {
	case round && (copied || c.shown == nil), index && (copied || c.shown == nil), copied && strings.ContainsAny(m.text, ",-"):
		return c.keep(m.text)
	case c.copied(m.inContext) && m.before == ' ':
		return c.keep(m.text)
	case c.copied(m.inContext):
		return "" // the source's own footnote, which readers would take for ours
	}
	if n, _ := strconv.Atoi(m.text[1 : len(m.text)-1]); n > 999 || strings.HasPrefix(m.text, "[0") {
		return c.keep(m.text) // a year, or a range from zero
	}
	return markFor(m.text)
}

// markFor turns "[S1, S3-S5]" into a mark that lists 1, 3, 4 and 5.
func markFor(citation string) string {
	const longestRange = 10
	citation, _, _ = strings.Cut(citation, "](")
	citation, _, _ = strings.Cut(citation, "†")
	var numbers []string
	last := 0
	ranged := false
	for _, part := range labelPart.FindAllString(width.Fold.String(citation), -1) {
		n, err := strconv.Atoi(part)
		if err != nil {
			ranged = true
			continue
		}
		for last++; ranged && last < n && n-last < longestRange; last++ {
			numbers = append(numbers, strconv.Itoa(last))
		}
		numbers = append(numbers, part)
		last = n
		ranged = false
	}
	return markOpen + strings.Join(numbers, " ") + markClose
}

package check

import (
	"slices"
	"strconv"
	"strings"

	"dossier/research/evidence"
)

// Labelled returns the claim followed by its labels, as a model reads it back.
func Labelled(c Claim, shown []evidence.Passage) string {
	var marks string
	for _, q := range c.Quotes {
		if i := indexOf(q, shown); i >= 0 {
			marks += "[" + Label(i) + "]"
		}
	}
	return strings.TrimSpace(c.Text + " " + marks)
}

func indexOf(q Quote, shown []evidence.Passage) int {
	return slices.IndexFunc(shown, func(p evidence.Passage) bool { return p.ID == q.Passage })
}

// Markdown returns the blocks with their labels, in a form that [Parse] reads back.
func Markdown(blocks []Block, shown []evidence.Passage) string {
	var out strings.Builder
	step := 0
	for i, b := range blocks {
		if i > 0 && (b.Kind == Row || b.Kind == blocks[i-1].Kind && (b.Kind == Item || b.Kind == Step)) {
			out.WriteString("\n")
		} else if i > 0 {
			out.WriteString("\n\n")
			step = 0
		}
		var claims []string
		for _, c := range b.Claims {
			if c.Text == "" {
				c.Text = "unknown"
			}
			claims = append(claims, Labelled(c, shown))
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
			step++
			out.WriteString(strconv.Itoa(step) + ". " + strings.Join(claims, " "))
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

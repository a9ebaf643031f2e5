package read

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// formula writes an equation of MathML or of Office on one line: 1/4, 10^5, √(x+1).
func formula(n *html.Node) string {
	if n == nil {
		return ""
	}
	if n.Type == html.TextNode {
		return strings.TrimSpace(n.Data)
	}
	children := elements(n)
	// MathML knows an operand by its place, and Office by its name.
	operand := func(place int, name string) string {
		if n.Namespace != "math" {
			return squeeze(formula(child(n, name)))
		}
		if place < len(children) {
			return squeeze(formula(children[place]))
		}
		return ""
	}
	setting := func(name, usual string) string {
		option := child(n, n.Data+"Pr", name)
		if option == nil {
			return usual
		}
		return attr(option, "val")
	}
	switch n.Data {
	case "annotation", "annotation-xml", "mphantom", "phant", "del":
		return gap
	case "t", "mtext":
		return rawText(n)
	case "mo":
		return strings.NewReplacer("\u2061", " ", "\u2062", gap, "\u2063", gap, "\u2064", gap).Replace(strings.TrimSpace(rawText(n)))
	case "mn":
		return gap + strings.TrimSpace(rawText(n))
	case "mfrac", "f":
		if attr(n, "linethickness") == "0" || setting("type", "") == "noBar" {
			return gap + operand(0, "num") + "; " + operand(1, "den") + gap
		}
		return fraction(operand(0, "num"), operand(1, "den"))
	case "msup", "mover", "sSup":
		return withScripts(bracketed(operand(0, "e")), "", operand(1, "sup"))
	case "msub", "munder", "sSub":
		return withScripts(operand(0, "e"), operand(1, "sub"), "")
	case "msubsup", "munderover", "sSubSup":
		return withScripts(operand(0, "e"), operand(1, "sub"), operand(2, "sup"))
	case "sPre":
		return withScripts("", operand(1, "sub"), operand(2, "sup")) + " " + operand(0, "e")
	case "limLow":
		return withScripts(operand(0, "e"), operand(1, "lim"), "") + " "
	case "limUpp":
		return withScripts(operand(0, "e"), "", operand(1, "lim")) + " "
	case "nary":
		return withScripts(setting("chr", "∫"), operand(1, "sub"), operand(2, "sup")) + " " + operand(0, "e")
	case "func":
		return operand(0, "fName") + " " + operand(1, "e")
	case "mroot", "rad":
		degree := operand(1, "deg")
		if degree == "" {
			return "√" + bracketed(operand(0, "e")) + gap
		}
		return withScripts(bracketed(operand(0, "e")), "", "1/"+bracketed(degree))
	case "msqrt":
		return "√" + bracketed(squeeze(formulas(children, ""))) + gap
	case "d":
		inside := slices.DeleteFunc(children, func(c *html.Node) bool { return c.Data != "e" })
		return setting("begChr", "(") + formulas(inside, setting("sepChr", "|")) + setting("endChr", ")")
	case "mfenced":
		return cmp.Or(attr(n, "open"), "(") + formulas(children, ", ") + cmp.Or(attr(n, "close"), ")")
	case "mtr", "mr":
		return formulas(children, ", ")
	case "mtable", "m", "eqArr", "oMathPara":
		return gap + formulas(children, "; ") + gap
	case "mmultiscripts", "mspace":
		return " " + formulas(children, " ")
	}
	return formulas(slices.Collect(n.ChildNodes()), "")
}

// formulas joins the equations that are not empty.
func formulas(nodes []*html.Node, separator string) string {
	var parts []string
	for _, n := range nodes {
		parts = append(parts, formula(n))
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

func withScripts(base, below, above string) string {
	if below != "" {
		base += "_" + bracketed(below)
	}
	if above != "" {
		base += "^" + bracketed(above)
	}
	return gap + base + gap
}

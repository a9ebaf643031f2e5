package read

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/html"

	"dossier/research/evidence"
)

// inline writes the text within a paragraph.
func (w *wordReader) inline(text *strings.Builder, parent *html.Node, styleID string) {
	for n := range parent.ChildNodes() {
		switch n.Data {
		case "pPr", "rPr", "rt", "Fallback", "sdtPr": // settings, ruby readings and second copies
		case "del", "moveFrom", "footnoteReference", "endnoteReference", "softHyphen":
			text.WriteString(gap)
		case "t":
			if !w.inPageNumber {
				text.WriteString(w.runStyle(parent, styleID).apply(rawText(n)))
			}
		case "sym":
			style := w.runStyle(parent, styleID)
			style.font = attr(n, "font")
			code, _ := strconv.ParseUint(attr(n, "char"), 16, 16)
			text.WriteString(style.apply(string(cmp.Or(rune(code), unicode.ReplacementChar))))
		case "tab", "ptab":
			text.WriteByte(' ')
		case "br", "cr":
			text.WriteByte('\n')
		case "noBreakHyphen":
			text.WriteString(w.runStyle(parent, styleID).apply("-"))
		case "oMath", "oMathPara":
			text.WriteString(gap + formula(n) + gap)
		case "fldChar":
			w.inPageNumber = w.inPageNumber && attr(n, "fldCharType") != "end"
			text.WriteString(formValue(child(n, "ffData")))
		case "instrText":
			w.inPageNumber = w.inPageNumber || isPageField(rawText(n))
			text.WriteString(fieldText(rawText(n)))
		case "fldSimple":
			if !isPageField(attr(n, "instr")) {
				text.WriteString(fieldText(attr(n, "instr")))
				w.inline(text, n, styleID)
			}
		case "sdt":
			if child(n, "sdtPr", "checkbox") != nil {
				text.WriteString(checkBox(isOn(child(n, "sdtPr", "checkbox", "checked"))))
			} else if !showsPrompt(n) {
				w.inline(text, n, styleID)
			}
		case "txbxContent":
			text.WriteString(gap)
			boxed := w.content(n)
			w.floating = append(w.floating, boxed...)
		case "chart":
			w.floating = append(w.floating, w.file.chartBlocks(w.links[attr(n, "r:id")].target)...)
		case "textpath": // a watermark
			w.floating = add(w.floating, evidence.Block{Text: squeeze(attr(n, "string"))})
		case "OLEObject":
			if strings.HasPrefix(attr(n, "ProgID"), "Equation") {
				text.WriteString(unknownFormula)
			}
		case "drawing", "pict", "object":
			text.WriteString(gap)
			w.inline(text, n, styleID)
		case "docPr": // A picture that is all of a paragraph in a cell is an icon.
			if isIcon(n) {
				text.WriteString(pictureLabel(n))
			}
		default:
			w.inline(text, n, styleID)
		}
	}
}

// isIcon is true of the description of a picture that stands in a cell with no words.
func isIcon(description *html.Node) bool {
	for n := range description.Ancestors() {
		if n.Data == "tc" {
			return len(findAll(description.Parent, "pic")) > 0 && len(findAll(n, "t")) == 0
		}
	}
	return false
}

func isPageField(instruction string) bool {
	name, _, _ := strings.Cut(strings.TrimSpace(instruction), " ")
	return name == "PAGE" || name == "NUMPAGES"
}

// formValue returns what a check box or a drop-down list of an older form shows. field may be nil.
func formValue(field *html.Node) string {
	box := child(field, "checkBox")
	if box != nil {
		return checkBox(isOn(cmp.Or(child(box, "checked"), child(box, "default"))))
	}
	list := child(field, "ddList")
	entries := findAll(list, "listEntry")
	chosen, _ := strconv.Atoi(cmp.Or(attrAt(list, "val", "result"), attrAt(list, "val", "default")))
	if chosen < 0 || chosen >= len(entries) {
		return ""
	}
	return gap + attr(entries[chosen], "val") + gap
}

func (w *wordReader) runStyle(run *html.Node, paragraphStyle string) runStyle {
	styles := []string{attrAt(run, "val", "rPr", "rStyle"), paragraphStyle}
	setting := func(name string) *html.Node { return w.property(run, styles, "rPr", name) }
	style := runStyle{
		dropped: isOn(setting("vanish")) || isOn(setting("strike")) || isOn(setting("dstrike")),
		script:  scripts[attrAt(setting("vertAlign"), "val")],
		font:    cmp.Or(attrAt(setting("rFonts"), "ascii"), attrAt(setting("rFonts"), "hAnsi")),
	}
	// Text may also be raised by hand. The position is in half points.
	const minRaise = 5
	position, _ := strconv.Atoi(attrAt(child(run, "rPr", "position"), "val"))
	if position >= minRaise {
		style.script = raise
	}
	if style.script == "" && isSmallerThanLast(run) {
		style.script = shrink
	}
	return style
}

// isSmallerThanLast is true of digits in smaller type than the run before them, as the cents of a price are.
func isSmallerThanLast(run *html.Node) bool {
	const usualSize = "22" // half points
	size, err := strconv.Atoi(attrAt(run, "val", "rPr", "sz"))
	last, _ := strconv.Atoi(cmp.Or(attrAt(previousElement(run), "val", "rPr", "sz"), usualSize))
	return err == nil && size*5 < last*4 && isNumeral(textAt(run, "t"))
}

func showsPrompt(control *html.Node) bool { return isOn(child(control, "sdtPr", "showingPlcHdr")) }

var (
	fractionField = lazyRegexp(`(?i)^\s*EQ\s*\\f\(([^(),;\\]+)[,;]([^(),;\\]+)\)\s*$`)
	formulaField  = lazyRegexp(`(?i)^\s*EQ\s*\\[frias]`)
	symbolField   = lazyRegexp(`^\s*SYMBOL (\d+) \\f "([^"]+)"`)
)

// fieldText returns what a field draws without saving it as text: a fraction, another formula or a symbol.
func fieldText(instruction string) string {
	parts := fractionField().FindStringSubmatch(instruction)
	symbol := symbolField().FindStringSubmatch(instruction)
	switch {
	case parts != nil:
		return fraction(squeeze(parts[1]), squeeze(parts[2]))
	case symbol != nil:
		code, _ := strconv.ParseInt(symbol[1], 10, 32)
		return inFont(symbol[2], string(rune(code)))
	case formulaField().MatchString(instruction):
		return unknownFormula
	}
	return ""
}

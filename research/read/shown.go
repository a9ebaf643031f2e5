package read

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// spellOut rewrites what a page shows by styles, controls and icons as plain markup. It runs
// before clutter is pruned, since a check box, a closed tab or an icon would pass for clutter.
func spellOut(root *html.Node) {
	var s speller
	for _, style := range findAll(root, "style") {
		s.styles.add(rawText(style))
	}
	panels := panelsOf(root)
	s.children(root, noIcons)
	// Panels are moved last, so that selectors match the page as it was written.
	for _, p := range panels {
		p.putUnderLabel()
	}
}

type speller struct {
	styles styleSheet
	last   rune   // of the text so far
	style  string // the class and style of the element that holds that text
}

func (s *speller) children(parent *html.Node, icons iconRule) {
	for n := parent.FirstChild; n != nil; {
		next := n.NextSibling
		switch n.Type {
		case html.TextNode:
			s.text(n)
		case html.ElementNode:
			s.element(n, icons)
		}
		n = next
	}
}

// text keeps apart two numbers that are styled differently, since a style sheet that is not fetched may part them.
func (s *speller) text(n *html.Node) {
	style := attr(n.Parent, "class") + attr(n.Parent, "style") + attr(n.Parent, "href")
	if style != s.style && unicode.IsDigit(s.last) && unicode.IsDigit(firstRune(n.Data)) {
		n.Data = gap + n.Data
	}
	s.last = lastRune(n.Data)
	s.style = style
}

func (s *speller) element(n *html.Node, icons iconRule) {
	text, isReplaced := s.standIn(n, icons)
	if isReplaced {
		replace(n, newText(gap+text+gap))
		s.last = lastRune(text)
		return
	}
	keepContent(n)
	before := s.last
	vanishes := (unicode.IsDigit(before) || before == '.' || before == ',') && mayVanish(n)
	if vanishes {
		n.Parent.InsertBefore(newText(gap), n)
	}
	if n.DataAtom == atom.Script || n.DataAtom == atom.Style || n.DataAtom == atom.Svg {
		return
	}
	look := s.styles.lookOf(n)
	if look == lookPlain && unicode.IsDigit(before) && isSmallPrint(n) {
		look = lookSmall
	}
	prefix, suffix := s.styles.signsAround(n)
	within := iconsWithin(n, icons)
	prefix += stateOf(n, within)
	s.children(n, within)
	setInFont(n)
	look.apply(n)
	if prefix+suffix != "" {
		n.InsertBefore(newText(prefix), n.FirstChild)
		n.AppendChild(newText(suffix))
	}
	if vanishes {
		s.last = before
	}
}

// standIn returns the text that takes the place of a control, an icon, a formula or a link to a footnote.
func (s *speller) standIn(n *html.Node, icons iconRule) (text string, isReplaced bool) {
	class := attr(n, "class")
	switch {
	case n.DataAtom == atom.Math:
		return formula(n), true
	case n.DataAtom == atom.Span && child(n, "math") != nil: // Wikipedia hides the formula behind a picture of it.
		return formula(child(n, "math")), true
	case strings.Contains(class, "katex-html") || strings.Contains(class, "math-fallback"): // They draw the MathML beside them.
		return "", true
	case n.DataAtom == atom.Script && strings.HasPrefix(attr(n, "type"), "math/tex"):
		return "$" + rawText(n) + "$", true
	case n.DataAtom == atom.Img && isPictureOfText(n):
		return attr(n, "alt"), true
	case isReaderOnly(n) && spokenSigns[shortText(n)] != "" && s.last != '−':
		return spokenSigns[shortText(n)], true
	case unicode.IsDigit(s.last) && strings.HasPrefix(attr(n, "href"), "#") && footnoteLabel().MatchString(shortText(n)):
		return "", true
	}
	text, isControl := controlText(n)
	if isControl {
		return text, true
	}
	text = icons.textOf(n)
	return text, text != ""
}

// spokenSigns are parts of a figure that a page may draw for the eye, and write only for screen readers.
var spokenSigns = map[string]string{"/": "/", "−": "−", "minus": "−", "negative": "−"}

// isPictureOfText is true of the picture of a formula or of one sign.
func isPictureOfText(img *html.Node) bool {
	alt := attr(img, "alt")
	isSign := len([]rune(alt)) == 1 && (unicode.In(firstRune(alt), unicode.Sm, unicode.Greek, unicode.No) || alt == "µ" || alt == "°")
	isFormula := isNamed(img, "latex", "tex", "math", "equation") || strings.Contains(attr(img.Parent, "class"), "math")
	return isSign && isInSentence(img) || alt != "" && isFormula
}

// tableRoles has the tags for the parts of a table that is built of other elements.
var tableRoles = map[string]atom.Atom{
	"table": atom.Table, "grid": atom.Table, "row": atom.Tr,
	"cell": atom.Td, "gridcell": atom.Td, "rowheader": atom.Td, "columnheader": atom.Th,
}

// keepContent changes an element that shows content, but that would be pruned as clutter or dropped by Readability.
func keepContent(n *html.Node) {
	tag, isTablePart := tableRoles[attr(n, "role")]
	if isTablePart && n.DataAtom != atom.Th {
		rename(n, tag)
	}
	switch {
	case n.DataAtom == atom.Button && (isLabelPlace(n.Parent) || isCell(n.Parent) && rawText(n) == strings.TrimSpace(shortText(n.Parent))):
		rename(n, atom.Span)
	case n.DataAtom == atom.Ol && hasStyle(n, "list-style"):
		_, style, _ := strings.Cut(listStyle().FindString(compactStyle(attr(n, "style"))), ":")
		n.Attr = slices.Insert(n.Attr, 0, html.Attribute{Key: "type", Val: style})
	case n.DataAtom == atom.Form && isFilledIn(n):
		rename(n, atom.Section)
		for _, group := range findAll(n, "fieldset") {
			rename(group, atom.Section)
		}
	case isCell(n) && isClutter(n) && !hasAttr(n, "hidden") && !hasStyle(n, "display:none"): // It still takes up its column.
		lookStruck.apply(n)
		removeAttrs(n, "style", "class")
	}
	// What is hidden only from screen readers is still seen.
	if hasAttr(n, "aria-hidden") && strings.ContainsFunc(shortText(n), isFigurePart) && isInline(n) {
		removeAttrs(n, "aria-hidden")
	}
}

func isFigurePart(r rune) bool {
	return unicode.In(r, unicode.N, unicode.Sc, unicode.Sm, unicode.Pd) || strings.ContainsRune("%✓✔✅✗✘❌○", r)
}

// mayVanish is true of an element that shows something, or hides something, and yet leaves no text.
func mayVanish(n *html.Node) bool {
	return n.DataAtom != atom.Wbr && (n.FirstChild == nil || hasAttr(n, "aria-hidden") || isClutter(n))
}

// isReaderOnly is true of words that only a screen reader speaks.
func isReaderOnly(n *html.Node) bool {
	class := attr(n, "class")
	return class != "" && slices.ContainsFunc(readerOnlyClasses, func(name string) bool { return strings.Contains(class, name) })
}

var readerOnlyClasses = []string{"sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text", "a-offscreen"}

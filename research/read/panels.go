package read

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A panel is the content of a tab or of a fold, which means little without its label.
type panel struct {
	content *html.Node
	label   string
}

// putUnderLabel makes the panel a definition of its label.
func (p panel) putUnderLabel() {
	definition := wrapChildren(p.content, newElement(atom.Dd))
	p.content.AppendChild(newElement(atom.Dl, newElement(atom.Dt, newText(p.label)), definition))
}

// panelsOf finds the panels of a page, opens them, and hides the buttons whose words they take.
func panelsOf(root *html.Node) (panels []panel) {
	f := panelFinder{ids: map[string]*html.Node{}, buttons: map[*html.Node]*html.Node{}, named: map[*html.Node]bool{}}
	for n := range root.Descendants() {
		if hasAttr(n, "id") {
			f.ids[attr(n, "id")] = n
		}
	}
	for n := range root.Descendants() {
		if n.Type == html.ElementNode {
			f.note(n)
		}
	}
	for n := range root.Descendants() {
		button := f.buttons[n]
		label := squeeze(shortText(button))
		switch {
		case n.Data == "tab" || n.Data == "tabitem": // as Markdown has them
			label = cmp.Or(attr(n, "label"), attr(n, "title"), attr(n, "value"))
		case attr(n, "role") == "tabpanel":
			label = cmp.Or(label, attr(n, "aria-label"))
		}
		if label == "" || n.Type != html.ElementNode {
			continue
		}
		removeAttrs(n, "hidden", "aria-hidden", "style", "class")
		if button != nil && isLabelPlace(button.Parent) { // It stands under its label already.
			continue
		}
		if button != nil {
			button.Attr = append(button.Attr, html.Attribute{Key: "hidden"})
		}
		panels = append(panels, panel{n, label})
	}
	return panels
}

// isLabelPlace is true of an element that heads what follows it.
func isLabelPlace(n *html.Node) bool {
	return headingLevel(n) > 0 || n.DataAtom == atom.Dt || n.DataAtom == atom.Th
}

type panelFinder struct {
	ids     map[string]*html.Node
	buttons map[*html.Node]*html.Node // by the panel that each one opens
	named   map[*html.Node]bool       // the elements that a button has named; the first one counts
	waiting []*html.Node              // the tabs of the last list, whose panels follow in the same order
}

// note pairs an element with its panel or its button. What the page declares overrules what its order suggests.
func (f *panelFinder) note(n *html.Node) {
	role := attr(n, "role")
	switch {
	case role == "tablist":
		f.waiting = nil
	case role == "tab":
		f.waiting = append(f.waiting, n)
	case role == "tabpanel":
		f.buttons[n] = cmp.Or(f.ids[attr(n, "aria-labelledby")], f.buttons[n], lo.FirstOrEmpty(f.waiting))
		f.waiting = lo.Drop(f.waiting, 1)
	case n.DataAtom == atom.Summary && n.Parent.DataAtom == atom.Details:
		f.suggest(n.Parent, n)
	case isFoldButton(n):
		f.suggest(nextElement(n), n)
	case isNamed(n, "tab", "tabs", "tabbed"):
		f.noteStrip(n)
	}
	toggle := attr(n, "data-bs-toggle") + attr(n, "data-toggle")
	isTab := role == "tab" || toggle == "tab" || toggle == "pill"
	if !isTab && (toggle != "collapse" && !hasAttr(n, "aria-expanded") && !isLabelPlace(n.Parent) || hasAttr(n, "aria-haspopup")) {
		return
	}
	for _, key := range []string{"aria-controls", "data-bs-target", "data-target", "href"} {
		content := f.ids[strings.TrimPrefix(attr(n, key), "#")]
		if content == nil || f.named[content] || key == "href" && !isTab && toggle == "" {
			continue
		}
		f.named[content] = true
		if isTab || !isMenu(content) {
			f.buttons[content] = n
		}
	}
}

func (f *panelFinder) suggest(content, button *html.Node) {
	if content != nil && f.buttons[content] == nil {
		f.buttons[content] = button
	}
}

// isFoldButton is true of a button or a label that opens the block after it, and has no other way of saying so.
func isFoldButton(n *html.Node) bool {
	if n.DataAtom != atom.Button && n.DataAtom != atom.Label {
		return false
	}
	next := nextElement(n)
	words := []string{"accordion", "collapsible", "faq", "tabs", "tab"}
	isBlock := next != nil && (next.DataAtom == atom.Div || next.DataAtom == atom.Section)
	return isBlock && (isNamed(n, words...) || isNamed(n.Parent, words...)) && !isMenu(next)
}

// noteStrip pairs a row of tabs with the panels after it, if there are just as many.
func (f *panelFinder) noteStrip(strip *html.Node) {
	tabs := slices.DeleteFunc(elements(strip), func(n *html.Node) bool { return n.DataAtom == atom.Input })
	isTab := func(n *html.Node) bool {
		return n.DataAtom == atom.Button || n.DataAtom == atom.Label || n.DataAtom == atom.Li && isNamed(strip, "tabs")
	}
	first := nextElement(strip)
	if len(tabs) < 2 || first == nil || !lo.EveryBy(tabs, isTab) {
		return
	}
	kind := func(n *html.Node) string { return n.Data + lo.FirstOrEmpty(strings.Fields(attr(n, "class"))) }
	var contents []*html.Node
	for n := first; n != nil && kind(n) == kind(first) && len(contents) <= len(tabs); n = nextElement(n) {
		contents = append(contents, n)
	}
	if len(contents) == 1 {
		contents = elements(first)
	}
	if len(contents) != len(tabs) || !lo.EveryBy(contents, func(n *html.Node) bool { return hasAttr(n, "class") || hasAttr(n, "id") }) {
		return
	}
	for i, content := range contents {
		f.suggest(content, tabs[i])
	}
}

// isMenu is true of what a button opens if that is no part of the text.
func isMenu(n *html.Node) bool {
	s := shapeOf(n)
	return n.DataAtom == atom.Nav || 2*s.linked >= s.text || isClutter(&html.Node{Attr: lo.Filter(n.Attr, isRoleOrName)})
}

func isRoleOrName(a html.Attribute, _ int) bool {
	return a.Key == "role" || a.Key == "class" || a.Key == "id"
}

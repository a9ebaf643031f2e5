package read

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// controlText returns the state or the value that a form's control shows.
func controlText(n *html.Node) (text string, isControl bool) {
	role := attr(n, "role")
	switch {
	case n.DataAtom == atom.Input && !isClutter(n):
		switch strings.ToLower(attr(n, "type")) {
		case "checkbox", "radio":
			return checkBox(hasAttr(n, "checked")), !worksMenu(n)
		case "", "text", "number", "range", "date", "time", "email", "tel":
			return " " + attr(n, "value") + " ", true
		}
	case n.DataAtom == atom.Select:
		for _, option := range findAll(n, "option") {
			if hasAttr(option, "selected") {
				text += " " + rawText(option) + " "
			}
		}
		return text, true
	case n.DataAtom == atom.Textarea && !isClutter(&html.Node{Attr: n.Attr}):
		return " " + rawText(n) + " ", true
	case (role == "checkbox" || role == "switch" || role == "radio") && hasAttr(n, "aria-checked"):
		return checkBox(attr(n, "aria-checked") == "true") + shortText(n), true
	case n.FirstChild == nil && isNamed(n, "checkbox") && isNamed(n, "on", "off", "checked", "unchecked"): // as Notion exports it
		return checkBox(isNamed(n, "on", "checked")), true
	}
	return "", false
}

// worksMenu is true of a check box or a radio button that a page uses, unseen, to work a menu or tabs.
func worksMenu(input *html.Node) bool {
	names := attr(input, "class") + " " + attr(input, "name") + " " + attr(input, "id")
	return hasWord(names, "toggle", "menu", "nav", "tab", "tabs", "tabbed", "drawer", "dropdown") || isNamed(input.Parent, "tabs")
}

// isFilledIn tells a form that records answers from one that waits for a search or a comment.
func isFilledIn(form *html.Node) bool {
	for n := range form.Descendants() {
		if n.DataAtom == atom.Input && hasAttr(n, "checked") && !worksMenu(n) {
			return !isNamed(form, "search", "newsletter", "subscribe", "comment", "login")
		}
	}
	return false
}

// stateOf returns the box, tick or cross that a style sheet draws for an item or an empty cell.
func stateOf(n *html.Node, icons iconRule) string {
	switch {
	case isCell(n) && icons == allIcons && firstElement(n) == nil && !hasAttr(n, "colspan"):
		return markNamed(attr(n, "class"))
	case n.DataAtom != atom.Li || child(n, "input") != nil || child(n, "label", "input") != nil:
		return ""
	case hasAttr(n, "data-checked"):
		return checkBox(attr(n, "data-checked") == "true")
	case strings.Contains(attr(n.Parent, "class"), "inline-task-list"): // Confluence
		return checkBox(isNamed(n, "checked"))
	case isNamed(n, "unavailable", "excluded") || strings.Contains(attr(n, "class"), "not-included"):
		return markNo
	}
	return ""
}

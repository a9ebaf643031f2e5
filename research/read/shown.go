package read

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// spellOut rewrites what a page shows by styles, controls and icons as plain markup. It runs
// before clutter is pruned, since a check box, a closed tab or an icon would pass for clutter.
func spellOut(root *html.Node) {
	s := speller{ids: map[string]*html.Node{}, labels: map[string]*html.Node{}}
	for n := range root.Descendants() {
		if n.Type == html.ElementNode {
			s.note(n)
		}
	}
	s.children(root, noIcons)
	// Panels are moved last, so that selectors match the page as it was written.
	for _, p := range s.panels {
		p.putUnderLabel()
	}
}

type speller struct {
	rules  []styleRule
	ids    map[string]*html.Node
	labels map[string]*html.Node // by the id of the panel that each one opens
	tabs   []*html.Node          // the tabs that name no panel, and wait for theirs
	panels []panel
	last   rune // of the text so far
}

// An iconRule says which icons are written out in a part of a page.
type iconRule int

const (
	noIcons      iconRule = iota
	yesOrNoIcons          // beside the words of a cell or a list item
	allIcons              // in a cell that has no words
)

func iconsWithin(n *html.Node, outer iconRule) iconRule {
	switch n.DataAtom {
	case atom.Td, atom.Th:
		if !hasWords(n) && isAmongCells(n) {
			return allIcons
		}
		return yesOrNoIcons
	case atom.Li:
		return max(outer, yesOrNoIcons)
	case atom.A, atom.Button:
		if outer == yesOrNoIcons {
			return noIcons
		}
	}
	return outer
}

// note records what an element says about others.
func (s *speller) note(n *html.Node) {
	if n.DataAtom == atom.Style {
		s.rules = appendStyleRules(s.rules, rawText(n))
	}
	for _, a := range n.Attr {
		switch a.Key {
		case "id":
			s.ids[a.Val] = n
		case "aria-controls", "data-bs-target", "data-target", "href":
			toggle := attr(n, "data-bs-toggle") + attr(n, "data-toggle")
			opens := attr(n, "role") == "tab" || toggle == "tab" || toggle == "pill" || isAccordionButton(n)
			if opens {
				s.labels[strings.TrimPrefix(a.Val, "#")] = n
			}
		}
	}
}

// isAccordionButton tells a button that unfolds a part of the text from one that opens a menu.
func isAccordionButton(n *html.Node) bool {
	if hasAttr(n, "aria-haspopup") {
		return false
	}
	names := attr(n, "class") + attr(n.Parent, "class")
	return headingLevel(n.Parent) > 0 || n.Parent.DataAtom == atom.Dt || strings.Contains(names, "accordion") ||
		strings.Contains(names, "faq") || strings.ContainsRune("?？", lastRune(strings.TrimSpace(shortText(n))))
}

// shortText returns the text of an element that is short enough to be a label, or "".
func shortText(n *html.Node) string {
	const maxLabel = 300 // bytes
	if n == nil || hasText(n, maxLabel) {
		return ""
	}
	return rawText(n)
}

func (s *speller) children(parent *html.Node, icons iconRule) {
	for n := parent.FirstChild; n != nil; {
		next := n.NextSibling
		switch n.Type {
		case html.TextNode:
			s.last = lastRune(n.Data)
		case html.ElementNode:
			s.element(n, icons)
		}
		n = next
	}
}

func (s *speller) element(n *html.Node, icons iconRule) {
	text, isControl := controlText(n)
	isIcon := icons == allIcons || icons == yesOrNoIcons && (n.DataAtom == atom.Svg || n.FirstChild == nil)
	if !isControl && isIcon {
		text = iconText(n)
		if icons == yesOrNoIcons && !yesOrNo().MatchString(text) {
			text = ""
		}
	}
	if isControl || text != "" {
		replace(n, newText(gap+text+gap))
		return
	}
	s.notePanel(n)
	before := s.last
	vanishes := (unicode.IsDigit(before) || before == '.' || before == ',') && mayVanish(n)
	if unicode.IsDigit(before) && strings.HasPrefix(attr(n, "href"), "#") && footnoteNumber().MatchString(shortText(n)) {
		replace(n, newText(gap))
		return
	}
	if vanishes || unicode.IsDigit(before) && lookOf(n, s.rules) == lookPlain && isSetApart(n) {
		n.Parent.InsertBefore(newText(gap), n)
	}
	// What is hidden only from screen readers is still seen, but Readability would drop it.
	if hasAttr(n, "aria-hidden") && n.DataAtom == atom.Span && strings.ContainsAny(shortText(n), "0123456789✓✔✗✘×○") {
		n.Attr = slices.DeleteFunc(n.Attr, func(a html.Attribute) bool { return a.Key == "aria-hidden" })
	}
	switch n.DataAtom {
	case atom.Script, atom.Style, atom.Svg:
		return
	case atom.Math:
		replace(n, newText(gap+formula(n)+gap))
		return
	case atom.Font:
		if n.FirstChild != nil && n.FirstChild.Type == html.TextNode {
			n.FirstChild.Data = inFont(attr(n, "face"), n.FirstChild.Data)
		}
	case atom.Button:
		// The button of an accordion holds its heading's words.
		if headingLevel(n.Parent) > 0 || n.Parent.DataAtom == atom.Dt || n.Parent.DataAtom == atom.Th {
			rename(n, atom.Span)
		}
	}
	if strings.Contains(attr(n, "class"), "katex-html") { // It is a drawing of the MathML beside it.
		replace(n, newText(gap))
		return
	}
	switch lookOf(n, s.rules) {
	case lookStruck:
		strike(n)
	case lookRaised:
		rename(n, atom.Sup)
	case lookLowered:
		rename(n, atom.Sub)
	case lookPlain:
	}
	s.children(n, iconsWithin(n, icons))
	if vanishes {
		s.last = before
	}
}

// isSetApart is true of digits that are linked or styled by themselves, as a footnote's mark is.
func isSetApart(n *html.Node) bool {
	if n.DataAtom == atom.Sup || n.DataAtom == atom.Sub {
		return false
	}
	return (n.DataAtom == atom.A || hasAttr(n, "class") || hasAttr(n, "style")) && unicode.IsDigit(firstRune(shortText(n)))
}

// mayVanish is true of an element that shows something, or hides something, and yet leaves no text.
func mayVanish(n *html.Node) bool {
	return n.DataAtom != atom.Wbr && (n.FirstChild == nil || hasAttr(n, "aria-hidden") || isClutter(n))
}

// strike empties an element, which stays so that a struck-out cell keeps its column.
func strike(n *html.Node) {
	for n.FirstChild != nil {
		n.RemoveChild(n.FirstChild)
	}
	n.AppendChild(newText(gap))
}

// rename changes the tag of an inline element.
func rename(n *html.Node, tag atom.Atom) {
	if slices.Contains([]atom.Atom{atom.Span, atom.Small, atom.Font, atom.I, atom.Em, atom.B, atom.Strong, atom.Button}, n.DataAtom) {
		n.DataAtom = tag
		n.Data = tag.String()
	}
}

// controlText returns the state or the value that a form's control shows.
func controlText(n *html.Node) (text string, isControl bool) {
	role := attr(n, "role")
	switch {
	case n.DataAtom == atom.Input && !isClutter(n):
		switch strings.ToLower(attr(n, "type")) {
		case "checkbox", "radio":
			// Pages also use these, unseen, to work their menus and tabs.
			if !switchClass().MatchString(attr(n, "class") + attr(n, "name") + attr(n, "id")) {
				return checkBox(hasAttr(n, "checked")), true
			}
		case "", "text", "number", "date", "email", "tel":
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
		return " " + shortText(n) + " ", true
	case (role == "checkbox" || role == "switch" || role == "radio") && hasAttr(n, "aria-checked"):
		return checkBox(attr(n, "aria-checked") == "true") + shortText(n), true
	}
	return "", false
}

var (
	switchClass = lazyRegexp(`(?i)toggle|menu|nav|tabbed|tab-set|drawer|dropdown`)
	yesOrNo     = lazyRegexp(`(?i)^ ?(✓|✗|yes|no|(not |un)?(included|available|supported)|あり|なし|非?対応) ?$`)
	iconClass   = lazyRegexp(`(?i)(?:^|[\s_/#-])(?:(check|checkmark|tick|yes)|(times|xmark|cross|close|x|no)|(minus|dash))(?:$|[\s_.-])`)
)

// hasWords is true if a cell says something without its icons.
func hasWords(n *html.Node) bool {
	for c := range n.ChildNodes() {
		if c.Type == html.TextNode && strings.TrimSpace(c.Data) != "" || c.DataAtom == atom.Table {
			return true
		}
		if c.Type == html.ElementNode && c.DataAtom != atom.Svg && !isReaderOnly(c) && hasWords(c) {
			return true
		}
	}
	return false
}

// isAmongCells is false of a cell that is alone in its row or its table, where it only frames a picture.
func isAmongCells(cell *html.Node) bool {
	hasNeighbour := func(n *html.Node) bool {
		for sibling := range n.Parent.ChildNodes() {
			if sibling != n && sibling.Type == html.ElementNode {
				return true
			}
		}
		return false
	}
	row := cell.Parent
	return hasNeighbour(cell) && (hasNeighbour(row) || row.Parent.Parent != nil && hasNeighbour(row.Parent))
}

// isReaderOnly is true of words that only a screen reader speaks.
func isReaderOnly(n *html.Node) bool {
	class := attr(n, "class")
	return strings.Contains(class, "sr-only") || strings.Contains(class, "visually-hidden") || strings.Contains(class, "screen-reader")
}

// iconText returns the meaning of an element in a cell that has no words: its label, or else the mark that its name gives.
func iconText(n *html.Node) string {
	if isReaderOnly(n) {
		return " " + rawText(n) + " "
	}
	label := cmp.Or(attr(n, "aria-label"), attr(n, "alt"), attr(n, "title"), textAt(n, "title"))
	if label != "" && n.DataAtom != atom.Td {
		return " " + label + " "
	}
	isPicture := n.DataAtom == atom.Svg || n.DataAtom == atom.Img
	if !isPicture && (n.FirstChild != nil || n.DataAtom != atom.I && n.DataAtom != atom.Span) {
		return ""
	}
	if hasSpokenLabel(n) {
		return ""
	}
	source := attr(n, "src")
	name := attr(n, "class") + " " + attr(n, "data-icon") + " " + attrAt(n, "href", "use")
	if !strings.HasPrefix(source, "data:") {
		name += " " + source[strings.LastIndexByte(source, '/')+1:]
	}
	match := iconClass().FindStringSubmatch(name)
	switch {
	case match == nil && (isPicture || n.DataAtom == atom.I && hasAttr(n, "class")):
		return unknownIcon
	case match == nil:
		return ""
	case match[1] != "":
		return " ✓ "
	case match[2] != "":
		return " ✗ "
	}
	return "–"
}

// hasSpokenLabel is true of an icon that has words for a screen reader beside it.
func hasSpokenLabel(icon *html.Node) bool {
	const nearby = 2 // nodes, since white space may come between
	before := icon.PrevSibling
	after := icon.NextSibling
	for range nearby {
		if before != nil {
			if before.Type == html.TextNode && strings.Trim(before.Data, gap+" \t\n") != "" { // They have been spelled out already.
				return true
			}
			before = before.PrevSibling
		}
		if after != nil {
			if isReaderOnly(after) {
				return true
			}
			after = after.NextSibling
		}
	}
	return false
}

// A panel is the content of a tab or of a fold, which means little without its label.
type panel struct {
	content *html.Node
	label   string
}

// tabRoles has the parts of the tabs of MkDocs and Sphinx, which declare no roles, by their classes.
var tabRoles = map[string]string{
	"tabbed-set": "tablist", "tabbed-block": "tabpanel", "sd-tab-set": "tablist", "sd-tab-label": "tab", "sd-tab-content": "tabpanel",
}

func roleOf(n *html.Node) string {
	if n.DataAtom == atom.Label && attr(n.Parent, "class") == "tabbed-labels" {
		return "tab"
	}
	class, _, _ := strings.Cut(attr(n, "class"), " ")
	return cmp.Or(attr(n, "role"), tabRoles[class])
}

// notePanel finds the label of n, if it is a panel.
func (s *speller) notePanel(n *html.Node) {
	role := roleOf(n)
	button := s.labels[attr(n, "id")]
	label := ""
	switch {
	case role == "tablist":
		s.tabs = nil
	case role == "tab":
		s.tabs = append(s.tabs, n)
		if !hasAttr(n, "aria-hidden") && n.DataAtom != atom.Button && shortText(n) != "" {
			n.Attr = append(n.Attr, html.Attribute{Key: "hidden"}) // Its words go to its panel.
		}
	case n.DataAtom == atom.Details && child(n, "summary") != nil:
		label = squeeze(shortText(child(n, "summary")))
		if label != "" {
			n.RemoveChild(child(n, "summary"))
		}
	case n.Data == "tabitem" || n.Data == "tab" || n.Data == "accordion": // the components of MDX
		label = cmp.Or(attr(n, "label"), attr(n, "title"), attr(n, "value"))
	case role == "tabpanel":
		button = cmp.Or(button, s.ids[attr(n, "aria-labelledby")])
		if len(s.tabs) > 0 {
			button = cmp.Or(button, s.tabs[0])
			s.tabs = s.tabs[1:]
		}
		label = cmp.Or(squeeze(shortText(button)), attr(n, "aria-label"))
	case button != nil && hasAttr(n, "id") && n.DataAtom != atom.Nav:
		if headingLevel(button.Parent) > 0 || button.Parent.DataAtom == atom.Dt {
			reveal(n) // It stands under its label already.
			return
		}
		label = squeeze(shortText(button))
	}
	if label != "" {
		reveal(n)
		s.panels = append(s.panels, panel{n, label})
	}
}

// reveal opens a panel.
func reveal(n *html.Node) {
	n.Attr = slices.DeleteFunc(n.Attr, func(a html.Attribute) bool {
		return a.Key == "hidden" || a.Key == "aria-hidden" || a.Key == "style" || a.Key == "class"
	})
}

// putUnderLabel makes the panel a definition of its label.
func (p panel) putUnderLabel() {
	definition := newElement(atom.Dd)
	for p.content.FirstChild != nil {
		moved := p.content.FirstChild
		p.content.RemoveChild(moved)
		definition.AppendChild(moved)
	}
	p.content.AppendChild(newElement(atom.Dl, newElement(atom.Dt, newText(p.label)), definition))
}

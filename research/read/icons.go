package read

import (
	"cmp"
	"path"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	markYes = " ✓ "
	markNo  = " ✗ "
)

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
	case atom.Div, atom.P: // One that opens with an icon and a few words is an item in all but name.
		first := firstElement(n)
		if first != nil && isIconElement(first) && !isNamed(first, "close") && hasWords(n) && shortText(n) != "" {
			return max(outer, yesOrNoIcons)
		}
	case atom.A, atom.Button:
		if outer == yesOrNoIcons {
			return noIcons
		}
	}
	return outer
}

var yesOrNo = lazyRegexp(`(?i)^ ?(✓|✗|yes|no|(not |un)?(included|available|supported)|あり|なし|非?対応) ?$`)

// textOf returns what is written for an element, or "" if it is no icon that the rule takes.
func (r iconRule) textOf(n *html.Node) string {
	if r == noIcons || r == yesOrNoIcons && !isIconElement(n) && !isReaderOnly(n) {
		return ""
	}
	text := iconText(n)
	if r == yesOrNoIcons && !yesOrNo().MatchString(text) {
		return ""
	}
	return text
}

func isIconElement(n *html.Node) bool {
	isEmpty := n.FirstChild == nil && (n.DataAtom == atom.I || n.DataAtom == atom.Span || strings.HasSuffix(n.Data, "-icon"))
	return isEmpty || n.DataAtom == atom.Svg || n.DataAtom == atom.Img || isLigature(n)
}

// isLigature is true of a word that an icon font draws as a picture.
func isLigature(n *html.Node) bool {
	class := attr(n, "class")
	return strings.Contains(class, "material-icons") || strings.Contains(class, "material-symbols")
}

// hasWords is true if a cell says something without its icons.
func hasWords(n *html.Node) bool {
	for c := range n.ChildNodes() {
		if c.Type == html.TextNode && strings.TrimSpace(c.Data) != "" || c.DataAtom == atom.Table {
			return true
		}
		if c.Type == html.ElementNode && !isIconElement(c) && !isReaderOnly(c) && hasWords(c) {
			return true
		}
	}
	return false
}

// isAmongCells is false of a cell that is alone in its row or its table, where it only frames a picture.
func isAmongCells(cell *html.Node) bool {
	hasNeighbour := func(n *html.Node) bool { return n != nil && (previousElement(n) != nil || nextElement(n) != nil) }
	return hasNeighbour(cell) && (hasNeighbour(cell.Parent) || hasNeighbour(cell.Parent.Parent))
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
	if !isIconElement(n) || hasSpokenLabel(n) {
		return ""
	}
	names := []string{shortText(n), attrAt(n, "href", "use")}
	for _, key := range []string{"class", "name", "data-icon", "data-testid"} {
		names = append(names, attr(n, key))
	}
	if !strings.HasPrefix(attr(n, "src"), "data:") {
		names = append(names, path.Base(attr(n, "src")))
	}
	mark := markNamed(strings.Join(names, " "))
	if mark == "" && (n.DataAtom != atom.Span && n.DataAtom != atom.I || hasAttr(n, "class") && n.DataAtom == atom.I || isLigature(n)) {
		return unknownIcon
	}
	return mark
}

var (
	// spacingClass matches the classes of CSS frameworks that hold "x" or "no" and name no picture.
	spacingClass = lazyRegexp(`\b(\w+-x-\d\S*|no-(wrap|border|padding|margin|underline|repeat|print)\S*)`)
	// shortNo matches the words for a cross that are so short that sizes and generated names hold them too, as "fa-2x" does.
	shortNo = lazyRegexp(`(?i)(^|[\s_/#<"'-])(x|no|not)($|[\s_./"'-]|icon)`)
)

// markNamed returns the mark that the name of an icon stands for, or "" if it names none or two.
func markNamed(name string) string {
	name = spacingClass().ReplaceAllString(name, "")
	isYes := hasWord(name, "check", "checkmark", "tick", "yes", "done")
	isNo := hasWord(name, "times", "xmark", "cross", "close", "cancel", "unchecked") || shortNo().MatchString(name)
	switch {
	case isYes && isNo:
	case isYes:
		return markYes
	case isNo:
		return markNo
	case hasWord(name, "minus", "dash", "remove"):
		return "–"
	}
	return ""
}

// hasSpokenLabel is true of an icon that has words for a screen reader beside it. Those before it have become text already.
func hasSpokenLabel(icon *html.Node) bool {
	isSpelled := func(n *html.Node) bool {
		return n != nil && n.Type == html.TextNode && strings.HasPrefix(n.Data, gap) && strings.Trim(n.Data, gap+" ") != ""
	}
	before := icon.PrevSibling
	after := nextElement(icon)
	return isSpelled(before) || before != nil && isSpelled(before.PrevSibling) || after != nil && isReaderOnly(after)
}

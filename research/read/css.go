package read

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A look is a way of setting text that changes what it says.
type look int

const (
	lookPlain look = iota
	lookStruck
	lookRaised
	lookLowered
	lookSmall
)

// apply writes the look as markup.
func (l look) apply(n *html.Node) {
	switch {
	case l == lookStruck: // The element stays, so that a struck-out cell keeps its column.
		wrapChildren(n, newElement(atom.Del))
		n.AppendChild(newText(gap))
	case !isInline(n):
	case l == lookRaised:
		n.AppendChild(wrapChildren(n, newElement(atom.Sup)))
	case l == lookLowered:
		n.AppendChild(wrapChildren(n, newElement(atom.Sub)))
	case l == lookSmall:
		n.InsertBefore(newText(shrink), n.FirstChild)
		n.AppendChild(newText(endScript))
	}
}

var (
	raisedStyle = lazyRegexp(`vertical-align:super|font-variant-position:super|font-feature-settings:.sups|` +
		`position:relative.*;top:-0?\.[3-7]\d*em|(^|;)top:-0?\.[3-7]\d*em.*position:relative`)
	smallStyle = lazyRegexp(`font-size:(0?\.[3-8]\d*em|[3-8]\d%|(x+-)?small)`)
	listStyle  = lazyRegexp(`list-style(-type)?:[a-z-]+`)
	// signRule matches a rule that puts a sign before or after an element.
	signRule = lazyRegexp(`(?:^|;)content:["'](?:\\([0-9a-f]{2,6})|([^"'\\]))["']`)
)

// compactStyle returns CSS declarations in lower case and without spaces.
func compactStyle(declarations string) string {
	return strings.Map(func(r rune) rune {
		if r <= ' ' {
			return -1
		}
		return unicode.ToLower(r)
	}, declarations)
}

func hasStyle(n *html.Node, declaration string) bool {
	return strings.Contains(compactStyle(attr(n, "style")), declaration)
}

// lookIn returns the look that compact declarations give.
func lookIn(style string) look {
	// The pattern is too slow to try on every style.
	mayBeRaised := strings.Contains(style, "sup") || strings.Contains(style, "top:-.") || strings.Contains(style, "top:-0.")
	switch {
	case strings.Contains(style, "line-through"):
		return lookStruck
	case strings.Contains(style, "vertical-align:sub"):
		return lookLowered
	case mayBeRaised && raisedStyle().MatchString(style):
		return lookRaised
	}
	return lookPlain
}

// A styleSheet holds the rules of a page that change what its text says.
type styleSheet struct {
	rules []styleRule
	// These are by class. They come from rules whose selector is that class alone, and that hold on any screen.
	hidden        map[string]bool
	before, after map[string]string
}

type styleRule struct {
	selector cascadia.Sel
	look     look
}

// tellingStyles has a word of each declaration that may change what text says. Most rules have none.
var tellingStyles = []string{"line-through", "sup", "sub", "relative", "display", "content"}

func (s *styleSheet) add(css string) {
	if s.hidden == nil {
		*s = styleSheet{hidden: map[string]bool{}, before: map[string]string{}, after: map[string]string{}}
	}
	depth := 0 // of the blocks such as @media that are open
	for rule := range strings.SplitSeq(css, "}") {
		depth = max(depth+strings.Count(rule, "{")-1, 0)
		open := strings.LastIndexByte(rule, '{')
		if open < 0 || !slices.ContainsFunc(tellingStyles, func(word string) bool { return strings.Contains(rule[open:], word) }) {
			continue
		}
		style := compactStyle(rule[open+1:])
		look := lookIn(style)
		for selector := range strings.SplitSeq(rule[strings.LastIndexAny(rule[:open], "{;/")+1:open], ",") {
			s.addLook(selector, look)
			class, isClass := strings.CutPrefix(strings.TrimSpace(selector), ".")
			if isClass && depth == 0 {
				s.addClass(class, style)
			}
		}
	}
}

func (s *styleSheet) addLook(text string, l look) {
	const maxRules = 100 // Each element is matched against all of them.
	// Long selectors and those that search among siblings or children cost too much to match.
	if l == lookPlain || len(s.rules) == maxRules || len(strings.Fields(text)) > 3 || strings.ContainsAny(text, ":~") {
		return
	}
	if selector, err := cascadia.Parse(text); err == nil {
		s.rules = append(s.rules, styleRule{selector, l})
	}
}

func (s *styleSheet) addClass(selector, style string) {
	class, place, _ := strings.Cut(strings.Replace(selector, "::", ":", 1), ":")
	if place == "" && strings.Contains(style, "display:") {
		s.hidden[class] = strings.Contains(style, "display:none")
	}
	if place != "before" && place != "after" {
		return
	}
	content := signRule().FindStringSubmatch(style)
	if content == nil {
		return
	}
	code, _ := strconv.ParseInt(content[1], 16, 32)
	sign := cmp.Or(content[2], string(rune(code)))
	if place == "before" {
		s.before[class] = sign
	} else {
		s.after[class] = sign
	}
}

// signsAround returns what the rules put around an element: a figure's sign or unit, or a tick or a cross.
func (s *styleSheet) signsAround(n *html.Node) (before, after string) {
	for class := range strings.FieldsSeq(attr(n, "class")) {
		before = cmp.Or(s.before[class], before)
		after = cmp.Or(s.after[class], after)
	}
	switch {
	case strings.ContainsAny(before, "✓✔✗✘☐☑☒"):
		return before + " ", ""
	case before+after == "" || n.DataAtom == atom.Li || !isFigure(shortText(n)):
		return "", ""
	}
	notSign := func(r rune) bool { return !isFigurePart(r) }
	return strings.TrimFunc(before, notSign), strings.TrimFunc(after, notSign)
}

// Linked style sheets are not fetched, so the class names that shops and CSS frameworks share stand in for them.
var (
	struckClasses = []string{
		"line-through", "text-decoration-line-through", "strike", "strikethrough", "strike-through", "strikeout", "text-strike",
		"a-text-strike", "old-price", "price-old", "price--old", "was-price", "price-was", "compare-at-price", "price--compare",
	}
	raisedClasses = []string{"sup", "superscript", "align-super", "cents", "price-cents", "price__cents", "a-price-fraction"}
)

// lookOf returns the look that an element's style, classes or the page's rules give it.
// A figure that a class hides, such as the other price of a switch, counts as struck out.
func (s *styleSheet) lookOf(n *html.Node) look {
	found := lookIn(compactStyle(attr(n, "style")))
	if found != lookPlain {
		return found
	}
	for class := range strings.FieldsSeq(attr(n, "class")) {
		switch {
		case slices.Contains(struckClasses, class), s.hides(n, class) && isInline(n) && isFigure(shortText(n)):
			return lookStruck
		case slices.Contains(raisedClasses, class):
			return lookRaised
		}
	}
	isOldPrice := strings.Contains(attr(n, "class"), "price") && isNamed(n, "old", "was", "original") && isFigure(shortText(n))
	if isOldPrice || hasAttr(n, "data-a-strike") {
		return lookStruck
	}
	for _, rule := range s.rules {
		if rule.selector.Match(n) {
			return rule.look
		}
	}
	return lookPlain
}

// hides is true of a class that hides an element on every screen.
func (s *styleSheet) hides(n *html.Node, class string) bool {
	return s.hidden[class] || class == "hidden" && !strings.Contains(attr(n, "class"), ":") // as "hidden md:inline" does not
}

// isSmallPrint is true of digits in smaller type, as the cents of a price are.
func isSmallPrint(n *html.Node) bool {
	isSmall := n.DataAtom == atom.Small || smallStyle().MatchString(compactStyle(attr(n, "style"))) ||
		isNamed(n, "small", "sm", "xs", "top", "cent", "cents", "decimal", "decimals", "fraction")
	return isSmall && isNumeral(shortText(n))
}

// setInFont gives the text of an element that is set in a symbol font the characters that it shows.
func setInFont(n *html.Node) {
	_, families, _ := strings.Cut(compactStyle(attr(n, "style")), "font-family:")
	font := cmp.Or(attr(n, "face"), strings.Trim(families[:strings.IndexAny(families+";", ",;")], `"'`))
	if font != "" && n.FirstChild != nil && n.FirstChild.Type == html.TextNode {
		n.FirstChild.Data = inFont(font, n.FirstChild.Data)
	}
}

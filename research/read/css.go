package read

import (
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
)

// A look is a way of setting text that changes what it says.
type look int

const (
	lookPlain look = iota
	lookStruck
	lookRaised
	lookLowered
)

// maxStyleRules bounds the selectors that each element is matched against.
const maxStyleRules = 100

type styleRule struct {
	selector cascadia.Sel
	look     look
}

// lookIn returns the look that CSS declarations give.
func lookIn(declarations string) look {
	switch {
	case strings.Contains(declarations, "line-through"):
		return lookStruck
	case !strings.Contains(declarations, "vertical-align") && !strings.Contains(declarations, "font-size"):
		return lookPlain
	}
	declarations = strings.ReplaceAll(declarations, " ", "")
	switch {
	case strings.Contains(declarations, "vertical-align:super"), isShiftedUp(declarations):
		return lookRaised
	case strings.Contains(declarations, "vertical-align:sub"):
		return lookLowered
	}
	return lookPlain
}

var upwardShift = lazyRegexp(`[{;]top:-0?\.[3-7]\d*em`)

// isShiftedUp is true of smaller type that is moved up by about half a line.
func isShiftedUp(declarations string) bool {
	return strings.Contains(declarations, "position:relative") && upwardShift().MatchString(";"+declarations)
}

// appendStyleRules adds the rules of a style sheet that give a look.
func appendStyleRules(rules []styleRule, css string) []styleRule {
	for rule := range strings.SplitSeq(css, "}") {
		open := strings.LastIndexByte(rule, '{')
		if open < 0 || lookIn(rule[open:]) == lookPlain {
			continue
		}
		selectors := rule[strings.LastIndexAny(rule[:open], "{;")+1 : open]
		for text := range strings.SplitSeq(selectors, ",") {
			// Long selectors and those that search among siblings or children cost too much to match.
			if len(rules) == maxStyleRules || len(strings.Fields(text)) > 3 || strings.ContainsAny(text, ":~") {
				continue
			}
			if selector, err := cascadia.Parse(text); err == nil {
				rules = append(rules, styleRule{selector, lookIn(rule[open:])})
			}
		}
	}
	return rules
}

// Linked style sheets are not fetched, so the class names that shops and CSS frameworks share stand in for them.
var (
	struckClasses = []string{
		"line-through", "text-decoration-line-through", "strike", "strikethrough", "strike-through", "strikeout",
		"text-strike", "a-text-strike", "old-price", "price-old", "price--old", "was-price", "price-was", "compare-at-price",
	}
	raisedClasses = []string{"sup", "superscript", "align-super", "cents", "price-cents", "price__cents", "a-price-fraction"}
)

// lookOf returns the look that an element's style, classes or the page's rules give it.
func lookOf(n *html.Node, rules []styleRule) look {
	found := lookIn(attr(n, "style"))
	if found != lookPlain {
		return found
	}
	for class := range strings.FieldsSeq(attr(n, "class")) {
		if slices.Contains(struckClasses, class) {
			return lookStruck
		}
		if slices.Contains(raisedClasses, class) {
			return lookRaised
		}
	}
	for _, rule := range rules {
		if rule.selector.Match(n) {
			return rule.look
		}
	}
	return lookPlain
}

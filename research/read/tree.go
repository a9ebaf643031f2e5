package read

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// HTML and the XML of office files are both held as trees of html.Node.

// elements returns the children of n that are elements. n may be nil.
func elements(n *html.Node) []*html.Node {
	if n == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Collect(n.ChildNodes()), func(c *html.Node) bool { return c.Type != html.ElementNode })
}

// child follows a path of element names down from n. It returns nil if a step is missing, or n is nil.
func child(n *html.Node, path ...string) *html.Node {
	for _, name := range path {
		if n == nil {
			return nil
		}
		n = n.FirstChild
		for n != nil && (n.Type != html.ElementNode || n.Data != name) {
			n = n.NextSibling
		}
	}
	return n
}

// attrAt returns an attribute of the element at a path below n, or "".
func attrAt(n *html.Node, key string, path ...string) string {
	n = child(n, path...)
	if n == nil {
		return ""
	}
	return attr(n, key)
}

// textAt returns the text of the element at a path below n, or "".
func textAt(n *html.Node, path ...string) string {
	n = child(n, path...)
	if n == nil {
		return ""
	}
	return rawText(n)
}

// findAll returns the elements below n that have a name. n may be nil.
func findAll(n *html.Node, name string) (found []*html.Node) {
	if n == nil {
		return nil
	}
	for d := range n.Descendants() {
		if d.Type == html.ElementNode && d.Data == name {
			found = append(found, d)
		}
	}
	return found
}

func newText(text string) *html.Node { return &html.Node{Type: html.TextNode, Data: text} }

func newElement(tag atom.Atom, children ...*html.Node) *html.Node {
	n := &html.Node{Type: html.ElementNode, DataAtom: tag, Data: tag.String()}
	for _, c := range children {
		n.AppendChild(c)
	}
	return n
}

// replace puts another node in the place of n.
func replace(n, other *html.Node) {
	n.Parent.InsertBefore(other, n)
	n.Parent.RemoveChild(n)
}

// headingLevel is 0 for any element but a heading.
func headingLevel(n *html.Node) int {
	return 1 + slices.Index([]atom.Atom{atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6}, n.DataAtom)
}

func attr(n *html.Node, key string) string {
	for _, a := range n.Attr {
		if a.Key == key {
			return a.Val
		}
	}
	return ""
}

func hasAttr(n *html.Node, key string) bool {
	return slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == key })
}

// rawText returns the text within n as it is written.
func rawText(n *html.Node) string {
	var text strings.Builder
	for d := range n.Descendants() {
		if d.Type == html.TextNode {
			text.WriteString(d.Data)
		} else if d.DataAtom == atom.Br {
			text.WriteByte('\n')
		}
	}
	return text.String()
}

// hasText reports whether n holds at least size bytes of text, and stops looking once it knows.
func hasText(n *html.Node, size int) bool {
	for d := range n.Descendants() {
		if d.Type == html.TextNode {
			size -= len(strings.TrimSpace(d.Data))
			if size <= 0 {
				return true
			}
		}
	}
	return false
}

// shortText returns the text of an element that is small enough to be a label, or "". n may be nil.
func shortText(n *html.Node) string {
	const maxBytes, maxNodes = 300, 100
	if n == nil {
		return ""
	}
	size := 0
	nodes := 0
	for d := range n.Descendants() {
		nodes++
		if d.Type == html.TextNode {
			size += len(strings.TrimSpace(d.Data))
		}
		if size >= maxBytes || nodes > maxNodes {
			return ""
		}
	}
	return rawText(n)
}

func firstElement(parent *html.Node) *html.Node { return elementFrom(parent.FirstChild) }

func nextElement(n *html.Node) *html.Node { return elementFrom(n.NextSibling) }

func elementFrom(n *html.Node) *html.Node {
	for n != nil && n.Type != html.ElementNode {
		n = n.NextSibling
	}
	return n
}

func previousElement(n *html.Node) *html.Node {
	n = n.PrevSibling
	for n != nil && n.Type != html.ElementNode {
		n = n.PrevSibling
	}
	return n
}

func isCell(n *html.Node) bool { return n.DataAtom == atom.Td || n.DataAtom == atom.Th }

func isInline(n *html.Node) bool {
	return slices.Contains([]atom.Atom{atom.Span, atom.Small, atom.Font, atom.I, atom.Em, atom.B, atom.Strong, atom.A, atom.Ins}, n.DataAtom)
}

func rename(n *html.Node, tag atom.Atom) {
	n.DataAtom = tag
	n.Data = tag.String()
}

func removeAttrs(n *html.Node, keys ...string) {
	n.Attr = slices.DeleteFunc(n.Attr, func(a html.Attribute) bool { return slices.Contains(keys, a.Key) })
}

// wrapChildren moves what is within n into wrapper, which it returns.
func wrapChildren(n, wrapper *html.Node) *html.Node {
	for n.FirstChild != nil {
		moved := n.FirstChild
		n.RemoveChild(moved)
		wrapper.AppendChild(moved)
	}
	return wrapper
}

// isNamed is true if one of some words is in an element's classes or microdata, as "caption" is in imageCaption.
func isNamed(n *html.Node, words ...string) bool {
	for name := range strings.FieldsSeq(attr(n, "class") + " " + attr(n, "itemprop")) {
		isSubject := strings.HasPrefix(name, "tag-") || strings.HasPrefix(name, "category-") // of a blog post
		if !isSubject && hasWord(name, words...) {
			return true
		}
	}
	return false
}

// hasWord is true if a name such as "tab-list" or "tabList" has one of some words.
func hasWord(name string, words ...string) bool {
	start := 0
	for i := range len(name) + 1 {
		isLetter := i < len(name) && 'a' <= name[i]|0x20 && name[i]|0x20 <= 'z'
		if isLetter && (i == 0 || name[i] >= 'a' || name[i-1] < 'a') {
			continue
		}
		if slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(word, name[start:i]) }) {
			return true
		}
		start = i
		if !isLetter {
			start++
		}
	}
	return false
}

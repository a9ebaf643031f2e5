package read

import (
	"slices"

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

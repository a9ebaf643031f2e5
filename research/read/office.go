package read

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/samber/lo"
	"golang.org/x/net/html"

	"dossier/research/evidence"
)

const (
	// maxUnzippedBytes bounds the XML that is read from an office file. Word writes about 50 KB for a page.
	maxUnzippedBytes = 256 << 20
	// maxXMLNodes bounds the tree of one paragraph, row, slide or list of styles, to about 80 MB.
	maxXMLNodes = 400_000
	maxXMLDepth = 200
)

const (
	errLocked   reason = "it is protected by a password; save a copy without one"
	errUnzipped reason = "it unpacks to more than 256 MB; split it into smaller files"
)

// An officeFile is the archive of XML parts that Word, Excel and PowerPoint save.
// It keeps the first error, and reads nothing after that.
type officeFile struct {
	archive  *zip.Reader
	unzipped int64
	err      error
}

func openOffice(data []byte) (*officeFile, error) {
	if bytes.HasPrefix(data, []byte("\xD0\xCF\x11\xE0")) { // the container of both
		return nil, reason("it is protected by a password, or is in an old Office format; save it as a plain .docx, .xlsx or .pptx")
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, errDamaged
	}
	return &officeFile{archive: archive}, nil
}

// document returns blocks with the file's title and date, or the first error.
func (o *officeFile) document(blocks []evidence.Block) (evidence.Document, error) {
	core := o.tree("docProps/core.xml")
	if o.err != nil {
		why, known := errors.AsType[reason](o.err)
		if !known {
			why = errDamaged
		}
		return evidence.Document{}, why
	}
	source := evidence.Source{Title: squeeze(textAt(core, "title")), Date: dateIn(textAt(core, "modified"))}
	// These two libraries leave the date of their empty template in every file that they make.
	if strings.HasPrefix(source.Date, "2013") && strings.Contains(textAt(core, "description"), "python-") {
		source.Date = ""
	}
	return evidence.Document{Source: source, Blocks: blocks}, nil
}

// stream calls visit with each start and end of an element in a part. A missing part is empty.
// visit may take the rest of an element from the decoder.
func (o *officeFile) stream(name string, visit func(*xml.Decoder, xml.Token) error) {
	if o.err != nil {
		return
	}
	part, err := o.archive.Open(name)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrInvalid) {
		return
	} else if err != nil {
		o.err = err
		return
	}
	defer part.Close()
	// The archive reader fails on a part that is longer than it declares.
	info, err := part.Stat()
	if err != nil || info.Size() < 0 || info.Size() > maxUnzippedBytes-o.unzipped {
		o.err = errUnzipped
		return
	}
	o.unzipped += info.Size()
	decoder := xml.NewDecoder(part)
	for err == nil && o.err == nil {
		var token xml.Token
		token, err = decoder.Token()
		if err == nil {
			err = visit(decoder, token)
		}
	}
	if o.err == nil && !errors.Is(err, io.EOF) {
		o.err = err
	}
}

// each calls visit with the tree of every outermost element of a part that has one of some names, or with the root if none is given.
func (o *officeFile) each(name string, visit func(*html.Node) error, wanted ...string) {
	o.stream(name, func(d *xml.Decoder, token xml.Token) error {
		start, isStart := token.(xml.StartElement)
		if !isStart || wanted != nil && !slices.Contains(wanted, start.Name.Local) {
			return nil
		}
		n, err := treeFrom(d, start)
		if err != nil {
			return err
		}
		return visit(n)
	})
}

// tree returns the root of a small part, or nil.
func (o *officeFile) tree(name string) (root *html.Node) {
	o.each(name, func(n *html.Node) error {
		root = n
		return nil
	})
	return root
}

// A link leads from one part to another.
type link struct{ kind, target string }

// links returns the parts that a part refers to, by id.
func (o *officeFile) links(name string) map[string]link {
	dir, base := path.Split(name)
	links := map[string]link{}
	for _, n := range elements(o.tree(dir + "_rels/" + base + ".rels")) {
		target, absolute := strings.CutPrefix(attr(n, "Target"), "/")
		if !absolute {
			target = path.Join(dir, target)
		}
		links[attr(n, "Id")] = link{path.Base(attr(n, "Type")), target}
	}
	return links
}

// treeFrom reads the element that start opens. Names lose their prefixes, except that a link's id is "r:id".
func treeFrom(d *xml.Decoder, start xml.StartElement) (*html.Node, error) {
	root := xmlElement(start)
	open := root
	depth := 1
	for nodes := 0; depth > 0; {
		if nodes > maxXMLNodes || depth > maxXMLDepth {
			return nil, errNested
		}
		token, err := d.Token()
		if err != nil {
			return nil, errDamaged
		}
		switch t := token.(type) {
		case xml.StartElement:
			open.AppendChild(xmlElement(t))
			open = open.LastChild
			depth++
			nodes++
		case xml.EndElement:
			open = open.Parent
			depth--
		case xml.CharData:
			open.AppendChild(newText(string(t)))
			nodes++
		}
	}
	return root, nil
}

func xmlElement(start xml.StartElement) *html.Node {
	n := &html.Node{Type: html.ElementNode, Data: start.Name.Local, Attr: make([]html.Attribute, len(start.Attr))}
	for i, a := range start.Attr {
		n.Attr[i] = html.Attribute{Key: a.Name.Local, Val: a.Value}
		if a.Name.Local == "id" && strings.HasSuffix(a.Name.Space, "/relationships") {
			n.Attr[i].Key = "r:id"
		}
	}
	return n
}

// isOn is true of a switch that is present and not turned off.
func isOn(n *html.Node) bool { return n != nil && (!hasAttr(n, "val") || isTrue(attr(n, "val"))) }

func isTrue(value string) bool { return value == "1" || value == "true" || value == "on" }

// A runStyle is how a run of text is set, as far as that changes what it says.
type runStyle struct {
	dropped bool   // hidden or struck out
	script  string // raise, lower, shrink or ""
	font    string
}

// apply returns the text with the marks that plain resolves.
func (s runStyle) apply(text string) string {
	// A symbol's code that is left has no known font, and so no known meaning.
	text = strings.Map(func(r rune) rune { return lo.Ternary(isSymbolCode(r), unicode.ReplacementChar, r) }, inFont(s.font, text))
	switch {
	case s.dropped:
		return gap
	case s.script != "" && text != "":
		return s.script + text + endScript
	}
	return text
}

// scripts has the marks for the values of vertAlign, in Word and in Excel.
var scripts = map[string]string{"superscript": raise, "subscript": lower}

// pictureLabel returns what stands for a picture in a cell, given its properties. Some programs describe one by its file's name.
func pictureLabel(properties *html.Node) string {
	label := squeeze(cmp.Or(attrAt(properties, "descr"), attrAt(properties, "title")))
	if slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".svg"}, path.Ext(label)) {
		label = strings.TrimSpace(markNamed(label))
	}
	return cmp.Or(clip(label), unknownIcon)
}

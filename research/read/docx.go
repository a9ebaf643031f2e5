package read

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"strconv"
	"strings"

	"dossier/research/evidence"
)

// maxUnzippedBytes bounds one part of a DOCX file. Word writes about 50 KB of XML for a page.
const maxUnzippedBytes = 128 << 20

const errLocked reason = "it is protected by a password; save a copy without one"

// A wordValue is an element whose meaning is its val attribute.
type wordValue struct {
	Val string `xml:"val,attr"`
}

// wordFormat is the formatting of a paragraph or a style, as far as it shows structure.
type wordFormat struct {
	Style   wordValue  `xml:"pStyle"`
	Outline *wordValue `xml:"outlineLvl"`
	List    wordValue  `xml:"numPr>numId"`
}

type wordStyle struct {
	ID     string     `xml:"styleId,attr"`
	Name   wordValue  `xml:"name"`
	Format wordFormat `xml:"pPr"`
}

func readDOCX(data []byte) (doc evidence.Document, err error) {
	if bytes.HasPrefix(data, []byte("\xD0\xCF\x11\xE0")) { // the container of both
		return doc, reason("it is protected by a password, or is an old .doc file; save it as a plain .docx")
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return doc, errDamaged
	}
	var styles struct {
		All []wordStyle `xml:"style"`
	}
	var core struct {
		Title    string `xml:"title"`
		Modified string `xml:"modified"`
	}
	// The text can be read without these two.
	_ = readPart(archive, "word/styles.xml", func(d *xml.Decoder) error { return d.Decode(&styles) })
	_ = readPart(archive, "docProps/core.xml", func(d *xml.Decoder) error { return d.Decode(&core) })
	body := wordBody{styles: map[string]wordStyle{}}
	for _, style := range styles.All {
		body.styles[style.ID] = style
	}
	mains, _ := fs.Glob(archive, "word/document*.xml") // Word for the web writes document2.xml
	if len(mains) == 0 {
		return doc, errDamaged
	}
	for _, name := range []string{mains[0], "word/footnotes.xml", "word/endnotes.xml"} {
		if err := readPart(archive, name, body.read); err != nil && !errors.Is(err, fs.ErrNotExist) {
			why, _ := errors.AsType[reason](err)
			return doc, cmp.Or(why, errDamaged)
		}
	}
	doc.Source = evidence.Source{Title: cmp.Or(body.title, squeeze(core.Title)), Date: dateIn(core.Modified)}
	doc.Blocks = body.blocks
	return doc, nil
}

func readPart(archive *zip.Reader, name string, read func(*xml.Decoder) error) error {
	part, err := archive.Open(name)
	if err != nil {
		return err
	}
	defer part.Close()
	// The archive reader fails on a part that is longer than it declares.
	if info, err := part.Stat(); err != nil || info.Size() < 0 || info.Size() > maxUnzippedBytes {
		return reason("it unpacks to more than 128 MB; split it into smaller files")
	}
	return read(xml.NewDecoder(part))
}

// A wordBody gathers the blocks of a document.
type wordBody struct {
	styles map[string]wordStyle
	blocks []evidence.Block
	title  string

	text   strings.Builder // of the paragraph, or in a table of the cell
	format wordFormat
	hidden bool // the run is
	tables int  // how many are open; an inner one is read as its cell's text
	rows   int
	cells  []string
	span   int
}

func (w *wordBody) read(d *xml.Decoder) error {
	for {
		token, err := d.Token()
		switch t := token.(type) {
		case xml.StartElement:
			err = w.start(d, t)
		case xml.EndElement:
			w.end(t.Name.Local)
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (w *wordBody) start(d *xml.Decoder, e xml.StartElement) (err error) {
	var value wordValue
	switch e.Name.Local {
	case "del", "moveFrom", "rt", "Fallback", "rPrChange": // removed text, ruby readings, and second copies
		return d.Skip()
	case "pPr":
		return d.DecodeElement(&w.format, &e)
	case "r":
		w.hidden = false
	case "vanish", "strike", "dstrike":
		err = d.DecodeElement(&value, &e)
		w.hidden = w.hidden || value.Val != "0" && value.Val != "false"
	case "vertAlign":
		err = d.DecodeElement(&value, &e)
		if last := lastRune(w.text.String()); value.Val == "superscript" && '0' <= last && last <= '9' {
			w.text.WriteByte(raised)
		}
	case "t":
		var text string
		if err = d.DecodeElement(&text, &e); !w.hidden {
			w.text.WriteString(text)
		}
	case "tab":
		w.text.WriteByte(' ')
	case "br", "cr", "txbxContent":
		w.text.WriteByte('\n')
	case "noBreakHyphen":
		w.text.WriteByte('-')
	case "tbl":
		if w.tables++; w.tables == 1 {
			w.rows = 0
		}
	case "gridSpan":
		if err = d.DecodeElement(&value, &e); w.tables == 1 {
			w.span, _ = strconv.Atoi(value.Val)
		}
	}
	return err
}

// raised marks a superscript after a digit until the text that follows is known. XML cannot hold it.
const raised = '\x01'

var exponent = lazyRegexp(`\x01([-−\d])`)

// take returns the text gathered so far, and starts anew.
func (w *wordBody) take() string {
	defer w.text.Reset()
	return squeeze(exponent().ReplaceAllString(w.text.String(), "^$1"))
}

func (w *wordBody) end(name string) {
	switch {
	case name == "tbl":
		w.tables--
	case name == "p" && w.tables == 0:
		w.paragraph(w.take())
		w.format = wordFormat{}
	case name == "p":
		w.text.WriteByte(' ')
		w.format = wordFormat{}
	case name == "tc" && w.tables == 1:
		w.cells = append(append(w.cells, w.take()), make([]string, min(max(w.span, 1), maxSpan)-1)...)
		w.span = 0
	case name == "tr" && w.tables == 1:
		w.blocks = add(w.blocks, rowBlock(w.cells, w.rows == 0))
		w.cells = nil
		w.rows++
	}
}

func (w *wordBody) paragraph(text string) {
	style := w.styles[w.format.Style.Val]
	// A style's ID is in the author's language, but the names of the built-in ones are English.
	name := strings.ToLower(cmp.Or(style.Name.Val, w.format.Style.Val))
	level, _ := strconv.Atoi(strings.TrimSpace(strings.TrimPrefix(name, "heading")))
	if !strings.HasPrefix(name, "heading") {
		level = 0
	}
	if outline := cmp.Or(w.format.Outline, style.Format.Outline); outline != nil {
		depth, _ := strconv.Atoi(outline.Val)
		level = (depth + 1) % 10 // 9 is body text
	}
	b := evidence.Block{Text: text}
	switch list := cmp.Or(w.format.List.Val, style.Format.List.Val); {
	case strings.HasPrefix(name, "toc"):
		return
	case name == "title":
		w.title = cmp.Or(w.title, text)
		b.Kind, b.Level = evidence.Heading, 1
	case level > 0:
		b.Kind, b.Level = evidence.Heading, min(level, 6)
	case list != "" && list != "0":
		b.Kind = evidence.Item
	}
	w.blocks = add(w.blocks, b)
}

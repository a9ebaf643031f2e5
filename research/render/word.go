package render

import (
	"archive/zip"
	"embed"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
	"sync"
	"text/template"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/cite"
	"dossier/research/phrase"
)

//go:embed word.xml
var wordFiles embed.FS

// wordParts are the files in a Word document. word.xml has a template for each.
var wordParts = []string{
	"[Content_Types].xml", "_rels/.rels", "docProps/core.xml",
	"word/document.xml", "word/styles.xml", "word/numbering.xml", "word/settings.xml", "word/footer.xml",
	"word/_rels/document.xml.rels",
}

var wordTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("word").Funcs(template.FuncMap{
		"x": escapeXML, "spans": check.Spans, "sourceTitle": cite.SourceTitle, "origin": cite.Origin, "tip": tip,
		"lines": func(text string) []string { return strings.Split(text, "\n") },
		// Each document replaces these.
		"link": new(wordDocument).link, "list": new(wordDocument).list, "widths": new(wordDocument).widths,
	}).ParseFS(wordFiles, "word.xml"))
})

// A wordDocument is the same page as the HTML file's, with what Word wants listed apart from the text.
type wordDocument struct {
	page
	// Width and Height are the paper's, in twentieths of a point.
	Width, Height int
	// Links and Lists are filled in while the text is written: the addresses, and the first number of each numbered list.
	Links []string
	Lists []int
}

// Word renders any kind of run as a Word document, with real headings, lists and tables. Each citation links to
// its source at the quote, or to the source list if that has no address, and shows the quote when it is pointed at.
func Word(run research.Run) ([]byte, error) {
	const a4Short, a4Long, mostUprightColumns = 11906, 16838, 5
	doc := &wordDocument{page: pageOf(run), Width: a4Short, Height: a4Long}
	doc.Footer = provenance(run)
	if slices.ContainsFunc(resultOf(run).tables(), func(t table) bool { return len(t.columns) > mostUprightColumns }) {
		doc.Width = a4Long
		doc.Height = a4Short
	}
	templates, err := wordTemplate().Clone()
	if err != nil {
		return nil, fmt.Errorf("render Word: %w", err)
	}
	templates.Funcs(template.FuncMap{"link": doc.link, "list": doc.list, "widths": doc.widths})
	return archive(func(w *zip.Writer) error {
		for _, name := range wordParts {
			part, err := w.Create(name)
			if err != nil {
				return err
			}
			if err := templates.ExecuteTemplate(part, name, doc); err != nil {
				return err
			}
		}
		return nil
	})
}

// link notes an address, and returns its index.
func (d *wordDocument) link(address string) int {
	d.Links = append(d.Links, address)
	return len(d.Links) - 1
}

// list notes a numbered list, and returns its index.
func (d *wordDocument) list(start int) int {
	d.Lists = append(d.Lists, start)
	return len(d.Lists) - 1
}

// widths shares the page among a table's columns by the length of their text, so that "Yes" does not get as much as a sentence.
func (d *wordDocument) widths(table []pageBlock) []int {
	const margins, narrowest, widest = 2 * 1134, 20, 40 // the last two in characters
	lengths := slices.Repeat([]int{narrowest}, len(table[0].Columns))
	for _, row := range table[1:] {
		for i, text := range lo.Take(append([]string{row.Title}, check.Texts(row.Claims)...), len(lengths)) {
			lengths[i] = max(lengths[i], min(columnsOf(text), widest))
		}
	}
	return each(lengths, func(length int) int { return (d.Width - margins) * length / lo.Sum(lengths) })
}

// tip cuts a quote to the length that Word shows.
func tip(text string) string { return lo.Ellipsis(phrase.OneLine(text), 250) }

func escapeXML(text string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(text)) // a Builder takes every write
	return out.String()
}

package read

import (
	"bytes"
	"cmp"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	render "github.com/yuin/goldmark/v2/renderer/html"

	"dossier/research/evidence"
)

var (
	markdownParser = sync.OnceValue(func() parser.Parser {
		// The simple rule for delimiters is the one that gets **「重要」**です right.
		return parser.New(parser.WithParseDelimiterFunc(parser.ParseDelimiterSimple),
			parser.WithExtensions(extension.NewTableParser(), extension.NewStrikethroughParser(), extension.NewFootnoteParser()))
	})
	markdownRenderer = sync.OnceValue(func() render.Renderer {
		// The HTML is only read back, never shown, so the file's own may pass.
		return render.New(render.WithUnsafe(), render.WithExtensions(extension.NewTableHTMLRenderer(),
			extension.NewStrikethroughHTMLRenderer(), extension.NewFootnoteHTMLRenderer(extension.WithBacklinkHTML(" "))))
	})
	frontMatter = lazyRegexp(`\A\s*(?:---|\+\+\+)[ \t]*\n([\w-]+ ?[:=](?s:.*?))\n(?:---|\+\+\+|\.\.\.)[ \t]*(?:\n|\z)`)
	frontField  = lazyRegexp(`(?im)^(title|date) *[:=](.*)$`)
)

// readMarkdown reads a Markdown file by way of HTML, so that the two come out alike.
func readMarkdown(text string) (doc evidence.Document, err error) {
	if m := frontMatter().FindStringSubmatch(text); m != nil {
		text = text[len(m[0]):]
		for _, field := range frontField().FindAllStringSubmatch(m[1], -1) {
			if value := strings.Trim(squeeze(field[2]), `"'“”`); strings.EqualFold(field[1], "title") {
				doc.Source.Title = value
			} else {
				doc.Source.Date = cmp.Or(doc.Source.Date, dateIn(value))
			}
		}
	}
	if costlyMarkdown(text) {
		doc.Blocks = lineBlocks(text, true)
		return doc, nil
	}
	// Japanese keyboards put a full-width space after # and -, where Markdown wants a plain one.
	source := []byte(strings.NewReplacer("\u3000", " ", "\u00A0", " ").Replace(text))
	var page bytes.Buffer
	if err := markdownRenderer().Render(&page, source, markdownParser().Parse(source)); err != nil {
		return doc, errDamaged
	}
	root, err := parseHTML(page.String())
	if err != nil {
		return doc, err
	}
	prune(root, isClutter)
	doc.Blocks = blocksOf(root)
	return doc, nil
}

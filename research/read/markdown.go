package read

import (
	"bytes"
	"cmp"
	"strings"
	"sync"
	"unicode"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	extast "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"
	render "github.com/yuin/goldmark/v2/renderer/html"
	mdtext "github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"

	"dossier/research/evidence"
)

// markdownPart is the size in bytes from which a file is parsed in parts, since its tree takes a hundred times as much.
const markdownPart = 256 << 10

var (
	markdownParser = sync.OnceValue(func() parser.Parser {
		return parser.New(parser.WithParseDelimiterFunc(parseEmphasis),
			parser.WithInlineParsers(util.Prioritized[parser.InlineParser](strikeParser{}, 500)),
			parser.WithExtensions(extension.NewTableParser(), extension.NewFootnoteParser()))
	})
	markdownRenderer = sync.OnceValue(func() render.Renderer {
		// The HTML is only read back, never shown, so the file's own may pass.
		return render.New(render.WithUnsafe(), render.WithExtensions(extension.NewTableHTMLRenderer(),
			extension.NewStrikethroughHTMLRenderer(), extension.NewFootnoteHTMLRenderer(extension.WithBacklinkHTML(" "))))
	})
	frontMatter = lazyRegexp(`\A\s*(?:---|\+\+\+)[ \t]*\n([\w-]+ ?[:=](?s:.*?))\n(?:---|\+\+\+|\.\.\.)[ \t]*(?:\n|\z)`)
	frontField  = lazyRegexp(`(?im)^(title|date) *[:=](.*)$`)
	// drawnTable matches a table in a frame, which is kept as a listing so that its lines are not run together.
	drawnTable     = lazyRegexp(`\n\n(\+-[-+:]*\+\n(?:[+|].*\n)+)`)
	linkDefinition = lazyRegexp(`^\[[^\]^]+\]: *\S+`)
)

// parseEmphasis reads a run of * or _. Between two digits it is arithmetic, as in 2*3*4.
func parseEmphasis(block mdtext.Reader, minimum int, processor parser.DelimiterProcessor, pc parser.Context) ast.Node {
	line, _ := block.PeekLine()
	after := bytes.TrimLeft(line[:min(len(line), 8)], "*_")
	if unicode.IsDigit(block.PrecedingCharacter()) && unicode.IsDigit(firstRune(string(after))) {
		return nil
	}
	// The simple rule for delimiters is the one that gets **「重要」**です right.
	return parser.ParseDelimiterSimple(block, minimum, processor, pc)
}

// A strikeParser reads ~~struck-out~~ text. The library's own also takes a single tilde, which people write for ranges.
type strikeParser struct{}

func (strikeParser) Trigger() []byte         { return []byte{'~'} }
func (strikeParser) IsDelimiter(b byte) bool { return b == '~' }
func (strikeParser) CanOpenCloser(opener, closer *parser.Delimiter) bool {
	return opener.Char == closer.Char
}
func (strikeParser) OnMatch(int) ast.Node { return extast.NewStrikethrough() }

// strikeIsOpen is the key under which the parser notes that it is within struck-out text.
var strikeIsOpen = parser.NewContextKey()

func (p strikeParser) Parse(_ ast.Node, block mdtext.Reader, pc parser.Context) ast.Node {
	line, _ := block.PeekLine()
	isOpen := pc.LastDelimiter() != nil && pc.Get(strikeIsOpen) == true
	isRange := unicode.IsDigit(block.PrecedingCharacter()) && len(line) > 2 && unicode.IsDigit(rune(line[2]))
	if isRange && !isOpen || !bytes.HasPrefix(line, []byte("~~")) {
		return nil
	}
	pc.Set(strikeIsOpen, !isOpen)
	return parser.ParseDelimiterSimple(block, 2, p, pc)
}

// readMarkdown reads a Markdown file by way of HTML, so that the two come out alike.
func readMarkdown(text string) (doc evidence.Document, err error) {
	head := frontMatter().FindStringSubmatch(text)
	if head != nil {
		text = text[len(head[0]):]
		for _, field := range frontField().FindAllStringSubmatch(head[1], -1) {
			value := strings.Trim(squeeze(field[2]), `"'“”`)
			if strings.EqualFold(field[1], "title") {
				doc.Source.Title = value
			} else {
				doc.Source.Date = cmp.Or(doc.Source.Date, dateIn(value))
			}
		}
	}
	parts, links := markdownParts(withoutEmbeddedData(text))
	for _, part := range parts {
		if strings.Count(part, "\n") > maxRows {
			return doc, errRows
		}
		if costlyMarkdown(part) {
			doc.Blocks = append(doc.Blocks, lineBlocks(part, true)...)
			continue
		}
		blocks, err := markdownBlocks(links + part)
		if err != nil {
			return doc, err
		}
		doc.Blocks = append(doc.Blocks, blocks...)
		if len(doc.Blocks) > maxRows {
			return doc, errTooMuchText
		}
	}
	return doc, nil
}

func markdownBlocks(text string) ([]evidence.Block, error) {
	// Japanese keyboards put a full-width space after # and -, where Markdown wants a plain one.
	text = strings.NewReplacer("\u3000", " ", "\u00A0", " ").Replace(text)
	if strings.Contains(text, "\n+-") {
		text = drawnTable().ReplaceAllString(text, "\n\n~~~~\n$1~~~~\n")
	}
	source := []byte(withTabsAsTags(text))
	var page bytes.Buffer
	if err := markdownRenderer().Render(&page, source, markdownParser().Parse(source)); err != nil {
		return nil, errDamaged
	}
	return fragmentBlocks(page.String())
}

// fragmentBlocks reads HTML that is all content, with no site around it.
func fragmentBlocks(markup string) ([]evidence.Block, error) {
	root, err := parseHTML(markup)
	if err != nil {
		return nil, err
	}
	spellOut(root)
	prune(root, isClutter)
	return blocksOf(root), nil
}

// withoutEmbeddedData drops the bytes of images that are written into the text.
func withoutEmbeddedData(text string) string {
	const marker = ";base64,"
	const shortData = 100 // bytes; this much may be an example
	parts := strings.Split(text, marker)
	for i := 1; i < len(parts); i++ {
		rest := strings.TrimLeft(parts[i], "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=")
		if len(parts[i])-len(rest) > shortData {
			parts[i] = rest
		}
	}
	return strings.Join(parts, marker)
}

// markdownParts cuts a long text at empty lines outside listings and comments.
// It also returns the definitions of links, which any part may use.
func markdownParts(text string) (parts []string, links string) {
	if len(text) <= markdownPart {
		return []string{text}, ""
	}
	var start, at int
	var closer string // what ends the open listing or comment
	afterEmpty := false
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		if closer == "" && afterEmpty && at-start > markdownPart && !unicode.IsSpace(firstRune(line)) && !isListLine(trimmed) {
			parts = append(parts, text[start:at])
			start = at
		}
		switch {
		case closer != "":
			if strings.HasPrefix(trimmed, closer) || closer == "-->" && strings.Contains(line, closer) {
				closer = ""
			}
		case isFence(trimmed):
			closer = trimmed[:len(trimmed)-len(strings.TrimLeft(trimmed, trimmed[:1]))]
		case strings.HasPrefix(trimmed, "<!--") && !strings.Contains(line, "-->"):
			closer = "-->"
		case len(links) < markdownPart/4 && strings.HasPrefix(line, "[") && linkDefinition().MatchString(line):
			links += trimmed + "\n\n"
		}
		afterEmpty = trimmed == ""
		at += len(line)
	}
	return append(parts, text[start:]), links
}

func isListLine(line string) bool {
	_, isItem := cutBullet(line)
	return isItem
}

// isFence is true of a line, without its indentation, that opens a listing.
func isFence(line string) bool {
	opens := strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~")
	return opens && !strings.Contains(strings.TrimLeft(line, line[:1]), line[:3])
}

package read

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"dossier/research/evidence"
)

func provided(lines ...string) evidence.Document {
	return Text(evidence.Source{URL: "https://example.com/"}, strings.Join(lines, "\n"))
}

func TestProviderMarkdownLosesItsMenusAndMarkup(t *testing.T) {
	wantBlocks(t, provided("## Menu", "* [Home](/) | [News](/news)", "[![Logo](/logo.png)](/)", "", "Tides in C#", "=====",
		"A **big** [barrage](https://example.com/a_(b) \"title\") costs 2*3*4 or `a[3](x)`.[[1]](#note)", "- One\\_two",
		"| Site | MW |", "| --- | --- |", "| *Rance* | 240 |", "```sh", "# open", "gate", "```"),
		"heading1: Tides in C#", "A big barrage costs 2*3*4 or a[3](x).", "item: One_two", "row1: Site | MW", "row: Rance | 240", "code: # open\ngate")
}

func TestWikiHeadingsAreReadAndEmptySectionsDropped(t *testing.T) {
	wantBlocks(t, provided("Tides turn.", "", "== History ==", "=== Mills ===", "Mills came first.", "", "== References =="),
		"Tides turn.", "heading2: History", "heading3: Mills", "Mills came first.")
}

func TestPlainLinesStayVerbatimAndLoseTheirNavigation(t *testing.T) {
	wantBlocks(t, provided("3.2. Gates", "Prev", "Up", "Chapter 3. Works", "Home", "Next", "3.2. Gates", "3.2.1. Opening",
		"Gates hold *all* the water.", "3.2.1. Opening", "# open the gate", "3.5 million tonnes", "Home", "That is all.",
		"Prev", "Up", "Next", "3.1. Walls", "Home", "3.3. Locks"),
		"heading2: 3.2. Gates", "Gates hold *all* the water.", "heading3: 3.2.1. Opening", "# open the gate", "3.5 million tonnes", "Home", "That is all.")
	wantBlocks(t, provided("Table of Contents", "3.1. Walls", "3.2. Gates", "The works have two parts."), "The works have two parts.")
}

func TestAProvidersCopyOfAWallHasNoBlocks(t *testing.T) {
	wantBlocks(t, provided("example.com", "Verifying you are human. This may take a few seconds."))
	wantBlocks(t, provided("The disk is not a bottleneck."), "The disk is not a bottleneck.")
	wantBlocks(t, provided(paragraph, "We use cookies."), paragraph, "We use cookies.")
}

func TestNoWordIsLostToWrapping(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(rapid.StringMatching(`[A-Z]?[a-z]{1,10}[,.]?`), 1, 200).Draw(t, "words")
		width := rapid.IntRange(50, 100).Draw(t, "width")
		lines := []string{words[0]}
		for _, word := range words[1:] {
			if last := &lines[len(lines)-1]; len(*last)+1+len(word) <= width {
				*last += " " + word
			} else {
				lines = append(lines, word)
			}
		}
		if blocks := unwrap(lines, nil); len(blocks) != 1 || blocks[0].Text != strings.Join(words, " ") {
			t.Fatalf("%q became %+v", lines, blocks)
		}
	})
}

// FuzzParsers calls the parsers directly, since File would turn a panic into an error.
func FuzzParsers(f *testing.F) {
	for _, seed := range []string{
		"<h1>A</h1><dl><dt>b<dd><table><tr><th>c<th rowspan=3 colspan=2>d<tr><td>1<sup>2</sup></table></dl><li><a href=#a>e</a><br>",
		"<script></script><p>Read: <time>now</time><pre>x</pre>",
		"---\ntitle: a\n---\n# B\n* [c](/d) **e** `f` \\*\n| g |\n|-|\n```\nh",
		"sep=;\na;\"b\n;c", "== A ==\n1.2. 潮\nPrev\nUp\n(1) a-\nb\f3\nc.",
		"<body><p><pPr><outlineLvl val='1'/></pPr><r><t>a</t></r></p><tbl><tr><tc><gridSpan val='2'/><t>b</t></tc></tr></tbl></body>",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		docs := []evidence.Document{Text(evidence.Source{}, input)}
		for _, format := range []format{formatHTML, formatMarkdown, formatText, formatCSV, formatMDX, formatAsciiDoc, formatNotebook, formatCode} {
			doc, _ := parseText(format, []byte(input), "")
			docs = append(docs, doc)
		}
		word, _ := readDOCX(docx(t, map[string]string{"word/document.xml": input}))
		slides, _ := readPPTX(deck(t, input))
		sheet, _ := readXLSX(workbookOf(t, input, ""))
		rulesIn(input)
		for i, doc := range append(docs, word, slides, sheet) {
			for _, b := range doc.Blocks {
				if strings.TrimSpace(b.Text) == "" || !utf8.ValidString(b.Text) || strings.ContainsAny(b.Text, "\x00\x1b\r") ||
					b.Kind != evidence.Code && strings.Contains(b.Text, "\n") || b.Kind == evidence.Heading && b.Level < 1 {
					t.Errorf("parser %d made the block %#v", i, b)
				}
			}
		}
	})
}

func BenchmarkText(b *testing.B) {
	for name, line := range map[string]string{"plain": paragraph + "\n", "markdown": "See **the** [map](https://example.com/map). " + paragraph + "\n\n"} {
		b.Run(name, func(b *testing.B) {
			page := strings.Repeat(line, 100)
			b.SetBytes(int64(len(page)))
			b.ReportAllocs()
			for b.Loop() {
				Text(evidence.Source{}, page)
			}
		})
	}
}

package read

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"dossier/research/evidence"
)

var (
	pdfDay       = lazyRegexp(`^(?:D:)?(\d{4})(\d\d)(\d\d)`)
	pageNumber   = lazyRegexp(`(?i)^[-–— ]*(page )?\d{1,4}( ?(/|of) ?\d{1,4})?[-–— ]*$`)
	contentsLine = lazyRegexp(`(?:[.・·] ?){5,} ?\d+$`)
)

func pdfDate(stamp string) string {
	if m := pdfDay().FindStringSubmatch(stamp); m != nil {
		return dateIn(strings.Join(m[1:], "-"))
	}
	return ""
}

// pageBlocks turns the text of a PDF's pages into blocks that know their page.
func pageBlocks(pages []string, headings map[string]int) (blocks []evidence.Block, err error) {
	lines := make([][]string, len(pages))
	for i, page := range pages {
		for line := range strings.Lines(page) {
			// squeeze also drops the mark that PDFium leaves where it rejoined a hyphenated word.
			if line = squeeze(plainGlyphs(line)); line != "" && !contentsLine().MatchString(line) {
				lines[i] = append(lines[i], line)
			}
		}
	}
	dropMargins(lines)
	letters, unknown := 0, 0
	for i := range lines {
		page := unwrap(lines[i], headings)
		for j := range page {
			page[j].Page = i + 1
			for _, r := range page[j].Text {
				if unicode.IsLetter(r) {
					letters++
				} else if r == unicode.ReplacementChar || unicode.Is(unicode.Co, r) {
					unknown++
				}
			}
		}
		if len(blocks) > 0 && len(page) > 0 {
			page = finishSentence(&blocks[len(blocks)-1], page)
		}
		blocks = append(blocks, page...)
	}
	switch {
	case unknown > letters:
		return nil, errPDFFonts
	case letters < 2*len(pages): // a scanner may leave a stamp or a stray mark
		return nil, errScanned
	}
	return blocks, nil
}

// plainGlyphs replaces ligatures, and the radicals that some fonts give for kanji, with the letters that people type.
func plainGlyphs(line string) string {
	var out strings.Builder
	for _, r := range line {
		if '\uFB00' <= r && r <= '\uFB06' || '\u2F00' <= r && r <= '\u2FD5' {
			out.WriteString(norm.NFKC.String(string(r)))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// dropMargins removes page numbers, and the headers and footers that most pages share.
func dropMargins(pages [][]string) {
	// A running line is the same on each page, but for the page's number at either end.
	pattern := func(line string) string { return strings.Trim(line, "0123456789 ") }
	seen := map[string]int{}
	for _, lines := range pages {
		if len(lines) > 2 {
			seen[pattern(lines[0])]++
			seen[pattern(lines[len(lines)-1])]++
		}
	}
	isMargin := func(line string) bool {
		n := seen[pattern(line)]
		return pageNumber().MatchString(line) || n >= 3 && n*2 > len(pages) && pattern(line) != "" && len(line) < maxWrap
	}
	for i, lines := range pages {
		if len(lines) > 0 && isMargin(lines[0]) {
			lines = lines[1:]
		}
		if len(lines) > 0 && isMargin(lines[len(lines)-1]) {
			lines = lines[:len(lines)-1]
		}
		pages[i] = lines
	}
}

// finishSentence moves the end of a sentence that a page break cut to the block where it began.
func finishSentence(last *evidence.Block, page []evidence.Block) []evidence.Block {
	next := &page[0]
	goesOn := unicode.IsLower(firstRune(next.Text)) || unspaced(firstRune(next.Text)) && unspaced(lastRune(last.Text))
	if !goesOn || last.Page != next.Page-1 || last.Kind == evidence.Heading || next.Kind != evidence.Prose ||
		endsSentence(last.Text) || columns(last.Text) < minWrap {
		return page
	}
	sentences := evidence.Sentences(next.Text)
	if len(sentences) == 0 || !endsSentence(sentences[0]) {
		return page
	}
	last.Text = squeeze(last.Text + "\n" + sentences[0])
	if next.Text = strings.TrimSpace(strings.TrimPrefix(next.Text, sentences[0])); next.Text == "" {
		return slices.Delete(page, 0, 1)
	}
	return page
}

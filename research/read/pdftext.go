package read

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/samber/lo"

	"dossier/research/evidence"
)

var (
	pdfDay       = lazyRegexp(`^(?:D:)?(\d{4})(\d\d)(\d\d)`)
	contentsLine = lazyRegexp(`(?:[.・·] ?){5,} ?\d+$`)
)

func pdfDate(stamp string) string {
	if m := pdfDay().FindStringSubmatch(stamp); m != nil {
		return dateIn(strings.Join(m[1:], "-"))
	}
	return ""
}

// pageBlocks turns a PDF's pages into blocks that know their page.
func pageBlocks(ctx context.Context, pages []pdfPage, headings map[string]int) ([]evidence.Block, error) {
	margins := dropMargins(pages)
	for _, page := range pages {
		margins = append(margins, squeeze(page.slanted))
	}
	if len(pages) == 1 { // It has no running lines, but may have a header or a footer all the same.
		for _, edge := range []edgeLine{edgeOf(pages[0], -1), edgeOf(pages[0], 1)} {
			if !edge.heads && !endsSentence(edge.text) {
				margins = append(margins, edge.text)
			}
		}
	}
	blocks := commonNotices(margins, len(pages))
	arranger := layout{headings: headings}
	var header []evidence.Block // of the last table
	letters := 0
	unknown := 0
	for i, source := range pages {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		source.fragments = withoutContents(source.fragments)
		page := withoutLoneIcons(arranger.page(source))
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
		notes := takeFootnotes(&blocks)
		if len(blocks) > 0 && len(page) > 0 && blocks[len(blocks)-1].Kind == evidence.Row {
			page = continueTable(header, page)
			rows := slices.IndexFunc(append(page, evidence.Block{}), func(b evidence.Block) bool { return b.Kind != evidence.Row })
			page = slices.Insert(page, rows, notes...)
		} else {
			if len(blocks) > 0 && len(page) > 0 {
				page = finishSentence(&blocks[len(blocks)-1], page)
			}
			blocks = append(blocks, notes...)
		}
		for j, b := range page {
			if b.Kind == evidence.Row && b.Level == evidence.FirstRow || isHeaderRow(b) && (j == 0 || !isHeaderRow(page[j-1])) {
				header = nil
			}
			if isHeaderRow(b) {
				header = append(header, b)
			}
		}
		blocks = append(blocks, page...)
	}
	switch {
	case unknown > letters:
		return nil, errPDFFonts
	case letters < 2*len(pages): // A scanner may leave a stamp or a stray mark.
		return nil, errScanned
	}
	return blocks, nil
}

// takeFootnotes removes the notes at the end of blocks, which would part a table or a sentence from its rest on the next page.
func takeFootnotes(blocks *[]evidence.Block) []evidence.Block {
	const maxNotes = 10
	all := *blocks
	end := len(all)
	for end > max(0, len(all)-maxNotes) && all[end-1].Kind == evidence.Prose && noteStart().MatchString(all[end-1].Text) {
		end--
	}
	*blocks = all[:end]
	return slices.Clone(all[end:])
}

func isHeaderRow(b evidence.Block) bool {
	return b.Kind == evidence.Row && b.Level == evidence.HeaderRow
}

// continueTable joins the rows at the top of a page to the table that ended the page before, which has the given header.
func continueTable(header, page []evidence.Block) []evidence.Block {
	if len(header) == 0 || page[0].Kind != evidence.Row {
		return page
	}
	sameText := func(a, b evidence.Block) bool { return a.Text == b.Text }
	if len(page) > len(header) && slices.EqualFunc(header, page[:len(header)], sameText) {
		return page[len(header):]
	}
	// A row of words above figures is a new table's header. Any other row was only taken for one.
	hasFigures := func(b evidence.Block) bool {
		return slices.ContainsFunc(cellsOf(strings.Split(b.Text, " | ")), cell.isFigure)
	}
	isNew := len(page) > 1 && !hasFigures(page[0]) && hasFigures(page[1])
	if !isNew && strings.Count(page[0].Text, "|") == strings.Count(header[len(header)-1].Text, "|") {
		page[0].Level = evidence.BodyRow
	}
	return page
}

// withoutContents drops the lines of a table of contents or an index, which lead to a page's number with dots.
// A few such lines are more likely a list of prices.
func withoutContents(fragments band) band {
	const minEntries = 3
	entries, others := lo.FilterReject(fragments.lines(), func(line band, _ int) bool {
		text := line.text()
		hasDots := strings.Contains(text, "...") || strings.Contains(text, ". . .") || strings.ContainsAny(text, "・·")
		return hasDots && contentsLine().MatchString(text)
	})
	if len(entries) < minEntries {
		return fragments
	}
	return slices.Concat(others...)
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
	next.Text = strings.TrimSpace(strings.TrimPrefix(next.Text, sentences[0]))
	if next.Text == "" {
		return slices.Delete(page, 0, 1)
	}
	return page
}

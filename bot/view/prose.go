package view

import (
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"dossier/bot/blocks"
	"dossier/research"
	"dossier/research/check"
	"dossier/research/cite"
	"dossier/research/render"
	"dossier/research/wording"
)

var underHeading = words{En: "under “%s”", Ja: "「%s」より"}

// prose sets checked text with its citations.
type prose struct {
	voice
	sources research.References
}

// claim returns a sentence and a numbered link to each of its sources.
func (p prose) claim(c check.Claim) (line blocks.Line) {
	c = wording.Marked(c, string(p.voice))
	for _, span := range c.Spans() {
		line = append(line, blocks.Span{Text: span.Text, Code: span.Code, Bold: span.Bold})
	}
	for i, citation := range cite.Citations(c, p.sources) {
		if i == 0 && render.Space(c.Text) != "" { // unbreakable, or a marker that wraps seems to open the next sentence
			line = append(line, blocks.Text("\u00a0"))
		}
		line = append(line, blocks.Link(marker(citation.N), citation.Link()))
	}
	return line
}

func marker(n int) string { return "[" + strconv.Itoa(n) + "]" }

func (p prose) sentences(claims []check.Claim) (line blocks.Line) {
	for i, c := range claims {
		if i > 0 {
			line = append(line, blocks.Text(render.Space(claims[i-1].Text)))
		}
		line = append(line, p.claim(c)...)
	}
	return line
}

func (p prose) write(doc *blocks.Doc, text []check.Block) {
	groups := render.Groups(text)
	for i, group := range groups {
		switch first := group[0]; first.Kind {
		case check.Item:
			doc.Bullets(p.items(group)...)
		case check.Step:
			doc.StepsAfter(render.StepsBefore(groups, i), p.items(group)...)
		case check.Code:
			listing := first.Claims[0]
			doc.Code(listing.Text)
			doc.Para(append(blocks.Line{p.aside(p.text(wording.NotRun))}, p.claim(check.Claim{Quotes: listing.Quotes})...)...)
		case check.Header:
			columns := lo.Map(first.Columns, func(column string, _ int) string { return render.Unmarked(column) })
			p.table(doc, columns, p.rows(group[1:]))
		default:
			doc.Heading(render.Unmarked(first.Title))
			doc.Para(p.sentences(first.Claims)...)
		}
	}
}

func (p prose) items(list []check.Block) (items []blocks.Line) {
	for _, block := range list {
		items = append(items, p.sentences(block.Claims))
	}
	return items
}

// table cuts a wide table into several of about equal width, each with the first column, since Slack squeezes columns to fit.
func (prose) table(doc *blocks.Doc, columns []string, rows [][]blocks.Line) {
	const most = 5 // after the first
	others := len(columns) - 1
	bands := (others + most - 1) / most
	if bands <= 1 {
		doc.Table(columns, rows)
		return
	}
	for band := range bands {
		start := 1 + band*others/bands
		end := 1 + (band+1)*others/bands
		cut := lo.Map(rows, func(row []blocks.Line, _ int) []blocks.Line { return slices.Concat(row[:1], lo.Slice(row, start, end)) })
		doc.Table(slices.Concat(columns[:1], columns[start:end]), cut)
	}
}

func (p prose) rows(table []check.Block) (rows [][]blocks.Line) {
	for _, block := range table {
		row := []blocks.Line{{blocks.Bold(render.Unmarked(block.Title))}}
		for _, cell := range block.Claims {
			if cell.Text == "" {
				row = append(row, blocks.Line{p.aside(p.text(wording.UnknownCell))})
				continue
			}
			// Links that spell out their quotes would soon make a table too large for one message.
			cell.Quotes = slices.Clone(cell.Quotes)
			for i := range cell.Quotes {
				cell.Quotes[i].Text = ""
			}
			row = append(row, p.claim(cell))
		}
		rows = append(rows, row)
	}
	return rows
}

// quotes sets each quote verbatim, with its source, page and date.
func (p prose) quotes(doc *blocks.Doc, quotes []check.Quote) {
	var line blocks.Line
	for i, citation := range cite.Evidence(quotes, p.sources) {
		page := citation.Place(string(p.voice))
		if i > 0 {
			line = append(line, newline, newline)
		}
		title := marker(citation.N) + " " + blocks.Clip(cite.SourceTitle(citation.Source), 120)
		// A table's header is needed to read a row. A heading goes with the source, where it cannot pass for part of the quote.
		isHeader := func(l string, _ int) bool { return strings.Contains(l, " | ") }
		header, headings := lo.FilterReject(strings.Split(citation.Quote.Under, "\n"), isHeader)
		if len(header) > 0 {
			line = append(line, p.aside(blocks.Clip(strings.Join(header, "\n"), 200)), newline)
		}
		under := ""
		heading := strings.Join(headings, " › ")
		if heading != "" {
			under = p.text(underHeading, blocks.Clip(heading, 200))
		}
		line = append(line, blocks.Text(citation.Quote.Text+"\n— "), blocks.Link(title, citation.Link()))
		if details := dotted(under, page, cite.Origin(citation.Source, string(p.voice))); details != "" {
			line = append(line, blocks.Text(" · "+details))
		}
	}
	doc.Quote(line...)
}

// sourceList names the sources that claims cite. It is a list so that a long one is divided between its lines.
func (p prose) sourceList(doc *blocks.Doc, claims []check.Claim) {
	var items []blocks.Line
	for _, citation := range cite.Cited(claims, p.sources) {
		title := blocks.Clip(cite.SourceTitle(citation.Source), 80)
		item := blocks.Line{blocks.Text(marker(citation.N) + " "), blocks.Link(title, citation.Link())}
		if citation.Source.Undated || citation.Source.Link != "" { // A message or a ticket is told from the next by its date.
			item = append(item, blocks.Text(" · "+cite.Origin(citation.Source, string(p.voice))))
		}
		items = append(items, item)
	}
	if len(items) > 0 {
		doc.Heading(p.text(wording.SourcesHeading))
		doc.Bullets(items...)
	}
}

func (v voice) gaps(doc *blocks.Doc, gaps []research.Gap) {
	if len(gaps) == 0 {
		return
	}
	items := make([]blocks.Line, len(gaps))
	for i, gap := range gaps {
		items[i] = blocks.Line{blocks.Text(wording.GapText(gap, string(v)))}
	}
	doc.Heading(v.text(wording.GapsHeading))
	doc.Bullets(items...)
}

// leadClaims are the first sentences of a report, which hold its answer.
func leadClaims(r research.Report) []check.Claim {
	const most = 3
	for _, section := range r.All() {
		for _, block := range section.Blocks {
			if block.Kind != check.Row && block.Kind != check.Code && len(block.Claims) > 0 {
				return block.Claims[:min(most, len(block.Claims))]
			}
		}
	}
	return nil
}

func (v voice) lead(r research.Report) blocks.Line {
	return prose{v, r.Sources}.sentences(leadClaims(r))
}

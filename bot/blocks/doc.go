package blocks

import (
	"slices"
	"unicode/utf8"

	"github.com/slack-go/slack"
)

// Slack's limits.
const (
	maxHeader  = 150
	maxNote    = 3000
	maxRows    = 100
	maxColumns = 20
)

// A Doc is a run of blocks, each small enough for a message. The zero Doc is empty.
type Doc struct{ pieces []piece }

// A piece is the most that always stays in one message.
type piece struct {
	block  slack.Block
	weight int
	// heads keeps the piece with the next one.
	heads bool
}

func (d *Doc) rich(element slack.RichTextElement, weight int) {
	d.pieces = append(d.pieces, piece{block: slack.NewRichTextBlock("", element), weight: weight})
}

// Add appends a block that holds little text, such as an input.
func (d *Doc) Add(block slack.Block) { d.pieces = append(d.pieces, piece{block: block}) }

// Title appends a large heading, or a bold one if the text is too long for that.
func (d *Doc) Title(text string) {
	label := Plain(text)
	length := utf8.RuneCountInString(label.Text)
	if length == 0 || length > maxHeader {
		d.Heading(text)
		return
	}
	d.pieces = append(d.pieces, piece{block: slack.NewHeaderBlock(label), weight: length, heads: true})
}

// Heading appends a bold line.
func (d *Doc) Heading(text string) {
	if text != "" {
		d.Para(Bold(text))
		d.pieces[len(d.pieces)-1].heads = true
	}
}

// Para appends a paragraph.
func (d *Doc) Para(spans ...Span) {
	for _, line := range cut(spans) {
		d.rich(slack.NewRichTextSection(line.elements()...), line.weight())
	}
}

// Quote appends a quotation.
func (d *Doc) Quote(spans ...Span) {
	for _, line := range cut(spans) {
		d.rich(&slack.RichTextQuote{Type: slack.RTEQuote, Elements: line.elements()}, line.weight())
	}
}

// Code appends a listing.
func (d *Doc) Code(text string) {
	for _, line := range cut([]Span{Text(text)}) {
		d.rich(&slack.RichTextPreformatted{Type: slack.RTEPreformatted, Elements: line.elements()}, line.weight())
	}
}

// Note appends small grey text.
func (d *Doc) Note(text string) {
	if text != "" {
		label := Plain(Clip(text, maxNote/len("&amp;"))) // fits even if every character is escaped
		d.pieces = append(d.pieces, piece{block: slack.NewContextBlock("", label), weight: utf8.RuneCountInString(label.Text)})
	}
}

// Buttons appends a row of buttons.
func (d *Doc) Buttons(buttons ...slack.BlockElement) {
	if len(buttons) > 0 {
		d.Add(slack.NewActionBlock("", buttons...))
	}
}

// Bullets appends a bulleted list.
func (d *Doc) Bullets(items ...Line) { d.list(slack.RTEListBullet, 0, items) }

// Steps appends a numbered list.
func (d *Doc) Steps(items ...Line) { d.StepsAfter(0, items...) }

// StepsAfter appends a numbered list that goes on from so many earlier steps.
func (d *Doc) StepsAfter(earlier int, items ...Line) { d.list(slack.RTEListOrdered, earlier, items) }

func (d *Doc) list(style slack.RichTextListElementType, earlier int, items []Line) {
	var list *slack.RichTextList
	for i, item := range items {
		parts := cut(item)
		if len(parts) == 0 {
			parts = []Line{nil}
		}
		if list == nil || d.pieces[len(d.pieces)-1].weight+parts[0].weight() > maxPiece {
			list = slack.NewRichTextList(style, 0)
			if style == slack.RTEListOrdered {
				list.Offset = earlier + i
			}
			d.rich(list, 0)
		}
		list.Elements = append(list.Elements, slack.NewRichTextSection(parts[0].elements()...))
		d.pieces[len(d.pieces)-1].weight += parts[0].weight()
		for _, rest := range parts[1:] {
			d.Para(rest...)
			list = nil
		}
	}
}

// Table appends a table. One that no message can hold is divided between
// rows, each part under the header; one whose rows are too large becomes a list.
func (d *Doc) Table(header []string, rows [][]Line) {
	top := make([]Line, len(header))
	for i, title := range header {
		top[i] = Line{Bold(title)}
	}
	unfit := func(row []Line) bool { return len(row) != len(top) || weigh(top)+weigh(row) > maxPiece }
	if len(top) == 0 || len(top) > maxColumns || slices.ContainsFunc(rows, unfit) {
		d.tableAsList(header, rows)
		return
	}
	var table *slack.TableBlock
	for _, row := range rows {
		if table == nil || len(table.Rows) == maxRows || d.pieces[len(d.pieces)-1].weight+weigh(row) > maxPiece {
			table = slack.NewTableBlock("").AddRow(cells(top)...)
			table.ColumnSettings = slices.Repeat([]slack.ColumnSetting{{Align: slack.ColumnAlignmentLeft, IsWrapped: true}}, len(top))
			d.pieces = append(d.pieces, piece{block: table, weight: weigh(top)})
		}
		table.AddRow(cells(row)...)
		d.pieces[len(d.pieces)-1].weight += weigh(row)
	}
}

func (d *Doc) tableAsList(header []string, rows [][]Line) {
	items := make([]Line, len(rows))
	for i, row := range rows {
		for column, cell := range row {
			if column > 0 {
				items[i] = append(items[i], Text("\n"))
			}
			if column < len(header) && header[column] != "" {
				items[i] = append(items[i], Bold(header[column]+": "))
			}
			items[i] = append(items[i], cell...)
		}
	}
	d.Bullets(items...)
}

func weigh(row []Line) int { return slices.Concat(row...).weight() }

func cells(row []Line) []slack.TableCell {
	cells := make([]slack.TableCell, len(row))
	for i, line := range row {
		cells[i] = slack.NewTableRichTextCell(slack.NewRichTextSection(line.elements()...))
	}
	return cells
}

// Package blocks builds Slack's Block Kit from typed text, within Slack's limits.
//
// Text travels as rich text, which Slack shows literally: it needs no
// escaping, takes styles beside Japanese, and holds a link or a mention only
// where a Span asks for one.
package blocks

import (
	"strings"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"
	"github.com/slack-go/slack"
)

// A Span is a piece of text in one style, a link, or a mention.
type Span struct {
	Text               string
	URL                string // makes Text a link
	User, Channel      string // an ID to mention, in place of Text
	Bold, Italic, Code bool
}

// Text returns a plain span.
func Text(text string) Span { return Span{Text: text} }

// Bold returns a bold span.
func Bold(text string) Span { return Span{Text: text, Bold: true} }

// Code returns a span in the code style.
func Code(text string) Span { return Span{Text: text, Code: true} }

// User returns a mention of a person.
func User(id string) Span { return Span{User: id} }

// Channel returns a mention of a channel.
func Channel(id string) Span { return Span{Channel: id} }

// maxURL is the longest address that Slack takes.
const maxURL = 3000

// Link returns a link, or plain text if there is no address that Slack would take.
func Link(text, url string) Span {
	if len(url) > maxURL {
		url = ""
	}
	return Span{Text: text, URL: url}
}

// A Line is a paragraph, a list item or a table cell.
type Line []Span

// String returns the line's words, without its mentions.
func (l Line) String() string {
	var b strings.Builder
	for _, s := range l {
		b.WriteString(s.Text)
	}
	return b.String()
}

// spanWeight stands for a span's own markup, and for a mention's ID.
const spanWeight = 12

func (s Span) weight() int { return spanWeight + utf8.RuneCountInString(s.Text) + len(s.URL) }

func (l Line) weight() (sum int) {
	for _, s := range l {
		sum += s.weight()
	}
	return sum
}

// elements leaves out empty spans, which Slack refuses.
func (l Line) elements() (elements []slack.RichTextSectionElement) {
	for _, s := range l {
		var style *slack.RichTextSectionTextStyle
		if s.Bold || s.Italic || s.Code {
			style = &slack.RichTextSectionTextStyle{Bold: s.Bold, Italic: s.Italic, Code: s.Code}
		}
		switch {
		case s.User != "":
			elements = append(elements, slack.NewRichTextSectionUserElement(s.User, style))
		case s.Channel != "":
			elements = append(elements, slack.NewRichTextSectionChannelElement(s.Channel, style))
		case s.Text == "":
		case s.URL != "":
			elements = append(elements, slack.NewRichTextSectionLinkElement(s.URL, s.Text, style))
		default:
			elements = append(elements, slack.NewRichTextSectionTextElement(s.Text, style))
		}
	}
	if len(elements) == 0 {
		return Line{Text(" ")}.elements()
	}
	return elements
}

// Escape makes text inert where Slack reads markup: in a message's fallback
// text and in text objects. The zero-width space keeps an address from becoming a link.
func Escape(text string) string { return escaper.Replace(text) }

var escaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "://", ":\u200b//")

// Clip shortens text to at most limit characters, marking the cut.
func Clip(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return strings.TrimRight(head(text, limit-1), " ") + "…"
}

// head returns the start of text, up to limit code points. It splits no
// character as people see one, unless a single one is longer than that.
func head(text string, limit int) string {
	end := 0
	count := 0
	for characters := graphemes.FromString(text); characters.Next(); end = characters.End() {
		count += utf8.RuneCountInString(characters.Value())
		if count > limit {
			if end == 0 {
				return string([]rune(characters.Value())[:limit])
			}
			break
		}
	}
	return text[:end]
}

// Plain returns a text object for a label, a title or a note.
func Plain(text string) *slack.TextBlockObject {
	return slack.NewTextBlockObject(slack.PlainTextType, Escape(text), false, false)
}

// Button returns a button in the default style.
func Button(action, label, value string) *slack.ButtonBlockElement {
	return slack.NewButtonBlockElement(action, value, Plain(label))
}

package view

import (
	"slices"
	"strconv"
	"strings"

	"dossier/bot/blocks"
	"dossier/research/phrase"
)

type words = phrase.Text

// A voice is the code of the language to speak.
type voice string

func (v voice) text(w words, args ...any) string { return w.In(string(v), args...) }

func (v voice) line(w words, spans ...blocks.Span) blocks.Line { return Say(string(v), w, spans...) }

// Say returns a phrase with spans in place of its %s verbs.
func Say(language string, w phrase.Text, spans ...blocks.Span) (line blocks.Line) {
	const mark = "\x00"
	marks := make([]any, len(spans))
	for i := range spans {
		marks[i] = mark + strconv.Itoa(i) + mark
	}
	for i, part := range strings.Split(w.In(language, marks...), mark) {
		if n, err := strconv.Atoi(part); i%2 == 1 && err == nil {
			line = append(line, spans[n])
		} else {
			line = append(line, blocks.Text(part))
		}
	}
	return line
}

var (
	listSeparator = words{En: ", ", Ja: "、"}
	newline       = blocks.Text("\n")
)

// person mentions somebody. The operator acts from a terminal, and has no ID.
func (v voice) person(id string) blocks.Span {
	if id == "" {
		return blocks.Text(v.text(words{En: "the operator", Ja: "運用担当"}))
	}
	return blocks.User(id)
}

// aside sets text apart in italics, which Japanese type does not have.
func (v voice) aside(text string) blocks.Span { return blocks.Span{Text: text, Italic: v != "ja"} }

func (v voice) list(items []string) string { return strings.Join(items, v.text(listSeparator)) }

func dotted(parts ...string) string { return joined(" · ", parts...) }

// joined leaves out the parts that are empty.
func joined(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), separator)
}

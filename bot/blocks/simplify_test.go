package blocks

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/slack-go/slack"
	"pgregory.net/rapid"
)

func TestSimplifiedMessagesAreShortAndLoseNoWord(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var written strings.Builder
		text := func() string {
			words := strings.Repeat(rapid.SampledFrom([]string{"tide ", "潮力", "<a&b>"}).Draw(t, "word"), rapid.IntRange(1, 900).Draw(t, "times"))
			written.WriteString(words)
			return words
		}
		var doc Doc
		for range rapid.IntRange(1, 4).Draw(t, "blocks") {
			switch rapid.IntRange(0, 3).Draw(t, "kind") {
			case 0:
				doc.Title(text())
			case 1:
				doc.Para(Bold(text()), Link(text(), "https://example.com/"))
			case 2:
				doc.Bullets(Line{Text(text())}, Line{Code(text())})
			case 3:
				doc.Table([]string{""}, [][]Line{{{Text(text())}}})
			}
		}
		doc.Buttons(Button("go", "Go", ""))

		messages := Simplify(doc.Blocks(), rapid.Bool().Draw(t, "links"))
		var read strings.Builder
		for _, message := range messages {
			read.WriteString(Words(message))
			if utf8.RuneCountInString(Words(message)) > simpleWeight {
				t.Errorf("a message has %d characters", utf8.RuneCountInString(Words(message)))
			}
		}
		layout := strings.NewReplacer(" ", "", "\n", "", "•", "")
		if layout.Replace(read.String()) != layout.Replace(written.String()) {
			t.Errorf("wrote %q, read %q", written.String(), read.String())
		}
		last := messages[len(messages)-1]
		if last[len(last)-1].BlockType() != slack.MBTAction {
			t.Error("the buttons are gone")
		}
	})
}

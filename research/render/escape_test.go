package render

import (
	"bytes"
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	renderer "github.com/yuin/goldmark/v2/renderer/html"
	"pgregory.net/rapid"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/phrase"
)

// An independent renderer must find the same elements whatever the text, and the text's own characters in them.
func TestTextNeverBecomesMarkup(t *testing.T) {
	tag := regexp.MustCompile(`<[^>]*>`)
	bold := strings.NewReplacer("<strong>", "", "</strong>", "")
	render := func(t *rapid.T, text, lead string) (elements, words string) {
		run := finished()
		run.Report.Title, run.Report.Gaps[0].Subject = text, text
		run.Report.Sources = research.References{refs[0], refs[1], refs[2]}
		run.Report.Sources[0].Title, run.Report.Sources[2].Title = text, text
		run.Report.Summary.Blocks = []check.Block{block(check.Paragraph, claim(text, 1), claim(text+"。", 3), claim(text, 3)), block(check.Item, claim(text, 1))}
		run.Report.Summary.Blocks[0].Claims[0].Lead = lead
		run.Report.Summary.Blocks[1].Claims[0].Lead = lead
		run.Report.Sections[0].Blocks[1] = check.Block{Kind: check.Row, Title: text, Claims: []check.Claim{claim(text, 1), claim(text, 3)}}

		var out bytes.Buffer
		source := []byte(Markdown(run))
		document := parser.New(parser.WithExtensions(extension.NewGFMParser())).Parse(source)
		if err := renderer.New(renderer.WithUnsafe(), renderer.WithExtensions(extension.NewGFMHTMLRenderer())).Render(&out, source, document); err != nil {
			t.Fatal(err)
		}
		page := strings.NewReplacer("<code>", "", "</code>", "", "\u2060", "").Replace(out.String())
		return strings.Join(tag.FindAllString(page, -1), ""), html.UnescapeString(tag.ReplaceAllString(page, ""))
	}
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{
		"a", "語", " ", "\n", "1. ", "- ", "---", "# ", "#", "> ", "*", "**", "_", "~~", "`", `\`, "|", "[", "]", "(", ")", "!", ":", "[x] ",
		"<", "<b>", "&amp;", "&", "https://evil.test/a", "www.evil.test", "me@evil.test",
	}), 1, 8)
	rapid.Check(t, func(t *rapid.T) {
		text := phrase.OneLine(strings.Join(pieces.Draw(t, "pieces"), ""))
		if text == "" {
			t.Skip()
		}
		want, _ := render(t, "plain", "")
		got, words := render(t, text, "")
		if got != want {
			t.Fatalf("%q gives\n%s\nwant\n%s", text, got, want)
		}
		lead := string([]rune(text)[:rapid.IntRange(0, len([]rune(text))).Draw(t, "lead")])
		if got, _ := render(t, text, lead); bold.Replace(got) != want {
			t.Fatalf("%q with the lead %q gives\n%s\nwant, bold aside\n%s", text, lead, got, want)
		}
		if !strings.Contains(words, "[3] "+text+" —") {
			t.Fatalf("%q is not shown literally in\n%s", text, words)
		}
	})
}

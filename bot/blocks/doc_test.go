package blocks

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/slack-go/slack"
	"pgregory.net/rapid"
)

// A node is any part of a block, as Slack receives it.
type node struct {
	Type     string
	Text     json.RawMessage
	URL      string
	Offset   int
	Elements []node
	Rows     [][]node
}

// A tally is what a message holds.
type tally struct {
	text   strings.Builder
	links  []string
	tables int
}

type failer interface{ Fatalf(string, ...any) }

func (sum *tally) add(t failer, n node) {
	var text string
	if json.Unmarshal(n.Text, &text) == nil && text == "" || len(n.Rows) > maxRows || strings.HasPrefix(n.Type, "rich_text") && len(n.Elements) == 0 {
		t.Fatalf("Slack would refuse %+v", n)
	}
	sum.text.WriteString(text)
	switch n.Type {
	case "link":
		sum.links = append(sum.links, text+n.URL)
	case "table":
		sum.tables++
	}
	for _, part := range append(n.Elements, slices.Concat(n.Rows...)...) {
		sum.add(t, part)
	}
}

// deliver returns the text and links of a document's messages, each of which must be within Slack's limits.
func deliver(t failer, doc *Doc) (text string, links []string) {
	for _, message := range doc.Messages() {
		data, _ := json.Marshal(message)
		var (
			nodes []node
			sum   tally
		)
		if err := json.Unmarshal(data, &nodes); err != nil {
			t.Fatalf("%v", err)
		}
		sum.add(t, node{Elements: nodes})
		size := utf8.RuneCountInString(sum.text.String())
		for _, link := range sum.links {
			size += len(link[strings.LastIndex(link, "https:"):])
		}
		if len(message) == 0 || len(message) > 50 || sum.tables > 1 || size > 12000 {
			t.Fatalf("a message has %d blocks, %d tables and %d characters", len(message), sum.tables, size)
		}
		text, links = text+sum.text.String(), append(links, sum.links...)
	}
	return text, links
}

func TestSplittingLosesAndBreaksNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var (
			doc   Doc
			text  string
			links []string
		)
		line := func() (line Line) {
			for range rapid.IntRange(1, 4).Draw(t, "spans") {
				unit := rapid.SampledFrom([]string{"tide ", "潮力", "👩‍👩‍👧", "<!here>&"}).Draw(t, "unit")
				span := Text(strings.Repeat(unit, rapid.SampledFrom([]int{1, 1, 40, 40, 400, 2500}).Draw(t, "length")))
				if rapid.Bool().Draw(t, "link") {
					span = Link("[1]", "https://example.com/"+strings.Repeat("a", rapid.IntRange(0, 2900).Draw(t, "address")))
					links = append(links, span.Text+span.URL)
				}
				line, text = append(line, span), text+span.Text
			}
			return line
		}
		for range rapid.IntRange(1, 8).Draw(t, "blocks") {
			switch rapid.IntRange(0, 4).Draw(t, "kind") {
			case 0:
				doc.Para(line()...)
			case 1:
				doc.Quote(line()...)
			case 2:
				doc.Steps(line(), line(), line())
			case 3:
				doc.Heading("Costs")
				text += "Costs"
			case 4:
				doc.Table([]string{"", ""}, [][]Line{{line(), line()}, {line(), line()}})
			}
		}
		bare := strings.NewReplacer(" ", "", "\n", "").Replace
		if got, gotLinks := deliver(t, &doc); bare(got) != bare(text) || !slices.Equal(gotLinks, links) {
			t.Fatalf("%d bytes and %d links arrived of %d and %d", len(got), len(gotLinks), len(text), len(links))
		}
	})
}

func FuzzParagraph(f *testing.F) {
	f.Add("tide 潮 👩‍👩‍👧", uint16(2000))
	f.Add("\u0301", uint16(9000))
	f.Fuzz(func(t *testing.T, unit string, times uint16) {
		text := strings.Repeat(unit, min(int(times), 40_000/(len(unit)+1)))
		if text == "" || !utf8.ValidString(text) {
			return
		}
		var doc Doc
		doc.Para(Text(text))
		if got, _ := deliver(t, &doc); got != text {
			t.Errorf("%d bytes arrived of %d", len(got), len(text))
		}
		if clipped := Clip(text, 10); utf8.RuneCountInString(clipped) > 10 || !utf8.ValidString(clipped) {
			t.Errorf("Clip gave %q", clipped)
		}
	})
}

func TestCutsFallBetweenCharacters(t *testing.T) {
	const family = "👩‍👩‍👧"
	for _, line := range cut(Line{Text(strings.Repeat(family, 5000))}) {
		for _, span := range line {
			if rest := strings.ReplaceAll(span.Text, family, ""); rest != "" {
				t.Fatalf("a cut left %q", rest)
			}
		}
	}
	if got := Clip("ab"+family+"cd", 5); got != "ab…" {
		t.Errorf("Clip gave %q", got)
	}
}

func TestLongTableRepeatsItsHeader(t *testing.T) {
	var doc Doc
	rows := make([][]Line, 150)
	for i := range rows {
		rows[i] = []Line{{Text(fmt.Sprint(i))}, nil}
	}
	doc.Table([]string{"Site", "Cost"}, rows)
	if text, _ := deliver(t, &doc); len(doc.Messages()) != 2 || strings.Count(text, "SiteCost") != 2 || !strings.Contains(text, "149") {
		t.Errorf("got %d messages: %s", len(doc.Messages()), text)
	}
}

func TestHeadingStaysWithItsText(t *testing.T) {
	var doc Doc
	doc.Para(Text(strings.Repeat("a", 6000)))
	doc.Title("Costs")
	doc.Para(Text(strings.Repeat("b", 6000)))
	if messages := doc.Messages(); len(messages) != 2 || messages[1][0].BlockType() != slack.MBTHeader {
		t.Errorf("the heading does not open the second of %d messages", len(messages))
	}
}

func TestEscapeLeavesNothingLive(t *testing.T) {
	if got := Escape("<!channel> R&D https://example.com"); strings.ContainsAny(got, "<>") || strings.Contains(got, "://") || !strings.Contains(got, "R&amp;D") {
		t.Errorf("got %q", got)
	}
}

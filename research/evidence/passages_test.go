package evidence

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestPassagesFollowTheStructure(t *testing.T) {
	d := Document{Blocks: []Block{
		{Kind: Heading, Level: 1, Text: "Tides"},
		{Kind: Heading, Level: 3, Text: "Plants"},
		{Text: "Two of them are large:"}, {Kind: Item, Text: "Rance"}, {Kind: Item, Text: "Sihwa"},
		{Kind: Row, Level: 1, Text: "Plant | MW"}, {Kind: Row, Text: "Rance | 240"}, {Kind: Row, Text: "Sihwa | 254"},
		{Kind: Heading, Level: 2, Text: "Costs"},
		{Page: 1, Text: "Dams are dear."}, {Page: 2, Text: "Fuel is free."},
		{Kind: Heading, Level: 7, Text: "A term"}, {Kind: Heading, Level: 2, Text: "Costs"},
	}}
	var got []string
	for _, p := range d.Passages() {
		got = append(got, fmt.Sprint(p.Position, p.Headings, p.Kind, "/", p.Columns, "/", p.Page, "/", p.Text))
	}
	want := []string{
		"0 [Tides Plants]//0/Two of them are large:\nRance\nSihwa",
		"1 [Tides Plants]row/Plant | MW/0/Rance | 240\nSihwa | 254",
		"2 [Tides Costs]//1/Dams are dear.",
		"3 [Tides Costs]//2/Fuel is free.",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	if got := d.Headings(); !slices.Equal(got, []string{"Tides", "Plants", "Costs"}) {
		t.Errorf("Headings = %q", got)
	}
}

func TestALongParagraphIsDividedBetweenSentences(t *testing.T) {
	for _, sentence := range []string{"The tide turns the wheel twice in every day. ", "潮は一日に二度、水車を回す。"} {
		passages := Document{Blocks: []Block{{Text: strings.Repeat(sentence, 50)}}}.Passages()
		if len(passages) < 3 {
			t.Fatalf("only %d passages", len(passages))
		}
		for _, p := range passages {
			if len(p.Text) < 2*tinyPassage || len(p.Text) > longPassage+tinyPassage || !strings.HasSuffix(p.Text, strings.TrimSpace(sentence)) {
				t.Errorf("a passage of %d bytes: %q", len(p.Text), p.Text)
			}
		}
	}
}

func TestAnEditLeavesOtherSectionsPassagesTheirIDs(t *testing.T) {
	cut := func(first string) []Passage {
		return Document{Blocks: []Block{{Text: first}, {Kind: Heading, Text: "Next"}, {Text: "It stays."}}}.Passages()
	}
	if before, after := cut("It makes 240 MW."), cut("It makes 254 MW."); before[0].ID == after[0].ID || before[1].ID != after[1].ID {
		t.Errorf("before %v, after %v", before, after)
	}
}

// checkPassages holds any document without header rows to the package's promises.
func checkPassages(t interface{ Fatalf(string, ...any) }, d Document) {
	var want, got strings.Builder
	for _, b := range d.Blocks {
		if b.Kind != Heading {
			want.WriteString(solid(b.Text))
		}
	}
	text := d.Text()
	for _, p := range d.Passages() {
		if p.Text == "" || len(p.Text) > longSentence || !strings.Contains(text, p.Text) || !utf8.ValidString(p.Text) {
			t.Fatalf("bad passage %q", p.Text)
		}
		got.WriteString(solid(p.Text))
	}
	if got.String() != want.String() {
		t.Fatalf("the passages hold %q, want %q", &got, &want)
	}
}

func TestPassagesHoldAllTheTextOnce(t *testing.T) {
	piece := rapid.SampledFrom([]string{"tide ", "Turns. ", "潮", "。", "\n", "「", "」", "`", strings.Repeat(" ", 700), strings.Repeat("波", 450), strings.Repeat("word ", 60)})
	block := rapid.Custom(func(t *rapid.T) Block {
		return Block{
			Kind: rapid.SampledFrom([]Kind{Prose, Heading, Item, Row, Code}).Draw(t, "kind"),
			Page: rapid.IntRange(0, 1).Draw(t, "page"),
			Text: strings.Join(rapid.SliceOfN(piece, 0, 12).Draw(t, "text"), ""),
		}
	})
	rapid.Check(t, func(t *rapid.T) { checkPassages(t, Document{Blocks: rapid.SliceOf(block).Draw(t, "blocks")}) })
}

func FuzzPassagesHoldAllTheTextOnce(f *testing.F) {
	f.Add("A tide. 「潮。」", uint8(90))
	f.Fuzz(func(t *testing.T, text string, times uint8) {
		text = strings.ToValidUTF8(text, "")
		checkPassages(t, Document{Blocks: []Block{{Text: text}, {Text: strings.Repeat(text, int(times))}}})
	})
}

func TestLaterPassagesOfAListCarryItsLeadIn(t *testing.T) {
	long := strings.Repeat("word ", 80)
	d := Document{Blocks: []Block{
		{Text: "Much has changed. These were removed:"},
		{Kind: Item, Text: "one " + long},
		{Kind: Item, Text: "two " + long + ". From the gate module:"},
		{Kind: Item, Level: 1, Text: "three " + long},
		{Kind: Item, Text: "four " + long},
		{Text: "Nothing else was."},
	}}
	var got []string
	for _, p := range d.Passages() {
		got = append(got, p.Text[:4]+"/"+p.Columns)
	}
	want := []string{"Much/", "two /These were removed:", "thre/These were removed:\nFrom the gate module:", "four/These were removed:", "Noth/"}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestEveryPassageOfATableCarriesItsLabels(t *testing.T) {
	d := Document{Blocks: []Block{
		{Text: "The year went well."}, {Text: "Table 2. Output"}, {Text: "(2024 and 2025)"},
		{Kind: Row, Level: HeaderRow, Text: "Plant | Output | Output"}, {Kind: Row, Level: HeaderRow, Text: "Plant | 2024 | 2025"},
		{Kind: Row, Level: GroupRow, Text: "Europe"},
	}}
	for i := range 100 {
		d.Blocks = append(d.Blocks, Block{Kind: Row, Page: i / 50, Text: fmt.Sprint("Plant ", i, " | 240 | 254")})
	}
	d.Blocks = append(d.Blocks, Block{Text: "Figures in thousands."})
	const labels = "Table 2. Output\n(2024 and 2025)\nFigures in thousands.\nPlant | Output | Output\nPlant | 2024 | 2025"
	passages := d.Passages()
	if passages[1].Columns != labels {
		t.Errorf("the first rows are under %q", passages[1].Columns)
	}
	for _, p := range passages[2 : len(passages)-1] {
		if p.Columns != labels+"\nEurope" {
			t.Errorf("%q is under %q", p.Text, p.Columns)
		}
	}
}

func TestATermInPlainTextStaysWithWhatDescribesIt(t *testing.T) {
	first := strings.Repeat("The valve opens at the set pressure. ", 4)
	d := Document{Blocks: []Block{{Text: "open_at (bar)"}, {Text: first}, {Text: "close_at (bar)"}, {Text: strings.Repeat("It shuts below this. ", 20)}}}
	passages := d.Passages()
	if len(passages) != 2 || !strings.HasPrefix(passages[0].Text, "open_at") || !strings.HasPrefix(passages[1].Text, "close_at") {
		t.Errorf("got %+v", passages)
	}
}

func TestLaterParagraphsInPlainTextKeepTheNameThatTheyDescribe(t *testing.T) {
	paragraph := func(word string) Block { return Block{Text: strings.Repeat("It is about the "+word+". ", 20)} }
	for label, term := range map[string]string{
		"open_at (bar)": "open_at (bar)", "--open=BAR": "--open=BAR", "class valve.Gate¶": "class valve.Gate", "shut()": "shut()", "Opening the valve": "",
	} {
		d := Document{Blocks: []Block{
			{Text: label}, paragraph("first"), {Text: "Note"}, paragraph("second"), {Text: "Other valves"}, paragraph("third"),
		}}
		passages := d.Passages()
		if len(passages) != 3 || passages[0].Columns != "" || passages[1].Columns != term || passages[2].Columns != "" {
			t.Errorf("under %q: %+v", label, passages)
		}
	}
}

func TestAListThatLostItsBulletsIsNotCutAtEachItem(t *testing.T) {
	blocks := []Block{{Text: strings.Repeat("The valve has a limit. ", 6) + "It bounds:"}}
	for _, item := range []string{"The pressure in the inlet pipe", "The pressure in the outlet pipe", "The flow through both of them"} {
		blocks = append(blocks, Block{Text: item})
	}
	blocks = append(blocks, Block{Text: "The default is 40 bar."})
	if passages := (Document{Blocks: blocks}).Passages(); len(passages) != 1 {
		t.Errorf("got %+v", passages)
	}
}

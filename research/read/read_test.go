package read

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"dossier/research"
	"dossier/research/evidence"
)

func newReader(t testing.TB, config Config) *Reader {
	t.Helper()
	r, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	return r
}

func mustRead(t *testing.T, name, data string) evidence.Document {
	t.Helper()
	doc, err := newReader(t, Config{}).File(t.Context(), name, []byte(data))
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

// wantBlocks compares with blocks written as "text", "item: text" or "heading2: text".
func wantBlocks(t *testing.T, doc evidence.Document, want ...string) {
	t.Helper()
	var got []string
	for _, b := range doc.Blocks {
		switch {
		case b.Level > 0:
			got = append(got, fmt.Sprintf("%s%d: %s", b.Kind, b.Level, b.Text))
		case b.Kind != evidence.Prose:
			got = append(got, fmt.Sprintf("%s: %s", b.Kind, b.Text))
		default:
			got = append(got, b.Text)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("blocks:\n%q\nwant:\n%q", got, want)
	}
}

func wantSource(t *testing.T, doc evidence.Document, title, date string) {
	t.Helper()
	if doc.Source.Title != title || doc.Source.Date != date {
		t.Errorf("title and date = %q, %q; want %q, %q", doc.Source.Title, doc.Source.Date, title, date)
	}
}

func wantRefusal(t *testing.T, err error, why reason) {
	t.Helper()
	if p := research.ProblemOf(err); p.Cause != research.CauseUnreadable || !strings.Contains(p.Detail, string(why)) {
		t.Errorf("error = %v, want unreadable: %s", err, why)
	}
}

func encode(t *testing.T, e encoding.Encoding, text string) string {
	t.Helper()
	data, err := e.NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestDeclaredEncodingsAreRead(t *testing.T) {
	for _, c := range []struct {
		label    string
		encoding encoding.Encoding
		text     string
	}{
		{"Shift_JIS", japanese.ShiftJIS, "潮の満ち引きで発電する。"},
		{"euc-jp", japanese.EUCJP, "潮の満ち引きで発電する。"},
		{"iso-2022-jp", japanese.ISO2022JP, "潮の満ち引きで発電する。"},
		{"gbk", simplifiedchinese.GBK, "利用潮汐发电。"},
		{"windows-1252", charmap.Windows1252, "Un café coûte 2 €."},
	} {
		wantBlocks(t, mustRead(t, "a.html", encode(t, c.encoding, "<meta charset="+c.label+"><p>"+c.text)), c.text)
	}
}

func TestUndeclaredTextIsUTF8HoweverLateItsFirstAccent(t *testing.T) {
	wantBlocks(t, mustRead(t, "a.html", "<!--"+strings.Repeat("x", 2000)+"--><p>café"), "café")
}

func TestFilesReadTheSameHoweverTheyAreSaved(t *testing.T) {
	const clean = "# 潮汐\n\nTides turn\ntwice a day.\n"
	for name, data := range map[string]string{
		"bom.md":         "\uFEFF" + clean,
		"colour.md":      strings.Replace(clean, "turn", "\x1b[32mturn\x1b[0m", 1),
		"crlf.MD":        strings.ReplaceAll(clean, "\n", "\r\n"),
		"cr.markdown":    strings.ReplaceAll(clean, "\n", "\r"),
		"全角 の メモ.md":     strings.Replace(clean, " ", "\u3000", 1),
		"utf-16 (le).md": encode(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), clean),
		"utf-16 (be).md": encode(t, unicode.UTF16(unicode.BigEndian, unicode.UseBOM), clean),
	} {
		t.Run(name, func(t *testing.T) {
			wantBlocks(t, mustRead(t, name, data), "heading1: 潮汐", "Tides turn twice a day.")
		})
	}
}

func TestUnreadableFilesNameTheCause(t *testing.T) {
	shiftJIS := encode(t, japanese.ShiftJIS, "潮の満ち引きで発電する。")
	for name, c := range map[string]struct {
		data string
		why  reason
	}{
		"sjis.txt":      {shiftJIS, errEncoding},
		"sjis.html":     {"<p>" + shiftJIS, errEncoding},
		"latin.csv":     {encode(t, charmap.Windows1252, "a,b\ncafé,2"), errEncoding},
		"no-bom.txt":    {encode(t, unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "Tides turn."), errEncoding},
		"lying.html":    {"<meta charset=utf-8><p>" + shiftJIS, errEncoding},
		"quote.csv":     {"a,b\n1,\"2\n3,4\n5,6\n", "line 2 opens a quotation mark"},
		"unclosed.html": {unclosedTags(400) + strings.Repeat("<p>a", 20000), errNested},
		"sheet.xls":     {"PK", errFormat},
		"empty.md":      {" \n", errNoText},
		"fake.pdf":      {"<p>Hello", errDamaged},
		"fake.docx":     {"Hello", errDamaged},
		"nested.html":   {strings.Repeat("<div>", 1000) + "Hello", errNested},
		"huge.txt":      {strings.Repeat("a", maxTextBytes+1), tooLarge(maxTextBytes)},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := newReader(t, Config{}).File(t.Context(), name, []byte(c.data))
			wantRefusal(t, err, c.why)
		})
	}
}

func TestMarkdownKeepsItsStructureAndLosesItsMarkup(t *testing.T) {
	doc := mustRead(t, "a.md", "---\ntitle: \"Tides\"\ndate: 2024-05-03\n---\n"+
		"- [Sites](#sites)\n- [Costs](#costs)\n- [Risks](#risks)\n\n"+
		"Sites\n-----\n\nSee [the map](https://example.com/map), ~~not~~ *now*.\n\nこれは**「重要」**です。\n続きです。\n\n"+
		"- One\n\n| Site | MW |\n|---|---|\n| Rance | 240 |\n\n```\nif a {\n\tb[3]\n}\n```\n")
	wantSource(t, doc, "Tides", "2024-05-03")
	wantBlocks(t, doc, "heading2: Sites", "See the map, now.", "これは「重要」です。続きです。", "item: One",
		"row1: Site | MW", "row: Rance | 240", "code: if a {\n\tb[3]\n}")
}

func TestWrappedLinesAreRejoinedAndOthersAreNot(t *testing.T) {
	doc := mustRead(t, "a.txt", `Tidal notes
===========
Date: 3 May 2024
Owner: Finance

The barrage across the estuary was opened in 1966 by the government of
France, and it has run ever since with only short stops for long-
planned repairs.
- A first point that is long enough to be wrapped by the editor, in
  two lines.
- A second.

潮汐発電は、潮の満ち引きによる海面の高さの差を利用して
タービンを回す。

Rance, in Brittany, on the coast of France   240
Sihwa, near Ansan, on the coast of Korea     254
`)
	wantSource(t, doc, "Tidal notes", "2024-05-03")
	wantBlocks(t, doc, "heading1: Tidal notes", "Date: 3 May 2024", "Owner: Finance",
		"The barrage across the estuary was opened in 1966 by the government of France, and it has run ever since with only short stops for long-planned repairs.",
		"item: A first point that is long enough to be wrapped by the editor, in two lines.", "item: A second.",
		"潮汐発電は、潮の満ち引きによる海面の高さの差を利用してタービンを回す。",
		"Rance, in Brittany, on the coast of France 240", "Sihwa, near Ansan, on the coast of Korea 254")
}

func TestAFileThatStatesNoDateHasNone(t *testing.T) {
	wantSource(t, mustRead(t, "plans/Q3 plan.txt", "The barrage opened on 1966-11-26."), "Q3 plan", "")
	wantSource(t, mustRead(t, "a.txt", "Date: 01/02/2024"), "a", "")
	wantSource(t, mustRead(t, "a.txt", "更新日：２０２４年５月３日"), "a", "2024-05-03")
}

func TestTablesReadTheSameFromAnySpreadsheet(t *testing.T) {
	for name, data := range map[string]string{
		"comma.csv":     "Site,Note,MW\nRance,,\"240,5\"\nSihwa,\"new\nin 2011\",254\n",
		"semicolon.csv": "Site;Note;MW\r\nRance;;240,5\r\nSihwa;new in 2011;254",
		"tabs.tsv":      "Site\tNote\tMW\nRance\t\t240,5\nSihwa\tnew in 2011\t254\n",
		"hint.csv":      "sep=;\nSite;Note;MW\nRance;;240,5\nSihwa;new in 2011;254\n",
		"padded.csv":    ",,,,\n,Site, Note, MW,\n\n,Rance,, \"240,5\",\n,,,,\n,Sihwa,new in 2011,254,\n",
	} {
		t.Run(name, func(t *testing.T) {
			wantBlocks(t, mustRead(t, name, data), "row1: Site | Note | MW", "row: Rance |  | 240,5", "row: Sihwa | new in 2011 | 254")
		})
	}
	wantBlocks(t, mustRead(t, "titled.csv", "Tidal plants,\n,\nSite,MW\nRance,240\n"), "Tidal plants", "row1: Site | MW", "row: Rance | 240")
}

func TestBothOfTwoHeaderRowsNameTheColumns(t *testing.T) {
	wantBlocks(t, mustRead(t, "a.csv", "Place,,Output\nSite,Land,MW\nRance,France,240\n"), "row1: Place | Place | Output", "row1: Site | Land | MW", "row: Rance | France | 240")
}

func TestMarkdownThatWouldSwellIsStillRead(t *testing.T) {
	table := strings.Repeat("|a", 2000) + "|\n" + strings.Repeat("|-", 2000) + "|\n" + strings.Repeat("|b\n", 5000)
	for _, text := range []string{table, strings.Repeat("> - ", 1000) + "a\n"} {
		if doc := mustRead(t, "a.md", text+"\nTides **turn**."); !strings.HasSuffix(doc.Text(), "\nTides turn.") {
			t.Errorf("the end of %.20q is lost", text)
		}
	}
}

func unclosedTags(n int) string {
	tags := "<p>"
	for i := range n {
		tags += fmt.Sprintf("<b id=%d>", i)
	}
	return tags
}

package read

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

func TestAWorkbookIsReadAsItIsDisplayed(t *testing.T) {
	doc := mustRead(t, "Rents.xlsx", string(workbookOf(t, `<cols><col min="6" max="6" hidden="1"/></cols><sheetData>
		<row r="1"><c r="A1" t="s"><v>0</v></c></row>
		<row r="3"><c t="s"><v>1</v></c><c><v>2025</v></c><c r="D3" t="s"><v>2</v></c></row>
		<row><c r="B4" t="s"><v>3</v></c><c t="s"><v>4</v></c></row>
		<row><c t="s"><v>5</v></c><c s="3"><f>1-2</f><v>-1234.6</v></c><c s="1"><v>0.125</v></c><c s="2"><v>45415</v></c><c r="F5"><v>8</v></c></row>
		<row hidden="1"><c><v>99</v></c></row>
		<row><c t="b"><v>1</v></c><c s="4"><v>900</v></c><c><v>0.30000000000000004</v></c><c><f>NOW()</f></c></row></sheetData>
		<mergeCell ref="A3:A4"/><mergeCell ref="B3:C3"/><mergeCell ref="D3:D4"/>`,
		`<si><t>In dollars</t></si><si><t>Depot</t></si><si><t>Since</t></si><si><t>Rent</t></si><si><t>Share</t></si>
		<si><t>長野</t><rPh><t>ナガノ</t></rPh></si>`)))
	wantBlocks(t, doc, "heading1: Sheet: Rents", "In dollars", "row1: Depot | 2025 | 2025 | Since", "row1: Depot | Rent | Share | Since",
		"row: 長野 | ($1,235) | 12.50% | 2024-05-03", "row: TRUE |  | 0.3 | [not calculated]")
	if p := doc.Passages()[1]; p.Page != 2 || !slices.Equal(p.Headings, []string{"Sheet: Rents"}) {
		t.Errorf("the rows are on sheet %d, under %q", p.Page, p.Headings)
	}
}

func TestASlideIsReadWithItsChartAndNotes(t *testing.T) {
	doc := mustRead(t, "a.pptx", string(deck(t, `
		<grpSp><sp><txBody><p><pPr><buAutoNum type="arabicPeriod" startAt="3"/></pPr><r><t>Grow</t></r></p></txBody></sp></grpSp>
		<sp><nvSpPr><nvPr><ph type="title"/></nvPr></nvSpPr><txBody><p><r><t>Plan</t></r></p></txBody></sp>
		<sp><nvSpPr><nvPr><ph type="sldNum"/></nvPr></nvSpPr><txBody><p><r><t>2</t></r></p></txBody></sp>
		<graphicFrame><graphic><graphicData><chart `+linkNamespace+` r:id="c"/></graphicData></graphic></graphicFrame>`)))
	wantBlocks(t, doc, "heading1: Plan", "item: 3. Grow", "row1: | Share", "row: North | 40%", "heading7: Speaker notes", "Say so.")
	if doc.Blocks[0].Page != 2 {
		t.Errorf("the slide's number is %d, want 2", doc.Blocks[0].Page)
	}
}

func TestTextFormats(t *testing.T) {
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"a.mdx": {"import {\n  Tabs,\n} from 'x'\n\n{/* It was 9. */}\n\n<Tabs values={[{a: 1 > 0}]}>\n  <TabItem value=\"f\" label=\"Free\">\n" +
			"    Up to **70** in `List<T>`.\n  </TabItem>\n</Tabs>\n\n```js\nimport a from 'b'\n```\n",
			[]string{"item: Free: Up to 70 in List<T>.", "code: import a from 'b'"}},
		"a.adoc": {"= Gates\n:limit: 700\n\n// It was 9.\nIt takes *{limit}* m^3^footnote:[Or so.]\nby https://example.com[law].\n\n" +
			". Open\n. Shut\n\n----\ngate *a*\n----\n\n.Sizes\n[cols=\"1,1\",options=\"header\"]\n|===\n|Zone |Vans\n\n.2+|Coast\n|14\n|9\n|===\n",
			[]string{
				"heading1: Gates", "It takes 700 m^3 by law.", "item: 1. Open", "item: 2. Shut", "code: gate *a*",
				"Sizes", "row1: Zone | Vans", "row: Coast | 14", "row: Coast | 9", "Or so.",
			}},
		"a.ipynb": {`{"cells": [{"cell_type": "markdown", "source": ["# Vans\n", "Counted."]}, {"cell_type": "code", "source": "count()", "outputs": [
			{"text": ["45\n"]}, {"data": {"image/png": "AAAA", "text/plain": "<Figure>"}},
			{"data": {"text/html": "<table><tr><th>a<th>b<tr><td>1<td>2</table>"}}]}]}`,
			[]string{"heading1: Vans", "Counted.", "code: count()", "code: 45", "row1: a | b", "row: 1 | 2"}},
		"README":   {"Tides turn.", []string{"Tides turn."}},
		"tabs.txt": {"name\tcity\tsum\nAl\t\t45\n\tYork\t9\n", []string{"row1: name | city | sum", "row: Al |  | 45", "row: | York | 9"}},
		"list.txt": {"1.\tOpen it.\n2.\tShut it.\n", []string{"item: 1. Open it.", "item: 2. Shut it."}},
		"spaces.txt": {"Name    In   Out\n-----   --   ---\nLeeds   70\nYork         250\n",
			[]string{"row1: Name | In | Out", "row: Leeds | 70", "row: York |  | 250"}},
		"bars.rst": {"+---+---+\n| a | b |\n+===+===+\n|   | 2 |\n+---+---+\n", []string{"row1: a | b", "row: | 2"}},
		"unnamed.csv": {"Name,Team,Days,\nAl,Sales,4,seen\nBo,Sales,5,seen\n",
			[]string{"row1: Name | Team | Days", "row: Al | Sales | 4 | seen", "row: Bo | Sales | 5 | seen"}},
		"words.csv": {"Name,Team,\nAl,Sales,seen\nBo,Legal,seen\n", []string{"row1: Name | Team", "row: Al | Sales | seen", "row: Bo | Legal | seen"}},
		"sparse.csv": {"Leave,2025\nName,Days,Note,Seen\nAl,4\nBo,5\nCy,6\n",
			[]string{"Leave 2025", "row1: Name | Days | Note | Seen", "row: Al | 4", "row: Bo | 5", "row: Cy | 6"}},
		"inches.csv": {"Item,Size,Cost\nPipe,5\" wide,4\nRod,7\",9\n", []string{"row1: Item | Size | Cost", `row: Pipe | 5" wide | 4`, `row: Rod | 7" | 9`}},
		"two.csv":    {"Depot,Rent\nLeeds,70\n\nFleet\nKind,Vans\nSmall,9\n", []string{"row1: Depot | Rent", "row: Leeds | 70", "Fleet", "row1: Kind | Vans", "row: Small | 9"}},
	} {
		t.Run(name, func(t *testing.T) { wantBlocks(t, mustRead(t, name, c.text), c.want...) })
	}
}

func TestDittoMarksDoNotMergeRows(t *testing.T) {
	_, err := newReader(t, Config{}).File(t.Context(), "a.csv", []byte("a,b,c\n1,x,2\n3,\",4\n5,\",6\n"))
	wantRefusal(t, err, "line 3 opens a quotation mark")
}

func TestAPartOfASettingsFileCarriesTheKeysAboveIt(t *testing.T) {
	settings := ""
	for i := range 100 {
		settings += fmt.Sprintf("    limit_%d: %d\n", i, i)
	}
	passages := mustRead(t, "a.yaml", "staging:\n  a: 1\nproduction:\n  gateway:\n"+settings).Passages()
	if last := passages[len(passages)-1]; last.Columns != "production:\ngateway:" {
		t.Errorf("the last passage is under %q", last.Columns)
	}
}

func TestMarkdownReadsTheSameAtAnySize(t *testing.T) {
	const text = "<!--\n\nA secret.\n\n-->\n\nIt is ~~900~~ 650,\nsee [the list][a].\n\n```\none\n\ntwo\n```\n\n"
	image := "![](data:image/png;base64," + strings.Repeat("AAAA", 1<<20) + ")\n\n"
	times := 2 * markdownPart / len(text)
	doc := mustRead(t, "a.md", image+strings.Repeat(text, times)+"[a]: https://example.com/\n")
	if doc.Text()+"\n" != strings.Repeat("It is 650, see the list.\none\n\ntwo\n", times) {
		t.Errorf("got %.200q", doc.Text())
	}
}

func TestASlideIsReadByWhereItsShapesStand(t *testing.T) {
	shape := func(x, y int, text string) string {
		const place = `<sp><spPr><xfrm><off x="%d00000" y="%d00000"/><ext cx="900000" cy="400000"/></xfrm></spPr><txBody><p><r><t>%s</t></r></p></txBody></sp>`
		return fmt.Sprintf(place, x, y, text)
	}
	shapes := shape(20, 20, "$12") + shape(10, 20, "$5") + shape(10, 10, "Basic") + shape(20, 10, "Team") + shape(10, 1, "A month")
	wantBlocks(t, mustRead(t, "a.pptx", string(deck(t, shapes))), "A month", "row1: Basic | Team", "row: $5 | $12",
		"heading7: Speaker notes", "Say so.")
}

func TestASheetKeepsWhatIsShownOfItsHiddenCellsColoursAndHeader(t *testing.T) {
	book := excelize.NewFile()
	defer book.Close()
	const sheet = "Sheet1"
	red := `#,##0;[Red]#,##0`
	style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &red})
	err = errors.Join(err,
		book.SetSheetRow(sheet, "A1", &[]any{"Zone", "Profit"}), book.SetSheetRow(sheet, "A2", &[]any{"Coast", 1}),
		book.SetCellValue(sheet, "B3", -1200), book.SetCellStyle(sheet, "B3", "B3", style),
		book.MergeCell(sheet, "A2", "A3"), book.SetRowVisible(sheet, 2, false),
		book.SetHeaderFooter(sheet, &excelize.HeaderFooterOptions{OddHeader: "&CSuperseded"}))
	var file strings.Builder
	if err := errors.Join(err, book.Write(&file)); err != nil {
		t.Fatal(err)
	}
	wantBlocks(t, mustRead(t, "a.xlsx", file.String()), "heading1: Sheet: Sheet1 (Superseded)", "row1: Zone | Profit", "row: Coast | -1,200")
}

func TestTheTabsAndComponentsOfDocumentationSitesKeepTheirLabels(t *testing.T) {
	wantBlocks(t, mustRead(t, "a.md", "=== \"Linux\"\n\n    4 GB\n\n=== \"Mac\"\n\n    8 GB\n\nEnd.\n{% tab title=\"EU\" %}\n$8\n{% endtab %}\n"),
		"item: Linux: 4 GB", "item: Mac: 8 GB", "End.", "item: EU: $8")
	wantBlocks(t, mustRead(t, "a.mdx", `<Tabs items={['npm', 'yarn']}>
<Tabs.Tab>3 s</Tabs.Tab>
<Tabs.Tab>9 s</Tabs.Tab>
</Tabs>

Pay <b style={{textDecoration: 'line-through'}}>$9</b> <Price /> for <Check /> SSO.`), "item: npm: 3 s", "item: yarn: 9 s", "Pay [Price] for ✓ SSO.")
}

func TestAsciiDocAppliesItsConditionsAndKeepsItsCellsAndNotes(t *testing.T) {
	wantBlocks(t, mustRead(t, "a.adoc", `ifdef::firm[]
Up to 900.
endif::[]
ifndef::firm[Up to 10footnote:[On weekdays.].]

|===
|Site |Day |Night

|Leeds 2*|5
|York |icon:check[] |image:a.png[No]
|===`), "Up to 10.", "row1: Site | Day | Night", "row: Leeds | 5 | 5", "row: York | ✓ | No", "On weekdays.")
}

func TestADocumentsOwnStatusIsANotice(t *testing.T) {
	wantBlocks(t, mustRead(t, "a.md", "# Fees\n\n> This page is superseded.\n\nIt is $9.\n\nThis page is a draft."),
		"notice: This page is superseded.", "heading1: Fees", "It is $9.", "This page is a draft.")
	wantBlocks(t, mustRead(t, "a.pptx", string(docx(t, map[string]string{
		"ppt/presentation.xml":            `<p xmlns:r="x/relationships"><sldIdLst><sldId r:id="s"/></sldIdLst></p>`,
		"ppt/_rels/presentation.xml.rels": `<r><r Id="s" Type="x/slide" Target="s.xml"/></r>`,
		"ppt/_rels/s.xml.rels":            `<r><r Id="l" Type="x/slideLayout" Target="l.xml"/></r>`,
		"ppt/s.xml":                       `<sld><cSld><spTree><sp><txBody><p><r><t>It is $9.</t></r></p></txBody></sp></spTree></cSld></sld>`,
		"ppt/l.xml":                       `<l><sp><txBody><p><r><t>DRAFT</t></r></p></txBody></sp></l>`,
	}))), "notice: DRAFT", "It is $9.")
}

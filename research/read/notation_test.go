package read

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"dossier/research/evidence"
)

func wordFile(t *testing.T, body string) string {
	t.Helper()
	return string(docx(t, map[string]string{"word/document.xml": "<body>" + body + "</body>"}))
}

func TestTwoNumbersAreNeverJoined(t *testing.T) {
	runs := func(left, middle, right string) string {
		return "<r><t>" + left + "</t></r>" + middle + "<r><t>" + right + "</t></r>"
	}
	asText := func(left, middle, right string) string { return left + middle + right }
	markup := []string{
		"<s>7</s>", "<del>7</del>", "<sup>7</sup>", "<sub>7</sub>", `<sup><a href="#n">7</a></sup>`, `<img src="a.png">`, "<svg></svg>", "<br>",
		"<span hidden>7</span>", `<b style="text-decoration: line-through">7</b>`, "<button>7</button>", "<input type=checkbox>", "\x07", "⁷", "½",
		"<math><mfrac><mn>7</mn><mn>7</mn></mfrac></math>", "<select><option>7</select>", `<i class="icon"></i>`,
		`<a href="#note">7</a>`, `<span style="position: relative; top: -0.5em; font-size: 75%">7</span>`,
	}
	markdown := slices.Concat(markup, []string{"~", "~~", "~7~", "*7*", "**", "![a](b.png)", "[^1]"})
	formats := map[string]struct {
		between []string
		write   func(left, middle, right string) string
	}{
		"a.html": {markup, asText},
		"a.md":   {markdown, asText},
		"a.mdx":  {slices.Concat(markdown, []string{"<Icon />", "{/* 7 */}"}), asText},
		"a.adoc": {[]string{"^7^", "footnote:[7]", "[.line-through]#7#", "image:a.png[]", "~", "**7**"}, asText},
		"a.txt":  {[]string{"\x07", "\x00", "\f", "⁷", "\n"}, func(l, m, r string) string { return l + m + r + " " + paragraph }},
		"a.csv":  {[]string{"\x07", "\n", "⁷"}, func(l, m, r string) string { return `a,"` + l + m + r + `"` }},
		"a.yaml": {[]string{"\x07"}, asText},
		"a.ipynb": {[]string{"~", "<s>7</s>"}, func(l, m, r string) string {
			return `{"cells": [{"cell_type": "markdown", "source": "` + l + m + r + `"}]}`
		}},
		"a.docx": {[]string{
			"<del><r><delText>7</delText></r></del>", "<r><rPr><strike/></rPr><t>7</t></r>", "<r><footnoteReference/></r>", "<r><drawing/></r>",
			`<r><sym font="Other" char="F041"/></r>`, `<r><rPr><vertAlign val="subscript"/></rPr><t>7</t></r>`, "<r><rPr><vanish/></rPr><t>7</t></r>",
			"<r><txbxContent><p><r><t>7</t></r></p></txbxContent></r>", "<oMath><r><t>7</t></r></oMath>",
		}, func(l, m, r string) string { return wordFile(t, "<p>"+runs(l, m, r)+"</p>") }},
		"a.pptx": {[]string{`<r><rPr strike="sngStrike"/><t>7</t></r>`, `<r><rPr baseline="30000"/><t>7</t></r>`, "<br/>"},
			func(l, m, r string) string {
				return string(deck(t, "<sp><txBody><p>"+runs(l, m, r)+"</p></txBody></sp>"))
			}},
		"a.xlsx": {[]string{"<r><rPr><strike/></rPr><t>7</t></r>", `<r><rPr><vertAlign val="superscript"/></rPr><t>7</t></r>`},
			func(l, m, r string) string {
				return string(workbookOf(t, `<row><c t="s"><v>0</v></c></row>`, "<si>"+runs(l, m, r)+"</si>"))
			}},
		"a provider's text": {[]string{"![a](b.png)", "[[1]](#n)", "<sup>7</sup>", "<s>7</s>", "*7*", "~~", "\x07", "⁷"}, asText},
	}
	reader := newReader(t, Config{})
	rapid.Check(t, func(rt *rapid.T) {
		number := rapid.StringMatching(`[1-6]{1,3}`)
		left := number.Draw(rt, "left")
		right := number.Draw(rt, "right")
		for _, name := range slices.Sorted(maps.Keys(formats)) {
			format := formats[name]
			middle := rapid.SampledFrom(format.between).Draw(rt, name)
			data := format.write("Take "+left, middle, right+" now")
			doc, err := reader.File(t.Context(), name, []byte(data))
			if !Supported(name) {
				doc = Text(evidence.Source{}, "# A\n"+data)
			} else if err != nil {
				rt.Fatal(name, err)
			}
			numbers := strings.FieldsFunc(doc.Text(), func(r rune) bool { return !unicode.IsDigit(r) })
			if !slices.Contains(numbers, left) || !slices.Contains(numbers, right) {
				rt.Fatalf("%s: %q between %s and %s gave %q", name, middle, left, right, doc.Text())
			}
		}
	})
}

func TestNotationInHTMLAndMarkdown(t *testing.T) {
	for markup, want := range map[string]string{
		`$19<sup>99</sup>, <sup>$</sup>5<span class="cents">50</span> or 7<sup>95</sup> €`:                                               "$19.99, $5.50 or 7.95 €",
		"1<sup>1</sup>/<sub>2</sub> cups of H<sub>2</sub>O, or 1½":                                                                       "1 1/2 cups of H2O, or 1 ½",
		"10<sup>−3</sup> m<sup>2</sup>, 2<sup>n+1</sup> and 10⁻⁶":                                                                        "10^−3 m^2, 2^(n+1) and 10^−6",
		"It rose in 2011.<sup>3</sup> So did ⻑野.":                                                                                        "It rose in 2011. So did 長野.",
		"45<sup>1</sup> vans, 12<sup>※2</sup> cars, 26<sup>4</sup> keys, 3<sup>4</sup> ways and 45² bikes":                               "45 vans, 12 cars, 26[^4] keys, 3^4 ways and 45[^2] bikes",
		`$7<small>50</small>, <span class=a>1</span><span class=a>20</span>, 5<img alt=µ src=a.gif>g, <span aria-hidden=true>−</span>18`: "$7.50, 120, 5µg, −18",
		`3<span class=sr-only>+</span><span class=n>1</span><span class=sr-only>/</span><span class=d>8</span> in`:                       "3 1/8 in",
		`So <span style="display:none"><math><mfrac><mn>1</mn><mn>4</mn></mfrac></math></span> of it`:                                    "So 1/4 of it",
		`Take 50 <font face="Symbol">m</font>g`:                                                                                          "Take 50 μg",
		"Is <math><msqrt><mi>x</mi><mo>+</mo><mn>1</mn></msqrt><mo>=</mo><msup><mn>2</mn><mn>8</mn></msup></math>?":                      "Is √(x+1)=2^8?",
		"In 3~5 or 7~10 days, 2*3*4 times, or 3~~5 and 7~~9":                                                                             "In 3~5 or 7~10 days, 2*3*4 times, or 3~~5 and 7~~9",
	} {
		wantBlocks(t, mustRead(t, "a.html", "<p>"+markup), want)
		wantBlocks(t, mustRead(t, "a.md", markup), want)
	}
	wantBlocks(t, mustRead(t, "a.md", "It is ~~900~~650, 価格は~~「9万円」~~8万円、送料は~~900~~650円。"),
		"It is 650, 価格は8万円、送料は650円。")
}

func TestAPageKeepsItsStatesAndLabels(t *testing.T) {
	for markup, want := range map[string][]string{
		`<style>@media screen { .plan .was { text-decoration: line-through } }</style><p class="plan">At <b class="was">$9</b> $5`: {"At $5"},
		`<p><input type=checkbox checked> Insured<br><input type=checkbox> Audited<p>In <select><option>Peru<option selected>Chile</select>`: {
			"[x] Insured", "[ ] Audited", "In Chile",
		},
		`<ul role=tablist><li role=tab>Yearly<li role=tab>Monthly</ul><div role=tabpanel>$8</div><div role=tabpanel hidden>$11</div>`: {
			"item: Yearly: $8", "item: Monthly: $11",
		},
		`<details><summary>Abroad</summary>$20</details><h3><button aria-controls=a>At home</button></h3><div id=a hidden>$4</div>`: {
			"item: Abroad: $20", "heading3: At home", "$4",
		},
		`<div><input type=checkbox></div><div>Audited</div><table><tr><td><img src=a.png alt=Logo></table>`: {"[ ] Audited"},
		`<div class="tabbed-set"><input type=radio checked name=__tabbed_1><div class="tabbed-labels"><label>Linux</label><label>Mac</label></div>
			<div class="tabbed-block">4 GB</div><div class="tabbed-block">8 GB</div></div>`: {"item: Linux: 4 GB", "item: Mac: 8 GB"},
		`<ul><li><svg aria-label="Not included"></svg> Export<li><img alt=Cloud src=a.png> Backups</ul>`: {"item: Not included Export", "item: Backups"},
		`<p>We ran 45<sup>2</sup> vans.<p><sup>2</sup> Some were leased.`:                                {"We ran 45 vans.", "2 Some were leased."},
		`<style>.neg::before { content: "\2212" } .off { display: none } @media print { .on { display: none } }</style>
			<p>Up <b class=neg>4</b> to <b class=off>$9</b><b class=on>$5</b>`: {"Up −4 to $5"},
		`<div class=tabs><button>EU</button><button>US</button></div><div class=pane>3 days</div><div class=pane hidden>9 days</div>
			<button class=accordion>Abroad</button><div>$20</div><button aria-expanded=false aria-controls=z>Firms</button><p id=z hidden>$90`: {
			"item: EU: 3 days", "item: US: 9 days", "item: Abroad: $20", "item: Firms: $90",
		},
		`<ul class=inline-task-list><li class=checked>Keys<li>Logs</ul><ol style="list-style: lower-roman"><li>Cash</ol>`: {
			"item: [x] Keys", "item: [ ] Logs", "item: i. Cash",
		},
		`<div role=alert>This page is archived.</div><div role=alert>Your session has expired.</div>`: {
			"notice: This page is archived.", "Your session has expired.",
		},
		`<div role=table><p role=row><b role=columnheader>Plan</b><b role=columnheader>Old</b><b role=columnheader>SSO</b>
			<p role=row><b role=cell>Team</b><b role=cell style="visibility: hidden">5</b><b role=cell><i class=material-icons>close</i></b></div>`: {
			"row1: Plan | Old | SSO", "row: Team |  | ✗",
		},
		`<table><tr><th>Plan<th>A<th>B<tr><td>SSO<td><i class="fa fa-check fa-2x"></i><td><img src=face-64x64.png></table>`: {
			"row1: Plan | A | B", "row: SSO | ✓ | [icon]",
		},
		`<figure><table><tr><th>Site<th>Rent<tr><td>Hull<td>4</table><figcaption>EUR million</figcaption></figure>`: {
			"EUR million", "row1: Site | Rent", "row: Hull | 4",
		},
		`<ol start=7><li>Payment<ol type=a><li>Cash<li value=4>Card</ol></ol>`: {"item: 7. Payment", "item1: a. Cash", "item1: d. Card"},
		`<table><tr><th>Plan<th>A<th>B<th>C<th>D<th>E<tr><td>SSO<td><i class="fa fa-check"></i><td><img alt=No src=a.png>
			<td><svg></svg><span class=sr-only>Soon</span><td><svg></svg><td class=line-through>4</table>`: {
			"row1: Plan | A | B | C | D | E", "row: SSO | ✓ | No | Soon | [icon]",
		},
		`<table><tr><td rowspan=2>Plan<td colspan=2>2025<tr><td>Low<td>High<tr><td colspan=3>Europe<tr><td>Basic<td colspan=2>5</table>`: {
			"row1: Plan | 2025 | 2025", "row1: Plan | Low | High", "row3: Europe", "row: Basic | 5 | 5",
		},
	} {
		wantBlocks(t, mustRead(t, "a.html", markup), want...)
	}
}

func TestAWordFileKeepsItsNotationAndStates(t *testing.T) {
	clause := func(level, text string) string {
		return `<p><pPr><numPr><ilvl val="` + level + `"/><numId val="1"/></numPr></pPr><r><t>` + text + `</t></r></p>`
	}
	doc := mustRead(t, "a.docx", string(docx(t, map[string]string{
		"word/_rels/document.xml.rels": `<r><r Id="h" Type="x/header" Target="h.xml"/><r Id="f" Type="x/footer" Target="f.xml"/></r>`,
		"word/h.xml":                   `<hdr><p><r><t>旧版</t></r></p></hdr>`,
		"word/f.xml":                   `<ftr><p><r><t>Prices exclude tax</t></r><fldSimple instr="PAGE"><r><t>2</t></r></fldSimple></p></ftr>`,
		"word/styles.xml":              `<styles><style styleId="Old"><rPr><strike/></rPr></style></styles>`,
		"word/numbering.xml": `<n><abstractNum abstractNumId="0">
			<lvl ilvl="0"><start val="12"/><numFmt val="japaneseCounting"/><lvlText val="第%1条"/></lvl>
			<lvl ilvl="1"><start val="4"/><numFmt val="lowerRoman"/><lvlText val="(%2)"/></lvl></abstractNum>
			<num numId="1"><abstractNumId val="0"/></num></n>`,
		"word/document.xml": `<body>` + clause("0", "Fees") + clause("1", "Rent") + clause("1", "Tax") + clause("0", "Term") + clause("1", "End") + `
			<p><r><sym font="Symbol" char="F0B3"/><t> 50 </t></r><r><rPr><rFonts ascii="Symbol"/></rPr><t>m</t></r><r><t>g for 5</t></r>
				<r><txbxContent><p><r><t>20 days</t></r></p></txbxContent></r><r><rPr><rStyle val="Old"/></rPr><t>9</t></r><r><t> weeks</t></r></p>
			<p><r><t>Pay 2</t></r><oMath><f><num><r><t>1</t></r></num><den><r><t>n+1</t></r></den></f></oMath></p>
			<p><sdt><sdtPr><checkbox><checked val="0"/></checkbox></sdtPr></sdt><r><t>Audited</t></r>
				<sdt><sdtPr><showingPlcHdr/></sdtPr><sdtContent><r><t>Choose an item.</t></r></sdtContent></sdt></p>
			<tbl><tr><tc><p><r><t>Zone</t></r></p></tc><tc><p><r><t>Vans</t></r></p></tc></tr>
				<tr><tc><tcPr><vMerge val="restart"/></tcPr><p><r><t>Coast</t></r></p></tc><tc><p><r><t>14</t></r></p></tc></tr>
				<tr><tc><tcPr><vMerge/></tcPr></tc><tc><p><r><t>9</t></r></p></tc></tr>
				<tr><trPr><gridBefore val="1"/></trPr><tc><p><r><t>3</t></r></p></tc></tr></tbl></body>`,
	})))
	wantBlocks(t, doc, "notice: 旧版", "item: 第十二条 Fees", "item1: (iv) Rent", "item1: (v) Tax", "item: 第十三条 Term", "item1: (iv) End",
		"≥ 50 μg for 5 weeks", "20 days", "Pay 2 1/(n+1)", "[ ] Audited",
		"row1: Zone | Vans", "row: Coast | 14", "row: Coast | 9", "row: | 3", "Prices exclude tax")
	for _, p := range doc.Passages() {
		if !slices.Equal(p.Headings, []string{"旧版"}) {
			t.Errorf("%q is under %q, want the page header", p.Text, p.Headings)
		}
	}
}

func TestAWordFileKeepsItsFieldsAndDropsItsPrompts(t *testing.T) {
	wantBlocks(t, mustRead(t, "a.docx", wordFile(t, `<sdt><sdtPr><showingPlcHdr/></sdtPr><sdtContent><p><r><t>Such as 500</t></r></p></sdtContent></sdt>
		<p><r><t>Pay $24</t></r><r><rPr><sz val="12"/></rPr><t>95</t></r><r><t> for </t><instrText>EQ \f(1,2)</instrText></r></p>`)),
		"Pay $24.95 for 1/2")
}

func TestTablesThatAreDrawnInText(t *testing.T) {
	wantBlocks(t, mustRead(t, "a.rst", `+-------+-----+-----+
| Zone  | Van | Car |
+=======+=====+=====+
| Coast | 1   | 2   |
|       +-----+-----+
|       | closed    |
+-------+-----------+

======== ==== ===
Service  Days Fee
======== ==== ===
Next day      9
======== ==== ===
`), "row1: Zone | Van | Car", "row: Coast | 1 | 2", "row: Coast | closed | closed", "row1: Service | Days | Fee", "row: Next day |  | 9")
}

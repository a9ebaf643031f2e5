package read

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// at draws text in Helvetica.
func at(x, y, size float64, text string) string {
	return fmt.Sprintf("BT /F %g Tf %g %g Td (%s) Tj ET\n", size, x, y, text)
}

// japaneseAt draws text of 12 points in the font H or V.
func japaneseAt(font string, x, y int, text string) string {
	hex := ""
	for _, r := range text {
		hex += fmt.Sprintf("%04x", r)
	}
	return fmt.Sprintf("BT /%s 12 Tf %d %d Td <%s> Tj ET\n", font, x, y, hex)
}

// rowAt draws cells 100 points apart.
func rowAt(y float64, cells ...string) (drawn string) {
	for i, text := range cells {
		drawn += at(50+100*float64(i), y, 10, text)
	}
	return drawn
}

func testPDFLayout(t *testing.T, r *Reader) {
	running := func(page int, body string) string {
		return at(50, 760, 9, "Superseded by the 2026 edition") + body + at(50, 30, 9, "Depot survey") + at(500, 30, 9, fmt.Sprint(page))
	}
	for name, c := range map[string]struct {
		annotations string
		pages, want []string
	}{
		"a footnote's mark goes and an exponent stays": {"", []string{
			at(50, 700, 10, "We ran 45") + at(96, 704, 6, "3") + at(103, 700, 10, "vans on 10") + at(152, 704, 6, "3") + at(159, 700, 10, "routes.") +
				at(50, 90, 8, "3 Some were leased."),
		}, []string{"We ran 45 vans on 10^3 routes.", "3 Some were leased."}},
		"a mark without a note is not called an exponent": {"", []string{
			at(50, 700, 10, "We ran 45") + at(96, 704, 6, "3") + at(103, 700, 10, "vans of H") + at(145.3, 698, 6, "2") + at(148.7, 700, 10, "O."),
		}, []string{"We ran 45[^3] vans of H2O."}},
		"a superscript that the font draws": {"", []string{"BT /F 10 Tf 50 700 Td (It is 10) Tj /R 10 Tf (2) Tj /F 10 Tf ( miles.) Tj ET"},
			[]string{"It is 10^2 miles."}},
		"a symbol that is given as its letter": {"", []string{"BT /F 10 Tf 50 700 Td (Take 50 ) Tj /S 10 Tf (m) Tj /F 10 Tf (g.) Tj ET"},
			[]string{"Take 50 μg."}},
		"a fraction within a fraction": {"", []string{
			at(50, 700, 10, "It is") + at(80, 706, 10, "8") + "72 702.5 21 0.4 re f\n" + at(72, 690, 10, "1+") +
				at(87, 694.5, 7, "3") + "86.5 692.5 5 0.4 re f\n" + at(87, 686, 7, "4") + at(97, 700, 10, "miles."),
		}, []string{"It is 8/(1+ 3/4) miles."}},
		"ruby": {"", []string{
			japaneseAt("H", 50, 700, "倉庫は三棟ある。") + strings.Replace(japaneseAt("H", 52, 712, "そうこ"), " 12 ", " 6 ", 1),
		}, []string{"倉庫は三棟ある。"}},
		"a list shows its label": {"<</Subtype/Widget/FT/Ch/Ff 131072/T(c)/V(BR)/Opt[[(BR)(Brazil)]]/Rect[100 697 200 710]>>",
			[]string{at(50, 700, 10, "Stored in:")}, []string{"Stored in: Brazil"}},
		"merged cells without borders": {"", []string{
			at(50, 693, 10, "Zone") + at(200, 700, 10, "Days") + rowAt(686, "", "Fast", "Slow") +
				at(50, 665, 10, "Coast") + rowAt(672, "", "2.5", "9.5") + at(205, 658, 10, "14") + rowAt(644, "Hills", "3.5", "8.5"),
		}, []string{"row1: Zone | Days | Days", "row1: Zone | Fast | Slow", "row: Coast | 2.5 | 9.5", "row: Coast | 14 | 14", "row: Hills | 3.5 | 8.5"}},
		"a merged cell that the lines leave out, and a caption between two tables": {"", []string{
			rowAt(700, "Zone", "Vans") + rowAt(686, "Coast", "14") + "140 682 m 200 682 l S\n" + rowAt(672, "", "9") +
				at(20, 656, 10, "Table 2. Staff") + rowAt(640, "Site", "Men") + rowAt(626, "Hull", "3"),
		}, []string{"row1: Zone | Vans", "row: Coast | 14", "row: Coast | 9", "Table 2. Staff", "row1: Site | Men", "row: Hull | 3"}},
		"an icon in a cell, under an empty corner": {"", []string{
			rowAt(700, "", "Free", "Team") + rowAt(686, "Audit", "", "No") + "150 685 8 8 re f\n" + rowAt(672, "Chat", "Yes", "Yes"),
		}, []string{"row1: | Free | Team", "row: Audit | [icon] | No", "row: Chat | Yes | Yes"}},
		"a table goes on in the columns of the last page": {"", []string{
			rowAt(700, "Depot", "In", "Out") + rowAt(686, "Leeds", "", "250"), rowAt(700, "Hull", "", "12") + rowAt(686, "Bath", "", "14"),
		}, []string{"row1: Depot | In | Out", "row: Leeds |  | 250", "row: Hull |  | 12", "row: Bath |  | 14"}},
		"a box beside a column": {"", []string{
			at(50, 700, 10, "The lease runs for a term of 5") + at(300, 700, 10, "Key fact: 20 percent") +
				at(50, 688, 10, "years from the day of the") + at(300, 688, 10, "of sites are leased.") + at(50, 676, 10, "handover."),
		}, []string{"The lease runs for a term of 5 years from the day of the handover.", "Key fact: 20 percent of sites are leased."}},
		"the right column is drawn first": {"", []string{
			at(300, 700, 10, "Two of them were later sold off") + at(300, 688, 10, "for scrap.") +
				at(50, 700, 10, "The depot kept all of its 45 vans") + at(50, 688, 10, "until spring."),
		}, []string{"The depot kept all of its 45 vans until spring.", "Two of them were later sold off for scrap."}},
		"a box that is ticked with a letter": {"", []string{
			"50 699 9 9 re S\n" + at(51, 700, 10, "X") + at(64, 700, 10, "Insured") + at(50, 680, 10, "Audited") + "90 679 9 9 re S",
		}, []string{"item: [x] Insured", "Audited [ ]"}},
		"groups of columns that repeat, with labels at the left and figures at the right": {"", []string{
			at(120, 700, 10, "Sales") + at(280, 700, 10, "Costs") + rowAt(686, "Site", "2024", "2025", "2024", "2025") +
				rowAt(672, "Hull", "1", "2", "3", "4"),
		}, []string{"row1: | Sales | Sales | Costs | Costs", "row1: Site | 2024 | 2025 | 2024 | 2025", "row: Hull | 1 | 2 | 3 | 4"}},
		"a superscript that is drawn after its paragraph, and a lone page's footer": {"", []string{
			at(50, 700, 10, "It is 10") + at(89, 700, 10, "miles.") + at(50, 660, 10, "So it is.") + at(81.2, 704, 6, "6") + at(50, 30, 8, "Superseded"),
		}, []string{"notice: Superseded", "It is 10^6 miles.", "So it is.", "Superseded"}},
		"a stacked fraction": {"", []string{
			at(50, 700, 10, "It is 2") + at(77, 705, 7, "1") + "76.5 702.5 5 0.4 re f\n" + at(77, 696, 7, "4") + at(85, 700, 10, "miles."),
		}, []string{"It is 2 1/4 miles."}},
		"struck-out text goes and underlined text stays": {"<</Subtype/StrikeOut/Rect[98 697 111 709]>>", []string{
			at(50, 700, 10, "Pay 90 80 70 now.") + "70 703 m 81 703 l S 84 698 11 0.5 re f",
		}, []string{"Pay 80 now."}},
		"a form's values": {
			"<</Subtype/Widget/FT/Btn/T(a)/V/Yes/AS/Yes/AP<</N<</Yes<<>>>>>>/Rect[50 698 60 708]>>" +
				"<</Subtype/Widget/FT/Btn/T(b)/V/Off/AS/Off/AP<</N<</Yes<<>>>>>>/Rect[50 678 60 688]>>" +
				"<</Subtype/Widget/FT/Tx/T(c)/V(Brazil)/Rect[100 657 200 670]>>",
			[]string{at(64, 700, 10, "Insured") + at(64, 680, 10, "Audited") + at(50, 660, 10, "Stored in:")},
			[]string{"item: [x] Insured", "item: [ ] Audited", "Stored in: Brazil"},
		},
		"printed check boxes": {"", []string{
			"50 699 9 9 re S 52 703 m 54 701 l 57 706 l S 50 679 9 9 re S\n" + at(64, 700, 10, "Insured") + at(64, 680, 10, "Audited"),
		}, []string{"item: [x] Insured", "item: [ ] Audited"}},
		"a table over three pages, under a running header": {"", []string{
			running(1, rowAt(700, "Depot", "In", "Out")+rowAt(686, "Leeds", "", "250")),
			running(2, rowAt(700, "Depot", "In", "Out")+rowAt(686, "York", "700", "9")),
			running(3, rowAt(700, "Hull", "1", "2")+rowAt(686, "Bath", "3", "4")),
		}, []string{
			"notice: Superseded by the 2026 edition", "row1: Depot | In | Out", "row: Leeds |  | 250", "row: York | 700 | 9",
			"row: Hull | 1 | 2", "row: Bath | 3 | 4",
		}},
		"a chapter's title is no notice": {"", append(slices.Repeat([]string{""}, 4),
			at(50, 760, 9, "Obsolete gates 5")+at(50, 700, 10, "One is left in the north."),
			at(50, 760, 9, "Obsolete gates 6")+at(50, 700, 10, "None is left in the south."),
		), []string{"One is left in the north.", "None is left in the south."}},
		"a table that is drawn a column at a time": {"", []string{
			at(50, 700, 10, "Depot") + at(50, 686, 10, "Leeds") + at(50, 672, 10, "York") +
				at(150, 700, 10, "Vans") + at(150, 686, 10, "14") + at(150, 672, 10, "9"),
		}, []string{"row1: Depot | Vans", "row: Leeds | 14", "row: York | 9"}},
		"a ruled table with a merged cell": {"", []string{
			"45 655 200 60 re 145 655 m 145 715 l 45 695 m 245 695 l 145 675 m 245 675 l S\n" +
				rowAt(700, "Zone", "Vans") + at(50, 672, 10, "Coast") + rowAt(680, "", "14") + rowAt(660, "", "9"),
		}, []string{"row1: Zone | Vans", "row: Coast | 14", "row: Coast | 9"}},
		"columns that are drawn a line of each at a time": {"", []string{
			at(50, 700, 10, "The first depot sent out 4,200") + at(300, 700, 10, "The second depot lost all of 310") +
				at(50, 688, 10, "parcels in the month of March.") + at(300, 688, 10, "crates in the flood that spring."),
		}, []string{"The first depot sent out 4,200 parcels in the month of March.", "The second depot lost all of 310 crates in the flood that spring."}},
		"vertical Japanese, in a font that is not embedded": {"", []string{
			japaneseAt("V", 500, 700, "港の倉庫は、四月に三百個の") + japaneseAt("V", 480, 700, "荷物を送り出した。"),
		}, []string{"港の倉庫は、四月に三百個の荷物を送り出した。"}},
		"a statute's captions, and a character that is drawn alone": {"", []string{
			japaneseAt("H", 50, 700, "第一条　この規程は、倉庫の使用について必要な事項を定める。") + japaneseAt("H", 62, 684, "（料金）") +
				japaneseAt("H", 50, 668, "第二条　月に") + japaneseAt("H", 122, 668, "六") + japaneseAt("H", 134, 668, "万円とする。"),
		}, []string{"第一条 この規程は、倉庫の使用について必要な事項を定める。", "heading6: （料金）", "第二条 月に六万円とする。"}},
	} {
		t.Run(name, func(t *testing.T) {
			doc, err := r.File(t.Context(), "a.pdf", drawnPDF(c.annotations, c.pages...))
			if err != nil {
				t.Fatal(err)
			}
			wantBlocks(t, doc, c.want...)
		})
	}
}

// testPDFDigitsNeverMeet puts each case on a page of one file, since a file takes long to open.
func testPDFDigitsNeverMeet(t *testing.T, r *Reader) {
	const digit = 5.56 // its width at 10 points
	var pages, joined []string
	for i := range 60 {
		left := fmt.Sprint(i*37 + 1)
		right := fmt.Sprint(i*11 + 3)
		x := 81.12 + digit*float64(len(left))
		middle := []string{at(x, 704, 6, "7"), at(x, 698, 6, "7"), at(x, 700, 10, "7") + fmt.Sprintf("%g 703 5.5 0.5 re f\n", x)}[i%3]
		pages = append(pages, at(50, 700, 10, "About "+left)+middle+at(x+digit, 700, 10, right+strings.Repeat(" vans", i+1)+"."))
		joined = append(joined, left+right+"|"+left+"7|7"+right+" ")
	}
	doc, err := r.File(t.Context(), "a.pdf", drawnPDF("", pages...))
	if err != nil || len(doc.Blocks) != len(pages) {
		t.Fatalf("%d blocks, error %v", len(doc.Blocks), err)
	}
	for i, b := range doc.Blocks {
		if lazyRegexp(`\b(` + joined[i] + `)`)().MatchString(b.Text) {
			t.Errorf("digits met in %q", b.Text)
		}
	}
}

func TestLayoutLosesNoWord(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var page pdfPage
		for i := range rapid.IntRange(1, 30).Draw(t, "count") {
			left := 40 * float64(rapid.IntRange(0, 6).Draw(t, "x"))
			page.fragments = append(page.fragments, fragment{
				text: fmt.Sprintf(rapid.SampledFrom([]string{"%03d", "w%03d", "Some longer words %03d"}).Draw(t, "form"), i),
				left: left, right: left + float64(rapid.IntRange(5, 90).Draw(t, "width")),
				base: 6 * float64(rapid.IntRange(0, 12).Draw(t, "y")), size: 10,
			})
		}
		if rapid.Bool().Draw(t, "ruled") {
			page.lattices = latticesOf([]box{{0, 0, 200, 0}, {0, 30, 200, 30}, {0, 60, 200, 60}}, []box{{0, 0, 0, 60}, {100, 0, 100, 30}})
		}
		text := fmt.Sprint((&layout{}).page(page))
		for i := range page.fragments {
			if !strings.Contains(text, fmt.Sprintf("%03d", i)) {
				t.Fatalf("fragment %d is missing from %s", i, text)
			}
		}
	})
}

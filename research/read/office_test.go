package read

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"
)

func docx(t *testing.T, parts map[string]string) []byte {
	t.Helper()
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, content := range parts {
		part, err := archive.CreateHeader(&zip.FileHeader{Name: name})
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprint(part, content)
	}
	archive.Close()
	return file.Bytes()
}

func TestAWordFileIsReadAsItIsShown(t *testing.T) {
	doc := mustRead(t, "a.DOCX", string(docx(t, map[string]string{
		"docProps/core.xml": `<core><title>Plan</title><modified>2024-05-03T10:00:00Z</modified></core>`,
		"word/styles.xml":   `<styles><style styleId="1"><name val="heading 2"/></style><style styleId="11"><name val="toc 1"/></style></styles>`,
		"word/document.xml": `<body><p><pPr><pStyle val="11"/></pPr><r><t>概要 1</t></r></p>
			<p><pPr><pStyle val="1"/></pPr><r><ruby><rt><r><t>がいよう</t></r></rt><rubyBase><r><t>概要</t></r></rubyBase></ruby></r></p>
			<p><r><t>It holds </t></r><del><r><delText>9</delText></r></del><ins><r><t>10</t></r></ins>
				<r><rPr><vertAlign val="superscript"/></rPr><t>6</t></r><r><rPr><vanish/></rPr><t>secret</t></r><r><tab/><t>tonnes.</t></r></p>
			<p><pPr><numPr><numId val="3"/></numPr></pPr><r><t>Gates</t></r></p>
			<tbl><tr><tc><tcPr><gridSpan val="2"/></tcPr><p><r><t>Site</t></r></p></tc><tc><p><r><t>MW</t></r></p></tc></tr>
				<tr><tc><p><r><t>Rance</t></r></p></tc><tc><p/></tc><tc><p><r><t>240</t></r></p></tc></tr></tbl></body>`,
		"word/footnotes.xml": `<footnotes><footnote><p><r><t>At spring tide.</t></r></p></footnote></footnotes>`,
	})))
	wantSource(t, doc, "Plan", "2024-05-03")
	wantBlocks(t, doc, "heading2: 概要", "It holds 10^6 tonnes.", "item: Gates", "row1: Site | Site | MW", "row: Rance |  | 240", "At spring tide.")
}

func TestAWordFileThatUnpacksTooLargeIsRefusedUnread(t *testing.T) {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	if _, err := archive.CreateRaw(&zip.FileHeader{Name: "word/document.xml", Method: zip.Deflate, UncompressedSize64: maxUnzippedBytes + 1}); err != nil {
		t.Fatal(err)
	}
	archive.Close()
	_, err := newReader(t, Config{}).File(t.Context(), "a.docx", file.Bytes())
	wantRefusal(t, err, "unpacks to more than")
}

// pdf writes a file with the given lines on each page. PDFium rebuilds its missing cross-reference table.
func pdf(pages ...string) []byte {
	streams := make([]string, len(pages))
	for i, page := range pages {
		streams[i] = "BT /F 10 Tf 14 TL 40 700 Td (" + strings.ReplaceAll(page, "\n", ") Tj T* (") + ") Tj ET"
	}
	return drawnPDF("", streams...)
}

// drawnPDF writes a file with the given drawing on each page, and annotations on all. Its fonts are
// F, which is Helvetica; S for symbols; R, whose 2 is drawn raised; and H and V for Japanese across and down.
func drawnPDF(annotations string, streams ...string) []byte {
	const japanese = "<</Type/Font/Subtype/Type0/BaseFont/Mincho/Encoding/UniJIS-UCS2-%s/DescendantFonts[<</Type/Font/Subtype/CIDFontType0" +
		"/BaseFont/Mincho/CIDSystemInfo<</Registry(Adobe)/Ordering(Japan1)/Supplement 2>>>>]>>"
	fonts := fmt.Sprintf("/F 3 0 R/H"+japanese+"/V"+japanese, "H", "V") + "/S<</Type/Font/Subtype/Type1/BaseFont/OpenSymbol/Encoding/WinAnsiEncoding>>" +
		"/R<</Type/Font/Subtype/Type3/FontBBox[0 -200 1000 900]/FontMatrix[.001 0 0 .001 0 0]/CharProcs<</two 5 0 R>>" +
		"/Encoding<</Differences[50/two]>>/FirstChar 50/LastChar 50/Widths[350]>>"
	var objects, kids strings.Builder
	objects.WriteString("5 0 obj <</Length 43>> stream\n350 0 0 400 300 800 d1 0 400 300 400 re f  \nendstream endobj\n")
	for i, stream := range streams {
		id := 10 + 2*i
		fmt.Fprintf(&kids, "%d 0 R ", id)
		fmt.Fprintf(&objects, "%d 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<<%s>>>>/Annots[%s]/Contents %d 0 R>> endobj\n",
			id, fonts, annotations, id+1)
		fmt.Fprintf(&objects, "%d 0 obj <</Length %d>> stream\n%s\nendstream endobj\n", id+1, len(stream), stream)
	}
	return fmt.Appendf(nil, "%%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[]>>>> endobj\n2 0 obj <</Type/Pages/Kids[%s]/Count %d>> endobj\n"+
		"3 0 obj <</Type/Font/Subtype/Type1/BaseFont/Helvetica>> endobj\n4 0 obj <</Title(Survey)/CreationDate(D:20240503101500Z)>> endobj\n"+
		"%strailer <</Root 1 0 R/Info 4 0 R>>\n%%%%EOF", &kids, len(streams), &objects)
}

// The cases share a Reader, because the engine takes seconds to start.
func TestPDF(t *testing.T) {
	t.Parallel()
	r := newReader(t, Config{})
	t.Run("a fact is found on its page, after a blank cover", func(t *testing.T) {
		pages := make([]string, 40)
		for i := 1; i < len(pages); i++ {
			pages[i] = fmt.Sprintf("Estuary survey\nStation %d saw nothing.\n%d", i, i+1)
		}
		pages[36] = "Estuary survey\nThe range of the spring tide at the mouth of the river\nRance is 13.5 metres, which is more than at any other\n37"
		pages[37] = "Estuary survey\nsite in France. Neap tides are lower.\n38"
		doc, err := r.File(t.Context(), "a.pdf", pdf(pages...))
		if err != nil {
			t.Fatal(err)
		}
		wantSource(t, doc, "Survey", "2024-05-03")
		doc.Blocks = doc.Blocks[35:37]
		wantBlocks(t, doc, "The range of the spring tide at the mouth of the river Rance is 13.5 metres, which is more than at any other site in France.", "Neap tides are lower.")
		if doc.Blocks[0].Page != 37 || doc.Blocks[1].Page != 38 {
			t.Errorf("blocks = %+v, want pages 37 and 38", doc.Blocks)
		}
	})
	t.Run("layout", func(t *testing.T) { testPDFLayout(t, r) })
	t.Run("digits", func(t *testing.T) { testPDFDigitsNeverMeet(t, r) })
	t.Run("a scan is unreadable", func(t *testing.T) {
		_, err := r.File(t.Context(), "a.pdf", pdf("", "2", ""))
		wantRefusal(t, err, errScanned)
	})
	t.Run("a broken file is unreadable", func(t *testing.T) {
		_, err := r.File(t.Context(), "a.pdf", pdf("Tides turn.")[:40])
		wantRefusal(t, err, errDamaged)
	})
	t.Run("reads that are stopped leave the engine working", func(t *testing.T) {
		long := pdf(strings.Split(strings.Repeat(strings.Repeat(paragraph[:80]+"\n", 40)+"\f", 1000), "\f")...)
		for range pdfWorkers + 1 {
			ctx, cancel := context.WithCancel(t.Context())
			time.AfterFunc(50*time.Millisecond, cancel)
			if _, err := r.File(ctx, "a.pdf", long); !errors.Is(err, ErrNotTried) {
				t.Errorf("error = %v, want ErrNotTried", err)
			}
		}
		doc, err := r.File(t.Context(), "a.pdf", pdf("Tides turn."))
		if err != nil {
			t.Fatal(err)
		}
		wantBlocks(t, doc, "Tides turn.")
	})
}

const linkNamespace = `xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"`

// deck writes a presentation whose second slide has the given shapes, after a hidden one.
func deck(t *testing.T, shapes string) []byte {
	t.Helper()
	return docx(t, map[string]string{
		"ppt/presentation.xml":            `<p ` + linkNamespace + `><sldIdLst><sldId id="256" r:id="b"/><sldId id="257" r:id="a"/></sldIdLst></p>`,
		"ppt/_rels/presentation.xml.rels": `<r><r Id="a" Target="slides/1.xml"/><r Id="b" Target="/ppt/slides/2.xml"/></r>`,
		"ppt/slides/1.xml":                `<sld><cSld><spTree>` + shapes + `</spTree></cSld></sld>`,
		"ppt/slides/2.xml":                `<sld show="0"><cSld><spTree><sp><txBody><p><r><t>Unshown</t></r></p></txBody></sp></spTree></cSld></sld>`,
		"ppt/slides/_rels/1.xml.rels":     `<r><r Id="n" Type="x/notesSlide" Target="../notes.xml"/><r Id="c" Target="../chart.xml"/></r>`,
		"ppt/notes.xml":                   `<notes><cSld><spTree><sp><txBody><p><r><t>Say so.</t></r></p></txBody></sp></spTree></cSld></notes>`,
		"ppt/chart.xml": `<c><chart><ser><tx><pt idx="0"><v>Share</v></pt></tx><cat><pt idx="0"><v>North</v></pt></cat>
			<val><formatCode>0%</formatCode><pt idx="0"><v>0.4</v></pt></val></ser></chart></c>`,
	})
}

// workbookOf writes a workbook whose second sheet has the given content, after a hidden one.
// Its styles from 1 on are a percentage, a date, a sum of money and struck-out text.
func workbookOf(t *testing.T, sheet, sharedStrings string) []byte {
	t.Helper()
	return docx(t, map[string]string{
		"xl/workbook.xml":            `<w ` + linkNamespace + `><sheets><sheet name="Old" state="hidden" r:id="a"/><sheet name="Rents" r:id="a"/></sheets></w>`,
		"xl/_rels/workbook.xml.rels": `<r><r Id="a" Target="sheet.xml"/></r>`,
		"xl/sheet.xml":               `<worksheet>` + sheet + `</worksheet>`,
		"xl/sharedStrings.xml":       `<sst>` + sharedStrings + `</sst>`,
		"xl/styles.xml": `<s><numFmts><numFmt numFmtId="164" formatCode="&quot;$&quot;#,##0;(&quot;$&quot;#,##0)"/></numFmts>
			<fonts><font/><font><strike/></font></fonts>
			<cellXfs><xf/><xf numFmtId="10"/><xf numFmtId="14"/><xf numFmtId="164"/><xf fontId="1"/></cellXfs></s>`,
	})
}

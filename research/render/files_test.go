package render

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"dossier/research"
	"dossier/research/check"
)

// compared is a comparison whose table has a row for each of these cells.
func compared(summary, column string, cells ...string) research.Run {
	run := finished()
	run.Outlines = []research.Outline{{Shape: research.Comparison}}
	run.Report.Summary.Blocks = []check.Block{block(check.Paragraph, claim(summary, 1))}
	table := []check.Block{{Kind: check.Header, Columns: []string{"Host", column}}}
	for i, cell := range cells {
		row := check.Block{Kind: check.Row, Title: string(rune('A' + i)), Claims: []check.Claim{{}}}
		if cell != "" {
			row.Claims[0] = claim(cell, 1)
		}
		table = append(table, row)
	}
	run.Report.Sections = []research.Section{{ID: "grid", Title: "Hosts: a/b [2026]", Blocks: table}}
	return run
}

func ok[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func opened(run research.Run) *excelize.File {
	return ok(excelize.OpenReader(bytes.NewReader(ok(Excel(run)))))
}

func TestAWorkbookHoldsNumbersAsNumbersAndShowsThemAsWritten(t *testing.T) {
	for _, c := range []struct{ cells, values []string }{
		{[]string{"$1,250.50 a month", "about $90 a month (Pro)", "€7 a month", ""}, []string{"1250.5", "90", "€7 a month", "unknown"}},
		{[]string{"99.99%", "-2%"}, []string{"0.9999", "-0.02"}},
		{[]string{"1 day", "7 days", "2 weeks", "3.8.0", "007"}, []string{"1", "7", "2 weeks", "3.8.0", "007"}},
		{[]string{"約1,200円（税込）", "980円"}, []string{"1200", "980"}},
	} {
		book := opened(compared("", "Cost", c.cells...))
		sheet := book.GetSheetName(0)
		values := ok(book.GetCols(sheet, excelize.Options{RawCellValue: true}))[1][1:]
		shown := ok(book.GetCols(sheet))[1][1:]
		for i, cell := range c.cells {
			if values[i] != c.values[i] || cell != "" && shown[i] != cell {
				t.Errorf("%q is stored as %q and shown as %q, want it stored as %q", cell, values[i], shown[i], c.values[i])
			}
		}
	}
}

func TestAWorkbookHasEachCellsQuoteAndAllEvidence(t *testing.T) {
	book := opened(compared("Choose A.", "Cost", "$5", ""))
	if got, want := book.GetSheetList(), []string{"Hosts a b 2026", "Evidence"}; !slices.Equal(got, want) {
		t.Fatalf("the sheets are %q, want %q", got, want)
	}
	comments := ok(book.GetComments("Hosts a b 2026"))
	if len(comments) != 1 || comments[0].Cell != "B2" || !strings.Contains(comments[0].Text, "It opened.\n— [1] The Orlen barrage") {
		t.Errorf("the comments are %+v, want the quote on B2 alone", comments)
	}
	want := []string{
		"Hosts: a/b [2026]", "A — Cost: $5", "Stated by the source", "It opened.", "1", "The Orlen barrage", "2024-05-01", refs[0].URL,
	}
	if got := ok(book.GetRows("Evidence"))[2]; !slices.Equal(got, want) {
		t.Errorf("the cell's evidence is %q, want %q", got, want)
	}
}

func TestACSVIsTheTableAndJSONHasItToo(t *testing.T) {
	run := compared("", "Cost", "-5", "", "a, \"b\"")
	records := ok(csv.NewReader(bytes.NewReader(ok(CSV(run)))).ReadAll())
	want := [][]string{{"\ufeffHost", "Cost", "Sources"}, {"A", "-5", refs[0].URL}, {"B", "unknown", ""}, {"C", `a, "b"`, refs[0].URL}}
	if !reflect.DeepEqual(records[:len(records)-1], want) {
		t.Errorf("the records are %q, want %q", records, want)
	}
	var result struct{ Tables []tableJSON }
	if err := json.Unmarshal(ok(JSON(run)), &result); err != nil || !slices.Equal(result.Tables[0].Rows[1], []string{"B", ""}) {
		t.Errorf("the tables are %+v (%v)", result.Tables, err)
	}
}

// partsOf returns an archive's files, and fails unless each is well-formed XML.
func partsOf(t *testing.T, data []byte) map[string]string {
	t.Helper()
	archive := ok(zip.NewReader(bytes.NewReader(data), int64(len(data))))
	parts := map[string]string{}
	for _, file := range archive.File {
		parts[file.Name] = string(ok(fs.ReadFile(archive, file.Name)))
		decoder := xml.NewDecoder(strings.NewReader(parts[file.Name]))
		var err error
		for err == nil {
			_, err = decoder.Token()
		}
		if !errors.Is(err, io.EOF) {
			t.Fatalf("%s: %v", file.Name, err)
		}
	}
	return parts
}

func TestAWordFileHasRealHeadingsTablesListsAndLinks(t *testing.T) {
	parts := partsOf(t, ok(Word(finished())))
	for part, wanted := range map[string][]string{
		"word/document.xml": {
			`"Heading1"`, `"Heading2"`, "<w:tblHeader/>", `<w:numId w:val="10"/>`, "R&amp;D &lt;5%",
			`r:id="link0" w:tooltip="It opened."`, `w:anchor="source3"`, `w:name="source3"`, "2026-03-01 · Written by AI",
		},
		"word/numbering.xml":           {`<w:num w:numId="10">`},
		"word/_rels/document.xml.rels": {`Id="link0"`, `Target="https://example.com/orlen#:~:text=It%20opened."`},
	} {
		for _, want := range wanted {
			if !strings.Contains(parts[part], want) {
				t.Errorf("%s lacks %s", part, want)
			}
		}
	}
}

func TestEveryFormatRendersEveryKindOfRunAndIsMarkedAsOurs(t *testing.T) {
	const reach = 512
	for _, format := range formats {
		for _, run := range []research.Run{finished(), answered(), ruled(), {}} {
			data := string(ok(format.Render(run)))
			if ends := data[:min(reach, len(data))] + data[max(len(data)-reach, 0):]; !strings.Contains(ends, research.OutputMark) {
				t.Errorf("a %s file of a %q run has no mark", format.Extensions[0], run.Request.Kind)
			}
		}
	}
}

func FuzzTextStaysTextInOfficeFiles(f *testing.F) {
	for _, text := range []string{"=1+1", "+A1", "-A1", "@SUM(A1)", " ＝1", "a;=1", "</w:t>&\x00\uffff", `5 "x"`, "'History'", "1e9 😀"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		run := compared(text, text, text)
		run.Report.Title = text
		run.Report.Sections[0].Title = text
		partsOf(t, ok(Word(run)))
		for name, part := range partsOf(t, ok(Excel(run))) {
			if strings.Contains(part, "<f>") {
				t.Errorf("%s has a formula", name)
			}
		}
		reader := csv.NewReader(bytes.NewReader(ok(CSV(run))))
		for _, field := range slices.Concat(ok(reader.ReadAll())...) {
			for cell := range strings.SplitSeq(field, ";") {
				if strings.IndexAny(strings.TrimSpace(cell), "=+-@＝") == 0 && !negative.MatchString(field) {
					t.Errorf("a spreadsheet would run %q", field)
				}
			}
		}
	})
}

func TestOnlyAmountsThatTheSummaryQuotesAreDrawn(t *testing.T) {
	page := string(ok(HTML(compared("A costs $50.", "Cost", "$50", "$200", ""))))
	if strings.Count(page, `class="bar"`) != 2 || !strings.Contains(page, "width: 25.0%") || !strings.Contains(page, "width: 100.0%") {
		t.Errorf("want bars of 25%% and 100%%, and none for the unknown cell, in %s", page)
	}
	inSummary := compared("A is nearest.", "Cost", "$50", "$200") // A table does not quote itself.
	inSummary.Report.Summary.Blocks = append(inSummary.Report.Summary.Blocks, inSummary.Report.Sections[0].Blocks...)
	for _, run := range []research.Run{
		inSummary,
		compared("A opened in 1966.", "Opened", "1966", "824"),
		compared("A has it from 2.6.", "Version", "2.6", "7.0"),
		compared("A has 2 GB.", "Memory", "2 GB", "500 MB"),
	} {
		if page := string(ok(HTML(run))); strings.Contains(page, "<figure>") {
			t.Errorf("%q was drawn", run.Report.Sections[0].Blocks[0].Columns[1])
		}
	}
}

func TestTheColumnThatTheAnswerQuotesIsDrawn(t *testing.T) {
	run := compared("Choose A, at $50.", "Cost", "$50", "$200")
	run.Report.Summary.Blocks[0].Claims = append(run.Report.Summary.Blocks[0].Claims, claim("It keeps logs for 60 days.", 1))
	table := run.Report.Sections[0].Blocks
	table[0].Columns = append(table[0].Columns, "Logs")
	table[1].Claims = append(table[1].Claims, claim("60", 1))
	table[2].Claims = append(table[2].Claims, claim("14", 1))
	if page := string(ok(HTML(run))); !strings.Contains(page, "<figcaption>Cost<") {
		t.Errorf("the cost is not drawn in %s", page)
	}
}

func TestAWorkbookHasTheAnswerUnderItsFirstTable(t *testing.T) {
	book := opened(compared("Choose A.", "Cost", "$5"))
	if column := ok(book.GetCols(book.GetSheetName(0)))[0]; column[0] != "Host" || !slices.Contains(column, "Choose A.") {
		t.Errorf("the first column is %q", column)
	}
}

func TestARequestForFilesGetsThoseThatItNames(t *testing.T) {
	for request, want := range map[string]string{
		"as Word, please": ".docx", "ＥｘｃｅｌとCSVでください": ".xlsx.csv", "a spreadsheet": ".xlsx", "export it": ".docx.xlsx.csv",
	} {
		got := strings.Join(each(Exported(finished(), request), func(f Format) string { return f.Extensions[0] }), "")
		if got != want {
			t.Errorf("%q gets %s, want %s", request, got, want)
		}
	}
}

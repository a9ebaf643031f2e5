package render

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"regexp"
	"strings"

	"dossier/research"
	"dossier/research/cite"
	"dossier/research/wording"
)

// CSV renders a result's first table, with each row's sources in a last column. A result with no table gives its claims and their evidence.
func CSV(run research.Run) ([]byte, error) {
	r := resultOf(run)
	records := r.evidenceRecords()
	if tables := r.tables(); len(tables) > 0 {
		records = r.tableRecords(tables[0])
	}
	// CSV has no comments, so the notice is a last row, as wide as the others.
	notice := make([]string, len(records[0]))
	notice[0] = strings.TrimSpace(provenance(run) + " (" + research.OutputMark + ")")
	records = append(records, notice)

	out := bytes.NewBufferString("\ufeff") // without this mark, Excel reads the file in the system's old encoding
	w := csv.NewWriter(out)
	w.UseCRLF = true
	if err := w.WriteAll(each(records, func(record []string) []string { return each(record, inert) })); err != nil {
		return nil, fmt.Errorf("render CSV: %w", err)
	}
	return out.Bytes(), nil
}

func (r result) evidenceRecords() [][]string {
	header := [][]string{inLanguage(evidenceColumns, r.lang)}
	return append(header, each(r.evidenceLines(), func(l evidenceLine) []string { return l.cells(r.lang) })...)
}

func (r result) tableRecords(t table) [][]string {
	records := [][]string{append(each(t.columns, Unmarked), wording.SourcesHeading.In(r.lang))}
	for _, row := range t.rows {
		record := append([]string{Unmarked(row.Title)}, each(row.Claims, r.cellText)...)
		sources := each(cite.Cited(row.Claims, r.refs), cite.Citation.Address)
		records = append(records, append(record, strings.Join(sources, " ")))
	}
	return records
}

var (
	// formulaStart matches what a spreadsheet would run. A program that splits at semicolons starts a cell after one too.
	formulaStart = regexp.MustCompile(`(^|[;\t\n])([\s"]*[=+@＝＋＠－-])`)
	negative     = regexp.MustCompile(`^-[\d.,]+%?$`)
)

// inert keeps a field from being taken for a formula, with the apostrophe that spreadsheets know as "this is text".
func inert(field string) string {
	if negative.MatchString(field) {
		return field
	}
	return formulaStart.ReplaceAllString(field, "$1'$2")
}

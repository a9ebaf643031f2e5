// Package render turns a run's result into files (formats.go lists them), all from one shape (result.go).
// Slack's messages share their rules of layout (layout.go).
package render

import (
	"archive/zip"
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/samber/lo"
	"golang.org/x/text/width"

	"dossier/research"
	"dossier/research/phrase"
	"dossier/research/wording"
)

// A Format is a kind of file that a result can be saved as.
type Format struct {
	// Extensions end the name of such a file. The first is the usual one.
	Extensions []string
	Render     func(research.Run) ([]byte, error)
	// asked matches the words by which people ask for it.
	asked *regexp.Regexp
}

// The formats.
var (
	MarkdownFile = Format{[]string{".md", ".markdown", ".txt"}, markdownBytes, regexp.MustCompile(`(?i)markdown|\bmd\b|マークダウン`)}
	// HTMLFile also serves those who want a PDF, since it is laid out for printing.
	HTMLFile  = Format{[]string{".html", ".htm"}, HTML, regexp.MustCompile(`(?i)html|pdf`)}
	JSONFile  = Format{[]string{".json"}, JSON, regexp.MustCompile(`(?i)json`)}
	WordFile  = Format{[]string{".docx"}, Word, regexp.MustCompile(`(?i)\bword\b|\bdocx?\b|ワード`)}
	ExcelFile = Format{[]string{".xlsx"}, Excel, regexp.MustCompile(`(?i)excel|xls|sheet|workbook|エクセル|シート`)}
	CSVFile   = Format{[]string{".csv"}, CSV, regexp.MustCompile(`(?i)csv`)}

	formats = []Format{MarkdownFile, HTMLFile, JSONFile, WordFile, ExcelFile, CSVFile}
)

func markdownBytes(run research.Run) ([]byte, error) { return []byte(Markdown(run)), nil }

// FormatOf returns the format of files with this extension, such as ".docx".
func FormatOf(extension string) (Format, bool) {
	return lo.Find(formats, func(f Format) bool { return slices.Contains(f.Extensions, strings.ToLower(extension)) })
}

// Attached returns the formats that come with a report unasked. One with a grid, or a document's verdicts, brings its workbook.
func Attached(run research.Run) []Format {
	planned, hasGrid := run.Outline().GridSection()
	_, stands := run.Report.Section(planned.ID)
	if hasGrid && stands || run.Request.Kind != research.KindResearch { // the only other report is a document's check
		return []Format{MarkdownFile, HTMLFile, ExcelFile}
	}
	return []Format{MarkdownFile, HTMLFile}
}

// Exported returns the formats that a request for files names. If it names none, they are Word and Excel, and CSV if there is a table.
func Exported(run research.Run, request string) []Format {
	named := lo.Filter(formats, func(f Format, _ int) bool { return f.asked.MatchString(width.Fold.String(request)) })
	switch {
	case len(named) > 0:
		return named
	case len(resultOf(run).tables()) > 0:
		return []Format{WordFile, ExcelFile, CSVFile}
	}
	return []Format{WordFile, ExcelFile}
}

// FileName names a run's export after its title, with the version once it has been patched.
func FileName(run research.Run, ext string) string {
	const longest = 50 // characters, which stay under any file system's limit in bytes
	separates := func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) }
	words := strings.FieldsFunc(strings.ToLower(wording.Title(run)), separates)
	name := cmp.Or(strings.Trim(lo.Substring(strings.Join(words, "-"), 0, longest), "-"), "report")
	if run.Report.Version > 1 {
		name += fmt.Sprint("-v", run.Report.Version)
	}
	return name + "." + strings.TrimPrefix(ext, ".")
}

var writtenOn = phrase.Text{
	En: "Written by AI with Dossier. Each claim was checked against its quotes; the sources themselves may be wrong.",
	Ja: "Dossier により AI が執筆しました。各記述は引用と照合していますが、出典自体が誤っている場合があります。",
}

// provenance says which version a result is, when it was made and by what, for a file that is passed on without its thread.
func provenance(run research.Run) string {
	var parts []string
	if run.Report.Version > 0 {
		parts = append(parts, phrase.Text{En: "Version %d", Ja: "第%d版"}.In(run.Language, run.Report.Version))
	}
	if !run.Finished.IsZero() {
		parts = append(parts, lastChanged(run).Format(time.DateOnly))
	}
	if !run.Digest {
		parts = append(parts, writtenOn.In(run.Language))
	}
	return strings.Join(parts, " · ")
}

// archive returns the zip file that fill writes, with the mark that keeps it from being read back as evidence.
func archive(fill func(*zip.Writer) error) ([]byte, error) {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	if err := w.SetComment(research.OutputMark); err != nil {
		return nil, err
	}
	if err := fill(w); err != nil {
		return nil, fmt.Errorf("write archive: %w", err)
	}
	if err := w.Close(); err != nil {
		return nil, fmt.Errorf("close archive: %w", err)
	}
	return out.Bytes(), nil
}

// lastChanged returns when a finished result got its present version.
func lastChanged(run research.Run) time.Time {
	changed := run.Finished
	for _, e := range run.Exchanges {
		if e.Patch != nil && e.Patch.Version > 0 && e.At.After(changed) {
			changed = e.At
		}
	}
	return changed
}

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"dossier/bot/sandbox/sandboxtest"
)

// withManyFiles adds enough notes for their indexing to be shown, and a file that cannot be read.
func (d *desk) withManyFiles() *desk {
	d = d.withDocs()
	for i := range manyFiles {
		must(d.t, os.WriteFile(filepath.Join(d.dir, "docs", fmt.Sprint(i, ".txt")), fmt.Appendf(nil, "Note %d.", i), 0o600))
	}
	must(d.t, os.WriteFile(filepath.Join(d.dir, "docs", "salaries.odt"), nil, 0o600))
	return d.with("DOSSIER_DOCS=docs", "DOSSIER_SOURCES=docs")
}

func TestTheFirstIndexIsShownBeforeTheRunAndSkippedFilesAreToldToTheOperator(t *testing.T) {
	d := newDesk(t).withManyFiles()
	first := d.start("research", "--yes", "--quick", "-o", "docs/report.md", "tidal power").exits(exitDone).err.String()
	report, err := os.ReadFile(filepath.Join(d.dir, "docs", "report.md"))
	must(t, err)
	if !strings.HasPrefix(first, "Indexing the documents folder") || strings.Contains(string(report), "salaries") {
		t.Errorf("progress:\n%s\nreport:\n%s", first, report)
	}
	const skipped = "skipped in the documents folder: 1 .odt, 1 written by Dossier."
	contains(t, d.start("doctor").exits(exitDone).out.String(), skipped, "salaries.odt")
	contains(t, d.start("research", "--yes", "xylophone").exits(exitFailed).err.String(), skipped)
	contains(t, d.withModel().start("ask", "xylophone?").exits(exitFailed).out.String(), skipped)
	contains(t, d.start("ask", "木琴とは").exits(exitFailed).out.String(), "読み込まなかったファイル: .odt 1件、Dossier の出力 1件。")
	contains(t, d.start("search", "xylophone").exits(exitFailed).err.String(), skipped)
}

func TestServeBuildsTheIndexBeforeItTakesRequests(t *testing.T) {
	p := newDesk(t).withManyFiles().withModel().withSlack(sandboxtest.New(t)).start("serve")
	contains(t, p.err.says(t, `(?s)(.*)msg=serving`), "indexing the documents folder", "salaries.odt")
}

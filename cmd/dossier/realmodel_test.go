package main

import (
	"cmp"
	"os"
	"strings"
	"testing"
	"time"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/source/sourcetest"
	"dossier/research/wording"
)

// A small model is allowed to fail, but only with a plain reason: never a crash, a hang or an unchecked claim.
func TestARealModelGivesACheckedReportOrAPlainReason(t *testing.T) {
	server := os.Getenv("TEST_MODEL_URL")
	if server == "" {
		t.Skip("set TEST_MODEL_URL to a model server's base URL, and TEST_MODEL if it needs a name")
	}
	d := newDesk(t).withDocs().with("OPENAI_BASE_URL="+server, "DOSSIER_MODEL="+cmp.Or(os.Getenv("TEST_MODEL"), "local"),
		"DOSSIER_MODEL_CONCURRENCY=1", "DOSSIER_MODEL_TIMEOUT=10m", "DOSSIER_MAX_TIME=2h")
	d.patience = 2*time.Hour + time.Minute
	p := d.start("research", "--yes", "--json", "--depth", "quick", "--docs", "docs", sourcetest.Topic)
	_ = p.cmd.Wait() // the status is looked at below
	t.Log(&p.err)
	if p.cmd.ProcessState.ExitCode() == exitFailed {
		if strings.Contains(p.err.String(), wording.Advice(&research.Problem{Cause: research.CauseInternal}, "en")) {
			t.Error("it failed without a reason")
		}
		p.runID()
		return
	}
	got := decode[result](p.exits(exitDone))
	t.Log(got.Markdown)
	if len(got.Claims) == 0 {
		t.Fatal("the report has no claims")
	}
	for _, claim := range got.Claims {
		var sources string
		for _, cited := range claim.Evidence {
			text, err := os.ReadFile(d.dir + "/docs/" + got.Sources[cited.Source-1].URL)
			must(t, err)
			if sources += string(text); !check.Stands(cited.Quote, string(text)) {
				t.Errorf("%q is not in its source", cited.Quote)
			}
		}
		if len(claim.Evidence) == 0 || check.Mechanical(claim.Text, sources) != check.Sound {
			t.Errorf("unchecked: %s", claim.Text)
		}
	}
}

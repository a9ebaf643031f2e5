package main

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"dossier/research/evidence"
	"dossier/research/llm/llmtest"
	"dossier/research/source/sourcetest"
)

type result struct {
	ID, Language, Markdown, Answer, Verdict, Text string
	Answered                                      bool
	Sections, Passages                            []struct{ Title, URL, Text string }
	Sources                                       []struct{ URL string }
	Claims                                        []struct {
		Text     string
		Evidence []struct {
			Source int
			Quote  string
		}
	}
	Usage struct{ Calls, Searches int }
	Runs  []listedRun
}

func TestAFolderAloneGivesADigestWhoseQuotesAreWhatReadShows(t *testing.T) {
	d := newDesk(t).withDocs()
	p := d.start("research", "--yes", "--json", "--docs", "docs", sourcetest.Topic).exits(exitDone)
	report := decode[result](p)
	sentences := 0 // each claim is a paragraph
	for _, claim := range report.Claims {
		sentences += len(evidence.Sentences(claim.Text))
	}
	if sentences < 10 || len(d.web.Requests()) > 0 {
		t.Fatalf("%d sentences, and %d requests to the web:\n%s", sentences, len(d.web.Requests()), report.Markdown)
	}
	contains(t, p.err.String(), "digest")
	for _, claim := range report.Claims[:4] {
		cited := claim.Evidence[0]
		read := d.start("read", "--json", "--docs", "docs", report.Sources[cited.Source-1].URL).exits(exitDone)
		contains(t, decode[result](read).Text, cited.Quote)
	}
}

func TestFeedbackThenApprovalGivesASavedReport(t *testing.T) {
	d := newDesk(t).withModel()
	p := d.start("research", "-o", "Report.HTML", "tidal", "power").types("\ufeff\r\nadd sediment\r\nYes.").exits(exitDone)
	contains(t, p.err.String(), "Perspectives: ", "Sources: Web (Tavily)", "Estimate: ", "ediment (new)", "Saved Report.HTML", "checked against sources")
	saved, err := os.ReadFile(filepath.Join(d.dir, "Report.HTML"))
	must(t, err)
	if contains(t, string(saved), "<html", "ediment"); p.out.String() != "" {
		t.Errorf("the report was printed as well as saved")
	}
}

func TestAJapaneseTopicIsReviewedAndWrittenInJapanese(t *testing.T) {
	p := newDesk(t).withModel().start("research", "--json", sourcetest.JapaneseTopic).types("はい\n").exits(exitDone)
	if contains(t, p.err.String(), "観点: "); decode[result](p).Language != "ja" {
		t.Errorf("the report is not in Japanese:\n%s", &p.out)
	}
}

func TestNothingIsWrittenWithoutApproval(t *testing.T) {
	d := newDesk(t).withModel()
	contains(t, d.start("research", sourcetest.Topic).types("no\n").exits(exitFailed).err.String(), "Cancelled")
	d.start("research", "-o", "report.md", sourcetest.Topic).exits(exitFailed).runID()
	if _, err := os.Stat(filepath.Join(d.dir, "report.md")); err == nil || len(d.model.Requests("write")) > 0 {
		t.Error("something was written")
	}
}

func TestAnOutlineLeftWaitingIsResumedElsewhereWithItsOwnSources(t *testing.T) {
	d := newDesk(t).withDocs().withModel()
	id := d.start("research", "--docs", "docs", sourcetest.Topic).exits(exitFailed).runID()
	plans := len(d.model.Requests("plan"))

	d.dir = t.TempDir()
	contains(t, d.with("OPENAI_BASE_URL=", "OPENAI_API_KEY=", "DOSSIER_MODEL=quotes").start("runs", "resume", id).exits(exitUsage).err.String(), "begun with a model")
	report := decode[result](d.with("DOSSIER_SOURCES=tavily").start("runs", "resume", id, "--yes", "--json").exits(exitDone))
	if len(report.Claims) == 0 || len(d.web.Requests()) > 0 || len(d.model.Requests("plan")) != plans {
		t.Errorf("%d claims, %d web requests, and %d more plans", len(report.Claims), len(d.web.Requests()), len(d.model.Requests("plan"))-plans)
	}
}

func TestCtrlCLosesNothing(t *testing.T) {
	d := newDesk(t).withModel()
	d.model.Hook(func(r llmtest.Request) llmtest.Fault { return llmtest.Fault{Hang: r.Task == "write"} })
	p := d.start("research", "--yes", sourcetest.Topic)
	eventually(t, "the writing to start", func() bool { return len(d.model.Requests("write")) > 0 })
	id := p.interrupt().exits(exitFailed).runID()
	paid := len(d.model.Requests("plan", "perspectives", "read", "storyline"))

	d.model.Hook(nil)
	report := decode[result](d.start("runs", "resume", "--json", id).exits(exitDone))
	if again := len(d.model.Requests("plan", "perspectives", "read", "storyline")) - paid; again > 0 || len(report.Sections) < 3 {
		t.Errorf("%d calls were paid twice, for %d sections", again, len(report.Sections))
	}
}

func TestAFailureNamesItsCauseAndResumeRetriesIt(t *testing.T) {
	d := newDesk(t).withModel()
	d.model.Hook(func(llmtest.Request) llmtest.Fault {
		return llmtest.Fault{Status: http.StatusUnauthorized, Message: "Incorrect API key: sk-secret-key"}
	})
	p := d.start("research", "--yes", "--depth", "Quick", sourcetest.Topic).exits(exitFailed)
	if contains(t, p.err.String(), "OPENAI_API_KEY"); strings.Contains(p.err.String(), "level=") {
		t.Errorf("the log repeats the advice:\n%s", &p.err)
	}
	d.model.Hook(nil)
	contains(t, d.start("runs", "resume", p.runID()).exits(exitDone).out.String(), "[1]")
}

func TestNoEvidenceMeansNoReport(t *testing.T) {
	d := newDesk(t).withModel()
	d.web.Remove()
	p := d.start("research", "--yes", sourcetest.Topic).exits(exitFailed)
	if contains(t, p.err.String(), "nothing to cite"); p.out.String() != "" {
		t.Errorf("there is a report:\n%s", &p.out)
	}
	contains(t, d.start("search", sourcetest.Topic).exits(exitFailed).err.String(), "Nothing was found")
	d.start("ask", sourcetest.Question).exits(exitFailed)
}

func TestAskCheckAndSearch(t *testing.T) {
	d := newDesk(t).withModel()
	if answer := decode[result](d.start("ask", "--json", sourcetest.Question).exits(exitDone)); !answer.Answered || !strings.Contains(answer.Answer, sourcetest.Answer) {
		t.Errorf("the answer is %q", answer.Answer)
	}
	passages := decode[result](d.start("search", "--json", "--limit", "3", "Tarnwick School").exits(exitDone)).Passages
	if len(passages) == 0 || len(passages) > 3 || passages[0].URL != d.web.PageURL("tarnwick-school") {
		t.Fatalf("the passages are %+v", passages)
	}
	contains(t, d.start("read", passages[0].URL).exits(exitDone).out.String(), sourcetest.Answer)
	claim, _, _ := strings.Cut(passages[0].Text, ". ")
	if verdict := decode[result](d.start("check", "--json", claim).exits(exitDone)); verdict.Verdict != "supported" || len(verdict.Sources) == 0 {
		t.Errorf("%q is %s", claim, verdict.Verdict)
	}
}

func TestAReportIsListedShownRefreshedAndDeleted(t *testing.T) {
	d := newDesk(t).withModel()
	report := decode[result](d.start("research", "--yes", "--json", sourcetest.Topic).exits(exitDone))
	contains(t, d.start("runs").exits(exitDone).out.String(), report.ID, "done")
	contains(t, d.start("runs", "list", "tidal").exits(exitDone).out.String(), report.ID)
	contains(t, d.start("runs", "list", "beekeeping").exits(exitDone).err.String(), "No run matches")
	contains(t, d.start("runs", "show", report.ID).exits(exitDone).out.String(), strings.TrimSpace(report.Markdown))
	contains(t, d.start("runs", "show", "--sent-queries", report.ID).exits(exitDone).out.String(), sourcetest.Topic)

	if same := d.start("runs", "refresh", report.ID).exits(exitDone).out.String(); strings.Count(same, "\n") != 1 {
		t.Errorf("a refresh with no change says:\n%s", same)
	}
	for _, claim := range report.Claims {
		if figure := regexp.MustCompile(`\d+`).FindString(claim.Text); figure != "" {
			url := report.Sources[claim.Evidence[0].Source-1].URL
			d.web.Replace(filepath.Base(url), claim.Text, strings.Replace(claim.Text, figure, "9731", 1))
			break
		}
	}
	contains(t, d.start("runs", "refresh", report.ID).exits(exitDone).out.String(), "9731")

	d.start("runs", "delete", report.ID).exits(exitDone)
	if left := decode[result](d.start("runs", "list", "--json").exits(exitDone)).Runs; len(left) > 0 {
		t.Errorf("the deleted run is listed: %+v", left)
	}
}

package engine_test

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/gather"
	"dossier/research/llm/llmtest"
	"dossier/research/render"
	"dossier/research/source/folder"
	"dossier/research/source/sourcetest"
)

const (
	leave    = "Harbour staff get 28 days of paid leave each year."
	contract = "The dredging contract belongs to Marlow Marine."
	canteen  = "The harbour canteen serves lunch to all staff."
)

var handbook = map[string]string{
	"leave.md":    "# Harbour leave\n\n" + leave + " Harbour staff book leave with their foreman.\n",
	"contract.md": "# Harbour dredging\n\n" + contract + " Harbour staff inspect the channel after storms.\n",
	"canteen.md":  "# Harbour canteen\n\n" + canteen + "\n\n## Hours\n\nThe harbour kitchen opens at dawn for staff on the night shift.\n",
}

// An office is a world with a report on a folder, whose files can then be edited.
type office struct {
	*world
	dir string
	run research.Run
}

func newOffice(t *testing.T, topic string, files map[string]string, adjust ...func(*world)) *office {
	o := &office{dir: t.TempDir()}
	o.world = newWorld(t, append(adjust, func(w *world) {
		o.world = w
		for name, text := range files {
			o.write(name, text)
		}
		docs := must(folder.Open(o.dir, t.TempDir(), w.reader))(t)
		t.Cleanup(func() { docs.Close() })
		w.method.Gatherer = gather.New(w.library(docs, "docs"))
	})...)
	o.run = o.drive(o.start(research.Request{Topic: topic, Depth: research.Quick, AutoApprove: true}))
	o.wantReport(o.run)
	return o
}

func harbourOffice(t *testing.T) *office {
	o := newOffice(t, "harbour staff", handbook)
	o.wantSaid(leave, contract, canteen)
	return o
}

func (o *office) write(name, text string) {
	o.Helper()
	if err := os.WriteFile(filepath.Join(o.dir, name), []byte(text), 0o600); err != nil {
		o.Fatal(err)
	}
}

func (o *office) edit(name, old, replacement string) {
	o.Helper()
	text := string(must(os.ReadFile(filepath.Join(o.dir, name)))(o))
	o.write(name, strings.Replace(text, old, replacement, 1))
}

func (o *office) remove(name string) {
	o.Helper()
	if err := os.Remove(filepath.Join(o.dir, name)); err != nil {
		o.Fatal(err)
	}
}

// refresh returns the exchange, and the tasks that models were given for it.
func (o *office) refresh() (exchange research.Exchange, tasks []string) {
	o.Helper()
	asked := len(o.model.Requests())
	o.run, exchange = o.exchange(o.run.ID, research.Event{Kind: research.EventRefresh})
	return exchange, lo.Map(o.model.Requests()[asked:], func(r llmtest.Request, _ int) string { return r.Task })
}

// changes refreshes, and fails unless the claims' changes are of just these kinds.
func (o *office) changes(want ...research.Change) research.Patch {
	o.Helper()
	x, _ := o.refresh()
	if x.Patch == nil {
		o.Fatalf("the refresh failed: %v", x.Problem)
	}
	got := lo.Map(x.Patch.Claims, func(c research.ClaimChange, _ int) research.Change { return c.Change })
	if !slices.Equal(got, want) || (x.Patch.Version > 0) != (len(want) > 0) {
		o.Fatalf("the refresh gave %+v, want %q", x.Patch, want)
	}
	o.wantReport(o.run)
	return *x.Patch
}

func (o *office) wantSaid(texts ...string) {
	o.Helper()
	if said := check.Texts(o.run.Report.Claims()); !lo.Every(said, texts) {
		o.Fatalf("the report says %q, want %q", said, texts)
	}
}

func (o *office) claim(text string) check.Claim {
	o.Helper()
	o.wantSaid(text)
	claim, _ := lo.Find(o.run.Report.Claims(), func(c check.Claim) bool { return c.Text == text })
	return claim
}

func TestAnUnchangedReportCostsNoCall(t *testing.T) {
	t.Parallel()
	o := harbourOffice(t)
	before := o.run.Report
	if x, tasks := o.refresh(); len(tasks) > 0 || !sameAsStored(o.run.Report, before) || x.Patch.Reread != len(handbook) {
		t.Errorf("%+v, after %q", x.Patch, tasks)
	}
}

func TestAFactThatASourceGainsIsReportedOnce(t *testing.T) {
	t.Parallel()
	const news = "The dredging contract was cancelled in December."
	for name, gap := range map[string]string{"in a quoted paragraph": " ", "in a new paragraph": "\n\n"} {
		t.Run(name, func(t *testing.T) {
			o := harbourOffice(t)
			o.edit("contract.md", contract, contract+gap+news)
			if change := o.changes(research.Changed).Claims[0]; change.Before.Text != contract || change.After.Text != news {
				t.Errorf("the change is %+v", change)
			}
			if _, tasks := o.refresh(); len(tasks) > 0 || strings.Contains(prose(o.run.Report.Claims()), contract) {
				t.Errorf("the next refresh asked for %q, and left:\n%s", tasks, prose(o.run.Report.Claims()))
			}
		})
	}
}

func TestANewFileCorrectsTheBodyAndTheSummary(t *testing.T) {
	t.Parallel()
	for topic, files := range map[string][2]string{
		"harbour staff leave": {handbook["leave.md"], "# New harbour leave\n\n" + strings.Replace(leave, "28", "30", 1)},
		"港湾職員の有給休暇":           {"# 港湾職員の有給休暇\n\n港湾職員の有給休暇は年28日である。", "# 改定\n\n港湾職員の有給休暇は年30日である。"},
	} {
		o := newOffice(t, topic, map[string]string{"leave.md": files[0]})
		if !strings.Contains(prose(o.run.Report.Summary.Claims()), "28") {
			t.Fatalf("the summary starts as %q", prose(o.run.Report.Summary.Claims()))
		}
		o.write("update.md", files[1])
		patch := o.changes(research.Changed)
		body := research.Report{Sections: o.run.Report.Sections}.Claims()
		for _, text := range []string{prose(body), prose(o.run.Report.Summary.Claims())} {
			if strings.Contains(text, "28") || !strings.Contains(text, "30") {
				t.Errorf("the report says %q", text)
			}
		}
		if !patch.AnswerChanged || patch.AnswerStands || !patch.Claims[0].IsAnswer {
			t.Errorf("the patch is %+v", patch)
		}
	}
}

func TestANewFileIsWeighedAlthoughNoSearchFindsIt(t *testing.T) {
	t.Parallel()
	o := harbourOffice(t)
	o.write("note.md", "Marlow Marine was cancelled.")
	if patch := o.changes(research.Changed); patch.Claims[0].Before.Text != contract {
		t.Errorf("the patch is %+v", patch)
	}
}

func TestACitationFollowsItsText(t *testing.T) {
	t.Parallel()
	o := harbourOffice(t)
	cites := func(text string) string {
		_, source := o.run.Report.Sources.Find(o.claim(text).Quotes[0].Source)
		return source.URL
	}
	o.remove("leave.md")
	o.write("holidays.md", handbook["leave.md"])
	if x, tasks := o.refresh(); len(tasks) > 0 || x.Patch.Moved != 1 || len(x.Patch.Claims) > 0 || cites(leave) != "holidays.md" {
		t.Errorf("after a rename: %+v, for %q", x.Patch, tasks)
	}

	o.edit("canteen.md", canteen, "")
	o.write("meals.md", "# Meals\n\n"+canteen)
	o.edit("contract.md", contract, "To Marlow Marine belongs the dredging contract.")
	x, tasks := o.refresh()
	if len(x.Patch.Claims) > 0 || slices.Contains(tasks, "revise") || cites(canteen) != "meals.md" {
		t.Errorf("after a move and a rewording: %+v, for %q", x.Patch, tasks)
	}
	if quote := o.claim(contract).Quotes[0].Text; !strings.HasPrefix(quote, "To Marlow") {
		t.Errorf("the reworded source is quoted as %q", quote)
	}

	o.remove("holidays.md")
	o.write("time-off.md", strings.Replace(handbook["leave.md"], "28", "30", 1))
	o.changes(research.Changed)
}

func TestACitationFollowsThePartOfItsQuoteThatMoved(t *testing.T) {
	t.Parallel()
	// The second sentence qualifies the first, and so is quoted with it.
	const rule = "Harbour staff wear orange helmets on the quay."
	const exception = "However, visiting pilots, customs officers, surveyors and ferry passengers may keep their own hats indoors or aboard."
	o := newOffice(t, "harbour staff", map[string]string{"rules.md": "# Harbour rules\n\n" + rule + " " + exception})
	if quote := o.claim(rule).Quotes[0].Text; !strings.Contains(quote, exception) {
		t.Fatalf("the quote is %q", quote)
	}
	o.edit("rules.md", rule, "")
	o.write("helmets.md", "# Helmets\n\n"+rule)
	o.changes()
}

func TestAClaimThatCannotBeRecheckedIsMarkedAndStays(t *testing.T) {
	t.Parallel()
	o := harbourOffice(t)
	o.write("leave.md", "We will be back soon. Thank you. Try later. We are sorry. Goodbye.")
	for range 2 { // the notice does not come to pass for the page
		patch := o.changes()
		if o.claim(leave).Doubt != check.Unchecked || !hasGap(patch.Gaps, research.GapUnrecognised) {
			t.Fatalf("the claim is %+v, after %+v", o.claim(leave), patch)
		}
	}
	if text := render.Markdown(o.run); !strings.Contains(text, leave+" (Could not be rechecked)") {
		t.Errorf("the file does not show the mark:\n%s", text)
	}
	o.write("leave.md", handbook["leave.md"])
	if o.changes(); o.claim(leave).Doubt != "" {
		t.Errorf("with the page back, the claim is %+v", o.claim(leave))
	}
}

func TestAClaimWhoseQuoteHasGoneIsMarkedOnceAndStays(t *testing.T) {
	t.Parallel()
	o := harbourOffice(t)
	o.edit("leave.md", leave, "")
	o.edit("leave.md", "foreman.", "foreman. Paid leave each year is agreed in days.")
	// Not even a writer who wants it gone can drop it, since nothing speaks against it.
	n := slices.Index(check.Texts(o.run.Report.Claims()), leave) + 1
	o.when("revise", "", saying(`{"edits":[{"sentence":`+strconv.Itoa(n)+
		`,"action":"drop","text":"","against":["S1"]}],"answer_changed":false,"meets_wish":false}`))
	o.changes(research.Unconfirmed)
	if _, tasks := o.refresh(); len(tasks) > 0 || o.claim(leave).Doubt != check.Withdrawn {
		t.Errorf("the next refresh asked for %q, and left %+v", tasks, o.claim(leave))
	}
	o.write("leave.md", handbook["leave.md"])
	if o.changes(); o.claim(leave).Doubt != "" {
		t.Errorf("with the quote back, the claim is %+v", o.claim(leave))
	}
}

func TestNewsStaysNewUntilItHasBeenWeighed(t *testing.T) {
	t.Parallel()
	for _, task := range []string{"weigh", "revise", "judge"} {
		o := harbourOffice(t)
		o.write("update.md", "# Harbour staff\n\n"+strings.Replace(leave, "28", "30", 1))
		o.when(task, "", saying("I would rather not."))
		x, _ := o.refresh()
		o.wantProblem(x.Problem, research.CauseBadReply)
		o.model.Hook(nil)
		o.changes(research.Changed)
	}
}

func TestAClaimWhoseCorrectionFailsTheCheckIsMarkedAsDisputed(t *testing.T) {
	t.Parallel()
	o := harbourOffice(t)
	o.write("update.md", "# Harbour staff\n\n"+strings.Replace(leave, "28", "30", 1))
	o.when("judge", "", saying(`{"faults":[],"supported":[]}`))
	change := o.changes(research.Unconfirmed).Claims[0]
	if o.claim(leave).Doubt != check.Disputed || !strings.Contains(change.Against[0].Text, "30") {
		t.Errorf("the change is %+v", change)
	}
	o.model.Hook(nil)
	o.changes(research.Changed)
}

func TestACorrectionThatKeepsFailingTheCheckIsTriedOnlyTwice(t *testing.T) {
	t.Parallel()
	o := harbourOffice(t)
	o.write("update.md", "# Harbour staff\n\n"+strings.Replace(leave, "28", "30", 1))
	o.when("judge", "", saying(`{"faults":[],"supported":[]}`))
	o.changes(research.Unconfirmed)
	if _, tasks := o.refresh(); !slices.Contains(tasks, "revise") {
		t.Errorf("the second refresh asked for %q", tasks)
	}
	if x, tasks := o.refresh(); len(tasks) > 0 || len(x.Patch.Gaps) > 0 || o.claim(leave).Doubt != check.Disputed {
		t.Errorf("the third refresh asked for %q, and left %+v", tasks, o.claim(leave))
	}
}

func TestAPageThatIsNotFoundIsFollowedOrElseOnlyMarked(t *testing.T) {
	t.Parallel()
	o := &office{world: newWorld(t)}
	o.run = o.report(research.Standard)
	claim, name, _ := o.figure(o.run)
	page, _ := lo.Find(o.web.Pages(), func(p sourcetest.Page) bool { return p.Name == name })
	o.web.Remove(name)
	if o.changes(); o.claim(claim.Text).Doubt != check.Unchecked {
		t.Errorf("with its page not found, the claim is %+v", o.claim(claim.Text))
	}
	page.Name = "moved"
	o.web.Put(page)
	if patch := o.changes(); patch.Moved != 1 || o.claim(claim.Text).Doubt != "" {
		t.Errorf("with its page under a new address: %+v", patch)
	}
}

func TestARefreshOfTheWeb(t *testing.T) {
	t.Parallel()
	o := &office{world: newWorld(t)}
	o.run = o.report(research.Standard)
	for _, page := range o.web.Pages() {
		o.web.Replace(page.Name, ". ", ".\n\n") // every passage changes, and no sentence does
	}
	if x, tasks := o.refresh(); x.Patch.Version > 0 || len(lo.Without(tasks, "weigh")) > 0 {
		t.Errorf("with the pages laid out anew: %+v, for %q", x.Patch, tasks)
	}
	if _, tasks := o.refresh(); len(tasks) > 0 {
		t.Errorf("with no change at all, it asked for %q", tasks)
	}

	search, _ := lo.Find(o.web.Requests(), func(r sourcetest.Request) bool { return strings.Contains(r.Body, "start_date") })
	if since := o.run.Created.UTC().AddDate(0, 0, -7).Format(time.DateOnly); !strings.Contains(search.Body, since) {
		t.Errorf("it searched for %s, and not since %s", search.Body, since)
	}

	claim, page, number := o.figure(o.run)
	o.web.Replace(page, " "+number+" ", " 7"+number+" ")
	change := o.changes(research.Changed).Claims[0]
	if change.Before.Quotes[0].Text != claim.Quotes[0].Text || !strings.Contains(change.After.Quotes[0].Text, "7"+number) {
		t.Errorf("with one number changed: %+v", change)
	}

	before := o.run.Report
	o.web.Fail("page", http.StatusForbidden)
	x, _ := o.refresh()
	o.wantProblem(x.Problem, research.CauseUnchecked)
	if !sameAsStored(o.run.Report, before) {
		t.Error("an outage changed the report")
	}

	o.web.Fail("page", 0)
	title := before.Sections[0].Title
	news := "The " + title + " of tidal power entered a new phase with the Wrenmouth lagoon."
	o.web.Put(sourcetest.Page{Name: "news", Title: title + " of tidal power", Text: news})
	if patch := o.changes(research.Added); patch.Claims[0].After.Text != news || !patch.AnswerStands {
		t.Errorf("with a new source: %+v", patch)
	}
}

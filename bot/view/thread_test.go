package view

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
)

// longRun is a finished report of over 30,000 characters, with 80 sources and a table.
func longRun() research.Run {
	run := research.Run{
		ID: "run", Status: research.Done, Language: "en", Approved: time.Unix(1, 0), ApprovedBy: "U1",
		Request:  research.Request{Kind: research.KindResearch, Topic: "tides", Requester: "U1", Place: research.Place{Channel: "C1"}},
		Outlines: []research.Outline{{Version: 1, Title: "Tides", Sections: []research.PlannedSection{{ID: "a", Title: "All of it"}}}},
		Report:   research.Report{Version: 1, Title: "Tides"},
	}
	section := research.Section{ID: "a", Title: "All of it"}
	var claims []check.Claim
	for i := range 80 {
		source := evidence.Source{URL: fmt.Sprintf("https://example.com/%d/%s", i, strings.Repeat("p", 100)), Title: fmt.Sprint("Source ", i)}
		text := fmt.Sprintf("Claim %d says %s.", i, strings.Repeat("潮 tide ", 55))
		claims = append(claims, check.Claim{Text: text, Quotes: []check.Quote{{Source: source.ID(), Text: "quoted " + text}}})
		run.Report.Sources = append(run.Report.Sources, source)
	}
	section.Blocks = []check.Block{
		{Kind: check.Paragraph, Claims: claims[:76]},
		{Kind: check.Header, Columns: []string{"Site", "Cost", "Yield"}},
		{Kind: check.Row, Title: "North", Claims: claims[76:78]},
		{Kind: check.Row, Title: "South", Claims: []check.Claim{claims[78], {}}},
	}
	run.Report.Sections = []research.Section{section}
	run.Report.Summary = research.Section{ID: research.SummaryID, Blocks: []check.Block{{Kind: check.Paragraph, Claims: claims[79:]}}}
	return run
}

func encode(t testing.TB, v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestLongReportIsDeliveredWhole(t *testing.T) {
	run := longRun()
	var sections, closing string
	keys := map[string]bool{}
	for _, post := range Thread(run, Extras{}) {
		if keys[post.Key] || post.Text == "" {
			t.Errorf("%s is doubled, or has no notification", post.Key)
		}
		keys[post.Key] = true
		if strings.HasPrefix(post.Key, "section/") {
			sections += encode(t, post.Blocks)
		} else if strings.HasPrefix(post.Key, "closing") {
			closing += encode(t, post.Blocks)
		}
	}
	if !keys["section/a+3"] || strings.Count(sections, `"type":"table"`) != 1 || !strings.Contains(sections, "unknown") {
		t.Errorf("want several messages and one table with an unknown cell; got %v", keys)
	}
	for i, claim := range run.Report.Sections[0].Claims() {
		if url := run.Report.Sources[i].URL; strings.Count(sections, claim.Text) != 1 || !strings.Contains(sections, url) || !strings.Contains(closing, url) {
			t.Errorf("claim %d, or its source, did not arrive whole", i)
		}
	}
}

func TestEvidencePagesHoldEveryClaimWithinAModalsLimits(t *testing.T) {
	run, pages := longRun(), ""
	for page := range 8 {
		modal := EvidenceModal(run, Ref{Run: run.ID, Section: "a", Page: page})
		if len(modal.Blocks.BlockSet) > 100 || len(encode(t, modal)) > 250_000 {
			t.Errorf("page %d is too large", page)
		}
		pages += encode(t, modal)
	}
	for i, claim := range run.Report.Sections[0].Claims() {
		if strings.Count(pages, claim.Quotes[0].Text) != 1 {
			t.Errorf("the quote of claim %d is not there once", i)
		}
	}
}

func TestCardGivesNoWayToLaterVersions(t *testing.T) {
	run := longRun()
	run.Shares = []research.Share{{ID: "s", Report: research.Report{Title: "Old"}}}
	for _, ref := range []Ref{{Share: "s", Section: "a"}, {Share: "other", Section: "a"}} {
		if strings.Contains(encode(t, EvidenceModal(run, ref)), "Claim") {
			t.Errorf("%v shows the current report", ref)
		}
	}
}

func TestRootShowsProgressAndPauses(t *testing.T) {
	run := longRun()
	run.Status = research.Working
	run.Progress = research.Progress{Turns: 12, AllTurns: 12, Sources: 31, Parts: 2, AllParts: 9}
	run.Progress.LimitedBy = "OpenAI"
	run.Progress.PausedUntil = time.Unix(9, 0)
	root := encode(t, Thread(run, Extras{})[0].Blocks)
	steps := []string{"✅ Research · 12 of 12 questions · sources read: 31", "⏳ Write and check · 2 of 9 parts", "⚪ Review"}
	for _, want := range append(steps, "rate limit of OpenAI", `"action_id":"stop"`) {
		if !strings.Contains(root, want) {
			t.Errorf("the root lacks %q: %s", want, root)
		}
	}
}

func TestTheOutlineSaysWhenARateLimitCutsTheReading(t *testing.T) {
	run := research.Run{Language: "ja", Outlines: []research.Outline{{Estimate: research.Estimate{Slowed: true, ReadsLess: true}}}}
	if said := SummariseOutline(run).Particulars; !strings.Contains(said, "読む量も少なく") {
		t.Errorf("the outline says %q", said)
	}
}

func BenchmarkThread(b *testing.B) {
	run := longRun()
	for b.Loop() {
		for _, post := range Thread(run, Extras{}) {
			encode(b, post.Blocks)
		}
	}
}

func TestChangedClaimThatIsItsOwnQuoteIsShownOnce(t *testing.T) {
	run := longRun()
	quoted := func(text string) check.Claim {
		return check.Claim{Text: text, Quotes: []check.Quote{{Source: run.Report.Sources[0].ID(), Text: text}}}
	}
	change := research.ClaimChange{Change: research.Changed, Before: quoted("There were 86 mills."), After: quoted("There were 68 mills.")}
	run.Exchanges = []research.Exchange{{ID: "x", Refresh: true, Patch: &research.Patch{Version: 2, Claims: []research.ClaimChange{change}}}}
	posts := Thread(run, Extras{})
	shown := encode(t, posts[len(posts)-1].Blocks)
	if strings.Count(shown, "86 mills") != 1 || strings.Count(shown, "68 mills") != 1 {
		t.Errorf("want each sentence once: %s", shown)
	}
}

func TestDigestOffersItsQuotesRatherThanAFailure(t *testing.T) {
	run := longRun()
	hop := func(text string) research.Hop {
		return research.Hop{Question: "What of tides?", Finding: check.Claim{Text: text}}
	}
	run.Digest, run.Request.Kind = true, research.KindAsk
	run.Answer = &research.Answer{Hops: []research.Hop{hop("They rise."), hop("They fall.")}, Missing: "tides"}
	shown := encode(t, Thread(run, Extras{})[1].Blocks)
	if !strings.Contains(shown, "They fall.") || strings.Contains(shown, "could not answer") || strings.Contains(shown, "What of tides?") {
		t.Errorf("want the quotes alone: %s", shown)
	}
}

func TestAWideGridIsCutIntoReadableTablesAndBringsItsWorkbook(t *testing.T) {
	run := longRun()
	run.Outlines[0].Sections[0].Grid = &research.Grid{}
	run.Report.Sections[0].Blocks = []check.Block{
		{Kind: check.Header, Columns: strings.Fields("Site c1 c2 c3 c4 c5 c6 c7")},
		{Kind: check.Row, Title: "North", Claims: make([]check.Claim, 7)},
	}
	var tables string
	var names []string
	for _, post := range Thread(run, Extras{}) {
		if strings.HasPrefix(post.Key, "section/") {
			tables += encode(t, post.Blocks)
		}
		if post.Files != nil {
			files, _ := post.Files()
			for _, file := range files {
				names = append(names, file.Name)
			}
		}
	}
	if strings.Count(tables, "North") != 2 || strings.Count(tables, "unknown") != 7 {
		t.Errorf("want two tables that share the seven cells, got %s", tables)
	}
	if got := strings.Join(names, " "); got != "tides.md tides.html tides.xlsx" {
		t.Errorf("the files are %s", got)
	}
}

func TestCodeInAHeadingOrATablesLabelsShowsNoBackticks(t *testing.T) {
	run := longRun()
	run.Report.Sections[0].Blocks = []check.Block{
		{Kind: check.Heading, Title: "Setting `depth`"},
		{Kind: check.Header, Columns: []string{"Command", "With `force`"}},
		{Kind: check.Row, Title: "`drain`", Claims: make([]check.Claim, 1)},
	}
	var shown string
	for _, post := range Thread(run, Extras{}) {
		shown += encode(t, post.Blocks)
	}
	for _, want := range []string{`"Setting depth"`, `"With force"`, `"drain"`} {
		if !strings.Contains(shown, want) {
			t.Errorf("the thread lacks %s", want)
		}
	}
}

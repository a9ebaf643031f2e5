package render

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
)

var refs = research.References{
	{URL: "https://example.com/orlen", Title: "The Orlen barrage", Date: "2024-05-01"},
	{URL: "https://example.com/dropped", Title: "No longer cited"},
	{URL: "plans/skarra.pdf", Title: "R&D <5% <!channel>", Private: true},
}

func claim(text string, sources ...int) check.Claim {
	c := check.Claim{Text: text}
	for _, n := range sources {
		c.Quotes = append(c.Quotes, check.Quote{Source: refs[n-1].ID(), Text: "It opened."})
	}
	return c
}

func block(kind check.Kind, claims ...check.Claim) check.Block {
	return check.Block{Kind: kind, Claims: claims}
}

func finished() research.Run {
	start := time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)
	return research.Run{
		ID: "r1", Language: "en", Status: research.Done, Request: research.Request{Kind: research.KindResearch, Topic: "tides"},
		Created: start, Approved: start.Add(time.Hour), Finished: start.Add(time.Hour + 65*time.Second),
		Receipt: research.Usage{PromptTokens: 40_000, CompletionTokens: 1_200, USD: 0.123},
		Report: research.Report{
			Version: 1, Title: "Tidal power", Sources: refs, Tally: check.Tally{Checked: 6, Repaired: 1, Removed: 2},
			Gaps:    []research.Gap{{Kind: research.GapProvider, Subject: "arXiv", Detail: "HTTP 503"}},
			Summary: research.Section{ID: research.SummaryID, Blocks: []check.Block{block(check.Paragraph, claim("Choose Orlen.", 3, 1, 1), claim("Read `a[3]`.", 3))}},
			Sections: []research.Section{{ID: "s1", Title: "Sites", WrongLanguage: true, Blocks: []check.Block{
				{Kind: check.Header, Columns: []string{"Site", "Opened", "Cost"}},
				{Kind: check.Row, Title: "Orlen", Claims: []check.Claim{claim("1966", 3), {}}},
				{Kind: check.Heading, Title: "Steps"},
				block(check.Step, claim("Set max_wal_size.", 3)),
			}}},
		},
	}
}

func answered() research.Run {
	return research.Run{Language: "ja", Request: research.Request{Kind: research.KindAsk, Topic: "いつ"}, Answer: &research.Answer{
		Answered: true, Short: claim("1966年", 1), Sources: refs, Hops: []research.Hop{{Question: "開業は？", Finding: claim("1966年に開業した。", 1)}},
	}}
}

func ruled() research.Run {
	return research.Run{Request: research.Request{Kind: research.KindCheck, Topic: "It never opened"}, Verdict: &research.Verdict{
		Ruling: research.Contradicted, Quotes: claim("", 1).Quotes, Sources: refs,
	}}
}

func requireAll(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in\n%s", want, text)
		}
	}
}

func TestMarkdownOpensWithTheAnswerAndEndsWithTheSourcesCited(t *testing.T) {
	want := "# Tidal power\n\n## Summary\n\n" +
		"Choose Orlen. [[1]](https://example.com/orlen#:~:text=It%20opened.)[3] Read `a[3]`. [3]\n" + `
## Sites

> The model did not write this section in the report's language.

| Site | Opened | Cost |
| --- | --- | --- |
| Orlen | 1966 [3] | *unknown* |

### Steps

1. Set max_wal_size. [3]

## What could not be found

- Could not search arXiv (HTTP 503)

## Sources

- [1] [The Orlen barrage](https://example.com/orlen) — example.com, 2024-05-01
- [3] R&D \<5% \<!channel> — plans/skarra.pdf
`
	if got := Markdown(finished()); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	requireAll(t, Text(finished()), "Choose Orlen. [1][3] Read")
}

func TestAJapaneseReportIsJapaneseThroughout(t *testing.T) {
	run := finished()
	run.Language, run.Digest, run.Status = "ja", true, research.Stopped
	run.Report.Summary.Blocks[0].Claims = []check.Claim{claim("潮は満ちる。", 3), claim("(注) 船が通る。", 3)}
	requireAll(t, Markdown(run), `潮は満ちる。[3]\(注) 船が通る。[3]`, "## 要約", "*不明*", "## 出典", "ダイジェスト", "未完成")
}

func TestAnswersAndVerdictsShowTheirEvidence(t *testing.T) {
	run := answered()
	run.Language = "ja"
	requireAll(t, Text(run), "1966年[1]\n\n1. 開業は？→ 1966年に開業した。[1]\n\n## 出典")
	run.Answer.Answered, run.Answer.Short, run.Answer.Missing = false, check.Claim{}, "the builder"
	run.Language = "en"
	requireAll(t, Text(run), "I could not answer", "1. 開業", "Still missing: the builder")
	requireAll(t, Text(ruled()), "Contradicted by the sources [1]", "> It opened.", "— [1] The Orlen barrage (example.com, 2024-05-01)")
}

func TestAPatchSaysOnlyWhatChanged(t *testing.T) {
	if got := PatchMarkdown(finished(), research.Patch{}); got != "Nothing changed.\n" {
		t.Errorf("no change gives %q", got)
	}
	requireAll(t, PatchMarkdown(finished(), research.Patch{
		Version: 2, Sections: []research.SectionChange{{Change: research.Changed, ID: research.SummaryID}},
		Claims: []research.ClaimChange{{Change: research.Changed, Before: claim("It has 20."), After: claim("It has 24.", 1)}},
	}), "Rewrote “Summary”. Changed 1 claim. The report is now version 2.", "**Changed**: It has 24. [1]", "Was: It has 20.", "> It opened.")
}

func compactJSON(t *testing.T, run research.Run) string {
	t.Helper()
	var out bytes.Buffer
	data, err := JSON(run)
	if err == nil {
		err = json.Compact(&out, data)
	}
	if err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestJSONHasTheDocumentedFields(t *testing.T) {
	requireAll(t, compactJSON(t, finished()), `"id":"r1","topic":"tides","language":"en"`, `"markdown":"# Tidal power`, `"sections":[{"title":"Summary","markdown":"Choose`,
		`{"n":1,"title":"The Orlen barrage","url":"https://example.com/orlen"`, `{"text":"Orlen — Opened: 1966","evidence":[{"source":3,"quote":"It opened."}]}`,
		`"interviews":[]`, `"gaps":["Could`, `"queries":[]`, `"prompt_tokens":40000`, `"check":{"checked":6,"repaired":1,"removed":2}`)
	requireAll(t, compactJSON(t, answered()), `"answered":true,"answer":"1966年","hops":[{"question":"開業は？","finding":"1966年に開業した。"}]`)
	requireAll(t, compactJSON(t, ruled()), `"verdict":"contradicted","evidence":[{"source":1,"quote":"It opened."}]`)
}

func TestAFailedRunHasItsErrorAndNoNulls(t *testing.T) {
	for _, kind := range []research.Kind{research.KindResearch, research.KindAsk, research.KindCheck} {
		got := compactJSON(t, research.Run{Request: research.Request{Kind: kind}, Problem: &research.Problem{Cause: research.CauseStore}})
		if strings.Contains(got, "null") || !strings.Contains(got, `"error":"The store`) {
			t.Errorf("%s: %s", kind, got)
		}
	}
}

func TestHTMLIsOneInertFile(t *testing.T) {
	page, err := HTML(finished())
	if err != nil {
		t.Fatal(err)
	}
	requireAll(t, string(page), `<a href="#section-2">Sites</a>`, `<section id="section-2">`, `<span class="words">It opened.</span>`,
		"R&amp;D &lt;5% &lt;!channel&gt;", "<code>a[3]</code>", `<li value="3">`, "@media print")
	if found := regexp.MustCompile(`<script|<link|src=|url\(|No longer cited`).Find(page); found != nil {
		t.Errorf("the page has %q", found)
	}
	for _, run := range []research.Run{answered(), ruled()} {
		if page, err = HTML(run); err != nil {
			t.Fatal(err)
		}
		requireAll(t, string(page), "It opened.", "The Orlen barrage")
	}
}

func TestLinksOpenAtTheQuote(t *testing.T) {
	for _, c := range []struct {
		url, quote string
		page       int
		want       string
	}{
		{"https://example.com/a_(b)#top", "A well-known site, by R&D staff, was opened in May 1966.", 0, "https://example.com/a_%28b%29#top:~:text=A%20well%2Dknown%20site%2C%20by%20R%26D,in%20May%201966."},
		{"https://example.com/t", "Orlen | 24 | 1966", 0, "https://example.com/t#:~:text=Orlen,1966"},
		{"https://example.com/j", "潮、船。", 0, "https://example.com/j#:~:text=%E6%BD%AE,%E8%88%B9"},
		{"https://me:secret@example.com/a.pdf?x=1|2", "Anything", 37, "https://example.com/a.pdf?x=1%7C2#page=37"},
		{"javascript:alert(1)", "", 0, ""},
		{"notes/a.md", "", 0, ""},
	} {
		if got := Link(evidence.Source{URL: c.url}, check.Quote{Text: c.quote, Page: c.page}); got != c.want {
			t.Errorf("Link(%q) = %q, want %q", c.url, got, c.want)
		}
	}
	if got := Link(evidence.Source{URL: "https://example.com/", Private: true}, check.Quote{}); got != "" {
		t.Errorf("a private source links to %q", got)
	}
}

func TestFileNamesAreSafe(t *testing.T) {
	for title, want := range map[string]string{"../Tidal power: A/B?": "tidal-power-a-b-v2.md", "潮力発電の現状": "潮力発電の現状-v2.md", "???": "report-v2.md"} {
		if got := FileName(research.Run{Report: research.Report{Title: title, Version: 2}}, "md"); got != want {
			t.Errorf("FileName(%q) = %q, want %q", title, got, want)
		}
	}
}

func TestTheReceiptGivesTheTrueCounts(t *testing.T) {
	run := finished()
	for lang, want := range map[string]string{
		"en": "1 min 5 s · 2 sources · 6 claims checked against sources (1 repaired, 2 removed) · 41k tokens · $0.12",
		"ja": "1分5秒 · 出典 2 件 · 6 件の記述を出典と照合（修正 1、削除 2） · 41k トークン · $0.12",
	} {
		if run.Language = lang; Receipt(run) != want {
			t.Errorf("got %q, want %q", Receipt(run), want)
		}
	}
}

func TestTheReceiptCountsThePlanningIfNobodyHadToApprove(t *testing.T) {
	run := finished()
	run.Request.AutoApprove, run.Created = true, run.Approved.Add(-4*time.Second)
	if got := Receipt(run); !strings.HasPrefix(got, "1 min 9 s") {
		t.Errorf("got %q", got)
	}
}

// The causes are read from their source, so that a new one cannot be left without advice.
func TestEveryCauseHasAdviceInBothLanguages(t *testing.T) {
	file, err := parser.ParseFile(token.NewFileSet(), "../problem.go", nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	seen := map[string]bool{}
	for node := range ast.Preorder(file) {
		spec, ok := node.(*ast.ValueSpec)
		if !ok || !strings.HasPrefix(spec.Names[0].Name, "Cause") || spec.Names[0].Name == "CauseInput" {
			continue
		}
		cause, _ := strconv.Unquote(spec.Values[0].(*ast.BasicLit).Value)
		for _, lang := range []string{"en", "ja"} {
			text := Advice(&research.Problem{Cause: research.Cause(cause), Subject: "tokens"}, lang)
			if seen[text] || strings.ContainsAny(text, "{%") || !check.InLanguage(text, lang) {
				t.Errorf("%s in %s: %q", cause, lang, text)
			}
			seen[text] = true
		}
	}
	if len(seen) != 2*len(advice) {
		t.Errorf("%d pieces of advice for %d causes", len(seen), len(advice))
	}
}

func TestAdviceNamesTheSettingToMend(t *testing.T) {
	for problem, want := range map[research.Problem]string{
		{Cause: research.CauseKey, Subject: "Tavily"}:                             "TAVILY_API_KEY",
		{Cause: research.CauseKey, Subject: "api.example.com"}:                    "OPENAI_API_KEY",
		{Cause: research.CauseUnreachable, Subject: "SearXNG"}:                    "DOSSIER_SEARXNG_URL",
		{Cause: research.CauseBlocked, Subject: "Wikipedia"}:                      "DOSSIER_CONTACT",
		{Cause: research.CauseBudget, Subject: "time"}:                            "DOSSIER_MAX_TIME",
		{Cause: research.CauseNoEvidence, Subject: "docs", Detail: "100% \x1b{}"}: "in your documents (I tried: 100% {})",
	} {
		requireAll(t, Advice(&problem, "en"), want)
	}
}

package wording

import (
	"go/ast"
	"go/parser"
	"go/token"
	"strconv"
	"strings"
	"testing"
	"time"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/language"
)

// finished returns a run whose report cites two of its three sources.
func finished() research.Run {
	start := time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)
	sources := research.References{{URL: "orlen.md"}, {URL: "dropped.md"}, {URL: "skarra.md"}}
	claim := check.Claim{Text: "Choose Orlen.", Quotes: []check.Quote{{Source: sources[0].ID()}, {Source: sources[2].ID()}}}
	return research.Run{
		Created: start, Approved: start.Add(time.Hour), Finished: start.Add(time.Hour + 65*time.Second),
		Receipt: research.Usage{PromptTokens: 40_000, CompletionTokens: 1_200, USD: 0.123},
		Report: research.Report{
			Sources: sources, Tally: check.Tally{Checked: 6, Repaired: 1, Removed: 2},
			Summary: research.Section{Blocks: []check.Block{{Kind: check.Paragraph, Claims: []check.Claim{claim}}}},
		},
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
	run.Request.AutoApprove = true
	run.Created = run.Approved.Add(-4 * time.Second)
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
			if seen[text] || strings.ContainsAny(text, "{%") || !language.Fits(text, lang) {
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
	for problem, want := range map[*research.Problem]string{
		{Cause: research.CauseKey, Subject: "Tavily"}:                             "TAVILY_API_KEY",
		{Cause: research.CauseKey, Subject: "api.example.com"}:                    "OPENAI_API_KEY",
		{Cause: research.CauseUnreachable, Subject: "SearXNG"}:                    "DOSSIER_SEARXNG_URL",
		{Cause: research.CauseBlocked, Subject: "Wikipedia"}:                      "DOSSIER_CONTACT",
		{Cause: research.CauseBudget, Subject: "time"}:                            "DOSSIER_MAX_TIME",
		{Cause: research.CauseNoEvidence, Subject: "docs", Detail: "100% \x1b{}"}: "in your documents (I tried: 100% {})",
	} {
		if got := Advice(problem, "en"); !strings.Contains(got, want) {
			t.Errorf("%q is not in %q", want, got)
		}
	}
}

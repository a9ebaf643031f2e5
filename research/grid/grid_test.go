package grid_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
	"dossier/research/gather"
	"dossier/research/grid"
	"dossier/research/investigate"
	"dossier/research/judge"
	"dossier/research/llm/llmtest"
	"dossier/research/stage/stagetest"
)

func researcher(t *testing.T, library *stagetest.Library, adjust ...func(*research.Assignment)) (grid.Researcher, *llmtest.Server) {
	t.Helper()
	kit, model := stagetest.Kit(t, grid.Prompts, judge.Prompts, investigate.Prompts)
	brief := stagetest.Brief
	brief.Topic = "What would 4 servers cost?"
	run := research.Run{Language: "en", Request: research.Request{Topic: brief.Topic}}
	assignment := research.Assignment{Run: run, Journal: kit.Journal}
	for _, change := range adjust {
		change(&assignment)
	}
	sources := gather.New(library).For(assignment)
	return grid.Researcher{Kit: kit, Sources: sources, Brief: brief, Reading: 5000}, model
}

func finding(passages ...evidence.Passage) research.Results {
	return research.Results{Passages: passages}
}

var alder = stagetest.Passage("Alder", "The price of Alder is $20 a server.")

func TestOnlyAnEmptyCellIsLookedForAgain(t *testing.T) {
	library := &stagetest.Library{Public: finding(alder)}
	r, model := researcher(t, library)
	model.Hook(func(r llmtest.Request) llmtest.Fault { // a reader with no idea of its own does not spare the second look
		return llmtest.Fault{Edit: func(reply string) string { return strings.Replace(reply, "region Alder", "", 1) }}
	})
	for _, columns := range [][]string{{"price"}, {"price", "region"}} {
		if _, err := r.Research(t.Context(), research.Grid{Rows: []string{"Alder"}, Subject: "hosting", Columns: columns}); err != nil {
			t.Fatal(err)
		}
	}
	if got, want := library.PublicQueries(), []string{"Alder hosting", "Alder hosting", "Alder hosting region"}; !slices.Equal(got, want) {
		t.Errorf("the searches were %q, want %q", got, want)
	}
}

func TestAReaderThatSawPrivateTextDoesNotWordAPublicSearch(t *testing.T) {
	offer := stagetest.Passage("Offer", "Alder offers us the zanzibarquill discount.")
	offer.Source.Private = true
	library := &stagetest.Library{Public: finding(alder), Private: finding(offer)}
	r, model := researcher(t, library)
	model.Echo()
	if _, err := r.Research(t.Context(), research.Grid{Rows: []string{"Alder"}, Columns: []string{"region"}}); err != nil {
		t.Fatal(err)
	}
	if got, want := library.PublicQueries(), []string{"Alder", "Alder region"}; !slices.Equal(got, want) {
		t.Errorf("the searches were %q, want %q", got, want)
	}
}

func TestATotalIsACalculationThatCodeRedoes(t *testing.T) {
	for total, want := range map[string]check.ClaimKind{"$80": check.Calculation, "$90": ""} {
		r, model := researcher(t, &stagetest.Library{Public: finding(alder)})
		model.Hook(stagetest.Replying(map[string]string{
			"cells": `{"cells":[{"column":1,"text":"$20 [S1]"},{"column":2,"text":"` + total + ` [=S1; 4*20]"}]}`,
		}))
		table, err := r.Research(t.Context(), research.Grid{Rows: []string{"Alder"}, Columns: []string{"price", "total"}})
		if err != nil {
			t.Fatal(err)
		}
		if cell := table.Blocks[1].Claims[1]; cell.Kind != want {
			t.Errorf("a total of %s became %+v, want the kind %q", total, cell, want)
		}
	}
}

func TestARowThatFailsIsAGapAndTheOthersStand(t *testing.T) {
	r, model := researcher(t, &stagetest.Library{Public: finding(alder)})
	model.Hook(func(r llmtest.Request) (fault llmtest.Fault) {
		if strings.Contains(r.User, "): Birch") {
			fault.Edit = func(string) string { return "no" }
		}
		return fault
	})
	table, err := r.Research(t.Context(), research.Grid{Rows: []string{"Alder", "Birch"}, Columns: []string{"price"}})
	if err != nil || len(check.Claims(table.Blocks)) != 1 {
		t.Fatalf("got %+v, %v, want Alder's cell", table.Blocks, err)
	}
	if got, want := r.Kit.Gaps.List(), []research.Gap{{Kind: research.GapRow, Subject: "Birch"}}; !slices.Equal(got, want) {
		t.Errorf("the gaps are %v, want %v", got, want)
	}
}

func TestRowsThatCameFromPrivateTextGoOutOnlyOnceApproved(t *testing.T) {
	offer := stagetest.Passage("Offer", "Alder offers us a discount.")
	offer.Source.Private = true
	library := &stagetest.Library{Public: finding(alder), Private: finding(offer)}
	fill := func(adjust func(*research.Assignment)) (grid.Table, error) {
		r, _ := researcher(t, library, adjust)
		r.ReadPrivate = true
		return r.Research(t.Context(), research.Grid{Rows: []string{"Alder"}, Columns: []string{"price"}})
	}
	_, err := fill(func(a *research.Assignment) { a.Attended = true })
	proposal, asked := errors.AsType[*research.Proposal](err)
	if !asked || len(library.PublicQueries()) > 0 {
		t.Fatalf("got %v after the searches %q, want a proposal first", err, library.PublicQueries())
	}

	table, err := fill(func(*research.Assignment) {})
	if got := library.PublicQueries(); err != nil || len(table.Cited) == 0 || !slices.Equal(got, []string{"What would 4 servers cost?"}) {
		t.Errorf("with nobody to ask, %q were searched for and gave %+v, %v", got, table.Blocks, err)
	}

	proposal.Decided = true
	proposal.Allowed = proposal.Queries
	_, err = fill(func(a *research.Assignment) { a.Run.Proposals = []research.Proposal{*proposal} })
	if got := library.PublicQueries(); err != nil || !slices.Contains(got, "Alder price") {
		t.Errorf("after approval the searches were %q (%v)", got, err)
	}
}

func TestAClaimThatItsMatchesDoNotSettleIsHeldAgainstTheirNeighbours(t *testing.T) {
	match := stagetest.Passage("Limits", "A table has a limit on columns.")
	beside := stagetest.Passage("Limits", "Mind this. It is 2000. Few need more.")
	beside.Position = 1
	library := &stagetest.Library{Private: research.Results{Passages: []evidence.Passage{match}, Around: []evidence.Passage{beside}}}
	r, model := researcher(t, library, func(a *research.Assignment) {
		a.Run.Attachments = []research.Attachment{{Name: "offer"}}
		a.Open = func(context.Context, research.Attachment) (evidence.Document, error) {
			return evidence.Document{Blocks: []evidence.Block{{Text: "A table has 8000 columns."}}}, nil
		}
	})
	model.Hook(func(r llmtest.Request) (fault llmtest.Fault) {
		if r.Task == "rule" && strings.Contains(r.Text(), "[S1] Mind this.") {
			fault.Edit = func(string) string {
				return `{"sources":["S1"],"ruling":"contradicted","correction":"A table has 2000 columns [S1]."}`
			}
		}
		return fault
	})
	outcome, err := r.CheckDocuments(t.Context(), 5000)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := check.Texts(outcome.Report.Sections[0].Claims()), []string{"Contradicted", "Mind this. It is 2000. Few need more."}; !slices.Equal(got, want) {
		t.Errorf("the cells are %q, want %q", got, want)
	}
}

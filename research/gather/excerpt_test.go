package gather

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/stage/stagetest"
)

// emptyFolder is a library whose folder has no match for anything, and skipped two files.
type emptyFolder struct{ research.Library }

var twoSkipped = []research.Skipped{{Kind: ".odt", Count: 2}}

func (emptyFolder) Providers() (public, private []string) { return nil, []string{"docs"} }

func (emptyFolder) Access(string) research.Access { return research.Access{} }

func (emptyFolder) Search(context.Context, research.Query) (research.Results, error) {
	return research.Results{Skipped: twoSkipped}, nil
}

func TestOfManyLargeAttachmentsTheMatchesAndTheStartAreKeptAndThatIsSaid(t *testing.T) {
	ledger := evidence.Document{}
	for i := range 2500 {
		ledger.Blocks = append(ledger.Blocks, evidence.Block{Text: fmt.Sprint("Entry ", i, strings.Repeat(" filler", 70))})
	}
	ledger.Blocks[2400].Text = "The quokka costs 41 crowns." + strings.Repeat(" And so on.", 40)
	open := func(_ context.Context, a research.Attachment) (evidence.Document, error) {
		if a.Name == "0" {
			return ledger, nil
		}
		return evidence.Document{Blocks: []evidence.Block{{Text: "A note."}}}, nil
	}
	for files, wantCut := range map[int]bool{1: false, research.MaxAttachments: true} {
		run := research.Run{Request: research.Request{Topic: "quokka"}}
		for i := range files {
			run.Attachments = append(run.Attachments, research.Attachment{Name: fmt.Sprint(i), Ref: fmt.Sprint(i)})
		}
		sources := New(emptyFolder{}).For(research.Assignment{Run: run, Journal: new(stagetest.Journal), Open: open})
		found, err := sources.Typed(t.Context(), Search{}, "quokka")
		if err != nil || len(found.Passages) != 1 || !strings.Contains(found.Passages[0].Text, "41 crowns") {
			t.Fatalf("%d files: found %+v, %v", files, found.Passages, err)
		}
		whole, err := sources.Whole(t.Context())
		if err != nil || whole[0][0].Position != 0 || (len(whole[0]) < len(ledger.Blocks)) != wantCut {
			t.Errorf("%d files: %d passages were kept, %v", files, len(whole[0]), err)
		}
		if slices.Equal(found.Gaps, []research.Gap{{Kind: research.GapPartial, Subject: "0"}}) != wantCut {
			t.Errorf("%d files: gaps = %+v", files, found.Gaps)
		}
	}
}

func TestFindingNothingTellsWhatTheFolderSkipped(t *testing.T) {
	run := research.Run{Request: research.Request{Topic: "quokka"}}
	sources := New(emptyFolder{}).For(research.Assignment{Run: run, Journal: new(stagetest.Journal)})
	found, err := sources.Typed(t.Context(), Search{}, "quokka")
	problem := research.ProblemOf(sources.NothingFound(found.Gaps))
	if err != nil || !slices.Equal(problem.Skipped, twoSkipped) {
		t.Errorf("problem = %+v, %v", problem, err)
	}
}

func TestAPDFIsOpenedBeforeOtherFilesFillMemory(t *testing.T) {
	var opened []string
	open := func(_ context.Context, a research.Attachment) (evidence.Document, error) {
		opened = append(opened, a.Name)
		return evidence.Document{Blocks: []evidence.Block{{Text: "A note."}}}, nil
	}
	run := research.Run{Attachments: []research.Attachment{{Name: "a.csv", Ref: "a"}, {Name: "b.PDF", Ref: "b"}}}
	_, err := New(emptyFolder{}).For(research.Assignment{Run: run, Journal: new(stagetest.Journal), Open: open}).Files(t.Context())
	if err != nil || !slices.Equal(opened, []string{"b.PDF", "a.csv"}) {
		t.Errorf("opened %q, %v", opened, err)
	}
}

package investigate_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/gather"
	"dossier/research/investigate"
	"dossier/research/llm/llmtest"
	"dossier/research/stage/stagetest"
)

// investigator returns one for whom every search finds the same.
func investigator(t *testing.T, found research.Results) (investigate.Investigator, *llmtest.Server, *stagetest.Library) {
	kit, server := stagetest.Kit(t, investigate.Prompts)
	library := &stagetest.Library{Public: found}
	assignment := research.Assignment{Run: research.Run{Request: research.Request{Topic: stagetest.Brief.Topic}}, Journal: kit.Journal}
	return investigate.Investigator{
		Kit: kit, Sources: gather.New(library).For(assignment), Brief: stagetest.Brief,
		Effort: investigate.Effort{Perspectives: 1, Turns: 1, SectionTurns: 1, Queries: 1, Reading: 10_000, Notebook: 10_000},
	}, server, library
}

// page returns the passages of one page, in order.
func page(title string, texts ...string) (passages []evidence.Passage) {
	for i, text := range texts {
		passages = append(passages, stagetest.Passage(title, text))
		passages[i].Position = i
	}
	return passages
}

// shownFor returns the prompt of a reader who searches for a query.
func shownFor(t *testing.T, query string, found research.Results) string {
	t.Helper()
	in, server, _ := investigator(t, found)
	if _, err := in.FollowUp(t.Context(), investigate.Question{Text: query}, nil); err != nil {
		t.Fatal(err)
	}
	return server.Requests("read")[0].User
}

func TestAReaderIsNotShownWhatBarelyMatches(t *testing.T) {
	best := page("Gates", "Barnacles foul the sluice gate hinges.")
	near := page("Upkeep", "Divers scrape barnacles from each sluice gate.")
	filler := page("Airport", "Passengers wait at the gate until their flight is called.")
	shown := shownFor(t, "barnacles foul sluice gate hinges", research.Results{Passages: best, Around: slices.Concat(near, filler)})
	if !strings.Contains(shown, near[0].Text) || strings.Contains(shown, filler[0].Text) {
		t.Errorf("the reader was shown\n%s", shown)
	}
}

func TestAMatchIsShownBetweenItsNeighbours(t *testing.T) {
	all := page("Manual",
		"Welcome aboard.", "What follows holds only in winter.", "The sluices close at dusk.", "Storms are an exception.", "Goodbye.")
	shown := shownFor(t, "sluices close", research.Results{Passages: all[2:3], Around: all})
	if want := fmt.Sprintf("[S1] %s\n[S2] %s\n[S3] %s\n</sources>", all[1].Text, all[2].Text, all[3].Text); !strings.Contains(shown, want) {
		t.Errorf("the reader was shown\n%s", shown)
	}
}

func TestPagesInHandSpareAPaidSearch(t *testing.T) {
	var inHand []evidence.Passage
	for _, place := range strings.Fields("Orlen Skarra Naruto Whinmoor Kestrel Gannet Wick Tarnwick") {
		inHand = append(inHand, page(place, "Barnacles foul the sluices at "+place+".")...)
	}
	for query, want := range map[string][]string{
		"barnacles foul sluices": {"tidal power"},
		"barnacles and otters":   {"barnacles and otters", "tidal power"},
	} {
		in, server, library := investigator(t, research.Results{Passages: inHand})
		cast := fmt.Sprintf(`{"perspectives":[{"name":"Diver","question":"What do barnacles do?","query":%q}]}`, query)
		server.Hook(stagetest.Replying(map[string]string{"perspectives": cast}))
		notebook, err := in.Notebook(t.Context(), research.Outline{}, nil)
		if got := library.PublicQueries(); err != nil || !slices.Equal(got, want) || len(notebook.Excerpts.Passages) != len(inHand) {
			t.Errorf("for %q it searched for %q and kept %d passages (%v)", query, got, len(notebook.Excerpts.Passages), err)
		}
	}
}

func TestAnInterviewBuildsOnItsAnswersAndEndsWhenNothingNewComes(t *testing.T) {
	found := slices.Concat(page("Old", "Tidal power began with mills."), page("New", "Tidal power now uses rotors."))
	in, server, _ := investigator(t, research.Results{Passages: found})
	in.Effort.Turns = 5
	in.Effort.Reading = 1 // so each turn reads one passage
	notebook, err := in.Notebook(t.Context(), research.Outline{}, nil)
	turns := notebook.Interviews[0].Turns
	if err != nil || len(turns) != 2 || turns[0].Question == turns[1].Question || len(notebook.Findings) != 2 {
		t.Fatalf("Notebook = %+v, %v", notebook, err)
	}
	if second := server.Requests("read")[1].User; !strings.Contains(second, turns[0].Question+" → "+turns[0].Answer[0].Text) {
		t.Errorf("the second turn was not told of the first:\n%s", second)
	}
	for _, r := range server.Requests() {
		if r.Model != "fast" || !strings.Contains(r.User, "2030-05-06") {
			t.Errorf("%s went to %q, with the prompt:\n%s", r.Task, r.Model, r.User)
		}
	}
}

func TestTheNotebookHoldsOnlyWhatReadersKeep(t *testing.T) {
	found := page("Tides", "Tidal power began with mills.", "Tidal power now uses rotors.", "Tidal power is a phrase.")
	in, server, _ := investigator(t, research.Results{Passages: found})
	server.Hook(stagetest.Replying(map[string]string{"read": `{"keep":[2,99,0],"answer":"Tidal power began with mills [S1]."}`}))
	notebook, err := in.Notebook(t.Context(), research.Outline{}, nil)
	if got := notebook.Excerpts.Passages; err != nil || !slices.Equal(evidence.IDs(got), evidence.IDs(found[:2])) {
		t.Errorf("the notebook has %+v, %v", got, err)
	}
}

// The tests of privacy rely on this.
func TestAnEchoingModelRepeatsWhatItReadInItsQueries(t *testing.T) {
	in, server, library := investigator(t, research.Results{Passages: page("Tidal power", school.Text)})
	in.Effort.Turns = 2
	server.Echo()
	_, err := in.Notebook(t.Context(), research.Outline{}, nil)
	if got := library.PublicQueries(); err != nil || !strings.Contains(fmt.Sprint(got), "ropemakers") {
		t.Errorf("the queries were %q, %v", got, err)
	}
}

// recalling is a library that has one page at hand.
type recalling struct {
	*stagetest.Library
	page []evidence.Passage
}

func (r recalling) Recall(context.Context, evidence.Source) []evidence.Passage { return r.page }

func TestAQuestionFromPrivateTextIsPutToTheCitedPagesAndNoProvider(t *testing.T) {
	in, server, library := investigator(t, research.Results{})
	manual := page("Manual", "Welcome aboard.", "The sluices close at dusk.")
	in.Sources = gather.New(recalling{library, manual}).For(research.Assignment{Journal: in.Kit.Journal})
	in.Kit.Journal.MarkPrivate()
	_, err := in.FollowUp(t.Context(), investigate.Question{Text: "When do the sluices close?"}, research.References{manual[0].Source})
	if err != nil || len(server.Requests("read")) != 1 || !strings.Contains(server.Requests("read")[0].User, "at dusk") {
		t.Errorf("the reader was asked %v, with the error %v", server.Requests("read"), err)
	}
	if sent := in.Kit.Journal.Queries(); len(sent) > 0 {
		t.Errorf("%q went out", sent)
	}
}

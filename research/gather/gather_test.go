package gather_test

import (
	"slices"
	"testing"

	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/gather"
	"dossier/research/stage/stagetest"
)

// mixed returns the sources of a run that has the web and a private folder.
func mixed() (*gather.Sources, *stagetest.Library) {
	offer := stagetest.Passage("Offer", "The vendor quotes 91 crowns.")
	offer.Source.Private = true
	library := &stagetest.Library{
		Public:  research.Results{Passages: []evidence.Passage{stagetest.Passage("Tides", "Tides are regular.")}},
		Private: research.Results{Passages: []evidence.Passage{offer}},
	}
	run := research.Run{
		Request:   research.Request{Topic: "tidal power"},
		Feedback:  []research.Feedback{{Text: "add pricing"}},
		Exchanges: []research.Exchange{{Text: "who sells it?"}},
		Outlines:  []research.Outline{{Title: "The offer of 91 crowns"}},
	}
	return gather.New(library).For(research.Assignment{Run: run, Journal: new(stagetest.Journal)}), library
}

func TestOnlyTypedWordsGoToAllSources(t *testing.T) {
	sources, library := mixed()
	for _, texts := range [][]string{
		{"91 crowns"}, {"tidal power", "91 crowns"}, {"tidal power 91 crowns"}, {"The offer of 91 crowns"}, {"tidal"},
	} {
		if found, err := sources.Typed(t.Context(), gather.Search{}, texts...); err == nil || len(found.Passages) > 0 {
			t.Errorf("Typed(%q) = %v, %v", texts, found, err)
		}
	}
	found, err := sources.Typed(t.Context(), gather.Search{Queries: []string{"91 crowns"}}, "who sells it?", "add pricing", "tidal power")
	if err != nil || len(found.Passages) != 2 {
		t.Errorf("with typed words, Typed = %v, %v", found, err)
	}
	if got := library.PublicQueries(); !slices.Equal(got, []string{"who sells it? add pricing tidal power"}) {
		t.Errorf("the web was sent %q", got)
	}
}

func TestAModelsQueriesStopGoingOutOnceItMayHaveReadPrivateText(t *testing.T) {
	sources, library := mixed()
	search := func(view gather.View, query string) []evidence.Passage {
		t.Helper()
		found, err := view.Search(t.Context(), gather.Search{Queries: []string{query}})
		if err != nil {
			t.Fatal(err)
		}
		return found.Passages
	}
	if found := search(sources.Informed(), "before"); len(found) != 1 || found[0].Source.Private {
		t.Errorf("the public view shows %v", found)
	}
	private := search(sources.Private(), "vendor")
	if len(private) != 1 || len(sources.Public().Visible(private)) > 0 {
		t.Errorf("the private view shows %v, and the public one %v of that", private, sources.Public().Visible(private))
	}
	search(sources.Informed(), "91 crowns")
	if _, err := sources.OnBehalfOf(t.Context(), gather.Search{Queries: []string{"91 crowns"}}, "who sells it?"); err != nil {
		t.Fatal(err)
	}
	if got := library.PublicQueries(); !slices.Equal(got, []string{"before", "who sells it?"}) {
		t.Errorf("the web was sent %q", got)
	}
}

// hrOnly is a library whose one source may be used in one channel.
type hrOnly struct{ stagetest.Library }

func (*hrOnly) Providers() (public, private []string) { return nil, []string{"wiki"} }
func (*hrOnly) Access(string) research.Access {
	return research.Access{Audience: research.Audience{"#hr"}}
}

func TestOutsideEveryAudienceTheTopicIsNotBlamed(t *testing.T) {
	for want, cleared := range map[research.Cause][]string{research.CauseAudience: nil, research.CauseNoEvidence: {"wiki"}} {
		a := research.Assignment{Journal: new(stagetest.Journal), Clearance: research.Clearance{Sources: cleared}}
		a.Run.Request = research.Request{Topic: "leave", Place: research.Place{Channel: "C1"}}
		if err := gather.New(new(hrOnly)).For(a).NothingFound(nil); !research.HasCause(err, want) {
			t.Errorf("cleared for %q: %v", cleared, err)
		}
	}
}

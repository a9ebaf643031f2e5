package source

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"dossier/research"
	"dossier/research/evidence"
	"dossier/research/source/sourcetest"
)

func anonymous(c *Config) { c.Contact = "" }

func TestAReportFitsTheAnonymousAllowanceWithoutWaiting(t *testing.T) {
	l, web := open(t, "wikipedia", anonymous)
	ctx := inRun(t, "report")
	mustSearch(t, ctx, l, public(sourcetest.Topic))
	for _, p := range web.Pages() {
		if p.Language == "en" && len(mustSearch(t, ctx, l, research.Query{Text: "tidal " + p.Title, Public: true, Optional: true}).Passages) == 0 {
			t.Errorf("nothing for %q", p.Title)
		}
	}
	if n := len(web.Requests()); n != 8 {
		t.Errorf("optional searches brought the requests to %d, want 8", n)
	}
	if !says(mustSearch(t, ctx, l, public("Tarnwick ropemakers")), "1871") {
		t.Error("nothing was left for a search that matters")
	}
	if _, err := l.Search(ctx, public("dunlin")); !errors.Is(err, context.Canceled) || len(web.Requests()) != wikiAnonymous {
		t.Errorf("past the allowance: %v after %d requests, want it to wait", err, len(web.Requests()))
	}
	if _, err := l.Search(inRun(t, "another"), research.Query{Text: "tidal dunlin", Public: true, Optional: true}); !errors.Is(err, context.Canceled) {
		t.Errorf("a run that has read nothing: %v, want it to wait rather than use another's articles", err)
	}
}

func TestASpentAllowanceDoesNotHoldUpAnotherProvider(t *testing.T) {
	l, web := open(t, "wikipedia,tavily", anonymous)
	ctx := inRun(t, "report")
	for i := range 12 {
		if found := mustSearch(t, ctx, l, public(fmt.Sprint("tidal x", i))); len(found.Gaps) > 0 {
			t.Errorf("gaps: %+v", found.Gaps)
		}
	}
	if n := len(requestsTo(web, "wikipedia")); n != wikiAnonymous {
		t.Errorf("%d requests to Wikipedia", n)
	}
}

func TestReplicasShareWikipediasReplies(t *testing.T) {
	web, store := sourcetest.NewServer(t), newCommons()
	for range 2 {
		l := openOn(t, web, "wikipedia", func(c *Config) { c.SharedState = store })
		if !says(mustSearch(t, t.Context(), l, public("dunlin")), "Dunlin numbers") || len(web.Requests()) != 2 {
			t.Errorf("%d requests, want one search and one article", len(web.Requests()))
		}
	}
}

func TestAnEntityIsFoundByRedirectOrAmongItsMeanings(t *testing.T) {
	l, web := open(t, "wikipedia", nil)
	engineer := web.Page("maren-oakhollow")
	engineer.Aliases = []string{"M. Eichenhohl"}
	web.Put(engineer)
	web.Put(sourcetest.Page{
		Name: "tarnwick", Title: "Tarnwick", Meanings: []string{"Maren Oakhollow", "Tarnwick School"},
		Text: "Tarnwick may refer to:\nTarnwick School\nMaren Oakhollow, its pupil",
	})
	entity := func(name, focus string) research.Results {
		return mustSearch(t, t.Context(), l, research.Query{Text: name, Focus: focus, Public: true, Entity: true})
	}
	if found := entity("M. Eichenhohl", ""); !says(found, "civil engineer") || len(web.Requests()) != 1 {
		t.Errorf("by a redirect: %+v after %d requests", found.Passages, len(web.Requests()))
	}
	if found := entity("Maren Oakhollow", "What was her handbook on caissons?"); !strings.Contains(found.Passages[0].Text, "handbook") || len(web.Requests()) != 1 {
		t.Errorf("with a focus: %+v after %d requests", found.Passages, len(web.Requests()))
	}
	if found := entity("Tarnwick", ""); !says(found, "1871") || says(found, "may refer to") {
		t.Errorf("an ambiguous name: %+v", found.Passages)
	}
	if !says(entity("Skua Gap berths", ""), "33 prototypes") {
		t.Error("a name with no article was not searched for")
	}
}

func TestOnlyAKnownLanguageEntersTheAddress(t *testing.T) {
	for language, want := range map[string]string{"ja": "/ja/", "DE-at": "/de/", "": "/en/", "evil.test/x": "/en/", "zz": "/en/", "en@evil": "/en/"} {
		l, web := open(t, "wikipedia", nil)
		mustSearch(t, t.Context(), l, research.Query{Text: "zyzzyva", Language: language, Public: true})
		if got := web.Requests()[0].URL; !strings.HasPrefix(got, want) {
			t.Errorf("language %q asked %s", language, got)
		}
	}
}

func TestLagIsGivenWayToOnce(t *testing.T) {
	l, _ := open(t, "wikipedia", serving(t, "wikipedia", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("maxlag") != "" {
			w.Header().Set("Retry-After", "0")
			fmt.Fprint(w, `{"error":{"code":"maxlag"}}`)
			return
		}
		fmt.Fprint(w, `{"query":{"pages":[{"title":"Tide","fullurl":"https://example.com/Tide","extract":"Tides rise twice a day."}]}}`)
	}))
	if !says(mustSearch(t, t.Context(), l, public("tides")), "twice a day") {
		t.Error("lag lost the result")
	}
}

func TestAnExtractKeepsItsSectionsAndFormulasButNotItsAppendices(t *testing.T) {
	const extract = "Energy \n  \n    \n      \n        E\n      \n    \n    {\\displaystyle E=mgh}\n  \n is stored.\n\n\n" +
		"== Notes ==\nSmith 2001\n=== Books ===\nJones\n== 歴史 ==\n=== 近代 ===\n始まった。\n== 関連項目 ==\n潮汐"
	d := wikiDocument(evidence.Source{}, extract)
	if got, want := d.Text(), "Energy E=mgh is stored.\n歴史\n近代\n始まった。"; got != want || d.Blocks[2].Level != 3 {
		t.Errorf("text = %q, want %q", got, want)
	}
}

func FuzzAnExtractGivesOnlyTidyLines(f *testing.F) {
	f.Add("a\n== b ==\n\n  \n    {\\displaystyle x}\n  \n====\n")
	f.Fuzz(func(t *testing.T, extract string) {
		for _, b := range wikiDocument(evidence.Source{}, extract).Blocks {
			if b.Text == "" || b.Text != oneLine(b.Text) {
				t.Errorf("block %q", b.Text)
			}
		}
	})
}

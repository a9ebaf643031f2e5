package source

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"dossier/research"
	"dossier/research/source/sourcetest"
)

func TestSinceReachesEveryProviderThatCanFilterByDate(t *testing.T) {
	since := time.Now().AddDate(0, 0, -20).Format(time.DateOnly)
	for name, want := range map[string]string{
		"tavily": `"start_date":"` + since, "openai": "since " + since, "searxng": "time_range=month", "duckduckgo": "df=m",
		"arxiv": "submittedDate:[" + strings.ReplaceAll(since, "-", "") + "0000 TO ",
	} {
		l, web := open(t, name, nil)
		mustSearch(t, t.Context(), l, research.Query{Text: "tidal power", Since: since, Public: true})
		first := web.Requests()[0]
		if sent, _ := url.QueryUnescape(first.URL); !strings.Contains(sent+first.Body, want) {
			t.Errorf("%s got %s %s, which lacks %s", name, sent, first.Body, want)
		}
	}
}

func TestOlderSourcesAreLeftOutAndUndatedOnesMarked(t *testing.T) {
	l, web := open(t, "tavily", nil)
	web.Put(sourcetest.Page{Name: "old", Title: "Old", Date: "2020-05-31", Text: "The quokka census counted 900 animals on the island."})
	web.Put(sourcetest.Page{Name: "new", Title: "New", Date: "2020-06-01", Text: "A later quokka survey found 1,200 of them near the lakes."})
	web.Put(sourcetest.Page{Name: "any", Title: "Any", Text: "Rangers say that the quokka is most active at night."})
	for since, want := range map[string]map[string]bool{
		"":           {"Old": false, "New": false, "Any": false},
		"2020-06-01": {"New": false, "Any": true},
	} {
		found := mustSearch(t, t.Context(), l, research.Query{Text: "quokka", Since: since, Public: true})
		if len(found.Passages) != len(want) {
			t.Errorf("since %q, found %+v", since, found.Passages)
		}
		for _, p := range found.Passages {
			if undated, wanted := want[p.Source.Title]; !wanted || undated != p.Source.Undated {
				t.Errorf("since %q, found %+v", since, p.Source)
			}
		}
	}
}

func TestOpenAIIsAskedForOneUnstoredSearchAndSaysWhenCreditIsOut(t *testing.T) {
	l, web := open(t, "openai", nil)
	mustSearch(t, t.Context(), l, research.Query{Text: "tidal power", Sites: []string{"127.0.0.1"}, Public: true})
	for _, want := range []string{`"max_tool_calls":1`, `"store":false`, `"allowed_domains":["127.0.0.1"]`} {
		if body := web.Requests()[0].Body; !strings.Contains(body, want) {
			t.Errorf("the request lacks %s: %s", want, body)
		}
	}
	l, _ = open(t, "openai", answering(t, "openai", http.StatusTooManyRequests, `{"error":{"code":"insufficient_quota"}}`))
	if _, err := l.Search(t.Context(), public("tidal power")); causeOf(err) != research.CauseQuota {
		t.Errorf("with no credit, Search = %v", err)
	}
}

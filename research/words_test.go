package research

import (
	"math"
	"slices"
	"strings"
	"testing"
)

func TestOnlyAReplyThatIsNothingButApprovalApproves(t *testing.T) {
	for text, want := range map[string]bool{
		"approve": true, "LGTM!": true, " ＬＧＴＭ ": true, "承認。": true, ":+1:": true, "Looks good to me.": true,
		"ok but cut part 2": false, "nothing on Norway yet": false, "ok?": false, "承認しません": false, "not approved": false, "": false,
	} {
		if IsApproval(text) != want {
			t.Errorf("IsApproval(%q) = %v", text, !want)
		}
	}
}

func TestLinksEndWherePeopleEndThem(t *testing.T) {
	for text, want := range map[string]string{
		"see https://example.com/a.":                     "https://example.com/a",
		"(https://example.com/a).":                       "https://example.com/a",
		"https://example.com/Tide_(sea), and more":       "https://example.com/Tide_(sea)",
		"https://example.com/a.htmlを要約して":                "https://example.com/a.html",
		"https://example.com/wiki/茶の湯　だけ":                "https://example.com/wiki/茶の湯",
		"「https://example.com/a」と https://example.com/a": "https://example.com/a",
	} {
		if got := LinksIn(text); !slices.Equal(got, []string{want}) {
			t.Errorf("LinksIn(%q) = %q", text, got)
		}
	}
}

func TestLinksRuleOutSearchingOnlyWhenPeopleSaySo(t *testing.T) {
	const link = " https://example.com/a"
	for text, want := range map[string]bool{
		"Use only these two links" + link: true, "using only" + link: true, "このリンクだけを使って" + link: true, "from this page alone" + link: true,
		"the only tidal plant" + link: false, "not only this page but also others" + link: false, "use only these sources": false,
		"このページだけでなく他も" + link: false, "one page only, starting from" + link: false, "1ページだけで" + link: false,
	} {
		if WantsLinksOnly(text) != want {
			t.Errorf("WantsLinksOnly(%q) = %v", text, !want)
		}
	}
}

func TestARequestIsReadAsPeopleTypeIt(t *testing.T) {
	r := Request{Topic: "　tides ", Depth: "ＤＥＥＰ", Language: "ja_JP", Sites: []string{"HTTPS://www.Example.com/"}}
	if got := r.Tidy(); r.Validate() != nil || got.Topic != "tides" || got.Depth != Deep || got.Language != "ja" || got.Sites[0] != "example.com" {
		t.Errorf("tidy = %+v, Validate = %v", got, r.Validate())
	}
}

func TestABadRequestNamesItsCause(t *testing.T) {
	for want, requests := range map[Cause][]Request{
		CauseEmpty:   {{}, {Topic: "　…!"}},
		CauseTooLong: {{Topic: strings.Repeat("潮", MaxTopicChars+1)}},
		CauseInput: {
			{Topic: "a", Depth: "deeper"}, {Topic: "a", Language: "../x"}, {Topic: "a", BudgetUSD: math.NaN()},
			{Topic: "a", Sites: []string{"a b"}}, {Topic: "a", Attachments: make([]Attachment, MaxAttachments+1)},
		},
	} {
		for _, r := range requests {
			if err := r.Validate(); err == nil || ProblemOf(err).Cause != want {
				t.Errorf("Validate(%.60v) = %v, want %s", r, err, want)
			}
		}
	}
}

func FuzzLinksComeFromTheText(f *testing.F) {
	f.Add("see (https://example.com/a_(b)). と https://example.com/を")
	f.Fuzz(func(t *testing.T, text string) {
		for _, link := range LinksIn(text) {
			if !strings.Contains(text, link) {
				t.Errorf("%q is not in %q", link, text)
			}
		}
	})
}

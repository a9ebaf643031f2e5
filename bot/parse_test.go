package bot

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"dossier/bot/sandbox"
	"dossier/research"
)

func TestParseReadsWhatPeopleType(t *testing.T) {
	type request = research.Request
	deep := func(topic string) order {
		return order{request: request{Kind: research.KindResearch, Depth: research.Deep, Topic: topic}}
	}
	for typed, want := range map[string]order{
		"":                             {help: true},
		" Help ":                       {help: true},
		"--help":                       {help: true},
		"ＬＩＳＴ　":                        {list: true},
		"--find tidal power":           {list: true, request: request{Topic: "tidal power"}},
		"list of Roman emperors":       {request: request{Topic: "list of Roman emperors"}},
		"help desks":                   {request: request{Topic: "help desks"}},
		"—deep list of Roman emperors": deep("list of Roman emperors"),
		"tides –DEEP":                  deep("tides"),
		"潮力発電　－－ｄｅｅｐ":                  deep("潮力発電"),
		"ーーdeep 潮力発電":                  deep("潮力発電"),
		"tides --depth=Deep\nin Wales": deep("tides in Wales"),
		"tides —and waves -- ls -l":    {request: request{Topic: "tides —and waves -- ls -l"}},
		"what `git push --force` does": {request: request{Topic: "what `git push --force` does"}},
		"why? --ask":                   {request: request{Kind: research.KindAsk, Topic: "why?"}},
		"--site a.test,b.test x --site “c.test” --budget $0.5 --lang=ja --yes": {request: request{
			Topic: "x", Sites: []string{"a.test", "b.test", "c.test"}, BudgetUSD: 0.5, Language: "ja", AutoApprove: true}},
	} {
		if got, err := parse(typed); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("parse(%q) = %+v, %v; want %+v", typed, got, err, want)
		}
	}
}

func TestParseNamesTheMistake(t *testing.T) {
	for typed, want := range map[string]string{
		"--fast tides":         "flag --fast",
		"--deep=yes tides":     "flag --deep=yes",
		"tides --lang":         "--lang needs a value",
		"--site --deep tides":  "--site needs a value",
		"--budget lots tides":  "--budget needs a value",
		"--budget 0 tides":     "--budget needs a value",
		"--quick --deep tides": "--deep contradicts",
		"--ask --deep tides":   "--deep contradicts",
		"潮力発電について --fast":      "--fast というフラグはありません",
	} {
		if _, err := parse(typed); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("parse(%q) = %v, want %q", typed, err, want)
		}
	}
}

func TestFlagsMeanTheSameWhereverAndHoweverTheyAreTyped(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		topic := rapid.SliceOfN(rapid.StringMatching(`[a-zA-Z潮力発電][a-z0-9潮力.?-]{0,6}`), 1, 6).Draw(t, "topic")
		words := slices.Clone(topic)
		for _, flag := range []string{"deep", "yes", "lang ja", "budget=2"} {
			dash := rapid.SampledFrom([]string{"--", "—", "–", "－－", "−−"}).Draw(t, "dash")
			words = slices.Insert(words, rapid.IntRange(0, len(words)).Draw(t, "place"), dash+flag)
		}
		got, err := parse(strings.Join(words, rapid.SampledFrom([]string{" ", "  ", "　", "\u00a0", "\r\n"}).Draw(t, "space")))
		want := research.Request{Kind: research.KindResearch, Topic: strings.Join(topic, " "), Depth: research.Deep, AutoApprove: true, Language: "ja", BudgetUSD: 2}
		if err != nil || !reflect.DeepEqual(got.request, want) {
			t.Fatalf("got %+v, %v; want %+v", got, err, want)
		}
	})
}

func TestPlainUndoesSlacksMarkup(t *testing.T) {
	for wire, want := range map[string]string{
		"<@UBOT> hello <@UBOT|dossier>":           "hello",
		"<@U1|casey> <@U2> <#C1|general> <!here>": "@casey @U2 #general @here",
		"<http://ASP.NET|ASP.NET>":                "ASP.NET",
		"<mailto:a@b.test|a@b.test>":              "a@b.test",
		"<https://a.test/?x=1&amp;y=2>":           "https://a.test/?x=1&y=2",
		"<https://a.test/x|this page>":            "this page https://a.test/x",
		"&amp;lt; &lt;!here&gt;":                  "&lt; <!here>",
	} {
		if got := (identity{UserID: "UBOT"}).plain(wire); got != want {
			t.Errorf("plain(%q) = %q, want %q", wire, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"—deep tides", "--site a.test --budget $1 潮力　発電", "`--x` “a b” <@U1|a> <|> &amp;", "--lang"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		if !utf8.ValidString(typed) {
			return
		}
		if got := (identity{UserID: "UBOT"}).plain(sandbox.Escape(typed)); got != strings.TrimSpace(typed) {
			t.Errorf("typed %q, read %q", typed, got)
		}
		o, err := parse((identity{UserID: "UBOT"}).plain(typed))
		if _, explained := errors.AsType[*research.Problem](err); err != nil && !explained {
			t.Errorf("an error that cannot be shown: %v", err)
		}
		if !utf8.ValidString(o.request.Topic) {
			t.Errorf("the topic %q is broken", o.request.Topic)
		}
	})
}

package check

import (
	"slices"
	"strings"
	"testing"
)

func TestGroundFindsThePassagesAndTheirWords(t *testing.T) {
	for _, c := range []struct {
		name, text string
		fault      Fault
		quotes     []string
	}{
		{"the sentence that matters", "Seals avoid rotors [S2].", Sound, []string{"Seals avoid the rotors."}},
		{"a pronoun's subject", "It has 24 turbines [S1].", Sound, []string{"The Orlen barrage opened in 1966. It has 24 turbines."}},
		{"an invented label", "Entry is free on Sundays [S9].", Sound, []string{"Entry is free on Sundays."}},
		{"the wrong passage", "Seals avoid the rotors [S3].", Sound, []string{"Seals avoid the rotors."}},
		{"a citation with few words in common", "Seals avoid the rotors [S2][S3].", Sound, []string{"Seals avoid the rotors.", tides[2].Text}},
		{"a figure from a second passage", "The Orlen barrage opened in 1966, and Skarra output rose 12% [S1].", Sound, []string{tides[0].Text, tides[1].Text}},
		{"a figure that is elsewhere by chance", "Output at the Skarra array rose 24% [S2].", Figure, []string{tides[1].Text}},
		{"another language", "The Naruto prototype has delivered 500 kW since 2021 [S4].", Sound, []string{tides[3].Text}},
		{"nothing to cite", "Wind is cheaper than coal.", Uncited, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			claim, flaw := NewGrounds(tides, "").Ground(Parse(c.text, tides)[0].Claims[0], "")
			var quotes []string
			for _, q := range claim.Quotes {
				quotes = append(quotes, q.Text)
			}
			if flaw.Fault != c.fault || !slices.Equal(quotes, c.quotes) {
				t.Errorf("got %q with %q, want %q with %q", flaw.Fault, quotes, c.fault, c.quotes)
			}
		})
	}
}

func TestWhatAPassageIsReadUnderCountsForFigures(t *testing.T) {
	shown := passages("Orlen | 240")
	shown[0].Source.Title, shown[0].Source.Date, shown[0].Headings, shown[0].Columns = "Atlas 15", "2024-03-09", []string{"Phase 7"}, "Site | Output in 1999"
	for text, want := range map[string]Fault{"In March 2024, Atlas 15 gives Orlen 240 in phase 7, in 1999.": Sound, "Orlen has 9 turbines.": Figure} {
		_, got := NewGrounds(shown, "").Ground(Claim{Kind: Fact, Text: text, Quotes: []Quote{citation(shown[0])}}, "")
		if got.Fault != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestRepeatsOnlyWhatSaysNothingNew(t *testing.T) {
	first := Claim{Text: "Output at the Skarra array rose from 5 to 9 MW last winter."}
	for text, want := range map[string]bool{
		"However, output at the Skarra array rose from 5 to 9 MW.":         true,
		"Output at the Skarra array rose from 9 to 5 MW last winter.":      false,
		"Output at the Skarra array fell from 5 to 9 MW last winter.":      false,
		"Output at the Skarra array never rose from 5 to 9 MW last winter": false,
		"Output at the Orlen array rose from 5 to 9 MW last winter.":       false,
		"": false,
	} {
		if got := Repeats(first, Claim{Text: text}); got != want {
			t.Errorf("Repeats(%q) = %v", text, got)
		}
	}
}

func TestAQuoteStandsUntilItsWordsOrFiguresChange(t *testing.T) {
	const quote = "The barrage's cost rose 1.5% to 1,200"
	for document, want := range map[string]bool{
		"News\nThe **barrage’s**  cost[3]\nrose １.５％, to 1200.": true,
		"The barrage's cost rose 15% to 1,200":                  false,
		"The barrage's cost rose -1.5% to 1,200":                false,
		"The barrage's cost rose 1.5% to 1,200,000":             false,
		"The barrage's cost rose 1.5% to 1,200.5":               false,
		"The barrage's cost fell 1.5% to 1,200":                 false,
	} {
		if got := Stands(quote, document); got != want {
			t.Errorf("Stands in %q = %v", document, got)
		}
	}
}

func TestQuotationsMustBeThePassagesWords(t *testing.T) {
	english, japanese := `The mayor said the plan was “bold, costly and long overdue”.`, "市長は計画は大胆だと語った。"
	for _, c := range []struct {
		claim, text string
		want        Fault
	}{
		{`She called it "bold, costly … overdue."`, english, Sound},
		{`She called it "a reckless waste".`, english, Quotation},
		{`She spoke of it in "The Harbour Times".`, english, Sound},
		{"The flag is `x=\"none such\"`, and that's the mayor's.", english, Sound},
		{"市長は「大胆で高価な計画だ」と述べた。", english, Sound},
		{"市長は「大胆さ」を評価した。", japanese, Sound},
		{"市長は「無謀な浪費だ」と述べた。", japanese, Quotation},
	} {
		if got := Mechanical(c.claim, c.text); got != c.want {
			t.Errorf("Mechanical(%q) = %q, want %q", c.claim, got, c.want)
		}
	}
}

func TestAFactIsGivenThePassagesThatItsOwnLeanOn(t *testing.T) {
	shown := passages("Two gates guard the lock.", "These open at dawn.", "The keeper, Ines Orlen, tends the gates.", "Seals avoid Skarra.")
	shown[1].Source = shown[0].Source
	shown[1].Position = 1
	for text, want := range map[string]string{
		"The gates open at dawn [S2].":                 "[S2][S1]",
		"Two gates guard the lock of Ines Orlen [S1].": "[S1][S3]",
		"Two gates guard the lock [S1].":               "[S1]",
	} {
		claim, _ := NewGrounds(shown, "").Ground(Claims(Parse(text, shown))[0], "")
		if got := Labelled(claim, shown); !strings.HasSuffix(got, ". "+want) {
			t.Errorf("got %q, want it to cite %s", got, want)
		}
	}
}

package revisit

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
	"dossier/research/gather"
	"dossier/research/stage/stagetest"
)

const (
	price = "A berth at Orlen costs 40 crowns a month."
	hours = "The harbour office opens at dawn on weekdays."
)

// revisited returns a report that cites the price from one page, and what became of that page among today's.
func revisited(t *testing.T, then evidence.Document, now ...evidence.Document) (research.Report, research.Memory, Today) {
	t.Helper()
	cited, _ := lo.Find(then.Passages(), func(p evidence.Passage) bool { return strings.Contains(p.Text, price) })
	claim := check.Claim{ID: "price", Text: price, Quotes: []check.Quote{{Source: cited.Source.ID(), Passage: cited.ID, Text: price}}}
	report := research.Report{Sections: []research.Section{{Blocks: []check.Block{{Kind: check.Paragraph, Claims: []check.Claim{claim}}}}}}
	memory := research.Memory{Passages: []evidence.Passage{cited}, Seen: evidence.Fingerprints{}.With(WithContext(then.Passages()...)...)}

	library := &stagetest.Library{Pages: lo.KeyBy(now, func(d evidence.Document) string { return d.Source.URL })}
	library.Public.Passages = lo.FlatMap(now, func(d evidence.Document, _ int) []evidence.Passage { return d.Passages() })
	journal := new(stagetest.Journal)
	today, err := Claims(t.Context(), journal, gather.New(library).For(research.Assignment{Journal: journal}), memory, report.Claims())
	if err != nil {
		t.Fatal(err)
	}
	return report, memory, today
}

func TestWhatBecameOfASource(t *testing.T) {
	page := func(paragraphs ...string) []evidence.Document {
		return []evidence.Document{stagetest.Page("Prices", paragraphs...)}
	}
	deprecated := page(price, hours)
	deprecated[0].Blocks = slices.Insert(deprecated[0].Blocks, 0, evidence.Block{Kind: evidence.Heading, Level: 2, Text: "Former prices"})

	for name, c := range map[string]struct {
		now        []evidence.Document
		state      State
		lost, news bool
		doubt      check.Doubt
	}{
		"unchanged":           {now: page(price, hours), state: Read},
		"paragraphs swapped":  {now: page(hours, price), state: Read},
		"a sentence gained":   {now: page(price, hours, "Berths are let by lottery."), state: Read, news: true},
		"a heading gained":    {now: deprecated, state: Read, news: true},
		"the figure changed":  {now: page(strings.Replace(price, "40", "55", 1), hours), state: Read, lost: true, news: true},
		"withdrawn":           {now: page(), state: Gone, lost: true},
		"down":                {state: Unreachable, doubt: check.Unchecked},
		"a maintenance page":  {now: page("We will be back soon."), state: Unrecognised, news: true, doubt: check.Unchecked},
		"under a new address": {now: append(page(), stagetest.Page("Tariff", price, hours)), state: Read},
	} {
		t.Run(name, func(t *testing.T) {
			report, _, today := revisited(t, page(price, hours)[0], c.now...)
			claim := MarkUnchecked(report, today.Visits).Claims()[0]
			if today.Visits[0].State != c.state || today.IsLost(claim.Quotes[0]) != c.lost || len(today.News) > 0 != c.news || claim.Doubt != c.doubt {
				t.Errorf("today is %+v, and the claim's doubt %q", today, claim.Doubt)
			}
			if err := CouldNotCheck(today.Visits); (err == nil) != (c.state == Read) {
				t.Errorf("CouldNotCheck = %v", err)
			}
		})
	}
}

func TestACitationFollowsItsPageToANewAddress(t *testing.T) {
	moved := stagetest.Page("Tariff", price, hours)
	report, memory, today := revisited(t, stagetest.Page("Prices", price, hours), stagetest.Page("Prices"), moved)
	report, passages := Follow(report, memory.Passages, today.Visits)
	cited := check.Cited(report.Claims(), passages)
	if len(cited) != 1 || cited[0].Source.URL != moved.Source.URL || Account(today.Visits).Moved != 1 {
		t.Errorf("the report cites %+v, after %+v", cited, today.Visits)
	}
}

func TestNewsInALongPageIsFoundAtItsTopAndBesideTheQuote(t *testing.T) {
	const notice, beside = "This tariff has been superseded.", "No new berth is let at this price."
	filler := lo.Times(2*watchedPassages, func(i int) string { return strings.Repeat(fmt.Sprintf("Buoy %d is painted yellow. ", i), 30) })
	then := stagetest.Page("Prices", slices.Concat(filler, []string{price})...)
	if len(then.Passages()) <= watchedPassages {
		t.Fatal("the page is short enough to be watched whole")
	}
	_, _, today := revisited(t, then, stagetest.Page("Prices", slices.Concat([]string{notice}, filler, []string{price, beside})...))
	if news := fmt.Sprint(today.News); len(today.News) != 2 || !strings.Contains(news, notice) || !strings.Contains(news, beside) {
		t.Errorf("the news is %s", news)
	}
}

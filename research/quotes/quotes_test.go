package quotes

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
)

// page cuts a page into passages. A line that starts with # is a heading.
func page(title string, lines ...string) []evidence.Passage {
	d := evidence.Document{Source: evidence.Source{URL: title, Title: title}}
	for _, line := range lines {
		if heading, ok := strings.CutPrefix(line, "# "); ok {
			d.Blocks = append(d.Blocks, evidence.Block{Kind: evidence.Heading, Level: 2, Text: heading})
		} else {
			d.Blocks = append(d.Blocks, evidence.Block{Text: line})
		}
	}
	return d.Passages()
}

const (
	defining = "Tidal power is a way of making electricity from the rise and fall of the sea."
	barrage  = "A barrage holds back the tide behind a long dam."
	follower = "It lets the water out through turbines at low tide."
	sluices  = "Sluice gates in the barrage open again as the sea returns."
	costs    = "The Rance station cost 620 million francs to build."
	payback  = "Tidal stations take some twenty years to earn back what their owners have spent on them."

	barrageJa = "潮汐発電の堰は満潮の海水をせき止めて水車を回す。"
)

var (
	english = research.Brief{Topic: "tidal power", Language: "en"}
	tides   = slices.Concat(
		page("Tidal power - Example Wiki", defining,
			"# 2.1. Barrages ¶", barrage+"[3] "+follower+" "+sluices,
			"# Chapter 3: Costs", costs, payback,
			"# See also", "Tidal power is listed among the other marine sources of energy."),
		page("Bread", "# Ovens", "A brick oven holds its heat through the whole night."))
)

func titles(sections []research.Topic) (titles []string) {
	for _, s := range sections {
		titles = append(titles, s.Title)
	}
	return titles
}

// written returns the claims of a section that pass the whole check, and fails if any does not.
func written(t *testing.T, task research.WriteTask) (claims []string) {
	t.Helper()
	text, _ := New().Write(t.Context(), task)
	blocks, tally, err := check.Verify(t.Context(), New(), check.Parse(text, task.Passages), task.Passages)
	if err != nil || tally.Removed+tally.Repaired > 0 {
		t.Fatalf("the check gave %+v, %v for %q", tally, err, text)
	}
	for _, b := range blocks {
		for _, c := range b.Claims {
			claims = append(claims, c.Text)
		}
	}
	return claims
}

func TestTheOutlineIsTheSourcesHeadingsOnTheTopic(t *testing.T) {
	plan, _ := New().Plan(t.Context(), research.PlanTask{Brief: english, MinSections: 4, MaxSections: 6, Passages: tides})
	if got := titles(plan.Sections); plan.Title != "Tidal power" || !slices.Equal(got, []string{"Overview", "Barrages", "Costs"}) {
		t.Errorf("the outline is %q: %q", plan.Title, got)
	}
}

func TestTheOutlineIsEmptyOnlyWithoutPassages(t *testing.T) {
	for want, passages := range [][]evidence.Passage{nil, page("", "tide tables")} {
		plan, _ := New().Plan(t.Context(), research.PlanTask{Brief: english, MaxSections: 6, Passages: passages})
		if len(plan.Sections) != want {
			t.Errorf("%d passages gave %v", len(passages), plan.Sections)
		}
	}
}

func TestHeadingsLoseTheirNumbersAndNothingElse(t *testing.T) {
	for heading, want := range map[string]string{
		"27.2.5.\u00a0Streaming": "Streaming", "F.38. postgres_fdw": "postgres_fdw", "第3章 初期化": "初期化", "3.1. 起動": "起動", "2.1 前提": "前提",
		"U.S. policy": "U.S. policy", "3.5-inch disks": "3.5-inch disks", "2008 crisis": "2008 crisis", "Using C#": "Using C#",
	} {
		if got := tidy(heading); got != want {
			t.Errorf("tidy(%q) = %q, want %q", heading, got, want)
		}
	}
}

func TestASectionQuotesWholeSentencesInOrderAndOnce(t *testing.T) {
	passages := slices.Concat(tides, page("Tidal power news", "# Barrages", barrage))
	got := written(t, research.WriteTask{Brief: english, Section: research.Topic{Title: "Barrages"}, Words: 200, Passages: passages})
	if want := []string{barrage, follower, sluices}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWhatCannotStandAloneIsNeverQuoted(t *testing.T) {
	for _, line := range []string{
		"A tidal barrage needs all of the following parts to work.", "In this example the barrage is closed at noon.",
		"The parts of a large tidal barrage are:", "and the barrage is then closed for the night.", "Home | Barrages | About us | Contact the team.",
		"See Section 4 for more on how a barrage works.", "However, the barrage was never built at that site.", "It made the barrage far too dear to build.",
		"Click the barrage on the map to open it.", "Why would anyone want to build a tidal barrage?", "Read about the barrage at https://example.com/a and enjoy the day.",
		"次の例では潮汐発電の堰を正午に閉じている。", "これは潮汐発電の堰の大きな欠点である。", "潮汐発電の堰については表 3を参照して下さい。",
	} {
		task := research.WriteTask{Brief: english, Section: research.Topic{Title: "Barrages"}, Words: 200, Passages: page("Tidal power", "# Barrages", line)}
		if got := written(t, task); got != nil {
			t.Errorf("quoted %q", got)
		}
	}
}

func TestAJapaneseReportPrefersJapaneseSources(t *testing.T) {
	brief := research.Brief{Topic: "潮汐発電について教えて", Language: "ja"}
	passages := slices.Concat(page("潮汐発電", "# 1. 堰", barrageJa+"そのため大きな干満の差が必要になる。", barrage))
	plan, _ := New().Plan(t.Context(), research.PlanTask{Brief: brief, MaxSections: 6, Passages: passages})
	got := written(t, research.WriteTask{Brief: brief, Section: plan.Sections[0], Words: 200, Passages: passages})
	if plan.Title != "潮汐発電" || plan.Sections[0].Title != "堰" || len(got) != 2 || got[0] != barrageJa {
		t.Errorf("%+v gave %q", plan, got)
	}
}

func TestAnExtensionAddsOnlyWhatIsNew(t *testing.T) {
	got := written(t, research.WriteTask{Brief: english, Section: research.Topic{Title: "Barrages"}, Words: 200, Passages: tides, Existing: barrage + " [S2]", Extend: true})
	if !slices.Equal(got, []string{sluices}) {
		t.Errorf("got %q", got)
	}
}

func TestTheSummaryDefinesTheTopicAndTheConclusionIsEmpty(t *testing.T) {
	finished := []research.Finished{{Sentences: []string{"If tidal power is a success, few coasts will stay wild. [S2]", costs + " [S3]", defining + " [S1]"}}}
	for id, want := range map[string]string{research.SummaryID: defining + " [S1]", research.ConclusionID: ""} {
		got, _ := New().Distil(t.Context(), research.DistilTask{Brief: english, Section: research.Topic{ID: id}, Words: 60, Finished: finished})
		if got.Text != want {
			t.Errorf("the %s is %q", id, got.Text)
		}
	}
}

func TestAnInterviewFollowsHeadingsAndEndsWhenTheyRunOut(t *testing.T) {
	perspectives, _ := New().Perspectives(t.Context(), research.PerspectivesTask{Brief: english, Count: 4})
	if len(perspectives) != 4 || perspectives[0].Name != "Basic facts" || perspectives[3].Name != "Sceptic" {
		t.Fatalf("perspectives: %v", perspectives)
	}
	task := research.InterviewTask{Brief: english, Perspective: perspectives[0]}
	question, _ := New().Ask(t.Context(), task)
	task.Passages = tides[:3]
	var queries []string
	for question.Text != "" && len(queries) < 9 {
		task.Question, queries = question.Text, append(queries, question.Queries...)
		reply, _ := New().Answer(t.Context(), task)
		if reply.Answer != defining+" [S1]" {
			t.Errorf("the answer is %q", reply.Answer)
		}
		question, task.Earlier = reply.Next, append(task.Earlier, research.Turn{Question: task.Question})
	}
	if want := []string{"Tidal power definition and overview", "Tidal power Barrages", "Tidal power Costs"}; !slices.Equal(queries, want) {
		t.Errorf("queries: %q", queries)
	}
}

func TestAHopQuotesButNeverAnswers(t *testing.T) {
	for question, want := range map[string]int{"How much did the Rance station cost?": 1, "Who painted the harbour at Rance?": 0} {
		step, _ := New().Hop(t.Context(), research.HopTask{Brief: research.Brief{Topic: question, Language: "en"}, Passages: tides})
		if step.Answer != "" || len(step.Findings) != want || want > 0 && step.Findings[0].Text != costs+" [S3]" {
			t.Errorf("%s gave %+v", question, step)
		}
	}
}

func TestOnlyWholeVerbatimSentencesPass(t *testing.T) {
	passages := page("p", "It is false that the dam leaks. The plant’s output is 240 MW.[2] It opened in 1966.")
	for statement, want := range map[string]bool{
		"the plant's output is ２４０ MW": true, "The plant’s output is 240 MW. It opened in 1966.": true,
		"The dam leaks.": false, "The plant’s output is 2.40 MW.": false, "The output is 240 MW.": false, "": false,
	} {
		if got, _ := New().Judge(t.Context(), []check.Statement{{Text: statement, Evidence: passages}}); got[0] != want {
			t.Errorf("Judge(%q) = %t", statement, got[0])
		}
	}
}

func TestARulingNeedsTheSameWords(t *testing.T) {
	old, recent := page("old", "The fee is 30 euros. Version 14 has sluices. In 2020 it made 5 GWh."), page("new", "The fee is 40 euros.")
	old[0].Source.Date, recent[0].Source.Date = "2020-01-01", "2026-01-01"
	for claim, want := range map[string]research.Ruling{
		"The fee is 40 euros.": research.Supported, "The fee is 30 euros.": research.Contradicted, "The fee is not 40 euros.": research.Unsupported,
		"Version 15 has sluices.": research.Unsupported, "In 2021 it made 5 GWh.": research.Unsupported,
	} {
		got, _ := New().Rule(t.Context(), research.RuleTask{Claim: claim, Passages: slices.Concat(old, recent)})
		if got.Ruling != want || want == research.Contradicted && got.Correction != "The fee is 40 euros. [S2]" {
			t.Errorf("Rule(%q) = %+v", claim, got)
		}
	}
}

func TestWhateverIsQuotedPassesTheJudge(t *testing.T) {
	piece := rapid.SampledFrom([]string{barrage, follower, sluices, barrageJa, " ", "\n", "[S1]", "[2]", "**", "<!channel>", "- ", "Dr. ", "「", "`", "Tidal power "})
	rapid.Check(t, func(rt *rapid.T) {
		text := strings.Join(rapid.SliceOfN(piece, 1, 20).Draw(rt, "text"), "")
		task := research.WriteTask{Brief: english, Section: research.Topic{Title: "Barrages"}, Words: 200, Passages: page("Tidal power", "# Barrages", text)}
		draft, _ := New().Write(t.Context(), task)
		for _, b := range check.Parse(draft, task.Passages) {
			for _, c := range b.Claims {
				if got, _ := New().Judge(t.Context(), []check.Statement{{Text: c.Text, Evidence: task.Passages}}); !got[0] || len(c.Quotes) == 0 {
					rt.Fatalf("%q of %q is not a cited sentence", c.Text, draft)
				}
			}
		}
	})
}

func TestASectionIsNotPlannedOnlyToReachTheCount(t *testing.T) {
	scattered := page("Harbours", "# Cranes", "Cranes on a tidal quay lift whole containers from the ships, and draw their power from the grid. "+sluices+" "+costs)
	plan, _ := New().Plan(t.Context(), research.PlanTask{Brief: english, MinSections: 6, MaxSections: 6, Passages: slices.Concat(tides, scattered)})
	if got := titles(plan.Sections); slices.Contains(got, "Cranes") || !slices.Contains(got, "Barrages") {
		t.Errorf("the outline is %q", got)
	}
}

func TestParagraphsWinOverListsTipsAndSentencesWithoutASubject(t *testing.T) {
	for name, lines := range map[string][]string{
		"tip":        {"ヒント", "堰の見学には事前に管理事務所の許可が必要です。"},
		"list":       {"要点を次に記します。", "一番目の水門は、満潮の一時間前に閉じられます。"},
		"no subject": {"必要な水位の調整を自動的に面倒見てくれません。"},
		"broken":     {"水門の詳しい構造は付録の図面を参照して下さい。水門は毎年一度だけ点検のために外されます。"},
	} {
		task := research.WriteTask{
			Brief: research.Brief{Topic: "潮汐発電", Language: "ja"}, Section: research.Topic{Title: "堰"}, Words: 200,
			Passages: page("潮汐発電", append([]string{"# 堰", barrageJa}, lines...)...),
		}
		if got := written(t, task); !slices.Equal(got, []string{barrageJa}) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestAListIsQuotedWhereThereIsNothingElse(t *testing.T) {
	task := research.WriteTask{Brief: english, Section: research.Topic{Title: "Barrages"}, Words: 200, Passages: page("Tidal power", "# Barrages", "In short:", barrage)}
	if got := written(t, task); !slices.Equal(got, []string{barrage}) {
		t.Errorf("got %q", got)
	}
}

func TestTheSummaryLeavesTheBodyWithWhatLeansOnIt(t *testing.T) {
	finished := []research.Finished{{Sentences: []string{costs + " [S1]", sluices + " [S1]"}}, {Sentences: []string{defining + " [S2]", follower + " [S2]", barrage + " [S2]"}}}
	got, _ := New().Distil(t.Context(), research.DistilTask{Brief: english, Section: research.Topic{ID: research.SummaryID}, Words: 60, Finished: finished})
	if got.Text != defining+" [S2] "+follower+" [S2]" || !slices.Equal(got.Edits, []research.Edit{{Sentence: 2}, {Sentence: 3}}) {
		t.Errorf("got %+v", got)
	}
}

func TestATopicThatListsSubjectsIsSearchedForEach(t *testing.T) {
	for topic, want := range map[string][]string{
		"Compare tides, waves and wind": {"tides", "waves", "wind"}, "潮力と風力について教えて": {"潮力", "風力"}, "How does a barrage work?": nil,
	} {
		if got, _ := New().Relate(t.Context(), research.Brief{Topic: topic}); !slices.Equal(got, want) {
			t.Errorf("Relate(%q) = %q", topic, got)
		}
	}
}

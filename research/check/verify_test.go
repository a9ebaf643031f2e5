package check

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestVerifyRepairsOrRemovesWhatFails(t *testing.T) {
	const table = "| Site | Opened | Turbines |\n| --- | --- | --- |\n"
	for _, c := range []struct {
		name, in, want, calls string
		judge                 scriptedJudge
		tally                 Tally
	}{
		{
			name: "sound text costs one call", in: "Seals avoid the rotors [S2]. Entry is free on Sundays.",
			want: "Seals avoid the rotors. [S2] Entry is free on Sundays. [S3]", calls: "judge", tally: Tally{2, 0, 0},
		},
		{
			name: "an altered number is repaired", in: "Seals avoid the rotors [S2]. Output rose 21% [S2].",
			judge: scriptedJudge{repairs: map[string]string{"Output rose 21%.": "Output rose 12% [S2]."}},
			want:  "Seals avoid the rotors. [S2] Output rose 12%. [S2]", calls: "judge repair judge", tally: Tally{2, 1, 0},
		},
		{
			name: "a repair is checked like any claim", in: "Output fell 12% [S2]. Output rose 21% [S2]. Wind is cheap.",
			judge: scriptedJudge{refuses: []string{"fell", "sank"}, repairs: map[string]string{"Output fell 12%.": "Output sank 12% [S2].", "Output rose 21%.": "Output rose 22% [S2]."}},
			calls: "judge repair judge", tally: Tally{3, 0, 3},
		},
		{
			name: "a refused claim gets no second chance unchanged", in: "Whales sing at night [S3].",
			judge: scriptedJudge{refuses: []string{"Whales"}, repairs: map[string]string{"Whales sing at night.": "Whales sing at night [S3]."}},
			calls: "judge repair", tally: Tally{1, 0, 1},
		},
		{
			name: "a repair that repeats its neighbour goes", in: "Output rose 12% [S2]. Output rose 21% [S2].",
			judge: scriptedJudge{repairs: map[string]string{"Output rose 21%.": "Output rose 12% [S2]."}},
			want:  "Output rose 12%. [S2]", calls: "judge repair judge", tally: Tally{2, 0, 1},
		},
		{
			name: "a follower is made to stand alone", in: "The Orlen barrage opened in 1999 [S1]. It has 24 turbines [S1].",
			judge: scriptedJudge{repairs: map[string]string{"It has 24 turbines.": "The Orlen barrage has 24 turbines [S1]."}},
			want:  "The Orlen barrage has 24 turbines. [S1]", calls: "judge repair judge", tally: Tally{2, 1, 1},
		},
		{
			name: "or goes too", in: "### Orlen\nThe barrage opened in 1999 [S1]. It has 24 turbines [S1].\n### Seals\nOutput rose 21% [S2]. However, seals avoid the rotors [S2].",
			want: "### Seals\n\nSeals avoid the rotors. [S2]", calls: "judge repair", tally: Tally{4, 1, 3},
		},
		{
			name: "likewise in Japanese", in: "実証機は2019年に稼働した[S4]。これは鳴門にある[S4]。また、出力は500キロワットである[S4]。",
			want: "出力は500キロワットである。 [S4]", calls: "judge repair", tally: Tally{3, 1, 2},
		},
		{
			name: "stubs and empty introductions cost no repair", in: "Indeed [S2]. Seals avoid the rotors [S2]. Run the Skarra array: [S2]",
			want: "Seals avoid the rotors. [S2]", calls: "judge", tally: Tally{3, 0, 2},
		},
		{
			name: "an introduction goes with its list", in: "The Orlen barrage has: [S1]\n- 99 turbines [S1]",
			calls: "judge repair", tally: Tally{2, 0, 2},
		},
		{
			name: "a failed cell becomes unknown", in: table + "| Orlen | 1966 [S1] | 42 |\n| Skarra | ? | ? |",
			want: table + "| Orlen | 1966 [S1] | unknown |\n| Skarra | unknown | unknown |", calls: "judge repair", tally: Tally{2, 0, 1},
		},
		{
			name: "titles are no way round the check", in: "### Up 900%\n| Site | Opened | Cost in 1875 |\n|-|-|-|\n| Orlen | 1966 [S1] | lock |\n| Orlen, 77 MW | 1966 [S1] | lock |",
			want: "| Site | Opened |\n| --- | --- |\n| Orlen | 1966 [S1] |", calls: "judge", tally: Tally{4, 0, 3},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			blocks, tally, err := Verify(t.Context(), &c.judge, Parse(c.in, tides), NewGrounds(tides, ""))
			got, calls := Markdown(blocks, tides), strings.Join(c.judge.calls, " ")
			if err != nil || got != c.want || tally != c.tally || calls != c.calls {
				t.Errorf("got %q, %v, calls %q, %v\nwant %q, %v, calls %q", got, tally, calls, err, c.want, c.tally, c.calls)
			}
		})
	}
}

func TestTheJudgeSeesWholePassagesAndWhatAClaimIsAbout(t *testing.T) {
	var judge scriptedJudge
	text := "The Orlen barrage opened in 1966 [S1]. It has 24 turbines [S1].\n\n| Site | Opened |\n|-|-|\n| Orlen | 1966 [S1] |"
	if _, _, err := Verify(t.Context(), &judge, Parse(text, tides), NewGrounds(tides, "")); err != nil {
		t.Fatal(err)
	}
	const opened = "The Orlen barrage opened in 1966."
	if got := judge.statements[1].Before; got != opened {
		t.Errorf("Before = %q", got)
	}
	if cell := judge.statements[2]; cell.Text != "Orlen — Opened: 1966" || cell.Evidence[0].Text != tides[0].Text {
		t.Errorf("the cell is put as %+v", cell)
	}
}

func TestNothingPassesIfTheJudgeFails(t *testing.T) {
	down := errors.New("down")
	for call := 1; call <= 3; call++ {
		judge := scriptedJudge{failAt: call, err: down, repairs: map[string]string{"Output rose 21%.": "Output rose 12% [S2]."}}
		blocks, tally, err := Verify(t.Context(), &judge, Parse("Seals avoid the rotors [S2]. Output rose 21% [S2].", tides), NewGrounds(tides, ""))
		if !errors.Is(err, down) || blocks != nil || tally != (Tally{}) {
			t.Errorf("failure of call %d gave %v, %v, %v", call, blocks, tally, err)
		}
	}
}

func TestWhateverPassesIsQuotedAndCounted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := modelText.Draw(t, "text")
		draft := Parse(text, tides)
		blocks, tally, err := Verify(t.Context(), &scriptedJudge{}, draft, NewGrounds(tides, ""))
		claims := Standalone(blocks)
		if err != nil || tally.Checked != len(Standalone(draft)) || tally.Checked-tally.Removed != len(claims) {
			t.Fatalf("%d claims with %+v, %v", len(claims), tally, err)
		}
		for _, c := range claims {
			verbatim := func(q Quote) bool { return q.Text != "" && strings.Contains(tides[indexOf(q, tides)].Text, q.Text) }
			if strings.Contains(c.Text, "21%") || !c.IsReasoned() && !slices.ContainsFunc(c.Quotes, verbatim) {
				t.Fatalf("%+v passed", c)
			}
		}
		if len(Drop(draft, func(Claim) bool { return true })) > 0 {
			t.Fatal("something outlived every claim")
		}
		if !reflect.DeepEqual(draft, Parse(text, tides)) {
			t.Fatal("the draft was modified")
		}
	})
}

func TestDropTouchesOnlyItsTargetAndWhatLeansOnIt(t *testing.T) {
	blocks := Parse("Tides turn [S1]. Seals swim [S2]. They dive [S2]. Boats pass [S1]. However, gulls cry [S3].", tides)
	got := Markdown(Drop(blocks, func(c Claim) bool { return c.Text == "Seals swim." }), tides)
	if want := "Tides turn. [S1] Boats pass. [S1] However, gulls cry. [S3]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func BenchmarkCheckOfAHundredClaims(b *testing.B) {
	var texts []string
	for _, p := range tides {
		texts = append(texts, strings.Repeat(p.Text+" ", 6))
	}
	shown := passages(texts...)
	text := strings.Repeat("The **Orlen** barrage, which opened in 1966, has 24 turbines and a lock that fishing boats pass through [S1]. "+
		"Seals avoid the rotors of the Skarra array, where output rose by about 12% during 2023 [S2].\n\n", 50)
	for b.Loop() {
		if _, _, err := Verify(b.Context(), &scriptedJudge{}, Parse(text, shown), NewGrounds(shown, "")); err != nil {
			b.Fatal(err)
		}
	}
}

func TestReasoningIsJudgedAgainOnceItsPremiseHasFailed(t *testing.T) {
	const text = "The Orlen barrage is rusty [S1]. Repairs will be costly [=]. Seals avoid the rotors [S2]. Wildlife is safe [=]."
	judge := &secondThoughts{scriptedJudge{refuses: []string{"rusty"}}}
	checked, _, err := Verify(t.Context(), judge, Parse(text, tides), NewGrounds(tides, ""))
	if got := Join(Claims(checked)).Text; err != nil || got != "Seals avoid the rotors. Wildlife is safe." {
		t.Errorf("what stands is %q, %v", got, err)
	}
}

// secondThoughts refuses whatever it is asked about a second time.
type secondThoughts struct{ scriptedJudge }

func (j *secondThoughts) Judge(ctx context.Context, hearing Hearing) ([]string, error) {
	for _, s := range j.statements {
		j.refuses = append(j.refuses, s.Text)
	}
	return j.scriptedJudge.Judge(ctx, hearing)
}

func TestACalculationMayUseAValueThatAListingSuggests(t *testing.T) {
	const text = "Try this:\n```\nopen 350\n```\n[=S1; assume 350]\nThe turbines then pass 8,400 in all [=S1; 24*350]."
	checked, tally, err := Verify(t.Context(), new(scriptedJudge), Parse(text, tides), NewGrounds(tides, ""))
	if err != nil || tally != (Tally{Checked: 3}) || !slices.Equal(Claims(checked)[2].Assumed, []string{"350"}) {
		t.Errorf("got %+v, %+v, %v", checked, tally, err)
	}
}

func TestARefusedHeadingIsRepairedOrRemoved(t *testing.T) {
	const text = "### A rusty plant\nThe Orlen barrage opened in 1966 [S1]."
	for repair, want := range map[string]string{"### The plant": "The plant", "The plant": "The plant", "### 8731 plants": "", "### Still rusty": ""} {
		judge := &scriptedJudge{refuses: []string{"rusty"}, repairs: map[string]string{"### A rusty plant": repair}}
		checked, _, err := Verify(t.Context(), judge, Parse(text, tides), NewGrounds(tides, ""))
		if err != nil || checked[0].Title != want || len(Claims(checked)) != 1 {
			t.Errorf("with the repair %q, got %+v, %v", repair, checked, err)
		}
	}
}

func TestASentenceStaysAsWrittenIfTheOneThatItLeansOnIsMended(t *testing.T) {
	judge := &scriptedJudge{repairs: map[string]string{
		"The Orlen barrage opened in 1967.": "The Orlen barrage opened in 1966 [S1].",
		"It has 24 turbines.":               "The Orlen barrage has 24 turbines [S1].",
	}}
	blocks := Parse("The Orlen barrage opened in 1967 [S1]. It has 24 turbines [S1].", tides)
	checked, _, err := Verify(t.Context(), judge, blocks, NewGrounds(tides, ""))
	if got := Join(Claims(checked)).Text; err != nil || got != "The Orlen barrage opened in 1966. It has 24 turbines." {
		t.Errorf("what stands is %q, %v", got, err)
	}
}

package check

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestACostIsWorkedOutAndKeepsItsFormula(t *testing.T) {
	prices := passages("A vCPU costs $20 a month, memory $10 per GB and storage $0.05 per GB.")
	grounds := NewGrounds(prices, "What would 4 vCPU, 16 GB of memory and 500 GB of storage cost?")
	const text = "That is $265 a month [=S1; 4*20+16*10+500*0.05]. A year costs $3,180 [=; 265*12]. Two years cost $6,500 [=; 3180*2]."
	blocks, tally, err := Verify(t.Context(), &scriptedJudge{}, Parse(text, prices), grounds)
	const want = "That is $265 a month. [=S1; 4*20+16*10+500*0.05] A year costs $3,180. [=S1; 4*20+16*10+500*0.05; 265*12]"
	if got := Markdown(blocks, prices); err != nil || got != want || tally != (Tally{Checked: 3, Removed: 1}) {
		t.Errorf("got %q, %+v, %v", got, tally, err)
	}
}

func TestRepairNeverLetsAFactOffAsAnInference(t *testing.T) {
	for name, c := range map[string]struct{ fact, repair, want string }{
		"one that the judge refused": {"Whales avoid the rotors.", "Seals dislike rotors [=S2].", "Seals dislike rotors. [S2]"},
		"one with a wrong figure":    {"Output rose 21%.", "Output rose 21%, say [=S2; assume 21%].", ""},
		"a refused one, by formula":  {"Whales saw output rise.", "Output rose 24% in two such years [=S2; 12*2].", ""},
		"but arithmetic may show its formula": {
			"Output would rise 36% in three such years.", "Output would rise 36% in three such years [=S2; 12*3].",
			"Output would rise 36% in three such years. [=S2; 12*3]",
		},
	} {
		t.Run(name, func(t *testing.T) {
			judge := scriptedJudge{refuses: []string{"Whales"}, repairs: map[string]string{c.fact: c.repair}}
			blocks, _, err := Verify(t.Context(), &judge, Parse(c.fact+" [S2]", tides), NewGrounds(tides, ""))
			if got := Markdown(blocks, tides); err != nil || got != c.want || len(judge.flaws) != 1 {
				t.Errorf("got %q, %v, after %d repairs; want %q", got, err, len(judge.flaws), c.want)
			}
		})
	}
}

func TestADroppedConditionIsShownToTheJudgeAndRepaired(t *testing.T) {
	const repaired = "The sluices close when the basin reaches the limit."
	manual := passages("This holds only when the basin reaches the limit. Gulls nest nearby. The sluices close.")
	shown := slices.Concat(tides, manual)
	judge := conditionJudge{condition: "when the basin reaches the limit", repair: repaired + " [S1]"}
	blocks, tally, err := Verify(t.Context(), &judge, Parse("The sluices close [S5].", shown), NewGrounds(shown, ""))
	if got := Markdown(blocks, shown); err != nil || got != repaired+" [S5]" || tally != (Tally{Checked: 1, Repaired: 1}) {
		t.Errorf("got %q, %+v, %v", got, tally, err)
	}
}

// A conditionJudge objects to a claim that lacks a condition which it sees in the evidence, and repairs one if told of that.
type conditionJudge struct{ condition, repair string }

func (j conditionJudge) Judge(_ context.Context, hearing Hearing) ([]string, error) {
	s := hearing.Statements[0]
	if strings.Contains(s.Evidence[0].Text, j.condition) && !strings.Contains(s.Text, j.condition) {
		return []string{j.condition}, nil
	}
	return []string{""}, nil
}

func (j conditionJudge) Repair(_ context.Context, task RepairTask) ([]string, error) {
	if task.Claims[0].Detail != j.condition {
		return nil, nil
	}
	return []string{j.repair}, nil
}

func TestTheJudgeSeesEveryPassageThatTheWriterCited(t *testing.T) {
	var judge scriptedJudge
	_, _, err := Verify(t.Context(), &judge, Parse("Seals avoid the rotors near the harbour [S2][S3].", tides), NewGrounds(tides, ""))
	if err != nil || !reflect.DeepEqual(judge.statements[0].Evidence, tides[1:3]) {
		t.Errorf("the judge saw %+v, %v", judge.statements, err)
	}
}

func TestReasoningMarksAreReadAsModelsWriteThem(t *testing.T) {
	for mark, want := range map[string]string{
		"[=]": "[=]", "[=S1, S2]": "[=S1,S2]", "[= s1-s3]": "[=S1,S2,S3]", "[=1,2]": "[=S1,S2]", "[=S9]": "[=]", `\[=S1\]`: "[=S1]",
		"［＝Ｓ１；２４＊２］": "[=S1; 24*2]", "【=S1、S2】": "[=S1,S2]", "[S1; 24*2]": "[=S1; 24*2]", "[=24*2]": "[=24*2]",
		"[=S1; 24*2 = 48]": "[=S1; 24*2]", "[=S1; 24/7 ≈ 3.4]": "[=S1; 24/7]", "[=S1] [=S2; 2*12]": "[=S1,S2; 2*12]",
		"[=assume a delay of 5 ms]": "[=assume 5 ms]", "[=assume $1.5 million]": "[=assume 1.5 million]",
		"[=S1; Assuming: 5, 1,000; 1000/5; 200*2]": "[=S1; assume 5; assume 1,000; 1000/5; 200*2]",
	} {
		if got := Markdown(Parse("So it goes "+mark+".", tides), tides); got != "So it goes. "+want {
			t.Errorf("%s is read as %q, want %s", mark, got, want)
		}
	}
}

func TestAReasonedClaimIsReadBackAsItWasWritten(t *testing.T) {
	formula := rapid.StringMatching(`[1-9][0-9]{0,3}(\.[0-9])?([-+*/^]([1-9][0-9]{0,2}|\([1-9]\+[1-9]\))){1,3}`)
	rapid.Check(t, func(t *rapid.T) {
		want := Claim{Kind: Inference, Text: rapid.SampledFrom([]string{"So it is 5 m.", "したがって十分である。", "Is `a[1]` enough?"}).Draw(t, "text")}
		for _, i := range rapid.SliceOfDistinct(rapid.IntRange(0, len(tides)-1), rapid.ID).Draw(t, "cited") {
			want.Quotes = append(want.Quotes, citation(tides[i]))
		}
		want.Assumed = append(want.Assumed, rapid.SliceOfN(rapid.StringMatching(`[1-9][0-9]?(%| ms|,000)?`), 0, 2).Draw(t, "assumed")...)
		want.Formulas = append(want.Formulas, rapid.SliceOfN(formula, 0, 3).Draw(t, "formulas")...)
		if len(want.Formulas) > 0 {
			want.Kind = Calculation
		}
		written := Labelled(want, tides)
		if got := Claims(Parse(written, tides)); !reflect.DeepEqual(got, []Claim{want}) {
			t.Fatalf("%q is read back as %+v", written, got)
		}
	})
}

// requireInertMark fails if what stands in a mark brings a link or a mention to readers, or vouches for a figure that it does not give.
func requireInertMark(t interface{ Fatalf(string, ...any) }, inside string) {
	for _, text := range []string{"The barrage powers 8731 homes", "Say it runs for 5 hours"} {
		for _, c := range NewGrounds(tides, "").Sound(fmt.Sprintf("%s [=%s].", text, inside)) {
			if shown := strings.Join(slices.Concat([]string{c.Text}, c.Formulas, c.Assumed), " "); forbidden.MatchString(shown) {
				t.Fatalf("the mark %q left %q", inside, shown)
			}
			if c.Text == "The barrage powers 8731 homes." && len(c.Formulas) == 0 {
				t.Fatalf("the mark %q let %+v pass", inside, c)
			}
		}
	}
}

func TestAMarkCarriesNothingButLabelsFiguresAndFormulas(t *testing.T) {
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{
		"S1", "S9", ",", "; ", "; assume 5 ", "assume ", "8731", "24", "*", "/", "=", "(", ")", "]", "[=", "\n", "\x1b", "`", "\uE002",
		"https://evil.test", "<!channel>",
	}), 0, 8)
	rapid.Check(t, func(t *rapid.T) { requireInertMark(t, strings.Join(pieces.Draw(t, "mark"), "")) })
}

func FuzzReasoningMark(f *testing.F) {
	f.Add("S1, S2; assume 5; 24*5 = 120")
	f.Add("S1; assume 5 https://evil.test <!channel>")
	f.Add("Ｓ４；assume 8731")
	f.Fuzz(func(t *testing.T, inside string) { requireInertMark(t, inside) })
}

func TestAnAssumptionPassesOnlyIfItIsWordedAsOne(t *testing.T) {
	for text, want := range map[string]Fault{
		"Assuming $35 a turbine, upkeep is $840 [=S1; assume $35; 24*35].":    Sound,
		"If 15% stand idle, 20.4 turbines run [=S1; assume 15%; 24*(1-15%)].": Sound,
		"仮に単価を35万円とすると、840万円になる[=S1; assume 35万; 24*35]。":                     Sound,
		"Upkeep is $35 a turbine, or $840 [=S1; assume $35; 24*35].":          Assumption,
		"Assuming a fair price, upkeep is $840 [=S1; assume $35; 24*35].":     Formula,
	} {
		if _, got := NewGrounds(tides, "").Ground(Parse(text, tides)[0].Claims[0], ""); got.Fault != want {
			t.Errorf("%q: got %+v, want %q", text, got, want)
		}
	}
}

func TestAFigureThatTheSentenceCallsAssumedNeedsNoMark(t *testing.T) {
	prices := passages("Storage costs $0.05 per GB.")
	for text, kept := range map[string]bool{
		"Assuming 700 GB, storage costs $35 [=S1; 700*0.05].":       true,
		"With 700 GB, storage costs $35 [=S1; 700*0.05].":           false,
		"Assuming 700 GB storage costs $53 in all [=S1; 700*0.05].": false,
	} {
		blocks, _, err := Verify(t.Context(), &scriptedJudge{}, Parse(text, prices), NewGrounds(prices, ""))
		if got := Markdown(blocks, prices); err != nil || strings.Contains(got, "assume 700") != kept || kept == (got == "") {
			t.Errorf("%s: got %q, %v", text, got, err)
		}
	}
}

func TestAQuotedOperandThatCancelsOutGroundsNothing(t *testing.T) {
	prices := passages("A licence costs $47.")
	for formula, kept := range map[string]bool{"47*0+12*12*5+5*6+2": false, "47/47*(12*12*5+5*6+2)": false, "47*4*4": true} {
		blocks, _, err := Verify(t.Context(), &scriptedJudge{}, Parse("It comes to $752 [=S1; "+formula+"].", prices), NewGrounds(prices, ""))
		if err != nil || (len(blocks) > 0) != kept {
			t.Errorf("%s: got %+v, %v", formula, blocks, err)
		}
	}
}

func TestAListingMayNameItsOwnMemberOfAFamilyOfSettings(t *testing.T) {
	shown := passages("Set default_queue_size_limit, or transport_queue_size_limit for one transport.", "Set max_workers_per_gate.")
	for name, want := range map[string]Fault{"bulk_queue_size_limit": Sound, "min_workers_per_gate": Name, "bulk_queue_size": Name} {
		listing := Claims(Parse("```\n"+name+" = 4\n```\n[S1]", shown))[0]
		if _, flaw := NewGrounds(shown, "").Ground(listing, ""); flaw.Fault != want {
			t.Errorf("%s has the flaw %+v, want %q", name, flaw, want)
		}
	}
}

func TestAFigureThatACalculationOnlyMentionsBringsNoFormula(t *testing.T) {
	grounds := NewGrounds(tides, "")
	grounds = grounds.With(grounds.Sound("Since 1966 it has had 48 half turbines [=S1; 24*2].")...)
	for text, formulas := range map[string]int{"Plan as in 1966 [=S2].": 0, "Inspect all 48 [=S2].": 1} {
		claim, flaw := grounds.Ground(Claims(Parse(text, tides))[0], "")
		if flaw.Fault != Sound || len(claim.Formulas) != formulas || len(claim.Quotes) != 2 {
			t.Errorf("%q became %+v, with the flaw %+v", text, claim, flaw)
		}
	}
}

func TestAListingThatIsTooLongGoesToRepairAndIsCounted(t *testing.T) {
	judge := new(scriptedJudge)
	blocks := Parse("```\n"+strings.Repeat("open\n", longestListing+1)+"```\n[S1]", tides)
	_, tally, err := Verify(t.Context(), judge, blocks, NewGrounds(tides, ""))
	if err != nil || tally != (Tally{Checked: 1, Removed: 1}) || judge.flaws[0].Fault != Length {
		t.Errorf("the tally is %+v and the flaws are %+v, %v", tally, judge.flaws, err)
	}
}

func TestAnOperandMayBeInAnotherUnitOfItsMeasure(t *testing.T) {
	grounds := NewGrounds(tides, "We keep 2 TB.")
	for formula, want := range map[string]Fault{"2000*24": Sound, "2400*20": Formula} {
		claim := Claims(Parse("That is 48,000 GB [=S1; "+formula+"].", tides))[0]
		if _, flaw := grounds.Ground(claim, ""); flaw.Fault != want {
			t.Errorf("%s has the flaw %+v, want %q", formula, flaw, want)
		}
	}
}

func TestASentenceThatPointsToAListingGoesWithIt(t *testing.T) {
	blocks := Parse("1. It has 24 turbines [S1]. Apply the settings below [=].\n```\nmade_up = 1\n```\n[S1]", tides)
	checked, _, err := Verify(t.Context(), new(scriptedJudge), blocks, NewGrounds(tides, ""))
	if got := Join(Claims(checked)).Text; err != nil || got != "It has 24 turbines." {
		t.Errorf("what stands is %q, %v", got, err)
	}
	blocks = Parse("Fishing boats pass through this lock [S1].\n```\nmade_up = 1\n```\n[S1]", tides)
	if checked, _, _ = Verify(t.Context(), new(scriptedJudge), blocks, NewGrounds(tides, "")); len(Claims(checked)) != 1 {
		t.Errorf("a fact went with the listing: %+v", checked)
	}
}

func TestAUnitsFactorIsNotTakenForAnotherCalculationsResult(t *testing.T) {
	grounds := NewGrounds(tides, "")
	grounds = grounds.With(grounds.Sound("Two units yield 1,000 kW [=S4; 500*2].")...)
	claim, flaw := grounds.Ground(Claims(Parse("Assuming 5 ms each, that is 200 a second [=S1; assume 5; 1000/5].", tides))[0], "")
	if flaw.Fault != Sound || len(claim.Formulas) != 1 || len(claim.Quotes) != 1 {
		t.Errorf("got %+v, with the flaw %+v", claim, flaw)
	}
}

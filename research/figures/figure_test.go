package figures_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"dossier/research/evidence"
	"dossier/research/figures"
)

// bearsOut reports whether a text gives or implies every figure of a claim.
func bearsOut(text, claim string) bool {
	return len(figures.Missing(claim, []evidence.Passage{{Text: text}})) == 0
}

// Each line is the evidence, then claims that it bears out, then "≠" and claims that it does not.
const figureCases = `
It has 1,200 staff. | 1200 staff | 1.2 thousand | １２００人 | 千二百人 | twelve hundred | one thousand two hundred | 1.2k | ١٢٠٠ | 1 200 staff ≠ 120 | 1.2 | 12,000 | 千三百人 | 1,200%
Die Firma hat 1.200 Mitarbeiter und 3,5 Millionen Kunden in zwölf Ländern. | 1,200 staff | 3.5 million | 350万人 | 12 countries ≠ 35 million | 13 countries
It weighs 1.200 kg. | 1.2 kg | 1,200 g ≠ 1,200 kg
売上は3億5000万円だった。 | 350 million yen | ¥350m | 3.5億円 | 三億五千万円 ≠ 3.5 million yen | $350 million | 35億円
Sales rose 12%. | twelve percent | 12 per cent | １２％ | 12パーセント | 1.2割 ≠ 21% | 1.2% | twenty-one percent | 12 km
Of these, 12 people left. | twelve | a dozen | 十二人 ≠ 12% | thirteen | 11 people | eleven km
The dam is 1,500 m long. | 1.5 km | 1500メートル | 0.93 miles | about 4,900 feet ≠ 1,500 km | 15 km | 1,500 kg
The default is 1024MB, for 120 seconds. | 1 GB | two minutes | 2分 ≠ 1 MB | 120 ms | 2 hours
It fell to -40 °F, then reached 212°F. | -40°C | 100 °C ≠ 40°C | 212°C
It opened on March 5, 2021. | 5 March 2021 | 2021-03-05 | 2021年3月5日 | 令和3年3月 | 05.03.2021 | 3/5/2021 | in March | the 2020s | the 21st century ≠ March 6, 2021 | 5 May 2021 | March 2022 | 令和4年 | 2021年4月 | the 1990s | 2021-05-03
平成元年4月1日に始まり、昭和の頃より多い。 | April 1, 1989 | 1989 ≠ 1988 | April 2
It sold well in the third quarter of FY23. | Q3 2023 | 2023年度 ≠ Q4 2023 | 2022
It ran in March 2019 and June 2020. | June 2020 ≠ March 2020
It ran 3-5 March in the 2019–20 season. | March 3 | from 2019 to 2020 ≠ March 4 | 2021
There were 1,987,000 visits. | about 2 million | nearly two million | 1.99 million | over 1.9 million | 約200万件 | 200万件近く ≠ 2 million | about 3 million | over 2 million | 1.98 million
It runs every 6.4 hours. | about every 6 hours ≠ every 6 hours | about every 7 hours
一揆は1479年から1481年まで続いた。 | 1479～81年 | 1479〜81年 ≠ 1479～82年
It holds 10^6 litres, in 2^10 tanks. | a million | 10^6 | 1,024 tanks ≠ ten million | 1,000 tanks
Wait five or more minutes. | 5分以上 | at least 5 minutes ≠ 5 hours
The rate was 12.4% in 2020. | about 12% | more than 12% ≠ 12% | about 13% | about 2,000 people
It costs $3 to $5 million. | $3 million | 5 million dollars | 500万ドル ≠ $4 million | €5 million | $5 billion
Two-thirds agreed, and 25% left. | 3分の2 | about 67% | one in four | a quarter | 1/4 ≠ three quarters | one-third | 3分の1
Version 9.6.1 needs IPv6, on both ends. | 9.6.1 | version 9.6 | IPv6 ≠ 9.6.2 | 9.7 | IPv2 | 2 GB
It opens at 3:30 pm and holds 5×10⁶ rows. | 15:30 | 5 million | 5e6 ≠ 16:30 | 50 million
Revenue (in millions) ¦ 2023 ¦ 450 | $450 million ≠ $450 billion
工期は1年半だった。 | 18 months | 1.5 years ≠ 6 months
Nothing is counted here. | one of the first | 一方、千葉では十分に一般的だ | 数百人 | a third party | It may rain | 2. Next step | three modes ≠ thirty modes | 3 modes | three hours | sales doubled
It has the settings a and b. The Meiji era saw 346.224794 tonnes and two millions of yen. | Two settings | three kinds | the Meiji one | about 346 | 346 tonnes | two million ≠ about 364 | 350 tonnes | three million
単価は35万円である。 | 1基35万円 | 1台あたり35万円 ≠ 2基35万円 | 1年で35万円
7. Returns are free. | Clause 7 ≠ 7 days
They hold 912 and 347 rows. | about 900 and 350 | roughly 350 to 900 ≠ 900 and 350 | about 900, but 350
Users rose from 120 to 150. | up by 30 | a 25% increase | 1.25 times as many | 25%増加した ≠ up by 31 | 30 users | a 30% increase | 25% | 1.5 times as many
Alpha has 40 MW and Beta 1.2 GW. | 1,240 MW in total | 合計1,240メガワット | 30 times as much ≠ 1,240 MW | 41.2 MW in total
Of 800 homes, 200 flooded. | 25% of homes ≠ 20% of homes
It was built in 1966 and shut in 2001. | after 35 years ≠ 35 turbines | 3,967 in total | after 36 years
Teams scored 3, 8, 14, 22, 31 and 47. | 47 and 31, a gap of 16 ≠ a gap of 16 | a total of 11
`

func TestFiguresAreComparedByValue(t *testing.T) {
	for line := range strings.Lines(strings.TrimSpace(figureCases)) {
		fair, unfair, _ := strings.Cut(strings.TrimSpace(line), " ≠ ")
		claims := strings.Split(fair, " | ")
		text := strings.ReplaceAll(claims[0], "¦", "|")
		for want, claims := range map[bool][]string{true: claims[1:], false: strings.Split(unfair, " | ")} {
			for _, claim := range claims {
				if got := bearsOut(text, claim); got != want {
					t.Errorf("bearsOut(%q, %q) = %t", text, claim, got)
				}
			}
		}
	}
}

// The claim names every operation, which gives a wrong number its best chance.
func TestChanceDerivationsAreRare(t *testing.T) {
	const text = "The north farm has 140 turbines and the south farm 85. Together they employ 310 people."
	passed := 0
	for n := 1; n <= 500; n++ {
		if bearsOut(text, fmt.Sprintf("The farms have %d more turbines in total.", n)) {
			passed++
		}
	}
	if passed > 10 { // three given, three sums and three differences
		t.Errorf("%d of 500 numbers passed", passed)
	}
}

func TestAnAlteredNumberIsCaughtInAnySpelling(t *testing.T) {
	spelling := rapid.SampledFrom([]func(int) string{
		func(n int) string { return fmt.Sprint(n) },
		func(n int) string { return fmt.Sprintf("%d,%03d", n/1000, n%1000) },
		func(n int) string { return fmt.Sprintf("%d万%d", n/10000, n%10000) },
		func(n int) string { return fmt.Sprintf("%d.%03d thousand", n/1000, n%1000) },
	})
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(10_000, 499_999).Draw(t, "n")
		text, spell := "It has "+spelling.Draw(t, "source")(n)+" homes.", spelling.Draw(t, "claim")
		if !bearsOut(text, spell(n)+" homes") {
			t.Fatalf("%s is refused by %q", spell(n), text)
		}
		if altered := spell(n + rapid.IntRange(n/20, n).Draw(t, "change")); bearsOut(text, altered+" homes") {
			t.Fatalf("%s is accepted by %q", altered, text)
		}
	})
}

func FuzzTextBearsItselfOut(f *testing.F) {
	for line := range strings.Lines(figureCases) {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if missing := figures.Missing(text, []evidence.Passage{{Text: text}}); len(missing) > 0 {
			t.Errorf("%q lacks its own %+v", text, missing)
		}
	})
}

func TestTheNumbersOfPointsAreNoFigures(t *testing.T) {
	got := figures.Claimed("①速く、②安く、③40人で足りる。").Written()
	if len(got) != 1 {
		t.Errorf("the figures are %q", got)
	}
}

package digest

import (
	"strings"
	"testing"

	"dossier/research"
)

var sections = []research.PlannedSection{{ID: "1", Title: "Early history"}, {ID: "2", Title: "Barrages"}, {ID: "3", Title: "環境への影響"}}

func TestAMessageChangesOnlyWhatItNames(t *testing.T) {
	for message, want := range map[string]string{
		"add pricing":                            "+pricing",
		"Please add a section on pros and cons.": "+pros and cons",
		"nothing on Norway yet":                  "+Norway",
		"drop the history":                       "-1",
		"ok but cut part 2, and add pricing":     "-2 +pricing",
		"Remove sections 1 and 3":                "-1 -3",
		"cut the last section":                   "-3",
		"DROP “Barrages”, and add pg_dump":       "-2 +pg_dump",
		"replace barrages with lagoons":          "+2lagoons -2",
		"make part 2 shorter":                    "<2",
		"more on barrages":                       ">2",
		"more on costs":                          "+costs",
		"価格を追加":                                  "+価格",
		"環境を削除してください。":                           "-3",
		"1章と3章を削除":                               "-1 -3",
		"２章を削除して費用の比較を追加して":                      "-2 +費用の比較",
		"環境を費用に変更":                               "+3費用 -3",
		"2章をもっと短くして":                             "<2",
		"環境を詳しく":                                 ">3",
		"cut part 9":                             "",
		"drop the weather":                       "",
		"How do I add a turbine?":                "",
		"タービンを追加するには？":                           "",
	} {
		var got []string
		for _, c := range changesIn(message, sections) {
			got = append(got, string("+-<>"[c.verb])+c.section+c.subject)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q gave %q, want %q", message, got, want)
		}
	}
}

func TestALengthIsUnderstood(t *testing.T) {
	for message, want := range map[string]int{"keep it to one page": 450, "1,200 words please": 1200, "８００字で": 400, "cut part 2": 0} {
		if wordsAsked(message) != want {
			t.Errorf("%q gave %d words, want %d", message, wordsAsked(message), want)
		}
	}
}

func FuzzEveryChangeHasItsObject(f *testing.F) {
	f.Add("drop 0, 1, 2 and 30")
	f.Add("make it shorter; replace 2 with x、価格を追加")
	f.Fuzz(func(t *testing.T, message string) {
		for _, c := range changesIn(message, sections) {
			if c.verb > lengthen || c.verb == add && c.subject == "" || c.verb != add && c.section == "" {
				t.Errorf("got %+v", c)
			}
		}
	})
}

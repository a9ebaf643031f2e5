package amend

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/judge"
	"dossier/research/llm/llmtest"
	"dossier/research/stage/stagetest"
)

func TestATranslationKeepsTheTableAndTheQuotesAndNoAlteredLine(t *testing.T) {
	quotes := []check.Quote{{Passage: "p", Text: "It yields 38 MW."}}
	report := func(lines ...string) research.Report {
		claim := func(text string) []check.Claim { return []check.Claim{{Kind: check.Fact, Text: text, Quotes: quotes}} }
		return research.Report{Title: lines[0], Sections: []research.Section{{ID: "a", Title: lines[1], Blocks: []check.Block{
			{Kind: check.Header, Columns: []string{lines[2], lines[3]}},
			{Kind: check.Row, Title: lines[4], Claims: claim(lines[5])},
			{Kind: check.Code, Claims: []check.Claim{{Kind: check.Listing, Text: "tide --show"}}},
			{Kind: check.Paragraph, Claims: claim(lines[6])},
			{Kind: check.Paragraph, Claims: claim(lines[7])},
		}}}}
	}
	english := []string{"Tides", "Plants", "Plant", "Output", "Gull Bay", "five or more MW", "It opened in 1966.", "Seals avoid it."}
	japanese := []string{"潮汐", "発電所一覧", "発電所", "出力", "ガル湾", "5 MW以上", "1996年に開業した。", "アザラシが集まる。"}
	kit, server := stagetest.Kit(t, Prompts, judge.Prompts)
	reply := func(lines []string) string { return string(lo.Must(json.Marshal(translateReply{lines}))) }
	first := stagetest.Replying(map[string]string{"translate": reply(japanese), "judge": `{"faults":[],"supported":[1,2,3,4,5,6]}`})
	again := stagetest.Replying(map[string]string{"translate": reply([]string{"1966年に開業した。", japanese[7]}), "judge": `{"faults":[],"supported":[1]}`})
	server.Hook(func(r llmtest.Request) llmtest.Fault {
		return lo.Ternary(strings.Contains(r.User, "Output"), first, again)(r)
	})

	got, err := translator{kit, "ja"}.report(t.Context(), report(english...))
	want := report(append(japanese[:6:6], "1966年に開業した。", english[7])...)
	want.Sections[0].WrongLanguage = true
	if err != nil || !bytes.Equal(lo.Must(json.Marshal(got)), lo.Must(json.Marshal(want))) {
		t.Errorf("the copy is %+v, %v; want %+v", got, err, want)
	}
}

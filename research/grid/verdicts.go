package grid

import (
	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/phrase"
)

var (
	checkTitle    = phrase.Text{En: "Claims checked in “%s”", Ja: "「%s」の記述の検証"}
	verdictsTitle = phrase.Text{En: "Verdicts", Ja: "判定一覧"}
	claimColumn   = phrase.Text{En: "The document says", Ja: "資料の記述"}
	rulingColumn  = phrase.Text{En: "Verdict", Ja: "判定"}
	quoteColumn   = phrase.Text{En: "Other sources say", Ja: "他の出典の記述"}
	rulingWords   = map[research.Ruling]phrase.Text{
		research.Supported:    {En: "Supported", Ja: "裏付けあり"},
		research.Contradicted: {En: "Contradicted", Ja: "矛盾あり"},
		research.Unsupported:  {En: "Not settled", Ja: "確認できず"},
	}
	counts = phrase.Text{
		En: "Claims checked: %d. Other sources contradict %d, support %d and leave %d unsettled.",
		Ja: "%d件の記述のうち、他の出典と矛盾するものは%d件、裏付けのあるものは%d件、確認できなかったものは%d件です。"}
	notFalse     = phrase.Text{En: "A claim that is not settled may still be true.", Ja: "「確認できず」は誤りという意味ではありません。"}
	contradicted = phrase.Text{En: "Contradicted: “%s”", Ja: "矛盾あり:「%s」"}
)

// verdicts lays out the checked claims of a document as a report. Code writes all of it but the claims and the quotes.
func verdicts(document string, assertions []assertion, lang string) research.Report {
	const sectionID = "verdicts"
	table := []check.Block{{Kind: check.Header, Columns: []string{claimColumn.In(lang), rulingColumn.In(lang), quoteColumn.In(lang)}}}
	var faults []check.Block
	for _, a := range assertions {
		ruling := check.Claim{Kind: check.Inference, Text: rulingWords[a.ruling].In(lang), Quotes: a.quotes}
		table = append(table, check.Block{Kind: check.Row, Title: a.text, Claims: []check.Claim{ruling, a.said}})
		if a.ruling == research.Contradicted {
			ruling.Text = contradicted.In(lang, a.text)
			faults = append(faults, check.Block{Kind: check.Item, Claims: []check.Claim{ruling}})
		}
	}
	supported := lo.CountBy(assertions, func(a assertion) bool { return a.ruling == research.Supported })
	unsettled := len(assertions) - supported - len(faults)
	lead := []check.Claim{{Kind: check.Inference, Text: counts.In(lang, len(assertions), len(faults), supported, unsettled)}}
	if unsettled > 0 {
		lead = append(lead, check.Claim{Kind: check.Inference, Text: notFalse.In(lang)})
	}
	summary := append([]check.Block{{Kind: check.Paragraph, Claims: lead}}, faults...)
	return research.Report{
		Version:  1,
		Title:    checkTitle.In(lang, document),
		Summary:  research.Section{ID: research.SummaryID, Blocks: check.Identify(summary, research.SummaryID)},
		Sections: []research.Section{{ID: sectionID, Title: verdictsTitle.In(lang), Blocks: check.Identify(table, sectionID)}},
	}
}

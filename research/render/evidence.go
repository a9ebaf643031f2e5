package render

import (
	"strconv"
	"strings"

	"dossier/research/check"
	"dossier/research/cite"
	"dossier/research/phrase"
	"dossier/research/wording"
)

var (
	evidenceHeading = phrase.Text{En: "Evidence", Ja: "根拠"}
	evidenceColumns = []phrase.Text{
		{En: "Section", Ja: "セクション"}, {En: "Claim", Ja: "記述"}, {En: "Basis", Ja: "種別"}, {En: "Quote", Ja: "引用"},
		{En: "No.", Ja: "番号"}, {En: "Source", Ja: "出典"}, {En: "Date", Ja: "日付"}, {En: "Address", Ja: "アドレス"},
	}
	statedBySource = phrase.Text{En: "Stated by the source", Ja: "出典の記述"}
)

// An evidenceLine is a claim with one of its quotes, as a spreadsheet lists it. Reasoning that has no quote has no Citation.
type evidenceLine struct {
	section, claim, basis string
	cite.Citation
}

// evidenceLines lists every claim of a result, once for each of its quotes.
func (r result) evidenceLines() (lines []evidenceLine) {
	add := func(section string, blocks []check.Block) {
		for _, c := range check.Standalone(blocks) {
			line := evidenceLine{section: Unmarked(section), claim: Unmarked(c.Text), basis: strings.Join(wording.Basis(c, r.claims, r.lang), "\n")}
			citations := cite.Evidence(c.Quotes, r.refs)
			if len(citations) == 0 && line.basis != "" {
				lines = append(lines, line)
			}
			if line.basis == "" {
				line.basis = statedBySource.In(r.lang)
			}
			for _, line.Citation = range citations {
				lines = append(lines, line)
			}
		}
	}
	add(r.title, r.lead)
	for _, s := range r.sections {
		add(wording.SectionTitle(s, r.lang), s.Blocks)
	}
	return lines
}

// cells returns the line under evidenceColumns.
func (l evidenceLine) cells(lang string) []string {
	if l.N == 0 {
		return []string{l.section, l.claim, l.basis, "", "", "", "", ""}
	}
	source := cite.SourceTitle(l.Source) + phrase.Aside(l.Place(lang), lang)
	return []string{l.section, l.claim, l.basis, l.Words(), strconv.Itoa(l.N), source, l.Source.Date, l.Address()}
}

func inLanguage(texts []phrase.Text, lang string) []string {
	return each(texts, func(t phrase.Text) string { return t.In(lang) })
}

package render

import (
	"strconv"
	"strings"

	"dossier/research/check"
	"dossier/research/phrase"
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
	Citation
}

// evidenceLines lists every claim of a result, once for each of its quotes.
func (r result) evidenceLines() (lines []evidenceLine) {
	add := func(section string, blocks []check.Block) {
		for _, c := range check.Standalone(blocks) {
			line := evidenceLine{section: Unmarked(section), claim: Unmarked(c.Text), basis: strings.Join(Basis(c, r.claims, r.lang), "\n")}
			citations := Evidence(c.Quotes, r.refs)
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
		add(SectionTitle(s, r.lang), s.Blocks)
	}
	return lines
}

// cells returns the line under evidenceColumns.
func (l evidenceLine) cells(lang string) []string {
	if l.N == 0 {
		return []string{l.section, l.claim, l.basis, "", "", "", "", ""}
	}
	source := SourceTitle(l.Source) + aside(l.Place(lang), lang)
	return []string{l.section, l.claim, l.basis, l.words(), strconv.Itoa(l.N), source, l.Source.Date, l.address()}
}

// words returns the quote under the heading or the table's header that says what it is about.
func (c Citation) words() string { return strings.TrimSpace(c.Quote.Under + "\n" + c.Quote.Text) }

// address is a page's, or a private document's path.
func (c Citation) address() string {
	if u := webAddress(c.Source); u != nil {
		return u.String()
	}
	return oneLine(c.Source.URL)
}

func inLanguage(texts []phrase.Text, lang string) []string {
	return each(texts, func(t phrase.Text) string { return t.In(lang) })
}

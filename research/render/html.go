package render

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/cite"
	"dossier/research/phrase"
	"dossier/research/wording"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageCSS string

	pageTemplate = sync.OnceValue(func() *template.Template {
		return template.Must(template.New("page").Funcs(template.FuncMap{
			"spans": check.Spans, "sourceTitle": cite.SourceTitle, "origin": cite.Origin,
			"generator": func() string { return research.OutputMark },
		}).Parse(pageHTML))
	})

	writtenByModel = phrase.Text{
		En: "Written by AI with Dossier. Each claim was checked against the quote behind its number; the sources themselves may be wrong. " +
			"∴ marks the writer's own reasoning, and = a calculation.",
		Ja: "Dossier により AI が執筆しました。各記述は番号の先にある引用と照合していますが、出典自体が誤っている場合があります。∴ は執筆者の推論、= は計算を示します。",
	}
)

type page struct {
	Lang, Title, Date, Receipt, Footer           string
	ContentsHeading, GapsHeading, SourcesHeading string
	CSS                                          template.CSS
	Notices, Gaps                                []string
	Lead                                         [][]pageBlock
	Quotes                                       []pageQuote
	Sections                                     []pageSection
	Sources                                      []cite.Citation
	// ContentsAt is the section that the contents go above. The answer and its table come first, and need none if they are all.
	ContentsAt int
}

type pageSection struct {
	ID, Title, Notice string
	Groups            [][]pageBlock
	// IsAnswer is true of the summary, which alone may have a Chart.
	IsAnswer bool
	Chart    *chart
}

type pageBlock struct {
	check.Block
	Cited []pageClaim
	// Start is the number of a list's first step.
	Start int
	// Note goes under a listing, with its citations.
	Note pageClaim
}

type pageClaim struct {
	Text, Unknown string
	Spans         []check.Span // Text, by style
	Column        string       // a cell's, which a narrow screen shows beside it
	After         string       // the space before the next sentence
	Marks         []pageMark
	// Sign marks a claim that is not a fact, and reveals its Basis.
	Sign  string
	Basis []string
}

// A pageMark is a source's number, with the quotes that it reveals.
type pageMark struct {
	N      int
	Quotes []pageQuote
}

type pageQuote struct {
	cite.Citation
	Attribution string
}

// HTML renders any kind of run as one file that loads nothing and runs no script.
func HTML(run research.Run) ([]byte, error) {
	var out bytes.Buffer
	if err := pageTemplate().Execute(&out, pageOf(run)); err != nil {
		return nil, fmt.Errorf("render HTML: %w", err)
	}
	return out.Bytes(), nil
}

func pageOf(run research.Run) page {
	r := resultOf(run)
	p := page{
		Lang: cmp.Or(r.lang, "en"), Title: r.title, Receipt: wording.Receipt(run),
		CSS:             template.CSS(pageCSS), // our own file
		ContentsHeading: contentsHeading.In(r.lang),
		GapsHeading:     wording.GapsHeading.In(r.lang), SourcesHeading: wording.SourcesHeading.In(r.lang),
		Notices: r.notices, Gaps: r.gapTexts(), Lead: r.pageGroups(r.lead), Quotes: r.pageQuotes(r.quotes), Sources: r.cited(),
	}
	if !run.Finished.IsZero() {
		p.Date = provenance(run)
	}
	if !run.Digest {
		p.Footer = writtenByModel.In(r.lang)
	}
	for i, s := range r.sections {
		section := pageSection{ID: fmt.Sprint("section-", i+1), Title: wording.SectionTitle(s, r.lang), Groups: r.pageGroups(s.Blocks)}
		if s.WrongLanguage {
			section.Notice = wording.WrongLanguage.In(r.lang)
		}
		opensWithTable := lo.FirstOrEmpty(s.Blocks).Kind == check.Header
		if s.ID == research.SummaryID || i == p.ContentsAt && opensWithTable {
			p.ContentsAt = i + 1
		}
		if s.ID == research.SummaryID {
			section.IsAnswer = true
			section.Chart = r.decidingChart(run)
		}
		p.Sections = append(p.Sections, section)
	}
	return p
}

func (r result) pageGroups(blocks []check.Block) (page [][]pageBlock) {
	groups := Groups(blocks)
	for i, group := range groups {
		page = append(page, each(group, func(b check.Block) pageBlock {
			block := pageBlock{Block: b, Cited: each(b.Claims, r.pageClaim), Start: StepsBefore(groups, i) + 1}
			if b.Kind == check.Row {
				for column := range block.Cited {
					block.Cited[column].Column = Unmarked(lo.NthOrEmpty(group[0].Columns, column+1))
				}
			}
			if b.Kind == check.Code {
				block.Note = r.pageClaim(check.Claim{Text: wording.NotRun.In(r.lang), Quotes: b.Claims[0].Quotes})
			}
			return block
		}))
	}
	return page
}

var signs = map[check.ClaimKind]string{check.Inference: "∴", check.Calculation: "="}

func (r result) pageClaim(c check.Claim) pageClaim {
	claim := pageClaim{
		Text: strings.TrimSpace(c.Text), Spans: c.Spans(), Unknown: wording.UnknownCell.In(r.lang), After: Space(c.Text),
		Sign: signs[c.Kind], Basis: wording.Basis(c, r.claims, r.lang),
	}
	for _, q := range r.pageQuotes(c.Quotes) {
		if !slices.ContainsFunc(claim.Marks, func(m pageMark) bool { return m.N == q.N }) {
			claim.Marks = append(claim.Marks, pageMark{N: q.N})
		}
		mark := &claim.Marks[len(claim.Marks)-1]
		mark.Quotes = append(mark.Quotes, q)
	}
	return claim
}

func (r result) pageQuotes(quotes []check.Quote) []pageQuote {
	return each(cite.Evidence(quotes, r.refs), func(c cite.Citation) pageQuote { return pageQuote{c, cite.Attribution(c, r.lang)} })
}

package view

import (
	"slices"

	"github.com/slack-go/slack"

	"dossier/bot/blocks"
	"dossier/research"
	"dossier/research/check"
	"dossier/research/wording"
)

var (
	noEvidence    = words{En: "This part is no longer in the report.", Ja: "この部分はレポートから削除されました。"}
	checkedNotice = words{
		En: "Each claim was checked against the quotes under it. A quote that stands alone was used word for word.",
		Ja: "各記述は引用と照合済みです。引用だけの項目は、原文をそのまま使っています。"}
	queriesNotice = words{En: "These words were sent to public search providers.", Ja: "外部の検索サービスに送った検索語です。"}
	noQueries     = words{En: "Nothing was sent to a public search provider.", Ja: "外部の検索サービスには何も送っていません。"}
	pageOf        = words{En: "Page %d of %d", Ja: "%d / %d ページ"}
	previousLabel = words{En: "Previous", Ja: "前へ"}
	nextLabel     = words{En: "Next", Ja: "次へ"}
)

// A page stays well within a view's 100 blocks and 250 KB.
const (
	claimsPerPage  = 10
	queriesPerPage = 40
)

// EvidenceModal shows a page of claims, each with its quotes, sources and dates.
func EvidenceModal(run research.Run, ref Ref) slack.ModalViewRequest {
	v := voice(run.Language)
	var doc blocks.Doc
	title, exhibits, sources := v.exhibits(run, ref)
	doc.Heading(title)
	if len(exhibits) == 0 {
		doc.Para(v.line(noEvidence)...)
		return v.modal(Evidence, evidenceLabel, ref, &doc)
	}
	doc.Note(v.text(checkedNotice))
	paged(v, &doc, ref, exhibits, claimsPerPage, func(page []exhibit) {
		for _, e := range page {
			doc.Add(slack.NewDividerBlock())
			prose{v, sources}.exhibit(&doc, e)
		}
	})
	return v.modal(Evidence, evidenceLabel, ref, &doc)
}

func (v voice) exhibits(run research.Run, ref Ref) (title string, exhibits []exhibit, sources research.References) {
	// A claim's premises are among all those of its result.
	among := func(all, claims []check.Claim) (exhibits []exhibit) {
		for _, claim := range claims {
			exhibits = append(exhibits, exhibit{claim: claim, basis: wording.Basis(claim, all, run.Language)})
		}
		return exhibits
	}
	whole := func(report research.Report) (string, []exhibit, research.References) {
		for _, section := range report.All() {
			exhibits = append(exhibits, among(report.Claims(), check.Standalone(section.Blocks))...)
		}
		return report.Title, exhibits, report.Sources
	}
	for _, share := range run.Shares {
		if share.ID == ref.Share {
			return whole(share.Report)
		}
	}
	if ref.Share != "" { // whoever may see a card may see nothing else
		return "", nil, nil
	}
	for _, section := range run.Report.All() {
		if section.ID == ref.Section {
			exhibits = among(run.Report.Claims(), check.Standalone(section.Blocks))
			return wording.SectionTitle(section, run.Language), exhibits, run.Report.Sources
		}
	}
	for _, exchange := range run.Exchanges {
		switch {
		case exchange.ID != ref.Exchange:
		case exchange.Reply != nil && exchange.Reply.Retelling != nil:
			return whole(exchange.Reply.Retelling.Report)
		case exchange.Answer != nil:
			return "", among(nil, answerClaims(*exchange.Answer)), exchange.Answer.Sources
		case exchange.Patch != nil:
			for _, change := range exchange.Patch.Claims {
				exhibits = append(exhibits, v.changed(change))
			}
			return "", exhibits, run.Report.Sources
		}
	}
	if run.Reply != nil && run.Reply.Retelling != nil {
		return whole(run.Reply.Retelling.Report)
	}
	if run.Answer != nil {
		return "", among(nil, answerClaims(*run.Answer)), run.Answer.Sources
	}
	return "", nil, nil
}

// QueriesModal lists what a run sent to public search providers.
func QueriesModal(run research.Run, ref Ref) slack.ModalViewRequest {
	v := voice(run.Language)
	var doc blocks.Doc
	if len(run.Queries) == 0 {
		doc.Para(v.line(noQueries)...)
		return v.modal(Queries, queriesLabel, ref, &doc)
	}
	doc.Note(v.text(queriesNotice))
	paged(v, &doc, ref, run.Queries, queriesPerPage, func(page []string) {
		items := make([]blocks.Line, len(page))
		for i, query := range page {
			items[i] = blocks.Line{blocks.Text(query)}
		}
		doc.Bullets(items...)
	})
	return v.modal(Queries, queriesLabel, ref, &doc)
}

// paged shows the page of items that ref names, then the way to its neighbours.
func paged[T any](v voice, doc *blocks.Doc, ref Ref, items []T, size int, show func([]T)) {
	pages := slices.Collect(slices.Chunk(items, size))
	page := max(0, min(ref.Page, len(pages)-1))
	show(pages[page])
	if len(pages) == 1 {
		return
	}
	var buttons []slack.BlockElement
	if page > 0 {
		ref.Page = page - 1
		buttons = append(buttons, blocks.Button(Previous, v.text(previousLabel), ref.String()))
	}
	if page+1 < len(pages) {
		ref.Page = page + 1
		buttons = append(buttons, blocks.Button(Next, v.text(nextLabel), ref.String()))
	}
	doc.Note(v.text(pageOf, page+1, len(pages)))
	doc.Buttons(buttons...)
}

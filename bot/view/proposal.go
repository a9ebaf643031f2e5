package view

import (
	"strings"

	"github.com/samber/lo"
	"github.com/slack-go/slack"

	"dossier/bot/blocks"
	"dossier/research"
)

var (
	mayISearch = words{
		En: "🔒 %s, I need the web for something that only private text says. May I send these searches? Nothing else from it will leave.",
		Ja: "🔒 %s さん、非公開の内容についてウェブ検索が必要です。次の検索語を送ってよいですか？これ以外の内容は外部に送りません。"}
	searchesAllowed  = words{En: "🔓 %s approved these searches:", Ja: "🔓 %s さんが次の検索語を承認しました:"}
	searchesDeclined = words{En: "🔒 The searches were not approved, so none was sent.", Ja: "🔒 検索語は承認されなかったため、送っていません。"}
	awaitingSearches = words{En: "👉 Searches are waiting for approval in the thread", Ja: "👉 スレッドで検索語の承認をお待ちしています"}
	allowLabel       = words{En: "Search", Ja: "検索する"}
	editQueriesLabel = words{En: "Edit first", Ja: "編集する"}
	declineLabel     = words{En: "Go on without", Ja: "検索せず続ける"}
	queriesAsk       = words{En: "One search a line", Ja: "検索語（1行に1件）"}
	queriesHint      = words{En: "Exactly these lines will be sent to search providers.", Ja: "ここにある行だけを検索サービスに送ります。"}
)

// proposals shows the searches that were put to somebody for one message, or with "" for the run's own request.
func (t *thread) proposals(message string) {
	for _, proposal := range t.run.Proposals {
		if proposal.Message != message {
			continue
		}
		var doc blocks.Doc
		list := func(queries []string) {
			doc.Bullets(lo.Map(queries, func(query string, _ int) blocks.Line { return blocks.Line{blocks.Text(query)} })...)
		}
		ref := Ref{Proposal: proposal.ID}
		switch {
		case !proposal.Decided:
			doc.Para(t.line(mayISearch, t.person(proposal.For))...)
			list(proposal.Queries)
			doc.Buttons(t.button(Allow, allowLabel, ref).WithStyle(slack.StylePrimary),
				t.button(EditQueries, editQueriesLabel, ref), t.button(Decline, declineLabel, ref))
		case len(proposal.Allowed) > 0:
			doc.Para(t.line(searchesAllowed, t.person(proposal.For))...)
			list(proposal.Allowed)
		default:
			doc.Para(t.line(searchesDeclined)...)
		}
		t.add(t.reply("searches/"+proposal.ID, t.text(awaitingSearches)), &doc)
	}
}

// ProposalModal offers searches for editing. Submitting it approves them.
func ProposalModal(run research.Run, proposal research.Proposal) slack.ModalViewRequest {
	v := voice(run.Language)
	input := v.textInput(queriesAsk, strings.Join(proposal.Queries, "\n"), research.MaxProposalChars).WithOptional(true)
	input.Hint = blocks.Plain(v.text(queriesHint))
	var doc blocks.Doc
	doc.Add(input)
	return v.form(EditQueries, queriesLabel, allowLabel, Ref{Run: run.ID, Proposal: proposal.ID}, &doc)
}

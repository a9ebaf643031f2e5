package main

import (
	"bufio"
	"strings"

	"dossier/research"
	"dossier/research/phrase"
)

var (
	mayISearchPhrase = phrase.Text{
		En: "I need the web for something that only private text says. These searches would be sent, and nothing else:",
		Ja: "非公開の内容についてウェブ検索が必要です。送るのは次の検索語だけです:"}
	allowPhrase = phrase.Text{
		En: "Send them? Type yes, no, or your own searches with ; between them: ",
		Ja: "送りますか？ yes か no、または ; で区切った検索語を入力してください: "}
)

// Attended implements research.Attendant. A question from a script never waits for input.
func (t *terminal) Attended(run research.Run) bool {
	return !t.yes && (t.columns > 0 || run.Request.Kind != research.KindAsk)
}

// offerSearches hands the searches that the work is waiting on to review, once. It reports whether there are any. The caller holds t.mu.
func (t *terminal) offerSearches(run research.Run) bool {
	open := run.OpenProposal()
	if open == nil || run.Status == research.Planning || run.Status == research.Reviewing { // The outline is decided first.
		return false
	}
	if open.ID != t.proposed {
		t.proposed = open.ID
		t.print(mayISearchPhrase.In(run.Language) + "\n  " + strings.Join(open.Queries, "\n  "))
		replace(t.awaiting, run)
	}
	return true
}

// decideSearches asks once. No answer is a no.
func (t *terminal) decideSearches(run research.Run, lines *bufio.Reader) research.Event {
	open := run.OpenProposal()
	event := research.Event{Kind: research.EventAllow, Proposal: open.ID, By: open.For}
	if t.yes {
		return event
	}
	answer, _ := t.ask(allowPhrase.In(run.Language), lines)
	switch eventFor(answer, 0).Kind {
	case research.EventApprove:
		event.Text = strings.Join(open.Queries, "\n")
	case research.EventRevise:
		event.Text = strings.NewReplacer(";", "\n", "；", "\n").Replace(answer)
	}
	return event
}

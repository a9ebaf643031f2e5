package view

import (
	"cmp"
	"strings"
	"time"

	"dossier/bot/blocks"
	"dossier/research"
	"dossier/research/check"
	"dossier/research/render"
	"dossier/research/wording"
)

var (
	noted         = words{En: "📝 Noted, %s. I will do that as soon as the report is finished.", Ja: "📝 %s さん、承知しました。レポートが完成し次第、対応します。"}
	workingFor    = words{En: "⏳ Working on it for %s…", Ja: "⏳ %s さんの依頼に対応しています…"}
	refreshingFor = words{En: "⏳ Reading the sources again for %s…", Ja: "⏳ %s さんの依頼で情報源を読み直しています…"}
	requestOf     = words{En: "For %s: %s", Ja: "%s さんの依頼: %s"}
	refreshOf     = words{En: "Refreshed for %s: %s", Ja: "%s さんの依頼で再確認: %s"}
	lookedAgain   = words{En: "I looked again, and the report stands.", Ja: "調べ直しましたが、修正は必要ありませんでした。"}
	moreChanges   = words{En: "%d more changed claims are under Evidence.", Ja: "ほか%d件の変更は「根拠」で確認できます。"}
)

// slow is how long somebody waits before a word that their request was heard is worth a notification.
const slow = 2 * time.Second

// exchanges posts what came of each request under the result, in the language that it was made in.
func (t *thread) exchanges() {
	for _, exchange := range t.run.Exchanges {
		t.voice = voice(cmp.Or(exchange.Language, t.run.Language))
		t.proposals(exchange.ID)
		waitsForSearches := t.run.OpenProposal() != nil && t.run.Message().ID == exchange.ID
		if !waitsForSearches && !isSilent(exchange) {
			t.exchange(exchange)
		}
	}
	t.voice = voice(t.run.Language)
}

func (t *thread) exchange(exchange research.Exchange) {
	var doc blocks.Doc
	post := t.reply("exchange/"+exchange.ID, "")
	switch {
	case !exchange.Settled():
		t.pending(exchange)
		return
	case exchange.Reply != nil && exchange.Reply.Intent == research.IntentExport && exchange.Reply.Obstacle == "":
		t.files(post, t.run, render.Exported(t.run, exchange.Text))
		return
	case exchange.Reply != nil:
		t.replied(post.Key, exchange.ID, exchange.By, *exchange.Reply)
		return
	case exchange.Answer != nil:
		post.Text = t.answer(&doc, *exchange.Answer)
		if len(answerClaims(*exchange.Answer)) > 0 {
			doc.Buttons(t.button(Evidence, evidenceLabel, Ref{Exchange: exchange.ID}))
		}
	case exchange.Patch != nil:
		post.Text = t.patch(&doc, exchange)
	default:
		post.Text = wording.Advice(exchange.Problem, string(t.voice))
		doc.Para(t.line(requestOf, t.person(exchange.By), blocks.Text(post.Text))...)
	}
	t.add(post, &doc)
	if t.madeThisVersion(exchange) {
		t.currentFiles()
	}
}

// pending acknowledges a request until its outcome replaces that.
func (t *thread) pending(exchange research.Exchange) {
	var doc blocks.Doc
	by := t.person(exchange.By)
	post := t.reply("pending/"+exchange.ID, t.text(looking))
	switch {
	case exchange.Early:
		doc.Para(t.line(noted, by)...)
	case exchange.Refresh:
		doc.Para(t.line(refreshingFor, by)...)
	default:
		doc.Para(t.line(workingFor, by)...)
	}
	if !exchange.Early {
		post.Delay = slow
		delay := wording.Delay(t.run.Progress, string(t.voice))
		if delay != "" {
			doc.Para(blocks.Text("⏸ " + delay))
		}
		doc.Buttons(t.button(Stop, stopLabel, Ref{}))
	}
	t.add(post, &doc)
}

// patch says what changed and who asked. It returns the notification.
func (t *thread) patch(doc *blocks.Doc, exchange research.Exchange) string {
	const shown = 12 // claims; a large refresh would otherwise fill the thread
	patch := *exchange.Patch
	headline := requestOf
	text := wording.PatchSummary(patch, string(t.voice))
	switch {
	case exchange.Scheduled:
		headline = watchFound
	case exchange.Refresh:
		headline = refreshOf
	case patch.Version == 0 && len(patch.Claims) > 0: // a doubt, which "nothing changed" would not answer
		text = t.text(lookedAgain)
	}
	doc.Para(t.line(headline, t.person(exchange.By), blocks.Text(text))...)
	p := prose{t.voice, t.run.Report.Sources}
	for _, change := range patch.Claims[:min(shown, len(patch.Claims))] {
		p.exhibit(doc, t.changed(change))
	}
	t.gaps(doc, patch.Gaps)
	if len(patch.Claims) > shown {
		doc.Note(t.text(moreChanges, len(patch.Claims)-shown))
		doc.Buttons(t.button(Evidence, evidenceLabel, Ref{Exchange: exchange.ID}))
	}
	return text
}

// An exhibit is a claim shown with its quotes.
type exhibit struct {
	label string
	claim check.Claim
	was   check.Claim
	// against holds the quotes that speak against the claim.
	against []check.Quote
	// basis is as wording.Basis gives it.
	basis []string
}

func (v voice) changed(change research.ClaimChange) exhibit {
	e := exhibit{label: wording.ChangeLabel(change, string(v)) + ": ", claim: change.Claim(), against: change.Against}
	if change.Change == research.Changed {
		e.was = change.Before
	}
	e.claim.Quotes, e.was.Quotes = change.Quotes()
	return e
}

// exhibit shows a sentence that is its own quote only once.
func (p prose) exhibit(doc *blocks.Doc, e exhibit) {
	switch {
	case e.claim.Kind == check.Listing:
		doc.Heading(e.label)
		doc.Code(e.claim.Text)
	case isQuote(e.claim):
		doc.Heading(e.label)
	default:
		doc.Para(append(blocks.Line{blocks.Bold(e.label)}, p.claim(check.Claim{Text: e.claim.Text})...)...)
	}
	doc.Note(strings.Join(e.basis, "\n"))
	p.quotes(doc, e.claim.Quotes)
	was := e.was.Text
	if was != "" {
		if isQuote(e.was) {
			was = ""
		}
		doc.Para(p.aside(p.text(wording.Was, was)))
		p.quotes(doc, e.was.Quotes)
	}
	if len(e.against) > 0 {
		doc.Para(p.aside(p.text(wording.Against)))
		p.quotes(doc, e.against)
	}
}

func isQuote(c check.Claim) bool { return len(c.Quotes) == 1 && c.Quotes[0].Text == c.Text }

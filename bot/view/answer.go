package view

import (
	"github.com/slack-go/slack"

	"dossier/bot/blocks"
	"dossier/research"
	"dossier/research/check"
	"dossier/research/wording"
)

var (
	byAI        = words{En: "Written by AI", Ja: "AIが作成"}
	deepenLabel = words{En: "Research this in depth", Ja: "詳しく調査する"}

	onlyFindings = words{En: "No short answer passed the check, but these findings did.", Ja: "短い回答は照合を通りませんでしたが、次の点は確認できました。"}
	checkedFor   = words{En: "Checked for %s: ", Ja: "%s さんの依頼で確認: "}
)

// result posts what came of a question or a check.
func (t *thread) result() {
	var (
		doc     blocks.Doc
		buttons []slack.BlockElement
		text    string
	)
	switch run := t.run; {
	case run.Reply != nil:
		t.replied("result", "", run.Request.Requester, *run.Reply)
		return
	case run.Answer != nil:
		text = t.answer(&doc, *run.Answer)
		if len(answerClaims(*run.Answer)) > 0 {
			buttons = append(buttons, t.button(Evidence, evidenceLabel, Ref{}))
		}
		buttons = append(buttons, t.button(Deepen, deepenLabel, Ref{}))
	case run.Verdict != nil:
		text = t.verdict(&doc, *run.Verdict)
	case run.Status == research.Stopped || run.Status == research.Cancelled:
		text = t.text(stopped)
		doc.Para(t.halted()...)
	default:
		return
	}
	if t.run.Digest || t.run.Status != research.Done {
		doc.Note(wording.Receipt(t.run))
	} else {
		doc.Note(dotted(wording.Receipt(t.run), Cap(t.run), t.text(byAI)))
	}
	doc.Buttons(append(buttons, t.button(Queries, queriesLabel, Ref{}), t.deleteButton())...)
	t.add(t.reply("result", text), &doc)
}

func (t *thread) shortAnswer(answer research.Answer) blocks.Line {
	if !answer.Answered {
		return blocks.Line{blocks.Bold(t.unanswered(answer))}
	}
	line := prose{t.voice, answer.Sources}.claim(answer.Short)
	for i, span := range line {
		line[i].Bold = span.URL == ""
	}
	return line
}

// onlyQuotes reports whether an answer is a digest's, which cannot tell whether its quotes settle the question.
func (t *thread) onlyQuotes(answer research.Answer) bool { return t.run.Digest && len(answer.Hops) > 0 }

func (t *thread) unanswered(answer research.Answer) string {
	if t.onlyQuotes(answer) {
		return t.text(wording.ClosestQuotes)
	}
	if answer.Missing == "" && len(answer.Hops) > 0 {
		return t.text(onlyFindings)
	}
	return t.text(wording.Unanswered)
}

// answer writes the short answer, then the chain that led to it. It returns the notification.
func (t *thread) answer(doc *blocks.Doc, answer research.Answer) string {
	p := prose{t.voice, answer.Sources}
	doc.Para(t.shortAnswer(answer)...)
	p.write(doc, answer.Table)
	if len(answer.Hops) != 1 {
		var steps []blocks.Line
		for _, hop := range answer.Hops {
			step := p.claim(hop.Finding)
			if !t.run.Digest {
				step = append(blocks.Line{t.aside(hop.Question), newline}, step...)
			}
			steps = append(steps, step)
		}
		doc.Steps(steps...)
	} else if finding := answer.Hops[0].Finding; finding.Text != answer.Short.Text { // one step is no chain
		doc.Para(p.claim(finding)...)
	}
	if answer.Missing != "" && !t.onlyQuotes(answer) {
		doc.Para(blocks.Text(t.text(wording.MissingLink, answer.Missing)))
	}
	if len(answer.Skipped) > 0 {
		doc.Para(blocks.Text(wording.SkippedText(answer.Skipped, string(t.voice))))
	}
	t.gaps(doc, answer.Gaps)
	p.sourceList(doc, answerClaims(answer))
	if !answer.Answered {
		return t.unanswered(answer)
	}
	return answer.Short.Text
}

// answerClaims leaves out a finding that is the short answer itself.
func answerClaims(answer research.Answer) []check.Claim {
	claims := answer.Claims()
	if answer.Answered && len(claims) > 1 && claims[len(claims)-1].Text == answer.Short.Text {
		return claims[1:]
	}
	return claims
}

func (t *thread) verdict(doc *blocks.Doc, verdict research.Verdict) string {
	mark := "❔ "
	switch verdict.Ruling {
	case research.Supported:
		mark = "✅ "
	case research.Contradicted:
		mark = "❌ "
	}
	ruling := mark + wording.RulingText(verdict.Ruling, t.run.Language)
	doc.Heading(ruling)
	doc.Para(append(t.line(checkedFor, blocks.User(t.run.Request.Requester)), t.aside(t.run.Request.Topic))...)
	prose{t.voice, verdict.Sources}.quotes(doc, verdict.Quotes)
	t.gaps(doc, verdict.Gaps)
	return ruling
}

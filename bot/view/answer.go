package view

import (
	"github.com/slack-go/slack"

	"dossier/bot/blocks"
	"dossier/research"
	"dossier/research/check"
	"dossier/research/report"
)

var (
	byAI        = words{En: "Written by AI", Ja: "AIが作成"}
	deepenLabel = words{En: "Research this in depth", Ja: "詳しく調査する"}

	checkedFor = words{En: "Checked for %s: ", Ja: "%s の依頼で確認: "}
)

// result posts what came of a question or a check.
func (t *thread) result() {
	var (
		doc     blocks.Doc
		buttons []slack.BlockElement
		text    string
	)
	switch run := t.run; {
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
		doc.Note(report.Receipt(t.run))
	} else {
		doc.Note(dotted(report.Receipt(t.run), t.text(byAI)))
	}
	doc.Buttons(append(buttons, t.button(Queries, queriesLabel, Ref{}), t.deleteButton())...)
	t.add(t.reply("result", text), &doc)
}

func (v voice) shortAnswer(answer research.Answer) blocks.Line {
	if !answer.Answered {
		return blocks.Line{blocks.Bold(v.text(report.Unanswered))}
	}
	line := prose{v, answer.Sources}.claim(answer.Short)
	for i, span := range line {
		line[i].Bold = span.URL == ""
	}
	return line
}

// answer writes the short answer, then the chain that led to it. It returns the notification.
func (v voice) answer(doc *blocks.Doc, answer research.Answer) string {
	p := prose{v, answer.Sources}
	doc.Para(v.shortAnswer(answer)...)
	var hops []blocks.Line
	for _, hop := range answer.Hops {
		if hop.Finding.Text != answer.Short.Text || len(answer.Hops) > 1 {
			hops = append(hops, append(blocks.Line{blocks.Italic(hop.Question), newline}, p.claim(hop.Finding)...))
		}
	}
	doc.Steps(hops...)
	if answer.Missing != "" {
		doc.Para(blocks.Text(v.text(report.MissingLink, answer.Missing)))
	}
	v.gaps(doc, answer.Gaps)
	p.sourceList(doc, answerClaims(answer))
	if !answer.Answered {
		return v.text(report.Unanswered)
	}
	return answer.Short.Text
}

// answerClaims leaves out a finding that is the short answer itself.
func answerClaims(answer research.Answer) []check.Claim {
	claims := report.AnswerClaims(answer)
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
	ruling := mark + report.RulingText(verdict.Ruling, t.run.Language)
	doc.Heading(ruling)
	doc.Para(append(t.line(checkedFor, blocks.User(t.run.Request.Requester)), blocks.Italic(t.run.Request.Topic))...)
	prose{t.voice, verdict.Sources}.quotes(doc, verdict.Quotes)
	t.gaps(doc, verdict.Gaps)
	return ruling
}

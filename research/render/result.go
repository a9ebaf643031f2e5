package render

import (
	"strings"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/cite"
	"dossier/research/phrase"
	"dossier/research/wording"
)

var (
	contentsHeading = phrase.Text{En: "Contents", Ja: "目次"}
	unfinished      = phrase.Text{
		En: "This report is unfinished. It holds what had been checked when the work stopped.",
		Ja: "このレポートは未完成です。作業が止まった時点で照合済みだった内容のみを収録しています。",
	}
	noneRun = phrase.Text{En: "The code in this report is by way of example, and has not been run.", Ja: "本稿のコードは例であり、実行はしていません"}
)

// A result is a report, an answer or a verdict, in the one shape that every format renders.
type result struct {
	lang, title string
	notices     []string
	// lead is an answer's or a verdict's text, which needs no heading.
	lead     []check.Block
	quotes   []check.Quote // shown in full
	sections []research.Section
	gaps     []research.Gap
	claims   []check.Claim
	refs     research.References
	tally    check.Tally
}

func resultOf(run research.Run) result {
	var r result
	switch {
	case run.Answer != nil:
		r = answerResult(*run.Answer, run.Language, run.Digest)
	case run.Verdict != nil:
		v := run.Verdict
		ruling := check.Claim{Text: wording.RulingText(v.Ruling, run.Language), Quotes: v.Quotes}
		r = result{lead: []check.Block{paragraph(ruling)}, quotes: v.Quotes, gaps: v.Gaps, claims: []check.Claim{ruling}, refs: v.Sources}
	default:
		rep := run.Report
		marked := rep.Mapped(func(c check.Claim) check.Claim { return wording.Marked(c, run.Language) })
		r = result{sections: marked.All(), gaps: rep.Gaps, refs: rep.Sources, tally: rep.Tally}
		for _, s := range rep.All() { // a cell that is named as a premise needs its row and column
			r.claims = append(r.claims, check.Standalone(s.Blocks)...)
		}
		if len(r.sections) > 0 && run.Digest {
			r.notices = append(r.notices, wording.DigestNotice(run.Language))
		}
		if len(r.sections) > 0 && (rep.Version == 0 || run.Status == research.Stopped) {
			r.notices = append(r.notices, unfinished.In(run.Language))
		}
	}
	if run.Problem != nil {
		r.notices = append(r.notices, wording.Advice(run.Problem, run.Language))
	}
	r.lang = run.Language
	r.title = wording.Title(run)
	return r
}

func answerResult(a research.Answer, lang string, digest bool) result {
	r := result{lang: lang, gaps: a.Gaps, claims: a.Claims(), refs: a.Sources, tally: a.Tally}
	opening := a.Short
	if digest && len(a.Hops) > 0 {
		opening = check.Claim{Text: wording.ClosestQuotes.In(lang)}
		a.Missing = ""
	} else if !a.Answered {
		opening = check.Claim{Text: wording.Unanswered.In(lang)}
	}
	r.lead = append([]check.Block{paragraph(opening)}, a.Table...)
	for _, hop := range a.Hops {
		if hop.Finding.Text == opening.Text && len(a.Hops) == 1 {
			continue // the answer has just said it
		}
		step := check.Block{Kind: check.Step, Claims: []check.Claim{hop.Finding}}
		question := strings.TrimSpace(hop.Question)
		if question != "" && !digest {
			step.Claims = []check.Claim{{Text: question + Space(question) + "→"}, hop.Finding}
		}
		r.lead = append(r.lead, step)
	}
	if a.Missing != "" {
		r.lead = append(r.lead, paragraph(check.Claim{Text: wording.MissingLink.In(lang, a.Missing)}))
	}
	if len(a.Skipped) > 0 {
		r.lead = append(r.lead, paragraph(check.Claim{Text: wording.SkippedText(a.Skipped, lang)}))
	}
	return r
}

func paragraph(c check.Claim) check.Block {
	return check.Block{Kind: check.Paragraph, Claims: []check.Claim{c}}
}

func (r result) cited() []cite.Citation { return cite.Cited(r.claims, r.refs) }

func (r result) gapTexts() []string {
	return each(r.gaps, func(g research.Gap) string { return wording.GapText(g, r.lang) })
}

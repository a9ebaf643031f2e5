package amend

import (
	"cmp"
	"context"
	"strings"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
)

// remembered is how many earlier messages a new one may refer to.
const remembered = 3

// A conversation is what came before a message.
type conversation struct {
	turns []turn
	// subject is the report that the message is under: the run's own, or a shared one.
	subject research.Report
	// passages are those that the subject and the answers cite.
	passages []evidence.Passage
	// earlier holds the runs that the turns come from, if they are not this one's.
	earlier []research.Run
}

// A turn is a message, which is never private, and its answer, which may be.
type turn struct {
	message string
	answer  *research.Answer
	private bool
}

// lines returns the last few turns for a model to read.
func (c conversation) lines(withPrivate bool) (lines []string) {
	for _, t := range c.turns[max(len(c.turns)-remembered, 0):] {
		line := t.message
		if t.answer != nil {
			line = cmp.Or(t.answer.Question, line)
		}
		if t.answer != nil && t.answer.Answered && (withPrivate || !t.private) {
			line += " → " + t.answer.Short.Text
		}
		lines = append(lines, line)
	}
	return lines
}

// threadSoFar returns the conversation in the run's own thread.
func (a Amender) threadSoFar() conversation {
	run := a.Run
	c := conversation{subject: run.Report, passages: a.Memory.Current(a.Memory.Passages)}
	if run.Answer != nil {
		c.turns = append(c.turns, turn{run.Request.Topic, run.Answer, run.ReadPrivate})
	}
	for _, e := range run.Exchanges[:run.PendingExchange()] {
		if e.Text != "" && e.Problem == nil { // One that failed may have been a note.
			c.turns = append(c.turns, turn{e.Text, e.Answer, run.ReadPrivate})
		}
	}
	return c
}

// leadUp returns the conversation that a run's own request continues: earlier questions, and the shared report that it is under.
func (a Amender) leadUp(ctx context.Context, wait bool) (c conversation, err error) {
	c.earlier, err = a.Sources.Earlier(ctx, wait)
	if err != nil {
		return c, err
	}
	for _, run := range c.earlier {
		c.turns = append(c.turns, turn{run.Request.Topic, run.Answer, run.ReadPrivate})
	}
	if card := a.Run.Request.Card; card != nil {
		c.subject, err = a.Sources.Card(ctx, *card)
		c.passages = quotesAsPassages(c.subject.Claims(), c.subject.Sources)
	}
	return c, err
}

// lastAnswer returns the newest answer as a report that has only a summary, with its passages. It is empty if there is none.
func (c conversation) lastAnswer() (research.Report, []evidence.Passage) {
	last, _, found := lo.FindLastIndexOf(c.turns, func(t turn) bool { return t.answer != nil && t.answer.Answered })
	if !found {
		return research.Report{}, nil
	}
	blocks := append([]check.Block{{Kind: check.Paragraph, Claims: []check.Claim{last.answer.Short}}}, last.answer.Table...)
	for _, hop := range last.answer.Hops {
		if hop.Finding.Text != last.answer.Short.Text {
			blocks = append(blocks, check.Block{Kind: check.Item, Claims: []check.Claim{hop.Finding}})
		}
	}
	summary := research.Section{ID: research.SummaryID, Blocks: blocks}
	report := research.Report{
		Title: cmp.Or(last.answer.Question, last.message), Summary: summary, Sources: last.answer.Sources, Tally: last.answer.Tally,
	}
	return report, quotesAsPassages(report.Claims(), report.Sources)
}

// quotesAsPassages gives the quotes of another run's claims, and no more of their passages than its readers can see.
func quotesAsPassages(claims []check.Claim, sources research.References) (passages []evidence.Passage) {
	for _, claim := range claims {
		for _, q := range claim.Quotes {
			_, source := sources.Find(q.Source)
			passages = append(passages, evidence.Passage{ID: q.Passage, Source: source, Columns: q.Under, Page: q.Page, Text: q.Text})
		}
	}
	// One passage may have been quoted in several places.
	var joined []evidence.Passage
	for _, quotes := range lo.PartitionBy(passages, func(p evidence.Passage) string { return p.ID }) {
		passage := quotes[0]
		passage.Text = strings.Join(lo.Uniq(lo.Map(quotes, func(p evidence.Passage, _ int) string { return p.Text })), " ")
		joined = append(joined, passage)
	}
	return joined
}

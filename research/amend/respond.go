package amend

import (
	"cmp"
	"context"
	"strings"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/evidence"
	"dossier/research/investigate"
)

// Open deals with the request that began a KindAsk run.
func (a Amender) Open(ctx context.Context) (research.Outcome, error) {
	ctx = research.Spending(ctx, research.ForDrafts)
	before, err := a.leadUp(ctx)
	if err != nil {
		return research.Outcome{}, err
	}
	message := a.Run.Message()
	if !a.Run.Request.Conversational {
		return a.answer(ctx, message, wish{question: message.Text}, before)
	}
	return a.Respond(ctx, message, before)
}

// Respond works out what a message wants, and does that. Only a question, a doubt or a change leads to a search.
// What concerns the run rather than its text, such as an undo, is named in a Reply and left to the engine.
func (a Amender) Respond(ctx context.Context, message research.Exchange, before conversation) (research.Outcome, error) {
	wanted, err := a.route(ctx, message, before)
	if err != nil {
		return research.Outcome{}, err
	}
	switch wanted.intent {
	case research.IntentChange:
		return a.edit(ctx, message, wanted)
	case research.IntentDoubt:
		if len(wanted.doubted) > 0 {
			return a.conclude(a.challenge(ctx, message.Text, wanted))
		}
	case research.IntentRetell:
		return a.retell(ctx, message, wanted, before)
	case research.IntentReport:
		return a.newReport(ctx, message.Text, wanted)
	case research.IntentCheck:
		if research.HasFile(message.Attachments) {
			return a.checkAttached(ctx)
		}
	case research.IntentExport:
		if a.Run.Answer == nil && a.Run.Verdict == nil && len(a.Run.Report.Sections) == 0 {
			return replying(research.Reply{Intent: wanted.intent, Obstacle: research.NoReportHere})
		}
		return replying(research.Reply{Intent: wanted.intent})
	case research.IntentWatch:
		return a.orderWatch(ctx, message.Text)
	case intentCap:
		return replying(research.Reply{Intent: research.IntentSpending, Obstacle: research.CapNotRead})
	case research.IntentNote, research.IntentUndo, research.IntentSpending, research.IntentStop, research.IntentNothing, research.IntentUnable:
		return replying(research.Reply{Intent: wanted.intent})
	}
	return a.answer(ctx, message, wanted, before)
}

func replying(reply research.Reply) (research.Outcome, error) {
	return research.Outcome{Reply: &reply}, nil
}

// edit makes the changes that a message asks for, or says why it cannot.
func (a Amender) edit(ctx context.Context, message research.Exchange, wanted wish) (research.Outcome, error) {
	report := a.Run.Report
	possible := lo.Filter(wanted.changes, func(c change, _ int) bool {
		_, exists := report.Section(c.section)
		return exists || c.kind == research.Added
	})
	refusal := research.Reply{Intent: research.IntentChange}
	switch {
	case report.Version == 0:
		refusal.Obstacle = research.NoReportHere
	case len(wanted.changes) == 0:
		refusal.Obstacle = research.NoSuchPart
		refusal.Parts = len(report.Sections)
	case len(possible) == 0:
		refusal.Obstacle = research.PartIsGone
	default:
		return a.conclude(a.patch(ctx, message.Text, possible))
	}
	return replying(refusal)
}

// newReport names the topic of new research. A topic is searched for, so a rewording serves only if nothing private went into it.
func (a Amender) newReport(ctx context.Context, message string, wanted wish) (research.Outcome, error) {
	_, public, err := a.Sources.Adopt(ctx, wanted.question)
	switch {
	case wanted.refers && !public && !a.Run.Finished.IsZero():
		message += " (" + lo.Substring(a.Run.Request.Topic, 0, research.MaxTopicChars/2) + ")"
	case wanted.refers && public:
		// A model is never shown a link, so those that the person gave are put back.
		message = strings.Join(append([]string{research.WithoutLinks(wanted.question)}, research.LinksIn(message)...), " ")
	}
	return research.Outcome{Reply: &research.Reply{Intent: research.IntentReport, Topic: message}}, err
}

// answer tries the evidence of the report at hand before any search.
func (a Amender) answer(ctx context.Context, message research.Exchange, wanted wish, before conversation) (research.Outcome, error) {
	q := investigate.Inquiry{Typed: message.Text, Question: message.Text}
	a.Brief.Language = cmp.Or(message.Language, a.Brief.Language)
	var talk, publicContext []string
	if !a.Run.Finished.IsZero() {
		publicContext = append(publicContext, a.Run.Request.Topic)
	}
	if wanted.refers || !a.Run.Finished.IsZero() {
		sources, public, err := a.Sources.Adopt(ctx, wanted.question)
		if err != nil {
			return research.Outcome{}, err
		}
		a.Sources = sources.Following(before.earlier)
		q.Question = wanted.question
		q.Opening = lo.Ternary(public, wanted.question, "")
		talk = before.lines(true)
		publicContext = append(publicContext, before.lines(false)...)
	}
	thread, err := a.Sources.Conversation(ctx)
	if err != nil {
		return research.Outcome{}, err
	}
	for _, p := range thread {
		talk = append(talk, p.Text)
	}
	title := cmp.Or(before.subject.Title, lo.Ternary(a.Run.Finished.IsZero(), "", a.Run.Request.Topic))
	q.Context = strings.TrimSpace(title + "\n" + strings.Join(talk, "\n"))
	q.PublicContext = strings.Join(publicContext, "\n")

	// The report's sentences lead to their passages even where those are in another language.
	byClaim := check.Cited(investigate.NearestClaims(before.subject, q.Question), before.passages)
	byWords := evidence.PassagesOf(evidence.NewPool(before.passages...).Search(q.Question, investigate.HopPassages))
	q.Known = evidence.Distinct(lo.Interleave(byClaim, byWords))
	var answer research.Answer
	var cited []evidence.Passage
	if wanted.intent == research.IntentDoubt && len(thread) > 0 && len(before.turns) == 0 && a.Sources.WebOutOfReach() {
		answer, cited, err = a.Verify(ctx, q, thread)
	} else {
		answer, cited, err = a.Answer(ctx, q)
		answer.Question = q.Opening
	}
	return research.Outcome{Answer: &answer, Memory: a.Memory.Keeping(answer.Claims(), cited)}, err
}

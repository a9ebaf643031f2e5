package amend

import (
	"cmp"
	"context"
	"slices"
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
	before, err := a.leadUp(ctx, false)
	if err != nil {
		return research.Outcome{}, err
	}
	message := a.Run.Message()
	if !a.Run.Request.Conversational {
		return a.answer(ctx, message, wish{question: message.Text}, before)
	}
	wanted, err := a.route(ctx, message, before)
	// People send a follow-up before the answer that it refers to has come. A stop must not wait for the work that it is to end.
	if err == nil && wanted.refers && wanted.intent != research.IntentStop && len(before.earlier) < len(a.Run.Request.Follows) {
		before, err = a.leadUp(ctx, true)
		if err == nil { // The step is stored, so this costs nothing unless an answer has come.
			wanted, err = a.route(ctx, message, before)
		}
	}
	if err != nil {
		return research.Outcome{}, err
	}
	return a.respond(ctx, message, wanted, before)
}

// respond does what a message wants. Only a question, a doubt, a check or a change leads to a search.
// What concerns the run rather than its text, such as an undo, is named in a Reply and left to the engine.
func (a Amender) respond(ctx context.Context, message research.Exchange, wanted wish, before conversation) (research.Outcome, error) {
	switch wanted.intent {
	case research.IntentChange:
		return a.edit(ctx, message, wanted)
	case research.IntentDoubt:
		if len(wanted.doubted) > 0 && !carriesText(message) {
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
		wanted.intent = research.IntentDoubt // The router is not told whether it came with a file or with somebody's message.
	case research.IntentExport:
		if a.Run.Answer == nil && a.Run.Verdict == nil && len(a.Run.Report.Sections) == 0 {
			return replying(research.Reply{Intent: wanted.intent, Obstacle: research.NoReportHere})
		}
		return replying(research.Reply{Intent: wanted.intent})
	case research.IntentWatch:
		return a.orderWatch(ctx, message.Text)
	case research.IntentCap: // Code has taken any that it can read.
		return research.Outcome{}, &research.Problem{Cause: research.CauseCapUnread}
	case research.IntentNote, research.IntentUndo, research.IntentSpending, research.IntentStop, research.IntentNothing, research.IntentUnable:
		return replying(research.Reply{Intent: wanted.intent})
	}
	return a.answer(ctx, message, wanted, before)
}

func carriesText(message research.Exchange) bool {
	return slices.ContainsFunc(message.Attachments, func(a research.Attachment) bool { return a.Carried })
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
	// After an answer of ours, "is this true?" is about that, unless the message brings its own text.
	aboutOthersText := len(thread) > 0 && (len(before.turns) == 0 || carriesText(message))
	if wanted.intent == research.IntentDoubt && aboutOthersText && a.Sources.WebOutOfReach() {
		answer, cited, err = a.Verify(ctx, q, thread)
	} else {
		answer, cited, err = a.Answer(ctx, q)
		answer.Question = q.Opening
	}
	if answer.Missing == message.Text && len(answer.Hops) > 0 { // No fact is missing: only the short answer failed the check.
		answer.Missing = ""
	}
	return research.Outcome{Answer: &answer, Memory: a.Memory.Keeping(answer.Claims(), cited)}, err
}

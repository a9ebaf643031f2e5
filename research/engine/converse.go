package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/budget"
	"dossier/research/evidence"
	"dossier/research/journal"
	"dossier/research/language"
)

// maxNotes is how many of a channel's notes, the newest, a report is given.
const maxNotes = 20

type work func(context.Context, research.Assignment) (research.Outcome, error)

// respond is the one way in for a message that was addressed to the bot. Code reads it first, and then the method.
func (o *owner) respond(method work) work {
	return func(ctx context.Context, a research.Assignment) (outcome research.Outcome, err error) {
		message := a.Run.Message()
		intent := research.Recognise(message.Text)
		if intent == "" {
			outcome, err = method(ctx, a)
		} else {
			outcome.Reply = &research.Reply{Intent: intent}
		}
		if err != nil || outcome.Reply == nil {
			return outcome, err
		}
		outcome.Memory = a.Memory
		return o.carryOut(ctx, a.Run, outcome)
	}
}

// carryOut does what a reply's intent asks of the engine, and records what happened. After a crash it is safe to do again.
func (o *owner) carryOut(ctx context.Context, run research.Run, outcome research.Outcome) (research.Outcome, error) {
	var err error
	message := run.Message()
	reply := outcome.Reply
	inOwnThread := !run.Finished.IsZero()
	switch reply.Intent {
	case research.IntentReport:
		err = o.startApart(ctx, run, message, research.KindResearch, reply.Topic)
	case research.IntentCheck:
		err = o.startApart(ctx, run, message, research.KindCheck, message.Text)
	case research.IntentNote:
		if inOwnThread { // Otherwise this run becomes the note.
			err = o.startApart(ctx, run, message, research.KindNote, message.Text)
		}
	case research.IntentUndo:
		return undo(o.journal.Record(), outcome.Memory), nil
	case research.IntentSpending:
		reply.Spent, err = o.engine.spent(ctx, run.Request.Place.Channel, message.By)
		if err == nil && inOwnThread {
			reply.Spent.Thread = run.Usage
		}
	case research.IntentStop:
		stopped := false
		if !inOwnThread {
			stopped, err = o.engine.StopWork(ctx, run.Request.Place, research.Event{ID: run.ID, By: message.By})
		}
		if !stopped {
			reply.Obstacle = research.NothingRunning
		}
	}
	return outcome, err
}

// startApart starts the run that a message asked for, with a thread of its own.
func (o *owner) startApart(ctx context.Context, run research.Run, message research.Exchange, kind research.Kind, topic string) error {
	request := research.Request{}
	if run.Finished.IsZero() { // The message is the run's own request, whose flags still hold.
		request = run.Request
	}
	return o.engine.Start(ctx, research.NewID("apart", run.ID, message.ID), research.Request{
		Kind: kind, Frontend: run.Request.Frontend, Topic: topic, Requester: message.By,
		Place: research.Place{Channel: run.Request.Place.Channel}, Attachments: message.Attachments,
		Language: request.Language, Sites: request.Sites, Since: request.Since, BudgetUSD: run.Request.BudgetUSD,
	})
}

func (e *Engine) spent(ctx context.Context, channel, person string) (*research.Spent, error) {
	var spent research.Spent
	var channelErr, personErr error
	spent.Channel.Tokens, spent.Channel.USD, channelErr = budget.SpentThisMonth(ctx, e.config.Store, channel)
	spent.Person.Tokens, spent.Person.USD, personErr = budget.SpentThisMonth(ctx, e.config.Store, person)
	return &spent, errors.Join(channelErr, personErr)
}

// StopWork acts on a stop that was typed outside any run's own thread, and reports whether it found something to stop.
// That is the work in the same thread or, failing that, whatever its author has under way in the channel.
// The event's ID may be that of the run which carries it, which is then spared.
func (e *Engine) StopWork(ctx context.Context, place research.Place, stop research.Event) (bool, error) {
	busy, err := e.Find(ctx, "", func(entry research.Entry) bool {
		working := entry.Status == research.Planning || entry.Status == research.Working
		return working && entry.Place.Channel == place.Channel && entry.ID != stop.ID
	}, 0)
	meant := lo.Filter(busy, func(entry research.Entry, _ int) bool {
		return place.Thread != "" && entry.Place.Thread == place.Thread
	})
	if len(meant) == 0 {
		meant = lo.Filter(busy, func(entry research.Entry, _ int) bool { return entry.Requester == stop.By })
	}
	stop.Kind = research.EventStop
	for _, entry := range meant {
		err = errors.Join(err, e.Send(ctx, entry.ID, stop))
	}
	return len(meant) > 0, err
}

// Notes returns the notes of the channels that pass a test, newest first.
func (e *Engine) Notes(ctx context.Context, in func(channel string) bool) ([]research.Entry, error) {
	return e.Find(ctx, "", func(entry research.Entry) bool { return entry.Kind == research.KindNote && in(entry.Place.Channel) }, 0)
}

// notesFor returns the notes of a report's channel, oldest first, if the event is its start or its approval.
func (e *Engine) notesFor(ctx context.Context, request research.Request, event research.Event) (texts []string, err error) {
	if event.Kind == research.EventStart {
		request = *event.Request
	} else if event.Kind != research.EventApprove {
		return nil, nil
	}
	if request.Kind != research.KindResearch || request.Place.Channel == "" {
		return nil, nil
	}
	notes, err := e.Notes(ctx, func(channel string) bool { return channel == request.Place.Channel })
	for _, note := range slices.Backward(lo.Take(notes, maxNotes)) {
		texts = append(texts, note.Topic)
	}
	return texts, err
}

// earlier returns those of the runs that a request follows which still exist, and were questions.
func (e *Engine) earlier(ctx context.Context, request research.Request, wait bool) (runs []research.Run, err error) {
	read := lo.Ternary(wait, e.settled, e.Run)
	for _, id := range request.Follows {
		run, err := read(ctx, id)
		if err != nil && !errors.Is(err, research.ErrNotFound) {
			return nil, err
		}
		if run.Answer != nil { // Any other may be a note, or yet turn out to be one.
			runs = append(runs, run)
		}
	}
	return runs, nil
}

// settled returns a run once its work has ended or waits for a person. People often send a follow-up before the answer has come.
func (e *Engine) settled(ctx context.Context, id string) (research.Run, error) {
	const patience = 3 * time.Minute // from the run's start, so that one which hangs does not hold up every later message
	for {
		run, err := e.Run(ctx, id)
		if err != nil || run.Status != research.Working || run.OpenProposal() != nil || time.Since(run.Created) > patience {
			return run, err
		}
		select {
		case <-ctx.Done():
			return run, ctx.Err()
		case <-time.After(200 * time.Millisecond):
		}
	}
}

// exchangeOf returns a message or a refresh as an exchange that has no outcome yet.
func exchangeOf(r *journal.Record, e research.Event) research.Exchange {
	return research.Exchange{
		ID: e.ID, By: e.By, At: e.At, Text: e.Text, Language: otherLanguage(e.Text, r.Language), Attachments: e.Attachments,
		Refresh: e.Kind == research.EventRefresh, Zone: e.Zone, Early: r.Finished.IsZero(), Saw: sectionsSeen(r, e),
	}
}

// otherLanguage returns the language of a message, if that is clearly not the thread's. A word or two in Latin letters may be anybody's.
func otherLanguage(message, thread string) string {
	const fewWords = 2
	message = research.WithoutLinks(message)
	spoken := language.Of(message)
	// An English sentence may well have none of the words that tell languages in Latin letters apart.
	if spoken == "" && thread == "ja" && evidence.Words(message) > fewWords {
		return "en"
	}
	return lo.Ternary(spoken == thread, "", spoken)
}

// typingTime is how long a message may have been in the making. Its author is taken not to have seen what others changed meanwhile.
const typingTime = 10 * time.Second

func unseenBy(e research.Event, changedBy string, changed time.Time) bool {
	return changed.After(e.At) || changedBy != e.By && changed.After(e.At.Add(-typingTime))
}

package bot

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"dossier/bot/api"
	"dossier/bot/thread"
	"dossier/bot/view"
	"dossier/research"
	"dossier/research/engine"
	"dossier/research/wait"
)

// A listener handles what people type: messages, and the slash command (command.go).
type listener struct {
	self     identity
	engine   *engine.Engine
	store    research.Store
	threads  *thread.Reconciler
	starter  starter
	library  *library
	home     *home
	notifier *notifier
	missed   wait.Signal
}

func isDM(channel string) bool { return strings.HasPrefix(channel, "D") }

// messageID is the same for the message and its app_mention, and for every delivery of either.
func messageID(m api.Message) string { return research.NewID("message", m.Channel, m.TS) }

func authorOf(m api.Message) recipient {
	return recipient{User: m.User, Channel: m.Channel, Thread: m.Thread}
}

// standsApart reports whether a reply in a run's own thread is no business of that run: new research that flags ask for,
// a note, or a question about spending that would otherwise wait for the report.
func (l *listener) standsApart(m api.Message, run research.Run) bool {
	text := l.self.plain(m.Text)
	o, _ := parse(text)
	intent := research.Recognise(text)
	byFlags := l.self.addressed(m) && o.request.Kind == research.KindResearch && o.request.Topic != ""
	heard := l.self.addressed(m) || run.Approved.IsZero() && !run.Request.AutoApprove
	return byFlags || heard && (intent == research.IntentNote || intent == research.IntentSpending && run.Finished.IsZero())
}

// asksForInformation reports whether a message asks the bot for help or for a list.
func (l *listener) asksForInformation(m api.Message) bool {
	o, _ := parse(l.self.plain(m.Text))
	return l.self.addressed(m) && len(m.Files) == 0 && (o.help || o.list)
}

func (l *listener) onEvent(ctx context.Context, payload []byte) receipt {
	var envelope struct {
		Event struct {
			api.Message
			Type string `json:"type"`
			Tab  string `json:"tab"`
		} `json:"event"`
	}
	if json.Unmarshal(payload, &envelope) != nil { // The app subscribes to no event of another shape.
		return receipt{}
	}
	event := envelope.Event
	m := event.Message
	if m.Thread == m.TS {
		m.Thread = ""
	}
	switch {
	case event.Type == "app_home_opened" && event.Tab == "home":
		return receipt{then: func(ctx context.Context) { l.home.publish(ctx, m.User, "") }}
	case event.Type != "message" && event.Type != "app_mention" || !l.self.fromPerson(m):
		return receipt{}
	}
	result, err := l.onMessage(ctx, m)
	switch {
	case err == nil:
		return result
	case research.ProblemOf(err).Cause == research.CauseStore && !l.self.addressed(m):
		// It may be mere chat, so nobody is told. If it is feedback, Slack sends it again or catching up finds it.
		l.missed.Send()
		return receipt{withheld: true}
	case errors.Is(err, context.Canceled) && !l.self.addressed(m):
		return receipt{withheld: true}
	case errors.Is(err, context.Canceled):
		return receipt{withheld: true, late: l.explainOnce(m, &research.Problem{Cause: research.CauseStore}).then}
	}
	return l.explainOnce(m, err)
}

func (l *listener) explainOnce(m api.Message, err error) receipt {
	return l.once(m, func(ctx context.Context) { l.notifier.explain(ctx, authorOf(m), err, languageOf(m.Text)) })
}

// once answers a message after the acknowledgement, however often Slack delivers it.
func (l *listener) once(m api.Message, answer func(context.Context)) receipt {
	return receipt{then: func(ctx context.Context) {
		if l.notifier.firstAnswer(ctx, messageID(m)) {
			answer(ctx)
		}
	}}
}

// onMessage stores a message that is for the bot, and leaves no trace of any other.
func (l *listener) onMessage(ctx context.Context, m api.Message) (receipt, error) {
	run, card, err := l.runOfThread(ctx, m.Channel, m.Thread)
	if err != nil {
		return receipt{}, err
	}
	text := l.self.plain(m.Text)
	o, mistake := parse(text)
	ownThread := run.ID != "" && card == nil && run.Status != research.Cancelled
	if ownThread || l.self.addressed(m) {
		l.library.directory.noteLinks(ctx, m.Channel, m.Text)
	}
	switch {
	case l.asksForInformation(m):
		return l.once(m, l.inform(o, text, authorOf(m)).then), nil
	case ownThread && !l.standsApart(m, run):
		return receipt{}, l.forward(ctx, run, m)
	case !ownThread && !l.self.addressed(m), research.Recognise(text) == research.IntentNothing && len(m.Files) == 0:
		return receipt{}, nil
	case research.Recognise(text) == research.IntentStop:
		return l.once(m, l.stopFor(authorOf(m), messageID(m), text)), nil
	case mistake != nil:
		return receipt{}, mistake
	}

	request := o.requestOf(text, research.KindAsk)
	request.Requester = m.User
	request.Place = research.Place{Channel: m.Channel}
	if request.Kind != research.KindResearch {
		// A report gets a thread of its own, since every reply to its outline is feedback. All else goes into the person's.
		request.Place.Thread = cmp.Or(m.Thread, m.TS)
		request.Card = card
	}
	if request.Kind != research.KindNote {
		request.Attachments = attachedTo(m)
	}
	if request.Kind != research.KindNote && m.Thread != "" && request.Card == nil && !ownThread {
		request.Attachments = append(request.Attachments, threadAbove(m))
	}
	return receipt{}, l.starter.start(ctx, messageID(m), request, authorOf(m))
}

// stopFor returns the answer to a stop that was typed outside any run's own thread.
func (l *listener) stopFor(author recipient, id, typed string) func(context.Context) {
	return func(ctx context.Context) {
		place := research.Place{Channel: author.Channel, Thread: author.Thread}
		found, err := l.engine.StopWork(ctx, place, research.Event{ID: id, By: author.User})
		if err != nil {
			l.notifier.explain(ctx, author, err, languageOf(typed))
		} else if !found {
			l.notifier.send(ctx, author, say(languageOf(typed), view.NothingRunning))
		}
	}
}

// runOfThread returns the run that a thread belongs to, if any, and the card if the thread is a share's.
func (l *listener) runOfThread(ctx context.Context, channel, ts string) (run research.Run, card *research.Card, err error) {
	if ts == "" {
		return run, nil, nil
	}
	id, err := l.store.Lookup(ctx, thread.Name(channel, ts))
	if err == nil {
		run, err = l.engine.Run(ctx, id)
	}
	var ledger thread.Ledger
	if err == nil && len(run.Shares) > 0 {
		ledger, err = l.threads.LedgerOf(ctx, id)
	}
	if errors.Is(err, research.ErrNotFound) {
		return research.Run{}, nil, nil
	} else if err != nil {
		return run, nil, errors.Join(&research.Problem{Cause: research.CauseStore}, err)
	}
	for _, share := range run.Shares {
		if share.Channel == channel && ledger.Timestamp(view.CardKey(share.ID)) == ts {
			return run, &research.Card{Run: id, Share: share.ID}, nil
		}
	}
	if run.Request.Place.Channel != channel { // The thread is under a card that the ledger does not show yet.
		return research.Run{}, nil, nil
	}
	return run, nil, nil
}

// forward stores a reply in a run's own thread, if it is for the bot. One that opens by calling on somebody else is not.
func (l *listener) forward(ctx context.Context, run research.Run, m api.Message) error {
	event := research.Event{
		ID: messageID(m), Kind: research.EventMessage, By: m.User, At: api.TimeOf(m.TS),
		Text: l.self.plain(m.Text), Addressed: l.self.addressed(m), Attachments: attachedTo(m),
	}
	forSomebodyElse := !event.Addressed && strings.HasPrefix(strings.TrimSpace(m.Text), "<@")
	if forSomebodyElse || engine.Interpret(run, event).Kind == research.EventLook {
		return nil
	}
	err := l.engine.Send(ctx, run.ID, event)
	if errors.Is(err, research.ErrNotFound) { // The run has just been deleted.
		return nil
	}
	return err
}

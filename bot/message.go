package bot

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"dossier/bot/view"
	"dossier/research"
)

// A message is the little that the bot needs of an event.
type message struct {
	Type    string       `json:"type"`
	Subtype string       `json:"subtype"`
	Channel string       `json:"channel"`
	User    string       `json:"user"`
	BotID   string       `json:"bot_id"`
	Text    string       `json:"text"`
	TS      string       `json:"ts"`
	Thread  string       `json:"thread_ts"`
	Files   []sharedFile `json:"files"`
	Tab     string       `json:"tab"`
}

func isDM(channel string) bool { return strings.HasPrefix(channel, "D") }

func threadName(channel, ts string) string { return "slack/" + channel + "/" + ts }

// id is the same for the message and its app_mention, and for every delivery of either.
func (m message) id() string { return research.NewID("message", m.Channel, m.TS) }

func (m message) listener() listener {
	return listener{User: m.User, Channel: m.Channel, Thread: m.Thread}
}

func (b *Bot) fromPerson(m message) bool {
	return m.User != "" && m.User != b.self.UserID && m.BotID == "" &&
		slices.Contains([]string{"", "thread_broadcast", "file_share", "me_message"}, m.Subtype)
}

func (b *Bot) addressed(m message) bool {
	mention := "<@" + b.self.UserID
	return isDM(m.Channel) || strings.Contains(m.Text, mention+">") || strings.Contains(m.Text, mention+"|")
}

var thanks = regexp.MustCompile(`^(?:thanks|thank you|thx|(?:どうも)?ありがとう(?:ございま(?:す|した))?)(?:[ !。]*:[\w+-]+:)*$`)

// onlyThanks reports whether a message is mere thanks, which is neither a question nor feedback.
func (b *Bot) onlyThanks(m message) bool {
	return len(m.Files) == 0 && thanks.MatchString(bare(plain(m.Text, b.self.UserID)))
}

func (b *Bot) onEvent(ctx context.Context, payload []byte) receipt {
	var envelope struct {
		Event message `json:"event"`
	}
	if json.Unmarshal(payload, &envelope) != nil { // a kind of event that the app does not subscribe to
		return receipt{}
	}
	m := envelope.Event
	if m.Thread == m.TS {
		m.Thread = ""
	}
	switch {
	case m.Type == "app_home_opened" && m.Tab == "home":
		return receipt{then: func(ctx context.Context) { b.publishHome(ctx, m.User, "") }}
	case m.Type != "message" && m.Type != "app_mention" || !b.fromPerson(m):
		return receipt{}
	}
	result, err := b.onMessage(ctx, m)
	switch {
	case err == nil:
		return result
	case research.ProblemOf(err).Cause == research.CauseStore && !b.addressed(m):
		// It may be mere chat, so nobody is told. If it is feedback, it comes again or is found.
		b.noteGap()
		return receipt{withheld: true}
	case errors.Is(err, context.Canceled):
		return receipt{withheld: true}
	}
	return b.once(m, func(ctx context.Context) { b.whisper(ctx, m.listener(), b.advice(err, languageOf(m.Text))) })
}

func (b *Bot) once(m message, answer func(context.Context)) receipt {
	return receipt{then: func(ctx context.Context) {
		if b.first(ctx, m.id()) {
			answer(ctx)
		}
	}}
}

// onMessage stores a message that is for the bot, and leaves no trace of any other.
func (b *Bot) onMessage(ctx context.Context, m message) (receipt, error) {
	run, card, err := b.runOfThread(ctx, m.Channel, m.Thread)
	if err != nil {
		return receipt{}, err
	}
	text := plain(m.Text, b.self.UserID)
	o, mistake := parse(text)
	ownThread := run.ID != "" && card == nil && run.Status != research.Cancelled
	switch {
	case b.addressed(m) && len(m.Files) == 0 && (o.help || o.list):
		return b.once(m, b.inform(o, text, m.listener()).then), nil
	case ownThread:
		return receipt{}, b.forward(ctx, run, m)
	case !b.addressed(m) || b.onlyThanks(m):
		return receipt{}, nil
	case mistake != nil:
		return receipt{}, mistake
	}

	request := o.request
	request.Requester, request.Place = m.User, research.Place{Channel: m.Channel}
	if request.Kind == "" && request.AutoApprove {
		request.Kind = research.KindResearch
	}
	if request.Kind = cmp.Or(request.Kind, research.KindAsk); request.Kind == research.KindAsk {
		// A report gets a thread of its own, since every reply to its outline is feedback.
		request.Place.Thread, request.Card = cmp.Or(m.Thread, m.TS), card
	}
	if request.Card == nil {
		request.Attachments = attachmentsOf(m.Files)
		if m.Thread != "" {
			request.Attachments = append(request.Attachments, conversationBefore(m))
		}
	}
	return receipt{}, b.start(ctx, m.id(), request, m.listener())
}

// runOfThread returns the run that a thread belongs to, if any, and the card if the thread is a share's.
func (b *Bot) runOfThread(ctx context.Context, channel, thread string) (run research.Run, card *research.Card, err error) {
	if thread == "" {
		return run, nil, nil
	}
	id, err := b.store.Lookup(ctx, threadName(channel, thread))
	if err == nil {
		run, err = b.engine.Run(ctx, id)
	}
	var book ledger
	if err == nil && len(run.Shares) > 0 {
		book, err = b.ledgerOf(ctx, id)
	}
	if errors.Is(err, research.ErrNotFound) {
		return research.Run{}, nil, nil
	} else if err != nil {
		return run, nil, errors.Join(&research.Problem{Cause: research.CauseStore}, err)
	}
	for _, share := range run.Shares {
		if posted := book.Slots[view.CardKey(share.ID)]; posted != nil && posted.Channel == channel && posted.TS == thread {
			return run, &research.Card{Run: id, Share: share.ID}, nil
		}
	}
	if run.Request.Place.Channel != channel { // a card whose posting is not yet on record
		return research.Run{}, nil, nil
	}
	return run, nil, nil
}

// forward stores a reply in a run's own thread. Under an outline every reply is feedback.
func (b *Bot) forward(ctx context.Context, run research.Run, m message) error {
	addressed := b.addressed(m)
	if !addressed && (!run.Approved.IsZero() || run.Request.AutoApprove) || b.onlyThanks(m) {
		return nil
	}
	err := b.engine.Send(ctx, run.ID, research.Event{
		ID: m.id(), Kind: research.EventMessage, By: m.User, At: timeOf(m.TS),
		Text: plain(m.Text, b.self.UserID), Addressed: addressed, Attachments: attachmentsOf(m.Files),
	})
	if errors.Is(err, research.ErrNotFound) { // deleted this instant
		return nil
	}
	return err
}

// timeOf reads a message's timestamp.
func timeOf(ts string) time.Time {
	micros, err := strconv.ParseInt(strings.Replace(ts, ".", "", 1), 10, 64)
	if err != nil {
		return time.Time{}
	}
	return time.UnixMicro(micros)
}

package bot

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/samber/lo"
	"github.com/slack-go/slack"

	"dossier/bot/api"
	"dossier/bot/blocks"
	"dossier/bot/view"
	"dossier/research"
	"dossier/research/engine"
	"dossier/research/phrase"
)

// buttons handles what people press: buttons, the message shortcut, and a modal's submission.
type buttons struct {
	self     identity
	engine   *engine.Engine
	starter  starter
	modals   *modals
	home     *home
	notifier *notifier
}

// eventKinds has the buttons that only send their run an event.
var eventKinds = map[string]research.EventKind{
	view.Approve: research.EventApprove,
	view.Cancel:  research.EventStop,
	view.Stop:    research.EventStop,
	view.Retry:   research.EventRetry,
	view.Refresh: research.EventRefresh,
	view.Export:  research.EventExport,
	view.Delete:  research.EventDelete,
	view.Forget:  research.EventDelete,
}

// An interaction is the little that the bot needs of a click, a shortcut or a modal's submission.
// Like api.Message, it leaves blocks undecoded.
type interaction struct {
	Type        slack.InteractionType `json:"type"`
	TriggerID   string                `json:"trigger_id"`
	CallbackID  string                `json:"callback_id"`
	ResponseURL string                `json:"response_url"`
	User        struct{ ID string }
	Channel     struct{ ID string }
	Container   slack.Container
	Message     api.Message
	Actions     []slack.BlockAction
	View        struct {
		ID              string
		Title           slack.TextBlockObject
		State           slack.ViewState
		CallbackID      string `json:"callback_id"`
		PrivateMetadata string `json:"private_metadata"`
	}
}

func (b *buttons) onInteraction(ctx context.Context, in *interaction) receipt {
	switch {
	case in.Type == slack.InteractionTypeBlockActions && len(in.Actions) > 0:
		return b.onAction(ctx, in, in.Actions[0])
	case in.Type == slack.InteractionTypeViewSubmission:
		return b.onSubmission(ctx, in)
	case in.Type == slack.InteractionTypeMessageAction && in.CallbackID == view.Check:
		return b.onCheckShortcut(ctx, in)
	}
	return receipt{}
}

func (b *buttons) onAction(ctx context.Context, in *interaction, action slack.BlockAction) receipt {
	ref := view.ParseRef(action.Value)
	to := recipient{User: in.User.ID, Channel: in.Channel.ID, Thread: cmp.Or(in.Container.ThreadTs, in.Message.Thread)}
	language := languageOf(action.Text.Text)
	var err error
	switch action.ActionID {
	case view.Search:
		return receipt{then: func(ctx context.Context) { b.home.publish(ctx, to.User, action.Value) }}
	case view.Like:
		return receipt{then: func(ctx context.Context) { b.like(ctx, to, ref.Run) }}
	case view.Revise, view.Dislike, view.Share, view.Evidence, view.EditQueries, view.Queries:
		return b.afterwards(to, language, func(ctx context.Context) error {
			return b.modals.open(ctx, in.TriggerID, func() slack.ModalViewRequest { return b.modals.build(ctx, action.ActionID, to.User, ref) })
		})
	case view.Previous, view.Next:
		return b.afterwards(to, language, func(ctx context.Context) error {
			return b.modals.update(ctx, in.View.ID, b.modals.build(ctx, in.View.CallbackID, to.User, ref))
		})
	case view.Allow, view.Decline:
		err = decide(ctx, b.engine, action.ActionID, ref, research.Event{ID: research.NewID("click", in.TriggerID), By: to.User})
	case view.Watch, view.PauseWatch, view.ResumeWatch, view.EndWatch:
		event := research.Event{ID: research.NewID("click", in.TriggerID), Kind: research.EventWatch, By: to.User}
		event.Watch = watchActions[action.ActionID]
		err = b.engine.Send(ctx, ref.Run, event)
		if err == nil && in.View.ID != "" { // It was pressed on the Home tab.
			return receipt{then: func(ctx context.Context) {
				b.home.watches.await(ctx, ref.Run, event.Watch)
				b.home.publish(ctx, to.User, "")
			}}
		}
	case view.Deepen:
		err = b.deepen(ctx, ref.Run, to)
	default:
		kind, known := eventKinds[action.ActionID]
		if known {
			event := research.Event{ID: research.NewID("click", in.TriggerID), Kind: kind, By: to.User, Version: ref.Version}
			err = b.engine.Send(ctx, ref.Run, event)
		}
		if err == nil && action.ActionID == view.Forget && in.View.ID != "" { // It was pressed on the Home tab.
			return receipt{then: func(ctx context.Context) {
				b.home.awaitDeletion(ctx, ref.Run)
				b.home.publish(ctx, to.User, "")
			}}
		}
	}
	return b.afterwards(to, language, func(context.Context) error { return err })
}

// afterwards does something after the acknowledgement, and explains to a person if that fails.
func (b *buttons) afterwards(to recipient, language string, do func(context.Context) error) receipt {
	return receipt{then: func(ctx context.Context) {
		if err := do(ctx); err != nil {
			b.notifier.explain(ctx, to, err, language)
		}
	}}
}

// deepen starts a report on a question. If one has been started, and not cancelled, it leads there instead.
func (b *buttons) deepen(ctx context.Context, question string, to recipient) error {
	run, err := b.engine.Run(ctx, question)
	if err != nil {
		return err
	}
	asked := run.Request
	request := research.Request{
		Kind: research.KindResearch, Topic: asked.Topic, Requester: to.User, Place: research.Place{Channel: asked.Place.Channel},
		Language: asked.Language, Sites: asked.Sites, Since: asked.Since, BudgetUSD: asked.BudgetUSD, Attachments: asked.Attachments,
	}
	if run.Answer != nil && run.Answer.Question != "" {
		request.Topic = strings.Join(append([]string{research.WithoutLinks(run.Answer.Question)}, research.LinksIn(asked.Topic)...), " ")
		for _, id := range asked.Follows { // A follow-up is about their files too.
			earlier, _ := b.engine.Run(ctx, id) // One that has been deleted has none.
			request.Attachments = lo.Take(lo.Union(request.Attachments, earlier.Attachments), research.MaxAttachments)
		}
	}
	// Each ID follows from the last, so two clicks at once start one report.
	for id := research.NewID("deepen", question); ; id = research.NewID("deepen", id) {
		report, err := b.engine.Run(ctx, id)
		switch {
		case errors.Is(err, research.ErrNotFound):
			return b.starter.start(ctx, id, request, to)
		case err != nil:
			return err
		case report.Status != research.Cancelled:
			link, err := b.home.library.link(ctx, id, report.Request.Place)
			b.notifier.send(ctx, to, say(run.Language, deepenedAlready, blocks.Link(cmp.Or(report.Title(), report.Request.Topic), link)))
			return err
		}
	}
}

var deepenedAlready = phrase.Text{En: "That is already being researched: %s", Ja: "すでに調査を開始しています: %s"}

func (b *buttons) onCheckShortcut(ctx context.Context, in *interaction) receipt {
	ref := view.Ref{Run: research.NewID("check", in.TriggerID), Channel: in.Channel.ID, Thread: cmp.Or(in.Message.Thread, in.Message.TS)}
	claim := b.self.plain(in.Message.Text)
	language := languageOf(claim)
	modal := view.CheckModal(language, claim, ref)
	to := recipient{User: in.User.ID, Channel: ref.Channel, ResponseURL: in.ResponseURL}
	if err := b.notifier.keepRequester(ctx, ref.Run, to); err != nil {
		modal = view.NoticeModal(language, b.notifier.reason(err, language))
	}
	return b.afterwards(to, language, func(ctx context.Context) error {
		return b.modals.open(ctx, in.TriggerID, func() slack.ModalViewRequest { return modal })
	})
}

func (b *buttons) onSubmission(ctx context.Context, in *interaction) receipt {
	var (
		ref    = view.ParseRef(in.View.PrivateMetadata)
		values = in.View.State.Values
		text   = values[view.TextField][view.TextField].Value
		// A modal is submitted once, however often Slack delivers that.
		event = research.Event{ID: research.NewID("modal", in.View.ID), By: in.User.ID, Text: text}
		err   error
	)
	switch in.View.CallbackID {
	case view.Revise:
		event.Kind = research.EventRevise
		err = b.engine.Send(ctx, ref.Run, event)
	case view.EditQueries:
		event.Kind = research.EventAllow
		event.Proposal = ref.Proposal
		err = b.engine.Send(ctx, ref.Run, event)
	case view.Dislike: // The words count as a mention under the report.
		event.Kind = research.EventMessage
		event.Addressed = true
		err = b.engine.Send(ctx, ref.Run, event)
	case view.Check:
		place := research.Place{Channel: ref.Channel, Thread: ref.Thread}
		request := research.Request{Frontend: Name, Kind: research.KindCheck, Topic: text, Requester: in.User.ID, Place: place}
		err = b.engine.Start(ctx, ref.Run, request)
	case view.Share:
		event.Kind = research.EventShare
		event.Version = ref.Version
		event.Channel = cmp.Or(ref.Channel, values[view.ChannelField][view.ChannelField].SelectedConversation)
		if !ref.Private {
			err = b.engine.Send(ctx, ref.Run, event)
			break
		}
		var run research.Run
		run, err = b.engine.Run(ctx, ref.Run)
		if err == nil && run.Request.Requester != in.User.ID {
			err = requesterShares
		} else if err == nil {
			confirmation := slack.NewUpdateViewSubmissionResponse(new(view.ConfirmShareModal(run, event.Channel, text)))
			return receipt{payload: confirmation, late: b.afterClosing(in, &research.Problem{Cause: research.CauseStore}, text)}
		}
	}
	if err != nil { // The modal stays open, so nothing that was typed is lost.
		reason := b.notifier.reason(err, languageOf(in.View.Title.Text))
		mistakes := slack.NewErrorsViewSubmissionResponse(map[string]string{view.TextField: reason.String()})
		return receipt{payload: mistakes, late: b.afterClosing(in, err, text)}
	}
	return receipt{}
}

// afterClosing tells somebody whose modal has closed that it had no effect, and gives them back what they typed.
func (b *buttons) afterClosing(in *interaction, err error, typed string) func(context.Context) {
	return func(ctx context.Context) {
		notice := append(b.notifier.reason(err, languageOf(in.View.Title.Text)), blocks.Text("\n"+typed))
		b.notifier.send(ctx, recipient{User: in.User.ID}, api.ContentOf(notice))
	}
}

var thanksForRating = phrase.Text{En: "Thank you. That is noted.", Ja: "評価ありがとうございます。"}

func (b *buttons) like(ctx context.Context, to recipient, id string) {
	run, err := b.engine.Run(ctx, id)
	if err == nil {
		err = b.modals.rate(ctx, to.User, run, true)
	}
	if err != nil {
		b.notifier.explain(ctx, to, err, run.Language)
		return
	}
	b.notifier.send(ctx, to, say(run.Language, thanksForRating))
}

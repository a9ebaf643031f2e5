package bot

import (
	"cmp"
	"context"

	"github.com/slack-go/slack"

	"dossier/bot/view"
	"dossier/research"
)

// eventKinds has the buttons that only send their run an event.
var eventKinds = map[string]research.EventKind{
	view.Approve: research.EventApprove,
	view.Cancel:  research.EventStop,
	view.Stop:    research.EventStop,
	view.Retry:   research.EventRetry,
	view.Refresh: research.EventRefresh,
	view.Delete:  research.EventDelete,
}

func (b *Bot) onInteraction(ctx context.Context, in *slack.InteractionCallback) receipt {
	switch {
	case in.Type == slack.InteractionTypeBlockActions && len(in.ActionCallback.BlockActions) > 0:
		return b.onAction(ctx, in, in.ActionCallback.BlockActions[0])
	case in.Type == slack.InteractionTypeViewSubmission && in.View.State != nil:
		return b.onSubmission(ctx, in)
	case in.Type == slack.InteractionTypeMessageAction && in.CallbackID == view.Check:
		return b.onCheckShortcut(ctx, in)
	}
	return receipt{}
}

func (b *Bot) onAction(ctx context.Context, in *slack.InteractionCallback, action *slack.BlockAction) receipt {
	var (
		ref = view.ParseRef(action.Value)
		to  = listener{User: in.User.ID, Channel: in.Channel.ID, Thread: cmp.Or(in.Container.ThreadTs, in.Message.ThreadTimestamp)}
		err error
	)
	switch action.ActionID {
	case view.Search:
		return receipt{then: func(ctx context.Context) { b.publishHome(ctx, to.User, action.Value) }}
	case view.Like:
		return receipt{then: func(ctx context.Context) { b.like(ctx, to, ref.Run) }}
	case view.Revise, view.Dislike, view.Share, view.Evidence, view.Queries:
		return receipt{then: func(ctx context.Context) {
			b.openModal(ctx, in.TriggerID, func() slack.ModalViewRequest { return b.modal(ctx, action.ActionID, to.User, ref) })
		}}
	case view.Previous, view.Next:
		return receipt{then: func(ctx context.Context) {
			b.updateModal(ctx, in.View.ID, b.modal(ctx, in.View.CallbackID, to.User, ref))
		}}
	case view.Deepen:
		err = b.deepen(ctx, ref.Run, to)
	default:
		if kind, known := eventKinds[action.ActionID]; known {
			err = b.engine.Send(ctx, ref.Run, research.Event{ID: research.NewID("click", in.TriggerID), Kind: kind, By: to.User, Version: ref.Version})
		}
	}
	if err == nil {
		return receipt{}
	}
	return receipt{then: func(ctx context.Context) { b.whisper(ctx, to, b.advice(err, languageOf(action.Text.Text))) }}
}

// deepen starts a report on a question. Its ID is the question's own, so a second click starts nothing.
func (b *Bot) deepen(ctx context.Context, question string, to listener) error {
	run, err := b.engine.Run(ctx, question)
	if err != nil {
		return err
	}
	request := run.Request
	request.Kind, request.Requester, request.Card = research.KindResearch, to.User, nil
	request.Place = research.Place{Channel: request.Place.Channel}
	return b.start(ctx, research.NewID("deepen", question), request, to)
}

func (b *Bot) onCheckShortcut(ctx context.Context, in *slack.InteractionCallback) receipt {
	ref := view.Ref{Run: research.NewID("check", in.TriggerID), Channel: in.Channel.ID, Thread: cmp.Or(in.Message.ThreadTimestamp, in.Message.Timestamp)}
	claim := plain(in.Message.Text, b.self.UserID)
	language := languageOf(claim)
	modal := view.CheckModal(language, claim, ref)
	if err := b.keepListener(ctx, ref.Run, listener{User: in.User.ID, Channel: ref.Channel, ResponseURL: in.ResponseURL}); err != nil {
		modal = view.NoticeModal(language, b.reason(err, language))
	}
	return receipt{then: func(ctx context.Context) {
		b.openModal(ctx, in.TriggerID, func() slack.ModalViewRequest { return modal })
	}}
}

func (b *Bot) onSubmission(ctx context.Context, in *slack.InteractionCallback) receipt {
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
	case view.Dislike: // the words count as a mention under the report
		event.Kind, event.Addressed = research.EventMessage, true
		err = b.engine.Send(ctx, ref.Run, event)
	case view.Check:
		place := research.Place{Channel: ref.Channel, Thread: ref.Thread}
		err = b.engine.Start(ctx, ref.Run, research.Request{Kind: research.KindCheck, Topic: text, Requester: in.User.ID, Place: place})
	case view.Share:
		event.Kind, event.Version = research.EventShare, ref.Version
		event.Channel = cmp.Or(ref.Channel, values[view.ChannelField][view.ChannelField].SelectedConversation)
		if !ref.Private {
			err = b.engine.Send(ctx, ref.Run, event)
			break
		}
		var run research.Run
		if run, err = b.engine.Run(ctx, ref.Run); err == nil && run.Request.Requester != in.User.ID {
			err = requesterShares
		} else if err == nil {
			return receipt{payload: slack.NewUpdateViewSubmissionResponse(new(view.ConfirmShareModal(run, event.Channel, text)))}
		}
	}
	if err != nil { // the modal stays open, so nothing that was typed is lost
		reason := b.reason(err, languageOf(in.View.Title.Text))
		return receipt{payload: slack.NewErrorsViewSubmissionResponse(map[string]string{view.TextField: reason.String()})}
	}
	return receipt{}
}

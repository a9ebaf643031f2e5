package bot

import (
	"context"

	"github.com/slack-go/slack"

	"dossier/bot/api"
	"dossier/bot/view"
	"dossier/research"
	"dossier/research/engine"
)

func (l *listener) onCommand(ctx context.Context, command slack.SlashCommand) receipt {
	text := l.self.plain(command.Text)
	to := recipient{User: command.UserID, Channel: command.ChannelID, ResponseURL: command.ResponseURL}
	o, err := parse(text)
	if err == nil && (o.help || o.list) {
		return l.inform(o, text, to)
	}
	id := research.NewID("command", command.TriggerID)
	if research.Recognise(text) == research.IntentStop {
		return receipt{then: l.stopFor(to, id, text)}
	}
	if err == nil {
		l.library.directory.noteLinks(ctx, command.ChannelID, command.Text)
		request := o.requestOf(text, research.KindResearch)
		request.Requester = command.UserID
		request.Place = research.Place{Channel: command.ChannelID}
		err = l.starter.start(ctx, id, request, to)
	}
	if err != nil {
		refusal := api.ContentOf(l.notifier.reason(err, languageOf(text)))
		return receipt{payload: refusal.Ephemeral(), late: func(ctx context.Context) { l.notifier.send(ctx, to, refusal) }}
	}
	return receipt{}
}

// inform answers a request for help or a list.
func (l *listener) inform(o order, typed string, to recipient) receipt {
	return receipt{then: func(ctx context.Context) {
		who, err := l.library.directory.person(ctx, to.User)
		language := who.Language
		if languageOf(typed) == "ja" {
			language = "ja"
		}
		if o.help {
			l.notifier.send(ctx, to, api.Content{Text: "Dossier", Blocks: view.Help(language, l.library.command)})
			return
		}
		var library view.Library
		if err == nil {
			library, err = l.library.list(ctx, who, o.request.Topic, listLength, o.page)
		}
		library.Language = language
		if err != nil {
			l.notifier.explain(ctx, to, err, language)
			return
		}
		l.notifier.send(ctx, to, api.Content{Text: "Dossier", Blocks: view.List(library)})
	}}
}

// A starter begins runs.
type starter struct {
	engine   *engine.Engine
	notifier *notifier
}

// start stores a request, and beside it where to explain a refusal.
func (s starter) start(ctx context.Context, id string, request research.Request, to recipient) error {
	if err := s.notifier.keepRequester(ctx, id, to); err != nil {
		return err
	}
	request.Frontend = Name
	return s.engine.Start(ctx, id, request)
}

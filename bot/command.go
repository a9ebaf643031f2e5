package bot

import (
	"context"

	"github.com/slack-go/slack"

	"dossier/bot/api"
	"dossier/bot/view"
	"dossier/research"
)

func (b *Bot) onCommand(ctx context.Context, command slack.SlashCommand) receipt {
	text := plain(command.Text, b.self.UserID)
	to := recipient{User: command.UserID, Channel: command.ChannelID, ResponseURL: command.ResponseURL}
	o, err := parse(text)
	if err == nil && (o.help || o.list) {
		return b.inform(o, text, to)
	}
	id := research.NewID("command", command.TriggerID)
	if research.Recognise(text) == research.IntentStop {
		return receipt{then: stopFor(b, to, id, text)}
	}
	if err == nil {
		request := o.requestOf(text, research.KindResearch)
		request.Requester = command.UserID
		request.Place = research.Place{Channel: command.ChannelID}
		err = b.start(ctx, id, request, to)
	}
	if err != nil {
		return receipt{payload: api.ContentOf(b.notifier.reason(err, languageOf(text))).Ephemeral()}
	}
	return receipt{}
}

// start stores a request, and beside it where to explain a refusal.
func (b *Bot) start(ctx context.Context, id string, request research.Request, to recipient) error {
	if err := b.notifier.keepRequester(ctx, id, to); err != nil {
		return err
	}
	request.Frontend = Name
	return b.engine.Start(ctx, id, request)
}

// inform answers a request for help or a list.
func (b *Bot) inform(o order, typed string, to recipient) receipt {
	return receipt{then: func(ctx context.Context) {
		who, err := b.directory.person(ctx, to.User)
		language := who.Language
		if languageOf(typed) == "ja" {
			language = "ja"
		}
		if o.help {
			b.notifier.send(ctx, to, api.Content{Text: "Dossier", Blocks: view.Help(language, b.config.Command)})
			return
		}
		var library view.Library
		if err == nil {
			library, err = b.library.list(ctx, who, o.request.Topic, listLength, o.page)
		}
		library.Language = language
		if err != nil {
			b.notifier.explain(ctx, to, err, language)
			return
		}
		b.notifier.send(ctx, to, api.Content{Text: "Dossier", Blocks: view.List(library)})
	}}
}

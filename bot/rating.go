package bot

import (
	"context"

	"dossier/research"
	"dossier/research/phrase"
)

var thanksForRating = phrase.Text{En: "Thank you. That is noted.", Ja: "評価ありがとうございます。"}

// rate logs a thumbs up or down, for whoever runs the bot.
func (b *Bot) rate(ctx context.Context, user string, run research.Run, useful bool) error {
	err := b.access.maySteer(ctx, user, run)
	if err == nil {
		b.log.Info("rated", "run", run.ID, "by", user, "useful", useful)
	}
	return err
}

func (b *Bot) like(ctx context.Context, to recipient, id string) {
	run, err := b.engine.Run(ctx, id)
	if err == nil {
		err = b.rate(ctx, to.User, run, true)
	}
	if err != nil {
		b.notifier.explain(ctx, to, err, run.Language)
		return
	}
	b.notifier.send(ctx, to, say(run.Language, thanksForRating))
}

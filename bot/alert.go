package bot

import (
	"cmp"
	"context"

	"dossier/bot/api"
	"dossier/bot/blocks"
	"dossier/bot/thread"
	"dossier/research"
	"dossier/research/phrase"
	"dossier/research/wording"
)

var waitsForRoom = phrase.Text{
	En: "This run goes on by itself once there is room.",
	Ja: "空きができれば、この調査は自動的に再開します。"}

// Alert implements research.Alerter. The message is in no ledger, so it is posted once and never edited or deleted.
func (b *Bot) Alert(ctx context.Context, run research.Run, records research.Ledger, problem *research.Problem) {
	b.log.Error("the store cannot keep a run", "run", run.ID, "cause", problem.Cause)
	text := wording.Advice(problem, run.Language)
	if problem.Cause == research.CauseFull {
		text += " " + waitsForRoom.In(run.Language)
	}
	notice := api.ContentOf(blocks.Line{blocks.Text(text)})
	place := run.Request.Place
	root := cmp.Or(place.Thread, thread.RootIn(records))
	if root == "" {
		b.notifier.send(ctx, b.notifier.requester(ctx, run.ID, run.Request), notice)
		return
	}
	_, err := b.slack.Post(ctx, place.Channel, root, notice, api.Tag{Run: run.ID, Post: "alert/" + string(problem.Cause)})
	if err != nil && ctx.Err() == nil {
		b.notifier.send(ctx, b.notifier.requester(ctx, run.ID, run.Request), notice)
	}
}

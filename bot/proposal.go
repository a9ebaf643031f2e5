package bot

import (
	"context"
	"strings"

	"dossier/bot/view"
	"dossier/research"
	"dossier/research/engine"
)

var (
	alreadyDecided  = denial{En: "Those searches are no longer waiting for a decision.", Ja: "その検索語はすでに承認待ちではありません。"}
	notYourSearches = denial{En: "Only the person who asked can decide on those searches.", Ja: "検索語を承認できるのは依頼した本人だけです。"}
)

// attendant makes the bot a research.Attendant.
type attendant struct{}

// Attended is always true: searches can wait in the thread until their requester comes back.
func (attendant) Attended(research.Run) bool { return true }

// decide sends a press of Search, which approves the queries as they were shown, or of Go on without.
func decide(ctx context.Context, runs *engine.Engine, action string, ref view.Ref, event research.Event) error {
	run, err := runs.Run(ctx, ref.Run)
	if err != nil {
		return err
	}
	event.Kind = research.EventAllow
	event.Proposal = ref.Proposal
	open := run.OpenProposal()
	if action == view.Allow && open != nil && open.ID == ref.Proposal {
		event.Text = strings.Join(open.Queries, "\n")
	}
	return runs.Send(ctx, ref.Run, event)
}

package bot

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/slack-go/slack"

	"dossier/bot/api"
	"dossier/bot/blocks"
	"dossier/bot/view"
	"dossier/research"
	"dossier/research/engine"
)

// triggerPatience is how much of a trigger's three seconds may go on making a modal.
const triggerPatience = time.Second

// openModal opens what build returns. If that is slow, it opens a blank first and fills it in.
func (b *Bot) openModal(ctx context.Context, trigger string, build func() slack.ModalViewRequest) error {
	var blank *slack.ViewResponse
	opened := make(chan error, 1)
	slow := time.AfterFunc(triggerPatience, func() {
		var err error
		blank, err = b.slack.OpenViewContext(ctx, trigger, view.NoticeModal("", blocks.Line{blocks.Text("⏳")}))
		opened <- err
	})
	modal := build()
	if slow.Stop() {
		_, err := b.slack.OpenViewContext(ctx, trigger, modal)
		return err
	}
	if err := <-opened; err != nil {
		return err
	}
	return b.updateModal(ctx, blank.ID, modal)
}

func (b *Bot) updateModal(ctx context.Context, id string, modal slack.ModalViewRequest) error {
	_, err := b.slack.UpdateViewContext(ctx, modal, "", "", id)
	if api.Refusal(err) == "not_found" { // It was closed meanwhile.
		return nil
	}
	return err
}

// modal returns one of a run's modals, or one that says why this person cannot have it.
func (b *Bot) modal(ctx context.Context, kind, user string, ref view.Ref) slack.ModalViewRequest {
	run, err := b.engine.Run(ctx, ref.Run)
	var modal slack.ModalViewRequest
	if err == nil {
		modal, err = b.modalOf(ctx, kind, user, run, ref)
	}
	if err != nil {
		return view.NoticeModal(run.Language, b.notifier.reason(err, run.Language))
	}
	return modal
}

func (b *Bot) modalOf(ctx context.Context, kind, user string, run research.Run, ref view.Ref) (none slack.ModalViewRequest, err error) {
	switch kind {
	case view.Revise:
		err = b.access.maySteer(ctx, user, run)
		if err == nil && run.Status == research.Cancelled {
			err = wasCancelled
		} else if err == nil && !run.Approved.IsZero() {
			err = alreadyApproved
		}
		return view.ReviseModal(run), err
	case view.EditQueries:
		if refusal := engine.Refuse(run, research.Event{Kind: research.EventAllow, By: user, Proposal: ref.Proposal}); refusal != engine.Allowed {
			return none, refusals[refusal]
		}
		return view.ProposalModal(run, *run.OpenProposal()), b.access.maySteer(ctx, user, run)
	case view.Dislike:
		return view.DislikeModal(run), b.rate(ctx, user, run, false)
	case view.Share:
		private, err := b.access.mayShare(ctx, user, run)
		return view.ShareModal(run, private), err
	}
	who, err := b.directory.person(ctx, user)
	if err != nil {
		return none, err
	}
	where := run.Request.Place.Channel
	if kind == view.Queries {
		return view.QueriesModal(run, ref), b.access.maySee(ctx, who, run, where)
	}
	i := slices.IndexFunc(run.Shares, func(s research.Share) bool { return s.ID == ref.Share })
	if i >= 0 {
		where = run.Shares[i].Channel
	}
	return view.EvidenceModal(run, ref), b.access.maySee(ctx, who, run, where)
}

func (b *Bot) publishHome(ctx context.Context, user, query string) {
	who, err := b.directory.person(ctx, user)
	var found view.Library
	if err == nil {
		found, err = b.library.list(ctx, who, query, homeLength, 0)
	}
	if err == nil {
		found.Watches, err = b.watches.of(ctx, user)
	}
	if err == nil {
		_, err = b.slack.PublishViewContext(ctx, slack.PublishViewContextRequest{UserID: user, View: view.Home(found)})
	}
	// The tab is published each time that it is opened, so one notice in a while is enough.
	if err != nil && !errors.As(err, new(denial)) && b.notifier.firstAnswer(ctx, "home/"+user) {
		b.notifier.explain(ctx, recipient{User: user}, err, who.Language)
	}
}

package bot

import (
	"context"
	"slices"
	"time"

	"github.com/slack-go/slack"

	"dossier/bot/blocks"
	"dossier/bot/view"
	"dossier/research"
)

// triggerPatience is how much of a trigger's three seconds may go on making a modal.
const triggerPatience = time.Second

// openModal opens what build returns. If that is slow, it opens a blank first and fills it in.
func (b *Bot) openModal(ctx context.Context, trigger string, build func() slack.ModalViewRequest) {
	open := func(modal slack.ModalViewRequest) (id string) {
		err := b.api.call(ctx, "views.open", func() error {
			opened, err := b.api.OpenViewContext(ctx, trigger, modal)
			if err == nil {
				id = opened.ID
			}
			return err
		})
		if err != nil {
			b.log.Warn("cannot open a modal", "error", err)
		}
		return id
	}
	blank := make(chan string, 1)
	slow := time.AfterFunc(triggerPatience, func() { blank <- open(view.NoticeModal("", blocks.Line{blocks.Text("⏳")})) })
	if modal := build(); slow.Stop() {
		open(modal)
	} else if id := <-blank; id != "" {
		b.updateModal(ctx, id, modal)
	}
}

func (b *Bot) updateModal(ctx context.Context, id string, modal slack.ModalViewRequest) {
	err := b.api.call(ctx, "views.update", func() error {
		_, err := b.api.UpdateViewContext(ctx, modal, "", "", id)
		return err
	})
	if err != nil && refusal(err) != "not_found" { // closed meanwhile
		b.log.Warn("cannot update a modal", "error", err)
	}
}

// modal returns one of a run's modals, or one that says why this person cannot have it.
func (b *Bot) modal(ctx context.Context, kind, user string, ref view.Ref) slack.ModalViewRequest {
	run, err := b.engine.Run(ctx, ref.Run)
	var modal slack.ModalViewRequest
	if err == nil {
		modal, err = b.modalOf(ctx, kind, user, run, ref)
	}
	if err != nil {
		return view.NoticeModal(run.Language, b.reason(err, run.Language))
	}
	return modal
}

func (b *Bot) modalOf(ctx context.Context, kind, user string, run research.Run, ref view.Ref) (none slack.ModalViewRequest, err error) {
	switch kind {
	case view.Revise:
		if err = b.maySteer(ctx, user, run); err == nil && run.Status == research.Cancelled {
			err = wasCancelled
		} else if err == nil && !run.Approved.IsZero() {
			err = alreadyApproved
		}
		return view.ReviseModal(run), err
	case view.Dislike:
		return view.DislikeModal(run), b.rate(ctx, user, run, false)
	case view.Share:
		private, err := b.mayShare(ctx, user, run)
		return view.ShareModal(run, private), err
	}
	who, err := b.person(ctx, user)
	if err != nil {
		return none, err
	}
	where := run.Request.Place.Channel
	if kind == view.Queries {
		return view.QueriesModal(run, ref), b.maySee(ctx, who, run, where)
	}
	if i := slices.IndexFunc(run.Shares, func(s research.Share) bool { return s.ID == ref.Share }); i >= 0 {
		where = run.Shares[i].Channel
	}
	return view.EvidenceModal(run, ref), b.maySee(ctx, who, run, where)
}

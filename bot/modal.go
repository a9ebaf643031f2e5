package bot

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/slack-go/slack"

	"dossier/bot/api"
	"dossier/bot/blocks"
	"dossier/bot/view"
	"dossier/research"
	"dossier/research/engine"
)

// modals makes and opens a run's dialogs, for those who may see them.
type modals struct {
	slack    *api.Client
	engine   *engine.Engine
	access   *access
	notifier *notifier
	log      *slog.Logger
}

// triggerPatience is how much of a trigger's three seconds may go on making a modal.
const triggerPatience = time.Second

// open opens what build returns. If that is slow, it opens a blank first and fills it in.
func (m *modals) open(ctx context.Context, trigger string, build func() slack.ModalViewRequest) error {
	var blank *slack.ViewResponse
	opened := make(chan error, 1)
	slow := time.AfterFunc(triggerPatience, func() {
		var err error
		blank, err = m.slack.OpenViewContext(ctx, trigger, view.NoticeModal("", blocks.Line{blocks.Text("⏳")}))
		opened <- err
	})
	modal := build()
	if slow.Stop() {
		_, err := m.slack.OpenViewContext(ctx, trigger, modal)
		return err
	}
	if err := <-opened; err != nil {
		return err
	}
	return m.update(ctx, blank.ID, modal)
}

func (m *modals) update(ctx context.Context, id string, modal slack.ModalViewRequest) error {
	_, err := m.slack.UpdateViewContext(ctx, modal, "", "", id)
	if api.Refusal(err) == "not_found" { // It was closed meanwhile.
		return nil
	}
	return err
}

// build returns one of a run's modals, or one that says why this person cannot have it.
func (m *modals) build(ctx context.Context, kind, user string, ref view.Ref) slack.ModalViewRequest {
	run, err := m.engine.Run(ctx, ref.Run)
	var modal slack.ModalViewRequest
	if err == nil {
		modal, err = m.of(ctx, kind, user, run, ref)
	}
	if err != nil {
		return view.NoticeModal(run.Language, m.notifier.reason(err, run.Language))
	}
	return modal
}

func (m *modals) of(ctx context.Context, kind, user string, run research.Run, ref view.Ref) (none slack.ModalViewRequest, err error) {
	switch kind {
	case view.Revise:
		err = m.access.maySteer(ctx, user, run)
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
		return view.ProposalModal(run, *run.OpenProposal()), m.access.maySteer(ctx, user, run)
	case view.Dislike:
		return view.DislikeModal(run), m.rate(ctx, user, run, false)
	case view.Share:
		private, err := m.access.mayShare(ctx, user, run)
		return view.ShareModal(run, private), err
	}
	who, err := m.access.person(ctx, user)
	if err != nil {
		return none, err
	}
	where := run.Request.Place.Channel
	if kind == view.Queries {
		return view.QueriesModal(run, ref), m.access.maySee(ctx, who, run, where)
	}
	i := slices.IndexFunc(run.Shares, func(s research.Share) bool { return s.ID == ref.Share })
	if i >= 0 {
		where = run.Shares[i].Channel
	}
	return view.EvidenceModal(run, ref), m.access.maySee(ctx, who, run, where)
}

// rate logs a thumbs up or down, for whoever runs the bot.
func (m *modals) rate(ctx context.Context, user string, run research.Run, useful bool) error {
	err := m.access.maySteer(ctx, user, run)
	if err == nil {
		m.log.Info("rated", "run", run.ID, "by", user, "useful", useful)
	}
	return err
}

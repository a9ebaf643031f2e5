package engine

import (
	"slices"

	"dossier/research"
	"dossier/research/journal"
)

// propose stores the searches that a task is waiting to have approved. Another task may have asked for the same ones.
func (o *owner) propose(proposal research.Proposal) error {
	return o.update(func(r *journal.Record) {
		if !slices.ContainsFunc(r.Proposals, func(p research.Proposal) bool { return p.ID == proposal.ID }) {
			r.Proposals = append(r.Proposals, proposal)
		}
	}, nil)
}

// attended reports whether somebody can be asked to approve searches: not with --yes, and not for a refresh, which may be a watch's.
func (o *owner) attended(run research.Run) bool {
	attendant, asks := o.frontend.(research.Attendant)
	unattended := run.Request.AutoApprove && run.Finished.IsZero() || run.Message().Refresh
	return asks && !unattended && attendant.Attended(run)
}

func refuseAllowing(run research.Run, e research.Event) Refusal {
	open := run.OpenProposal()
	if open == nil || open.ID != e.Proposal {
		return AlreadyDecided
	}
	return when(open.For != e.By, NotYourSearches)
}

func allow(r *journal.Record, e research.Event, _ research.Usage) {
	if open := r.OpenProposal(); open != nil {
		open.Decided = true
		open.Allowed = research.QueriesIn(e.Text)
	}
}

// declineSearches lets the work go on, or end, without the searches that it is waiting for.
func declineSearches(r *journal.Record) {
	for i := range r.Proposals {
		r.Proposals[i].Decided = true
	}
}

// withdrawSearches drops the undecided searches of an outline that is being replaced.
func withdrawSearches(r *journal.Record) {
	r.Proposals = slices.DeleteFunc(r.Proposals, func(p research.Proposal) bool { return !p.Decided })
}

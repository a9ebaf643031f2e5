package thread

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"dossier/bot/api"
	"dossier/bot/blocks"
	"dossier/bot/view"
	"dossier/research"
	"dossier/research/phrase"
)

// failuresBeforeNotice is how many passes in a row may fail before somebody is told. With the engine's back-off that is a few seconds.
const failuresBeforeNotice = 5

// A Notice tells one person, outside the thread, of something that the thread cannot show.
type Notice struct {
	// ID is the same for notices that say the same thing. Only the first of them should be sent.
	ID   string
	User string
	Line blocks.Line
}

// isWorking reports whether a run may be spending money. Research goes on while an outline waits for review.
func isWorking(run research.Run) bool {
	return run.Status == research.Planning || run.Status == research.Reviewing || run.Status == research.Working ||
		slices.ContainsFunc(run.Exchanges, func(x research.Exchange) bool { return !x.Settled() })
}

// shareOf returns the share whose card or files have this key, or nil.
func (p *pass) shareOf(key string) *research.Share {
	for _, share := range p.run.Shares {
		if strings.HasPrefix(key, view.CardKey(share.ID)) {
			return &share
		}
	}
	return nil
}

// waitingFor returns who last asked for something that a post shows, and the ID of their action.
func (p *pass) waitingFor(key string) (user, action string) {
	share := p.shareOf(key)
	if share != nil {
		return share.By, share.ID
	}
	if len(p.run.Exchanges) > 0 && !p.run.Finished.IsZero() && p.run.Status != research.Deleted {
		last := p.run.Exchanges[len(p.run.Exchanges)-1]
		return cmp.Or(last.By, p.run.Request.Requester), last.ID
	}
	return p.run.Request.Requester, string(research.EventStart)
}

// tell sends a notice to whoever waits for a post. They get one on each subject for each thing that they asked for.
func (p *pass) tell(key, subject string, line blocks.Line) {
	user, action := p.waitingFor(key)
	p.Tell(p.ctx, p.run, Notice{ID: fmt.Sprint(p.run.Created.UnixMicro(), action, subject), User: user, Line: line})
}

// tellRefused logs a refusal, and tells whoever waits for the post what came of it.
func (p *pass) tellRefused(key, code string, outcome phrase.Text, more ...blocks.Span) {
	p.Log.Warn("Slack refused a write", "run", p.run.ID, "post", key, "code", code)
	line := view.Refused(p.run.Language, code, outcome, blocks.Channel(p.Slots[key].Channel))
	p.tell(key, code, append(line, more...))
}

// giveUp deals with a post that cannot be delivered in any form. It is left alone for a while, so that it does not hold
// up the others. If it belongs in the run's own thread, nobody would see what further work gives, so the run is stopped.
func (p *pass) giveUp(key, code string) error {
	s := p.Slots[key]
	stop := isWorking(p.run) && s.Refused.IsZero() && p.shareOf(key) == nil
	var stored blocks.Line
	if !p.run.Approved.IsZero() || !p.run.Finished.IsZero() {
		stored = view.Say(p.run.Language, view.StillStored, blocks.Code("dossier runs show "+p.run.ID))
	}
	switch {
	case p.beginning:
		p.tellRefused(key, code, view.NotStarted)
	case stop:
		if err := p.Runs.Send(p.ctx, p.run.ID, research.Event{Kind: research.EventStop}); err != nil {
			return err
		}
		p.tellRefused(key, code, view.StoppedUnseen, stored...)
	default:
		p.tellRefused(key, code, view.NotPosted, stored...)
	}
	s.Refused = time.Now()
	if api.ObstacleOf(code) == api.NoThread && s.Thread != "" {
		p.Dead = append(p.Dead, s.Thread)
	}
	return nil
}

// deleted takes the result of a deletion. A refused one is not tried again, but people must know that something stays.
func (p *pass) deleted(key string, err error) error {
	code := api.Refusal(err)
	if code != "" && !slices.Contains([]string{"message_not_found", "file_not_found", "file_deleted"}, code) {
		p.tellRefused(key, code, view.NotDeleted)
	}
	return api.UnlessRefused(err)
}

// countFailure takes the result of a pass, and tells somebody once Slack has been failing for a while.
func (p *pass) countFailure(err error) {
	if err == nil || p.posted || errors.As(err, new(*research.Problem)) { // A Problem is the store's, and not Slack's.
		p.Failures = 0
		return
	}
	p.Failures++
	if p.Failures == failuresBeforeNotice {
		p.tell("", "failing", view.Say(p.run.Language, view.SlackFailing, blocks.Channel(p.run.Request.Place.Channel)))
	}
}

package thread

import (
	"time"

	"github.com/slack-go/slack"

	"dossier/bot/api"
)

const (
	// quietFor is how long a run may work without a write, whose refusal would tell of a closed channel, before Slack is asked.
	quietFor = 8 * time.Second
	// All runs together ask 20 times a minute. Slack allows 50, and admitting a request needs the same method.
	channelCheckEvery = 3 * time.Second
	channelCheckBurst = 5
)

// checkChannel stops a run that works in silence, if its channel has been archived or the bot removed from it.
func (p *pass) checkChannel() error {
	key, last := p.newestWrite()
	if last == nil || last.leftAlone() || !isWorking(p.run) || min(time.Since(last.Written), time.Since(p.ChannelChecked)) < quietFor {
		return nil
	}
	if wait, err := p.Shared.Take(p.ctx, "slack/channel-checks", channelCheckEvery, channelCheckBurst); err != nil || wait > 0 {
		return nil //nolint:nilerr // The engine soon shows the run again.
	}
	p.ChannelChecked = time.Now()
	info, err := p.slack.GetConversationInfoContext(p.ctx, &slack.GetConversationInfoInput{ChannelID: last.Channel})
	switch {
	case api.ObstacleOf(api.Refusal(err)) == api.NotInChannel:
		return p.giveUp(key, api.Refusal(err))
	case err != nil: // Any other failure says nothing of the channel.
	case info.IsArchived:
		return p.giveUp(key, "is_archived")
	case !info.IsMember && !info.IsIM && !info.IsMpIM:
		return p.giveUp(key, "not_in_channel")
	}
	return nil
}

// newestWrite returns the post in the run's own channel that was written last, if there is any.
func (p *pass) newestWrite() (key string, newest *slot) {
	for k, s := range p.Slots {
		if s.TS != "" && p.shareOf(k) == nil && (newest == nil || s.Written.After(newest.Written)) {
			key = k
			newest = s
		}
	}
	return key, newest
}

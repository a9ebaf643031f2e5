package thread

import (
	"time"

	"github.com/slack-go/slack"

	"dossier/bot/api"
	"dossier/research"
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
	wait, err := p.Shared.Take(p.ctx, "slack/channel-checks", channelCheckEvery, channelCheckBurst)
	if err != nil || wait > 0 { // The engine soon shows the run again.
		return research.StoreProblem(err)
	}
	p.ChannelChecked = time.Now()
	info, err := p.slack.GetConversationInfoContext(p.ctx, &slack.GetConversationInfoInput{ChannelID: last.Channel})
	code := api.Refusal(err)
	if err == nil && info.IsArchived {
		code = "is_archived"
	} else if err == nil && !info.IsMember && !info.IsIM && !info.IsMpIM {
		code = "not_in_channel"
	}
	if api.ObstacleOf(code) != api.NotInChannel { // Any other failure says nothing of the channel.
		return nil
	}
	return p.giveUp(key, code)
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

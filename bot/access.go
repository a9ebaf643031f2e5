package bot

import (
	"context"
	"slices"
	"strings"

	"dossier/research"
	"dossier/research/phrase"
)

// A denial is the error that says why a person may not do something.
type denial phrase.Text

func (d denial) Error() string { return d.En }

var (
	notAMember = denial{
		En: "Only full members of this workspace can start or steer research. Ask one of them to do it.",
		Ja: "調査の開始や操作ができるのは、このワークスペースの通常メンバーだけです。メンバーに依頼してください。"}
	externalChannel = denial{
		En: "I do not work in, or share into, channels that are shared with other organisations. Choose an internal channel.",
		Ja: "社外と共有しているチャンネルでは、調査も共有もできません。社内のチャンネルを使ってください。"}
	unlistedChannel = denial{
		En: "I am not enabled in that conversation. Whoever runs Dossier can tell you where I am.",
		Ja: "この会話では Dossier を利用できません。利用できるチャンネルは運用担当者に確認してください。"}
	notInvited = denial{
		En: "I am not in that conversation. In a channel, invite me with /invite and try again; otherwise send me a direct message.",
		Ja: "ボットがその会話に参加していません。チャンネルなら /invite で招待してからやり直してください。ボットへのDMでも利用できます。"}
	notYours = denial{
		En: "That belongs to a conversation that you are not in.",
		Ja: "参加していない会話の内容は表示・操作できません。"}
	notInDestination = denial{
		En: "You can share only into a channel that you are in. If it is private, invite me there too.",
		Ja: "共有できるのは自分が参加しているチャンネルだけです。プライベートチャンネルには、ボットも招待してください。"}
	requesterShares = denial{
		En: "This report comes from a private conversation or private sources, so only the person who asked for it can share it.",
		Ja: "このレポートは非公開の会話または資料に基づくため、共有できるのは依頼者だけです。"}
	unconfirmed = denial{
		En: "The report or its privacy changed while you were sharing it, so I did not. Press Share again.",
		Ja: "共有の操作中にレポートまたは公開範囲が変わったため、共有していません。もう一度「共有」を押してください。"}
	requesterDeletes = denial{En: "Only the person who asked for this can delete it.", Ja: "削除できるのは依頼者だけです。"}
	deleted          = denial{
		En: "That has been deleted, or my store has lost it. Ask again to start afresh.",
		Ja: "この調査は削除されているか、保存先から失われています。必要ならもう一度依頼してください。"}
)

// access holds the rules on who may do what, and where. Each method returns nil, a denial, or the error of a lookup.
type access struct {
	*directory
	allowedChannels []string // as in Config.Channels
}

// usable says whether the bot may work in a channel at all.
func (a *access) usable(id string, c channel) error {
	listed := func(allowed string) bool {
		allowed = strings.TrimPrefix(strings.TrimSpace(allowed), "#")
		if isDM(id) {
			return strings.EqualFold(allowed, "dm")
		}
		return strings.EqualFold(allowed, id) || c.Name != "" && strings.EqualFold(allowed, c.Name)
	}
	switch {
	case c.External:
		return externalChannel
	case c == channel{}:
		return notInvited
	case len(a.allowedChannels) > 0 && !slices.ContainsFunc(a.allowedChannels, listed):
		return unlistedChannel
	}
	return nil
}

// maySee says whether a person may see what a run shows in a channel: its own,
// or one that it was shared into. Any full member may see a public run in a
// public channel, as Slack lets them read it; anyone else must be in the channel.
func (a *access) maySee(ctx context.Context, who person, run research.Run, in string) error {
	if who.Outsider {
		return notYours
	}
	c, err := a.channel(ctx, in)
	switch {
	case err != nil:
		return err
	case isDM(in) && who.ID == run.Request.Requester, c.Public && who.fullMember() && !run.Private():
		return nil
	}
	if member, err := a.member(ctx, in, who.ID); member || err != nil {
		return err
	}
	return notYours
}

// maySteer says whether a person may act on a run.
func (a *access) maySteer(ctx context.Context, user string, run research.Run) error {
	who, err := a.person(ctx, user)
	if err != nil {
		return err
	}
	if !who.fullMember() {
		return notAMember
	}
	return a.maySee(ctx, who, run, run.Request.Place.Channel)
}

// mayShare says whether a person may share a run at all, and whether it is private.
func (a *access) mayShare(ctx context.Context, user string, run research.Run) (private bool, err error) {
	if err := a.maySteer(ctx, user, run); err != nil {
		return false, err
	}
	c, err := a.channel(ctx, run.Request.Place.Channel)
	private = run.Private() || !c.Public
	if err == nil && private && user != run.Request.Requester {
		err = requesterShares
	}
	return private, err
}

// enter gets the bot into a channel, if it may work there.
func (a *access) enter(ctx context.Context, id string, c channel) error {
	if err := a.usable(id, c); err != nil {
		return err
	}
	if joined, err := a.join(ctx, id, c); joined || err != nil {
		return err
	}
	return notInvited
}

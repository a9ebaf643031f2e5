package bot

import (
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"dossier/bot/api"
	"dossier/research"
)

// How long Slack's answers are trusted. Every replica shares them, since it shares Slack's limits.
const (
	personLife  = 5 * time.Minute
	channelLife = time.Minute
)

// A directory looks up people and channels in Slack, and remembers the answers for a while.
type directory struct {
	slack *api.Client
	self  identity
	cache research.SharedState
}

// A person is who somebody is to the workspace.
type person struct {
	ID       string `json:"id"`
	Name     string `json:"name,omitempty"`
	Guest    bool   `json:"guest,omitempty"`
	Outsider bool   `json:"outsider,omitempty"`
	Language string `json:"language,omitempty"`
	Zone     string `json:"zone,omitempty"`
}

func (p person) fullMember() bool { return !p.Guest && !p.Outsider }

// A channel is a conversation as the bot sees it. One that the bot cannot see is the zero value, and counts as private.
type channel struct {
	Name     string `json:"name,omitempty"`
	Public   bool   `json:"public,omitempty"`
	External bool   `json:"external,omitempty"`
	Joined   bool   `json:"joined,omitempty"`
	Archived bool   `json:"archived,omitempty"`
}

// recall and remember keep short-lived values. A store that is down only costs a lookup.
func (d *directory) recall(ctx context.Context, key string, value any) bool {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	data, err := d.cache.Cached(ctx, key)
	return err == nil && json.Unmarshal(data, value) == nil
}

func (d *directory) remember(ctx context.Context, key string, value any, life time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	if data, err := json.Marshal(value); err == nil {
		_ = d.cache.Cache(ctx, key, data, life)
	}
}

func (d *directory) person(ctx context.Context, id string) (p person, err error) {
	key := "slack/person/" + id
	if d.recall(ctx, key, &p) {
		return p, nil
	}
	user, err := d.slack.GetUserInfoContext(ctx, id)
	if slices.Contains([]string{"user_not_found", "user_not_visible"}, api.Refusal(err)) {
		return person{ID: id, Outsider: true}, nil
	} else if err != nil {
		return p, err
	}
	colleague := user.TeamID == d.self.TeamID || d.self.EnterpriseID != "" && user.Enterprise.EnterpriseID == d.self.EnterpriseID
	p = person{ID: id, Guest: user.IsRestricted || user.IsUltraRestricted, Outsider: user.IsStranger || user.Deleted || !colleague}
	p.Zone = user.TZ
	p.Name = cmp.Or(user.Profile.DisplayName, user.RealName, user.Name)
	p.Language, _, _ = strings.Cut(user.Locale, "-")
	d.remember(ctx, key, p, personLife)
	return p, nil
}

func channelKey(id string) string { return "slack/channel/" + id }

func (d *directory) channel(ctx context.Context, id string) (c channel, err error) {
	if d.recall(ctx, channelKey(id), &c) {
		return c, nil
	}
	return d.freshChannel(ctx, id)
}

// freshChannel asks Slack. It remembers only a channel that the bot is in, so that an invitation counts at once.
func (d *directory) freshChannel(ctx context.Context, id string) (c channel, err error) {
	info, err := d.slack.GetConversationInfoContext(ctx, &slack.GetConversationInfoInput{ChannelID: id})
	if hidden(err) {
		return c, nil
	} else if err != nil {
		return c, err
	}
	c = channel{
		Name: info.Name, Public: !info.IsPrivate && !info.IsIM && !info.IsMpIM, Archived: info.IsArchived,
		External: info.IsExtShared || info.IsPendingExtShared, Joined: info.IsMember || info.IsIM,
	}
	if c.Joined {
		d.remember(ctx, channelKey(id), c, channelLife)
	}
	return c, nil
}

// hidden reports that the bot may not look at a conversation. A group DM would take a scope that it lacks.
func hidden(err error) bool {
	return slices.Contains([]string{"channel_not_found", "not_in_channel", "missing_scope", "access_denied"}, api.Refusal(err))
}

// join enters a public channel, and reports whether the bot is now in it.
func (d *directory) join(ctx context.Context, id string, c channel) (bool, error) {
	if c.Joined || !c.Public || c.Archived {
		return c.Joined && !c.Archived, nil
	}
	_, _, _, err := d.slack.JoinConversationContext(ctx, id)
	return err == nil, api.UnlessRefused(err)
}

// member reports whether a person is in a channel. It remembers only a yes, so that joining a channel counts at once.
func (d *directory) member(ctx context.Context, channel, user string) (in bool, err error) {
	key := "slack/member/" + channel + "/" + user
	if d.recall(ctx, key, &in) {
		return in, nil
	}
	members, err := d.members(ctx, channel)
	in = slices.Contains(members, user)
	if in {
		d.remember(ctx, key, in, channelLife)
	}
	return in, err
}

func (d *directory) members(ctx context.Context, channel string) ([]string, error) {
	members, err := api.AllPages(func(cursor string) ([]string, string, error) {
		return d.slack.GetUsersInConversationContext(ctx, &slack.GetUsersInConversationParameters{
			ChannelID: channel, Cursor: cursor, Limit: 1000})
	})
	if hidden(err) {
		return nil, nil
	}
	return members, err
}

// channelsOf returns the channels that a person is in, or with no user the bot.
func channelsOf(ctx context.Context, client *api.Client, user string) ([]slack.Channel, error) {
	return api.AllPages(func(cursor string) ([]slack.Channel, string, error) {
		return client.GetConversationsForUserContext(ctx, &slack.GetConversationsForUserParameters{
			UserID: user, Cursor: cursor, Limit: 999, Types: []string{"public_channel", "private_channel"}})
	})
}

// linkedLife is longer than most threads go on.
const linkedLife = 30 * 24 * time.Hour

var channelLink = regexp.MustCompile(`<#(\w+)\|?([^<>]*)>`)

// noteLinks remembers the channels that Slack made links of in a message, since in its plain text they look like any hashtag.
func (d *directory) noteLinks(ctx context.Context, here, wire string) {
	const most = 10
	for _, link := range channelLink.FindAllStringSubmatch(wire, most) {
		d.remember(ctx, linkedKey(here, "#"+cmp.Or(link[2], link[1])), true, linkedLife)
	}
}

// wasLinked reports whether somebody in a conversation has used a #name as a channel's.
func (d *directory) wasLinked(ctx context.Context, here, name string) bool {
	return d.recall(ctx, linkedKey(here, name), new(bool))
}

func linkedKey(here, name string) string { return "slack/linked/" + here + "/" + strings.ToLower(name) }

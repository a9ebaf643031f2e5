package bot

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack"
)

// How long Slack's answers are trusted. Every replica shares them, since it shares Slack's limits.
const (
	personLife  = 5 * time.Minute
	channelLife = time.Minute
)

// A person is who somebody is to the workspace.
type person struct {
	ID       string `json:"id"`
	Guest    bool   `json:"guest,omitempty"`
	Outsider bool   `json:"outsider,omitempty"`
	Language string `json:"language,omitempty"`
}

func (p person) fullMember() bool { return !p.Guest && !p.Outsider }

// A channel is a conversation as the bot sees it. The zero one is out of its sight, and counts as private.
type channel struct {
	Name     string `json:"name,omitempty"`
	Public   bool   `json:"public,omitempty"`
	External bool   `json:"external,omitempty"`
	Joined   bool   `json:"joined,omitempty"`
	Archived bool   `json:"archived,omitempty"`
}

// recall and remember keep short-lived values. A store that is down only costs a lookup.
func (b *Bot) recall(ctx context.Context, key string, value any) bool {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	data, err := b.store.Cached(ctx, key)
	return err == nil && json.Unmarshal(data, value) == nil
}

func (b *Bot) remember(ctx context.Context, key string, value any, life time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	if data, err := json.Marshal(value); err == nil {
		_ = b.store.Cache(ctx, key, data, life)
	}
}

func (b *Bot) person(ctx context.Context, id string) (p person, err error) {
	key := "slack/person/" + id
	if b.recall(ctx, key, &p) {
		return p, nil
	}
	var user *slack.User
	err = b.api.call(ctx, "users.info", func() (err error) {
		user, err = b.api.GetUserInfoContext(ctx, id)
		return err
	})
	if code := refusal(err); code == "user_not_found" || code == "user_not_visible" {
		return person{ID: id, Outsider: true}, nil
	} else if err != nil {
		return p, err
	}
	colleague := user.TeamID == b.self.TeamID || b.self.EnterpriseID != "" && user.Enterprise.EnterpriseID == b.self.EnterpriseID
	p = person{ID: id, Guest: user.IsRestricted || user.IsUltraRestricted, Outsider: user.IsStranger || !colleague}
	p.Language, _, _ = strings.Cut(user.Locale, "-")
	b.remember(ctx, key, p, personLife)
	return p, nil
}

func channelKey(id string) string { return "slack/channel/" + id }

func (b *Bot) channel(ctx context.Context, id string) (c channel, err error) {
	if b.recall(ctx, channelKey(id), &c) {
		return c, nil
	}
	return b.channelNow(ctx, id)
}

// channelNow remembers only a channel that the bot is in, so that an invitation counts at once.
func (b *Bot) channelNow(ctx context.Context, id string) (c channel, err error) {
	var info *slack.Channel
	err = b.api.call(ctx, "conversations.info", func() (err error) {
		info, err = b.api.GetConversationInfoContext(ctx, &slack.GetConversationInfoInput{ChannelID: id})
		return err
	})
	if unseen(err) {
		return c, nil
	} else if err != nil {
		return c, err
	}
	c = channel{
		Name: info.Name, Public: !info.IsPrivate && !info.IsIM && !info.IsMpIM, Archived: info.IsArchived,
		External: info.IsExtShared || info.IsPendingExtShared, Joined: info.IsMember || info.IsIM,
	}
	if c.Joined {
		b.remember(ctx, channelKey(id), c, channelLife)
	}
	return c, nil
}

// unseen reports that the bot may not look at a conversation. A group DM would take a scope that it lacks.
func unseen(err error) bool {
	return slices.Contains([]string{"channel_not_found", "not_in_channel", "missing_scope", "access_denied"}, refusal(err))
}

// join enters a public channel, and reports whether the bot is now in it.
func (b *Bot) join(ctx context.Context, id string, c channel) (bool, error) {
	if c.Joined || !c.Public || c.Archived {
		return c.Joined && !c.Archived, nil
	}
	err := b.api.call(ctx, "conversations.join", func() error {
		_, _, _, err := b.api.JoinConversationContext(ctx, id)
		return err
	})
	if refusal(err) != "" {
		return false, nil
	}
	return err == nil, err
}

// member remembers only a yes, so that joining a channel counts at once.
func (b *Bot) member(ctx context.Context, channel, user string) (in bool, err error) {
	key := "slack/member/" + channel + "/" + user
	if b.recall(ctx, key, &in) {
		return in, nil
	}
	members, err := b.members(ctx, channel)
	if in = slices.Contains(members, user); in {
		b.remember(ctx, key, in, channelLife)
	}
	return in, err
}

func (b *Bot) members(ctx context.Context, channel string) ([]string, error) {
	members, err := allPages(ctx, b.api, "conversations.members", func(cursor string) ([]string, string, error) {
		return b.api.GetUsersInConversationContext(ctx, &slack.GetUsersInConversationParameters{ChannelID: channel, Cursor: cursor, Limit: 1000})
	})
	if unseen(err) {
		return nil, nil
	}
	return members, err
}

// channelsOf returns the set of channels that a person is in.
func (b *Bot) channelsOf(ctx context.Context, user string) (map[string]bool, error) {
	channels, err := allPages(ctx, b.api, "users.conversations", func(cursor string) ([]slack.Channel, string, error) {
		return b.api.GetConversationsForUserContext(ctx, &slack.GetConversationsForUserParameters{
			UserID: user, Cursor: cursor, Limit: 999, Types: []string{"public_channel", "private_channel"}})
	})
	in := make(map[string]bool, len(channels))
	for _, c := range channels {
		in[c.ID] = true
	}
	return in, err
}

func allPages[T any](ctx context.Context, a *api, method string, page func(cursor string) ([]T, string, error)) (all []T, err error) {
	for cursor, more := "", true; more && err == nil; more = cursor != "" {
		err = a.call(ctx, method, func() error {
			items, next, err := page(cursor)
			if err == nil {
				all, cursor = append(all, items...), next
			}
			return err
		})
	}
	return all, err
}

package bot

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"dossier/bot/view"
	"dossier/research"
)

// How many of a person's own runs, and how many of their channels', are listed.
const (
	listLength = 8
	homeLength = 20
)

func (b *Bot) publishHome(ctx context.Context, user, query string) {
	who, err := b.person(ctx, user)
	var library view.Library
	if err == nil {
		library, err = b.library(ctx, who, query, homeLength)
	}
	if err == nil {
		err = b.api.call(ctx, "views.publish", func() error {
			_, err := b.api.PublishViewContext(ctx, slack.PublishViewContextRequest{UserID: user, View: view.Home(library)})
			return err
		})
	}
	if err != nil && ctx.Err() == nil {
		b.log.Warn("cannot publish a Home tab", "error", err)
	}
}

// library lists what a person may see: their own runs, their channels', and public ones shared into those.
func (b *Bot) library(ctx context.Context, who person, query string, length int) (library view.Library, err error) {
	library = view.Library{Language: who.Language, Command: b.config.Command, Query: strings.TrimSpace(query)}
	if who.Outsider {
		return library, notAMember
	}
	channels, err := b.channelsOf(ctx, who.ID)
	if err != nil {
		return library, err
	}
	in := func(channel string) bool { return channels[channel] }
	entries, err := b.engine.Find(ctx, query, func(e research.Entry) bool {
		own := e.Requester == who.ID
		switch {
		case e.Place.Channel == "" || e.Status == research.Cancelled || !own && e.Kind != research.KindResearch:
			return false
		case isDM(e.Place.Channel):
			return own
		}
		return in(e.Place.Channel) || who.fullMember() && !e.Private && (own || slices.ContainsFunc(e.SharedTo, in))
	}, 0)
	if err != nil {
		return library, err
	}
	for _, entry := range entries {
		list := &library.Others
		if entry.Requester == who.ID {
			list = &library.Own
		}
		if len(*list) == length {
			continue
		}
		if !in(entry.Place.Channel) && !isDM(entry.Place.Channel) { // it may have been made private since
			if c, err := b.channel(ctx, entry.Place.Channel); err != nil {
				return library, err
			} else if !c.Public {
				continue
			}
		}
		listed, err := b.listed(ctx, entry)
		if err != nil {
			return library, err
		}
		*list = append(*list, listed)
	}
	library.Tokens, library.USD, err = b.engine.SpentThisMonth(ctx, who.ID)
	return library, err
}

func (b *Bot) listed(ctx context.Context, entry research.Entry) (view.Listed, error) {
	listed := view.Listed{Title: cmp.Or(entry.Title, entry.Topic), Answer: entry.Answer, Status: entry.Status, Date: entry.Updated}
	if !isDM(entry.Place.Channel) {
		listed.Channel = entry.Place.Channel
	}
	book, err := b.ledgerOf(ctx, entry.ID)
	listed.Link = b.permalink(entry.Place.Channel, cmp.Or(entry.Place.Thread, book.root()))
	return listed, err
}

// permalink has the form that chat.getPermalink gives, and saves a call for each line of a list.
func (b *Bot) permalink(channel, ts string) string {
	if ts == "" {
		return ""
	}
	return strings.TrimSuffix(b.self.URL, "/") + "/archives/" + channel + "/p" + strings.Replace(ts, ".", "", 1)
}

// similar returns an earlier report on a run's topic that everyone in its
// channel may see. It is only a hint, so in doubt or in haste there is none.
func (b *Bot) similar(ctx context.Context, run research.Run) *view.Listed {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	here := run.Request.Place.Channel
	entry, found, err := b.engine.Similar(ctx, run.Request.Topic, func(e research.Entry) bool { return e.Place.Channel == here })
	if err == nil && !found {
		entry, found, err = b.engine.Similar(ctx, run.Request.Topic, func(e research.Entry) bool { return e.Place.Channel != "" && !e.Private })
		found = found && b.openToAll(ctx, entry.Place.Channel, here)
	}
	if err != nil || !found {
		return nil
	}
	listed, err := b.listed(ctx, entry)
	if err != nil {
		return nil
	}
	return &listed
}

// openToAll reports whether everyone in the audience's channel can read the source channel: guests cannot, unless they are in it.
func (b *Bot) openToAll(ctx context.Context, source, audience string) bool {
	const mostLookups = 40 // of the 100 a minute
	if c, err := b.channel(ctx, source); err != nil || !c.Public {
		return false
	}
	if isDM(audience) {
		return true
	}
	insiders, err := b.members(ctx, source)
	if err != nil {
		return false
	}
	slices.Sort(insiders)
	others, err := b.members(ctx, audience)
	others = slices.DeleteFunc(others, func(id string) bool { _, in := slices.BinarySearch(insiders, id); return in })
	return err == nil && len(others) <= mostLookups && !slices.ContainsFunc(others, func(id string) bool {
		who, err := b.person(ctx, id)
		return err != nil || !who.fullMember()
	})
}

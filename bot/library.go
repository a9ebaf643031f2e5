package bot

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"dossier/bot/thread"
	"dossier/bot/view"
	"dossier/research"
	"dossier/research/engine"
)

// How many of a person's own runs, and how many of their channels', are listed.
const (
	listLength = 8
	homeLength = 20
)

// A library finds the earlier runs that somebody may see.
type library struct {
	engine    *engine.Engine
	directory *directory
	threads   *thread.Reconciler
	command   string
}

// list returns what a person may see: their own runs, their channels', and public ones shared into those.
func (l *library) list(ctx context.Context, who person, query string, length int) (found view.Library, err error) {
	found = view.Library{Language: who.Language, Command: l.command, Query: strings.TrimSpace(query)}
	if who.Outsider {
		return found, notAMember
	}
	channels, err := channelsOf(ctx, l.directory.slack, who.ID)
	if err != nil {
		return found, err
	}
	joined := map[string]bool{}
	for _, c := range channels {
		joined[c.ID] = true
	}
	in := func(channel string) bool { return joined[channel] }
	entries, err := l.engine.Find(ctx, query, func(e research.Entry) bool {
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
		return found, err
	}
	for _, entry := range entries {
		list := &found.Others
		if entry.Requester == who.ID {
			list = &found.Own
		}
		if len(*list) == length {
			continue
		}
		if !in(entry.Place.Channel) && !isDM(entry.Place.Channel) { // It may have been made private since.
			if c, err := l.directory.channel(ctx, entry.Place.Channel); err != nil {
				return found, err
			} else if !c.Public {
				continue
			}
		}
		listed, err := l.listed(ctx, entry)
		if err != nil {
			return found, err
		}
		*list = append(*list, listed)
	}
	found.Tokens, found.USD, err = l.engine.SpentThisMonth(ctx, who.ID)
	return found, err
}

func (l *library) listed(ctx context.Context, entry research.Entry) (view.Listed, error) {
	listed := view.Listed{Title: cmp.Or(entry.Title, entry.Topic), Answer: entry.Answer, Status: entry.Status, Date: entry.Updated}
	if !isDM(entry.Place.Channel) {
		listed.Channel = entry.Place.Channel
	}
	ledger, err := l.threads.LedgerOf(ctx, entry.ID)
	listed.Link = l.threads.Permalink(entry.Place.Channel, cmp.Or(entry.Place.Thread, ledger.Root()))
	return listed, err
}

// similar returns an earlier report on a run's topic that everyone in its
// channel may see. It is only a hint, so a failed or slow lookup gives nil.
func (l *library) similar(ctx context.Context, run research.Run) *view.Listed {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	here := run.Request.Place.Channel
	entry, found, err := l.engine.Similar(ctx, run.Request.Topic, func(e research.Entry) bool { return e.Place.Channel == here })
	if err == nil && !found {
		public := func(e research.Entry) bool { return e.Place.Channel != "" && !e.Private }
		entry, found, err = l.engine.Similar(ctx, run.Request.Topic, public)
		found = found && l.openToAll(ctx, entry.Place.Channel, here)
	}
	if err != nil || !found {
		return nil
	}
	listed, err := l.listed(ctx, entry)
	if err != nil {
		return nil
	}
	return &listed
}

// openToAll reports whether everyone in the audience's channel can read the source channel: guests cannot, unless they are in it.
func (l *library) openToAll(ctx context.Context, source, audience string) bool {
	const mostLookups = 40 // Slack allows 100 a minute.
	if c, err := l.directory.channel(ctx, source); err != nil || !c.Public {
		return false
	}
	if isDM(audience) {
		return true
	}
	insiders, err := l.directory.members(ctx, source)
	if err != nil {
		return false
	}
	others, err := l.directory.members(ctx, audience)
	slices.Sort(insiders)
	others = slices.DeleteFunc(others, func(id string) bool {
		_, inside := slices.BinarySearch(insiders, id)
		return inside
	})
	return err == nil && len(others) <= mostLookups && !slices.ContainsFunc(others, func(id string) bool {
		who, err := l.directory.person(ctx, id)
		return err != nil || !who.fullMember()
	})
}

package bot

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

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
func (l *library) list(ctx context.Context, who person, query string, length, page int) (found view.Library, err error) {
	found = view.Library{Language: who.Language, Command: l.command, Query: strings.TrimSpace(query), Page: page}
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
		case e.Place.Channel == "" || e.Status == research.Cancelled || e.Aside || e.Kind == research.KindNote:
			return false
		case !own && e.Kind != research.KindResearch:
			return false
		case isDM(e.Place.Channel):
			return own
		}
		return in(e.Place.Channel) || who.fullMember() && !e.Private && (own || slices.ContainsFunc(e.SharedTo, in))
	}, 0)
	if err != nil {
		return found, err
	}
	reports, questions := lo.FilterReject(entries, func(e research.Entry, _ int) bool { return e.Kind == research.KindResearch })
	passed := map[*[]view.Listed]int{}
	for _, entry := range append(reports, questions...) {
		list := &found.Others
		if entry.Requester == who.ID {
			list = &found.Own
		}
		passed[list]++
		if passed[list] <= page*length {
			continue
		}
		if len(*list) == length {
			found.More = true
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
		if err == nil && !in(entry.Place.Channel) && slices.ContainsFunc(entry.SharedTo, in) {
			listed, err = l.asCard(ctx, entry, listed, in)
		}
		if err != nil {
			return found, err
		}
		*list = append(*list, listed)
	}
	if found.Notes, err = l.notes(ctx, who, in); err != nil {
		return found, err
	}
	found.Tokens, found.USD, err = l.engine.SpentThisMonth(ctx, who.ID)
	return found, err
}

func (l *library) listed(ctx context.Context, entry research.Entry) (view.Listed, error) {
	listed := view.Listed{Title: cmp.Or(entry.Title, entry.Topic), Answer: entry.Answer, Status: entry.Status, Date: entry.Updated}
	if !isDM(entry.Place.Channel) {
		listed.Channel = entry.Place.Channel
	}
	var err error
	listed.Link, err = l.link(ctx, entry.ID, entry.Place)
	return listed, err
}

// link returns the address of a run's thread.
func (l *library) link(ctx context.Context, run string, place research.Place) (string, error) {
	ledger, err := l.threads.LedgerOf(ctx, run)
	return l.threads.Permalink(place.Channel, cmp.Or(place.Thread, ledger.Root())), err
}

// asCard points a listed report at its newest card in one of the reader's channels, since its own thread is not in one.
func (l *library) asCard(ctx context.Context, entry research.Entry, listed view.Listed, in func(channel string) bool) (view.Listed, error) {
	run, err := l.engine.Run(ctx, entry.ID)
	if err != nil {
		return listed, err
	}
	ledger, err := l.threads.LedgerOf(ctx, entry.ID)
	for _, share := range run.Shares {
		if in(share.Channel) {
			listed.Channel = share.Channel
			listed.Link = l.threads.Permalink(share.Channel, ledger.Timestamp(view.CardKey(share.ID)))
			listed.Title = share.Report.Title
			listed.Answer = lo.FirstOrEmpty(share.Report.Summary.Claims()).Text
		}
	}
	return listed, err
}

// notes returns those of a person's channels and of their direct messages.
func (l *library) notes(ctx context.Context, who person, in func(channel string) bool) ([]research.Entry, error) {
	notes, err := l.engine.Notes(ctx, func(channel string) bool { return in(channel) || isDM(channel) })
	return lo.Filter(notes, func(e research.Entry, _ int) bool { return in(e.Place.Channel) || e.Requester == who.ID }), err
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

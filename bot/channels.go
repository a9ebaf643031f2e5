package bot

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/samber/lo"
	"github.com/slack-go/slack"

	"dossier/bot/api"
	"dossier/bot/history"
	"dossier/research"
	"dossier/research/engine"
)

const (
	// mostChannels is how many named channels one request reads. They share one minute's rate limits.
	mostChannels = 4
	// historyBytes is the memory for all the channels that are being read. A quarter of it holds 20,000 usual messages.
	historyBytes = 128 << 20
)

// channels finds the channels that people name in their requests, and opens those that everybody in the conversation may read.
type channels struct {
	access    *access
	library   *library
	engine    *engine.Engine
	workspace history.Workspace
	open      sync.Map // of *history.Channel
}

func newChannels(b *Bot) *channels {
	words := func(m api.Message) string {
		// The bot's own posts may quote other sources, and what was said to it is no evidence.
		if !b.self.fromPerson(m) || b.self.addressed(m) {
			return ""
		}
		return b.self.plain(m.Text)
	}
	nameOf := func(ctx context.Context, user string) string {
		who, _ := b.directory.person(ctx, user) // Without a name, the link still shows the author.
		return cmp.Or(who.Name, user)
	}
	workspace := history.Workspace{
		Slack: b.slack, Memory: history.NewMemory(historyBytes), Words: words, NameOf: nameOf, Permalink: b.threads.Permalink,
	}
	return &channels{access: b.access, library: b.library, engine: b.engine, workspace: workspace}
}

// typed returns what people addressed to a run and to the questions that it follows, newest first.
func (c *channels) typed(ctx context.Context, run research.Run) (texts []string) {
	for _, id := range run.Request.Follows {
		earlier, _ := c.engine.Run(ctx, id) // One that has been deleted names nothing.
		texts = append(texts, earlier.Request.Topic)
	}
	texts = append(texts, run.Request.Topic)
	for _, f := range run.Feedback {
		texts = append(texts, f.Text)
	}
	for i, e := range run.Exchanges {
		if run.PendingExchange() < 0 || i <= run.PendingExchange() {
			texts = append(texts, e.Text)
		}
	}
	slices.Reverse(texts)
	return texts
}

// readable returns the named channels that may be read in a place, and a gap for each of the others.
// A private channel has one only if somebody linked to it, so that guessing at names gives none away.
func (c *channels) readable(ctx context.Context, texts []string, here, person string) (
	found []slack.Channel, gaps []research.Gap, err error,
) {
	mentions := history.Mentions(strings.Join(texts, "\n"))
	if len(mentions) == 0 {
		return nil, nil, nil
	}
	joined, err := channelsOf(ctx, c.workspace.Slack, "")
	if err != nil {
		return nil, nil, err
	}
	slices.SortFunc(joined, func(a, b slack.Channel) int { return len(b.Name) - len(a.Name) }) // One name may begin another.
	for _, mention := range lo.Uniq(mentions) {
		named, known := lo.Find(joined, func(c slack.Channel) bool { return mention.Names(c.Name) || mention.Names(c.ID) })
		readable := known && c.everybodyMayRead(ctx, named.ID, here, person)
		isPublic := known && !named.IsPrivate
		switch {
		case known && slices.ContainsFunc(found, func(other slack.Channel) bool { return other.ID == named.ID }):
		case !readable && !isPublic && !c.access.wasLinked(ctx, here, mention.String()): // It may be a mere hashtag.
		case len(found) == mostChannels:
			gaps = append(gaps, research.Gap{Kind: research.GapUnreadable, Subject: mention.String(), Detail: "too many channels are named"})
		case readable:
			found = append(found, named)
		default:
			gaps = append(gaps, research.Gap{Kind: research.GapChannel, Subject: mention.String()})
		}
	}
	return found, gaps, nil
}

// everybodyMayRead reports whether all who can see one conversation can read another. A failed lookup counts as no.
func (c *channels) everybodyMayRead(ctx context.Context, source, here, person string) bool {
	named, err := c.access.channel(ctx, source)
	if err != nil || c.access.usable(source, named) != nil {
		return false
	}
	if source == here {
		return true
	}
	if isDM(here) {
		who, err := c.access.person(ctx, person)
		member, _ := c.access.member(ctx, source, person)
		return err == nil && (member || named.Public && who.fullMember())
	}
	place, err := c.access.channel(ctx, here)
	return err == nil && !place.External && c.library.openToAll(ctx, source, here)
}

// clear adds the channels that a run names to its clearance.
func (c *channels) clear(ctx context.Context, run research.Run, clearance *research.Clearance) error {
	texts := c.typed(ctx, run)
	found, gaps, err := c.readable(ctx, texts, run.Request.Place.Channel, run.Request.Requester)
	clearance.Gaps = gaps
	for _, named := range found {
		source := &history.Channel{
			Workspace: c.workspace, ID: named.ID, Name: "#" + named.Name, Period: periodOf(run, texts),
			Request: strings.Join(texts, "\n"), Among: len(found),
			Language: cmp.Or(run.Language, run.Request.Language, languageOf(run.Request.Topic)),
		}
		key := fmt.Sprint(run.ID, named.ID, len(texts), run.Failures)
		kept, known := c.open.LoadOrStore(key, source)
		if !known {
			time.AfterFunc(history.Life, func() { c.open.Delete(key) })
		}
		clearance.Channels = append(clearance.Channels, research.Channel{Name: source.Name, Source: kept.(*history.Channel)})
	}
	return err
}

// periodOf returns the period that was named last. A flag counts before the topic's own words.
func periodOf(run research.Run, texts []string) history.Period {
	for _, text := range texts {
		period := history.PeriodIn(text, time.Now())
		if text == run.Request.Topic && run.Request.Since != "" {
			break
		}
		if !period.From.IsZero() {
			return period
		}
	}
	return history.Since(run.Request.Since)
}

// allOpenTo reports whether each channel that a run may have read can be read in another place.
func (c *channels) allOpenTo(ctx context.Context, run research.Run, destination, sharer string) (bool, error) {
	texts := c.typed(ctx, run)
	read, _, err := c.readable(ctx, texts, run.Request.Place.Channel, run.Request.Requester)
	if err != nil {
		return false, err
	}
	open, _, err := c.readable(ctx, texts, destination, sharer)
	nameOf := func(c slack.Channel, _ int) string { return "#" + c.Name }
	cited := lo.Filter(providersOf(run), func(name string, _ int) bool { return strings.HasPrefix(name, "#") })
	return lo.Every(lo.Map(open, nameOf), slices.Concat(lo.Map(read, nameOf), cited)), err
}

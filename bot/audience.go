package bot

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/samber/lo"
	"github.com/slack-go/slack"

	"dossier/research"
	"dossier/research/evidence"
)

var outsideAudience = denial{
	En: "This report drew on a source that may not be used in that channel, so I did not share it. Choose one in the source's audience.",
	Ja: "このレポートは共有先のチャンネルでは利用できない情報源に基づくため、共有していません。その情報源を利用できるチャンネルを選んでください。"}

// A gatekeeper says which private sources may be read where. It implements research.Gatekeeper.
type gatekeeper struct {
	directory *directory
	// restricted holds the audiences of the sources that are not for everyone.
	restricted map[string]research.Audience
	channels   *channels // nil if no channel's history is read
}

func newGatekeeper(b *Bot) *gatekeeper {
	forEveryone := func(_ string, a research.Audience) bool { return a.IsEveryone() }
	g := &gatekeeper{directory: b.directory, restricted: lo.OmitBy(b.config.Audiences, forEveryone)}
	if b.config.ReadChannels {
		g.channels = newChannels(b)
	}
	return g
}

// Clear implements research.Gatekeeper.
func (g *gatekeeper) Clear(ctx context.Context, run research.Run) (clearance research.Clearance, err error) {
	clearance.Sources, err = g.sourcesFor(ctx, run.Request.Place.Channel, run.Request.Requester)
	if err == nil && g.channels != nil {
		err = g.channels.clear(ctx, run, &clearance)
	}
	if err != nil {
		return research.Clearance{}, errors.Join(&research.Problem{Cause: research.CauseUnreachable, Subject: "Slack"}, err)
	}
	return clearance, nil
}

// sourcesFor names the restricted sources whose audience has a channel.
// A direct message has one reader, so it counts as every channel that this person is in.
func (g *gatekeeper) sourcesFor(ctx context.Context, here, person string) (names []string, err error) {
	if len(g.restricted) == 0 {
		return nil, nil
	}
	within := map[string]string{} // names by ID
	if isDM(here) {
		joined, err := channelsOf(ctx, g.directory.slack, person)
		if err != nil {
			return nil, err
		}
		within = lo.SliceToMap(joined, func(c slack.Channel) (string, string) { return c.ID, c.Name })
	} else {
		c, err := g.directory.channel(ctx, here)
		if err != nil || c.External { // It may have been opened to outsiders since the run began.
			return nil, err
		}
		within[here] = c.Name
	}
	for _, name := range slices.Sorted(maps.Keys(g.restricted)) {
		if len(lo.PickBy(within, g.restricted[name].Has)) > 0 {
			names = append(names, name)
		}
	}
	return names, nil
}

// mayShareInto refuses a channel that is outside the audience of a source that the run may have read.
// A source counts even if it is not cited, since the title and the headings may come from it.
func (g *gatekeeper) mayShareInto(ctx context.Context, run research.Run, destination, sharer string) error {
	if !run.ReadPrivate {
		return nil
	}
	cleared, err := g.sourcesFor(ctx, destination, sharer)
	if err != nil {
		return err
	}
	for _, name := range providersOf(run) {
		if lo.HasKey(g.restricted, name) && !slices.Contains(cleared, name) {
			return outsideAudience
		}
	}
	if g.channels == nil {
		return nil
	}
	open, err := g.channels.allOpenTo(ctx, run, destination, sharer)
	if err == nil && !open {
		return outsideAudience
	}
	return err
}

// providersOf names the sources that a run began with, and those that its report has cited since.
func providersOf(run research.Run) []string {
	return slices.Concat(run.Searched, lo.Map(run.Report.Sources, func(s evidence.Source, _ int) string { return s.Provider }))
}

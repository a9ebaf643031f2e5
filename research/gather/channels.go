package gather

import (
	"context"

	"dossier/research"
	"dossier/research/stage"
)

// searchChannel is one stored search of a channel that people named. No query leaves the process, so none counts as a search.
func (s *Sources) searchChannel(ctx context.Context, channel research.Channel, q research.Query) (research.Results, error) {
	s.assignment.Journal.MarkPrivate()
	inputs := []any{channel.Name, q.Text, q.Focus, q.Limit, q.Whole}
	return stage.Step(ctx, s.assignment.Journal, "channel", inputs, func(ctx context.Context) (research.Results, error) {
		return channel.Search(ctx, q)
	})
}

// holderOf returns who can read a source again: its channel, or else the library.
func (s *Sources) holderOf(provider string) research.Source {
	for _, channel := range s.scope.channels {
		if channel.Name == provider {
			return channel
		}
	}
	return s.library
}

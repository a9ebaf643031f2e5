package bot

import (
	"context"
	"errors"
	"time"

	"github.com/slack-go/slack"

	"dossier/bot/api"
	"dossier/bot/view"
	"dossier/research"
	"dossier/research/wait"
)

// home is the app's Home tab.
type home struct {
	slack    *api.Client
	library  *library
	watches  *watches
	notifier *notifier
}

func (h *home) publish(ctx context.Context, user, query string) {
	who, err := h.library.directory.person(ctx, user)
	var found view.Library
	if err == nil {
		found, err = h.library.list(ctx, who, query, homeLength, 0)
	}
	if err == nil {
		found.Watches, err = h.watches.of(ctx, user)
	}
	if err == nil {
		_, err = h.slack.PublishViewContext(ctx, slack.PublishViewContextRequest{UserID: user, View: view.Home(found)})
	}
	// The tab is published each time that it is opened, so one notice in a while is enough.
	if err != nil && !errors.As(err, new(denial)) && h.notifier.firstAnswer(ctx, "home/"+user) {
		h.notifier.explain(ctx, recipient{User: user}, err, who.Language)
	}
}

// awaitDeletion waits a moment for a run's owner to delete it, so that a list made next does not have it.
func (h *home) awaitDeletion(ctx context.Context, id string) {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	for wait.For(ctx, 100*time.Millisecond) {
		run, err := h.library.engine.Run(ctx, id)
		if err != nil || run.Status == research.Deleted {
			return
		}
	}
}

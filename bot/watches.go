package bot

import (
	"cmp"
	"context"
	"errors"
	"time"

	"dossier/bot/blocks"
	"dossier/bot/view"
	"dossier/research"
	"dossier/research/engine"
	"dossier/research/wait"
)

// homeWatches is how many watches fit beside the rest in the 100 blocks of a Home tab.
const homeWatches = 20

// watchActions has the buttons that act on a watch.
var watchActions = map[string]research.WatchAction{
	view.Watch:       research.WatchStart,
	view.PauseWatch:  research.WatchPause,
	view.ResumeWatch: research.WatchResume,
	view.EndWatch:    research.WatchEnd,
}

// watches is Slack's part in them: who and where is still allowed, and the buttons.
type watches struct {
	engine   *engine.Engine
	access   *access
	notifier *notifier
	library  *library
}

// vet has a watch that is due pause instead, if its channel or its owner is gone or no longer allowed.
func (w *watches) vet(ctx context.Context, run research.Run, due *research.Event) error {
	if engine.Refuse(run, *due) != engine.Allowed {
		return nil
	}
	id := run.Request.Place.Channel
	c, err := w.access.freshChannel(ctx, id)
	if err != nil {
		return err
	}
	if w.access.usable(id, c) != nil || c.Archived || !c.Joined {
		due.Pause = research.PausedNoPlace
		if w.notifier.firstAnswer(ctx, run.ID+"/"+due.ID) {
			notice := say(run.Language, view.WatchHasNoPlace, blocks.Text(blocks.Clip(run.Title(), 100)), blocks.Channel(id))
			w.notifier.send(ctx, recipient{User: run.Watch.Owner, away: true}, notice)
		}
		return nil
	}
	err = w.access.maySteer(ctx, run.Watch.Owner, run)
	if errors.As(err, new(denial)) {
		due.Pause = research.PausedNoOwner
		return nil
	}
	return err
}

// haltsOwnWatch reports whether an event is an owner's pause or end. Those only end spending, and so are always allowed.
func haltsOwnWatch(run research.Run, event research.Event) bool {
	halts := event.Watch == research.WatchPause || event.Watch == research.WatchEnd
	return event.Kind == research.EventWatch && halts && run.Watch != nil && run.Watch.Owner == event.By
}

// await waits a moment for a run's owner to follow an order, so that a list made next shows it.
func (w *watches) await(ctx context.Context, id string, action research.WatchAction) {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	for wait.For(ctx, 100*time.Millisecond) {
		run, err := w.engine.Run(ctx, id)
		if err != nil || run.Watch == nil {
			return
		}
		paused := run.Watch.Paused != ""
		if action == research.WatchPause && paused || action == research.WatchResume && !paused {
			return
		}
	}
}

// of lists a person's watches, newest report first.
func (w *watches) of(ctx context.Context, user string) (watched []view.Watched, err error) {
	entries, err := w.engine.Find(ctx, "", func(e research.Entry) bool { return e.Watch != nil && e.Watch.Owner == user }, homeWatches)
	for _, entry := range entries {
		listed, listErr := w.library.listed(ctx, entry)
		err = cmp.Or(err, listErr)
		watched = append(watched, view.Watched{Listed: listed, Run: entry.ID, Watch: *entry.Watch})
	}
	return watched, err
}

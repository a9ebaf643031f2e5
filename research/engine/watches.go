package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"dossier/research"
	"dossier/research/journal"
	"dossier/research/wait"
	"dossier/research/watch"
)

// watchPoll is how late a watch may fire.
const watchPoll = 20 * time.Second

// FireWatches sends EventDue to each run whose watch is due.
//
// Every replica does so, and none needs to know of the others. The run's one owner applies the event only if the
// watch is still due, and moves its time on in the same write that adds the refresh. So each time fires exactly once.
func (e *Engine) FireWatches(ctx context.Context) error {
	all, err := e.catalogue.current(ctx, e.config.Store)
	now := e.config.Now()
	for _, l := range all {
		if !watch.IsDue(l.Watch, now) {
			continue
		}
		// Equal IDs keep the inbox short. The hour lets a watch be tried again if its event had to be skipped.
		id := fmt.Sprint("due/", l.Watch.Next.Unix(), "/", now.Truncate(time.Hour).Unix())
		sendErr := e.Send(ctx, l.ID, research.Event{ID: id, Kind: research.EventDue})
		if !errors.Is(sendErr, research.ErrNotFound) {
			err = errors.Join(err, sendErr)
		}
	}
	return err
}

func (e *Engine) keepFiringWatches(ctx context.Context) {
	for awake := true; awake; awake = wait.For(ctx, watchPoll) {
		if err := e.FireWatches(ctx); err != nil && ctx.Err() == nil {
			e.config.Log.Warn("cannot fire the watches that are due", "error", err)
		}
	}
}

// timed gives an event about a watch the time at which it is applied. It may have waited out an outage in the inbox.
func (e *Engine) timed(event research.Event) research.Event {
	if event.Kind == research.EventDue || event.Kind == research.EventWatch {
		event.At = e.config.Now()
	}
	return event
}

func refuseDue(run research.Run, e research.Event) Refusal {
	return when(!watch.IsDue(run.Watch, e.At), NotDue)
}

// fire starts a watch's refresh, or pauses the watch if the frontend found that it must.
func fire(r *journal.Record, e research.Event, _ research.Usage) {
	if e.Pause != "" {
		r.Watch = watch.Pause(*r.Watch, e.Pause)
		r.Exchanges = append(r.Exchanges, research.Exchange{ID: e.ID, By: r.Watch.Owner, At: e.At, Scheduled: true, Reply: watchReply(r)})
		return
	}
	r.Watch = watch.Fired(*r.Watch, e.At)
	for _, x := range r.Exchanges {
		if x.Scheduled && !x.Settled() { // An outage has kept the last one from finishing.
			return
		}
	}
	r.Exchanges = append(r.Exchanges, research.Exchange{ID: e.ID, By: r.Watch.Owner, At: e.At, Refresh: true, Scheduled: true})
}

func watchReply(r *journal.Record) *research.Reply {
	return &research.Reply{Intent: research.IntentWatch, Watch: r.Watch}
}

func refuseOrder(run research.Run, e research.Event) Refusal {
	obstacle := watch.Obstacle(run.Watch, research.WatchOrder{Action: e.Watch}, e.By)
	return cmp.Or(
		refuseWithoutReport(run, e),
		when(obstacle == research.NoWatch, NoWatch),
		when(obstacle == research.NotTheWatcher, NotTheWatcher))
}

// followButton follows an order that came without words. Only a start is answered: the others show on the run's first message.
func followButton(r *journal.Record, e research.Event, _ research.Usage) {
	exchange := research.Exchange{ID: e.ID, By: e.By, At: e.At, Zone: e.Zone}
	exchange.Reply = followOrder(r, research.WatchOrder{Action: e.Watch}, exchange, e.At)
	if e.Watch == research.WatchStart {
		r.Exchanges = append(r.Exchanges, exchange)
	}
}

func followOrder(r *journal.Record, order research.WatchOrder, from research.Exchange, now time.Time) *research.Reply {
	var obstacle research.Obstacle
	r.Watch, obstacle = watch.Follow(r.Watch, order, watch.Sender{ID: from.By, Zone: from.Zone}, now)
	reply := watchReply(r)
	reply.Obstacle = obstacle
	return reply
}

// settleWatch brings a run's watch into line with an exchange that has just been given its outcome.
func settleWatch(r *journal.Record, i int, now time.Time) {
	exchange := r.Exchanges[i]
	switch {
	case exchange.Reply != nil && exchange.Reply.Order != nil:
		r.Exchanges[i].Reply = followOrder(r, *exchange.Reply.Order, exchange, now)
	case exchange.Scheduled && r.Watch != nil:
		wasPaused := r.Watch.Paused != ""
		r.Watch = watch.Finished(*r.Watch, exchange.Problem, now)
		if r.Watch.Paused != "" && !wasPaused {
			reply := watchReply(r)
			reply.Problem = exchange.Problem
			notice := research.Exchange{ID: exchange.ID + "/paused", By: r.Watch.Owner, At: now, Scheduled: true, Reply: reply}
			r.Exchanges = append(r.Exchanges, notice)
		}
	}
}

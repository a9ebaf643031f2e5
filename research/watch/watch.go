// Package watch holds the rules of watches: when one is due, who may change it, and when it pauses.
// Its functions are pure. The engine applies them to a run's record, and so each takes effect once.
package watch

import (
	"cmp"
	"time"

	"dossier/research"
)

// MaxFailures is how many refreshes in a row may fail before a watch pauses.
const MaxFailures = 3

// A Sender is who gives an order. The operator has no ID.
type Sender struct{ ID, Zone string }

// Obstacle says why an order cannot be followed, if it cannot. current is nil if the report has no watch.
func Obstacle(current *research.Watch, order research.WatchOrder, by string) research.Obstacle {
	starts := order.Action == research.WatchStart || order.Action == research.WatchSet
	switch {
	case current == nil && (!starts || by == ""):
		return research.NoWatch
	case current == nil, order.Action == research.WatchStart, order.Action == research.WatchShow:
		return ""
	case by != "" && by != current.Owner && current.Paused != research.PausedNoOwner:
		return research.NotTheWatcher
	}
	return ""
}

// Follow returns a watch as an order leaves it, which is nil if it ends. With an obstacle the watch is unchanged.
// Whoever sets or resumes a watch that has lost its owner becomes its owner.
func Follow(current *research.Watch, order research.WatchOrder, by Sender, now time.Time) (*research.Watch, research.Obstacle) {
	obstacle := Obstacle(current, order, by.ID)
	if obstacle != "" {
		return current, obstacle
	}
	w := research.Watch{Schedule: Usual()}
	if current != nil {
		w = *current
	}
	switch order.Action {
	case research.WatchEnd:
		return nil, ""
	case research.WatchPause:
		return Pause(w, cmp.Or(w.Paused, research.PausedByHand)), ""
	case research.WatchSet:
		order.Schedule.Zone = cmp.Or(order.Schedule.Zone, w.Schedule.Zone)
		w.Schedule = order.Schedule
		w.Condition = order.Condition
	case research.WatchResume:
		if w.Paused == "" {
			return current, ""
		}
	default:
		if current != nil {
			return current, ""
		}
	}
	w.Schedule.Zone = cmp.Or(w.Schedule.Zone, by.Zone, "UTC")
	obstacle = Validate(w.Schedule)
	if obstacle != "" {
		return current, obstacle
	}
	w.Owner = cmp.Or(by.ID, w.Owner)
	w.Paused = ""
	w.Failures = 0
	w.Next = Next(w.Schedule, now)
	return &w, ""
}

// Pause returns the watch paused.
func Pause(w research.Watch, why research.Pause) *research.Watch {
	w.Paused = why
	w.Next = time.Time{}
	return &w
}

// IsDue reports whether a watch, which may be nil, should fire by now.
func IsDue(w *research.Watch, now time.Time) bool {
	return w != nil && !w.Next.IsZero() && !w.Next.After(now)
}

// Fired returns the watch with its next time in the future. However many times were missed, they count as one.
func Fired(w research.Watch, now time.Time) *research.Watch {
	if IsDue(&w, now) {
		w.Next = Next(w.Schedule, now)
	}
	return &w
}

// Finished returns the watch after one of its refreshes, whose problem is nil if it succeeded.
func Finished(w research.Watch, problem *research.Problem, now time.Time) *research.Watch {
	w = *Fired(w, now) // An outage in mid-refresh may have lasted past the next time.
	if problem == nil {
		w.Checked = now
		w.Failures = 0
		return &w
	}
	w.Failures++
	if w.Failures >= MaxFailures && w.Paused == "" {
		return Pause(w, research.PausedFailing)
	}
	return &w
}

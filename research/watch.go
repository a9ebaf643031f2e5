package research

import "time"

// A Watch refreshes a report on a schedule. A report has at most one.
type Watch struct {
	// Owner pays for the refreshes, and alone may change the watch.
	Owner    string   `json:"owner"`
	Schedule Schedule `json:"schedule"`
	// Condition says which changes are worth a post. Without one, every change is.
	Condition string `json:"condition,omitempty"`
	// Next is when it is due. It is zero while the watch is Paused.
	Next   time.Time `json:"next,omitzero"`
	Paused Pause     `json:"paused,omitempty"`
	// Checked is when a scheduled refresh last succeeded, and Failures how many have failed since.
	Checked  time.Time `json:"checked,omitzero"`
	Failures int       `json:"failures,omitempty"`
}

// A Schedule is one time of day, so it is at most daily. It holds on every day, unless it names Weekdays or a day of the month.
type Schedule struct {
	Weekdays []time.Weekday `json:"weekdays,omitempty"`
	MonthDay int            `json:"month_day,omitempty"`
	Hour     int            `json:"hour"`
	Minute   int            `json:"minute"`
	// Zone is a name from the IANA time zone database.
	Zone string `json:"zone"`
}

// A Pause is why a watch is paused.
type Pause string

// The pauses.
const (
	PausedByHand  Pause = "by-hand"
	PausedFailing Pause = "failing"
	PausedNoOwner Pause = "no-owner" // its owner is gone, or may no longer steer the run
	PausedNoPlace Pause = "no-place" // its channel is gone, or no longer allowed
)

// A WatchAction is something that can be done to a report's watch.
type WatchAction string

// The actions.
const (
	WatchStart  WatchAction = "start" // with the usual schedule, unless there is a watch already
	WatchSet    WatchAction = "set"   // the schedule and the condition, of a new watch or the present one
	WatchShow   WatchAction = "show"
	WatchPause  WatchAction = "pause"
	WatchResume WatchAction = "resume"
	WatchEnd    WatchAction = "end"
)

// A WatchOrder is what somebody asked of a report's watch. Only WatchSet has a Schedule and a Condition.
type WatchOrder struct {
	Action WatchAction `json:"action"`
	// Schedule has no Zone unless the person named one.
	Schedule  Schedule `json:"schedule,omitzero"`
	Condition string   `json:"condition,omitempty"`
}

// The obstacles to an order.
const (
	NoWatch         Obstacle = "no-watch"
	NotTheWatcher   Obstacle = "not-the-watcher"
	TooOften        Obstacle = "too-often"
	UnknownSchedule Obstacle = "unknown-schedule"
	UnknownZone     Obstacle = "unknown-zone"
)

package amend

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"dossier/research"
	"dossier/research/check"
	"dossier/research/stage"
)

// maxCondition is in characters. A condition is a clause.
const maxCondition = 300

// scheduling is a message about a watch.
type scheduling struct {
	Message string
	// Current is the report's watch. It has no Owner if there is none.
	Current research.Watch
}

type scheduleReply struct {
	Action    string   `json:"action" enum:"set,pause,resume,end,show"`
	Repeat    string   `json:"repeat" enum:"daily,weekly,monthly,more-often,other"`
	Weekdays  []string `json:"weekdays"`
	MonthDay  int      `json:"month_day"`
	Time      string   `json:"time"`
	Zone      string   `json:"zone"`
	Condition string   `json:"condition"`
}

var watchActions = []research.WatchAction{
	research.WatchSet, research.WatchPause, research.WatchResume, research.WatchEnd, research.WatchShow,
}

func (r scheduleReply) action() research.WatchAction {
	return research.WatchAction(stage.Choice(r.Action))
}

var scheduleTask = stage.Task[scheduling, scheduleReply]{
	Name: "schedule", Uncut: true,
	Room:   func(scheduling) int { return 150 + maxCondition },
	Usable: func(_ scheduling, r scheduleReply) bool { return slices.Contains(watchActions, r.action()) },
}

// orderWatch reads what a message asks of the report's watch. The engine follows the order.
func (a Amender) orderWatch(ctx context.Context, message string) (research.Outcome, error) {
	reply := &research.Reply{Intent: research.IntentWatch}
	if a.Run.Report.Version == 0 {
		reply.Obstacle = research.NoReportHere
		return research.Outcome{Reply: reply}, nil
	}
	read, err := scheduleTask.Ask(ctx, a.Kit, scheduling{Message: message, Current: lo.FromPtr(a.Run.Watch)})
	order := research.WatchOrder{Action: read.action()}
	if order.Action == research.WatchSet {
		order.Schedule, reply.Obstacle = read.schedule()
		order.Condition = lo.Substring(check.Plain(read.Condition), 0, maxCondition)
	}
	if reply.Obstacle == "" {
		reply.Order = &order
	}
	return research.Outcome{Reply: reply}, err
}

func (r scheduleReply) schedule() (research.Schedule, research.Obstacle) {
	clock, err := time.Parse("15:04", strings.TrimSpace(r.Time))
	s := research.Schedule{Hour: clock.Hour(), Minute: clock.Minute(), Zone: strings.TrimSpace(r.Zone)}
	known := err == nil
	switch stage.Choice(r.Repeat) {
	case "more-often":
		return s, research.TooOften
	case "daily":
	case "weekly":
		for day := range time.Weekday(7) {
			if slices.ContainsFunc(r.Weekdays, func(name string) bool { return strings.EqualFold(name, day.String()) }) {
				s.Weekdays = append(s.Weekdays, day)
			}
		}
		known = known && len(s.Weekdays) > 0
	case "monthly":
		s.MonthDay = r.MonthDay
		known = known && s.MonthDay > 0
	default:
		known = false
	}
	return s, lo.Ternary(known, "", research.UnknownSchedule)
}

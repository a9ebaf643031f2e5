package main

import (
	"errors"
	"time"

	"dossier/research"
	"dossier/research/render"
)

type watchCmd struct {
	runArg `embed:""`
	Action research.WatchAction `arg:"" enum:"pause,resume,end" help:"pause, resume or end."`
}

func (c watchCmd) Run(s *session) error {
	run, err := c.load(s)
	if err != nil {
		return err
	}
	if run.Watch == nil {
		return errors.New("that run is not being watched: a watch is started in Slack, with the Watch button under a report")
	}
	return s.sendToSlack(run, research.Event{Kind: research.EventWatch, Watch: c.Action})
}

// A listedWatch is a run's watch as 'runs list' prints it.
type listedWatch struct {
	Owner     string         `json:"owner"`
	Schedule  string         `json:"schedule"`
	Condition string         `json:"condition,omitempty"`
	Next      time.Time      `json:"next,omitzero"`
	Checked   time.Time      `json:"checked,omitzero"`
	Paused    research.Pause `json:"paused,omitempty"`

	status string
}

// listWatch returns nil for a run that has none.
func listWatch(w *research.Watch) *listedWatch {
	if w == nil {
		return nil
	}
	return &listedWatch{
		Owner: w.Owner, Schedule: render.ScheduleText(w.Schedule, "en"), Condition: w.Condition,
		Next: w.Next, Checked: w.Checked, Paused: w.Paused, status: render.WatchStatus(*w, "en"),
	}
}

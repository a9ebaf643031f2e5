package main

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"dossier/research"
	"dossier/research/engine"
	"dossier/research/wording"
)

type listCmd struct {
	Words []string `arg:"" optional:"" help:"Words to look for."`
	JSON  bool     `name:"json" help:"Print one JSON object."`
}

type listedRun struct {
	ID      string          `json:"id"`
	Kind    research.Kind   `json:"kind"`
	Status  research.Status `json:"status"`
	Topic   string          `json:"topic"`
	Title   string          `json:"title"`
	Channel string          `json:"channel,omitempty"`
	Created time.Time       `json:"created"`
	Watch   *listedWatch    `json:"watch,omitempty"`
}

func (c listCmd) Run(s *session) error {
	runs := []listedRun{}
	err := s.withRecords(func(records *engine.Engine) error {
		entries, err := records.Find(s.ctx, strings.Join(c.Words, " "), func(research.Entry) bool { return true }, 0)
		for _, e := range entries {
			runs = append(runs, listedRun{e.ID, e.Kind, e.Status, e.Topic, e.Title, e.Place.Channel, e.Created, listWatch(e.Watch)})
		}
		return err
	})
	switch {
	case err != nil:
		return err
	case c.JSON:
		return s.printJSON(map[string][]listedRun{"runs": runs})
	case len(runs) == 0 && len(c.Words) > 0:
		s.notef("No run matches: 'dossier runs list' shows them all.")
		return nil
	case len(runs) == 0:
		s.notef("There are no runs yet: start one with 'dossier research TOPIC'.")
		return nil
	}
	return s.printRuns(runs)
}

func (s *session) printRuns(runs []listedRun) error {
	table := tabwriter.NewWriter(s.out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tSTARTED\tKIND\tSTATUS\tPLACE\tTITLE")
	for _, r := range runs {
		title := fit(strings.Join(strings.Fields(cmp.Or(r.Title, r.Topic)), " "), 80)
		started := r.Created.Local().Format("2006-01-02 15:04")
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", r.ID, started, r.Kind, r.Status, cmp.Or(r.Channel, "terminal"), title)
		if r.Watch != nil {
			fmt.Fprintf(table, "\t\t\t\t\t  watched for %s %s · %s\n", r.Watch.Owner, r.Watch.Schedule, r.Watch.status)
		}
	}
	return table.Flush()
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
		Owner: w.Owner, Schedule: wording.ScheduleText(w.Schedule, "en"), Condition: w.Condition,
		Next: w.Next, Checked: w.Checked, Paused: w.Paused, status: wording.WatchStatus(*w, "en"),
	}
}

package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"dossier/bot"
	"dossier/cmd/internal/app"
	"dossier/research"
	"dossier/research/engine"
	"dossier/research/render"
)

type runsCmd struct {
	List    listCmd    `cmd:"" help:"List runs, newest first, or those that match some words."`
	Show    showCmd    `cmd:"" help:"Print a run's result, or how far it has come."`
	Resume  resumeCmd  `cmd:"" help:"Go on with an interrupted or failed run."`
	Refresh refreshCmd `cmd:"" help:"Read a report's sources again, and say what has changed."`
	Watch   watchCmd   `cmd:"" help:"Pause, resume or end the watch on a report in Slack."`
	Delete  deleteCmd  `cmd:"" help:"Remove everything that is stored of a run."`
}

// withRecords opens the store alone, so that stored runs stay in reach whatever is wrong with the model or the sources.
func (s *session) withRecords(use func(*engine.Engine) error) error {
	store, err := s.Store(s.ctx, s.log())
	if err != nil {
		return err
	}
	return errors.Join(use(engine.New(engine.Config{Store: store, Log: s.log()})), store.Close())
}

type runArg struct {
	ID string `arg:"" help:"The run's ID, as 'dossier runs list' shows it."`
}

func (r runArg) load(s *session) (run research.Run, err error) {
	err = s.withRecords(func(records *engine.Engine) error {
		run, err = records.Run(s.ctx, strings.ToLower(strings.TrimSpace(r.ID)))
		return err
	})
	if errors.Is(err, research.ErrNotFound) {
		return run, usagef("there is no run %q: 'dossier runs list' shows those that are stored", r.ID)
	}
	return run, err
}

func inSlack(run research.Run) bool { return run.Request.Frontend == bot.Name }

// sendToSlack leaves an event for the bot, which alone works on a Slack run and its thread.
func (s *session) sendToSlack(run research.Run, event research.Event) error {
	return s.withRecords(func(records *engine.Engine) error {
		err := records.Send(s.ctx, run.ID, event)
		if err == nil {
			s.notef("That run lives in Slack: 'dossier serve' will take it up, and the result will appear in its thread.")
		}
		return err
	})
}

// restore gives a run the sources and the kind of author that it began with.
func (s *session) restore(run research.Run) error {
	s.Docs = run.Request.Docs
	s.MCPFile = run.Request.MCP
	s.Sources = run.Request.Sources
	if run.Digest {
		s.Model = app.QuotesModel
	} else if !s.HasModel() {
		return usagef("that run was begun with a model, and none is set now: set OPENAI_API_KEY or OPENAI_BASE_URL")
	}
	return nil
}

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
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tSTARTED\tKIND\tSTATUS\tPLACE\tTITLE")
	for _, r := range runs {
		title := fit(strings.Join(strings.Fields(cmp.Or(r.Title, r.Topic)), " "), 80)
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", r.ID, r.Created.Local().Format("2006-01-02 15:04"), r.Kind, r.Status, cmp.Or(r.Channel, "terminal"), title)
		if r.Watch != nil {
			fmt.Fprintf(table, "\t\t\t\t\t  watched for %s %s · %s\n", r.Watch.Owner, r.Watch.Schedule, r.Watch.status)
		}
	}
	if err = table.Flush(); err == nil {
		_, err = fmt.Fprint(s.out, text.String())
	}
	return err
}

type showCmd struct {
	runArg      `embed:""`
	SentQueries bool `help:"Print the queries that the run sent to public search providers instead."`
	outputFlags `embed:""`
}

func (c showCmd) Run(s *session) error {
	if err := c.check(); err != nil {
		return err
	}
	run, err := c.load(s)
	switch {
	case err != nil:
		return err
	case c.SentQueries && c.JSON:
		return s.printJSON(map[string][]string{"queries": append([]string{}, run.Queries...)})
	case c.SentQueries:
		for _, query := range run.Queries {
			fmt.Fprintln(s.out, query)
		}
		return nil
	case hasResult(run) || run.Status == research.Failed || run.Status == research.Cancelled || run.Status == research.Stopped:
		return c.conclude(s, run)
	case len(run.Outlines) > 0:
		s.notef("%s", outlineText(run))
	}
	if inSlack(run) {
		return fmt.Errorf("that run has no result yet: it is %s in Slack", run.Status)
	}
	return fmt.Errorf("that run has no result yet: go on with 'dossier runs resume %s'", run.ID)
}

type resumeCmd struct {
	runArg      `embed:""`
	Yes         bool `short:"y" help:"Approve the outline if it is waiting."`
	outputFlags `embed:""`
}

func (c resumeCmd) Run(s *session) error {
	if err := c.check(); err != nil {
		return err
	}
	run, err := c.load(s)
	switch {
	case err != nil:
		return err
	case inSlack(run) && run.Status == research.Failed:
		return s.sendToSlack(run, research.Event{Kind: research.EventRetry})
	case hasResult(run) && (settled(run) || inSlack(run)):
		return c.conclude(s, run)
	case inSlack(run):
		return fmt.Errorf("that run is %s in Slack, where 'dossier serve' looks after it: see its thread", run.Status)
	}
	if err := s.restore(run); err != nil {
		return err
	}
	return s.withApp(nil, func(a *app.App) error {
		if err := s.indexHere(a.Sources, run.Language); err != nil {
			return err
		}
		if run.Status == research.Failed {
			if err := a.Engine.Send(s.ctx, run.ID, research.Event{ID: research.NewID(), Kind: research.EventRetry}); err != nil {
				return err
			}
		}
		if run, err = s.drive(a, run.ID, c.Yes || run.Request.AutoApprove); err != nil {
			return err
		}
		return c.conclude(s, run)
	})
}

type refreshCmd struct {
	runArg      `embed:""`
	outputFlags `embed:""`
}

// Run prints what has changed. A file or JSON gets the whole report as it now stands.
func (c refreshCmd) Run(s *session) error {
	if err := c.check(); err != nil {
		return err
	}
	run, err := c.load(s)
	switch {
	case err != nil:
		return err
	case run.Report.Version == 0:
		return errors.New("only a finished report can be refreshed, and that run has none")
	case inSlack(run):
		return s.sendToSlack(run, research.Event{Kind: research.EventRefresh})
	}
	if err := s.restore(run); err != nil {
		return err
	}
	return s.withApp(nil, func(a *app.App) error {
		if err := s.indexHere(a.Sources, run.Language); err != nil {
			return err
		}
		if settled(run) { // or else an interrupted refresh goes on
			if err := a.Engine.Send(s.ctx, run.ID, research.Event{ID: research.NewID(), Kind: research.EventRefresh}); err != nil {
				return err
			}
		}
		if run, err = s.drive(a, run.ID, false); err != nil {
			return err
		}
		refresh := run.Exchanges[len(run.Exchanges)-1]
		if refresh.Problem != nil {
			return refresh.Problem
		}
		changes := s.out
		if c.JSON {
			changes = s.notes
		}
		if _, err := fmt.Fprintln(changes, strings.TrimRight(render.PatchMarkdown(run, *refresh.Patch), "\n")); err != nil || !c.JSON && c.Output == "" {
			return err
		}
		return c.deliver(s, run)
	})
}

type deleteCmd struct {
	runArg `embed:""`
}

func (c deleteCmd) Run(s *session) error {
	run, err := c.load(s)
	if err != nil {
		return err
	}
	err = s.withRecords(func(records *engine.Engine) error { return records.Erase(s.ctx, run.ID) })
	switch {
	case errors.Is(err, research.ErrBusy):
		return errors.New("that run is being worked on: stop it or let it finish, then delete it")
	case err != nil:
		return err
	case inSlack(run):
		s.notef("Deleted %s from the store. Its messages and files are still in Slack.", run.ID)
	default:
		s.notef("Deleted %s.", run.ID)
	}
	return nil
}

package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/samber/lo"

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

// resultArgs name a stored run, and say where its result goes.
type resultArgs struct {
	runArg      `embed:""`
	outputFlags `embed:""`
}

// load first makes sure that the result can be saved.
func (r resultArgs) load(s *session) (research.Run, error) {
	if err := r.check(); err != nil {
		return research.Run{}, err
	}
	return r.runArg.load(s)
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

// goOn works on a stored run in this terminal, with the sources and the kind of author that it began with.
// It first sends the run an event of the given kind, unless that is empty.
func (s *session) goOn(run research.Run, first research.EventKind, yes bool) (research.Run, error) {
	s.Docs = run.Request.Docs
	s.MCPFile = run.Request.MCP
	s.Sources = run.Request.Sources
	if run.Digest {
		s.Model = app.QuotesModel
	} else if !s.HasModel() {
		return run, usagef("that run was begun with a model, and none is set now: set OPENAI_API_KEY or OPENAI_BASE_URL")
	}
	return s.work(run.ID, run.Language, yes, func(e *engine.Engine) error {
		if first == "" {
			return nil
		}
		return e.Send(s.ctx, run.ID, research.Event{ID: research.NewID(), Kind: first})
	})
}

type showCmd struct {
	resultArgs  `embed:""`
	SentQueries bool `help:"Print the queries that the run sent to public search providers instead."`
}

func (c showCmd) Run(s *session) error {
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
	resultArgs `embed:""`
	Yes        bool `short:"y" help:"Approve the outline if it is waiting."`
}

func (c resumeCmd) Run(s *session) error {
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
	run, err = s.goOn(run, lo.Ternary(run.Status == research.Failed, research.EventRetry, ""), c.Yes || run.Request.AutoApprove)
	if err != nil {
		return err
	}
	return c.conclude(s, run)
}

type refreshCmd struct {
	resultArgs `embed:""`
}

// Run prints what has changed. A file or JSON gets the whole report as it now stands.
func (c refreshCmd) Run(s *session) error {
	run, err := c.load(s)
	switch {
	case err != nil:
		return err
	case run.Report.Version == 0:
		return errors.New("only a finished report can be refreshed, and that run has none")
	case inSlack(run):
		return s.sendToSlack(run, research.Event{Kind: research.EventRefresh})
	}
	// A refresh that was interrupted goes on, and needs no new event.
	run, err = s.goOn(run, lo.Ternary(settled(run), research.EventRefresh, ""), false)
	if err != nil {
		return err
	}
	refresh := run.Exchanges[len(run.Exchanges)-1]
	if refresh.Problem != nil {
		return refresh.Problem
	}
	_, err = io.WriteString(lo.Ternary(c.JSON, s.notes, s.out), render.PatchMarkdown(run, *refresh.Patch))
	if err != nil || !c.JSON && c.Output == "" {
		return err
	}
	return c.deliver(s, run)
}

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

package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"dossier/cmd/internal/app"
	"dossier/research"
	"dossier/research/engine"
	"dossier/research/evidence"
	"dossier/research/wording"
)

// requestFlags are those of every kind of run.
type requestFlags struct {
	Budget app.Dollars `placeholder:"USD" help:"Spend at most this many dollars."`

	scopeFlags  `embed:""`
	outputFlags `embed:""`
}

// scopeFlags say where to look.
type scopeFlags struct {
	Lang  string   `placeholder:"CODE" help:"The language to work in, such as en or ja. Unset: the one that you wrote in."`
	Site  app.List `placeholder:"DOMAIN" help:"Search only this site. May be repeated."`
	Since string   `placeholder:"DATE" help:"Use only sources from then on: a date such as 2026-01-31, or an age such as 90d."`
}

// complete adds the words and the flags to a request, and checks it.
func (f scopeFlags) complete(r research.Request, words []string) (research.Request, error) {
	r.Topic = strings.Join(words, " ")
	r.Language = f.Lang
	r.Sites = f.Site
	r.Since = f.Since
	if err := r.Validate(); err != nil {
		return r, usageError{err}
	}
	return r, nil
}

type researchCmd struct {
	Topic []string `arg:"" optional:"" help:"What to research. Links in it are read first."`
	Yes   bool     `short:"y" help:"Write the report without showing the outline for approval."`
	Depth string   `xor:"depth" placeholder:"DEPTH" help:"quick, standard or deep. Unset: standard."`
	Quick bool     `xor:"depth" help:"Short for --depth quick."`
	Deep  bool     `xor:"depth" help:"Short for --depth deep."`

	requestFlags `embed:""`
}

func (c researchCmd) Run(s *session) error {
	depth := research.Depth(c.Depth)
	if c.Quick {
		depth = research.Quick
	} else if c.Deep {
		depth = research.Deep
	}
	return c.start(s, c.Topic, research.Request{Kind: research.KindResearch, Depth: depth, AutoApprove: c.Yes})
}

type askCmd struct {
	Question []string `arg:"" optional:"" help:"A question with a short answer."`

	requestFlags `embed:""`
}

func (c askCmd) Run(s *session) error {
	return c.start(s, c.Question, research.Request{Kind: research.KindAsk})
}

type checkCmd struct {
	Claim []string `arg:"" optional:"" help:"A statement of fact, or the path of a document whose claims are to be checked."`

	requestFlags `embed:""`
}

func (c checkCmd) Run(s *session) error {
	if path, isFile := c.file(); isFile {
		return c.checkFile(s, path)
	}
	return c.start(s, c.Claim, research.Request{Kind: research.KindCheck})
}

// start completes a request from the flags, and sees it through.
func (f requestFlags) start(s *session, words []string, r research.Request) error {
	r.BudgetUSD = float64(f.Budget)
	r, err := f.complete(s.local(r), words)
	if err != nil {
		return err
	}
	if err := f.check(); err != nil {
		return err
	}
	id := research.NewID()
	run, err := s.work(id, languageOf(r), r.AutoApprove, func(e *engine.Engine) error { return e.Start(s.ctx, id, r) })
	switch {
	case err == nil:
		return f.conclude(s, run)
	case research.ProblemOf(err).Cause == research.CauseNoPrice:
		return usageError{err}
	}
	return err
}

// local marks a request as one that a terminal can resume and refresh, with the sources that are set now.
func (s *session) local(r research.Request) research.Request {
	r.Frontend = terminalName
	r.Docs = s.Docs
	r.MCP = s.MCPFile
	r.Sources = s.Sources
	return r
}

func languageOf(r research.Request) string {
	guess, _ := evidence.GuessLanguage(r.Topic)
	return cmp.Or(r.Language, guess)
}

// work indexes the folder, has begin give a run something to do, and drives that run.
func (s *session) work(id, lang string, yes bool, begin func(*engine.Engine) error) (run research.Run, err error) {
	err = s.withApp(nil, func(a *app.App) error {
		if err := s.indexHere(a.Sources, lang); err != nil {
			return err
		}
		if err := begin(a.Engine); err != nil {
			return err
		}
		run, err = s.drive(a, id, yes)
		return err
	})
	return run, err
}

// drive works on a run in this terminal until it needs nothing more. If it is cut short, it says how to go on.
func (s *session) drive(a *app.App, id string, yes bool) (research.Run, error) {
	ctx, cancel := context.WithCancelCause(s.ctx)
	defer cancel(nil)
	screen := newTerminal(s.notes, yes)
	screen.reader = a.Reader
	go func() {
		cancel(screen.review(ctx, os.Stdin, func(e research.Event) error { return a.Engine.Send(ctx, id, e) }))
	}()

	run, err := a.Engine.Drive(ctx, id, screen)
	screen.endStatus()
	if err := a.Engine.Expire(s.ctx, time.Now()); err != nil && s.ctx.Err() == nil { // there may be no server to do it
		s.log().Warn("cannot expire old search results", "error", err)
	}
	cause := context.Cause(ctx)
	_, unrecorded := a.Engine.Run(context.WithoutCancel(ctx), id)
	switch {
	case errors.Is(err, research.ErrBusy):
		return run, errors.New("another terminal is working on that run: wait for it, or stop it there with Ctrl-C")
	case err == nil && (cause == nil || run.Status == research.Done && settled(run)):
		return run, nil
	case errors.Is(unrecorded, research.ErrNotFound): // it ended before it began
		return run, errors.Join(cause, err)
	case errors.Is(cause, errNoInput):
		s.notef("%s", noInputPhrase.In(screen.language(), id))
	case s.ctx.Err() != nil:
		s.notef("%s", interruptedPhrase.In(screen.language(), id))
	default:
		s.notef("%s\n%s", sentence(errors.Join(cause, err)), retryPhrase.In(screen.language(), id))
	}
	return run, errReported
}

func settled(run research.Run) bool {
	return len(run.Exchanges) == 0 || run.Exchanges[len(run.Exchanges)-1].Settled()
}

func hasResult(run research.Run) bool {
	ended := run.Status == research.Done || run.Status == research.Stopped
	return run.Answer != nil || run.Verdict != nil || ended && len(run.Report.All()) > 0
}

// conclude delivers what a run came to. A question with no answer is delivered, and is a failure too.
func (o outputFlags) conclude(s *session, run research.Run) error {
	switch {
	case run.Status == research.Failed:
		s.notef("%s\n%s", wording.Advice(run.Problem, run.Language), retryPhrase.In(run.Language, run.ID))
		return errReported
	case !hasResult(run):
		s.notef("%s", cancelledPhrase.In(run.Language))
		return errReported
	}
	if err := o.deliver(s, run); err != nil {
		return err
	}
	s.notef("%s", wording.Receipt(run))
	if run.Answer != nil && !run.Answer.Answered {
		return errReported
	}
	return nil
}

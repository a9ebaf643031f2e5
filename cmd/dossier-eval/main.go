// Dossier-eval scores the configured model, and Dossier's own checking and
// ranking, on labelled JSON Lines files.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"dossier/cmd/internal/app"
)

type commandLine struct {
	Reports   reportsCmd   `cmd:"" help:"Write reports, and score them on checklists of what an expert would say."`
	Support   supportCmd   `cmd:"" help:"Score the check of claims against their evidence."`
	Multihop  multihopCmd  `cmd:"" help:"Score answers to questions that take several hops."`
	Retrieval retrievalCmd `cmd:"" help:"Score the ranking, with and without embeddings."`

	Sample   uint   `placeholder:"N" help:"Score this many items, drawn at random and evenly from the sets. Unset: all."`
	Seed     uint64 `default:"1" help:"The same seed draws the same items."`
	Parallel uint   `default:"4" help:"Items at once."`
	Output   string `short:"o" placeholder:"FILE" help:"Write each item's result to this file, as JSON Lines."`

	app.Settings `embed:""`
}

const description = `Score a model on labelled data. It is configured as for dossier; only 'reports' searches the sources,
and no stored run is touched.

The exit status is 1 if any item failed, and 2 on wrong usage.`

// A session is what every command is given.
type session struct {
	commandLine
	ctx        context.Context
	out, notes io.Writer
	log        *slog.Logger
	scratch    string // a folder that is removed at the end
}

// A usageError is the user's to mend.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	status := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

func run(ctx context.Context, args []string, out, notes io.Writer) (status int) {
	s := &session{ctx: ctx, out: out}
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := app.Parse(&s.commandLine, args, kong.Name("dossier-eval"), kong.Description(description),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, FlagsLast: true}))
	s.notes = s.Redact(notes)
	if err != nil {
		err = usageError{err}
	} else {
		err = s.run(command)
	}
	if err == nil {
		return 0
	}
	fmt.Fprintln(s.notes, "dossier-eval:", err)
	_, usage := errors.AsType[usageError](err)
	if _, settings := errors.AsType[app.SettingsError](err); usage || settings {
		return 2
	}
	return 1
}

func (s *session) run(command *kong.Context) (err error) {
	if s.Parallel == 0 {
		return usagef("--parallel must be at least 1")
	}
	if s.scratch, err = os.MkdirTemp("", "dossier-eval"); err != nil {
		return err
	}
	defer os.RemoveAll(s.scratch)
	s.RedisURL = ""
	s.DataDir = s.scratch
	// A question checks its findings side by side, so an item may have several calls open.
	s.ModelConcurrency = cmp.Or(s.ModelConcurrency, 4*int(s.Parallel))
	s.LogLevel = cmp.Or(s.LogLevel, "error")
	s.log = s.Logger(s.notes)
	return command.Run(s)
}

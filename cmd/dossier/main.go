// Dossier researches a topic and writes a report whose every claim is checked
// against a stored quote, in Slack or in a terminal.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"
	"unicode"
	"unicode/utf8"

	"github.com/alecthomas/kong"

	"dossier/cmd/internal/app"
	"dossier/cmd/internal/telemetry"
	"dossier/research"
	"dossier/research/wording"
)

type commandLine struct {
	Research researchCmd `cmd:"" help:"Research a topic: approve an outline, then get a cited report."`
	Ask      askCmd      `cmd:"" help:"Answer a question in a few cited hops."`
	Check    checkCmd    `cmd:"" help:"Say whether the sources support or contradict a claim, or each claim of a file."`
	Search   searchCmd   `cmd:"" help:"Show the passages that a search gives the pipeline."`
	Read     readCmd     `cmd:"" help:"Show the text that the pipeline reads in a page or file."`
	Runs     runsCmd     `cmd:"" help:"List, show, resume, refresh or delete stored runs, and pause their watches."`
	Sandbox  sandboxCmd  `cmd:"" help:"Try the Slack bot in a browser, with no Slack."`
	Serve    serveCmd    `cmd:"" help:"Run the Slack bot."`
	MCP      mcpCmd      `cmd:"" name:"mcp" help:"Serve research to other agents, as an MCP server on standard input and output."`
	Doctor   doctorCmd   `cmd:"" help:"Try everything that is configured, and say how to mend what fails."`
	Manifest manifestCmd `cmd:"" help:"Print the Slack app's manifest, and the link that creates the app."`

	Version kong.VersionFlag `help:"Print the version."`

	app.Settings `embed:""`
}

const description = `Research with every claim checked against a stored quote, in Slack or here.

Results go to standard output, progress to standard error. The exit status is 0 when done, 1 on failure, 2 on wrong usage.

Each setting is a flag, a variable, or a line of ./.env, in that order of precedence. Traces go where OTEL_EXPORTER_OTLP_ENDPOINT says.`

// The exit statuses.
const (
	exitDone = iota
	exitFailed
	exitUsage
)

// A usageError is the user's to mend, by changing the command.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// errReported is a failure that the command has already explained.
var errReported = errors.New("reported")

// A session is what every command is given.
type session struct {
	app.Settings
	ctx context.Context // ends at Ctrl-C or SIGTERM
	// out takes results, and notes takes everything else. Neither lets a control character through.
	out, notes io.Writer
}

func main() {
	// A run mostly waits, and its garbage is pages: collecting twice as often saves a tenth of the memory for 0.1 s of CPU.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50)
	}
	os.Exit(run(os.Args[1:]))
}

func run(args []string) int {
	switch strings.Join(args, " ") {
	case "", "help":
		args = []string{"--help"}
	case "runs":
		args = []string{"runs", "list"}
	}
	var line commandLine
	command, err := app.Parse(&line, args, kong.Name("dossier"), kong.Description(description), kong.Help(help),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, FlagsLast: true}), kong.Vars{"version": "dossier " + app.Version()})

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // so that a second Ctrl-C kills
	s := &session{Settings: line.Settings, ctx: ctx, out: textWriter{os.Stdout}, notes: line.Redact(textWriter{os.Stderr})}
	if err != nil {
		err = usageError{err}
	} else {
		err = command.Run(s)
	}

	if err == nil {
		return exitDone
	}
	if !errors.Is(err, errReported) {
		s.notef("%s", sentence(err))
	}
	if isUsage(err) {
		return exitUsage
	}
	return exitFailed
}

// help keeps the long list of settings out of each command's own help.
func help(options kong.HelpOptions, ctx *kong.Context) error {
	if ctx.Selected() == nil {
		return kong.DefaultHelpPrinter(options, ctx)
	}
	for _, flag := range ctx.Model.Flags {
		flag.Hidden = flag.Group != nil
	}
	ctx.Selected().Detail = "The model, the sources and the store are settings: 'dossier --help' lists them."
	return kong.DefaultHelpPrinter(options, ctx)
}

func isUsage(err error) bool {
	_, usage := errors.AsType[usageError](err)
	_, settings := errors.AsType[app.SettingsError](err)
	return usage || settings
}

// sentence says what went wrong and what to do next.
func sentence(err error) string {
	if problem, ok := errors.AsType[*research.Problem](err); ok {
		return wording.Advice(problem, "en")
	}
	if errors.Is(err, context.Canceled) {
		return "Interrupted."
	}
	text := err.Error()
	first, size := utf8.DecodeRuneInString(text)
	text = string(unicode.ToUpper(first)) + text[size:]
	if !strings.HasSuffix(text, ".") && !strings.HasSuffix(text, "?") {
		text += "."
	}
	return text
}

func (s *session) notef(format string, args ...any) { fmt.Fprintf(s.notes, format+"\n", args...) }

func (s *session) log() *slog.Logger { return s.Logger(textWriter{os.Stderr}) }

// withApp opens the engine, and tracing, for as long as use runs. metrics may be nil.
func (s *session) withApp(metrics *telemetry.Metrics, use func(*app.App) error) error {
	stop, err := telemetry.Start(s.ctx, app.Version(), metrics, s.log())
	if err != nil {
		return usagef("the OTEL_* settings cannot be used: %w", err)
	}
	defer stop()
	a, err := app.Open(s.ctx, s.Settings, s.log())
	if err != nil {
		return err
	}
	return errors.Join(use(a), a.Close())
}

// Package bot is Dossier's frontend in Slack.
//
// What people do comes in over Socket Mode. A handler only parses it, stores it as a
// run's event and acknowledges it. The run's owner then has the bot check that the event
// is allowed (Admit), and has package thread bring the messages into line with the run (Show).
package bot

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"golang.org/x/sync/errgroup"

	"dossier/bot/api"
	"dossier/bot/thread"
	"dossier/research"
	"dossier/research/engine"
	"dossier/research/read"
	"dossier/research/wait"
)

// Config is what a Bot is made of.
type Config struct {
	BotToken, AppToken string
	APIURL             string // empty for Slack's own
	Command            string // empty for /research
	// Channels lists the IDs or names of the channels allowed, and "dm" for direct messages. Empty allows all.
	Channels []string
	// Audiences holds the audience of each private source, by name.
	Audiences map[string]research.Audience
	// ReadChannels lets a request that names a channel read its history.
	ReadChannels bool
	Engine       *engine.Engine
	Store        research.Store
	Reader       *read.Reader
	Log          *slog.Logger
}

// A Bot serves one workspace. Any number of them may share a store.
type Bot struct {
	// These are its parts in research.Frontend and in the ports beside that.
	*admitter
	*gatekeeper
	attendant

	config    Config
	engine    *engine.Engine
	log       *slog.Logger
	slack     *api.Client
	self      identity
	directory *directory
	access    *access
	library   *library
	notifier  *notifier
	threads   *thread.Reconciler
	socket    *socket
	catchUp   *catchUp
}

// New returns a bot whose tokens Slack accepts. It does nothing until Run is called.
func New(ctx context.Context, c Config) (*Bot, error) {
	c.Command = commandName(c.Command)
	client := api.New(c.BotToken, c.AppToken, c.APIURL)
	self, err := signIn(ctx, client, c)
	if err != nil {
		client.Close()
		return nil, err
	}
	log := cmp.Or(c.Log, slog.New(slog.DiscardHandler))
	missed := wait.NewSignal()
	b := &Bot{config: c, engine: c.Engine, log: log, slack: client, self: identity{self.UserID, self.TeamID, self.EnterpriseID}}
	b.directory = &directory{slack: client, self: b.self, cache: c.Store}
	b.access = &access{directory: b.directory, allowedChannels: c.Channels}
	b.notifier = &notifier{slack: client, cache: c.Store, log: log}
	b.threads = &thread.Reconciler{
		Slack: client, BotID: self.BotID, WorkspaceURL: self.URL, Runs: c.Engine, Shared: c.Store, Log: log,
		Tell: b.notifier.sendAbout, MissedReplies: missed.Send,
	}
	b.library = &library{engine: c.Engine, directory: b.directory, threads: b.threads, command: c.Command}
	b.threads.Similar = b.library.similar
	b.gatekeeper = newGatekeeper(b)
	watches := &watches{engine: c.Engine, access: b.access, notifier: b.notifier, library: b.library}
	b.admitter = &admitter{
		access: b.access, gatekeeper: b.gatekeeper, surroundings: surroundings{b.directory, c.Engine},
		watches: watches, threads: b.threads, notifier: b.notifier, store: c.Store, log: log,
	}

	starter := starter{engine: c.Engine, notifier: b.notifier}
	home := &home{slack: client, library: b.library, watches: watches, notifier: b.notifier}
	modals := &modals{slack: client, engine: c.Engine, access: b.access, notifier: b.notifier, log: log}
	buttons := &buttons{self: b.self, engine: c.Engine, starter: starter, modals: modals, home: home, notifier: b.notifier}
	listener := &listener{
		self: b.self, engine: c.Engine, store: c.Store, threads: b.threads, starter: starter,
		library: b.library, home: home, notifier: b.notifier, missed: missed,
	}
	b.socket = &socket{slack: client, listener: listener, buttons: buttons, log: log, missed: missed}
	b.catchUp = &catchUp{listener: listener, slack: client, log: log}
	return b, nil
}

// Run listens to Slack and works on runs. It returns nil once ctx has ended
// and the runs are handed over, or an error if Slack withdraws the app's token.
func (b *Bot) Run(ctx context.Context) error {
	defer b.slack.Close()
	group, ctx := errgroup.WithContext(ctx)
	for range connections {
		group.Go(func() error { return b.socket.listen(ctx) })
	}
	group.Go(func() error { return b.catchUp.run(ctx) })
	group.Go(func() error { return b.engine.Serve(ctx, b) })
	return group.Wait()
}

// Name is stored with each run that the bot begins.
const Name = "slack"

// Name implements research.Frontend.
func (*Bot) Name() string { return Name }

// Show implements research.Frontend.
func (b *Bot) Show(ctx context.Context, run research.Run, ledger research.Ledger) (time.Duration, error) {
	return b.threads.Show(ctx, run, ledger)
}

// Connected reports whether a socket to Slack is open.
func (b *Bot) Connected() bool { return b.socket.connections.Load() > 0 }

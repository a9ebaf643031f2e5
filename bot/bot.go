// Package bot is Dossier's face in Slack.
//
// What people do comes in over Socket Mode. A handler only parses it, stores
// it as a run's event and acknowledges it. The run's owner then has the bot
// vet the event (Admit) and bring the thread into line with the run (Show):
// package view says what the thread should hold, and a reconciler with a
// stored ledger writes the difference, so that no crash, lost reply or rate
// limit loses or doubles a message.
package bot

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/slack-go/slack"
	"golang.org/x/sync/errgroup"

	slackapp "dossier/manifests/slack"
	"dossier/research"
	"dossier/research/read"
)

// Config is what a Bot is made of.
type Config struct {
	BotToken, AppToken string
	APIURL             string // empty for Slack's own
	Command            string // empty for /research
	// Channels lists the IDs or names of the channels allowed, and "dm" for direct messages. Empty allows all.
	Channels []string
	Engine   *research.Engine
	Store    research.Store
	Reader   *read.Reader
	Log      *slog.Logger
}

// A Bot serves one workspace. Any number of them may share a store.
type Bot struct {
	config Config
	engine *research.Engine
	store  research.Store
	log    *slog.Logger
	api    *api
	self   *slack.AuthTestResponse

	connections atomic.Int32
	// missed asks for a look at the threads, in which replies may have gone unheard.
	missed chan struct{}
	// strays holds each stray, from its Admit to the Show that follows.
	strays sync.Map
}

// New returns a bot whose tokens Slack accepts. It does nothing until Run is called.
func New(ctx context.Context, c Config) (*Bot, error) {
	c.Command = commandName(cmp.Or(c.Command, slackapp.Command))
	api := newAPI(c)
	self, err := api.signIn(ctx, c)
	if err != nil {
		api.http.CloseIdleConnections()
		return nil, err
	}
	return &Bot{
		config: c, engine: c.Engine, store: c.Store, api: api, self: self,
		log:    cmp.Or(c.Log, slog.New(slog.DiscardHandler)),
		missed: make(chan struct{}, 1),
	}, nil
}

// Run listens to Slack and works on runs. It returns nil once ctx has ended
// and the runs are handed over, or an error if Slack withdraws the app's token.
func (b *Bot) Run(ctx context.Context) error {
	defer b.api.http.CloseIdleConnections()
	group, ctx := errgroup.WithContext(ctx)
	for range sockets {
		group.Go(func() error { return b.listen(ctx) })
	}
	group.Go(func() error { b.catchUp(ctx); return nil })
	group.Go(func() error { return b.engine.Serve(ctx, b) })
	return group.Wait()
}

// Connected reports whether a socket to Slack is open.
func (b *Bot) Connected() bool { return b.connections.Load() > 0 }

package main

import (
	"errors"
	"fmt"
	"os"
	"syscall"

	"dossier/bot"
	"dossier/bot/sandbox"
	"dossier/cmd/internal/app"
)

const digestsOnly = "No model is set, so reports are digests of quotes. For written ones, set OPENAI_API_KEY or OPENAI_BASE_URL."

type sandboxCmd struct {
	Port uint16 `default:"8790" help:"The page's port on loopback. 0 takes any that is free."`
}

func (c sandboxCmd) Run(s *session) error {
	slack, err := sandbox.Listen(fmt.Sprint("127.0.0.1:", c.Port))
	if errors.Is(err, syscall.EADDRINUSE) {
		return usagef("port %d is taken: choose another with --port", c.Port)
	} else if err != nil {
		return err
	}
	defer slack.Close()
	if err := slack.Install(bot.Manifest(s.Command)); err != nil {
		return err
	}

	// The workspace lives in memory, so its runs end with it. Nothing of a real workspace is in reach.
	if s.RunsDir, err = os.MkdirTemp("", "dossier-sandbox-"); err != nil {
		return err
	}
	defer os.RemoveAll(s.RunsDir)
	s.RedisURL = ""
	s.Channels = nil
	s.BotToken = slack.BotToken
	s.AppToken = slack.AppToken
	s.SlackURL = slack.APIURL

	return s.withApp(nil, func(a *app.App) error {
		b, err := bot.New(s.ctx, s.botConfig(a))
		if err != nil {
			return err
		}
		if err := s.indexHere(a.Sources, "en"); err != nil {
			return err
		}
		if a.Model == nil {
			s.notef(digestsOnly)
		}
		s.notef("Open this page and type %s with a topic. Ctrl-C ends the sandbox and forgets its runs.", s.Command)
		fmt.Fprintln(s.out, slack.URL)
		return b.Run(s.ctx)
	})
}

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"dossier/bot"
	"dossier/cmd/internal/app"
	"dossier/cmd/internal/telemetry"
	"dossier/research"
)

type serveCmd struct{}

// errNoModel keeps a forgotten key from giving a whole team digests in place of reports.
var errNoModel = usagef("the bot has no model: set OPENAI_API_KEY or OPENAI_BASE_URL, or DOSSIER_MODEL=quotes for digests of quotes")

func (serveCmd) Run(s *session) error {
	s.LogLevel = cmp.Or(s.LogLevel, "info")
	if err := s.checkTokens(); err != nil {
		return err
	}
	if !s.HasModel() && s.Model == "" {
		return errNoModel
	}
	var metrics *telemetry.Metrics
	var listener net.Listener
	if s.HTTPAddr != "" {
		var err error
		if listener, err = net.Listen("tcp", s.HTTPAddr); err != nil {
			return usagef("cannot listen at DOSSIER_HTTP_ADDR (%w): give a free address such as 127.0.0.1:9090", err)
		}
		defer listener.Close()
		metrics = telemetry.NewMetrics()
	}
	return s.withApp(metrics, func(a *app.App) error {
		if err := tryKeys(s.ctx, a); err != nil {
			return err
		}
		for _, warning := range a.Store.Warnings(s.ctx) {
			a.Log.Warn(warning)
		}
		b, err := bot.New(s.ctx, s.botConfig(a))
		if err != nil {
			return err
		}
		if listener != nil {
			server := &http.Server{Handler: healthHandler(a, b, metrics), ReadHeaderTimeout: 5 * time.Second}
			go func() { _ = server.Serve(listener) }() // it ends with Close
			defer server.Close()
			a.Log.Info("answering health checks", "address", listener.Addr().String())
		}
		indexForBot(s.ctx, a) // meanwhile /healthz answers and /readyz does not, so a rollout keeps the old replica
		public, private := a.Library.Providers()
		a.Log.Info("serving", "version", app.Version(), "command", s.Command, "sources", slices.Concat(public, private))
		return b.Run(s.ctx)
	})
}

func (s *session) checkTokens() error {
	if s.BotToken == "" || s.AppToken == "" {
		return usagef("SLACK_BOT_TOKEN and SLACK_APP_TOKEN must both be set: " +
			"'dossier manifest' says where to get them, and 'dossier sandbox' needs neither")
	}
	return nil
}

func (s *session) slackConfig() bot.Config {
	return bot.Config{
		BotToken: s.BotToken, AppToken: s.AppToken, APIURL: s.SlackURL, Command: s.Command, Channels: s.Channels, Log: s.log(),
	}
}

func (s *session) botConfig(a *app.App) bot.Config {
	config := s.slackConfig()
	config.Engine = a.Engine
	config.Store = a.Store
	config.Reader = a.Reader
	config.ReadChannels = s.ReadChannels
	config.Audiences = a.Library.Audiences()
	return config
}

// keyTime is long enough for a refusal. A service that takes longer is slow or down, which time can mend.
const keyTime = 3 * time.Second

// tryKeys returns an error if a service refuses its key or lacks the model.
// An outage is only logged, or it would keep every replica from starting.
func tryKeys(ctx context.Context, a *app.App) error {
	ctx, cancel := context.WithTimeout(ctx, keyTime)
	defer cancel()
	probes, ctx := errgroup.WithContext(ctx)
	judge := func(err error) error {
		problem, ok := errors.AsType[*research.Problem](err)
		if ok && (problem.Cause == research.CauseKey || problem.Cause == research.CauseNoModel) {
			return err
		}
		if err != nil && ctx.Err() == nil {
			a.Log.Warn(sentence(err))
		}
		return nil
	}
	if a.Model != nil {
		probes.Go(func() error { return judge(a.Model.Probe(ctx)) })
	}
	if public, _ := a.Library.Providers(); slices.Contains(public, "tavily") {
		probes.Go(func() error { return judge(a.Library.Probe(ctx, "tavily")) })
	}
	return probes.Wait()
}

func healthHandler(a *app.App, b *bot.Bot, metrics *telemetry.Metrics) http.Handler {
	metrics.Watch("dossier_slack_connected", "Whether a socket to Slack is open.", b.Connected)
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", metrics.Handler())
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
		defer cancel()
		err := a.Store.Ping(ctx)
		switch {
		case errors.Is(err, research.ErrFull):
			http.Error(w, "the store is full", http.StatusServiceUnavailable)
		case err != nil:
			http.Error(w, "the store is out of reach", http.StatusServiceUnavailable)
		case !b.Connected():
			http.Error(w, "no socket to Slack is open", http.StatusServiceUnavailable)
		default:
			fmt.Fprintln(w, "ok")
		}
	})
	return mux
}

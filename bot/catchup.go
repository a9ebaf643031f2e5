package bot

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"dossier/bot/api"
	"dossier/research"
	"dossier/research/wait"
)

const (
	// recently is how long a finished report's thread is still read for missed mentions.
	recently = 24 * time.Hour
	// mostThreads bounds a round, since outlines that nobody approves stay open for ever.
	mostThreads = 200
	// Catching up takes 20 of a minute's 50 reads, which leaves enough for finding unanswered posts.
	readEvery = 3 * time.Second
	readBurst = 20
)

// A catchUp gives the listener the replies that it may have missed.
type catchUp struct {
	*listener
	slack *api.Client
	log   *slog.Logger
}

// run reads the open threads whenever that is wanted, until ctx ends. Replies that were heard after all are dropped by their ID.
func (c *catchUp) run(ctx context.Context) error {
	var pause time.Duration
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-c.missed:
		}
		// Both sockets open at about the same time, and one round serves them both.
		wait.For(ctx, pause+100*time.Millisecond)
		select {
		case <-c.missed:
		default:
		}
		if err := c.readOpenThreads(ctx); err == nil {
			pause = 0
		} else if ctx.Err() == nil {
			c.log.Warn("cannot catch up on replies yet", "error", err)
			pause = min(2*pause+time.Second, time.Minute)
			c.missed.Send()
		}
	}
}

func (c *catchUp) readOpenThreads(ctx context.Context) error {
	entries, err := c.engine.Find(ctx, "", func(e research.Entry) bool {
		over := e.Status == research.Done || e.Status == research.Stopped
		open := e.Status != research.Cancelled && (!over || time.Since(e.Updated) < recently)
		return open && e.Kind == research.KindResearch && e.Place.Channel != ""
	}, mostThreads)
	if err != nil {
		return err
	}
	// People who wait for an outline come first.
	waiting := func(e research.Entry) bool { return e.Status == research.Reviewing || e.Status == research.Planning }
	others := slices.DeleteFunc(slices.Clone(entries), waiting)
	entries = slices.DeleteFunc(entries, func(e research.Entry) bool { return !waiting(e) })
	for _, entry := range append(entries, others...) {
		if err := c.readThread(ctx, entry); api.UnlessRefused(err) != nil && !errors.Is(err, research.ErrNotFound) {
			return err
		}
	}
	return nil
}

func (c *catchUp) readThread(ctx context.Context, entry research.Entry) error {
	ledger, err := c.threads.LedgerOf(ctx, entry.ID)
	if err != nil || ledger.Root() == "" {
		return err
	}
	for pause := readEvery; pause > 0; {
		pause, err = c.store.Take(ctx, "slack/catch-up", readEvery, readBurst)
		if err != nil || !wait.For(ctx, pause) {
			return cmp.Or(err, ctx.Err())
		}
	}
	replies, err := c.slack.Messages(ctx, entry.Place.Channel, ledger.Root(), "")
	if err != nil {
		return err
	}
	run, err := c.engine.Run(ctx, entry.ID)
	if err != nil {
		return err
	}
	for _, m := range replies {
		if !c.self.fromPerson(m) || c.asksForInformation(m) || c.standsApart(m, run) {
			continue
		}
		if err := c.forward(ctx, run, m); research.ProblemOf(err).Cause == research.CauseStore {
			return err
		} else if err != nil && c.notifier.firstAnswer(ctx, messageID(m)) {
			c.notifier.explain(ctx, authorOf(m), err, run.Language)
		}
	}
	return nil
}

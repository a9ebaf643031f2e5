package bot

import (
	"context"
	"errors"
	"slices"
	"time"

	"dossier/bot/view"
	"dossier/research"
)

const (
	// recently is how long a finished report's thread is still read for missed mentions.
	recently = 24 * time.Hour
	// mostThreads bounds a round, since outlines that nobody approves stay open for ever.
	mostThreads = 200
	// Catching up takes 20 of a minute's 50 reads, which leaves enough for settling unanswered posts.
	readEvery, readBurst = 3 * time.Second, 20
)

// noteGap says that replies may have gone unheard.
func (b *Bot) noteGap() {
	select {
	case b.missed <- struct{}{}:
	default:
	}
}

// catchUp reads the open threads after every gap. Replies that were heard after all are dropped by their ID.
func (b *Bot) catchUp(ctx context.Context) {
	for pause := time.Duration(0); ; {
		select {
		case <-ctx.Done():
			return
		case <-b.missed:
		}
		if !sleep(ctx, pause+100*time.Millisecond) { // both sockets open at about the same time
			return
		}
		select {
		case <-b.missed:
		default:
		}
		if err := b.readOpenThreads(ctx); err == nil {
			pause = 0
		} else if ctx.Err() == nil {
			b.log.Warn("cannot catch up on replies yet", "error", err)
			pause = min(2*pause+time.Second, time.Minute)
			b.noteGap()
		}
	}
}

func (b *Bot) readOpenThreads(ctx context.Context) error {
	entries, err := b.engine.Find(ctx, "", func(e research.Entry) bool {
		over := e.Status == research.Done || e.Status == research.Stopped
		return e.Kind == research.KindResearch && e.Place.Channel != "" && e.Status != research.Cancelled && (!over || time.Since(e.Updated) < recently)
	}, mostThreads)
	if err != nil {
		return err
	}
	// People who wait for an outline come first.
	waiting := func(e research.Entry) bool { return e.Status == research.Reviewing || e.Status == research.Planning }
	entries = append(slices.DeleteFunc(slices.Clone(entries), func(e research.Entry) bool { return !waiting(e) }), slices.DeleteFunc(entries, waiting)...)
	for _, entry := range entries {
		if err := b.readThread(ctx, entry.ID); err != nil && refusal(err) == "" && !errors.Is(err, research.ErrNotFound) {
			return err
		}
	}
	return nil
}

func (b *Bot) readThread(ctx context.Context, id string) error {
	book, err := b.ledgerOf(ctx, id)
	root := book.Slots[view.RootKey]
	if err != nil || root == nil || root.TS == "" {
		return err
	}
	for wait := readEvery; wait > 0; {
		if wait, err = b.store.Take(ctx, "slack/catch-up", readEvery, readBurst); err != nil {
			return err
		} else if !sleep(ctx, wait) {
			return ctx.Err()
		}
	}
	replies, err := b.api.messages(ctx, b.api.patiently(ctx), root.Channel, root.TS, "")
	if err != nil {
		return err
	}
	run, err := b.engine.Run(ctx, id)
	if err != nil {
		return err
	}
	for _, reply := range replies {
		m := messageOf(root.Channel, reply)
		if !b.fromPerson(m) {
			continue
		}
		if o, _ := parse(plain(m.Text, b.self.UserID)); b.addressed(m) && len(m.Files) == 0 && (o.help || o.list) {
			continue
		}
		if err := b.forward(ctx, run, m); research.ProblemOf(err).Cause == research.CauseStore {
			return err
		} else if err != nil && b.first(ctx, m.id()) {
			b.whisper(ctx, m.listener(), b.advice(err, run.Language))
		}
	}
	return nil
}

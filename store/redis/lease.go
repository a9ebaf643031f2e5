package redis

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"

	"dossier/research"
)

const (
	group = "workers" // as in store.lua
	// consumer is shared by all workers: the lease says who owns a run, and
	// a name for each process would pile up in the group.
	consumer = "worker"
	// blockFor is how long one read waits, and so how late a lease's end is noticed.
	blockFor = 250 * time.Millisecond
	// reclaimAfter is how long a wake-up may stay unanswered before its reader counts as dead.
	reclaimAfter = 500 * time.Millisecond
	// shutdownTimeout bounds the work that goes on after Next was cancelled, which Close waits for.
	shutdownTimeout = time.Second
)

// A wakeup is an entry of the stream. The zero value is none.
type wakeup struct{ id, run string }

// Next implements research.Store. Redis serves waiting readers in turn, which spreads the runs.
func (s *Store) Next(ctx context.Context, ttl time.Duration) (research.Lease, error) {
	for ctx.Err() == nil {
		w, err := s.awaitWakeup(ctx)
		if err != nil && ctx.Err() == nil {
			return research.Lease{}, err
		}
		if w.id == "" {
			continue
		}
		if lease, err := s.accept(ctx, w, ttl); !errors.Is(err, research.ErrBusy) {
			return lease, err
		}
	}
	return research.Lease{}, ctx.Err()
}

// accept outlives ctx, so that a lease is not taken for a caller who has left.
func (s *Store) accept(ctx context.Context, w wakeup, ttl time.Duration) (research.Lease, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	return leaseOn(w.run, s.doOn(ctx, w.run, "accept", w.id, rand.Text(), ttl.Microseconds()))
}

// awaitWakeup returns as soon as ctx ends. A blocking read cannot be
// interrupted, so that goes on behind, and declines what it still receives.
func (s *Store) awaitWakeup(ctx context.Context) (wakeup, error) {
	var w wakeup
	read := make(chan error)
	s.reading.RLock()
	go func() {
		defer s.reading.RUnlock()
		var err error
		w, err = s.readWakeup(ctx)
		select {
		case read <- err:
		case <-ctx.Done():
			s.decline(ctx, w)
		}
	}()
	select {
	case err := <-read:
		return w, err
	case <-ctx.Done():
		return wakeup{}, ctx.Err()
	}
}

func (s *Store) decline(ctx context.Context, w wakeup) {
	if w.id == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	s.doOn(ctx, w.run, "decline", w.id) // if this fails, the wake-up is reclaimed
}

// wakeExpired wakes the runs whose leases have run out. It takes two steps, because a script must be told its keys beforehand.
func (s *Store) wakeExpired(ctx context.Context) error {
	runs, err := s.do(ctx, "expired", nil).StringSlice()
	if err != nil {
		return err
	}
	for _, run := range runs {
		if err := s.doOn(ctx, run, "expire").Err(); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) readWakeup(ctx context.Context) (wakeup, error) {
	if err := s.wakeExpired(ctx); err != nil {
		return wakeup{}, err
	}
	stream := s.prefix + "wakeups"
	entries, _, err := s.client.XAutoClaim(ctx, &redis.XAutoClaimArgs{
		Stream: stream, Group: group, Consumer: consumer, MinIdle: reclaimAfter, Start: "0", Count: 1,
	}).Result()
	if err == nil && len(entries) == 0 {
		var streams []redis.XStream
		streams, err = s.client.XReadGroup(ctx, &redis.XReadGroupArgs{
			Streams: []string{stream, ">"}, Group: group, Consumer: consumer, Count: 1, Block: blockFor,
		}).Result()
		if len(streams) > 0 {
			entries = streams[0].Messages
		}
	}
	if redis.HasErrorPrefix(err, "NOGROUP") {
		// The stream holds only what is still to do, so a new group reads it from the start.
		err = s.client.XGroupCreateMkStream(ctx, stream, group, "0").Err()
	}
	switch {
	case errors.Is(err, redis.Nil), redis.HasErrorPrefix(err, "BUSYGROUP"), redis.HasErrorPrefix(err, "UNBLOCKED"):
		return wakeup{}, nil
	case err != nil:
		return wakeup{}, asFull(err)
	case len(entries) == 0:
		return wakeup{}, nil
	}
	run, _ := entries[0].Values["run"].(string)
	return wakeup{id: entries[0].ID, run: run}, nil
}

// Claim implements research.Store.
func (s *Store) Claim(ctx context.Context, run string, ttl time.Duration) (research.Lease, error) {
	return leaseOn(run, s.doOn(ctx, run, "claim", rand.Text(), ttl.Microseconds()))
}

func leaseOn(run string, reply *redis.Cmd) (research.Lease, error) {
	fence, err := reply.Int64()
	if err != nil {
		return research.Lease{}, err
	}
	return research.Lease{Run: run, Fence: fence}, nil
}

// Renew implements research.Store.
func (s *Store) Renew(ctx context.Context, lease research.Lease, ttl time.Duration) error {
	return s.doAs(ctx, lease, "renew", ttl.Microseconds())
}

// Release implements research.Store.
func (s *Store) Release(ctx context.Context, lease research.Lease, seen int) error {
	return s.doAs(ctx, lease, "release", seen)
}

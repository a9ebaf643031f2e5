package sqlite

import (
	"context"
	"errors"
	"time"

	"dossier/research"
)

// pollEvery is how soon Next sees another process's wake-up, or a lease's end. A look is one indexed read.
const pollEvery = 100 * time.Millisecond

const longestWaiting = "SELECT id FROM runs WHERE queued AND due IS NOT NULL AND (fence = 0 OR due <= ?) ORDER BY due LIMIT 1"

// Next implements research.Store.
func (s *Store) Next(ctx context.Context, ttl time.Duration) (research.Lease, error) {
	poll := time.NewTicker(pollEvery)
	defer poll.Stop()
	for {
		lease, err := s.takeWaiting(ctx, ttl)
		if err == nil {
			s.woken.Send() // one signal may have stood for several runs
			return lease, nil
		}
		if !errors.Is(err, research.ErrNotFound) {
			return research.Lease{}, err
		}
		select {
		case <-s.woken:
		case <-poll.C:
		case <-ctx.Done():
			return research.Lease{}, ctx.Err()
		}
	}
}

// takeWaiting looks before it takes the write lock, so that idle workers are in nobody's way.
func (s *Store) takeWaiting(ctx context.Context, ttl time.Duration) (lease research.Lease, err error) {
	if err = s.readers.QueryRowContext(ctx, longestWaiting, now()).Scan(&lease.Run); err == nil {
		err = s.write(ctx, s.urgent, func(t transaction) error {
			if err := t.row(longestWaiting, now()).Scan(&lease.Run); err != nil {
				return err
			}
			return t.acquire(&lease, ttl)
		})
	}
	if err != nil && ctx.Err() != nil {
		return lease, ctx.Err()
	}
	return lease, noRowsIs(research.ErrNotFound, err)
}

// Claim implements research.Store. It works on a full disk, since deleting a run starts with it.
func (s *Store) Claim(ctx context.Context, run string, ttl time.Duration) (research.Lease, error) {
	lease := research.Lease{Run: run}
	claim := func(t transaction) error {
		var busy bool
		if err := t.row("SELECT fence != 0 AND due > ? FROM runs WHERE id = ?", now(), run).Scan(&busy); err != nil {
			return noRowsIs(research.ErrNotFound, err)
		}
		if busy {
			return research.ErrBusy
		}
		return t.acquire(&lease, ttl)
	}
	if err := s.withReserve(func() error { return s.write(ctx, s.urgent, claim) }); err != nil {
		return research.Lease{}, err
	}
	return lease, nil
}

func (t transaction) acquire(lease *research.Lease, ttl time.Duration) error {
	if err := t.row("UPDATE fences SET latest = latest + 1 RETURNING latest").Scan(&lease.Fence); err != nil {
		return err
	}
	return t.extend(*lease, ttl)
}

func (t transaction) extend(lease research.Lease, ttl time.Duration) error {
	return t.exec("UPDATE runs SET fence = ?, due = ? WHERE id = ?", lease.Fence, now()+ttl.Microseconds(), lease.Run)
}

// Renew implements research.Store.
func (s *Store) Renew(ctx context.Context, lease research.Lease, ttl time.Duration) error {
	return s.writeAs(ctx, s.urgent, lease, func(t transaction) error { return t.extend(lease, ttl) })
}

// Release implements research.Store.
func (s *Store) Release(ctx context.Context, lease research.Lease, seen int) error {
	defer s.woken.Send()
	return s.writeAs(ctx, s.urgent, lease, func(t transaction) error {
		return t.exec(`UPDATE runs SET fence = 0, due = (SELECT ?1 FROM inbox WHERE run = ?2 AND position > ?3 LIMIT 1)
			WHERE id = ?2`, now(), lease.Run, seen)
	})
}

// writeAs is write, for the run's owner only.
func (s *Store) writeAs(ctx context.Context, queue chan<- *change, lease research.Lease, apply func(transaction) error) error {
	return s.write(ctx, queue, func(t transaction) error {
		err := t.row("SELECT 1 FROM runs WHERE id = ? AND fence = ? AND fence != 0", lease.Run, lease.Fence).Scan(new(int))
		if err != nil {
			return noRowsIs(research.ErrLeaseLost, err)
		}
		return apply(t)
	})
}

package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"time"

	"dossier/research"
)

// batchTime bounds how long an urgent change waits behind routine ones, apart from the sync.
const batchTime = 5 * time.Millisecond

var errClosed = errors.New("the store is closed")

// A change is one caller's writes. They take effect together or not at all.
type change struct {
	apply func(transaction) error
	err   error
	done  chan struct{}
}

// A transaction is shared by many callers, so none of their contexts may end it.
type transaction struct {
	ctx context.Context
	tx  *sql.Tx
}

func (t transaction) exec(query string, args ...any) error {
	_, err := t.tx.ExecContext(t.ctx, query, args...)
	return err
}

func (t transaction) row(query string, args ...any) *sql.Row {
	return t.tx.QueryRowContext(t.ctx, query, args...)
}

// write returns once apply's writes are on disk. A change that has begun is
// seen through, so that a lease is never taken for a caller who has left.
func (s *Store) write(ctx context.Context, queue chan<- *change, apply func(transaction) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	c := &change{apply: apply, done: make(chan struct{})}
	select {
	case queue <- c:
		<-c.done
		return c.err
	case <-ctx.Done():
		return ctx.Err()
	case <-s.closed:
		return errClosed
	}
}

// commitChanges is the only writer. Changes that wait together share one sync to disk.
func (s *Store) commitChanges(life context.Context) {
	for life.Err() == nil {
		first := s.waiting()
		if first == nil {
			select {
			case first = <-s.urgent:
			case first = <-s.routine:
			case <-life.Done():
				return
			}
		}
		batch, err := s.commit(context.WithoutCancel(life), first)
		for _, c := range batch {
			c.err = asFull(cmp.Or(err, c.err))
			if errors.Is(c.err, research.ErrFull) {
				s.full.Store(true)
			}
			close(c.done)
		}
	}
}

// waiting returns a change that is ready, if any. Urgent ones, which a person or a lease waits on, go first.
func (s *Store) waiting() *change {
	for _, queue := range []chan *change{s.urgent, s.routine} {
		select {
		case c := <-queue:
			return c
		default:
		}
	}
	return nil
}

// commit applies first and the changes that wait behind it, and returns all that it took.
func (s *Store) commit(ctx context.Context, first *change) ([]*change, error) {
	batch := []*change{first}
	tx, err := s.writer.BeginTx(ctx, nil)
	if err != nil {
		return batch, err
	}
	defer rollBack(tx)
	if _, err := s.storedFormat(ctx, tx); err != nil {
		return batch, err
	}
	start := time.Now()
	for {
		if err := (transaction{ctx, tx}).attempt(batch[len(batch)-1]); err != nil {
			return batch, err
		}
		if time.Since(start) > batchTime {
			break
		}
		next := s.waiting()
		if next == nil {
			break
		}
		batch = append(batch, next)
	}
	return batch, tx.Commit()
}

// attempt undoes a change that fails. Its own error means that the whole transaction is lost.
func (t transaction) attempt(c *change) error {
	if err := t.exec("SAVEPOINT change"); err != nil {
		return err
	}
	c.err = c.apply(t)
	if c.err != nil && t.exec("ROLLBACK TO change") != nil {
		return c.err // such as a full disk, on which SQLite has rolled everything back
	}
	return t.exec("RELEASE change")
}

// rollBack is for defer: after Commit it does nothing.
func rollBack(tx *sql.Tx) { _ = tx.Rollback() }

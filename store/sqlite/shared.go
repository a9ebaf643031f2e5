package sqlite

import (
	"context"
	"time"

	"dossier/research"
)

// Cached implements research.SharedState.
func (s *Store) Cached(ctx context.Context, key string) (value []byte, err error) {
	const query = "SELECT value FROM commons WHERE kind = 'cache' AND key = ? AND expires > ?"
	err = s.readers.QueryRowContext(ctx, query, key, now()).Scan(&value)
	if err != nil {
		return nil, noRowsIs(research.ErrNotFound, err)
	}
	return nonNil(value), nil
}

// Cache implements research.SharedState.
func (s *Store) Cache(ctx context.Context, key string, value []byte, ttl time.Duration) error {
	return s.write(ctx, s.routine, func(t transaction) error {
		return t.exec("REPLACE INTO commons VALUES ('cache', ?, ?, ?)", key, now()+ttl.Microseconds(), value)
	})
}

// Add implements research.SharedState.
func (s *Store) Add(ctx context.Context, key string, delta int64, ttl time.Duration) (total int64, err error) {
	err = s.write(ctx, s.routine, func(t transaction) (err error) {
		total, err = t.add(key, delta, ttl)
		return err
	})
	return total, err
}

// AddOnce implements research.Store. The id is remembered as one more counter.
func (s *Store) AddOnce(ctx context.Context, id string, deltas map[string]int64, ttl time.Duration) error {
	return s.write(ctx, s.routine, func(t transaction) error {
		times, err := t.add(id, 1, ttl)
		if err != nil || times > 1 {
			return err
		}
		for key, delta := range deltas {
			if _, err := t.add(key, delta, ttl); err != nil {
				return err
			}
		}
		return nil
	})
}

func (t transaction) add(key string, delta int64, ttl time.Duration) (total int64, err error) {
	err = t.row(`INSERT INTO commons VALUES ('counter', ?1, ?2 + ?3, ?4) ON CONFLICT DO UPDATE SET
		value = iif(expires > ?2, value, 0) + ?4, expires = iif(expires > ?2, expires, excluded.expires)
		RETURNING value`, key, now(), ttl.Microseconds(), delta).Scan(&total)
	return total, err
}

// Take implements research.SharedState. An allowance is only the time when it will be full again.
func (s *Store) Take(ctx context.Context, key string, interval time.Duration, burst int) (wait time.Duration, err error) {
	err = s.write(ctx, s.routine, func(t transaction) error {
		var full int64
		err := t.row("SELECT expires FROM commons WHERE kind = 'allowance' AND key = ?", key).Scan(&full)
		if err := noRowsIs(nil, err); err != nil {
			return err
		}
		at := now()
		step := interval.Microseconds()
		full = max(full, at) + step
		short := full - at - int64(max(burst, 1))*step
		if short > 0 {
			wait = time.Duration(short) * time.Microsecond
			return nil
		}
		return t.exec("REPLACE INTO commons VALUES ('allowance', ?, ?, NULL)", key, full)
	})
	return wait, err
}

package redis

import (
	"context"
	"crypto/rand"
	"time"
)

// Cached implements research.SharedState.
func (s *Store) Cached(ctx context.Context, key string) ([]byte, error) {
	value, err := s.client.Get(ctx, s.key("cache", key)).Result()
	if err != nil {
		return nil, nilIsNotFound(err)
	}
	return []byte(value), nil
}

// Cache implements research.SharedState.
func (s *Store) Cache(ctx context.Context, key string, value []byte, ttl time.Duration) error {
	return s.do(ctx, "cache", []string{s.key("cache", key)}, value, ttl.Microseconds()).Err()
}

// Add implements research.SharedState.
func (s *Store) Add(ctx context.Context, key string, delta int64, ttl time.Duration) (int64, error) {
	return s.do(ctx, "add", s.keysOfOneCall("counter", key), delta, ttl.Microseconds()).Int64()
}

// AddOnce implements research.Store. The id is remembered as one more counter.
func (s *Store) AddOnce(ctx context.Context, id string, deltas map[string]int64, ttl time.Duration) error {
	keys := []string{s.key("counter", id)}
	args := []any{ttl.Microseconds()}
	for key, delta := range deltas {
		keys = append(keys, s.key("counter", key))
		args = append(args, delta)
	}
	return s.do(ctx, "addOnce", keys, args...).Err()
}

// Take implements research.SharedState.
func (s *Store) Take(ctx context.Context, key string, interval time.Duration, burst int) (time.Duration, error) {
	wait, err := s.do(ctx, "take", s.keysOfOneCall("allowance", key), interval.Microseconds(), max(burst, 1)).Int64()
	return time.Duration(wait) * time.Microsecond, err
}

// keysOfOneCall returns the key to change, and a new one for the answer, by which a repeated command is known.
func (s *Store) keysOfOneCall(kind, key string) []string {
	return []string{s.key(kind, key), s.key("reply", rand.Text())}
}

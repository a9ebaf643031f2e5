package redis

import (
	"context"
	"crypto/rand"
	"time"
)

// Cached implements research.Commons.
func (s *Store) Cached(ctx context.Context, key string) ([]byte, error) {
	value, err := s.client.Get(ctx, s.key("cache", key)).Result()
	if err != nil {
		return nil, nilIsNotFound(err)
	}
	return []byte(value), nil
}

// Cache implements research.Commons.
func (s *Store) Cache(ctx context.Context, key string, value []byte, ttl time.Duration) error {
	return s.do(ctx, "cache", key, value, ttl.Microseconds()).Err()
}

// Add implements research.Commons.
func (s *Store) Add(ctx context.Context, key string, delta int64, ttl time.Duration) (int64, error) {
	return s.do(ctx, "add", key, rand.Text(), delta, ttl.Microseconds()).Int64()
}

// Take implements research.Commons.
func (s *Store) Take(ctx context.Context, key string, interval time.Duration, burst int) (time.Duration, error) {
	wait, err := s.do(ctx, "take", key, rand.Text(), interval.Microseconds(), max(burst, 1)).Int64()
	return time.Duration(wait) * time.Microsecond, err
}

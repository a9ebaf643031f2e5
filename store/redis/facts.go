package redis

import (
	"context"
	"strconv"

	"github.com/redis/go-redis/v9"

	"dossier/research"
)

// Put implements research.Store.
func (s *Store) Put(ctx context.Context, lease research.Lease, facts map[string][]byte) error {
	args := []any{research.EntryKey}
	for key, value := range facts {
		action := "set"
		if value == nil {
			action = "delete"
		}
		args = append(args, action, key, value)
	}
	return s.doAs(ctx, lease, "put", args...)
}

// Facts implements research.Store.
func (s *Store) Facts(ctx context.Context, run string, keys ...string) (map[string][]byte, error) {
	// One of these stays empty.
	all := new(redis.MapStringStringCmd)
	named := new(redis.SliceCmd)
	err := s.readRun(ctx, run, func(pipe redis.Pipeliner) {
		if len(keys) == 0 {
			all = pipe.HGetAll(ctx, s.key("facts", run))
		} else {
			named = pipe.HMGet(ctx, s.key("facts", run), keys...)
		}
	})
	if err != nil {
		return nil, err
	}
	facts := map[string][]byte{}
	for key, value := range all.Val() {
		facts[key] = []byte(value)
	}
	for i, value := range named.Val() {
		if text, ok := value.(string); ok {
			facts[keys[i]] = []byte(text)
		}
	}
	return facts, nil
}

// Link implements research.Store.
func (s *Store) Link(ctx context.Context, lease research.Lease, name string) error {
	return s.doAs(ctx, lease, "link", name)
}

// Lookup implements research.Store.
func (s *Store) Lookup(ctx context.Context, name string) (string, error) {
	run, err := s.client.HGet(ctx, s.prefix+"names", name).Result()
	return run, nilIsNotFound(err)
}

// Delete implements research.Store.
func (s *Store) Delete(ctx context.Context, lease research.Lease) error {
	return s.doAs(ctx, lease, "delete")
}

// Catalogue implements research.Store. An entry that changes between its two
// reads comes in its newer form, and again next time.
func (s *Store) Catalogue(ctx context.Context, cursor int64) (map[string][]byte, int64, error) {
	changes, err := s.client.ZRangeArgsWithScores(ctx, redis.ZRangeArgs{
		Key: s.prefix + "changes", ByScore: true, Start: "(" + strconv.FormatInt(cursor, 10), Stop: "+inf",
	}).Result()
	if err != nil {
		return nil, cursor, err
	}
	entries := make(map[string][]byte, len(changes))
	if len(changes) == 0 {
		return entries, cursor, nil
	}
	runs := make([]string, len(changes))
	for i, change := range changes {
		runs[i], _ = change.Member.(string)
	}
	values, err := s.client.HMGet(ctx, s.prefix+"catalogue", runs...).Result()
	if err != nil {
		return nil, cursor, err
	}
	for i, value := range values {
		entries[runs[i]] = nil
		if text, ok := value.(string); ok {
			entries[runs[i]] = []byte(text)
		}
	}
	return entries, int64(changes[len(changes)-1].Score), nil
}

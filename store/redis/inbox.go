package redis

import (
	"context"

	"github.com/redis/go-redis/v9"
)

// Create implements research.Store.
func (s *Store) Create(ctx context.Context, run string, queued bool, eventID string, event []byte) error {
	return s.doOn(ctx, run, "create", queued, eventID, event).Err()
}

// Append implements research.Store.
func (s *Store) Append(ctx context.Context, run, eventID string, event []byte) error {
	return s.doOn(ctx, run, "append", eventID, event).Err()
}

// Inbox implements research.Store.
func (s *Store) Inbox(ctx context.Context, run string, skip int) (events [][]byte, err error) {
	var list *redis.StringSliceCmd
	err = s.readRun(ctx, run, func(pipe redis.Pipeliner) {
		list = pipe.LRange(ctx, s.key("inbox", run), int64(skip), -1)
	})
	for _, event := range list.Val() {
		events = append(events, []byte(event))
	}
	return events, err
}

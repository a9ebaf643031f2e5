package source

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/golang/groupcache/lru"
	"golang.org/x/sync/singleflight"

	"dossier/research"
)

const (
	// keepFor outlasts a run, so that it reads and cuts each page once.
	keepFor = 15 * time.Minute
	// shareFor is how long a rationed provider's reply serves other runs and replicas.
	shareFor = time.Hour
	// storeTimeout keeps a store that is down from holding up a search.
	storeTimeout = time.Second
)

// A cache keeps the values that were used last, up to a number of bytes.
type cache[T any] struct {
	bytes   int
	size    func(T) int
	flights singleflight.Group

	mu      sync.Mutex
	entries lru.Cache
	room    int
}

type cached[T any] struct {
	value   T
	size    int
	expires time.Time
}

func newCache[T any](bytes int, size func(T) int) *cache[T] {
	c := &cache[T]{bytes: bytes, size: size, room: bytes}
	c.entries.OnEvicted = func(_ lru.Key, e any) { c.room += e.(cached[T]).size }
	return c
}

func (c *cache[T]) get(key string) (value T, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e, ok := c.entries.Get(key); ok && time.Now().Before(e.(cached[T]).expires) {
		return e.(cached[T]).value, true
	}
	return value, false
}

func (c *cache[T]) put(key string, value T) {
	const overhead = 200 // of the entry itself
	e := cached[T]{value, c.size(value) + len(key) + overhead, time.Now().Add(keepFor)}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(key)
	if e.size > c.bytes {
		return // it would drive out all the rest
	}
	c.entries.Add(key, e)
	for c.room -= e.size; c.room < 0; {
		c.entries.RemoveOldest()
	}
}

// load returns the key's value, and makes it if it is missing or r is Fresh.
// Callers that are equally patient share one making. Failures are not kept.
func (c *cache[T]) load(ctx context.Context, key string, r request, produce func() (T, error)) (value T, err error) {
	flight := fmt.Sprint(key, r.Fresh, r.impatient)
	for {
		if kept, ok := c.get(key); ok && !r.Fresh {
			return kept, nil
		}
		var mine atomic.Bool
		landed := c.flights.DoChan(flight, func() (any, error) {
			mine.Store(true)
			made, err := produce()
			if ctx.Err() != nil {
				return nil, errAbandoned
			}
			if err == nil {
				c.put(key, made)
			}
			return made, err
		})
		select {
		case result := <-landed:
			if result.Err == nil {
				return result.Val.(T), nil
			}
			othersBudget := isUnpaid(result.Err) && !mine.Load()
			if !errors.Is(result.Err, errAbandoned) && !othersBudget {
				return value, result.Err
			}
		case <-ctx.Done():
		}
		if ctx.Err() != nil {
			return value, ctx.Err()
		}
	}
}

// errAbandoned tells those who wait for a value that its maker's run was stopped, and one of them must take over.
var errAbandoned = errors.New("abandoned")

// sharedResult keeps a public provider's reply in the store, which may be nil or down.
func sharedResult[T any](ctx context.Context, shared research.SharedState, key string, fresh bool, fetch func() (T, error)) (value T, err error) {
	if shared == nil {
		return fetch()
	}
	key = "search/" + key
	if !fresh {
		ctx, cancel := context.WithTimeout(ctx, storeTimeout)
		defer cancel()
		if data, err := shared.Cached(ctx, key); err == nil && json.Unmarshal(data, &value) == nil {
			return value, nil
		}
	}
	if value, err = fetch(); err != nil {
		return value, err
	}
	data, err := json.Marshal(value)
	if err != nil {
		return value, err
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	_ = shared.Cache(ctx, key, data, shareFor) // without it, the provider is asked again
	return value, nil
}

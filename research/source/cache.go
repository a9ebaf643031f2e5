package source

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/jellydator/ttlcache/v3"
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
	entries *ttlcache.Cache[string, T]
	fits    func(T) bool
	flights singleflight.Group
}

func newCache[T any](bytes int, size func(T) int) *cache[T] {
	const overhead = 200 // of the entry itself
	cost := func(e ttlcache.CostItem[string, T]) uint64 { return uint64(size(e.Value) + len(e.Key) + overhead) }
	return &cache[T]{
		entries: ttlcache.New(ttlcache.WithMaxCost(uint64(bytes), cost), ttlcache.WithDisableTouchOnHit[string, T]()),
		fits:    func(value T) bool { return size(value) < bytes },
	}
}

func (c *cache[T]) get(key string) (value T, ok bool) {
	if e := c.entries.Get(key); e != nil {
		return e.Value(), true
	}
	return value, false
}

func (c *cache[T]) put(key string, value T) {
	if c.fits(value) { // A larger one would drive out all the rest.
		c.entries.Set(key, value, keepFor)
	} else {
		c.entries.Delete(key)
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
func sharedResult[T any](
	ctx context.Context, shared research.SharedState, key string, fresh bool, fetch func() (T, error),
) (value T, err error) {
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

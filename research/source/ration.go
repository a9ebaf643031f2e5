package source

import (
	"context"
	"strconv"
	"sync"
	"time"

	"dossier/research"
	"dossier/research/provider"
)

// rationWindow is a minute, and a little for a request that is slow to arrive.
const rationWindow = 62 * time.Second

// A ration allows a number of requests in any minute, across replicas.
//
// A token bucket cannot: one that lets a report have its ten requests at once
// lets it have twenty in the first minute. So each request takes a place, which
// comes free a minute later.
type ration struct {
	name    string
	commons research.Commons // may be nil

	mu   sync.Mutex
	free []time.Time // when each place is, as far as this process knows
}

// take waits for a place, unless r is impatient. Optional requests leave the last fifth to the others.
func (ra *ration) take(ctx context.Context, r request) error {
	for {
		wait := ra.try(ctx, r.Optional)
		if wait == 0 {
			return nil
		}
		if r.impatient {
			return provider.ErrRationed
		}
		research.AccountOf(ctx).Pause(time.Now().Add(wait))
		if err := sleep(ctx, wait); err != nil {
			return err
		}
	}
}

// try takes a place, or returns how long until one is free.
func (ra *ration) try(ctx context.Context, optional bool) time.Duration {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	ra.mu.Lock()
	defer ra.mu.Unlock()
	places := ra.free
	if optional {
		places = places[:len(places)*4/5]
	}
	soonest := rationWindow
	for i := range places {
		wait := time.Until(places[i])
		if wait <= 0 && ra.commons != nil {
			// With the store down this gives no wait, and each process rations itself.
			wait, _ = ra.commons.Take(ctx, "ration/"+ra.name+"/"+strconv.Itoa(i), rationWindow, 1)
		}
		if wait <= 0 {
			places[i] = time.Now().Add(rationWindow)
			return 0
		}
		places[i], soonest = time.Now().Add(wait), min(soonest, wait)
	}
	return soonest
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

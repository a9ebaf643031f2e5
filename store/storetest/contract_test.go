package storetest_test

import (
	"context"
	"errors"
	"reflect"
	"testing"
	"time"

	"dossier/research"
	"dossier/store/storetest"
)

const (
	long  = time.Minute           // a lease that outlasts any test
	short = 50 * time.Millisecond // one that a test waits out
	// quiet is how long Next must stay silent: more than a poll or a blocking read of either store.
	quiet = 450 * time.Millisecond
)

type facts = map[string][]byte

// A session is one handle on a store, whose helpers fail the test on any error.
type session struct {
	research.Store
	t   *testing.T
	ctx context.Context
}

// each gives test two handles on one store, as two processes would have.
func each(t *testing.T, test func(t *testing.T, a, b session)) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, open func() research.Store) {
		test(t, session{open(), t, t.Context()}, session{open(), t, t.Context()})
	})
}

func (s session) is(err, want error) {
	s.t.Helper()
	if !errors.Is(err, want) {
		s.t.Fatalf("error = %v, want %v", err, want)
	}
}

func (s session) ok(err error) {
	s.t.Helper()
	s.is(err, nil)
}

func (s session) equal(got, want any) {
	s.t.Helper()
	if !reflect.DeepEqual(got, want) {
		s.t.Fatalf("got %#v, want %#v", got, want)
	}
}

func (s session) queue(run string) {
	s.t.Helper()
	s.ok(s.Create(s.ctx, run, true, "start", []byte("start")))
}

func (s session) send(run, event string) {
	s.t.Helper()
	s.ok(s.Append(s.ctx, run, event, []byte(event)))
}

func (s session) claim(run string, ttl time.Duration) research.Lease {
	s.t.Helper()
	lease, err := s.Claim(s.ctx, run, ttl)
	s.ok(err)
	return lease
}

// own makes a terminal's run and claims it.
func (s session) own(run string) research.Lease {
	s.t.Helper()
	s.ok(s.Create(s.ctx, run, false, "start", []byte("start")))
	return s.claim(run, long)
}

func (s session) next(run string, ttl time.Duration) research.Lease {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.ctx, 20*time.Second)
	defer cancel()
	lease, err := s.Next(ctx, ttl)
	s.ok(err)
	s.equal(lease.Run, run)
	return lease
}

func (s session) nothingNext() {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.ctx, quiet)
	defer cancel()
	if lease, err := s.Next(ctx, long); !errors.Is(err, context.DeadlineExceeded) {
		s.t.Fatalf("Next = %v, %v; want it to wait", lease, err)
	}
}

func (s session) inbox(run string, skip int) (events []string) {
	s.t.Helper()
	raw, err := s.Inbox(s.ctx, run, skip)
	s.ok(err)
	for _, event := range raw {
		events = append(events, string(event))
	}
	return events
}

func (s session) facts(run string, keys ...string) facts {
	s.t.Helper()
	found, err := s.Facts(s.ctx, run, keys...)
	s.ok(err)
	return found
}

// refused checks that nothing can be done with a lease.
func (s session) refused(lease research.Lease) {
	s.t.Helper()
	s.is(s.Put(s.ctx, lease, facts{"stale": []byte("x")}), research.ErrLeaseLost)
	s.is(s.Put(s.ctx, lease, nil), research.ErrLeaseLost)
	s.is(s.Link(s.ctx, lease, "stale"), research.ErrLeaseLost)
	s.is(s.Renew(s.ctx, lease, long), research.ErrLeaseLost)
	s.is(s.Release(s.ctx, lease, 0), research.ErrLeaseLost)
	s.is(s.Delete(s.ctx, lease), research.ErrLeaseLost)
}

func errorOf[T any](_ T, err error) error { return err }

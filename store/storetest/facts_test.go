package storetest_test

import (
	"bytes"
	"fmt"
	"sync"
	"testing"
	"time"

	"dossier/research"
)

func TestFactsComeBackByteForByte(t *testing.T) {
	each(t, func(_ *testing.T, a, b session) {
		const run = "run:'潮汐' *"
		lease := a.own(run)
		a.equal(a.facts(run), facts{})
		want := facts{"interview/1/2": []byte("\x00\xff"), `"節" ?`: []byte("12"), "empty": {}, "large": bytes.Repeat([]byte("ab"), 1<<20)}
		a.ok(a.Put(a.ctx, lease, want))
		b.equal(b.facts(run), want)
		b.equal(b.facts(run, "empty", "missing", `"節" ?`), facts{"empty": {}, `"節" ?`: []byte("12")})
		b.equal(b.facts(run, "missing"), facts{})

		a.ok(a.Put(a.ctx, lease, facts{"large": nil, "missing": nil, "empty": []byte("full")}))
		b.equal(b.facts(run, "large", "missing", "empty"), facts{"empty": []byte("full")})
	})
}

func TestThousandsOfFactsFitOneCall(t *testing.T) {
	each(t, func(_ *testing.T, a, _ session) {
		want, keys := facts{}, []string{}
		for i := range 5000 {
			keys = append(keys, fmt.Sprint("passage/", i))
			want[keys[i]] = []byte(keys[i])
		}
		a.ok(a.Put(a.ctx, a.own("r"), want))
		a.equal(a.facts("r", keys...), want)
	})
}

func TestAReaderSeesAllOfAPutOrNone(t *testing.T) {
	each(t, func(t *testing.T, a, b session) {
		lease, done := a.own("r"), make(chan struct{})
		go func() {
			defer close(done)
			for i := range 100 {
				if err := a.Put(a.ctx, lease, facts{"x": {byte(i)}, "y": {byte(i)}}); err != nil {
					t.Error(err)
				}
			}
		}()
		for writing := true; writing; {
			select {
			case <-done:
				writing = false
			case <-time.After(100 * time.Microsecond):
			}
			if got := b.facts("r"); !bytes.Equal(got["x"], got["y"]) {
				t.Errorf("saw half of a Put: %v", got)
			}
		}
	})
}

func TestANameBelongsToTheRunThatTookItLast(t *testing.T) {
	each(t, func(_ *testing.T, a, b session) {
		first, second := a.own("first"), a.own("second")
		a.is(errorOf(a.Lookup(a.ctx, "thread")), research.ErrNotFound)
		for _, lease := range []research.Lease{first, second, second} {
			a.ok(a.Link(a.ctx, lease, "thread"))
		}
		a.ok(a.Delete(a.ctx, first))
		run, err := b.Lookup(b.ctx, "thread")
		b.ok(err)
		b.equal(run, "second")
	})
}

func TestDeleteLeavesNothingOfARun(t *testing.T) {
	each(t, func(t *testing.T, a, b session) {
		a.queue("r")
		lease := a.next("r", short)
		a.send("r", "more")
		a.ok(a.Put(a.ctx, lease, facts{"k": []byte("v"), research.EntryKey: []byte("entry")}))
		a.ok(a.Link(a.ctx, lease, "thread"))
		a.ok(a.Delete(a.ctx, lease))

		b.is(errorOf(b.Facts(b.ctx, "r")), research.ErrNotFound)
		b.is(errorOf(b.Lookup(b.ctx, "thread")), research.ErrNotFound)
		b.is(b.Append(b.ctx, "r", "late", nil), research.ErrNotFound)
		b.nothingNext()

		if again := b.own("r"); again.Fence <= lease.Fence {
			t.Errorf("fence went from %d to %d", lease.Fence, again.Fence)
		}
		a.refused(lease)
		b.send("r", "more")
		b.equal(b.inbox("r", 0), []string{"start", "more"})
		b.equal(b.facts("r"), facts{})
	})
}

func TestTheCatalogueGivesWhatChangedSinceTheCursor(t *testing.T) {
	each(t, func(_ *testing.T, a, b session) {
		var cursor int64
		changed := func(want facts) {
			b.t.Helper()
			entries, next, err := b.Catalogue(b.ctx, cursor)
			b.ok(err)
			b.equal(entries, want)
			cursor = next
		}
		list := func(lease research.Lease, entry []byte) {
			a.ok(a.Put(a.ctx, lease, facts{research.EntryKey: entry}))
		}
		changed(facts{})
		x, y, z := a.own("x"), a.own("y"), a.own("z")
		list(x, []byte("x1"))
		list(y, []byte("y1"))
		list(x, []byte("x2"))
		changed(facts{"x": []byte("x2"), "y": []byte("y1")})
		a.ok(a.Put(a.ctx, y, facts{"other": []byte("fact")}))
		changed(facts{})
		a.ok(a.Delete(a.ctx, x))
		list(z, []byte{})
		changed(facts{"x": nil, "z": {}})
		list(z, nil)
		changed(facts{"z": nil})
		cursor = 0
		changed(facts{"x": nil, "y": []byte("y1"), "z": nil})
	})
}

func TestACachedValueLastsForItsTime(t *testing.T) {
	each(t, func(_ *testing.T, a, b session) {
		a.is(errorOf(a.Cached(a.ctx, "kept")), research.ErrNotFound)
		for _, key := range []string{"kept", "brief", "dropped"} {
			a.ok(a.Cache(a.ctx, key, []byte("old"), long))
		}
		a.ok(a.Cache(a.ctx, "kept", []byte("\x00new"), long))
		a.ok(a.Cache(a.ctx, "brief", []byte("new"), short))
		a.ok(a.Cache(a.ctx, "dropped", []byte("new"), 0))
		b.is(errorOf(b.Cached(b.ctx, "dropped")), research.ErrNotFound)
		time.Sleep(2 * short)
		b.is(errorOf(b.Cached(b.ctx, "brief")), research.ErrNotFound)
		value, err := b.Cached(b.ctx, "kept")
		b.ok(err)
		b.equal(value, []byte("\x00new"))
	})
}

func (s session) add(key string, delta int64, ttl time.Duration) int64 {
	total, err := s.Add(s.ctx, key, delta, ttl)
	if err != nil {
		s.t.Error(err)
	}
	return total
}

func TestACounterMissesNoChange(t *testing.T) {
	each(t, func(_ *testing.T, a, b session) {
		a.ok(a.Cache(a.ctx, "spent", []byte("another thing"), long))
		var adders sync.WaitGroup
		for i := range 40 {
			adders.Go(func() { []session{a, b}[i%2].add("spent", 3, long) })
		}
		adders.Wait()
		a.equal(a.add("spent", -121, long), int64(-1))
		a.equal(a.add("spent", 1<<60, long), int64(1<<60-1))
	})
}

func TestChangesWithOneIDCountOnce(t *testing.T) {
	each(t, func(_ *testing.T, a, b session) {
		a.add("tokens", 1, long)
		for _, s := range []session{a, b, a} {
			s.ok(s.AddOnce(s.ctx, "first", map[string]int64{"tokens": 20, "dollars": 3}, long))
		}
		b.ok(b.AddOnce(b.ctx, "second", map[string]int64{"tokens": 300}, long))
		a.equal(a.add("tokens", 0, long), int64(321))
		a.equal(a.add("dollars", 0, long), int64(3))
	})
}

func TestACounterExpiresFromWhenItWasMade(t *testing.T) {
	each(t, func(_ *testing.T, a, _ session) {
		a.add("old", 5, long)
		a.add("old", 1, short)
		a.add("brief", 5, short)
		time.Sleep(2 * short)
		a.equal(a.add("brief", 1, long), int64(1))
		a.equal(a.add("brief", 1, long), int64(2))
		a.equal(a.add("old", 0, long), int64(6))
	})
}

func TestAnAllowanceIsSharedAndRefills(t *testing.T) {
	each(t, func(t *testing.T, a, b session) {
		take := func(s session, key string, interval time.Duration, burst int) time.Duration {
			wait, err := s.Take(s.ctx, key, interval, burst)
			s.ok(err)
			return wait
		}
		for _, s := range []session{a, b, a} {
			s.equal(take(s, "wiki", time.Hour, 3), time.Duration(0))
		}
		for range 3 { // being refused costs nothing
			if wait := take(b, "wiki", time.Hour, 3); wait < 59*time.Minute || wait > time.Hour {
				t.Errorf("wait = %v, want just under an hour", wait)
			}
		}
		a.equal(take(a, "arxiv", short, 1), time.Duration(0))
		time.Sleep(short + time.Millisecond)
		b.equal(take(b, "arxiv", short, 1), time.Duration(0))
	})
}

package storetest_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"dossier/research"
)

func TestEventsArriveOnceAndInOrder(t *testing.T) {
	each(t, func(_ *testing.T, a, b session) {
		a.queue("r")
		b.ok(b.Create(b.ctx, "r", true, "other", []byte("a second start")))
		for _, event := range []string{"z", "a", "z", "start"} {
			b.send("r", event)
		}
		a.equal(a.inbox("r", 0), []string{"start", "z", "a"})
		a.equal(a.inbox("r", 2), []string{"a"})
		a.equal(a.inbox("r", 9), []string(nil))
		a.queue("other")
		a.send("other", "z")
		a.equal(a.inbox("other", 1), []string{"z"})
	})
}

func TestAMissingRunIsNotFound(t *testing.T) {
	each(t, func(_ *testing.T, a, _ session) {
		a.is(a.Append(a.ctx, "r", "e", nil), research.ErrNotFound)
		a.is(errorOf(a.Inbox(a.ctx, "r", 0)), research.ErrNotFound)
		a.is(errorOf(a.Facts(a.ctx, "r")), research.ErrNotFound)
		a.is(errorOf(a.Facts(a.ctx, "r", "key")), research.ErrNotFound)
		a.is(errorOf(a.Claim(a.ctx, "r", long)), research.ErrNotFound)
		a.refused(research.Lease{Run: "r", Fence: 1})
	})
}

func TestRunsAreHandedOutOldestFirstAndOnce(t *testing.T) {
	each(t, func(_ *testing.T, a, b session) {
		a.queue("z")
		a.queue("a")
		a.refused(research.Lease{Run: "z"})
		a.send("z", "more")
		b.next("z", long)
		a.next("a", long)
		a.send("z", "while held")
		a.is(errorOf(a.Claim(a.ctx, "z", long)), research.ErrBusy)
		a.nothingNext()
	})
}

func TestATerminalsRunIsNeverHandedOut(t *testing.T) {
	each(t, func(_ *testing.T, a, b session) {
		a.ok(a.Release(a.ctx, a.own("released"), 0))
		a.send("released", "more")
		a.queue("released") // it exists, so this changes nothing
		abandoned := a.own("abandoned")
		a.ok(a.Renew(a.ctx, abandoned, short))
		b.nothingNext()
		b.claim("abandoned", long)
		a.refused(abandoned)
	})
}

func TestAReleasedRunSleepsUntilANewEvent(t *testing.T) {
	each(t, func(_ *testing.T, a, b session) {
		a.queue("r")
		lease := a.next("r", short)
		a.ok(a.Release(a.ctx, lease, 1))
		a.refused(lease)
		a.send("r", "start") // delivered twice
		b.nothingNext()
		a.send("r", "approve")
		b.next("r", long)
	})
}

func TestARunWithUnseenEventsStaysAwake(t *testing.T) {
	each(t, func(_ *testing.T, a, b session) {
		a.queue("r")
		a.ok(a.Release(a.ctx, a.next("r", long), 0))
		lease := b.next("r", long)
		seen := len(b.inbox("r", 0))
		a.send("r", "just too late")
		b.ok(b.Release(b.ctx, lease, seen))
		a.next("r", long)
	})
}

func TestAClaimHidesARunButKeepsItsWakeUp(t *testing.T) {
	each(t, func(_ *testing.T, a, b session) {
		a.queue("r")
		lease := a.claim("r", long)
		b.send("r", "during the claim")
		b.nothingNext()
		a.ok(a.Release(a.ctx, lease, 1))
		b.next("r", long)
	})
}

func TestADeadOwnersRunGoesToAnotherAndItIsFencedOff(t *testing.T) {
	each(t, func(t *testing.T, a, b session) {
		a.queue("r")
		first := a.next("r", short)
		second := b.next("r", long)
		if second.Fence <= first.Fence {
			t.Errorf("fence went from %d to %d", first.Fence, second.Fence)
		}
		a.refused(first)
		b.equal(b.facts("r"), facts{})

		b.ok(b.Release(b.ctx, second, 1))
		a.claim("r", short) // and dies with the run asleep
		b.next("r", long)
	})
}

func TestAnExpiredLeaseThatNobodyTookIsStillGood(t *testing.T) {
	each(t, func(_ *testing.T, a, b session) {
		b.queue("older") // so that Next notices the leases' end, but takes this
		a.queue("renewed")
		a.queue("released")
		renewed, released := a.claim("renewed", short), a.claim("released", short)
		time.Sleep(2 * short)
		b.next("older", long)
		a.ok(a.Put(a.ctx, renewed, facts{"k": []byte("v")}))
		a.ok(a.Renew(a.ctx, renewed, long))
		a.ok(a.Release(a.ctx, released, 1))
		b.nothingNext()
	})
}

func TestACancelledNextTakesNothingWithIt(t *testing.T) {
	each(t, func(_ *testing.T, a, b session) {
		ctx, cancel := context.WithCancel(a.ctx)
		time.AfterFunc(short, cancel)
		a.is(errorOf(a.Next(ctx, long)), context.Canceled)
		b.queue("r")
		a.is(errorOf(a.Next(ctx, long)), context.Canceled)
		b.next("r", long)
	})
}

func TestOnlyOneOfManyClaimsWins(t *testing.T) {
	each(t, func(t *testing.T, a, b session) {
		a.queue("r")
		var won atomic.Int32
		var claims sync.WaitGroup
		for i := range 16 {
			claims.Go(func() {
				if _, err := []session{a, b}[i%2].Claim(a.ctx, "r", long); err == nil {
					won.Add(1)
				} else if !errors.Is(err, research.ErrBusy) {
					t.Error(err)
				}
			})
		}
		claims.Wait()
		a.equal(won.Load(), int32(1))
	})
}

func TestWorkersShareTheRunsAndMissNoEvent(t *testing.T) {
	const runs, events = 8, 25
	each(t, func(t *testing.T, a, b session) {
		ctx, allSeen := context.WithTimeout(a.ctx, 30*time.Second)
		defer allSeen()
		var mu sync.Mutex
		seen, held, total, turns := map[string]int{}, map[string]bool{}, 0, [2]int{}
		work := func(replica int, s session) error {
			lease, err := s.Next(ctx, long)
			if err != nil {
				return err
			}
			mu.Lock()
			if held[lease.Run] {
				t.Errorf("%s has two owners", lease.Run)
			}
			held[lease.Run] = true
			mu.Unlock()
			inbox, err := s.Inbox(s.ctx, lease.Run, 0)
			mu.Lock()
			turns[replica]++
			total += len(inbox) - seen[lease.Run]
			seen[lease.Run], held[lease.Run] = len(inbox), false
			if total == runs*(events+1) {
				allSeen()
			}
			mu.Unlock()
			return errors.Join(err, s.Release(s.ctx, lease, len(inbox)))
		}
		var everyone sync.WaitGroup
		for i := range runs {
			run, s := fmt.Sprint("r", i), []session{a, b}[i%2]
			s.queue(run)
			everyone.Go(func() {
				for event := range events {
					time.Sleep(5 * time.Millisecond)
					if err := s.Append(s.ctx, run, fmt.Sprint(event), nil); err != nil {
						t.Error(err)
					}
				}
			})
			everyone.Go(func() {
				for ctx.Err() == nil {
					if err := work(i%2, s); err != nil && !errors.Is(err, ctx.Err()) {
						t.Error(err)
						return
					}
				}
			})
		}
		everyone.Wait()
		a.equal(total, runs*(events+1))
		if min(turns[0], turns[1]) == 0 {
			t.Errorf("turns by replica = %v, want some for each", turns)
		}
	})
}

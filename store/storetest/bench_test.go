package storetest_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"dossier/research"
	"dossier/store"
	"dossier/store/storetest"
)

func eachBenchmark(b *testing.B, bench func(b *testing.B, s research.Store)) {
	b.Run("sqlite", func(b *testing.B) { bench(b, storetest.Open(b, store.Config{DataDir: b.TempDir()})) })
	b.Run("redis", func(b *testing.B) {
		bench(b, storetest.Open(b, store.Config{RedisURL: storetest.StartRedis(b, "appendonly yes").URL()}))
	})
}

func hold(ctx context.Context, s research.Store, run string) (research.Lease, error) {
	if err := s.Create(ctx, run, false, "start", make([]byte, 300)); err != nil {
		return research.Lease{}, err
	}
	return s.Claim(ctx, run, long)
}

// BenchmarkCreateBeside200Runs measures what a Slack acknowledgement waits for. Twice
// a second each run reads its inbox and stores 8 kB; every three seconds it renews its lease.
func BenchmarkCreateBeside200Runs(b *testing.B) {
	eachBenchmark(b, func(b *testing.B, s research.Store) {
		ctx, stop := context.WithCancel(b.Context())
		var runs sync.WaitGroup
		defer runs.Wait()
		defer stop()
		for i := range 200 {
			lease, err := hold(ctx, s, fmt.Sprint("busy", i))
			if err != nil {
				b.Fatal(err)
			}
			runs.Go(func() {
				time.Sleep(rand.N(500 * time.Millisecond))
				for step := i; ctx.Err() == nil; step++ {
					_, err := s.Inbox(ctx, lease.Run, 1)
					if err == nil {
						err = s.Put(ctx, lease, facts{fmt.Sprint("step/", step): make([]byte, 8000), research.EntryKey: make([]byte, 400)})
					}
					if err == nil && step%6 == 0 {
						err = s.Renew(ctx, lease, long)
					}
					if err != nil && ctx.Err() == nil {
						b.Error(err)
					}
					time.Sleep(500 * time.Millisecond)
				}
			})
		}
		time.Sleep(500 * time.Millisecond)
		var waits []time.Duration
		for b.Loop() {
			start := time.Now()
			if err := s.Create(ctx, fmt.Sprint("new", len(waits)), true, "start", make([]byte, 300)); err != nil {
				b.Fatal(err)
			}
			waits = append(waits, time.Since(start))
			time.Sleep(5 * time.Millisecond)
		}
		slices.Sort(waits)
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(waits[len(waits)/2].Seconds()*1000, "p50-ms")
		b.ReportMetric(waits[len(waits)*99/100].Seconds()*1000, "p99-ms")
	})
}

func BenchmarkCatalogueOf10000(b *testing.B) {
	eachBenchmark(b, func(b *testing.B, s research.Store) {
		var writers sync.WaitGroup
		for writer := range 50 {
			writers.Go(func() {
				for i := range 200 {
					lease, err := hold(b.Context(), s, fmt.Sprint("run-", writer, "-", i))
					if err == nil {
						err = s.Put(b.Context(), lease, facts{research.EntryKey: make([]byte, 400)})
					}
					if err != nil {
						b.Error(err)
					}
				}
			})
		}
		writers.Wait()
		for b.Loop() {
			if entries, _, err := s.Catalogue(b.Context(), 0); err != nil || len(entries) != 10000 {
				b.Fatalf("Catalogue = %d entries, %v", len(entries), err)
			}
		}
	})
}

// BenchmarkHandOver is the time from one owner's Release to the next one's lease.
func BenchmarkHandOver(b *testing.B) {
	eachBenchmark(b, func(b *testing.B, s research.Store) {
		if err := s.Create(b.Context(), "r", true, "start", nil); err != nil {
			b.Fatal(err)
		}
		for b.Loop() {
			lease, err := s.Next(b.Context(), long)
			if err == nil {
				err = s.Release(b.Context(), lease, 0)
			}
			if err != nil {
				b.Fatal(err)
			}
		}
	})
}

// BenchmarkTakeOver is the time from the end of a dead owner's lease to the next one's.
func BenchmarkTakeOver(b *testing.B) {
	eachBenchmark(b, func(b *testing.B, s research.Store) {
		if err := s.Create(b.Context(), "r", true, "start", nil); err != nil {
			b.Fatal(err)
		}
		var latest time.Duration
		for end := time.Now(); b.Loop(); end = time.Now().Add(short) {
			if _, err := s.Next(b.Context(), short); err != nil {
				b.Fatal(err)
			}
			latest = max(latest, time.Since(end))
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(latest.Seconds()*1000, "worst-ms")
	})
}

// Package storetest runs tests on both stores, and holds the contract suite that both pass.
package storetest

import (
	"testing"

	"dossier/research"
	"dossier/store"
)

// Each runs test once for each back end, on an empty store. Every call of open
// gives another handle on the same data, as another process would have.
func Each(t *testing.T, test func(t *testing.T, open func() research.Store)) {
	t.Helper()
	EachConfig(t, func(t *testing.T, cfg store.Config) {
		test(t, func() research.Store { return Open(t, cfg) })
	})
}

// EachConfig is Each for tests that open the store themselves.
func EachConfig(t *testing.T, test func(t *testing.T, cfg store.Config)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) { test(t, store.Config{DataDir: t.TempDir()}) })
	t.Run("redis", func(t *testing.T) { test(t, store.Config{RedisURL: RedisURL(t)}) })
}

// Open opens a store until the test ends.
func Open(t testing.TB, cfg store.Config) store.Store {
	t.Helper()
	s, err := store.Open(t.Context(), cfg)
	if err != nil {
		t.Fatalf("open the store: %v", err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Errorf("close the store: %v", err)
		}
	})
	return s
}

package journal

import (
	"context"

	"dossier/research"
)

// Ledger returns the frontend's part of the journal.
func (j *Journal) Ledger() research.Ledger { return ledger{j} }

type ledger struct{ j *Journal }

func (l ledger) Get(key string) []byte { return l.j.fact(ledgerPrefix + key) }

func (l ledger) Put(_ context.Context, key string, value []byte) error {
	return l.j.put(map[string][]byte{ledgerPrefix + key: value})
}

func (l ledger) Link(_ context.Context, name string) error {
	return l.j.Persist(func(ctx context.Context) error { return l.j.store.Link(ctx, l.j.lease, name) })
}

// Held also renews the lease.
func (l ledger) Held(ctx context.Context) error { return l.j.Renew(ctx) }

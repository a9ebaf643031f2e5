package research

import (
	"encoding/json"
	"fmt"
	"slices"
)

// The keys of a run's facts, beside EntryKey.
const (
	recordKey    = "run"
	booksKey     = "books"
	evidenceKey  = "evidence" // the passages that stored claims cite; they outlast the steps
	stepPrefix   = "step/"    // scaffolding: swept away once the run is at rest
	ledgerPrefix = "face/"
)

// A record is a Run with what its owner must remember besides.
type record struct {
	Run
	// Applied counts the inbox's events that have been dealt with.
	Applied int `json:"applied"`
	// Released holds the IDs of the planned sections that are settled, with or without text.
	Released []string `json:"released,omitempty"`
	// Stopping is true from a stop until what was checked has been gathered.
	Stopping bool `json:"stopping,omitempty"`
	// Dormant is true from the expiry of its steps until its next change. No work is done ahead for it.
	Dormant bool `json:"dormant,omitempty"`
	// Baseline is the usage from which the caps count. Each retry and exchange starts afresh.
	Baseline Usage `json:"baseline,omitzero"`
	// Seen holds the sentences that the report's writing had to choose from, so that a refresh knows what is new.
	Seen fingerprints `json:"seen,omitempty"`
	// Retired holds the IDs of passages that a correction superseded. They are never shown to a model again.
	Retired []string `json:"retired,omitempty"`
}

// The books are written with every other fact, so they never lag behind a stored result.
type books struct {
	Usage   Usage    `json:"usage"`
	Queries []string `json:"queries,omitempty"`
	// Tainted is true once any private text has been read.
	Tainted bool `json:"tainted,omitempty"`
	// Attempts counts the owners in a row who began work and stored no step.
	Attempts int `json:"attempts,omitempty"`
}

// pending returns the index of the first exchange without an outcome, or -1.
func (r *record) pending() int {
	return slices.IndexFunc(r.Exchanges, func(e Exchange) bool { return !e.Settled() })
}

// atRest reports whether no step that was stored will be needed again.
func (r *record) atRest() bool {
	return r.Status == Cancelled || (r.Status == Done || r.Status == Stopped) && r.pending() < 0
}

// encode cannot fail on the engine's own types, which hold no channel, function or NaN.
func encode(v any) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}

// decode leaves v alone if the fact is absent.
func decode(data []byte, v any) error {
	if data == nil {
		return nil
	}
	if err := json.Unmarshal(data, v); err != nil {
		return fmt.Errorf("reading a stored %T: %w", v, err)
	}
	return nil
}

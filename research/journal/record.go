// Package journal is what is stored of one run, and the only way to change it: its record, its
// spending, the passages that it cites, and the steps that let unfinished work go on without paying twice.
package journal

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"dossier/research"
	"dossier/research/evidence"
)

// The keys of a run's facts, beside research.EntryKey.
const (
	recordKey    = "run"
	spendingKey  = "books"
	evidenceKey  = "evidence" // the passages that stored claims cite; they outlast the steps
	stepPrefix   = "step/"    // deleted once the run is at rest
	ledgerPrefix = "face/"    // the frontend's own
)

// A Record is a Run with what its owner must remember besides.
type Record struct {
	research.Run
	// Format is the version of the stored form. See migrate.go.
	Format int `json:"format,omitempty"`
	// Applied counts the inbox's events that have been dealt with.
	Applied int `json:"applied"`
	// Stopping is true from a stop until what was checked has been gathered.
	Stopping bool `json:"stopping,omitempty"`
	// Dormant is true from the expiry of its steps until its next change. No work is done ahead for it.
	Dormant bool `json:"dormant,omitempty"`
	// Baseline is the usage from which the caps count. Each retry and exchange starts afresh.
	Baseline research.Usage `json:"baseline,omitzero"`
	// Seen, SeenInPart, Retired and Retried are as in research.Memory.
	Seen       evidence.Fingerprints `json:"seen,omitempty"`
	SeenInPart bool                  `json:"seen_in_part,omitempty"`
	Retired    []string              `json:"retired,omitempty"`
	Retried    []string              `json:"retried,omitempty"`
	// Versions holds the report as it was before each change that can be undone, oldest first.
	Versions []Version `json:"versions,omitempty"`
}

// A Version is a report before a change. It leaves out the sources, and the blocks of the sections that the change spared.
type Version struct {
	Report     research.Report `json:"report"`
	Retired    []string        `json:"retired,omitempty"`
	Replaced   time.Time       `json:"replaced"`
	ReplacedBy string          `json:"replaced_by,omitempty"`
}

// AtRest reports whether no stored step will be needed again.
func (r Record) AtRest() bool {
	finished := r.Status == research.Done || r.Status == research.Stopped
	return r.Status == research.Cancelled || finished && r.PendingExchange() < 0
}

// Spending is written with every other fact, so it never lags behind a stored result.
type Spending struct {
	Usage   research.Usage `json:"usage"`
	Queries []string       `json:"queries,omitempty"` // sent to public providers
	// ReadPrivate is true once any private text has been read.
	ReadPrivate bool `json:"tainted,omitempty"`
	// Attempts counts the owners in a row who began work and stored no step.
	Attempts int `json:"attempts,omitempty"`
	// Bills are those that have not been posted, by ID. The map is replaced whole, never changed in place.
	Bills map[string]Bill `json:"bills,omitempty"`
}

// stored is a run's facts, decoded.
type stored struct {
	record   Record
	spending Spending
	passages []evidence.Passage
}

// decodeFacts reads a run's facts in today's format, whichever they were written in.
func decodeFacts(id string, facts map[string][]byte) (s stored, err error) {
	s.record, err = decodeRecord(id, facts[recordKey])
	return s, errors.Join(err, Decode(facts[spendingKey], &s.spending), Decode(facts[evidenceKey], &s.passages))
}

// Encode returns the stored form of a value. It cannot fail on our own types, which hold no channel, function or NaN.
func Encode(v any) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}

// Decode reads a stored value. It leaves v alone if data is nil, as that of an absent fact is.
func Decode(data []byte, v any) error {
	if data == nil {
		return nil
	}
	if err := json.Unmarshal(data, v); err != nil {
		return fmt.Errorf("reading a stored %T: %w", v, err)
	}
	return nil
}

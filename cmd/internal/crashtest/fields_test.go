package crashtest

import (
	"encoding/json"
	"strings"
	"testing"

	"dossier/research/evidence"
	"dossier/research/journal"
)

// The model's double never fills in some fields, and others are set only for a moment, so no fixture has them.
func TestStoredFieldsThatNoFixtureHasKeepTheirNames(t *testing.T) {
	const stored = `{
		"Record": {
			"stopping": true, "dormant": true,
			"outlines": [{"assumptions": ["a"], "questions": ["q"]}],
			"interviews": [{"failed": true}],
			"exchanges": [{"early": true}],
			"report": {"sections": [{"wrong_language": true, "blocks": [
				{"title": "t", "columns": ["c"], "claims": [{"formulas": ["1+1"], "assumed": ["1"], "quotes": [{"page": 1}]}]}
			]}]}
		},
		"Spending": {"attempts": 1},
		"Passage": {"page": 1, "columns": "c"}
	}`
	var facts struct {
		Record   journal.Record
		Spending journal.Spending
		Passage  evidence.Passage
	}
	decoder := json.NewDecoder(strings.NewReader(stored))
	decoder.DisallowUnknownFields()
	must(t, decoder.Decode(&facts))
}

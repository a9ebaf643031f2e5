package journal

import "testing"

func TestOnlyAReportOfFormat1HasSeenItsSourcesInPart(t *testing.T) {
	for stored, want := range map[string]bool{`{"report":{"version":1}}`: true, `{"format":2,"report":{"version":1}}`: false} {
		if r, err := decodeRecord("id", []byte(stored)); err != nil || r.SeenInPart != want {
			t.Errorf("of %s, SeenInPart = %v, %v", stored, r.SeenInPart, err)
		}
	}
}

package provider

import (
	"net/http"
	"testing"
	"time"
)

func TestAWaitIsReadFromTheBody(t *testing.T) {
	for body, want := range map[string]time.Duration{
		`[{"error": {"details": [{"retryDelay": "37s"}]}}]`:    37 * time.Second,
		`{"message": "{\"retryDelay\": \"2.5s\"}"}`:            2500 * time.Millisecond,
		"Used 8782. Please try again in 120ms. See the manual": 120 * time.Millisecond,
		"Please try again in 1m30.5s.":                         90500 * time.Millisecond,
		"Please retry after 6 seconds.":                        6 * time.Second,
		"Retry after 40 milliseconds":                          40 * time.Millisecond,
		"Try again in 2 minutes":                               2 * time.Minute,
		"Try again in a while":                                 0,
	} {
		if got, stated := statedWait(nil, []byte(body)); got != want || stated != (want > 0) {
			t.Errorf("%s: got %v, %v", body, got, stated)
		}
	}
}

func FuzzAStatedWaitIsWithinBounds(f *testing.F) {
	f.Add("1e30", "try again in 99999999h1s")
	f.Add("-1", "retryDelay: 1.2.3s")
	f.Fuzz(func(t *testing.T, header, body string) {
		if wait, stated := statedWait(http.Header{"Retry-After": {header}}, []byte(body)); stated && (wait < 0 || wait > longestWait) {
			t.Errorf("a wait of %v", wait)
		}
	})
}

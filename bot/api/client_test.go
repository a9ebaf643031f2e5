package api

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func TestCallersTakeTurnsAfterARateLimit(t *testing.T) {
	var inFlight, met atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if inFlight.Add(1) > 1 {
			met.Add(1)
		}
		time.Sleep(10 * time.Millisecond)
		inFlight.Add(-1)
		fmt.Fprint(w, `{"ok":true}`)
	}))
	defer server.Close()
	client := New("xoxb-", "xapp-", server.URL)
	client.limit("users.info").pausedUntil = time.Now().Add(200 * time.Millisecond)
	var callers sync.WaitGroup
	for range 20 {
		callers.Go(func() {
			if _, err := client.GetUserInfoContext(t.Context(), "U1"); err != nil {
				t.Error(err)
			}
		})
	}
	callers.Wait()
	if met.Load() > 0 {
		t.Errorf("%d callers came back beside another", met.Load())
	}
}

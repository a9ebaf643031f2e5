package api

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// slowSlack takes a second over each call.
type slowSlack struct{}

func (slowSlack) RoundTrip(*http.Request) (*http.Response, error) {
	time.Sleep(time.Second)
	w := httptest.NewRecorder()
	fmt.Fprint(w, `{"ok":true}`)
	return w.Result(), nil
}

func TestCallersTakeTurnsAfterARateLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := New("xoxb-", "xapp-", "http://slack.test")
		client.http.Transport = slowSlack{}
		pauseEnds := time.Now().Add(time.Second)
		client.limit("users.info").pausedUntil = pauseEnds
		var callers sync.WaitGroup
		for range 20 {
			callers.Go(func() {
				if _, err := client.GetUserInfoContext(t.Context(), "U1"); err != nil {
					t.Error(err)
				}
			})
		}
		callers.Wait()
		if took := time.Since(pauseEnds); took < 20*time.Second {
			t.Errorf("20 calls took %v, so some came back beside another", took)
		}
	})
}

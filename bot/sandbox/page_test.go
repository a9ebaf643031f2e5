package sandbox_test

import (
	"net/http"
	"strings"
	"testing"

	"dossier/bot/sandbox"
)

func gesture(t *testing.T, s *sandbox.Slack, body string, change func(*http.Request)) int {
	t.Helper()
	request, err := http.NewRequest(http.MethodPost, s.URL+"/page/gesture/"+sandbox.Alice, strings.NewReader(body))
	must(t, err)
	change(request)
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	return response.StatusCode
}

func TestThePageRefusesOtherOriginsAndHosts(t *testing.T) {
	s, _ := start(t)
	const hello = `{"kind": "type", "channel": "CGENERAL", "text": "hello"}`
	for name, change := range map[string]func(*http.Request){
		"another origin": func(r *http.Request) { r.Header.Set("Origin", "https://example.com") },
		"a null origin":  func(r *http.Request) { r.Header.Set("Origin", "null") },
		"another port":   func(r *http.Request) { r.Header.Set("Sec-Fetch-Site", "same-site") },
		"another host":   func(r *http.Request) { r.Host = "example.com:" + r.URL.Port() },
	} {
		if status := gesture(t, s, hello, change); status != http.StatusForbidden || len(s.Messages(sandbox.General)) > 0 {
			t.Errorf("%s got status %d", name, status)
		}
	}
	if status := gesture(t, s, hello, func(r *http.Request) { r.Header.Set("Origin", s.URL) }); status != http.StatusOK {
		t.Errorf("the page's own origin got status %d", status)
	}
	if _, err := sandbox.Listen(":0"); err == nil {
		t.Error("the sandbox listens beyond loopback")
	}
}

func TestTypedTextArrivesAsSlackWouldMarkItUp(t *testing.T) {
	s, _ := start(t)
	gesture(t, s, `{"kind": "type", "channel": "CGENERAL", "text": "@dossier R&D <!channel> https://example.com/a?b&c, bob@bob.test"}`, func(*http.Request) {})
	want := sandbox.Mention + " R&amp;D &lt;!channel&gt; <https://example.com/a?b&amp;c>, bob@bob.test"
	if got := s.Messages(sandbox.General)[0].Text; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

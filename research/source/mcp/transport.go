package mcp

import (
	"net/http"
	"os"
	"os/exec"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// maxMessageBytes is the most that is read of one message. A longer one breaks the connection.
const maxMessageBytes = 8 << 20

// inherited are the only variables of ours that a child process gets. Programs need them to start, and none holds a secret.
var inherited = []string{
	"PATH", "HOME", "USER", "LANG", "LC_ALL", "TZ", "TMPDIR", "SSL_CERT_FILE", "SSL_CERT_DIR",
	"APPDATA", "LOCALAPPDATA", "PATHEXT", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "USERPROFILE",
}

func (s *Server) transport() sdk.Transport {
	c := s.config
	if c.URL != "" {
		// The SDK follows no redirect to another host, so the headers reach this one alone.
		client := &http.Client{Transport: withHeaders(c.Headers)}
		return &sdk.StreamableClientTransport{
			Endpoint: c.URL, HTTPClient: client, MaxRetries: -1, DisableStandaloneSSE: true, MaxEventSize: maxMessageBytes,
		}
	}
	command := exec.Command(c.Command, c.Args...) //nolint:noctx // The session ends it, and outlives any one search.
	command.Dir = c.Dir
	command.Env = []string{} // Nil would mean all of ours.
	for _, name := range inherited {
		value, isSet := os.LookupEnv(name)
		if isSet {
			command.Env = append(command.Env, name+"="+value)
		}
	}
	for name, value := range c.Env {
		command.Env = append(command.Env, name+"="+value)
	}
	command.Stderr = &s.stderr
	command.WaitDelay = time.Second // A launcher's own child may keep the pipe open.
	return &sdk.CommandTransport{Command: command, TerminateDuration: time.Second, MaxLineLength: maxMessageBytes}
}

// withHeaders is an http.RoundTripper that adds these headers, and bounds the reply.
type withHeaders map[string]string

func (h withHeaders) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	for name, value := range h {
		request.Header.Set(name, value)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxMessageBytes)
	}
	return response, err
}

// A tail keeps the end of what a child process wrote to standard error, which says why it would not start.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(p []byte) (int, error) {
	const kept = 4096
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p...)
	t.text = t.text[max(len(t.text)-kept, 0):]
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.text)
}

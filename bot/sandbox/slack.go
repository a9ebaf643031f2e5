// Package sandbox is a small Slack on loopback: the Web API and Socket Mode
// for a bot, Go methods for the people in a test, and a page for a real person.
//
// It is written from Slack's documentation and keeps everything in memory.
// Where Slack's behaviour is unknown it takes the stricter reading.
package sandbox

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"
)

// The workspace, and the app that is installed in it.
const (
	Team    = "TSANDBOX"
	BotUser = "UDOSSIER"
	BotID   = "BDOSSIER"
	appID   = "ADOSSIER"
)

// A Slack is one workspace with one app. Its methods are safe for concurrent use.
type Slack struct {
	// URL is where the page is. APIURL and the tokens are the bot's settings.
	URL, APIURL        string
	BotToken, AppToken string
	// AckTimeout may be changed before anything is delivered.
	AckTimeout time.Duration

	server *http.Server
	alive  context.Context
	stop   context.CancelFunc
	tasks  sync.WaitGroup

	mu          sync.Mutex
	changed     chan struct{} // closed and replaced at every change
	serial      int
	lastTS      int64
	command     string
	shortcuts   []shortcut
	scopes      []string
	bannedTypes []string // of files
	hook        func(Call) Fault
	calls       []Call
	users       []User
	channels    []*Channel
	messages    map[string][]*Message // by channel, oldest first
	files       map[string]*storedFile
	modals      map[string]View // by user
	homes       map[string]View // by user
	triggers    map[string]trigger
	responses   map[string]*responder
	sockets     []*socket
	unacked     map[string]*Delivery // by envelope
}

// Listen starts a workspace with the people and channels that this package names.
// addr must be on loopback, since whoever reaches the page can spend the model's money.
func Listen(addr string) (*Slack, error) {
	host, _, err := net.SplitHostPort(addr)
	if err != nil || !isLoopback(host) {
		return nil, fmt.Errorf("%q is not a loopback address with a port, such as 127.0.0.1:8790", addr)
	}
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return nil, err
	}
	url := "http://" + listener.Addr().String()
	s := &Slack{
		URL: url, APIURL: url + "/api/",
		BotToken: "xoxb-" + rand.Text(), AppToken: "xapp-" + rand.Text(),
		changed: make(chan struct{}), command: "/research", scopes: allScopes(), AckTimeout: RealAckTimeout,
		messages: map[string][]*Message{}, files: map[string]*storedFile{},
		modals: map[string]View{}, homes: map[string]View{}, triggers: map[string]trigger{},
		responses: map[string]*responder{}, unacked: map[string]*Delivery{},
	}
	s.alive, s.stop = context.WithCancel(context.Background())
	s.furnish()

	mux := http.NewServeMux()
	mux.HandleFunc("/api/{method}", webAPI{s}.serveAPI)
	mux.HandleFunc("GET /socket/{token}", webAPI{s}.serveSocket)
	mux.HandleFunc("POST /respond/{id}", webAPI{s}.serveResponse)
	mux.HandleFunc("POST /upload/{id}", webAPI{s}.serveUpload)
	mux.HandleFunc("GET /files/{id}", webAPI{s}.serveDownload)
	mux.Handle("/", webPage{s}.pageHandler())
	s.server = &http.Server{Handler: loopbackOnly(mux), ReadHeaderTimeout: 10 * time.Second}
	s.tasks.Go(func() { _ = s.server.Serve(listener) }) // it ends with Close
	return s, nil
}

// Close stops the server and waits for its goroutines.
func (s *Slack) Close() {
	s.mu.Lock()
	s.stop()
	s.mu.Unlock()
	s.server.Close()
	s.Disconnect()
	s.tasks.Wait()
}

// loopbackOnly refuses a foreign Host, which is how a web page would get here by DNS rebinding.
func loopbackOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host, _, _ := net.SplitHostPort(r.Host)
		if !isLoopback(host) {
			http.Error(w, "The sandbox answers only at its loopback address.", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

// A shortcut is an entry that the app adds to every message's menu.
type shortcut struct {
	Name       string `json:"name"`
	CallbackID string `json:"callback_id"`
}

// Install takes the command's name, the shortcuts and the scopes from an app manifest.
// Until then the command is /research, and the bot has every scope.
func (s *Slack) Install(manifest []byte) error {
	var app struct {
		Features struct {
			Commands  []struct{ Command string } `json:"slash_commands"`
			Shortcuts []shortcut
		}
		OAuth struct{ Scopes struct{ Bot []string } } `json:"oauth_config"`
	}
	if err := json.Unmarshal(manifest, &app); err != nil {
		return fmt.Errorf("reading the app manifest: %w", err)
	}
	defer s.edit()()
	for _, c := range app.Features.Commands {
		s.command = c.Command
	}
	s.shortcuts = app.Features.Shortcuts
	s.scopes = app.OAuth.Scopes.Bot
	return nil
}

// SetScopes replaces the bot token's scopes. A method that lacks its scope is refused.
func (s *Slack) SetScopes(scopes ...string) {
	defer s.edit()()
	s.scopes = slices.Clone(scopes)
}

// Wait returns once done does, asking it again after every change in the workspace.
func (s *Slack) Wait(ctx context.Context, done func() bool) error {
	for {
		s.mu.Lock()
		changed := s.changed
		s.mu.Unlock()
		if done() {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		case <-s.alive.Done():
			return net.ErrClosed
		}
	}
}

// edit locks the workspace, and returns the function that unlocks it and wakes those who Wait.
// Unexported methods that do not serve HTTP expect the lock to be held.
func (s *Slack) edit() (done func()) {
	s.mu.Lock()
	return func() {
		close(s.changed)
		s.changed = make(chan struct{})
		s.mu.Unlock()
	}
}

// spawn runs a task that Close waits for, unless Close has begun.
func (s *Slack) spawn(task func()) {
	if s.alive.Err() == nil {
		s.tasks.Go(task)
	}
}

func (s *Slack) newID(prefix string) string {
	s.serial++
	return fmt.Sprintf("%s%08d", prefix, s.serial)
}

// newTS returns a timestamp later than all before it. Timestamps compare as strings.
func (s *Slack) newTS() string {
	s.lastTS = max(s.lastTS+1, time.Now().UnixMicro())
	return fmt.Sprintf("%d.%06d", s.lastTS/1e6, s.lastTS%1e6)
}

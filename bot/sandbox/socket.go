package sandbox

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	mathrand "math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/gorilla/websocket"
)

const (
	// RealAckTimeout is how long Slack waits for an acknowledgement, and for a modal to be opened.
	RealAckTimeout = 3 * time.Second
	// eventRetries is how often an event is sent again. Slack waits minutes between tries; the sandbox does not.
	eventRetries = 3
	maxSockets   = 10
	pingEvery    = 5 * time.Second
)

// ErrNoAck means that the bot did not acknowledge in time, so the person saw an error.
var ErrNoAck = errors.New("the app did not respond")

type envelope struct {
	Type         string          `json:"type"`
	ID           string          `json:"envelope_id,omitempty"`
	Payload      json.RawMessage `json:"payload,omitempty"`
	Reason       string          `json:"reason,omitempty"`
	RetryAttempt int             `json:"retry_attempt,omitempty"`
	RetryReason  string          `json:"retry_reason,omitempty"`
}

type socket struct {
	conn   *websocket.Conn
	outbox chan envelope
}

// send never blocks: what a stalled bot has no room for is lost, as it would be on a stalled connection.
func (c *socket) send(e envelope) {
	select {
	case c.outbox <- e:
	default:
	}
}

// A Delivery is something on its way to the bot, over any one of its connections.
// An event is sent again until it is acknowledged; a command or a click is sent once.
type Delivery struct {
	slack    *Slack
	envelope envelope
	onAck    func(payload json.RawMessage) error
	done     chan struct{}
	err      error
}

// Wait returns nil once the bot has acknowledged, or else why it never will.
func (d *Delivery) Wait() error {
	<-d.done
	return d.err
}

// Again delivers the same payload in a new envelope, as Slack does when it has missed an acknowledgement.
func (d *Delivery) Again() *Delivery {
	if d.slack == nil {
		return d
	}
	defer d.slack.edit()()
	return d.slack.deliver(d.envelope.Type, d.envelope.Payload, d.onAck)
}

// settled returns a delivery of nothing.
func settled(err error) *Delivery {
	d := &Delivery{done: make(chan struct{}), err: err}
	close(d.done)
	return d
}

func (s *Slack) deliver(kind string, payload any, onAck func(json.RawMessage) error) *Delivery {
	data, err := json.Marshal(payload)
	err = errors.Join(err, s.alive.Err())
	if err != nil {
		return settled(err)
	}
	d := &Delivery{slack: s, envelope: envelope{Type: kind, Payload: data}, onAck: onAck, done: make(chan struct{})}
	id := s.attempt(d, 0) // under the lock, so that one connection gets things in order
	s.spawn(func() {
		for retry := 1; ; retry++ {
			select {
			case <-d.done:
				return
			case <-s.alive.Done():
			case <-time.After(s.AckTimeout):
			}
			s.mu.Lock()
			_, waiting := s.unacked[id]
			delete(s.unacked, id)
			again := waiting && kind == "events_api" && retry <= eventRetries && s.alive.Err() == nil
			if again {
				id = s.attempt(d, retry)
			} else if waiting {
				d.err = ErrNoAck
				close(d.done)
			}
			s.mu.Unlock()
			if !again {
				return
			}
		}
	})
	return d
}

func (s *Slack) attempt(d *Delivery, retry int) (id string) {
	e := d.envelope
	e.ID = rand.Text()
	e.RetryAttempt = retry
	if retry > 0 {
		e.RetryReason = "timeout"
	}
	s.unacked[e.ID] = d
	if len(s.sockets) > 0 {
		s.sockets[mathrand.N(len(s.sockets))].send(e)
	}
	return e.ID
}

func (s *Slack) acknowledge(ack envelope) {
	d := s.unacked[ack.ID]
	if d == nil {
		return
	}
	delete(s.unacked, ack.ID)
	if d.onAck != nil {
		d.err = d.onAck(ack.Payload)
	}
	close(d.done)
}

// Connections returns how many sockets the bot has open.
func (s *Slack) Connections() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.sockets)
}

// Disconnect cuts every socket without warning.
func (s *Slack) Disconnect() {
	defer s.edit()()
	for _, c := range s.sockets {
		c.conn.Close()
	}
	s.sockets = nil
}

func (s webAPI) connectionsOpen(Call) (reply, error) {
	return reply{URL: "ws" + strings.TrimPrefix(s.URL, "http") + "/socket/" + s.AppToken}, nil
}

func (s webAPI) serveSocket(w http.ResponseWriter, r *http.Request) {
	// Clients claim Slack's own origin, so it is the token that keeps web pages out.
	upgrader := websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return r.PathValue("token") == s.AppToken }}
	conn, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer conn.Close()
	c := &socket{conn, make(chan envelope, 4096)}
	open, hangUp := context.WithCancel(s.alive)
	defer hangUp()

	done := s.edit()
	if len(s.sockets) < maxSockets {
		c.send(envelope{Type: "hello"})
		s.sockets = append(s.sockets, c)
	} else {
		c.send(envelope{Type: "disconnect", Reason: "too_many_websockets"})
	}
	s.spawn(func() { c.write(open) })
	done()

	for {
		var ack envelope
		err := conn.ReadJSON(&ack)
		done := s.edit()
		if err != nil {
			s.sockets = slices.DeleteFunc(s.sockets, func(other *socket) bool { return other == c })
			done()
			return
		}
		s.acknowledge(ack)
		done()
	}
}

func (c *socket) write(ctx context.Context) {
	defer c.conn.Close()
	ping := time.NewTicker(pingEvery)
	defer ping.Stop()
	for err := error(nil); err == nil; {
		select {
		case e := <-c.outbox:
			err = c.conn.WriteJSON(e)
		case <-ping.C:
			err = c.conn.WriteMessage(websocket.PingMessage, nil)
		case <-ctx.Done():
			return
		}
	}
}

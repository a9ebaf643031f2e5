package bot

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"

	"dossier/bot/api"
	"dossier/research/wait"
)

const (
	// connections is two, so that one is open while Slack has the other replaced.
	connections = 2
	// longestRedial bounds the wait between attempts to connect, which slack-go lets grow to five minutes.
	longestRedial = 10 * time.Second
	// ackAfter is the longest that an acknowledgement waits for a handler. The rest of Slack's three seconds is for the network.
	ackAfter = 1500 * time.Millisecond
	// storeDeadline is how long a slow store is given before it is taken to be down.
	storeDeadline = 15 * time.Second
	// followUpDeadline outlasts a rate limit's pause.
	followUpDeadline = 2 * time.Minute
	// shutdownGrace is how long storing, and then the follow-up, may each go on after a shutdown has begun.
	shutdownGrace = 3 * time.Second
)

// A receipt is a handler's result. Slack wants its acknowledgement within three seconds, so a handler
// itself calls no Slack method, and leaves such work to the receipt's then.
type receipt struct {
	// payload goes back with the acknowledgement.
	payload any
	// late says what payload would have, if the acknowledgement could not wait for it.
	late func(context.Context)
	// withheld sends no acknowledgement, so that Slack delivers the event again.
	withheld bool
	// then runs after the acknowledgement.
	then func(context.Context)
}

// A socket is the Socket Mode connections. It hands each envelope to its handler, and acknowledges it.
type socket struct {
	slack       *api.Client
	listener    *listener
	buttons     *buttons
	log         *slog.Logger
	missed      wait.Signal
	connections atomic.Int32
}

// listen keeps one socket open until ctx ends.
func (s *socket) listen(ctx context.Context) error {
	for {
		err := s.session(ctx)
		if api.Refusal(err) != "" {
			return fmt.Errorf("SLACK_APP_TOKEN is no longer accepted by Slack (%w): "+
				"generate a new one on the app's Basic Information page", err)
		}
		if !wait.For(ctx, longestRedial) {
			return nil
		}
	}
}

// session runs one client, which reconnects by itself, until that would take too long.
func (s *socket) session(ctx context.Context) error {
	var (
		client   = socketmode.New(s.slack.Client)
		ended    = make(chan error, 1)
		handlers sync.WaitGroup
		open     bool
		// previousStored is closed once the previous event is stored, which keeps a thread's replies in order.
		previousStored = make(chan struct{})
	)
	close(previousStored)
	setOpen := func(now bool) {
		if now && !open {
			s.connections.Add(1)
		} else if open && !now {
			s.connections.Add(-1)
		}
		open = now
	}
	defer handlers.Wait()
	defer setOpen(false)
	dialing, hangUp := context.WithCancel(ctx)
	defer hangUp()
	go func() { ended <- client.RunContext(dialing) }()

	for {
		var event socketmode.Event
		select {
		case err := <-ended:
			return err
		case event = <-client.Events:
		}
		request := event.Request
		switch data := event.Data.(type) {
		case *slack.ConnectingEvent:
			setOpen(false)
		case *socketmode.ConnectedEvent:
			setOpen(true)
			s.missed.Send()
		case *slack.ConnectionErrorEvent:
			if ctx.Err() == nil { // The error itself is not logged, since it may hold the socket's secret address.
				s.log.Warn("cannot connect to Slack", "attempt", data.Attempt, "refusal", api.Refusal(data.ErrorObj))
			}
			if data.Backoff > longestRedial {
				hangUp()
			}
		case *socketmode.ErrorBadMessage: // slack-go decodes more of an envelope than the bot does, so it fails on more.
			if json.Unmarshal(data.Message, &request) != nil {
				continue
			}
		}
		if request == nil || request.EnvelopeID == "" {
			continue
		}
		var wait, done chan struct{}
		if request.Type == socketmode.RequestTypeEventsAPI {
			wait = previousStored
			done = make(chan struct{})
			previousStored = done
		}
		handlers.Go(func() {
			s.respond(ctx, *request, wait, done, func(payload any) {
				if err := client.AckCtx(dialing, request.EnvelopeID, payload); err != nil && ctx.Err() == nil {
					s.log.Warn("cannot acknowledge", "type", request.Type, "error", err)
				}
			})
		})
	}
}

// respond handles an envelope and then acknowledges it, so that what Slack takes for received is stored.
// If the store is too slow for that, the acknowledgement goes ahead, and the handler goes on.
func (s *socket) respond(ctx context.Context, request socketmode.Request, wait, done chan struct{}, ack func(payload any)) {
	defer s.logPanic()
	impatience := time.AfterFunc(ackAfter, func() { ack(nil) })
	defer impatience.Stop()
	storing, cancel := withGrace(ctx, storeDeadline)
	defer cancel()
	result := s.handle(storing, request, wait, done)

	following, cancel := withGrace(ctx, followUpDeadline)
	defer cancel()
	inTime := impatience.Stop()
	if inTime && !result.withheld {
		ack(result.payload)
	}
	if !inTime && result.late != nil {
		result.late(following)
	}
	if result.then != nil {
		result.then(following)
	}
}

// withGrace is as context.WithTimeout, but outlives a shutdown for a moment, since Slack never sends again what was acknowledged.
func withGrace(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	ctx, end := wait.Outlive(ctx, shutdownGrace)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	return ctx, func() {
		cancel()
		end()
	}
}

// handle deals with one envelope. An event does so after wait is closed, and then closes done.
func (s *socket) handle(ctx context.Context, request socketmode.Request, wait, done chan struct{}) receipt {
	if done != nil {
		defer close(done)
		<-wait
		return s.listener.onEvent(ctx, request.Payload)
	}
	var command slack.SlashCommand
	var in interaction
	switch {
	case request.Type == socketmode.RequestTypeSlashCommands && json.Unmarshal(request.Payload, &command) == nil:
		return s.listener.onCommand(ctx, command)
	case request.Type == socketmode.RequestTypeInteractive && json.Unmarshal(request.Payload, &in) == nil:
		return s.buttons.onInteraction(ctx, &in)
	}
	s.log.Warn("cannot read an envelope", "type", request.Type)
	return receipt{}
}

// logPanic keeps one bad payload from ending every run in the process.
func (s *socket) logPanic() {
	cause := recover()
	if cause != nil {
		s.log.Error("a handler panicked", "cause", cause, "stack", string(debug.Stack()))
	}
}

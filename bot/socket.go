package bot

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"
)

const (
	// sockets is two, so that one is open while Slack has the other replaced.
	sockets = 2
	// longestRedial bounds the wait between attempts to connect, which slack-go lets grow to five minutes.
	longestRedial = 10 * time.Second
	// storeDeadline leaves time, within Slack's three seconds, to say that the store is down.
	storeDeadline = 2 * time.Second
	// followUpDeadline outlasts a rate limit's pause.
	followUpDeadline = 2 * time.Minute
)

// A receipt is a handler's result. Handlers call no Slack method: that waits for then.
type receipt struct {
	// payload goes back with the acknowledgement.
	payload any
	// withheld sends no acknowledgement, so that Slack delivers the event again.
	withheld bool
	then     func(context.Context)
}

// listen keeps one socket open until ctx ends.
func (b *Bot) listen(ctx context.Context) error {
	for {
		err := b.session(ctx)
		if code := refusal(err); code != "" {
			return fmt.Errorf("SLACK_APP_TOKEN is no longer accepted by Slack (%s): generate a new one on the app's Basic Information page", code)
		}
		if !sleep(ctx, longestRedial) {
			return nil
		}
	}
}

// session runs one client, which reconnects by itself, until that would take too long.
func (b *Bot) session(ctx context.Context) error {
	var (
		client   = socketmode.New(b.api.Client)
		ended    = make(chan error, 1)
		handlers sync.WaitGroup
		open     bool
		// turn is closed once the previous event is stored, which keeps a thread's replies in order.
		turn = make(chan struct{})
	)
	close(turn)
	setOpen := func(now bool) {
		if now && !open {
			b.connections.Add(1)
		} else if open && !now {
			b.connections.Add(-1)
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
			b.noteGap()
		case *slack.ConnectionErrorEvent:
			if ctx.Err() == nil { // the error itself may hold the socket's secret address
				b.log.Warn("cannot connect to Slack", "attempt", data.Attempt, "refusal", refusal(data.ErrorObj))
			}
			if data.Backoff > longestRedial {
				hangUp()
			}
		case *socketmode.ErrorBadMessage: // slack-go is stricter than our own reading of events
			if json.Unmarshal(data.Message, &request) != nil {
				continue
			}
		}
		if request == nil || request.EnvelopeID == "" {
			continue
		}
		var wait, done chan struct{}
		if request.Type == socketmode.RequestTypeEventsAPI {
			wait, done = turn, make(chan struct{})
			turn = done
		}
		storing, cancel := context.WithTimeout(ctx, storeDeadline)
		handlers.Go(func() {
			defer b.survive()
			result := b.handle(storing, *request, event.Data, wait, done)
			cancel()
			if !result.withheld {
				if err := client.AckCtx(dialing, request.EnvelopeID, result.payload); err != nil && ctx.Err() == nil {
					b.log.Warn("cannot acknowledge", "type", request.Type, "error", err)
				}
			}
			if result.then != nil {
				following, cancel := context.WithTimeout(ctx, followUpDeadline)
				defer cancel()
				result.then(following)
			}
		})
	}
}

// handle deals with one envelope. An event does so after wait is closed, and then closes done.
func (b *Bot) handle(ctx context.Context, request socketmode.Request, data any, wait, done chan struct{}) receipt {
	if done != nil {
		defer close(done)
		<-wait
		return b.onEvent(ctx, request.Payload)
	}
	switch data := data.(type) {
	case slack.SlashCommand:
		return b.onCommand(ctx, data)
	case slack.InteractionCallback:
		return b.onInteraction(ctx, &data)
	}
	b.log.Warn("cannot read an envelope", "type", request.Type)
	return receipt{}
}

// survive keeps one bad payload from ending every run in the process.
func (b *Bot) survive() {
	if cause := recover(); cause != nil {
		b.log.Error("a handler panicked", "cause", cause, "stack", string(debug.Stack()))
	}
}

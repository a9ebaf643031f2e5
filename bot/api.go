package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/slack-go/slack"
)

// callTimeout is ample for the largest attachment.
const callTimeout = time.Minute

// api is Slack's Web API, with its rate limits obeyed. It repeats nothing
// else, since a write that went unanswered may have happened.
type api struct {
	*slack.Client
	http *http.Client

	// queues holds, for each allowance, a channel with room for the one caller whose turn it is to try again.
	queues sync.Map

	mu        sync.Mutex
	notBefore map[string]time.Time // by allowance
}

func newAPI(c Config) *api {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = 32
	transport.ResponseHeaderTimeout = callTimeout / 4
	client := &http.Client{Transport: transport, Timeout: callTimeout}
	base := strings.TrimSuffix(cmp.Or(c.APIURL, slack.APIURL), "/") + "/"
	return &api{
		Client:    slack.New(c.BotToken, slack.OptionAppLevelToken(c.AppToken), slack.OptionAPIURL(base), slack.OptionHTTPClient(client)),
		http:      client,
		notBefore: map[string]time.Time{},
	}
}

// later is the error of something that was not done, and should be tried after this long.
type later time.Duration

func (l later) Error() string { return "put off for " + time.Duration(l).String() }

// pause returns later while Slack has closed an allowance: a method's, or a channel's for posts.
func (a *api) pause(allowance string) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	wait := time.Until(a.notBefore[allowance])
	if wait <= 0 {
		delete(a.notBefore, allowance)
		return nil
	}
	return later(wait + rand.N(wait/2+time.Millisecond)) // so that those who wait do not all return at once
}

// try makes a call once, unless it has to wait.
func (a *api) try(allowance string, call func() error) error {
	if err := a.pause(allowance); err != nil {
		return err
	}
	err := call()
	if limited, ok := errors.AsType[*slack.RateLimitedError](err); ok {
		wait := max(limited.RetryAfter, time.Second)
		a.mu.Lock()
		defer a.mu.Unlock()
		if until := time.Now().Add(wait); until.After(a.notBefore[allowance]) {
			a.notBefore[allowance] = until
		}
		return later(wait)
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err // the address of an upload or a response is a secret
	}
	if err != nil {
		return fmt.Errorf("%s: %w", allowance, err)
	}
	return nil
}

// call makes a call, waiting out rate limits. Those who wait take turns, or each 429 would bring them all back at once.
func (a *api) call(ctx context.Context, allowance string, call func() error) error {
	if err := a.try(allowance, call); !errors.As(err, new(later)) {
		return err
	}
	queue, _ := a.queues.LoadOrStore(allowance, make(chan struct{}, 1))
	select {
	case queue.(chan struct{}) <- struct{}{}:
		defer func() { <-queue.(chan struct{}) }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for {
		err := a.try(allowance, call)
		wait, limited := errors.AsType[later](err)
		if !limited {
			return err
		}
		if !sleep(ctx, time.Duration(wait)) {
			return ctx.Err()
		}
	}
}

// refusal returns the code with which Slack declined a call. It is "" if the
// call succeeded, or may have, or may if it is made again.
func refusal(err error) string {
	uncertain := []string{"internal_error", "fatal_error", "service_unavailable", "request_timeout", "ratelimited", "rate_limited", "team_added_to_org"}
	if refused, ok := errors.AsType[slack.SlackErrorResponse](err); ok && !slices.Contains(uncertain, refused.Err) {
		return refused.Err
	}
	return ""
}

// pageSize is what Slack recommends. It may give fewer.
const pageSize = 200

// A caller is api.call or the like.
type caller func(allowance string, call func() error) error

func (a *api) patiently(ctx context.Context) caller {
	return func(allowance string, call func() error) error { return a.call(ctx, allowance, call) }
}

// messages returns a thread's messages since oldest, or with no thread the channel's own.
func (a *api) messages(ctx context.Context, do caller, channel, thread, oldest string) (all []slack.Message, err error) {
	method := "conversations.replies"
	if thread == "" {
		method = "conversations.history"
	}
	for cursor, more := "", true; more && err == nil; more = cursor != "" {
		err = do(method, func() error {
			if thread == "" {
				page, err := a.GetConversationHistoryContext(ctx, &slack.GetConversationHistoryParameters{
					ChannelID: channel, Oldest: oldest, Cursor: cursor, Limit: pageSize, IncludeAllMetadata: true})
				if err == nil {
					all, cursor = append(all, page.Messages...), page.ResponseMetaData.NextCursor
				}
				return err
			}
			page, _, next, err := a.GetConversationRepliesContext(ctx, &slack.GetConversationRepliesParameters{
				ChannelID: channel, Timestamp: thread, Oldest: oldest, Cursor: cursor, Limit: pageSize, IncludeAllMetadata: true})
			if err == nil {
				all, cursor = append(all, page...), next
			}
			return err
		})
	}
	// Every page of a thread may begin with its root.
	slices.SortFunc(all, func(a, b slack.Message) int { return strings.Compare(a.Timestamp, b.Timestamp) })
	return slices.CompactFunc(all, func(a, b slack.Message) bool { return a.Timestamp == b.Timestamp }), err
}

// sleep reports whether d passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

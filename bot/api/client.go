// Package api is Slack's Web API, with its rate limits obeyed. It repeats no call
// but one that was rate-limited, since a write that went unanswered may have happened.
package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/slack-go/slack"

	"dossier/research/wait"
)

// callTimeout is ample for the largest attachment.
const callTimeout = time.Minute

// A Client calls Slack. It waits out rate limits, unless it was made by [Client.WithoutWaiting].
type Client struct {
	*slack.Client
	botToken string
	baseURL  string
	http     *http.Client
	limits   *sync.Map // of *limit, by name
	// guard is set on a client that does not wait. It can veto each call.
	guard func(context.Context) error
}

// A limit is the state of one of Slack's rate limits: a method's, or for posts a channel's.
type limit struct {
	// turn is held by the one waiting caller who may try again. Without it, each 429 would bring them all back at once.
	turn chan struct{}

	mu          sync.Mutex
	pausedUntil time.Time
}

// New returns a client. An empty baseURL means Slack's own.
func New(botToken, appToken, baseURL string) *Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = 32
	transport.ResponseHeaderTimeout = callTimeout / 4
	c := &Client{
		botToken: botToken,
		baseURL:  strings.TrimSuffix(cmp.Or(baseURL, slack.APIURL), "/") + "/",
		http:     &http.Client{Transport: transport, Timeout: callTimeout},
		limits:   new(sync.Map),
	}
	c.Client = slack.New(botToken, slack.OptionAppLevelToken(appToken), slack.OptionAPIURL(c.baseURL), slack.OptionHTTPClient(c))
	return c
}

// WithoutWaiting returns a client that shares c's rate limits, but returns [Later] where c would wait.
// It asks guard just before each call, and makes none if that returns an error.
func (c Client) WithoutWaiting(guard func(context.Context) error) *Client {
	c.guard = guard
	c.Client = slack.New(c.botToken, slack.OptionAPIURL(c.baseURL), slack.OptionHTTPClient(&c))
	return &c
}

// Close drops the idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Later is the error of something that was not done, and should be tried after this long.
type Later time.Duration

func (l Later) Error() string { return "put off for " + time.Duration(l).String() }

// IsLater reports whether err is a [Later].
func IsLater(err error) bool { return errors.As(err, new(Later)) }

func (c *Client) limit(name string) *limit {
	l, _ := c.limits.LoadOrStore(name, &limit{turn: make(chan struct{}, 1)})
	return l.(*limit)
}

// Paused returns [Later] while the rate limit of this name is in force. The name is a method's, or from [PostLimit].
func (c *Client) Paused(name string) error {
	l := c.limit(name)
	l.mu.Lock()
	defer l.mu.Unlock()
	wait := time.Until(l.pausedUntil)
	if wait <= 0 {
		return nil
	}
	return Later(wait + rand.N(wait/2+time.Millisecond)) // The random part keeps those who wait from all returning at once.
}

// Do sends a request. slack-go makes all of its calls through it.
func (c *Client) Do(request *http.Request) (*http.Response, error) {
	method, isMethod := strings.CutPrefix(request.URL.String(), c.baseURL)
	if !isMethod { // It is an upload, a download or a response, whose address is a secret.
		return c.send(request, request.URL.Host)
	}
	method, _, _ = strings.Cut(method, "?")
	return c.send(request, method)
}

func (c *Client) send(request *http.Request, limitName string) (*http.Response, error) {
	response, err := c.sendOnce(request, limitName)
	if !IsLater(err) || c.guard != nil {
		return response, err
	}
	ctx := request.Context()
	turn := c.limit(limitName).turn
	select {
	case turn <- struct{}{}:
		defer func() { <-turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	for {
		request = request.Clone(ctx)
		if request.GetBody != nil {
			request.Body, _ = request.GetBody() // The body is in memory, so this cannot fail.
		}
		response, err := c.sendOnce(request, limitName)
		pause, limited := errors.AsType[Later](err)
		if !limited {
			return response, err
		}
		if !wait.For(ctx, time.Duration(pause)) {
			return nil, ctx.Err()
		}
	}
}

func (c *Client) sendOnce(request *http.Request, limitName string) (*http.Response, error) {
	err := c.Paused(limitName)
	if err == nil && c.guard != nil {
		err = c.guard(request.Context())
	}
	if err != nil {
		if request.Body != nil {
			request.Body.Close()
		}
		return nil, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", limitName, errors.Unwrap(err)) // The outer error quotes the address.
	}
	if response.StatusCode != http.StatusTooManyRequests {
		return response, nil
	}
	response.Body.Close()
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
	wait := time.Duration(max(seconds, 1)) * time.Second
	l := c.limit(limitName)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pausedUntil = time.Now().Add(max(wait, time.Until(l.pausedUntil)))
	return nil, Later(wait)
}

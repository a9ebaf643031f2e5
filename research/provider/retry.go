package provider

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"syscall"
	"time"

	"dossier/research"
)

const (
	firstBackoff = 250 * time.Millisecond
	maxBackoff   = 4 * time.Second
	// maxSilences bounds the attempts that time out, which are slow to fail.
	// With one call in fifty hanging, four in a row is one in six million.
	maxSilences = 4
	// maxRefusals bounds the attempts that cannot connect: the address is usually wrong.
	maxRefusals = 3
	// maxBody is far above a search's worth of whole pages.
	maxBody = 32 << 20
)

var (
	errSilent   = errors.New("no reply in time")
	errTooLarge = fmt.Errorf("the reply is over %d MB", maxBody>>20)
)

type transport struct {
	Policy
	next  http.RoundTripper
	slots slots
	pace  pace
	watch watch
}

// A reply is a response with its body read.
type reply struct {
	*http.Response
	body []byte
}

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Body != nil {
		defer req.Body.Close()
	}
	ctx := req.Context()
	silences, refusals := 0, 0
	for attempt := 1; ; attempt++ {
		timeout := t.Timeout
		if guess, ok := ctx.Value(expectKey{}).(time.Duration); ok {
			timeout = guess << silences
		}
		release, err := t.admit(ctx)
		if err != nil {
			return nil, err
		}
		r, err := t.send(req, timeout)
		wait, again := backoff(attempt), true
		switch {
		case err == nil:
			wait, again = t.judge(ctx, r, wait)
		case errors.Is(err, errSilent):
			silences++
		case cannotConnect(err):
			refusals++
		case errors.Is(err, errTooLarge):
			again = false
		}
		// Only now, so that whoever gets the slot sees a pause that this reply began.
		release()

		if err != nil && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		spent := attempt == t.Attempts || silences == maxSilences || refusals == maxRefusals
		replayable := req.Body == nil || req.GetBody != nil
		if !again || spent || !replayable || !worthWaiting(ctx, wait) {
			if err != nil {
				return nil, &research.Problem{Cause: research.CauseUnreachable, Subject: t.Name, Detail: describe(err, timeout)}
			}
			return r.Response, nil
		}
		if err == nil && r.StatusCode == http.StatusTooManyRequests {
			continue // admit sits out the pause
		}
		if err := sleep(ctx, wait); err != nil {
			return nil, err
		}
	}
}

// admit waits for a slot, and then for any pause and for the allowance.
// Holding the slot meanwhile shares the allowance as fairly as the slots.
func (t *transport) admit(ctx context.Context) (release func(), err error) {
	account := research.AccountOf(ctx)
	if release, err = t.slots.acquire(ctx, account.Run()); err != nil {
		return nil, err
	}
	for {
		wait := t.pace.paused(ctx)
		pause := wait > 0
		if !pause {
			if wait = t.pace.take(ctx); wait == 0 {
				return release, nil
			}
		}
		switch {
		case isImpatient(ctx):
			err = ErrRationed
		case pause && wait > maxWait:
			err = &research.Problem{Cause: research.CauseBlocked, Subject: t.Name, Detail: fmt.Sprintf("it asked for a rest of %v", wait.Round(time.Second))}
		default:
			if pause {
				account.Pause(time.Now().Add(wait))
				wait += rand.N(firstBackoff) // or all would return in one burst
			}
			resume := t.slots.stall()
			err = sleep(ctx, wait)
			resume()
		}
		if err != nil {
			release()
			return nil, err
		}
	}
}

// send makes one attempt.
func (t *transport) send(req *http.Request, timeout time.Duration) (r reply, err error) {
	ctx, cancel := context.WithCancelCause(req.Context())
	defer cancel(nil)
	stop := t.watch.start(timeout, func() { cancel(errSilent) })
	defer func() {
		stop(err == nil)
		if err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
	}()

	req = req.WithContext(ctx)
	if req.GetBody != nil {
		if req.Body, err = req.GetBody(); err != nil {
			return r, err
		}
	}
	resp, err := t.next.RoundTrip(req)
	if err != nil {
		return r, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxBody+1))
	if len(body) > maxBody {
		err = errTooLarge
	}
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return reply{resp, body}, err
}

// judge says whether a reply is worth another try, and after how long. A 429 pauses every call.
func (t *transport) judge(ctx context.Context, r reply, wait time.Duration) (time.Duration, bool) {
	status, hint := r.StatusCode, r.Header.Get("X-Should-Retry")
	if status < 400 || hint == "false" || t.Hopeless != nil && t.Hopeless(status, r.body) {
		return 0, false
	}
	if asked, ok := retryAfter(r.Header); ok {
		wait = asked
	}
	switch status {
	case http.StatusTooManyRequests:
		t.pace.pause(ctx, wait)
		return wait, true
	case http.StatusRequestTimeout, http.StatusConflict:
		return wait, true
	}
	return wait + rand.N(firstBackoff), hint == "true" || status >= 500 && status != http.StatusNotImplemented
}

func retryAfter(h http.Header) (time.Duration, bool) {
	number := func(name string, unit time.Duration) (time.Duration, bool) {
		n, err := strconv.ParseFloat(h.Get(name), 64)
		return time.Duration(min(n*float64(unit), float64(maxPause))), err == nil && n >= 0
	}
	if d, ok := number("Retry-After-Ms", time.Millisecond); ok {
		return d, true
	}
	if d, ok := number("Retry-After", time.Second); ok {
		return d, true
	}
	at, err := http.ParseTime(h.Get("Retry-After"))
	return min(time.Until(at), maxPause), err == nil && time.Until(at) > 0
}

func backoff(attempt int) time.Duration {
	d := min(firstBackoff<<min(attempt-1, 8), maxBackoff)
	return d/2 + rand.N(d/2)
}

func worthWaiting(ctx context.Context, wait time.Duration) bool {
	deadline, bounded := ctx.Deadline()
	return wait <= maxWait && (!bounded || time.Until(deadline) > wait)
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func cannotConnect(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && (op.Op == "dial" || op.Op == "proxyconnect") || badTLS(err)
}

func badTLS(err error) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, plain := errors.AsType[tls.RecordHeaderError](err)
	return untrusted || plain
}

// describe uses words of its own, because a network error's may quote a header or a URL.
func describe(err error, timeout time.Duration) string {
	_, unknown := errors.AsType[*net.DNSError](err)
	switch {
	case errors.Is(err, errSilent):
		return fmt.Sprintf("no reply within %v", timeout)
	case errors.Is(err, errTooLarge):
		return err.Error()
	case errors.Is(err, syscall.ECONNREFUSED):
		return "connection refused"
	case unknown:
		return "its host name does not resolve"
	case badTLS(err):
		return "its certificate is not trusted, or it does not speak HTTPS"
	case cannotConnect(err):
		return "cannot connect"
	}
	return "the connection broke"
}

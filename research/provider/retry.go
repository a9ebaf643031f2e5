package provider

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"syscall"
	"time"

	"dossier/research"
	"dossier/research/wait"
)

const (
	firstBackoff = 250 * time.Millisecond
	// maxBackoff lets ten attempts ride out a minute or two of overload.
	maxBackoff = time.Minute
	// maxOutage is the longest that a failing service is waited for, when it says how long it will be down.
	maxOutage = 3 * time.Minute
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

// A reply is a response with its body read.
type reply struct {
	*http.Response
	body []byte
}

// failures counts what has gone wrong with one request.
type failures struct {
	attempts, silences, refusals int
}

// RoundTrip implements http.RoundTripper.
func (t *Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Body != nil {
		defer req.Body.Close()
	}
	ctx := req.Context()
	demand := demandOf(ctx)
	pace := t.paceOf(demand.Model)
	replayable := req.Body == nil || req.GetBody != nil
	var failed failures
	silence := silence{account: research.AccountOf(ctx), service: t.Name}
	defer silence.end()
	for {
		timeout := cmp.Or(demand.Time<<failed.silences, t.Timeout)
		ticket, release, err := t.admit(ctx, pace)
		if err != nil {
			return nil, err
		}
		silence.begin()
		r, err := t.send(req, timeout)
		if err == nil && r.StatusCode < http.StatusInternalServerError {
			silence.end()
		}
		if err != nil && demand.Abandoned != nil && (errors.Is(err, errSilent) || ctx.Err() != nil) {
			demand.Abandoned()
		}
		var backOff time.Duration
		var again bool
		switch {
		case err != nil:
			again = failed.count(err) && failed.attempts < t.Attempts
			backOff = backoff(failed.attempts)
		case r.StatusCode == http.StatusTooManyRequests && t.mayPass(r):
			// There is no backing off here, because admit sits out the pause.
			pause := pace.refused(ctx, ticket, r)
			again = pace.worthWaiting(pause) && inTime(ctx, pause)
		default:
			pace.accepted(ctx, ticket, r)
			failed.attempts++
			again = t.mayPass(r) && failed.attempts < t.Attempts
			backOff = r.backoff(failed.attempts)
		}
		// Only now, so that whoever goes next sees a pause that this reply began.
		release()

		if err != nil && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if !again || !replayable || backOff > maxOutage || !inTime(ctx, backOff) {
			if err != nil {
				return nil, &research.Problem{Cause: research.CauseUnreachable, Subject: t.Name, Detail: describe(err, timeout)}
			}
			return r.Response, nil
		}
		if !wait.For(ctx, backOff) {
			return nil, ctx.Err()
		}
		if demand.BeforeRetry != nil {
			if err := demand.BeforeRetry(); err != nil {
				return nil, err
			}
		}
	}
}

// count records an attempt that got no reply, and reports whether that kind of failure allows another.
func (f *failures) count(err error) (again bool) {
	f.attempts++
	switch {
	case errors.Is(err, errSilent):
		f.silences++
	case cannotConnect(err):
		f.refusals++
	}
	return f.silences < maxSilences && f.refusals < maxRefusals && !errors.Is(err, errTooLarge)
}

// send makes one attempt.
func (t *Transport) send(req *http.Request, timeout time.Duration) (r reply, err error) {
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
	resp, err := t.Network.RoundTrip(req)
	if err != nil {
		return r, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxBody+1))
	if len(body) > maxBody {
		err = errTooLarge
	}
	resp.Body = io.NopCloser(bytes.NewReader(body))
	if err == nil && resp.StatusCode == http.StatusOK && t.Status != nil {
		resp.StatusCode = cmp.Or(t.Status(body), resp.StatusCode)
	}
	return reply{resp, body}, err
}

// mayPass reports whether a reply is a failure that another try could mend.
func (t *Transport) mayPass(r reply) bool {
	hint := r.Header.Get("X-Should-Retry")
	if r.StatusCode < 400 || hint == "false" || t.Hopeless != nil && t.Hopeless(r.StatusCode, r.body) {
		return false
	}
	switch r.StatusCode {
	case http.StatusTooManyRequests, http.StatusRequestTimeout, http.StatusConflict:
		return true
	}
	return hint == "true" || r.StatusCode >= 500 && r.StatusCode != http.StatusNotImplemented
}

// backoff is how long to leave the service alone after this reply.
func (r reply) backoff(attempt int) time.Duration {
	if r.StatusCode < 400 {
		return 0
	}
	if wait, stated := statedWait(r.Header, r.body); stated {
		return wait + rand.N(firstBackoff) // or all would return in one burst
	}
	return backoff(attempt)
}

func backoff(attempt int) time.Duration {
	d := min(firstBackoff<<min(attempt-1, 8), maxBackoff)
	return d/2 + rand.N(d/2)
}

func inTime(ctx context.Context, wait time.Duration) bool {
	deadline, bounded := ctx.Deadline()
	return !bounded || time.Until(deadline) > wait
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

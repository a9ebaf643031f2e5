package llmtest

import (
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"time"
)

// A Limit is a rate limit, which each model has for itself. Like OpenAI and
// Azure, the server counts a request's whole output cap along with its prompt.
type Limit struct {
	// Tokens and Requests are allowed in a minute. 0 is no limit.
	Tokens, Requests int
	Counting         Counting
	Telling          Telling
}

// Counting is which minute a limit is for.
type Counting int

// The ways of counting.
const (
	SlidingMinute Counting = iota
	CalendarMinute
	// TokenBucket holds a minute's allowance, and regains it evenly.
	TokenBucket
)

// Telling is what a server says about its limit.
type Telling int

// The ways of telling.
const (
	// TellsAll sends x-ratelimit headers with every reply, and Retry-After with a refusal, as OpenAI does.
	TellsAll Telling = iota
	TellsRetryAfter
	// TellsInBody puts a retryDelay into a refusal's body, as Gemini does.
	TellsInBody
	TellsNothing
)

// SetLimit holds all later requests to a limit.
func (s *Server) SetLimit(limit Limit) { s.locked(func() { s.limit = limit }) }

// Throttled returns how many requests the limit has refused.
func (s *Server) Throttled() (n int) {
	s.locked(func() { n = s.throttled })
	return n
}

// A use is one accepted request.
type use struct {
	at     time.Time
	tokens int
}

// throttle returns the refusal of a request that is over the limit, and counts one that is not. The caller holds the lock.
func (s *Server) throttle(header http.Header, req Request) Fault {
	limit := s.limit
	if limit.Tokens == 0 && limit.Requests == 0 {
		return Fault{}
	}
	if limit.Telling == TellsAll {
		header.Set("X-Ratelimit-Limit-Tokens", strconv.Itoa(limit.Tokens))
		header.Set("X-Ratelimit-Limit-Requests", strconv.Itoa(limit.Requests))
	}
	asked := use{time.Now(), req.PromptTokens + max(req.MaxTokens, req.MaxCompletionTokens)}
	if limit.Tokens > 0 && asked.tokens > limit.Tokens {
		s.throttled++
		message := fmt.Sprintf("Request too large on tokens per min: Limit %d, Requested %d.", limit.Tokens, asked.tokens)
		return Fault{Status: http.StatusTooManyRequests, Message: message}
	}
	uses := append(slices.Clip(s.uses[req.Model]), asked)
	forTokens := limit.Counting.wait(uses, limit.Tokens, func(u use) int { return u.tokens })
	forRequests := limit.Counting.wait(uses, limit.Requests, func(use) int { return 1 })
	if forTokens <= 0 && forRequests <= 0 {
		s.uses[req.Model] = uses
		return Fault{}
	}

	s.throttled++
	refusal := Fault{Status: http.StatusTooManyRequests, Message: "Rate limit reached on requests per min."}
	if forTokens > forRequests {
		refusal.Message = "Rate limit reached on tokens per min."
	}
	seconds := int(math.Ceil(max(forTokens, forRequests).Seconds()))
	switch limit.Telling {
	case TellsAll, TellsRetryAfter:
		refusal.RetryAfter = strconv.Itoa(seconds)
	case TellsInBody:
		refusal.Body = fmt.Sprintf(`[{"error": {"code": 429, "message": %q, "details": [{"retryDelay": "%ds"}]}}]`, refusal.Message, seconds)
	}
	return refusal
}

// wait returns how long the last of the uses would have to wait to be within the limit.
func (c Counting) wait(uses []use, limit int, size func(use) int) time.Duration {
	if limit == 0 {
		return 0
	}
	if c == TokenBucket {
		var full time.Time
		for _, u := range uses {
			if full.Before(u.at) {
				full = u.at
			}
			full = full.Add(time.Minute * time.Duration(size(u)) / time.Duration(limit))
		}
		return time.Until(full) - time.Minute
	}
	total := 0
	for _, u := range slices.Backward(uses) {
		total += size(u)
		if total > limit && c == CalendarMinute {
			return time.Until(u.at.Truncate(time.Minute).Add(time.Minute))
		}
		if total > limit {
			return time.Until(u.at.Add(time.Minute))
		}
	}
	return 0
}

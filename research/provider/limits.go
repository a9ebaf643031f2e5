package provider

import (
	"cmp"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A Load is an amount of use in a minute. As a limit, a field that is 0 limits nothing.
type Load struct {
	Tokens   int `json:"tokens,omitempty"`
	Requests int `json:"requests,omitempty"`
}

// Least returns the stricter of each of two limits.
func (l Load) Least(other Load) Load {
	least := func(a, b int) int { return min(cmp.Or(a, b), cmp.Or(b, a)) }
	return Load{Tokens: least(l.Tokens, other.Tokens), Requests: least(l.Requests, other.Requests)}
}

func (l Load) plus(other Load) Load {
	return Load{Tokens: l.Tokens + other.Tokens, Requests: l.Requests + other.Requests}
}

func (l Load) minus(other Load) Load {
	return Load{Tokens: l.Tokens - other.Tokens, Requests: l.Requests - other.Requests}
}

func (l Load) exceeds(limit Load) bool {
	return limit.Tokens > 0 && l.Tokens > limit.Tokens || limit.Requests > 0 && l.Requests > limit.Requests
}

// statedLimit returns the limits in a reply's headers.
func statedLimit(h http.Header) Load {
	number := func(name string) int {
		n, _ := strconv.Atoi(h.Get(name)) // what is missing or garbled states no limit
		return max(n, 0)
	}
	return Load{Tokens: number("X-Ratelimit-Limit-Tokens"), Requests: number("X-Ratelimit-Limit-Requests")}
}

// longestWait stands for any wait that is longer still, so that no arithmetic overflows.
const longestWait = 30 * 24 * time.Hour

// waitInBody matches Gemini's retryDelay field, and the sentences of OpenAI, Azure and Groq.
var waitInBody = regexp.MustCompile(`(?:retrydelay\W+|(?:try again|retry) (?:in|after) )((?:\d+(?:\.\d+)? ?(?:ms|milli|h|m|s))+)`)

// statedWait returns how long a refusal asks us to stay away, in its headers or else in its body.
func statedWait(h http.Header, body []byte) (wait time.Duration, stated bool) {
	number := func(name string, unit time.Duration) (time.Duration, bool) {
		n, err := strconv.ParseFloat(h.Get(name), 64)
		return time.Duration(min(n*float64(unit), float64(longestWait))), err == nil && n >= 0
	}
	if wait, ok := number("Retry-After-Ms", time.Millisecond); ok {
		return wait, true
	}
	if wait, ok := number("Retry-After", time.Second); ok {
		return wait, true
	}
	if at, err := http.ParseTime(h.Get("Retry-After")); err == nil && time.Until(at) > 0 {
		return min(time.Until(at), longestWait), true
	}
	match := waitInBody.FindStringSubmatch(strings.ToLower(string(body)))
	if match == nil {
		return 0, false
	}
	wait, err := time.ParseDuration(strings.NewReplacer(" ", "", "milli", "ms").Replace(match[1]))
	return min(wait, longestWait), err == nil
}

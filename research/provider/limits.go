package provider

import (
	"cmp"
	"net/http"
	"strconv"
)

// Limits are what a service allows in a minute. 0 means that no limit is known.
type Limits struct {
	Tokens   int `json:"tokens,omitempty"`
	Requests int `json:"requests,omitempty"`
}

// Least returns the stricter of each limit.
func (l Limits) Least(other Limits) Limits {
	least := func(a, b int) int { return min(cmp.Or(a, b), cmp.Or(b, a)) }
	return Limits{Tokens: least(l.Tokens, other.Tokens), Requests: least(l.Requests, other.Requests)}
}

// StatedLimits returns the limits in a reply's headers.
func StatedLimits(h http.Header) Limits {
	tokens, _ := strconv.Atoi(h.Get("X-Ratelimit-Limit-Tokens"))
	requests, _ := strconv.Atoi(h.Get("X-Ratelimit-Limit-Requests"))
	return Limits{Tokens: max(tokens, 0), Requests: max(requests, 0)}
}

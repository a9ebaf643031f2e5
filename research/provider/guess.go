package provider

import (
	"bytes"
	"time"
)

const (
	// A guess is first held for firstHold, and holdGrowth times as long each time that a refusal bears it out.
	// So one stray 429 costs a second, and a real limit costs four refusals before it is kept for longestHold.
	firstHold   = time.Second
	holdGrowth  = 8
	longestHold = 10 * time.Minute
	// doubtFor is how long after a guess has lapsed a refusal still bears it out.
	doubtFor = 2 * time.Minute
)

// A guess is a limit that the service does not state: what this process had
// been allowed in the minute before a refusal. It is held for a while, and
// then tested by going beyond it. The zero value guesses nothing.
type guess struct {
	limit Load
	made  time.Time
	hold  time.Duration
}

// left is how much longer the guess is held. It is negative once it has lapsed.
func (g guess) left() time.Duration { return time.Until(g.made.Add(g.hold)) }

// testing reports whether the guess has lapsed, and is neither disproved nor forgotten.
func (g guess) testing() bool { return g.left() <= 0 && g.left() > -doubtFor }

// trusted returns the limit if enough refusals have borne it out to plan by.
func (g guess) trusted() Load {
	if g.hold < time.Minute || g.left() <= -doubtFor {
		return Load{}
	}
	return g.limit
}

// refused revises the guess. Requests that were already under way when it was made add nothing to its weight.
func (g *guess) refused(sent time.Time, allowed Load, body []byte) {
	g.limit = Load{Requests: allowed.Requests}
	if allowed.Tokens > 0 && bytes.Contains(bytes.ToLower(body), []byte("token")) {
		g.limit = Load{Tokens: allowed.Tokens}
	}
	switch {
	case g.left() <= -doubtFor:
		g.hold = firstHold
	case sent.After(g.made):
		g.hold = min(g.hold*holdGrowth, longestHold)
	}
	g.made = time.Now()
}

// accepted drops the guess if a request that went beyond it was let through. load includes that request.
func (g *guess) accepted(sent time.Time, load Load) {
	if sent.After(g.made) && (g.limit == Load{} || load.exceeds(g.limit)) {
		*g = guess{}
	}
}

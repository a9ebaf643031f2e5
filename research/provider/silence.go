package provider

import (
	"time"

	"dossier/research"
)

// longSilence is longer than nearly every reply takes, and shorter than people wait before they give up.
const longSilence = 20 * time.Second

// A silence tells a run when one of its requests has had no reply but failures for long, over however many attempts.
type silence struct {
	account research.Account
	service string

	timer *time.Timer // nil while no reply is awaited
	told  chan func()
}

func (s *silence) begin() {
	if s.timer == nil {
		s.told = make(chan func(), 1)
		s.timer = time.AfterFunc(longSilence, func() { s.told <- s.account.Unanswered(s.service) })
	}
}

func (s *silence) end() {
	if s.timer != nil && !s.timer.Stop() {
		over := <-s.told
		over()
	}
	s.timer = nil
}

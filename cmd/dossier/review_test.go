package main

import (
	"io"
	"testing"

	"dossier/research"
)

func TestYesNeitherApprovesNorWaitsAfterAnUnreadCap(t *testing.T) {
	outline := research.Outline{Version: 1, Refused: &research.Problem{Cause: research.CauseCapUnread}}
	run := research.Run{Status: research.Reviewing, Outlines: []research.Outline{outline}}
	err := newTerminal(io.Discard, true).decide(run, nil, func(e research.Event) error {
		t.Errorf("it sent %+v", e)
		return nil
	})
	if !research.HasCause(err, research.CauseCapUnread) {
		t.Errorf("it ended with %v", err)
	}
}

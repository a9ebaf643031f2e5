package journal_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"dossier/research/journal"
	"dossier/store"
	"dossier/store/storetest"
)

func TestAStepIsRedoneOnlyIfItFailedOrItsInputsChanged(t *testing.T) {
	ctx := t.Context()
	s := storetest.Open(t, store.Config{DataDir: t.TempDir()})
	if err := s.Create(ctx, "run", false, "start", []byte("{}")); err != nil {
		t.Fatal(err)
	}
	lease, err := s.Claim(ctx, "run", time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	type inputs struct {
		Topic string
		Words int
	}
	down := errors.New("down")
	for _, c := range []struct {
		what, scope, stage string
		inputs             inputs
		err                error
		done               bool
	}{
		{"a first attempt, which fails", "", "plan", inputs{"tides", 2000}, down, true},
		{"the second attempt", "", "plan", inputs{"tides", 2000}, nil, true},
		{"the same again", "", "plan", inputs{"tides", 2000}, nil, false},
		{"another length", "", "plan", inputs{"tides", 6000}, nil, true},
		{"another stage", "", "write", inputs{"tides", 2000}, nil, true},
		{"another scope", "exchange/0/", "plan", inputs{"tides", 2000}, nil, true},
		{"the first inputs once more", "", "plan", inputs{"tides", 2000}, nil, false},
	} {
		j := journal.New(ctx, s, lease, time.Minute) // a new one each time, as after a crash
		if err := j.Load(); err != nil {
			t.Fatal(err)
		}
		done := false
		data, err := j.Step(ctx, c.scope, c.stage, c.inputs, func(context.Context) (any, error) {
			done = true
			return c.inputs, c.err
		})
		if done != c.done || !errors.Is(err, c.err) || err == nil && string(data) != string(journal.Encode(c.inputs)) {
			t.Errorf("%s: done is %t, with %s, %v", c.what, done, data, err)
		}
	}
}

package provider

import (
	"context"
	"sync"
	"time"

	"dossier/research"
	"dossier/research/wait"
)

// admit waits for a slot, and then for the request's turn at the allowance. Call release once the reply has been learnt from.
func (t *Transport) admit(ctx context.Context, p *pace) (_ ticket, release func(), err error) {
	freeSlot, err := t.slots.acquire(ctx)
	if err != nil {
		return ticket{}, nil, err
	}
	leaveLine, err := p.line.acquire(ctx)
	if err != nil {
		freeSlot()
		return ticket{}, nil, err
	}
	leaveLine = sync.OnceFunc(leaveLine)
	release = func() {
		leaveLine()
		freeSlot()
	}
	for {
		if ctx.Err() != nil { // A free slot is granted even to a request that has been cancelled.
			release()
			return ticket{}, nil, ctx.Err()
		}
		granted, delay := p.take(ctx, demandOf(ctx).cost())
		if delay <= 0 {
			time.AfterFunc(granted.headStart, leaveLine)
			return granted, release, nil
		}
		if err := t.sitOut(ctx, p, delay); err != nil {
			release()
			return ticket{}, nil, err
		}
	}
}

// sitOut waits at the head of the line, and tells every run that this holds up.
func (t *Transport) sitOut(ctx context.Context, p *pace, delay time.Duration) error {
	if isImpatient(ctx) {
		return ErrRationed
	}
	if !p.worthWaiting(delay) {
		return p.givenUp(delay)
	}
	until := time.Now().Add(delay)
	research.AccountOf(ctx).Pause(t.Name, until)
	defer t.slots.stall(until)()
	defer p.line.stall(until)()
	wait.For(ctx, delay)
	return ctx.Err()
}

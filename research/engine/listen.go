package engine

import (
	"cmp"
	"context"
	"fmt"

	"dossier/research"
	"dossier/research/journal"
)

// This file finds the stops and the caps in what people say, since neither can wait for the work that it is to limit.

// listening returns a task for each message that waits behind other work, since a stop or a cap cannot wait its turn.
func (o *owner) listening(r journal.Record) (tasks []*task) {
	listener, listens := o.engine.config.Method.(research.Listener)
	if !listens || r.Stopping || r.Status != research.Working && r.Finished.IsZero() {
		return nil
	}
	for i, exchange := range r.Exchanges {
		if !waitsItsTurn(r, i) || exchange.Text == "" {
			continue
		}
		name := fmt.Sprint("listen/", i)
		tasks = append(tasks, &task{name: name, payer: exchange.By, do: func(ctx context.Context, a research.Assignment) error {
			intent, err := listener.IntentOf(ctx, a, exchange.Text)
			switch intent {
			case research.IntentStop:
				return o.engine.Send(ctx, r.ID, research.Event{ID: stopID(exchange), Kind: research.EventStop, By: exchange.By})
			case research.IntentCap:
				return o.refuseCap(i)
			}
			return err
		}})
	}
	return tasks
}

// waitsItsTurn reports whether an exchange is neither settled nor being dealt with.
func waitsItsTurn(r journal.Record, i int) bool {
	itsTurn := !r.Finished.IsZero() && i == r.PendingExchange()
	return !r.Exchanges[i].Settled() && !itsTurn
}

// refuseCap answers a waiting message whose cap code cannot read, so that it can be sent again before the money is spent.
func (o *owner) refuseCap(i int) error {
	return o.update(func(r *journal.Record) {
		if waitsItsTurn(*r, i) {
			r.Exchanges[i].Problem = &research.Problem{Cause: research.CauseCapUnread}
		}
	}, nil)
}

// stopID names the stop that a message turned out to be.
func stopID(e research.Exchange) string { return e.ID + "/stop" }

// replan makes the outline that the oldest unheard feedback calls for, unless that turns out to be a stop or a cap.
func (o *owner) replan(ctx context.Context, a research.Assignment) (research.Plan, error) {
	i := len(a.Run.Outlines) - 1
	listener, listens := o.engine.config.Method.(research.Listener)
	if !listens || i < 0 {
		return o.engine.config.Method.Plan(ctx, a)
	}
	feedback := a.Run.Feedback[i]
	intent, _ := listener.IntentOf(ctx, a, feedback.Text) // What cannot be read is feedback.
	switch intent {
	case research.IntentStop:
		stop := research.Event{ID: fmt.Sprint("feedback/", i, "/stop"), Kind: research.EventStop, By: feedback.By}
		if err := o.engine.Send(ctx, a.Run.ID, stop); err != nil {
			return research.Plan{}, err
		}
		<-ctx.Done() // The stop ends this task.
		return research.Plan{}, context.Cause(ctx)
	case research.IntentCap:
		unchanged := a.Run.Outline()
		unchanged.Refused = &research.Problem{Cause: research.CauseCapUnread}
		return research.Plan{Outline: unchanged}, nil
	}
	return o.engine.config.Method.Plan(ctx, a)
}

// capTask returns the task that must come before any other if a request may name a cap, and otherwise nil.
func (o *owner) capTask(r journal.Record) *task {
	listener, listens := o.engine.config.Method.(research.Listener)
	begun := r.Status == research.Planning || r.Status == research.Working
	if !listens || !r.Request.MayNameCap || !begun || r.Stopping {
		return nil
	}
	do := func(ctx context.Context, a research.Assignment) error {
		spoken, err := listener.CapIn(ctx, a)
		if err := cmp.Or(err, o.engine.config.Method.Accept(research.Request{BudgetUSD: spoken.USD})); err != nil {
			return err
		}
		return o.update(func(r *journal.Record) {
			r.Request.MayNameCap = false
			r.Request.Topic = spoken.Rest
			r.Request.BudgetUSD = cmp.Or(r.Request.BudgetUSD, spoken.USD) // A reply may have set one meanwhile.
		}, nil)
	}
	fail := func(p *research.Problem) error {
		return o.update(func(r *journal.Record) {
			if r.Request.MayNameCap { // Otherwise a reply has set a cap meanwhile.
				o.recordFailure(r, p)
			}
		}, nil)
	}
	return &task{name: "cap", payer: r.Request.Requester, do: do, fail: fail}
}

// takeCap moves a cap on spending from a message's words to the run, where it holds from now on.
// It reports whether there is more to the message.
func (o *owner) takeCap(r *journal.Record, e *research.Event) bool {
	if e.Kind != research.EventMessage && e.Kind != research.EventRevise {
		return true
	}
	spoken, err := research.CapIn(e.Text)
	if spoken.USD == 0 && err == nil {
		return true
	}
	capped := r.Request
	capped.BudgetUSD = spoken.USD
	exchange := exchangeOf(r, *e)
	if err := cmp.Or(err, o.engine.config.Method.Accept(capped)); err != nil {
		exchange.Problem = research.ProblemOf(err)
		r.Exchanges = append(r.Exchanges, exchange)
		return false
	}
	r.Request = capped
	r.Request.MayNameCap = false // This cap outranks any in the topic.
	if r.Status == research.Failed && r.Problem != nil && r.Problem.Cause == research.CauseCurrency {
		retry(r, *e, o.journal.Spending().Usage)
	}
	e.Text = spoken.Rest
	if spoken.Rest == "" {
		exchange.Reply = &research.Reply{Intent: research.IntentCap, CapUSD: spoken.USD}
		r.Exchanges = append(r.Exchanges, exchange)
	}
	return spoken.Rest != ""
}

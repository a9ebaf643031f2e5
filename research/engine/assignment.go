package engine

import (
	"context"
	"slices"

	"dossier/research"
	"dossier/research/journal"
)

// assignment returns all that the method is given for a task.
func (o *owner) assignment(t *task) research.Assignment {
	run := o.journal.Run()
	caps := o.engine.config.Caps.For(run.Request)
	return research.Assignment{
		Run:      run,
		Memory:   o.journal.Memory(),
		Journal:  taskJournal{o, t.scope},
		Tokens:   caps.Tokens,
		USD:      caps.USD,
		Time:     caps.Time,
		Stopping: o.journal.Record().Stopping,
		Attended: o.attended(run),
		Open:     o.frontend.Open,
		Shared:   o.engine.sharedReport,
		Earlier: func(ctx context.Context, wait bool) ([]research.Run, error) {
			return o.engine.earlier(ctx, run.Request, wait)
		},
	}
}

// clearance asks the frontend what a run may read now. It is asked apart from the assignment because it may take a while.
func (o *owner) clearance(ctx context.Context, run research.Run) (research.Clearance, error) {
	gatekeeper, isGatekeeper := o.frontend.(research.Gatekeeper)
	if !isGatekeeper {
		return research.Clearance{}, nil
	}
	return gatekeeper.Clear(ctx, run)
}

// approach says how a request that has just been admitted will be worked on.
func (o *owner) approach(request research.Request) (research.Approach, error) {
	run := research.Run{ID: o.lease.Run, Request: request}
	clearance, err := o.clearance(o.journal.Context(), run)
	return o.engine.config.Method.Approach(research.Assignment{Run: run, Clearance: clearance}), err
}

func (e *Engine) sharedReport(ctx context.Context, card research.Card) (report research.Report, private bool, err error) {
	run, err := e.Run(ctx, card.Run)
	if research.HasCause(err, research.CauseStore) {
		return report, false, err
	}
	i := slices.IndexFunc(run.Shares, func(s research.Share) bool { return s.ID == card.Share })
	if i < 0 {
		return report, false, &research.Problem{Cause: research.CauseNoReport}
	}
	return run.Shares[i].Report, run.Private(), nil
}

// A taskJournal is the research.Journal of one task.
type taskJournal struct {
	owner *owner
	scope string
}

func (t taskJournal) Step(ctx context.Context, stage string, inputs any, do func(context.Context) (any, error)) ([]byte, error) {
	return t.owner.journal.Step(ctx, t.scope, stage, inputs, do)
}

func (t taskJournal) Release(report research.Report, memory research.Memory) error {
	return t.owner.update(func(r *journal.Record) { r.Report = report }, &memory)
}

func (t taskJournal) Introduce(perspectives []research.Perspective) error {
	if slices.Equal(perspectives, t.owner.journal.Record().Perspectives) {
		return nil
	}
	return t.owner.update(func(r *journal.Record) { r.Perspectives = perspectives }, nil)
}

func (t taskJournal) Advance(change func(*research.Progress)) { t.owner.display.advance(change) }

func (t taskJournal) MarkPrivate() {
	t.owner.journal.Spend(func(s *journal.Spending) { s.ReadPrivate = true })
}

func (t taskJournal) ReadPrivate() bool { return t.owner.journal.Spending().ReadPrivate }

func (t taskJournal) NoteQuery(text string) {
	t.owner.journal.Spend(func(s *journal.Spending) {
		if !slices.Contains(s.Queries, text) {
			s.Queries = append(s.Queries, text)
		}
	})
}

func (t taskJournal) Queries() []string { return t.owner.journal.Run().Queries }

package journal

import (
	"context"
	"errors"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"dossier/research"
	"dossier/research/evidence"
)

// Step is research.Journal's, within a scope: steps of different scopes never stand in for each other.
// The key covers the inputs and no prompt, so changed inputs redo a step and an upgrade does not.
func (j *Journal) Step(ctx context.Context, scope, stage string, inputs any, do func(context.Context) (any, error)) ([]byte, error) {
	key := stepPrefix + scope + stage + "/" + evidence.Hash(string(Encode(inputs)))
	for {
		approved := !j.Record().Approved.IsZero()
		mine := false
		data, err, _ := j.flights.Do(key, func() (any, error) {
			mine = true
			if stored := j.fact(key); stored != nil {
				return stored, nil
			}
			return j.perform(ctx, stage, key, do)
		})
		if err == nil {
			return data.([]byte), nil
		}
		// The attempt may have been refused just before the approval came.
		approvedSince := !j.Record().Approved.IsZero() && (!approved || !mine)
		if !errors.Is(err, research.ErrNotApproved) || !approvedSince {
			return nil, err
		}
	}
}

func (j *Journal) perform(ctx context.Context, stage, key string, do func(context.Context) (any, error)) ([]byte, error) {
	if j.Record().Stopping {
		return nil, &research.Problem{Cause: research.CauseStopped}
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	ctx, span := otel.Tracer("dossier/research").Start(ctx, stage, trace.WithAttributes(
		attribute.String("dossier.run", j.lease.Run), attribute.String("dossier.stage", stage), attribute.String("dossier.step", key)))
	defer span.End()

	result, err := do(ctx)
	if err != nil {
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		span.SetStatus(codes.Error, string(research.ProblemOf(err).Cause))
		return nil, err
	}
	data := Encode(result)
	j.Spend(func(s *Spending) { s.Attempts = 0 })
	return data, j.put(map[string][]byte{key: data})
}

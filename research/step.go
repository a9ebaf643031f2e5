package research

import (
	"context"
	"errors"
	"fmt"
	"path"
	"runtime/debug"
	"strings"
	"sync"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"
)

var errStopped = &Problem{Cause: CauseStopped}

func tracer() trace.Tracer { return otel.Tracer("dossier/research") }

// step returns the result stored under key, or pays for it once and stores
// it. Callers that ask at the same time share one attempt. A key ends in the
// name of its stage, as in "interview/2/1/answer".
func step[T any](ctx context.Context, j *job, key string, do func(context.Context) (T, error)) (result T, err error) {
	for {
		var data any
		data, err, _ = j.flights.Do(key, func() (any, error) {
			if stored := j.fact(stepPrefix + key); stored != nil {
				return stored, nil
			}
			return j.perform(ctx, key, func(ctx context.Context) (any, error) { return do(ctx) })
		})
		if err == nil {
			err = decode(data.([]byte), &result)
			return result, err
		}
		// The attempt that this call joined may have been refused just before the approval came.
		if !errors.Is(err, errNotApproved) || j.record().Approved.IsZero() {
			return result, err
		}
	}
}

func (j *job) perform(ctx context.Context, key string, do func(context.Context) (any, error)) (data []byte, err error) {
	if j.record().Stopping {
		return nil, errStopped
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	stage := strings.TrimRight(path.Base(key), "-0123456789")
	ctx, span := tracer().Start(ctx, stage, trace.WithAttributes(
		attribute.String("dossier.run", j.lease.Run), attribute.String("dossier.stage", stage), attribute.String("dossier.step", key)))
	defer span.End()
	defer recovered(&err)

	result, err := do(ctx)
	if err != nil {
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		span.SetStatus(codes.Error, string(ProblemOf(err).Cause))
		return nil, err
	}
	data = encode(result)
	j.book(func(b *books) { b.Attempts = 0 })
	return data, j.put(map[string][]byte{stepPrefix + key: data})
}

// each maps items side by side. One failure cancels nothing, because the
// others' calls are paid for and worth storing. The error is the first in order.
func each[In, Out any](items []In, do func(i int, item In) (Out, error)) ([]Out, error) {
	results, errs := make([]Out, len(items)), make([]error, len(items))
	var all sync.WaitGroup
	for i, item := range items {
		all.Go(func() {
			defer recovered(&errs[i])
			results[i], errs[i] = do(i, item)
		})
	}
	all.Wait()
	for _, err := range errs {
		if err != nil {
			return results, err
		}
	}
	return results, nil
}

// together is each for unlike work.
func together(work ...func() error) error {
	_, err := each(work, func(_ int, do func() error) (struct{}, error) { return struct{}{}, do() })
	return err
}

// recovered turns a panic into an error, so that one run cannot take the others down.
func recovered(err *error) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("panic: %v\n%s", r, debug.Stack())
	}
}

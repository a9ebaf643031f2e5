// Package stage is what the stages of a method have in common: stored steps,
// typed tasks for a model, work side by side, and a list of what fell short.
package stage

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime/debug"
	"sync"

	"dossier/research"
)

// A Kit is the narrow dependencies of a stage. All else that it needs comes as arguments.
type Kit struct {
	Model   research.Model
	Journal research.Journal
	Gaps    *Gaps
}

// Step returns the result stored for a stage and its inputs, or pays for it once and stores it.
// The inputs must hold all that the result depends on: changed inputs redo the step, and nothing else does.
func Step[T any](ctx context.Context, j research.Journal, stage string, inputs any, do func(context.Context) (T, error)) (T, error) {
	var result T
	data, err := j.Step(ctx, stage, inputs, func(ctx context.Context) (any, error) { return do(ctx) })
	if err != nil {
		return result, err
	}
	if err := json.Unmarshal(data, &result); err != nil {
		return result, fmt.Errorf("reading a stored %s step: %w", stage, err)
	}
	return result, nil
}

// Each maps items side by side. One failure cancels nothing, because the
// others' calls are paid for and worth storing. The error is the first in order.
func Each[In, Out any](items []In, do func(i int, item In) (Out, error)) ([]Out, error) {
	results := make([]Out, len(items))
	errs := make([]error, len(items))
	var all sync.WaitGroup
	for i, item := range items {
		all.Go(func() {
			defer Recover(&errs[i])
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

// Together is Each for work of different kinds.
func Together(work ...func() error) error {
	_, err := Each(work, func(_ int, do func() error) (struct{}, error) { return struct{}{}, do() })
	return err
}

// Once is sync.OnceValues for work that waits for a service. Its callers wait on a
// channel, because a wait on a mutex would stop the clock of testing/synctest.
func Once[T any](do func() (T, error)) func() (T, error) {
	once := sync.OnceValues(do)
	turn := make(chan struct{}, 1)
	return func() (T, error) {
		turn <- struct{}{}
		defer func() { <-turn }()
		return once()
	}
}

// Recover, when deferred, turns a panic into an error, so that one run cannot take the others down.
func Recover(err *error) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("panic: %v\n%s", r, debug.Stack())
	}
}

// Pick returns the items that a model chose by number, counting from 1. Numbers that name nothing are ignored.
func Pick[T any](items []T, numbers []int) (picked []T) {
	for _, n := range numbers {
		if n >= 1 && n <= len(items) {
			picked = append(picked, items[n-1])
		}
	}
	return picked
}

package crashtest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"dossier/bot/sandbox"
	"dossier/research"
)

var errDead = errors.New("the worker is dead")

// A life stands between one worker and the world. Once the worker has
// crashed, nothing that it does on its way down has any effect.
type life struct {
	research.Store
	ctx   context.Context
	crash context.CancelFunc
	// fatal says whether to crash at a boundary.
	fatal func(l *life, boundary string) bool

	mu     sync.Mutex
	lease  research.Lease
	begun  []string // the steps that it began to pay for
	steps  []string // those that it stored
	rested int      // how many events it had seen when it last let the run sleep
}

func (l *life) dead() bool { return l.ctx.Err() != nil }

// survives reports whether the worker gets past a boundary.
func (l *life) survives(boundary string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.dead() && l.fatal(l, boundary) {
		l.crash()
	}
	return !l.dead()
}

func (l *life) Next(ctx context.Context, ttl time.Duration) (research.Lease, error) {
	lease, err := l.Store.Next(ctx, ttl)
	if err == nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.lease = lease
	}
	return lease, err
}

func (l *life) Put(ctx context.Context, lease research.Lease, facts map[string][]byte) error {
	ctx = context.WithoutCancel(ctx) // so that we know whether it was stored
	name, err := l.describe(ctx, lease.Run, facts)
	if err != nil {
		return err
	}
	if !l.survives("before " + name) {
		return errDead
	}
	if err := l.Store.Put(ctx, lease, facts); err != nil {
		return err
	}
	l.mu.Lock()
	for key, value := range facts {
		if value != nil && strings.HasPrefix(key, "step/") {
			l.steps = append(l.steps, key)
		}
	}
	l.mu.Unlock()
	if !l.survives("after " + name) {
		return errDead
	}
	return nil
}

func (l *life) Link(ctx context.Context, lease research.Lease, name string) error {
	if !l.survives("before link") {
		return errDead
	}
	return l.Store.Link(ctx, lease, name)
}

func (l *life) Release(ctx context.Context, lease research.Lease, seen int) error {
	if !l.survives(fmt.Sprint("before release ", seen)) {
		return errDead
	}
	err := l.Store.Release(ctx, lease, seen)
	l.mu.Lock()
	defer l.mu.Unlock()
	if err == nil {
		l.rested = seen
	}
	return err
}

func (l *life) AddOnce(ctx context.Context, id string, deltas map[string]int64, ttl time.Duration) error {
	if !l.survives("before a bill") {
		return errDead
	}
	err := l.Store.AddOnce(ctx, id, deltas, ttl)
	if !l.survives("after a bill") {
		return errDead
	}
	return err
}

// Take never waits: hundreds of restarts in a minute would use up Slack's allowances.
func (l *life) Take(context.Context, string, time.Duration, int) (time.Duration, error) {
	return 0, nil
}

// slackCall is the sandbox's hook.
func (l *life) slackCall(call sandbox.Call) sandbox.Fault {
	if call.Method == "auth.test" || call.Method == "apps.connections.open" { // a start that fails is just another start
		return sandbox.Fault{}
	}
	name := strings.TrimSpace(call.Method + " " + postOf(call))
	if call.Method == "chat.update" {
		name += " " + call.Params.Get("text")
	}
	if !l.survives("before " + name) {
		return sandbox.Fault{Error: "service_unavailable"}
	}
	// Slack goes on with a call whose caller is gone.
	return sandbox.Fault{LoseReply: !l.survives("after " + name)}
}

// describe names a write so that the same one is known again in another run:
// a step by its key, and any other by the fields that it adds and removes.
func (l *life) describe(ctx context.Context, run string, facts map[string][]byte) (string, error) {
	keys := slices.Sorted(maps.Keys(facts))
	for _, key := range keys {
		if strings.HasPrefix(key, "step/") && facts[key] == nil {
			return "sweep", nil
		} else if strings.HasPrefix(key, "step/") {
			return key, nil
		}
	}
	old, err := l.Facts(ctx, run, keys...)
	var changes []string
	for _, key := range keys {
		if key == "run" || strings.HasPrefix(key, "face/") {
			before, after := fields(key, old[key], 3), fields(key, facts[key], 3)
			changes = append(changes, key, "+"+firstOnlyIn(after, before), "-"+firstOnlyIn(before, after))
		}
	}
	return "put " + strings.Join(changes, " "), err
}

// fields lists the paths in a JSON value, down to a depth.
func fields(path string, data []byte, depth int) (paths []string) {
	var object map[string]json.RawMessage
	var array []json.RawMessage
	if depth == 0 || json.Unmarshal(data, &object) != nil && json.Unmarshal(data, &array) != nil {
		return []string{path}
	}
	for key, value := range object {
		paths = append(paths, fields(path+"."+key, value, depth-1)...)
	}
	for i, value := range array {
		paths = append(paths, fields(fmt.Sprint(path, ".", i), value, depth-1)...)
	}
	return paths
}

func firstOnlyIn(these, others []string) string {
	for _, path := range slices.Sorted(slices.Values(these)) {
		if !slices.Contains(others, path) {
			return path
		}
	}
	return ""
}
